#include "sim/input/import/clang/reader.h"

#include <string.h>

/* `n = argc > 1 ? atoi(argv[1]) : 100` makes n a setting. */
void read_into(Reader *reader, const CTerm *target, CXCursor value)
{
    const Origin statement = reader->draft->at;
    const bool saw = reader->saw_argument_count;
    reader->saw_argument_count = false;
    const CTerm *read = read_value(reader, value);
    reader->draft->at = statement;
    /* Storing makes the same conversion as the one that a call's result spells out. */
    const bool is_converted = read->kind == TERM_CAST && cursor_bare(reader->draft, value).kind == CXCursor_CallExpr &&
                              read->type == target->type;
    reader_assign(reader, target, is_converted ? read->operand[0] : read);
    target->symbol->is_setting |= reader->saw_argument_count;
    reader->saw_argument_count |= saw;
}

/* In p[p[0]] = 2, the element has to stay the one that it was. */
static const CTerm *read_target(Reader *reader, CXCursor lvalue)
{
    CTerm target = *read_element(reader, lvalue);
    for (int d = 0; d < target.count; d++)
        if (term_mentions(target.operand[d], target.symbol))
            target.operand[d] = reader_keep(reader, "place", target.operand[d]);
    return term_duplicate(reader->draft, &target);
}

static ElementType promoted(ElementType type)
{
    return type_holds(TYPE_INT32, type) ? TYPE_INT32 : type;
}

static void update(const Reader *reader, CXCursor lvalue, const CTerm *target, Operator op, const CTerm *operand)
{
    Draft *draft = reader->draft;
    /* clang has given the operand the type that the operation is done in. */
    const ElementType type = op == OP_SHL || op == OP_SHR ? promoted(target->type) : operand->type;
    /* These keep a bool 0 or 1 by themselves, and so stay in the form that a reduction needs. */
    const bool stays_boolean = cursor_type(lvalue).kind == CXType_Bool && (op == OP_BIT_OR || op == OP_BIT_AND);
    if (stays_boolean && op == OP_BIT_OR)
        operand = term_converted(draft, value_as(reader, operand, cursor_type(lvalue), true), type);
    const CTerm *value = term_operation(draft, op, type, term_converted(draft, target, type), operand);
    reader_assign(reader, target, stays_boolean ? value : value_as(reader, value, cursor_type(lvalue), true))
        ->is_compound = true;
}

const CTerm *read_assignment(Reader *reader, CXCursor cursor)
{
    Draft *draft = reader->draft;
    const Cursors sides = cursor_operands(draft, cursor);
    const char *spelling = cursor_name(draft, cursor);
    const Operator op = operator_find(FORM_INFIX, draft_text(draft, "%.*s", (int)strlen(spelling) - 1, spelling));
    const CTerm *target = read_target(reader, sides.at[0]);
    if (op == OP_NONE)
        read_into(reader, target, sides.at[1]);
    else
        update(reader, sides.at[0], target, op, read_value(reader, sides.at[1]));
    return target;
}

const CTerm *read_increment(Reader *reader, CXCursor cursor, bool is_used)
{
    Draft *draft = reader->draft;
    const enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    const bool rises = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc;
    const bool gives_old = is_used && (kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec);
    const CXCursor operand = cursor_last_child(draft, cursor);
    const CTerm *target = read_target(reader, operand);
    const CTerm *one = term_integer(draft, promoted(target->type), 1);
    /* The old value is one away, unless it wrapped or a call has changed it since. */
    const bool is_recoverable = (target->type == TYPE_INT32 || target->type == TYPE_INT64) && target->count == 0 &&
                                !cursor_contains(reader->statement, CXCursor_CallExpr);
    const CTerm *old = gives_old && !is_recoverable
                           ? reader_keep(reader, draft_text(draft, "old_%s", target->symbol->name), target)
                           : NULL;
    update(reader, operand, target, rises ? OP_ADD : OP_SUB, one);
    return old != NULL ? old
           : gives_old ? term_operation(draft, rises ? OP_SUB : OP_ADD, target->type, target, one)
                       : target;
}
