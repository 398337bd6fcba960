/* The reader follows the program once, in order. It inlines calls, and knows what each pointer points at. */
#pragma once

#include "sim/input/import/clang/program.h"
#include "sim/input/import/node.h"

typedef struct NameBinding NameBinding;
typedef struct SwapScope SwapScope;

/* Something in memory: a variable with its first subscripts. A pointer's value is the place that it points at, and
 * adding to it changes the last subscript. All zero is the null pointer. */
typedef struct {
    Symbol *symbol;
    int count;
    const CTerm *subscript[BOX_MAX_DIMS];
    bool is_flat;        /* its one subscript runs through all dimensions */
    NameBinding *holder; /* it is a pointer variable */
    const char *text;    /* it is a string, or something that is only handed around, such as a FILE */
    const CTerm *bytes;  /* it is new memory, which has no type yet */
    bool is_zeroed;
} Place;

static inline bool place_is_null(Place pointer)
{
    return pointer.symbol == NULL && pointer.holder == NULL && pointer.text == NULL && pointer.bytes == NULL;
}

/* A branch or a loop that the reader is in. */
typedef struct Control {
    const struct Control *outer;
    guint start; /* on the reader's clock */
    bool is_loop, is_branch;
    GPtrArray *redirected; /* NameBinding: pointers from outside that were set in it */
} Control;

/* What a C variable stands for. */
struct NameBinding {
    CXCursor declaration;
    const char *name;
    Place place;           /* of the variable itself */
    Place target;          /* of a pointer */
    const CTerm *constant; /* of argc, a macro or an enumerator */
    const char *unusable;  /* why it can't be used at this point */
    bool is_refused;       /* and that has been said */
    const Control *control;
    const Node *outer;
    SwapScope *swaps;
    int depth;             /* of its function; 0 for a global */
    guint set_at, used_at; /* on the reader's clock */
};

/* A call that is being inlined. */
typedef struct CallFrame {
    struct CallFrame *caller;
    CXCursor function;
    int depth;
    const Control *control;
    GPtrArray *bindings;
    SwapScope *outer_swaps;
    Block *body;
    Symbol *result;
    Place returned;
    bool may_have_returned;
} CallFrame;

typedef struct {
    Draft *draft;
    const Program *program;
    bool is_whole_program; /* it follows main */
    Block *prologue;       /* sets the globals */
    Block *block;          /* where statements go */
    const Node *outer;
    const Control *control;
    const Block *trip; /* the body of the innermost loop */
    CallFrame *frame;
    GPtrArray *globals, *macros; /* NameBinding */
    GPtrArray *allocations;      /* NameBinding: the pointer that each array on the heap is named after */
    CXCursor statement;          /* the whole expression that is being read */
    Symbol *random_state, *random_position;
    guint clock, region_start;
    guint pointer_copied_at;    /* by all threads */
    const Node *unawaited_swap; /* a master that swaps, until the next barrier */
    SwapScope *swaps;
    int nesting;

    bool saw_argument_count;
} Reader;

/* reader.c */
void reader_locate(const Reader *reader, CXCursor cursor);
Node *reader_add(const Reader *reader, NodeKind kind);
Node *reader_assign(const Reader *reader, const CTerm *target, const CTerm *value);
const CTerm *reader_keep(const Reader *reader, const char *name, const CTerm *value);
void reader_leave_out(const Reader *reader, const char *text);
bool reader_has_jumped(const Reader *reader);
void reader_descend(Reader *reader);

/* recovery.c. An attempt that is refused leaves the reader where it was, without the statements that it added. */
bool reader_attempt(Reader *reader, void (*read)(Reader *reader, CXCursor cursor, gpointer data), CXCursor cursor,
                    gpointer data);
void binding_refuse(NameBinding *binding);
void refuse_pointers_set_by(Reader *reader, CXCursor expression);
const CTerm *stand_in_for_refused(const Reader *reader, CXCursor value);

/* Reads what stands under something refused, only for the refusals in it. */
void read_for_refusals(Reader *reader, CXCursor statement);

/* Statements go to `block` from reader_open to reader_close. */
typedef struct {
    Control *control;
    Block *block;
    const Node *outer;
} Opened;
Opened reader_open(Reader *reader, const Node *node, Block *block);
void reader_close(Reader *reader, const Opened *opened);

/* declarations.c */
NameBinding *binding_new(const Reader *reader, GPtrArray *bindings, CXCursor declaration);
NameBinding *binding_find(const Reader *reader, CXCursor declaration);
NameBinding *binding_of(Reader *reader, CXCursor reference);
GPtrArray *bindings_in_reach(const Reader *reader);         /* the globals, and those of every open call */
bool binding_is_argument_count(const NameBinding *binding); /* which may be NULL */
void read_declaration(Reader *reader, CXCursor declaration);

/* Outermost first, for each array and pointer level of its type; NULL where none is written. Returns how many. */
int read_extents(Reader *reader, CXCursor declaration, const CTerm **extents);

/* initializers.c */
void read_array_initializer(Reader *reader, Symbol *array, CXCursor initializer);

/* constants.c */
const CTerm *read_constant(Reader *reader, CXCursor cursor);
const CTerm *read_enumerator(Reader *reader, CXCursor declaration);
const CTerm *read_sizeof(Reader *reader, CXCursor cursor);

/* The size of an allocation, where `sizeof(double[n][m])` may stand. */
const CTerm *read_bytes(Reader *reader, CXCursor cursor);

/* values.c */
const CTerm *read_value(Reader *reader, CXCursor cursor);
const CTerm *read_condition(Reader *reader, CXCursor cursor);
void read_effects(Reader *reader, CXCursor cursor);
const CTerm *value_as(const Reader *reader, const CTerm *value, CXType type, bool is_implicit);

/* assignments.c */
const CTerm *read_assignment(Reader *reader, CXCursor cursor);
const CTerm *read_increment(Reader *reader, CXCursor cursor, bool is_used);
void read_into(Reader *reader, const CTerm *target, CXCursor value);

/* places.c */
Place read_place(Reader *reader, CXCursor lvalue);
Place read_pointer(Reader *reader, CXCursor pointer);
const CTerm *read_element(Reader *reader, CXCursor lvalue);
Place place_at_start(const Reader *reader, Symbol *array);
Place place_moved(const Reader *reader, Place place, const CTerm *offset);
Place place_flattened(const Reader *reader, Place place);
const CTerm *place_element(const Reader *reader, Place place);

/* How many elements each of its first `from` subscripts' values stands for. */
const CTerm *array_stride(const Reader *reader, const Symbol *array, int from);

/* pointers.c */
const NameBinding *binding_use(Reader *reader, NameBinding *binding);
bool binding_is_private(const Reader *reader, const NameBinding *binding); /* to each thread of the innermost region */
void require_equal(const Reader *reader, const CTerm *stated, const CTerm *actual, const char *complaint);
void pointer_set(Reader *reader, NameBinding *pointer, Place target);
void pointer_store(Reader *reader, Place where, Place target, CXType type);

/* The outermost loop that the reader is in and the binding's declaration isn't; or NULL. */
const Control *loop_outside_of(const Reader *reader, const NameBinding *binding);

/* rows.c */
void row_set(Reader *reader, Place row, Place target, CXType type);

/* swaps.c. If the first statements are a swap, sets `taken` to their number, even if it then refuses them. */
void read_swap(Reader *reader, const CXCursor *statements, int count, int *taken);
void check_no_copy_meets_swap(const Reader *reader, guint since);

/* Around a function or a region: arrays that its own pointers swapped change back at its end. Opening returns the
 * scope to give back on closing. `returned` is the array whose address the function returns, or NULL. */
SwapScope *swaps_open(Reader *reader);
void swaps_close(Reader *reader, SwapScope *outer, const Symbol *returned);

/* calls.c */
typedef struct {
    const CTerm *value;
    Place pointer;
} CallResult;
CallResult read_call(Reader *reader, CXCursor call);
CallFrame *frame_open(Reader *reader, CXCursor function, Block *body);
void read_function_body(Reader *reader, CallFrame *frame);
void read_return(Reader *reader, CXCursor statement);

/* library.c, memory.c, output.c and random.c */
CallResult read_library_call(Reader *reader, CXCursor call, const char *name);
CallResult read_allocation(Reader *reader, CXCursor call, const char *name);
CallResult read_memory_copy(Reader *reader, CXCursor call, const char *name);
CallResult read_output(Reader *reader, CXCursor call, const char *name);
CallResult read_seed(Reader *reader, CXCursor call, const char *name);
CallResult read_random(Reader *reader, CXCursor call, const char *name);
void zero_new_array(Reader *reader, Symbol *array);
void zero_replaced_row(Reader *reader, Place row);

/* arguments.c */
void mark_settings(Reader *reader, CXCursor cursor); /* what that code would set, were it run */

/* After an `if` that is decided at import. `skipped` may be a null cursor. */
void note_decided_branch(Reader *reader, CXCursor test, CXCursor skipped);

/* Refuses if such a branch has just ended the program, and there is parallel code among the statements left. */
bool refuse_early_end(Reader *reader, Cursors rest);

/* Such as a loop over argv, or round getopt(). False, with nothing read, if it may have trips. */
bool skip_loop_over_arguments(Reader *reader, CXCursor test, CXCursor body);

/* statements.c */
void read_statement(Reader *reader, CXCursor statement);

/* openmp.c. False if the `while` is the program's own. */
bool read_directive(Reader *reader, CXCursor statement);

/* Whether it, or a function that it calls, has an `omp parallel`. */
bool leads_to_region(const Reader *reader, CXCursor code);
