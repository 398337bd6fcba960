#include "sim/record/c_line.h"

json_t *c_line_add(json_t *entry, const Source *source, Span span)
{
    const SourceOrigin *origin = source_c_line(source, span);
    if (origin != NULL)
        json_object_update_new(entry, json_pack("{ss si}", "c_file", origin->file, "c_line", origin->line));
    if (source->origins != NULL)
        json_object_set_new(entry, "file", json_string(source_file(source, span)));
    return entry;
}
