/* Expressions of a draft. They never change, and integer constants are folded as they are built. */
#pragma once

#include "sim/input/import/draft.h"

const Term *term_number(Draft *draft, ElementType type, Scalar value);
const Term *term_integer(Draft *draft, ElementType type, int64_t value);
const Term *term_worded(Draft *draft, TermKind kind, ElementType type, const char *text);
const Term *term_element(Draft *draft, Symbol *symbol, const Term *const *subscripts, int count);
const Term *term_variable(Draft *draft, Symbol *symbol);
const Term *term_cast(Draft *draft, const Term *value, ElementType type, bool is_implicit);
const Term *term_converted(Draft *draft, const Term *value, ElementType type);

/* `right` is NULL for one operand. */
const Term *term_operation(Draft *draft, Operator op, ElementType type, const Term *left, const Term *right);
const Term *term_choice(Draft *draft, const Term *condition, const Term *then, const Term *otherwise);
const Term *term_negated(Draft *draft, const Term *condition);

/* A copy with nothing folded. */
Term *term_copy(Draft *draft, const Term *term);

static inline bool term_is_integer(const Term *term)
{
    return term->kind == TERM_NUMBER && element_is_integer(term->type);
}

static inline bool term_is(const Term *term, int64_t value)
{
    return term_is_integer(term) && term->number.int64 == value;
}

/* A step that is not a number is taken to be positive, unless it is subtracted. */
static inline bool step_rises(const Term *step)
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
bool term_is_widening(const Term *term);

const Term *term_without_implicit_casts(const Term *term);
bool term_equal(const Term *a, const Term *b);

/* For GLib's searches. */
static inline gboolean terms_are_equal(gconstpointer a, gconstpointer b)
{
    return term_equal(a, b);
}

/* Finds the first term, operands before their operation, that `matches` accepts. `term` may be NULL. */
typedef bool (*TermTest)(const Term *term, gconstpointer data);
const Term *term_find(const Term *term, TermTest matches, gconstpointer data);
bool term_refers_to(const Term *term, gconstpointer symbol);
bool term_mentions(const Term *term, const Symbol *symbol);
bool term_has_only_parameters(const Term *term);

/* Rebuilds from the leaves up. The rule returns its term to keep it. */
typedef const Term *(*TermRule)(Draft *draft, const Term *term, gconstpointer data);
const Term *term_rewritten(Draft *draft, const Term *term, TermRule rule, gconstpointer data);

typedef struct {
    const Symbol *symbol;
    const Term *value; /* for an array, a reference to the one that takes its place */
} Substitution;

const Term *substitute(Draft *draft, const Term *term, gconstpointer substitution);
const Term *term_substituted(Draft *draft, const Term *term, const Symbol *symbol, const Term *value);
const Term *term_at_defaults(Draft *draft, const Term *term);
