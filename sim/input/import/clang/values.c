/* Expressions. What they change becomes statements that come first. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

#include <string.h>

const CTerm *value_as(const Reader *reader, const CTerm *value, CXType type, bool is_implicit)
{
    Draft *draft = reader->draft;
    if (type.kind == CXType_Bool && operator_info(value->op)->result != RESULT_TRUTH)
        value = term_operation(draft, OP_NE, TYPE_INT32, value, term_integer(draft, value->type, 0));
    return term_cast(draft, value, type_element(draft, type), is_implicit);
}

static void attempt_pointer_test(Reader *reader, CXCursor pointer, gpointer truth)
{
    *(const CTerm **)truth = term_integer(reader->draft, TYPE_INT32, !place_is_null(read_pointer(reader, pointer)));
}

const CTerm *read_condition(Reader *reader, CXCursor cursor)
{
    if (!type_is_pointer(cursor_type(cursor)))
        return read_value(reader, cursor);
    const CTerm *truth = NULL;
    if (reader_attempt(reader, attempt_pointer_test, cursor, (gpointer)&truth))
        return truth;
    refuse_pointers_set_by(reader, cursor);
    return stand_in_for_refused(reader, cursor);
}

static const CTerm *read_pointer_comparison(Reader *reader, Operator op, Cursors operands)
{
    const bool left = place_is_null(read_pointer(reader, operands.at[0])),
               right = place_is_null(read_pointer(reader, operands.at[1]));
    if ((op != OP_EQ && op != OP_NE) || (!left && !right))
        draft_refuse(reader->draft, "pointers can only be compared with NULL");
    return term_integer(reader->draft, TYPE_INT32, (left == right) == (op == OP_EQ));
}

static const CTerm *read_branch(Reader *reader, const Node *choice, Block *block, CXCursor cursor)
{
    const Opened opened = reader_open(reader, choice, block);
    const CTerm *value = cursor_type(cursor).kind != CXType_Void ? read_condition(reader, cursor) : NULL;
    if (value == NULL)
        read_effects(reader, cursor);
    reader_close(reader, &opened);
    return value;
}

/* Where a branch has statements of its own, the choice has to be a statement too. */
static const CTerm *choice_as_statement(const Reader *reader, Node *choice, const CTerm *then, const CTerm *otherwise)
{
    Draft *draft = reader->draft;
    g_ptr_array_add(reader->block, choice);
    if (then == NULL || otherwise == NULL)
        return NULL;
    const CTerm *chosen = term_variable(draft, symbol_new(draft, "chosen", then->type, reader->outer));
    g_ptr_array_add(choice->body, node_assignment(draft, reader->outer, chosen, then));
    g_ptr_array_add(choice->otherwise, node_assignment(draft, reader->outer, chosen, otherwise));
    return chosen;
}

static const CTerm *read_choice(Reader *reader, Cursors operands)
{
    const CTerm *condition = read_condition(reader, operands.at[0]);
    const CXCursor taken = operands.at[term_is(condition, 0) ? 2 : 1];
    if (term_is_integer(condition))
        return read_value(reader, taken);
    Node *choice = node_if(reader->draft, reader->outer, condition, NULL);
    const CTerm *then = read_branch(reader, choice, choice->body, operands.at[1]);
    const CTerm *otherwise = read_branch(reader, choice, choice->otherwise, operands.at[2]);
    return choice->body->len + choice->otherwise->len == 0 && then != NULL && otherwise != NULL
               ? term_choice(reader->draft, condition, then, otherwise)
               : choice_as_statement(reader, choice, then, otherwise);
}

static const CTerm *read_logic(Reader *reader, Operator op, Cursors operands)
{
    Draft *draft = reader->draft;
    const CTerm *left = read_condition(reader, operands.at[0]);
    const CTerm *decided = term_integer(draft, TYPE_INT32, op == OP_OR);
    if (term_is_integer(left))
        return term_is(left, 0) == (op == OP_AND)
                   ? decided
                   : term_operation(draft, op, TYPE_INT32, left, read_condition(reader, operands.at[1]));
    Node *choice = node_if(draft, reader->outer, op == OP_AND ? left : term_negated(draft, left), NULL);
    const CTerm *right = read_branch(reader, choice, choice->body, operands.at[1]);
    if (choice->body->len == 0)
        return term_operation(draft, op, TYPE_INT32, left, right);
    return choice_as_statement(reader, choice,
                               term_operation(draft, op, TYPE_INT32, term_negated(draft, decided), right), decided);
}

static const CTerm *read_binary(Reader *reader, CXCursor cursor)
{
    Draft *draft = reader->draft;
    const Cursors operands = cursor_operands(draft, cursor);
    if (cursor_is_binary(cursor, CXBinaryOperator_Comma)) {
        read_effects(reader, operands.at[0]);
        return read_value(reader, operands.at[1]);
    }
    if (cursor_is_binary(cursor, CXBinaryOperator_Assign))
        return read_assignment(reader, cursor);
    const Operator op = operator_find(FORM_INFIX, cursor_name(draft, cursor));
    if (op == OP_AND || op == OP_OR)
        return read_logic(reader, op, operands);
    if (type_is_pointer(cursor_type(operands.at[0])) || type_is_pointer(cursor_type(operands.at[1])))
        return read_pointer_comparison(reader, op, operands);
    const CTerm *left = read_value(reader, operands.at[0]);
    const CTerm *right = read_value(reader, operands.at[1]);
    const ElementType type = type_element(draft, cursor_type(cursor));
    const CTerm *count = op == OP_DIV && cursor_bare(draft, operands.at[0]).kind == CXCursor_UnaryExpr
                             ? size_quotient(draft, left, right)
                             : NULL;
    if (count != NULL && count->op != OP_DIV && type == TYPE_UINT64)
        return term_converted(draft, count, type);
    return term_operation(draft, op, type, left, right);
}

static const CTerm *read_unary(Reader *reader, CXCursor cursor)
{
    Draft *draft = reader->draft;
    const CXCursor operand = cursor_last_child(draft, cursor);
    const enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    const char *spelling = string_taken(draft, clang_getUnaryOperatorKindSpelling(kind));
    if (cursor_is_increment(cursor))
        return read_increment(reader, cursor, true);
    if (kind == CXUnaryOperator_Deref)
        return read_element(reader, cursor);
    if (kind == CXUnaryOperator_Plus || kind == CXUnaryOperator_Extension)
        return read_value(reader, operand);
    if (operator_find(FORM_PREFIX, spelling) == OP_NONE)
        draft_refuse(draft, "'%s' can't be translated", spelling);
    return term_operation(draft, operator_find(FORM_PREFIX, spelling), type_element(draft, cursor_type(cursor)),
                          read_condition(reader, operand), NULL);
}

static const CTerm *read_name(Reader *reader, CXCursor reference)
{
    if (clang_getCursorReferenced(reference).kind == CXCursor_EnumConstantDecl)
        return read_enumerator(reader, clang_getCursorReferenced(reference));
    const CTerm *argument_count = binding_of(reader, reference)->constant;
    reader->saw_argument_count |= argument_count != NULL;
    reader->draft->takes_arguments |= argument_count != NULL;
    return argument_count != NULL ? argument_count : read_element(reader, reference);
}

static const CTerm *read_conversion(Reader *reader, CXCursor cursor)
{
    const CXCursor operand = cursor_last_child(reader->draft, cursor);
    const bool is_implicit = cursor.kind == CXCursor_UnexposedExpr;
    if (is_implicit && cursor_children(reader->draft, cursor).count != 1)
        draft_refuse(reader->draft, "this extension to C can't be translated");
    if (type_is_pointer(cursor_type(operand)) && cursor_type(cursor).kind != CXType_Bool)
        draft_refuse(reader->draft, "an address can't be used as a number");
    const CTerm *value = read_condition(reader, operand);
    return cursor_type(operand).kind == CXType_Bool && cursor_type(cursor).kind == CXType_Bool
               ? value
               : value_as(reader, value, cursor_type(cursor), is_implicit);
}

static const CTerm *read_member(Reader *reader, CXCursor cursor)
{
    const char *name = cursor_name(reader->draft, cursor);
    if (!g_regex_match_simple("^tv_[un]?sec$", name, 0, 0))
        draft_refuse(reader->draft, "'%s' is a member of a struct or a union, which can't be translated", name);
    return term_worded(reader->draft, TERM_UNKNOWN, type_element(reader->draft, cursor_type(cursor)), "the time");
}

static const CTerm *read_any(Reader *reader, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_ParenExpr:
        return read_constant(reader, cursor);
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
        return read_conversion(reader, cursor);
    case CXCursor_DeclRefExpr:
        return read_name(reader, cursor);
    case CXCursor_ArraySubscriptExpr:
        return read_element(reader, cursor);
    case CXCursor_UnaryOperator:
        return read_unary(reader, cursor);
    case CXCursor_BinaryOperator:
        return read_binary(reader, cursor);
    case CXCursor_CompoundAssignOperator:
        return read_assignment(reader, cursor);
    case CXCursor_ConditionalOperator:
        return read_choice(reader, cursor_operands(reader->draft, cursor));
    case CXCursor_UnaryExpr:
        return read_sizeof(reader, cursor);
    case CXCursor_MemberRefExpr:
        return read_member(reader, cursor);
    case CXCursor_CallExpr:
        return read_call(reader, cursor).value;
    default:
        return NULL;
    }
}

static void attempt_value(Reader *reader, CXCursor cursor, gpointer data)
{
    const CTerm **value = data;
    reader_descend(reader);
    type_element(reader->draft, cursor_type(cursor));
    *value = read_any(reader, cursor);
    if (*value == NULL)
        draft_refuse(reader->draft, "this kind of expression (%s) can't be translated",
                     string_taken(reader->draft, clang_getCursorKindSpelling(cursor.kind)));
    reader->nesting--;
}

const CTerm *read_value(Reader *reader, CXCursor cursor)
{
    const CTerm *value = NULL;
    if (reader_attempt(reader, attempt_value, cursor, (gpointer)&value))
        return value;
    refuse_pointers_set_by(reader, cursor);
    return stand_in_for_refused(reader, cursor);
}

static void read_choice_for_effects(Reader *reader, Cursors operands)
{
    const CTerm *condition = read_condition(reader, operands.at[0]);
    Node *choice = node_if(reader->draft, reader->outer, condition, NULL);
    read_branch(reader, choice, choice->body, operands.at[1]);
    read_branch(reader, choice, choice->otherwise, operands.at[2]);
    g_ptr_array_add(reader->block, choice);
}

void read_effects(Reader *reader, CXCursor cursor)
{
    Draft *draft = reader->draft;
    cursor = cursor_uncast(draft, cursor);
    const Cursors operands = cursor_operands(draft, cursor);
    const enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
    if (cursor_is_binary(cursor, CXBinaryOperator_Comma) || unary == CXUnaryOperator_Extension) {
        for (int i = 0; i < operands.count; i++)
            read_effects(reader, operands.at[i]);
    } else if (cursor.kind == CXCursor_StmtExpr) {
        read_statement(reader, cursor_last_child(draft, cursor));
    } else if (cursor.kind == CXCursor_CallExpr) {
        read_call(reader, cursor);
    } else if (cursor.kind == CXCursor_ConditionalOperator) {
        read_choice_for_effects(reader, operands);
    } else if (type_is_pointer(cursor_type(cursor))) {
        read_pointer(reader, cursor);
    } else if (cursor_is_increment(cursor)) {
        read_increment(reader, cursor, false);
    } else if (cursor.kind != CXCursor_UnaryExpr) {
        read_value(reader, cursor);
    }
}
