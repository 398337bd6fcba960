/* NumPy's format 1.0. */
#include "sim/report/dump.h"

#include <inttypes.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { PREAMBLE_BYTES = 10, HEADER_ALIGNMENT = 64 };

static GString *npy_header(const Variable *variable, const Layout *layout)
{
    GString *file = g_string_new_len("\x93NUMPY\x01\x00\x00\x00", PREAMBLE_BYTES);
    g_string_append_printf(file, "{'descr': '%s', 'fortran_order': %s, 'shape': (",
                           element_info(variable->type)->numpy_code,
                           layout->column_major && variable->dims > 1 ? "True" : "False");
    for (int d = 0; d < variable->dims; d++)
        g_string_append_printf(file, "%" PRId64 "%s", range_count(&layout->bounds.range[d]),
                               d + 1 < variable->dims ? ", " : "");
    g_string_append(file, variable->dims == 1 ? ",), }" : "), }");
    while ((file->len + 1) % HEADER_ALIGNMENT != 0)
        g_string_append_c(file, ' ');
    g_string_append_c(file, '\n');
    const guint16 length = (guint16)(file->len - PREAMBLE_BYTES);
    memcpy(file->str + PREAMBLE_BYTES - sizeof length, &length, sizeof length);
    return file;
}

static bool dump_variable(const Variable *variable, const Layout *layout, const char *values, const char *folder,
                          GError **error)
{
    g_autoptr(GString) file = npy_header(variable, layout);
    const ElementInfo *info = element_info(variable->type);
    const size_t start = file->len;
    g_string_append_len(file, values, (gssize)layout_bytes(layout));
    for (size_t at = start; info->value_size < info->size && at < file->len; at += info->size)
        memset(file->str + at + info->value_size, 0, info->size - info->value_size);

    g_autofree char *path = g_strdup_printf("%s/%s.npy", folder, variable->name);
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(path, file->str, (gssize)file->len, &failure))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--dump: %s", failure->message);
    return false;
}

bool dump_variables(const Instance *instance, const Frame *frame, const char *folder, GError **error)
{
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        if (variable->top_level && !dump_variable(variable, &instance->layout[id], frame->base[id], folder, error))
            return false;
    }
    return true;
}
