#include "model/element/text_scan.h"

#include <errno.h>
#include <math.h>

bool scan_fail(const TextScan *scan, TextFlaw *flaw, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *flaw = (TextFlaw){scan->line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

bool scan_fail_expecting(const TextScan *scan, TextFlaw *flaw, const char *expected)
{
    g_autofree char *word = g_strescape(scan->word, NULL);
    return scan_fail(scan, flaw, "expected %s, not '%.40s%s'", expected, word, strlen(word) > 40 ? "..." : "");
}

static bool starts_with(const TextScan *scan, const char *bytes)
{
    return (size_t)(scan->end - scan->at) >= strlen(bytes) && memcmp(scan->at, bytes, strlen(bytes)) == 0;
}

bool scan_start(TextScan *scan, const char *text, size_t size, TextFlaw *flaw)
{
    const char *start = size > 0 ? text : "";
    *scan = (TextScan){.at = start, .end = start + size, .line = 1};
    if (starts_with(scan, "\x1f\x8b"))
        return scan_fail(scan, flaw, "this file is compressed; unpack it with gunzip");
    if (starts_with(scan, "\xff\xfe") || starts_with(scan, "\xfe\xff"))
        return scan_fail(scan, flaw, "this file is UTF-16; save it as UTF-8 text");
    if (starts_with(scan, "\xef\xbb\xbf"))
        scan->at += 3;
    return true;
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static bool parts_words(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == '\f' || c == '\v';
}

static bool at_word(TextScan *scan)
{
    while (scan->at < scan->end && parts_words(*scan->at))
        scan->at++;
    return scan->at < scan->end && !ends_line(*scan->at) && *scan->at != '%' && *scan->at != '#';
}

bool scan_word(TextScan *scan)
{
    if (!at_word(scan))
        return false;
    size_t length = 0;
    scan->is_cut = false;
    for (; scan->at < scan->end && !parts_words(*scan->at) && !ends_line(*scan->at); scan->at++) {
        scan->is_cut |= length == SCAN_LONGEST_WORD;
        if (length < SCAN_LONGEST_WORD)
            scan->word[length++] = (char)(*scan->at != '\0' ? *scan->at : '?');
    }
    scan->word[length] = '\0';
    return true;
}

bool scan_line(TextScan *scan)
{
    while (!at_word(scan)) {
        while (scan->at < scan->end && !ends_line(*scan->at))
            scan->at++;
        scan->at += starts_with(scan, "\r\n") ? 2 : scan->at < scan->end;
        if (scan->at == scan->end)
            return false;
        scan->line++;
    }
    return true;
}

/* Fortran writes 1.5D+02. */
static bool read_real(const char *word, double *value)
{
    char text[SCAN_LONGEST_WORD + 1];
    g_strlcpy(text, word, sizeof text);
    char *end = NULL;
    errno = 0;
    *value = g_ascii_strtod(strpbrk(text, "xX") == NULL ? g_strdelimit(text, "dD", 'e') : text, &end);
    return end != text && *end == '\0' && !(errno == ERANGE && isinf(*value));
}

/* NumPy's savetxt writes whole numbers as 3.000e+00. */
static bool read_whole(const char *word, long double *value)
{
    gint64 with_sign = 0;
    guint64 without = 0;
    double real = 0;
    if (g_ascii_string_to_signed(word, 10, G_MININT64, G_MAXINT64, &with_sign, NULL))
        *value = (long double)with_sign;
    else if (g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT64, &without, NULL))
        *value = (long double)without;
    else if (read_real(word, &real) && real == floor(real) && fabs(real) <= 0x1p53)
        *value = real;
    else
        return false;
    return true;
}

bool scan_value(const TextScan *scan, ElementType type, Scalar *value)
{
    if (scan->is_cut)
        return false;
    if (!element_is_integer(type)) {
        double real = 0;
        const bool is_read = read_real(scan->word, &real);
        *value = element_convert(type, TYPE_DOUBLE, &real);
        return is_read;
    }
    long double whole = 0;
    if (!read_whole(scan->word, &whole))
        return false;
    *value = element_convert(type, TYPE_LDOUBLE, &whole);
    return creall(element_to_complex(type, value)) == whole;
}
