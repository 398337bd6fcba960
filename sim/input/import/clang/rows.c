/* An array of pointers is a matrix, if its rows are allocated one by one or cut from one block. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

static _Noreturn void refuse_rows(Draft *draft)
{
    draft_refuse(draft, "an array of pointers can only be translated if each is set by its own malloc, or as "
                        "'a[i] = block + i * length' from one malloc");
}

/* `A[i] = malloc(...)` */
static void allocate_row(Reader *reader, Place row, Place memory, CXType type)
{
    Draft *draft = reader->draft;
    Symbol *array = row.symbol;
    const CTerm *length =
        size_quotient(draft, memory.bytes, size_number(draft, clang_Type_getSizeOf(type_inner(type))));
    const bool is_first = array->extent[row.count] == NULL;
    if (!is_first && (array->is_accessed || !array->has_separate_rows))
        draft_refuse(draft, "the rows of '%s' are allocated in more than one place", array->name);
    if (!is_first)
        require_equal(reader, length, array->extent[row.count],
                      draft_text(draft, "the rows of '%s' have different lengths", array->name));
    int loops = 0; /* but those that count the rows */
    for (const Node *node = reader->outer; node != NULL && node != array->scope; node = node->outer)
        loops += node->kind == NODE_WHILE;
    for (int d = 0; d < row.count; d++)
        loops -= term_without_implicit_casts(row.subscript[d])->kind == TERM_REFERENCE;
    if (memory.is_zeroed && loops > 0)
        draft_refuse(draft, "the rows of '%s' are allocated by calloc again and again; use memset", array->name);
    array->extent[row.count] = length;
    array->has_separate_rows = true;
    array->is_one_block = is_first && array->dims == 2 && term_is(row.subscript[0], 0);
    zero_replaced_row(reader, row);
}

/* From `A[i] = block + i * m`, `A[i] = A[0] + i * m` or `A[i] = A[i - 1] + m`. NULL if it is none of those. */
static const CTerm *row_length(Draft *draft, Place row, Place target)
{
    const CTerm *index = row.subscript[0], *offset = target.subscript[target.count - 1];
    if (target.count == 2 && term_equal(target.subscript[0], size_plus(draft, index, -1)))
        return offset;
    if (term_is_integer(index) || (target.count == 2 && !term_is(target.subscript[0], 0)))
        return NULL;
    const CTerm *length = size_quotient(draft, offset, index);
    return length->op != OP_DIV ? length : NULL;
}

/* The block's names now run through the matrix. */
static void absorb_block(const Reader *reader, Symbol *matrix, const Symbol *block)
{
    const GPtrArray *all = bindings_in_reach(reader);
    for (guint i = 0; i < all->len; i++) {
        NameBinding *name = all->pdata[i];
        if (name->target.symbol == block)
            name->target = (Place){matrix, 1, {name->target.subscript[0]}, .is_flat = true};
    }
}

static bool is_on_heap(const Reader *reader, const Symbol *array)
{
    for (guint i = 0; i < reader->allocations->len; i++)
        if (((const NameBinding *)reader->allocations->pdata[i])->place.symbol == array)
            return true;
    return false;
}

static void cut_rows(Reader *reader, Place row, Place target)
{
    Draft *draft = reader->draft;
    Symbol *matrix = row.symbol;
    const Symbol *block = target.symbol;
    const bool is_own = block == matrix && matrix->is_one_block && matrix->has_separate_rows && target.count == 2;
    const bool is_other = block != NULL && block->dims == 1 && matrix->extent[1] == NULL &&
                          block->type == matrix->type && block->scope == matrix->scope && is_on_heap(reader, block) &&
                          target.count == 1;
    const bool is_start = is_other && term_is(row.subscript[0], 0) && term_is(target.subscript[0], 0);
    const CTerm *length = matrix->dims != 2 || !(is_own || is_other) ? NULL
                          : is_start                                 ? block->extent[0]
                                                                     : row_length(draft, row, target);
    if (length == NULL || node_construct(reader->outer) != NULL)
        refuse_rows(draft);
    if (block->is_accessed)
        draft_refuse(draft, "'%s' is used before it is cut into rows, which can't be translated", block->name);
    if (!is_start)
        require_equal(reader, size_quotient(draft, block->extent[block->dims - 1], length), matrix->extent[0],
                      draft_text(draft, "the rows of '%s' don't fill their block exactly", matrix->name));
    matrix->extent[1] = length;
    matrix->has_separate_rows = is_start; /* until the others are cut */
    matrix->is_one_block = true;
    if (is_other)
        absorb_block(reader, matrix, block);
}

void row_set(Reader *reader, Place row, Place target, CXType type)
{
    if (row.symbol == NULL || row.count >= row.symbol->dims || row.symbol->is_input || type_is_array(type_inner(type)))
        refuse_rows(reader->draft);
    if (target.bytes != NULL)
        allocate_row(reader, row, target, type);
    else if (place_is_null(target) && row.symbol->extent[row.count] != NULL) /* NULL, after free() */
        zero_replaced_row(reader, row);
    else
        cut_rows(reader, row, target);
}
