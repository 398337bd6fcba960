#include "tests/support/comparison.h"

#include <inttypes.h>

/* Each compare_ function returns how the run differs from the prediction, or NULL. */

static char *compare_verdict(const Command *run, Flaw flaw)
{
    if (run->report == NULL || run->status != (flaw != FLAW_NONE) ||
        strcmp(report_text(run, "verdict"), flaw == FLAW_NONE ? "ok" : "violation") != 0 ||
        (flaw != FLAW_NONE && strcmp(report_text(run, "violations.0.kind"), flaw_kinds[flaw]) != 0))
        return g_strdup_printf("the first violation should be %s, but it exits with %d:\n%s%s", flaw_kinds[flaw],
                               run->status, run->out, run->err);
    return NULL;
}

static char *compare_traffic(const Command *run, const Prediction *prediction)
{
    const int64_t minimum = report_integer(run, "traffic.minimum_bytes"), bytes = report_integer(run, "traffic.bytes");
    if (prediction->minimum_known && minimum != prediction->minimum_bytes)
        return g_strdup_printf("minimum_bytes is %" PRId64 ", not %" PRId64, minimum, prediction->minimum_bytes);
    return bytes < minimum ? g_strdup_printf("%" PRId64 " bytes are below the minimum of %" PRId64, bytes, minimum)
                           : NULL;
}

static char *compare_output(const Command *run, const GPtrArray *expected, bool has_values)
{
    const json_t *lines = report_at(run, "output");
    if (json_array_size(lines) != expected->len)
        return g_strdup_printf("it prints %zu lines, not %u", json_array_size(lines), expected->len);
    for (guint i = 0; i < expected->len; i++) {
        const char *line = json_string_value(json_array_get(lines, i)), *wanted = expected->pdata[i];
        if (strcmp(line, wanted) != 0 && (has_values || strcmp(line, "?") != 0))
            return g_strdup_printf("printed line %u is %s, not %s", i + 1, line, wanted);
    }
    return NULL;
}

static int column_major_offset(const ScriptSymbol *array, int row_major_offset)
{
    int offset = 0;
    for (int d = array->dims - 1; d >= 0; d--) {
        offset = offset * array->axes[d].extent + row_major_offset % array->axes[d].extent;
        row_major_offset /= array->axes[d].extent;
    }
    return offset;
}

static char *compare_dump(const ScriptSymbol *symbol, const Number *expected)
{
    enum { HEADER_START = 10 };
    g_autofree char *path = g_strdup_printf("out/%s.npy", symbol->name);
    g_autoptr(GBytes) file = scratch_read(path);
    const int count = script_symbol_size(symbol);
    const size_t size = number_types[symbol->type].size;
    if (file == NULL || g_bytes_get_size(file) <= HEADER_START + (size_t)count * size)
        return g_strdup_printf("%s is missing or short", path);
    const char *bytes = g_bytes_get_data(file, NULL), *elements = bytes + g_bytes_get_size(file) - (size_t)count * size;
    const char *header = bytes + HEADER_START;
    const bool fortran_order = g_strstr_len(header, elements - header, "'fortran_order': True") != NULL;
    for (int offset = 0; offset < count; offset++) {
        const int stored = fortran_order ? column_major_offset(symbol, offset) : offset;
        const Number found = number_from_bytes(symbol->type, elements + (size_t)stored * size);
        if (!number_equal(found, expected[offset])) {
            g_autofree char *found_text = number_to_text(found), *expected_text = number_to_text(expected[offset]);
            return g_strdup_printf("element %d of %s is %s, not %s", offset, symbol->name, found_text, expected_text);
        }
    }
    return NULL;
}

char *compare_run(const Command *run, const Script *script, const Prediction *prediction, bool has_values)
{
    char *difference = compare_verdict(run, prediction->flaw);
    if (difference != NULL || prediction->flaw != FLAW_NONE)
        return difference;
    difference = compare_output(run, prediction->output, has_values);
    for (guint id = 0; has_values && difference == NULL && id < script->symbols->len; id++) {
        const Number *values = g_hash_table_lookup(prediction->values, script->symbols->pdata[id]);
        if (values != NULL)
            difference = compare_dump(script->symbols->pdata[id], values);
    }
    return difference != NULL ? difference : compare_traffic(run, prediction);
}
