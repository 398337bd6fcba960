/* Lvalues and pointer expressions. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

const CTerm *array_stride(const Reader *reader, const Symbol *array, int from)
{
    const CTerm *stride = size_number(reader->draft, 1);
    for (int d = from; d < array->dims; d++) {
        if (array->extent[d] == NULL || array->has_separate_rows)
            draft_refuse(reader->draft, "the rows of '%s' are not known to follow one another in memory", array->name);
        stride = size_product(reader->draft, stride, array->extent[d]);
    }
    return stride;
}

Place place_at_start(const Reader *reader, Symbol *array)
{
    return (Place){.symbol = array, .count = 1, .subscript = {size_number(reader->draft, 0)}};
}

Place place_flattened(const Reader *reader, Place place)
{
    if (place.is_flat || place.symbol->dims == 0)
        return place;
    const CTerm *offset = size_number(reader->draft, 0);
    for (int d = 0; d < place.count; d++)
        offset = size_sum(reader->draft, offset,
                          size_product(reader->draft, place.subscript[d], array_stride(reader, place.symbol, d + 1)));
    return (Place){place.symbol, 1, {offset}, .is_flat = place.symbol->dims > 1};
}

Place place_moved(const Reader *reader, Place place, const CTerm *offset)
{
    if (place.text != NULL || term_is(offset, 0))
        return place;
    if (place.count == 0)
        draft_refuse(reader->draft, "this pointer doesn't point into a known array");
    place.subscript[place.count - 1] = size_sum(reader->draft, place.subscript[place.count - 1], offset);
    return place;
}

const CTerm *place_element(const Reader *reader, Place place)
{
    Draft *draft = reader->draft;
    const CTerm *offset = place.subscript[0];
    place.symbol->is_accessed = true;
    for (int d = 0; place.is_flat && d < place.symbol->dims; d++) {
        const CTerm *stride = array_stride(reader, place.symbol, d + 1);
        const CTerm *index = term_is(stride, 1) || term_is(offset, 0)
                                 ? offset
                                 : term_operation(draft, OP_DIV, TYPE_INT64, offset, stride);
        place.subscript[d] = d == 0 || term_is(offset, 0)
                                 ? index
                                 : term_operation(draft, OP_REM, TYPE_INT64, index, place.symbol->extent[d]);
    }
    return term_element(draft, place.symbol, place.subscript, place.symbol->dims);
}

/* A cast may have changed what the pointer's type says is there. Only reading a whole array as one row can be followed.
 */
static Place conformed(const Reader *reader, Place place, CXType pointer)
{
    if (place.symbol == NULL)
        return place;
    int rank = 0;
    ElementType element = TYPE_INT32;
    const bool is_same =
        type_as_element(type_innermost(type_inner(pointer), &rank), &element) && element == place.symbol->type;
    const int left = place.is_flat ? 0 : place.symbol->dims - place.count;
    if (!is_same || (rank != left && rank != 0))
        draft_refuse(reader->draft, "'%s' is used through a pointer of another type or shape", place.symbol->name);
    return rank == left ? place : place_flattened(reader, place);
}

static Place read_moved(Reader *reader, CXCursor pointer, const CXCursor *offset, bool subtracts)
{
    Draft *draft = reader->draft;
    const CXType type = cursor_type(pointer);
    if (cursor_bare(draft, pointer).kind == CXCursor_CStyleCastExpr && type_is_array(type_inner(type)))
        draft_refuse(draft, "a cast that gives an array another shape can't be translated");
    const Place place = conformed(reader, read_pointer(reader, pointer), type);
    const CTerm *amount = offset != NULL ? size_from(draft, read_value(reader, *offset)) : size_number(draft, 0);
    return place_moved(reader, place, subtracts ? term_operation(draft, OP_NEG, TYPE_INT64, amount, NULL) : amount);
}

static Place read_sum(Reader *reader, CXCursor cursor, bool subtracts)
{
    const Cursors operands = cursor_operands(reader->draft, cursor);
    const int side = type_is_pointer(cursor_type(operands.at[0])) ? 0 : 1;
    return read_moved(reader, operands.at[side], &operands.at[1 - side], subtracts);
}

Place read_place(Reader *reader, CXCursor lvalue)
{
    Draft *draft = reader->draft;
    lvalue = cursor_bare(draft, lvalue);
    if (lvalue.kind == CXCursor_ArraySubscriptExpr)
        return read_sum(reader, lvalue, false);
    if (cursor_is_unary(lvalue, CXUnaryOperator_Deref))
        return read_moved(reader, cursor_last_child(draft, lvalue), NULL, false);
    if (lvalue.kind == CXCursor_MemberRefExpr)
        draft_refuse(draft, "'%s' is a member of a struct or a union, which can't be translated",
                     cursor_name(draft, lvalue));
    if (lvalue.kind != CXCursor_DeclRefExpr)
        draft_refuse(draft, "this kind of expression (%s) can't be translated",
                     string_taken(draft, clang_getCursorKindSpelling(lvalue.kind)));
    NameBinding *binding = binding_of(reader, lvalue);
    if (binding->constant != NULL)
        draft_refuse(draft, "'%s' can only be compared with a number", binding->name);
    /* A pointer that can't be read may still be set. */
    if (binding->place.holder == NULL)
        binding_use(reader, binding);
    return binding->place;
}

const CTerm *read_element(Reader *reader, CXCursor lvalue)
{
    const Place place = read_place(reader, lvalue);
    if (place.symbol == NULL)
        draft_refuse(reader->draft, place.text != NULL ? "the contents of strings and records can't be translated"
                                                       : "this pointer doesn't point into a known array");
    return place_element(reader, place);
}

/* The value of an lvalue that is a pointer, or an array that stands for its first element. */
static Place loaded(Reader *reader, Place place)
{
    if (place.holder != NULL)
        return binding_use(reader, place.holder)->target;
    if (place.symbol != NULL && place.count < place.symbol->dims)
        place.subscript[place.count++] = size_number(reader->draft, 0);
    const bool is_block = place.symbol != NULL && place.count == 2 && place.symbol->is_one_block &&
                          !place.symbol->has_separate_rows && term_is(place.subscript[0], 0);
    return is_block ? (Place){place.symbol, 1, {place.subscript[0]}, .is_flat = true} : place;
}

/* &A[0][0] is C's way to pass a matrix as one row. */
static Place read_address(Reader *reader, CXCursor lvalue)
{
    const Place place = read_place(reader, lvalue);
    bool is_start = place.symbol != NULL && place.count == place.symbol->dims && place.count > 1;
    for (int d = 0; is_start && d < place.count; d++)
        is_start = term_is(place.subscript[d], 0) && !place.symbol->has_separate_rows;
    return is_start ? place_flattened(reader, place) : place;
}

static Place read_pointer_update(Reader *reader, CXCursor cursor)
{
    Draft *draft = reader->draft;
    const Cursors operands = cursor_operands(draft, cursor);
    const enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
    const enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(cursor);
    const Place where = read_place(reader, operands.at[0]);
    Place old = {0};
    Place target;
    if (binary == CXBinaryOperator_Assign) {
        target = read_pointer(reader, operands.at[1]);
    } else if (operands.count == 2) {
        target = read_sum(reader, cursor, binary == CXBinaryOperator_SubAssign);
    } else {
        old = read_moved(reader, operands.at[0], NULL, false);
        target = place_moved(
            reader, old,
            size_number(draft, unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PreInc ? 1 : -1));
    }
    pointer_store(reader, where, target, cursor_type(operands.at[0]));
    return unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PostDec ? old
           : where.holder != NULL                                               ? where.holder->target
                                                                                : loaded(reader, where);
}

static Place read_chosen_pointer(Reader *reader, Cursors operands)
{
    const CTerm *condition = read_condition(reader, operands.at[0]);
    if (term_is_integer(condition))
        return read_pointer(reader, operands.at[term_is(condition, 0) ? 2 : 1]);
    if (cursor_uncast(reader->draft, operands.at[1]).kind != CXCursor_StringLiteral ||
        cursor_uncast(reader->draft, operands.at[2]).kind != CXCursor_StringLiteral)
        draft_refuse(reader->draft,
                     "what this pointer points at depends on a condition; a pointer has to stand for one array");
    return (Place){.text = "?"};
}

Place read_pointer(Reader *reader, CXCursor pointer)
{
    Draft *draft = reader->draft;
    const CXCursor cursor = cursor_uncast(draft, pointer);
    int64_t address = 0;
    if (cursor.kind == CXCursor_StringLiteral)
        return (Place){.text = cursor_string(draft, cursor)};
    if (cursor.kind == CXCursor_CallExpr)
        return read_call(reader, cursor).pointer;
    if (!type_is_pointer(cursor_type(cursor)) && cursor_integer(cursor, &address) && address == 0)
        return (Place){0};
    if (!type_is_pointer(cursor_type(cursor)))
        draft_refuse(draft, "only pointers to variables and arrays can be translated");
    if (cursor_is_unary(cursor, CXUnaryOperator_AddrOf))
        return read_address(reader, cursor_last_child(draft, cursor));
    if (cursor_is_binary(cursor, CXBinaryOperator_Add) || cursor_is_binary(cursor, CXBinaryOperator_Sub))
        return read_sum(reader, cursor, cursor_is_binary(cursor, CXBinaryOperator_Sub));
    if (cursor.kind == CXCursor_ConditionalOperator)
        return read_chosen_pointer(reader, cursor_operands(draft, cursor));
    if (cursor_is_binary(cursor, CXBinaryOperator_Comma)) {
        read_effects(reader, cursor_operands(draft, cursor).at[0]);
        return read_pointer(reader, cursor_last_child(draft, cursor));
    }
    if (cursor_is_binary(cursor, CXBinaryOperator_Assign) || cursor.kind == CXCursor_CompoundAssignOperator ||
        cursor_is_increment(cursor))
        return read_pointer_update(reader, cursor);
    return loaded(reader, read_place(reader, cursor));
}
