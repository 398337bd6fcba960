/* A pointer has no value in a scenario, so wherever it is used it has to stand for one known place. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

const NameBinding *binding_use(Reader *reader, NameBinding *binding)
{
    if (binding->unusable != NULL) {
        if (!binding->is_refused)
            draft_object(reader->draft, "'%s' can't be used here: %s", binding->name, binding->unusable);
        binding->is_refused = true;
        draft_abandon(reader->draft);
    }
    binding->used_at = ++reader->clock;
    return binding;
}

bool binding_is_private(const Reader *reader, const NameBinding *binding)
{
    const Node *region = reader->outer;
    while (region != NULL && region->kind != NODE_REGION)
        region = region->outer;
    return region != NULL && symbol_is_local_to(&(Symbol){.scope = binding->outer}, region);
}

const Control *loop_outside_of(const Reader *reader, const NameBinding *binding)
{
    const Control *loop = NULL;
    for (const Control *control = reader->control; control != NULL && control != binding->control;
         control = control->outer)
        loop = control->is_loop ? control : loop;
    return loop;
}

/* By a `single` that is neither in a branch nor in a loop, and that the other threads wait for. */
static bool is_set_once_for_all(const Reader *reader, const NameBinding *pointer)
{
    const Node *single = reader->outer;
    const Control *control = reader->control;
    return single != NULL && single->kind == NODE_MASTER && single->has_barrier && single->outer->kind == NODE_REGION &&
           !control->is_branch && !control->outer->is_branch && control->outer->outer == pointer->control;
}

/* New memory becomes an array when a typed pointer first points at it. */
static Place shaped(Reader *reader, NameBinding *pointer, Place memory, const CTerm *const *extents, int rank)
{
    Draft *draft = reader->draft;
    int levels = 0;
    const CXType type = cursor_type(pointer->declaration);
    if (type_innermost(type, &levels).kind == CXType_Void)
        return memory;
    const ElementType element = type_element(draft, type_innermost(type, &levels));
    Symbol *array = symbol_new(draft, pointer->name, element,
                               is_set_once_for_all(reader, pointer) ? pointer->outer : reader->outer);
    array->dims = rank;
    for (int d = 1; d < rank; d++)
        array->extent[d] = extents[d];
    const bool holds_rows = type_inner(type).kind == CXType_Pointer;
    const CTerm *unit = holds_rows ? size_number(draft, sizeof(void *))
                                   : size_product(draft, size_number(draft, (int64_t)element_info(element)->size),
                                                  array_stride(reader, array, 1));
    array->extent[0] = size_quotient(draft, memory.bytes, unit);
    if (memory.is_zeroed && !holds_rows)
        zero_new_array(reader, array);
    NameBinding *namer = DRAFT_NEW(draft, NameBinding);
    *namer = (NameBinding){.place = {.symbol = array}, .depth = pointer->depth};
    g_ptr_array_add(reader->allocations, namer);
    return place_at_start(reader, array);
}

/* The caller's name for an array is better than that in the function that made it. */
static void rename_allocation(const Reader *reader, const NameBinding *pointer, Symbol *array)
{
    for (guint i = 0; i < reader->allocations->len; i++) {
        NameBinding *namer = reader->allocations->pdata[i];
        if (namer->place.symbol == array && pointer->depth < namer->depth) {
            array->name = pointer->name;
            namer->depth = pointer->depth;
        }
    }
}

void require_equal(const Reader *reader, const CTerm *stated, const CTerm *actual, const char *complaint)
{
    Agreement *agreement = DRAFT_NEW(reader->draft, Agreement);
    *agreement = (Agreement){stated, actual, reader->draft->at, complaint};
    g_ptr_array_add(reader->draft->agreements, agreement);
}

static void check_row_lengths(const Reader *reader, const NameBinding *pointer, Place target,
                              const CTerm *const *extents, int rank)
{
    for (int d = 1; target.symbol != NULL && d < rank && target.count + d - 1 < target.symbol->dims; d++) {
        const CTerm *actual = target.symbol->extent[target.count + d - 1];
        if (extents[d] != NULL && actual != NULL)
            require_equal(reader, extents[d], actual,
                          draft_text(reader->draft, "'%s' and '%s' are declared with rows of different lengths",
                                     pointer->name, target.symbol->name));
    }
}

/* It is set in a branch or a loop that it was declared outside of, and so is known only until the end of that. */
static void redirect(const Reader *reader, NameBinding *pointer)
{
    Draft *draft = reader->draft;
    const Control *loop = loop_outside_of(reader, pointer);
    if (loop != NULL && pointer->used_at >= loop->start)
        draft_refuse(draft, "the pointer '%s' changes from one iteration to the next; use a subscript", pointer->name);
    if (!is_set_once_for_all(reader, pointer))
        g_ptr_array_add(reader->control->redirected, pointer);

    /* Threads that share the pointer race on it. */
    const Node *construct = node_construct(reader->outer);
    if (construct != NULL && construct->kind == NODE_MASTER && !binding_is_private(reader, pointer) &&
        pointer->used_at > reader->region_start)
        draft_refuse(draft, "one thread sets the pointer '%s', which others may be using", pointer->name);
    if (construct != NULL && construct->kind == NODE_REGION && !binding_is_private(reader, pointer)) {
        Symbol *stand_in = symbol_new(draft, pointer->name, TYPE_INT64, pointer->outer);
        reader_assign(reader, term_variable(draft, stand_in), size_number(draft, 1))->comment =
            draft_text(draft, "the pointer %s is shared", pointer->name);
    }
}

void pointer_set(Reader *reader, NameBinding *pointer, Place target)
{
    for (const CallFrame *frame = reader->frame; frame->depth > MAX(pointer->depth, 1); frame = frame->caller)
        if (frame->may_have_returned && pointer->target.symbol != NULL && target.symbol != NULL)
            draft_refuse(reader->draft, "whether '%s' is set here depends on an earlier 'return'", pointer->name);
    if (reader->control != pointer->control)
        redirect(reader, pointer);
    const CTerm *extents[BOX_MAX_DIMS] = {0};
    const bool is_visible = pointer->depth == 0 || pointer->depth == reader->frame->depth;
    const bool has_rows = type_is_array(type_inner(cursor_type(pointer->declaration)));
    if (has_rows && !is_visible)
        draft_refuse(reader->draft, "'%s' points at rows, and is set from another function", pointer->name);
    int rank = 0;
    type_innermost(cursor_type(pointer->declaration), &rank);
    if (has_rows || rank > BOX_MAX_DIMS)
        read_extents(reader, pointer->declaration, extents);
    if (target.bytes != NULL)
        target = shaped(reader, pointer, target, extents, rank);
    else
        check_row_lengths(reader, pointer, target, extents, rank);
    rename_allocation(reader, pointer, target.symbol);
    for (int d = 0; d < target.count; d++)
        if (!term_has_only_parameters(target.subscript[d]))
            target.subscript[d] =
                reader_keep(reader, draft_text(reader->draft, "%s_at", pointer->name), target.subscript[d]);
    pointer->target = target;
    pointer->unusable = NULL;
    pointer->set_at = ++reader->clock;
    const Node *construct = node_construct(reader->outer);
    if (construct != NULL && construct->kind == NODE_REGION && target.count > 0) {
        reader->pointer_copied_at = reader->clock;
        if (reader->unawaited_swap != NULL && node_find(reader->unawaited_swap, node_writes, target.symbol) != NULL)
            check_no_copy_meets_swap(reader, 0);
    }
}

void pointer_store(Reader *reader, Place where, Place target, CXType type)
{
    if (where.holder != NULL)
        pointer_set(reader, where.holder, target);
    else
        row_set(reader, where, target, type);
}
