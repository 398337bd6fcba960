#include "model/support/text_file.h"

#include "model/support/error.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * A pipe can be read only once, and a name such as /dev/stdin means another file in a child. So what such a path gave
 * is kept in memory, and a variable of the environment tells this process and its children where.
 */
static char *variable_of_copy(const char *path)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    return g_strconcat("REGSIM_COPY_OF_", digest, NULL);
}

static bool is_fleeting(const char *path)
{
    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           g_regex_match_simple("^/(dev/stdin|dev/fd/|proc/self/)", path, G_REGEX_RAW, 0);
}

/* Where other processes find it; NULL if it couldn't be written. */
static char *write_copy(int file, const char *text, size_t size)
{
    return write(file, text, size) == (ssize_t)size ? g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), file) : NULL;
}

static void keep_copy(const char *variable, const GString *text)
{
    g_autofree char *place = write_copy(memfd_create("regsim-input", 0), text->str, text->len);
    if (place != NULL)
        g_setenv(variable, place, TRUE);
}

GStrv text_file_environment_with(const char *path, const char *text, int *file)
{
    *file = memfd_create("regsim-input", MFD_CLOEXEC);
    g_autofree char *variable = variable_of_copy(path);
    g_autofree char *place = write_copy(*file, text, strlen(text));
    /* The child must fail rather than read the file itself. */
    return g_environ_setenv(g_get_environ(), variable, place != NULL ? place : "", TRUE);
}

/* g_file_get_contents has no size limit, and would read an endless device for ever. */
static GString *read_bounded(const char *path, const char *what, GError **error)
{
    const size_t limit = (size_t)TEXT_FILE_MAX_MIB << 20;
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GString) text = g_string_sized_new(limit + 1);
    g_autofree char *variable = variable_of_copy(path);
    const char *copy = g_getenv(variable);
    FILE *file = fopen(copy != NULL ? copy : path, "rbe");
    if (file != NULL)
        g_string_set_size(text, fread(text->str, 1, limit + 1, file));
    const int failure = file == NULL || ferror(file) ? errno : 0;
    if (file != NULL)
        (void)fclose(file);
    if (failure == 0 && copy == NULL && is_fleeting(path))
        keep_copy(variable, text);

    if (failure != 0)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "cannot read %s '%s': %s", what, name,
                    g_strerror(failure));
    else if (text->len > limit)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s '%s' is larger than the limit of %d MiB", what, name,
                    TEXT_FILE_MAX_MIB);
    else
        return g_steal_pointer(&text);
    return NULL;
}

char *text_file_read(const char *path, const char *what, GError **error)
{
    g_autoptr(GString) text = read_bounded(path, what, error);
    if (text == NULL)
        return NULL;
    if (strlen(text->str) < text->len) {
        g_autofree char *name = g_filename_display_name(path);
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "%s '%s' holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text", what, name);
        return NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    g_autoptr(GRegex) line_end = g_regex_new("\r\n?", G_REGEX_RAW, 0, NULL);
    const char *start = g_str_has_prefix(valid, "\xef\xbb\xbf") ? valid + 3 : valid;
    return g_regex_replace_literal(line_end, start, -1, 0, "\n", 0, error);
}

char *text_file_in_memory(int file)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    const size_t size = mapped != NULL ? g_mapped_file_get_length(mapped) : 0;
    return size > 0 ? g_utf8_make_valid(g_mapped_file_get_contents(mapped), (gssize)size) : g_strdup("");
}
