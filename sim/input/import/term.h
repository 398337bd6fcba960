/* Expressions of a draft. They never change, and integer constants are folded as they are built. */
#pragma once

#include "sim/input/import/draft.h"

const CTerm *term_number(Draft *draft, ElementType type, Scalar value);
const CTerm *term_integer(Draft *draft, ElementType type, int64_t value);
const CTerm *term_worded(Draft *draft, TermKind kind, ElementType type, const char *text);
const CTerm *term_element(Draft *draft, Symbol *symbol, const CTerm *const *subscripts, int count);
const CTerm *term_variable(Draft *draft, Symbol *symbol);
const CTerm *term_cast(Draft *draft, const CTerm *value, ElementType type, bool is_implicit);
const CTerm *term_converted(Draft *draft, const CTerm *value, ElementType type);

/* `right` is NULL for one operand. */
const CTerm *term_operation(Draft *draft, Operator op, ElementType type, const CTerm *left, const CTerm *right);
const CTerm *term_choice(Draft *draft, const CTerm *condition, const CTerm *then, const CTerm *otherwise);
const CTerm *term_negated(Draft *draft, const CTerm *condition);

/* A copy with nothing folded. */
CTerm *term_duplicate(Draft *draft, const CTerm *term);

static inline bool term_is_integer(const CTerm *term)
{
    return term->kind == TERM_NUMBER && element_is_integer(term->type);
}

static inline bool term_is(const CTerm *term, int64_t value)
{
    return term_is_integer(term) && term->number.int64 == value;
}

/* A step that is not a number is taken to be positive, unless it is subtracted. */
static inline bool step_rises(const CTerm *step)
{
    return term_is_integer(step) ? step->number.int64 > 0 : step->op != OP_NEG;
}

static inline bool type_is_unsigned(ElementType type)
{
    return element_is_integer(type) && element_info(type)->least == 0;
}

/* Whether every integer of one type is a value of the other. */
bool type_holds(ElementType wide, ElementType narrow);

/* Whether it is a conversion that can change no value. */
bool term_is_widening(const CTerm *term);

const CTerm *term_without_implicit_casts(const CTerm *term);
bool term_equal(const CTerm *a, const CTerm *b);

/* For GLib's searches. */
static inline gboolean terms_are_equal(gconstpointer a, gconstpointer b)
{
    return term_equal(a, b);
}

/* Finds the first term, operands before their operation, that `matches` accepts. `term` may be NULL. */
typedef bool (*TermTest)(const CTerm *term, gconstpointer data);
const CTerm *term_find(const CTerm *term, TermTest matches, gconstpointer data);
bool term_refers_to(const CTerm *term, gconstpointer symbol);
bool term_mentions(const CTerm *term, const Symbol *symbol);
bool term_has_only_parameters(const CTerm *term);

/* Rebuilds from the leaves up. The rule returns its term to keep it. */
typedef const CTerm *(*TermRule)(Draft *draft, const CTerm *term, gconstpointer data);
const CTerm *term_rewritten(Draft *draft, const CTerm *term, TermRule rule, gconstpointer data);

typedef struct {
    const Symbol *symbol;
    const CTerm *value; /* for an array, a reference to the one that takes its place */
} Substitution;

const CTerm *term_substitute(Draft *draft, const CTerm *term, gconstpointer substitution);
const CTerm *term_substituted(Draft *draft, const CTerm *term, const Symbol *symbol, const CTerm *value);
const CTerm *term_at_defaults(Draft *draft, const CTerm *term);
