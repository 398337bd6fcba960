#include "sim/input/import/write.h"

#include <string.h>

const Node *symbol_home(const Symbol *symbol)
{
    const Node *home = symbol->scope;
    while (home != NULL && !node_is_loop(home, NULL))
        home = home->outer;
    return home;
}

static bool sizes_mention(const Symbol *user, const Symbol *symbol)
{
    for (int d = 0; d < user->dims; d++)
        if (term_mentions(user->extent[d], symbol))
            return true;
    for (guint i = 0; user->table != NULL && i < user->table->len; i++)
        if (term_mentions(user->table->pdata[i], symbol))
            return true;
    return term_mentions(user->value, symbol);
}

static bool symbol_is_used(const Draft *draft, const Symbol *symbol)
{
    if (symbol->is_input || block_find(draft->body, 0, node_mentions, symbol) != NULL)
        return true;
    for (guint i = 0; symbol->kind == SYMBOL_PARAMETER && i < draft->assumptions->len; i++)
        if (term_mentions(draft->assumptions->pdata[i], symbol))
            return true;
    for (guint i = 0; symbol->kind == SYMBOL_PARAMETER && i < draft->symbols->len; i++)
        if (sizes_mention(draft->symbols->pdata[i], symbol) && symbol_is_used(draft, draft->symbols->pdata[i]))
            return true;
    return false;
}

static bool is_reserved(const char *name)
{
    ElementType type = TYPE_INT64;
    return strcmp(name, "P") == 0 || g_regex_match_simple("^(nan|inf|colmajor|else)$", name, G_REGEX_CASELESS, 0) ||
           element_type_from_name(name, &type);
}

/* An inner name may hide an outer one that its loop doesn't use. Parameters may be needed for sizes. */
static bool hides(const Symbol *inner, const Symbol *outer)
{
    const Node *home = symbol_home(inner);
    if (home == symbol_home(outer) || outer->kind == SYMBOL_PARAMETER)
        return true;
    if (home == NULL || symbol_is_local_to(outer, home))
        return false;
    const bool shares_header = home->is_collapsed || (home->outer != NULL && home->outer->is_collapsed);
    return (shares_header && outer->kind == SYMBOL_INDEX && symbol_is_local_to(inner, symbol_home(outer))) ||
           term_mentions(home->chunk, outer) || block_find(home->body, 0, node_mentions, outer) != NULL;
}

static bool clashes(const Symbol *symbol, const GPtrArray *named)
{
    for (guint i = 0; i < named->len; i++) {
        const Symbol *other = named->pdata[i];
        if (strcmp(other->name, symbol->name) == 0 && (hides(symbol, other) || hides(other, symbol)))
            return true;
    }
    return is_reserved(symbol->name);
}

void choose_names(Draft *draft)
{
    GPtrArray *named = draft_list(draft);
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        if (!symbol_is_used(draft, symbol))
            continue;
        const char *stem =
            g_strcanon(draft_own(draft, g_strdup(symbol->name)), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        symbol->name = stem;
        for (int number = 2; clashes(symbol, named); number++)
            symbol->name = draft_text(draft, "%s_%d", stem, number);
        g_ptr_array_add(named, symbol);
    }
    draft->symbols = named;
}
