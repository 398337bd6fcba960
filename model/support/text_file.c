#include "model/support/text_file.h"

#include "model/support/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* g_file_get_contents has no size limit, and would read an endless device for ever. */
static GString *read_bounded(const char *path, const char *what, GError **error)
{
    const size_t limit = (size_t)TEXT_FILE_MAX_MIB << 20;
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GString) text = g_string_sized_new(limit + 1);
    FILE *file = fopen(path, "rbe");
    if (file != NULL)
        g_string_set_size(text, fread(text->str, 1, limit + 1, file));
    const int failure = file == NULL || ferror(file) ? errno : 0;
    if (file != NULL)
        (void)fclose(file);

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
