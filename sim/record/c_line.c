#include "sim/report/c_line.h"

#include "sim/report/words.h"

json_t *c_line_add(json_t *entry, const Source *source, Span span)
{
    const SourceOrigin *origin = source_c_line(source, span);
    if (origin != NULL)
        json_object_update_new(entry, json_pack("{ss si}", "c_file", origin->file, "c_line", origin->line));
    return entry;
}

char *c_line_words(const json_t *entry)
{
    const char *file = text_of(entry, "c_file");
    return file != NULL ? g_strdup_printf("%s:%d", file, (int)integer_of(entry, "c_line")) : NULL;
}

char *c_line_remark(const json_t *entry)
{
    g_autofree char *words = c_line_words(entry);
    return words != NULL ? g_strdup_printf(" (from %s)", words) : g_strdup("");
}
