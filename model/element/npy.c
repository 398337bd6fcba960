#include "model/element/npy.h"

#include <inttypes.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, HEADER_ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 16 };

/* As Python writes a tuple. */
static char *shape_text(const Layout *layout)
{
    GString *text = g_string_new("(");
    for (int d = 0; d < layout->bounds.dims; d++)
        g_string_append_printf(text, "%s%" PRId64, d > 0 ? ", " : "", range_count(&layout->bounds.range[d]));
    return g_string_free(g_string_append(text, layout->bounds.dims == 1 ? ",)" : ")"), FALSE);
}

GString *npy_encode(ElementType type, const Layout *layout, const void *values)
{
    const ElementInfo *info = element_info(type);
    g_autofree char *shape = shape_text(layout);
    const size_t preamble = MAGIC_BYTES + VERSION_BYTES + sizeof(guint16);
    GString *file = g_string_new_len(MAGIC "\x01\x00\x00\x00", (gssize)preamble);
    g_string_append_printf(file, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", info->numpy_code,
                           layout->column_major && layout->bounds.dims > 1 ? "True" : "False", shape);
    while ((file->len + 1) % HEADER_ALIGNMENT != 0)
        g_string_append_c(file, ' ');
    const size_t start = g_string_append_c(file, '\n')->len;
    const guint16 length = (guint16)(start - preamble);
    memcpy(file->str + preamble - sizeof length, &length, sizeof length);
    g_string_append_len(file, values, (gssize)layout_bytes(layout));
    for (size_t at = start; info->value_size < info->size && at < file->len; at += info->size)
        memset(file->str + at + info->value_size, 0, info->size - info->value_size);
    return file;
}

/* NULL if the header has no such key, or its value doesn't match the pattern. */
static char *header_value(const char *header, const char *key, const char *pattern)
{
    g_autofree char *entry = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(entry, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *check_type(const char *code, ElementType type)
{
    const ElementInfo *wanted = element_info(type);
    if (code != NULL && strcmp(code + 1, wanted->numpy_code + 1) == 0 && (*code != '>' || wanted->size == 1))
        return NULL;
    const char *found = code != NULL ? code : "records";
    for (ElementType other = 0; other < TYPE_COUNT; other++)
        if (strcmp(found, element_info(other)->numpy_code) == 0)
            found = element_info(other)->name;
    return g_strdup_printf("holds %s, but the array is %s\n  hint: save it with .astype('%s')", found, wanted->name,
                           wanted->numpy_code);
}

static char *check_shape(const char *sizes, const Layout *layout)
{
    g_autofree char *wanted = shape_text(layout);
    const char *at = sizes;
    for (int d = 0; d < layout->bounds.dims; d++) {
        char *end = NULL;
        if (g_ascii_strtoll(at, &end, 10) != range_count(&layout->bounds.range[d]))
            return g_strdup_printf("has the shape (%s), but the array has %s", sizes, wanted);
        at = end + strspn(end, "L, ");
    }
    return *at == '\0' ? NULL : g_strdup_printf("has the shape (%s), but the array has %s", sizes, wanted);
}

static void copy_values(const char *stored, bool column_major, const Layout *layout, char *values)
{
    const Layout order = {layout->bounds, layout->element_size, column_major};
    if (column_major == layout->column_major || layout->bounds.dims < 2) {
        memcpy(values, stored, layout_bytes(layout));
        return;
    }
    Point point = box_first_point(&layout->bounds);
    do {
        memcpy(values + (size_t)layout_offset(layout, &point) * layout->element_size, stored, layout->element_size);
        stored += layout->element_size;
    } while (layout_next_point(&order, &layout->bounds, 0, &point));
}

char *npy_decode(const char *file, size_t size, ElementType type, const Layout *layout, void *values)
{
    const size_t preamble = MAGIC_BYTES + VERSION_BYTES;
    if (size < preamble || memcmp(file, MAGIC, MAGIC_BYTES) != 0 || file[MAGIC_BYTES] < 1 || file[MAGIC_BYTES] > 3)
        return g_strdup("is not a NumPy .npy file");
    const size_t length_bytes = file[MAGIC_BYTES] == 1 ? sizeof(guint16) : sizeof(guint32);
    guint32 length = 0;
    memcpy(&length, file + preamble, MIN(length_bytes, size - preamble));
    const size_t start = preamble + length_bytes + length;
    if (start > size)
        return g_strdup("is cut off within its header");
    g_autofree char *header = g_strndup(file + start - length, MIN(length, MAX_HEADER_BYTES));
    g_autofree char *code = header_value(header, "descr", "['\"]([<>|=][\\w\\[\\]]{1,20})['\"]");
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)");
    g_autofree char *sizes = header_value(header, "shape", "\\(([0-9L, ]*)\\)");
    if (order == NULL || sizes == NULL)
        return g_strdup("has a damaged header");
    char *fault = check_type(code, type);
    fault = fault != NULL ? fault : check_shape(sizes, layout);
    if (fault == NULL && size - start != layout_bytes(layout))
        fault = g_strdup_printf("%s: it has %zu bytes of values, and its shape takes %zu",
                                size - start < layout_bytes(layout) ? "is cut off" : "is too long", size - start,
                                layout_bytes(layout));
    if (fault == NULL && values != NULL)
        copy_values(file + start, *order == 'T', layout, values);
    return fault;
}
