/* malloc, memset and memcpy. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

#include <string.h>

CallResult read_allocation(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const bool is_posix = strcmp(name, "posix_memalign") == 0;
    const unsigned position = is_posix ? 2 : strstr(name, "align") != NULL ? 1 : 0;
    Place memory = {.bytes = read_bytes(reader, clang_Cursor_getArgument(call, position)),
                    .is_zeroed = strcmp(name, "calloc") == 0};
    if (memory.is_zeroed || strcmp(name, "polybench_alloc_data") == 0)
        memory.bytes = size_product(draft, memory.bytes, read_bytes(reader, clang_Cursor_getArgument(call, 1)));
    if (!is_posix)
        return (CallResult){.pointer = memory};
    const CXCursor address = cursor_uncast(draft, clang_Cursor_getArgument(call, 0));
    pointer_store(reader, read_pointer(reader, address), memory, type_inner(cursor_type(address)));
    return (CallResult){.value = term_integer(draft, TYPE_INT32, 0)};
}

/* `count` rows or elements from `to` on get those from `from`, or else `value`. */
static void add_loops(Reader *reader, Place to, Place from, const CTerm *value, const CTerm *count)
{
    Draft *draft = reader->draft;
    if (to.symbol->dims == 0 || count == NULL) {
        reader_assign(reader, place_element(reader, to), value != NULL ? value : place_element(reader, from));
        return;
    }
    Node *loop = reader_add(reader, NODE_FOR);
    loop->index = symbol_new(draft, draft_text(draft, "%c", 'i' + to.count - 1), TYPE_INT64, loop);
    loop->index->kind = SYMBOL_INDEX;
    loop->first = size_number(draft, 0);
    loop->last = size_plus(draft, count, -1);
    loop->step = size_number(draft, 1);
    to = place_moved(reader, to, term_variable(draft, loop->index));
    from = value == NULL ? place_moved(reader, from, term_variable(draft, loop->index)) : from;
    const CTerm *inner = !to.is_flat && to.count < to.symbol->dims ? to.symbol->extent[to.count] : NULL;
    if (inner != NULL)
        to.subscript[to.count++] = size_number(draft, 0);
    if (inner != NULL && value == NULL)
        from.subscript[from.count++] = size_number(draft, 0);
    const Opened opened = reader_open(reader, loop, loop->body);
    add_loops(reader, to, from, value, inner);
    reader_close(reader, &opened);
}

/* A scenario's arrays start at zero, each time that their loop declares them. A region's have no such loop. */
void zero_new_array(Reader *reader, Symbol *array)
{
    if (reader->outer != NULL && node_is_construct(reader->outer, NULL))
        add_loops(reader, place_at_start(reader, array), (Place){0}, size_number(reader->draft, 0), array->extent[0]);
}

/* Setting or freeing a row's pointer races with any use of the row, just as writing all of it does. */
void zero_replaced_row(Reader *reader, Place row)
{
    for (int d = row.count; d < row.symbol->dims; d++)
        if (row.symbol->extent[d] == NULL)
            return;
    const CTerm *length = row.symbol->extent[row.count];
    row.subscript[row.count++] = size_number(reader->draft, 0);
    if (node_construct(reader->outer) != NULL)
        add_loops(reader, row, (Place){0}, size_number(reader->draft, 0), length);
}

/* The loops may overwrite what an argument was computed from. */
static const CTerm *kept_from(const Reader *reader, const CTerm *value, const Symbol *written)
{
    return term_mentions(value, written) ? reader_keep(reader, "argument", value) : value;
}

static Place place_kept_from(const Reader *reader, Place place, const Symbol *written)
{
    for (int d = 0; d < place.count; d++)
        place.subscript[d] = kept_from(reader, place.subscript[d], written);
    return place;
}

static Place read_operand(Reader *reader, CXCursor call, unsigned position, const char *name)
{
    Place place = read_pointer(reader, clang_Cursor_getArgument(call, position));
    if (place.symbol == NULL)
        draft_refuse(reader->draft, "the memory that this %s() works on is not a known array", name);
    if (place.count == 0 && place.symbol->dims > 0)
        place.subscript[place.count++] = size_number(reader->draft, 0);
    return place;
}

static int rows_below(Place place)
{
    return place.is_flat ? 0 : place.symbol->dims - place.count;
}

static const CTerm *read_filler(Reader *reader, CXCursor byte, ElementType type)
{
    const CTerm *value = read_value(reader, byte);
    if (!term_is(value, 0) && element_info(type)->size > 1 && !(term_is(value, -1) && element_is_integer(type)))
        draft_refuse(reader->draft, "memset() can only be translated with 0, or with -1 for integers");
    return value;
}

static bool have_same_rows(Place a, Place b)
{
    for (int d = 0; rows_below(a) == rows_below(b) && d < rows_below(a); d++)
        if (b.symbol->extent[b.count + d] == NULL ||
            !term_equal(a.symbol->extent[a.count + d], b.symbol->extent[b.count + d]))
            return false;
    return rows_below(a) == rows_below(b);
}

/* As memset(a[0], 0, sizeof a) does. `length` counts what the place's last subscript does. */
static bool runs_into_next_row(Draft *draft, Place place, const CTerm *length)
{
    const CTerm *extent =
        place.count > 1 && !place.symbol->has_separate_rows ? place.symbol->extent[place.count - 1] : NULL;
    if (extent == NULL)
        return false;
    const CTerm *rows = size_exact_quotient(draft, length, extent);
    const CTerm *end = size_sum(draft, place.subscript[place.count - 1], length);
    return (rows != NULL && !term_is(rows, 1)) ||
           term_is(term_at_defaults(draft, term_operation(draft, OP_GT, TYPE_INT32, end, extent)), 1);
}

CallResult read_memory_copy(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const bool copies = strcmp(name, "memcpy") == 0;
    const Place start = read_operand(reader, call, 0, name), to = place_kept_from(reader, start, start.symbol);
    const Place from = copies ? place_kept_from(reader, read_operand(reader, call, 1, name), to.symbol) : to;
    const ElementType type = to.symbol->type;
    const CTerm *value =
        copies ? NULL : kept_from(reader, read_filler(reader, clang_Cursor_getArgument(call, 1), type), to.symbol);
    const CTerm *size = size_number(draft, (int64_t)element_info(type)->size);
    const CTerm *count = size_exact_quotient(draft, read_bytes(reader, clang_Cursor_getArgument(call, 2)), size);
    if (from.symbol->type != type || count == NULL || term_is(count, 0) ||
        ((to.count == 0 || from.count == 0) && !term_is(count, 1)))
        draft_refuse(draft, "%s() can only be translated for whole elements of one type, counted as n * sizeof", name);
    const CTerm *rows =
        rows_below(to) > 0 ? size_exact_quotient(draft, count, array_stride(reader, to.symbol, to.count)) : count;
    if (to.count == 0 || from.count == 0)
        add_loops(reader, to, from, value, NULL);
    else if (rows != NULL && have_same_rows(to, from) && !runs_into_next_row(draft, to, rows) &&
             !runs_into_next_row(draft, from, rows))
        add_loops(reader, to, from, value, rows);
    else
        add_loops(reader, place_flattened(reader, to), place_flattened(reader, from), value, count);
    return (CallResult){.pointer = to};
}
