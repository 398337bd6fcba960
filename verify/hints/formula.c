/* Sums that can be both printed and compared. */
#include "verify/hints/reach.h"

#include <inttypes.h>

static Formula *formula_new(Reaches *reaches)
{
    Formula *formula = g_malloc0(sizeof(Formula) + reaches->samples->len * sizeof(int64_t));
    g_ptr_array_add(reaches->blocks, formula);
    return formula;
}

static bool store(int64_t *place, __int128 value)
{
    *place = (int64_t)value;
    return ABS(value) <= BOX_MAX_COORDINATE / 4;
}

const Formula *formula_constant(Reaches *reaches, int64_t constant)
{
    Formula *formula = formula_new(reaches);
    for (guint s = 0; s < reaches->samples->len; s++)
        formula->value[s] = constant;
    return store(&formula->constant, constant) ? formula : NULL;
}

Formula *formula_named(Reaches *reaches, char *text, bool varies)
{
    Formula *formula = formula_new(reaches);
    g_ptr_array_add(reaches->blocks, text);
    formula->summand[formula->count++] = (Summand){.text = text, .factor = 1};
    formula->varies = varies;
    return formula;
}

static int position_of(const Formula *formula, const char *text)
{
    int i = 0;
    while (i < formula->count && strcmp(formula->summand[i].text, text) != 0)
        i++;
    return i;
}

static bool add_summand(Formula *sum, const Summand *summand, int64_t factor)
{
    const int i = position_of(sum, summand->text);
    if (i == FORMULA_MAX_SUMMANDS)
        return false;
    if (i == sum->count)
        sum->summand[sum->count++] = (Summand){.text = summand->text};
    if (!store(&sum->summand[i].factor, sum->summand[i].factor + (__int128)factor * summand->factor))
        return false;
    if (sum->summand[i].factor == 0)
        memmove(&sum->summand[i], &sum->summand[i + 1], (size_t)(--sum->count - i) * sizeof(Summand));
    return true;
}

const Formula *formula_plus(Reaches *reaches, const Formula *a, int64_t factor, const Formula *b)
{
    if (a == NULL || b == NULL)
        return NULL;
    Formula *sum = formula_new(reaches);
    *sum = *a;
    sum->varies |= b->varies;
    bool fits = store(&sum->constant, a->constant + (__int128)factor * b->constant);
    for (int i = 0; fits && i < b->count; i++)
        fits = add_summand(sum, &b->summand[i], factor);
    for (guint s = 0; fits && s < reaches->samples->len; s++)
        fits = store(&sum->value[s], a->value[s] + (__int128)factor * b->value[s]);
    return fits ? sum : NULL;
}

const Formula *formula_moved(Reaches *reaches, const Formula *formula, int64_t offset)
{
    return formula_plus(reaches, formula, 1, formula_constant(reaches, offset));
}

static char *operand_text(const Formula *formula)
{
    g_autofree char *text = formula_text(formula);
    const bool is_bare = strpbrk(text, "+-*") == NULL;
    return is_bare ? g_steal_pointer(&text) : g_strdup_printf("(%s)", text);
}

static char *applied_text(Operator op, const Formula *a, const Formula *b)
{
    const OperatorInfo *info = operator_info(op);
    g_autofree char *left = info->form == FORM_FUNCTION ? formula_text(a) : operand_text(a);
    g_autofree char *right = info->form == FORM_FUNCTION ? formula_text(b) : operand_text(b);
    if (info->form == FORM_FUNCTION)
        return g_strdup_printf("%s(%s, %s)", info->spelling, left, right);
    return op == OP_MUL ? g_strdup_printf("%s*%s", left, right)
                        : g_strdup_printf("(%s%s%s)", left, info->spelling, right);
}

static bool apply(Operator op, int64_t a, int64_t b, int64_t *result)
{
    if (op == OP_MUL || op == OP_MIN || op == OP_MAX)
        return store(result, op == OP_MUL ? (__int128)a * b : op == OP_MIN ? MIN(a, b) : MAX(a, b));
    if (op == OP_SHR)
        return b >= 0 && store(result, a >> MIN(b, 63));
    return b > 0 && store(result, op == OP_DIV ? a / b : (a % b + b) % b);
}

/* (2 * i.lo + 1) * N is 2 * i.lo*N + N, so that the neighbours of a row can be compared. */
static const Formula *product(Reaches *reaches, const Formula *a, const Formula *b)
{
    if (a->count == 0 || b->count == 0)
        return formula_plus(reaches, formula_constant(reaches, 0), a->count == 0 ? a->constant : b->constant,
                            a->count == 0 ? b : a);
    if (a->constant == 0)
        return NULL;
    const Formula *rest = formula_applied(reaches, OP_MUL, formula_moved(reaches, a, -a->constant), b);
    return formula_plus(reaches, rest, a->constant, b);
}

const Formula *formula_applied(Reaches *reaches, Operator op, const Formula *a, const Formula *b)
{
    if (a == NULL || b == NULL)
        return NULL;
    const Formula *distributed = op == OP_MUL ? product(reaches, a, b) : NULL;
    if (distributed != NULL)
        return distributed;
    Formula *result = formula_named(reaches, applied_text(op, a, b), a->varies || b->varies);
    for (guint s = 0; s < reaches->samples->len; s++)
        if (!apply(op, a->value[s], b->value[s], &result->value[s]))
            return NULL;
    return result;
}

bool formulas_differ_by_constant(const Formula *a, const Formula *b)
{
    for (int i = 0; i < a->count; i++) {
        const int k = position_of(b, a->summand[i].text);
        if (k == b->count || b->summand[k].factor != a->summand[i].factor)
            return false;
    }
    return a->count == b->count;
}

char *formula_text(const Formula *formula)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < formula->count; i++) {
        const Summand *summand = &formula->summand[i];
        g_string_append(text, summand->factor < 0 ? "-" : i > 0 ? "+" : "");
        if (ABS(summand->factor) != 1)
            g_string_append_printf(text, "%" PRId64 "*", ABS(summand->factor));
        g_string_append(text, summand->text);
    }
    if (formula->constant != 0 || formula->count == 0)
        g_string_append_printf(text, "%s%" PRId64, formula->count > 0 && formula->constant > 0 ? "+" : "",
                               formula->constant);
    return g_string_free(text, FALSE);
}
