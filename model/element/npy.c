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

/* How a file's values are stored. */
typedef struct {
    ElementType type;
    bool column_major;
    const char *values;
} Stored;

/* A bool is a byte that is 0 or 1. */
static bool find_type(const char *code, ElementType *type)
{
    const char *name = code != NULL && strcmp(code + 1, "b1") == 0 ? "|u1" : code;
    for (*type = 0; name != NULL && *type < TYPE_COUNT; ++*type)
        if (strcmp(name + 1, element_info(*type)->numpy_code + 1) == 0)
            return *name != '>' || element_info(*type)->size == 1;
    return false;
}

static char *check_type(const char *code, ElementType type, ElementType *stored)
{
    const bool is_known = find_type(code, stored);
    if (is_known && (*stored == type || element_is_integer(*stored)))
        return NULL;
    const char *found = is_known ? element_info(*stored)->name : code != NULL ? code : "records";
    return g_strdup_printf("holds %s, but the array is %s\n  hint: save it with .astype('%s')", found,
                           element_info(type)->name, element_info(type)->numpy_code);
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

static char *check_size(size_t size, ElementType stored, ElementType type, const Layout *layout)
{
    const size_t wanted = (size_t)box_volume(&layout->bounds) * element_info(stored)->size;
    if (size == wanted)
        return NULL;
    g_autofree char *types = stored == type ? g_strdup("")
                                            : g_strdup_printf("holds %s, but the array is %s, and it ",
                                                              element_info(stored)->name, element_info(type)->name);
    return g_strdup_printf("%s%s: it has %zu bytes of values, and its shape takes %zu", types,
                           size < wanted ? "is cut off" : "is too long", size, wanted);
}

/* A long double holds every integer of 64 bits. */
static bool is_exact(ElementType type, const Scalar *converted, ElementType stored, const void *value)
{
    return creall(element_to_complex(type, converted)) == creall(element_to_complex(stored, value));
}

static char *describe_misfit(const Stored *stored, const void *value, ElementType type, int dims, const Point *point)
{
    g_autofree char *number = element_to_string(stored->type, value);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "holds %s%s", number, dims > 0 ? " at " : "");
    for (int d = 0; d < dims; d++)
        g_string_append_printf(text, "[%" PRId64 "]", point->at[d]);
    g_string_append_printf(text, ", which doesn't fit the array's type, %s\n  hint: declare the array as %s",
                           element_info(type)->name, element_info(stored->type)->name);
    return g_string_free(text, FALSE);
}

static char *copy_values(const Stored *stored, ElementType type, const Layout *layout, char *values)
{
    const bool same_order = stored->column_major == layout->column_major || layout->bounds.dims < 2;
    if (stored->type == type && (same_order || values == NULL)) {
        if (values != NULL)
            memcpy(values, stored->values, layout_bytes(layout));
        return NULL;
    }
    const Layout order = {layout->bounds, element_info(stored->type)->size, stored->column_major};
    const char *value = stored->values;
    Point point = box_first_point(&layout->bounds);
    do {
        const Scalar converted = element_convert(type, stored->type, value);
        if (stored->type != type && !is_exact(type, &converted, stored->type, value))
            return describe_misfit(stored, value, type, layout->bounds.dims, &point);
        if (values != NULL)
            memcpy(values + (size_t)layout_offset(layout, &point) * layout->element_size,
                   stored->type == type ? (const void *)value : &converted, layout->element_size);
        value += order.element_size;
    } while (layout_next_point(&order, &layout->bounds, 0, &point));
    return NULL;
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
    Stored stored = {.column_major = *order == 'T', .values = file + start};
    char *fault = check_type(code, type, &stored.type);
    fault = fault != NULL ? fault : check_shape(sizes, layout);
    fault = fault != NULL ? fault : check_size(size - start, stored.type, type, layout);
    return fault != NULL ? fault : copy_values(&stored, type, layout, values);
}

bool npy_is_meant(const char *path, const char *file, size_t size)
{
    return g_str_has_suffix(path, ".npy") || g_str_has_suffix(path, ".npz") ||
           (size >= MAGIC_BYTES && memcmp(file, MAGIC, MAGIC_BYTES) == 0);
}
