/* `= { ... }` for arrays. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

enum { MAX_TABLE_SIZE = 65536 };

typedef struct {
    Reader *reader;
    Symbol *array;
    int64_t stride[BOX_MAX_DIMS + 1]; /* elements in a whole sub-array of each level */
    GPtrArray *values;                /* CTerm, or NULL for zero */
} TableFilling;

/* Braces around inner rows may be left out, and a short row ends in zeros. */
static void fill(const TableFilling *filling, CXCursor list, int level, int64_t start)
{
    Draft *draft = filling->reader->draft;
    const Cursors items = cursor_operands(draft, list);
    int64_t position = start;
    for (int i = 0; i < items.count && position < start + filling->stride[level]; i++) {
        if (cursor_type(items.at[i]).kind == CXType_Void)
            draft_refuse(draft, "designated initializers can't be translated");
        int inner = MIN(level + 1, filling->array->dims);
        while (position % filling->stride[inner] != 0)
            inner++;
        if (items.at[i].kind == CXCursor_InitListExpr) {
            fill(filling, items.at[i], inner, position);
            position += filling->stride[inner];
            continue;
        }
        if (position >= MAX_TABLE_SIZE)
            draft_refuse(draft, "an initializer has at most %d values", MAX_TABLE_SIZE);
        const CTerm *value = term_converted(draft, read_value(filling->reader, items.at[i]), filling->array->type);
        g_ptr_array_set_size(filling->values, (gint)++position);
        filling->values->pdata[position - 1] =
            value->kind == TERM_NUMBER &&
                    element_same_value(element_computed_type(value->type), &value->number, &(Scalar){.complex128 = 0})
                ? NULL
                : (gpointer)value;
    }
}

static void assign_each(const TableFilling *filling)
{
    Draft *draft = filling->reader->draft;
    for (guint i = 0; i < filling->values->len; i++) {
        const CTerm *subscripts[BOX_MAX_DIMS];
        for (int d = 0; d < filling->array->dims; d++)
            subscripts[d] = size_number(draft, i % filling->stride[d] / filling->stride[d + 1]);
        if (filling->values->pdata[i] != NULL)
            reader_assign(filling->reader, term_element(draft, filling->array, subscripts, filling->array->dims),
                          filling->values->pdata[i]);
    }
}

void read_array_initializer(Reader *reader, Symbol *array, CXCursor initializer)
{
    Draft *draft = reader->draft;
    TableFilling filling = {reader, array, {0}, draft_list(draft)};
    filling.stride[array->dims] = 1;
    for (int d = array->dims - 1; d >= 0; d--) {
        const CTerm *extent = array->extent[d] != NULL ? term_at_defaults(draft, array->extent[d]) : NULL;
        if (initializer.kind != CXCursor_InitListExpr || extent == NULL || !term_is_integer(extent) ||
            term_is(extent, 0))
            draft_refuse(draft, "the initializer of '%s' can't be translated", array->name);
        filling.stride[d] = filling.stride[d + 1] * extent->number.int64;
    }
    fill(&filling, initializer, 0, 0);

    bool is_table = reader->outer == NULL && filling.stride[0] > 1 && filling.values->len == filling.stride[0];
    for (guint i = 0; is_table && i < filling.values->len; i++)
        is_table = term_has_only_parameters(filling.values->pdata[i]);
    if (!is_table) {
        zero_new_array(reader, array);
        assign_each(&filling);
        return;
    }
    array->table = filling.values;
    for (guint i = 0; i < array->table->len; i++)
        if (array->table->pdata[i] == NULL)
            array->table->pdata[i] = (gpointer)term_integer(draft, TYPE_INT32, 0);
}
