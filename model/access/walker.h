/* What the files that build a phase's relations share. */
#pragma once

#include "model/access/relations.h"

/* What is known of an integer at each instance. */
typedef struct {
    isl_pw_aff *exact; /* owned; NULL if it depends on data */
    Wide lo, hi;
    bool by_iteration; /* depends on the phase's parallel indices */
} Value;

/* The instances where a condition may hold and where it may fail. */
typedef struct {
    isl_set *holds, *fails;
    bool exact;
    bool by_iteration;
} Condition;

/* The instances that may reach a statement. */
typedef struct {
    isl_set *instances;
    bool exact;
    const LoopLevel *level;
    const Stmt *loop; /* the innermost of the phase, `while` included */
} Reachability;

typedef struct {
    Reachability reach;
    guint order;
} Break;

/* An input that is a parameter of a family, and the values that it may take there. */
typedef struct {
    const Variable *input;
    int64_t lo, hi;
} InputSymbol;

typedef struct {
    const Instance *instance;
    Evaluator *evaluator;
    const Frame *frame;
    const GPtrArray *inputs; /* NULL: every scalar */
    Relations *relations;
    isl_set *universe;
    Reachability reach;
    GHashTable *assigned; /* integer scalar -> Value; absent if unknown or never assigned */
    GArray *breaks;
    guint order;
    isl_set **context;     /* NULL unless the inputs are symbols */
    const GArray *symbols; /* InputSymbol; NULL unless just these inputs are */
} Walker;

/* analyzer.c: the inputs that are not among the symbols are read from `frame` */
Relations *analyzer_relations_with_symbols(Analyzer *analyzer, const Phase *phase, const Frame *frame,
                                           const GArray *symbols);

/* family.c: NULL unless the relations are exact, and come easily */
Family *family_new(Analyzer *analyzer, const Phase *phase, const Frame *frame, const GArray *symbols);
void family_unref(Family *family);

/* Not where there are divisions: isl may find those hard, and then the member's accesses need their enumerations. */
bool family_can_fill(const Family *family);

/* Makes them a member, if they have the family's accesses. */
void family_adopt(Family *family, const int64_t *arguments, Relations *member);

/* `member` has no levels and no accesses yet; its instances will have so many counters. */
void family_fill_member(Family *family, const int64_t *arguments, unsigned counters, Relations *member);

/* lineage.c: the inputs that one phase has had, and its family. Borrows the list. */
typedef struct Lineage Lineage;
Lineage *lineage_new(const GPtrArray *inputs);
void lineage_free(Lineage *lineage);

enum { FAMILY_MAX_SYMBOLS = 10 };

/* For inputs that have not been analysed yet: a family that covers them, borrowed, with these arguments; or NULL. */
Family *lineage_find_family(Lineage *lineage, Analyzer *analyzer, const Phase *phase, const Frame *frame,
                            int64_t *arguments);

/* inputs.c */
GPtrArray *find_inputs(const Instance *instance, const Phase *phase);

/* value.c: arithmetic on values, which it takes */
void value_clear(Value *value);
void condition_clear(Condition *condition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Condition, condition_clear)
Value value_copy(const Value *value);
Value value_unknown(ElementType type);
Value value_constant(const Walker *walker, Wide constant);

Value value_of_scalar(const Walker *walker, ElementType type, const void *scalar);
Value value_operate(const Walker *walker, Operator op, ElementType type, Value a, Value b);
Value value_wrap(const Walker *walker, Value value, ElementType type);
Value value_choose(const Condition *condition, Value then, Value otherwise);
Condition value_compare(const Walker *walker, Operator op, Value a, Value b);

/* affine.c */
Value affine_value(const Walker *walker, const Expr *expr);
Condition affine_condition(const Walker *walker, const Expr *expr);
bool walker_has_input(const Walker *walker, const Variable *variable);

/* symbols.c */
bool input_is_symbol(const Walker *walker, const Variable *input);
__isl_give isl_id *symbol_id(isl_ctx *isl, const Variable *input);
Value symbol_value(const Walker *walker, const Variable *input);

/* tabulate.c: false if the expression is not a function of a few known cases */
bool value_by_cases(const Walker *walker, const Expr *expr, Value *value);

/* collect.c */
GHashTable *assigned_values_new(void);
void collect_accesses(Walker *walker, const Stmt *stmt);

/* Only adds the levels of a loop's own ranges. */
void collect_ranges(Walker *walker, const Stmt *loop);

/* Cuts them down to their arrays' bounds, and marks the variables to trace. */
void settle_inexact_accesses(const Walker *walker);

/* ranges.c: adds a counter for the range, and narrows the reach to it. Returns the index's value. */
Value enter_range(Walker *walker, const Stmt *loop, const LoopRange *range);
Value index_interval(const Value *first, const Value *last, const Value *step);

/* breaks.c */
void apply_breaks(const Walker *walker);
