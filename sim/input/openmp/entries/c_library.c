/* The C library's functions that touch the program's data. `regsim instrument` sends the program's calls here. */
#include "sim/input/openmp/entries/entry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *copy(void *to, const void *from, size_t size, uintptr_t code)
{
    segment_access_range(from, size, false, code);
    segment_access_range(to, size, true, code);
    return memmove(to, from, size);
}

ENTRY(void *, __wrap_memcpy, void *to, const void *from, size_t size)
{
    return copy(to, from, size, CALLER);
}
ENTRY_ALIAS(__wrap_memmove, __wrap_memcpy);

ENTRY(void *, __wrap_mempcpy, void *to, const void *from, size_t size)
{
    return (char *)copy(to, from, size, CALLER) + size;
}

ENTRY(void, __wrap_bcopy, const void *from, void *to, size_t size)
{
    copy(to, from, size, CALLER);
}

ENTRY(void *, __wrap_memset, void *start, int value, size_t size)
{
    WRITES(start, size);
    return memset(start, value, size);
}

ENTRY(void, __wrap_bzero, void *start, size_t size)
{
    WRITES(start, size);
    memset(start, 0, size);
}

static int compare(const unsigned char *a, const unsigned char *b, size_t size, bool ends_at_zero, uintptr_t code)
{
    size_t same = 0;
    while (same < size && a[same] == b[same] && !(ends_at_zero && a[same] == 0))
        same++;
    segment_access_range(a, MIN(same + 1, size), false, code);
    segment_access_range(b, MIN(same + 1, size), false, code);
    return same < size ? a[same] - b[same] : 0;
}

ENTRY(int, __wrap_memcmp, const void *a, const void *b, size_t size)
{
    return compare(a, b, size, false, CALLER);
}

ENTRY(int, __wrap_strncmp, const void *a, const void *b, size_t size)
{
    return compare(a, b, size, true, CALLER);
}

ENTRY(int, __wrap_strcmp, const void *a, const void *b)
{
    return compare(a, b, SIZE_MAX, true, CALLER);
}

ENTRY(size_t, __wrap_strlen, const char *text)
{
    READS(text, strlen(text) + 1);
    return strlen(text);
}

ENTRY(void *, __wrap_memchr, const char *start, int wanted, size_t size)
{
    char *found = memchr(start, wanted, size);
    READS(start, found != NULL ? (size_t)(found - start) + 1 : size);
    return found;
}

ENTRY(char *, __wrap_strchr, const char *text, int wanted)
{
    READS(text, (size_t)(strchrnul(text, wanted) - text) + 1);
    return strchr(text, wanted);
}

ENTRY(char *, __wrap_strcpy, char *to, const char *from)
{
    return copy(to, from, strlen(from) + 1, CALLER);
}

ENTRY(char *, __wrap_stpcpy, char *to, const char *from)
{
    const size_t length = strlen(from);
    return (char *)copy(to, from, length + 1, CALLER) + length;
}

ENTRY(char *, __wrap_strncpy, char *to, const char *from, size_t size)
{
    READS(from, MIN(strnlen(from, size) + 1, size));
    WRITES(to, size);
    return strncpy(to, from, size);
}

ENTRY(char *, __wrap_strcat, char *to, const char *from)
{
    READS(to, strlen(to) + 1);
    copy(to + strlen(to), from, strlen(from) + 1, CALLER);
    return to;
}

static int format_into(char *text, size_t size, const char *format, va_list arguments, uintptr_t code)
{
    const int length = vsnprintf(text, size, format, arguments);
    segment_access_range(text, length < 0 ? 0 : MIN((size_t)length + 1, size), true, code);
    return length;
}

ENTRY(int, __wrap_snprintf, char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = format_into(text, size, format, arguments, CALLER);
    va_end(arguments);
    return length;
}

ENTRY(int, __wrap_sprintf, char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = format_into(text, G_MAXINT, format, arguments, CALLER);
    va_end(arguments);
    return length;
}

ENTRY(size_t, __wrap_fread, void *start, size_t size, size_t count, FILE *file)
{
    const size_t done = fread(start, size, count, file);
    WRITES(start, done * size);
    return done;
}

ENTRY(size_t, __wrap_fwrite, const void *start, size_t size, size_t count, FILE *file)
{
    READS(start, size * count);
    return fwrite(start, size, count, file);
}

ENTRY(char *, __wrap_fgets, char *text, int size, FILE *file)
{
    char *line = fgets(text, size, file);
    WRITES(text, line != NULL ? strlen(line) + 1 : 0);
    return line;
}

ENTRY(ssize_t, __wrap_read, int file, void *start, size_t size)
{
    const ssize_t done = read(file, start, size);
    WRITES(start, (size_t)MAX(done, 0));
    return done;
}

ENTRY(ssize_t, __wrap_write, int file, const void *start, size_t size)
{
    READS(start, size);
    return write(file, start, size);
}

ENTRY(void, __wrap_qsort, void *start, size_t count, size_t size, int (*order)(const void *, const void *))
{
    READS(start, count * size);
    WRITES(start, count * size);
    qsort(start, count, size, order);
}

#define GENERATOR(type, name, Seed, words)  \
    ENTRY(type, __wrap_##name, Seed *seed)  \
    {                                       \
        READS(seed, words * sizeof *seed);  \
        WRITES(seed, words * sizeof *seed); \
        return name(seed);                  \
    }

GENERATOR(int, rand_r, unsigned, 1)
GENERATOR(double, erand48, unsigned short, 3)
GENERATOR(long, nrand48, unsigned short, 3)

#define WITH_RESULT(name, Real, Result)                    \
    ENTRY(Real, __wrap_##name, Real value, Result *result) \
    {                                                      \
        WRITES(result, sizeof *result);                    \
        return name(value, result);                        \
    }

WITH_RESULT(modf, double, double)
WITH_RESULT(modff, float, float)
WITH_RESULT(frexp, double, int)
WITH_RESULT(frexpf, float, int)

#define SINE_AND_COSINE(name, Real)                                  \
    ENTRY(void, __wrap_##name, Real angle, Real *sine, Real *cosine) \
    {                                                                \
        WRITES(sine, sizeof angle);                                  \
        WRITES(cosine, sizeof angle);                                \
        name(angle, sine, cosine);                                   \
    }

SINE_AND_COSINE(sincos, double)
SINE_AND_COSINE(sincosf, float)

static void note_number(const char *text, char *end, char **wanted_end, uintptr_t code)
{
    segment_access_range(text, (size_t)(end - text) + 1, false, code);
    if (wanted_end != NULL) {
        segment_access_range(wanted_end, sizeof end, true, code);
        *wanted_end = end;
    }
}

ENTRY(double, __wrap_strtod, const char *text, char **wanted_end)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    note_number(text, end, wanted_end, CALLER);
    return value;
}

ENTRY(long, __wrap_strtol, const char *text, char **wanted_end, int base)
{
    char *end = (char *)text;
    const long value = strtol(text, &end, base);
    note_number(text, end, wanted_end, CALLER);
    return value;
}
