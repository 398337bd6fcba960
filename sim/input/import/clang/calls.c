/* Inlining. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/passes.h"

CallFrame *frame_open(Reader *reader, CXCursor function, Block *body)
{
    Draft *draft = reader->draft;
    for (const CallFrame *frame = reader->frame; frame != NULL; frame = frame->caller)
        if (clang_equalCursors(frame->function, function))
            draft_refuse(draft, "'%s' is recursive, so it can't be inlined", cursor_name(draft, function));
    CallFrame *frame = DRAFT_NEW(draft, CallFrame);
    *frame = (CallFrame){.caller = reader->frame,
                         .function = function,
                         .depth = reader->frame != NULL ? reader->frame->depth + 1 : 1,
                         .control = reader->control,
                         .bindings = draft_list(draft),

                         .body = body};
    ElementType type = TYPE_INT32;
    if (type_as_element(clang_getCanonicalType(clang_getCursorResultType(function)), &type))
        frame->result =
            symbol_new(draft, frame->caller != NULL ? cursor_name(draft, function) : "result", type, reader->outer);
    reader->frame = frame;
    reader->block = body;
    frame->outer_swaps = swaps_open(reader);
    return frame;
}

void read_function_body(Reader *reader, CallFrame *frame)
{
    read_statement(reader, cursor_last_child(reader->draft, frame->function));
    remove_jumps(reader->draft, frame->body, reader->outer, frame->caller != NULL ? "returned" : "ended");
    swaps_close(reader, frame->outer_swaps, frame->returned.symbol);
}

/* Once inlined, a conversion at a call's border stands where C makes none by itself, so it has to be spelled out. One
 * between integers that keeps all their bits can stay as it is. */
static const CTerm *spelled_out(Draft *draft, const CTerm *value)
{
    if (value->kind != TERM_CAST || term_is_widening(value))
        return value;
    const CTerm *original = value->operand[0];
    const bool keeps_bits = element_is_integer(value->type) && element_is_integer(original->type) &&
                            element_info(value->type)->size >= element_info(original->type)->size;
    return keeps_bits ? value : term_cast(draft, original, value->type, false);
}

void read_return(Reader *reader, CXCursor statement)
{
    CallFrame *frame = reader->frame;
    const CXCursor value = cursor_last_child(reader->draft, statement);
    const bool has_value = !clang_Cursor_isNull(value);
    if (has_value && frame->result != NULL) {
        read_into(reader, term_variable(reader->draft, frame->result), value);
        block_last(reader->block)->value = spelled_out(reader->draft, block_last(reader->block)->value);
    } else if (has_value && type_is_pointer(cursor_type(value))) {
        if (reader->control != frame->control || frame->may_have_returned)
            draft_refuse(reader->draft,
                         "which pointer is returned depends on a branch; a pointer has to stand for one array");
        frame->returned = read_pointer(reader, value);
    } else if (has_value) {
        read_effects(reader, value);
    }
    frame->may_have_returned = true;
    reader_add(reader, NODE_JUMP)->label = frame->body;
}

typedef struct {
    CallResult given;
    bool is_argument_count, is_refused;
} Argument;

static void attempt_pointer(Reader *reader, CXCursor pointer, gpointer place)
{
    *(Place *)place = read_pointer(reader, pointer);
}

static Argument read_argument(Reader *reader, CXCursor given, CXCursor parameter)
{
    Draft *draft = reader->draft;
    const NameBinding *named = binding_find(reader, clang_getCursorReferenced(cursor_bare(draft, given)));
    Argument argument = {.is_argument_count = binding_is_argument_count(named)};
    ElementType type = TYPE_INT32;
    if (type_is_pointer(cursor_type(parameter))) {
        argument.is_refused = !reader_attempt(reader, attempt_pointer, given, &argument.given.pointer);
        return argument;
    }
    const CTerm *value = read_value(reader, given);
    argument.is_refused = !type_as_element(cursor_type(parameter), &type) && draft_is_refused(draft);
    if (!argument.is_refused)
        argument.given.value = spelled_out(draft, value_as(reader, value, cursor_type(parameter), true));
    return argument;
}

/* Numbers first: a pointer's sizes may use them. Returns how many statements set them. */
static guint bind_arguments(Reader *reader, const Argument *arguments)
{
    const CXCursor function = reader->frame->function;
    const unsigned count = (unsigned)clang_Cursor_getNumArguments(function);
    for (unsigned i = 0; i < count; i++) {
        NameBinding *binding = binding_new(reader, reader->frame->bindings, clang_Cursor_getArgument(function, i));
        if (arguments[i].is_argument_count)
            binding->constant = arguments[i].given.value;
        else if (arguments[i].given.value != NULL)
            binding->place.symbol = reader_keep(reader, binding->name, arguments[i].given.value)->symbol;
        else
            binding->place.holder = binding;
    }
    for (unsigned i = 0; i < count; i++)
        if (arguments[i].is_refused)
            binding_refuse(reader->frame->bindings->pdata[i]);
        else if (arguments[i].given.value == NULL)
            pointer_set(reader, reader->frame->bindings->pdata[i], arguments[i].given.pointer);
    return reader->block->len;
}

/* The value that the statements give `result`, if that is all they do; else NULL. */
static const CTerm *as_expression(Draft *draft, const Block *block, guint start, const Symbol *result)
{
    const Node *node = block->len == start + 1 ? block_last(block) : NULL;
    if (node != NULL && node->kind == NODE_IF) {
        const CTerm *then = as_expression(draft, node->body, 0, result),
                    *otherwise = as_expression(draft, node->otherwise, 0, result);
        return then != NULL && otherwise != NULL ? term_choice(draft, node->value, then, otherwise) : NULL;
    }
    return node != NULL && node->kind == NODE_ASSIGN && node->target->symbol == result ? node->value : NULL;
}

static int count_uses(const CTerm *term, const Symbol *symbol)
{
    int uses = term->symbol == symbol;
    for (int i = 0; i < term->count; i++)
        uses += count_uses(term->operand[i], symbol);
    return uses;
}

static bool is_always_read(const CTerm *term, const Symbol *symbol)
{
    const bool may_skip = term->kind == TERM_CHOICE || term->op == OP_AND || term->op == OP_OR;
    for (int i = 0; i < (may_skip ? 1 : term->count); i++)
        if (is_always_read(term->operand[i], symbol))
            return true;
    return term->symbol == symbol;
}

static bool is_real_operation(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->kind == TERM_OPERATION && !element_is_integer(term->type);
}

/* A function that only computes a value becomes part of the expression, unless that would repeat or skip work. A
 * choice may repeat it, as a MAX macro does, so that reductions see through it. */
static const CTerm *folded_in(Draft *draft, const CallFrame *frame, guint copies)
{
    const CTerm *value = as_expression(draft, frame->body, copies, frame->result);
    for (guint i = copies; value != NULL && i > 0; i--) {
        const Node *copy = frame->body->pdata[i - 1];
        if (copy->kind != NODE_ASSIGN)
            return NULL;
        const int uses = count_uses(value, copy->target->symbol);
        const bool is_cheap = copy->value->size <= MAX_REPEATED_SIZE &&
                              (value->kind == TERM_CHOICE || term_find(copy->value, is_real_operation, NULL) == NULL);
        const bool may_race = node_construct(copy->outer) != NULL && !term_has_only_parameters(copy->value);
        if ((uses == 0 && copy->value->count > 0) || (uses > 1 && !is_cheap) ||
            (may_race && !is_always_read(value, copy->target->symbol)))
            return NULL;
        value = term_substituted(draft, value, copy->target->symbol, copy->value);
    }
    return value;
}

static CallResult read_inlined(Reader *reader, CXCursor call, CXCursor function)
{
    Draft *draft = reader->draft;
    const int count = clang_Cursor_getNumArguments(function);
    if (clang_Cursor_getNumArguments(call) != count)
        draft_refuse(draft, "'%s' is defined with %d parameters, and called with %d", cursor_name(draft, function),
                     count, clang_Cursor_getNumArguments(call));
    Argument *arguments = draft_own(draft, g_new0(Argument, (gsize)count));
    for (unsigned i = 0; i < (unsigned)count; i++)
        arguments[i] = read_argument(reader, clang_Cursor_getArgument(call, i), clang_Cursor_getArgument(function, i));
    const Reader caller = *reader;
    const Origin origin = draft->at;
    const guint agreements = draft->agreements->len;
    CallFrame *frame = frame_open(reader, function, draft_list(draft));
    const guint copies = bind_arguments(reader, arguments);
    read_function_body(reader, frame);
    draft->at = origin;
    reader->frame = caller.frame;
    reader->block = caller.block;
    reader->statement = caller.statement;

    const CTerm *value =
        frame->result != NULL && draft->agreements->len == agreements ? folded_in(draft, frame, copies) : NULL;
    if (value != NULL)
        return (CallResult){.value = value};
    g_ptr_array_extend(reader->block, frame->body, NULL, NULL);
    if (type_is_pointer(cursor_type(call)) && place_is_null(frame->returned) && draft->has_gap)
        draft_abandon(draft);
    if (frame->result == NULL)
        return (CallResult){.pointer = frame->returned};
    frame->result->is_copy = true;
    return (CallResult){.value = term_variable(draft, frame->result)};
}

CallResult read_call(Reader *reader, CXCursor call)
{
    const CXCursor callee = clang_getCursorReferenced(call);
    if (callee.kind != CXCursor_FunctionDecl)
        draft_refuse(reader->draft, "a call through a pointer can't be translated");
    const CXCursor definition = program_definition(reader->program, callee);
    if (clang_Cursor_isNull(definition) || clang_Location_isInSystemHeader(clang_getCursorLocation(definition)))
        return read_library_call(reader, call, cursor_name(reader->draft, callee));
    program_check_agreement(reader->draft, callee, definition);
    return read_inlined(reader, call, definition);
}
