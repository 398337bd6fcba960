#include "sim/prove/refutation.h"

#include "model/options/options.h"
#include "sim/prove/same_values.h"
#include "sim/prove/short_run.h"
#include "sim/report/error_json.h"
#include "sim/report/words.h"
#include "sim/run/run.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_RUNS = 48, MAX_SECONDS = 30, LARGE_FRAME = 64 << 20 };

typedef struct {
    const Proof *proof;
    const char *const *given;
    int ranks;
    guint sizes; /* the free parameters before P */
    GHashTable *tried;
    gint64 deadline, time_limit; /* on the monotonic clock: the search's own, and the user's */
    bool is_interrupted;
    Refutation found;
    GArray *values; /* of the run that was found */
} RefutationSearch;

void refutation_clear(Refutation *refutation)
{
    g_clear_pointer(&refutation->report, json_decref);
    g_clear_pointer(&refutation->command, g_free);
}

/* An initial value that reads out of bounds is refused as bad input, at its place. */
static bool shows_failure(const RefutationSearch *search, const OpenClaim *claim, const json_t *report)
{
    const json_t *first = json_array_get(json_object_get(report, "violations"), 0);
    if (first != NULL)
        return strcmp(text_of(first, "kind"), violation_kind_name(VIOLATION_EXPECTATION)) != 0;
    if (claim == NULL)
        return false;
    const Source *source = search->proof->scenario->source;
    const Span span = claim->reference->span;
    return error_json_matches(
        report, REGSIM_ERROR_OUT_OF_BOUNDS,
        (ErrorPosition){.line = source_line(source, span), .column = source_column(source, span)});
}

static bool make_run(RefutationSearch *search, const OpenClaim *claim, const char *const *definitions, int ranks,
                     bool with_values)
{
    g_autoptr(RunPoint) point =
        run_point_new(search->proof->scenario->source->path, ranks, with_values ? NULL : "--no-values", definitions);
    g_autofree char *command = run_point_command(point);
    if (search->found.runs >= MAX_RUNS || g_get_monotonic_time() > search->deadline ||
        !g_hash_table_add(search->tried, g_strdup(command)))
        return false;
    search->found.runs++;
    g_autoptr(json_t) report = short_run(point, search->time_limit, false);
    search->is_interrupted = report == NULL;
    if (search->is_interrupted)
        search->deadline = 0;
    if (report == NULL || !shows_failure(search, claim, report))
        return false;
    refutation_clear(&search->found);
    search->found = (Refutation){
        .report = g_steal_pointer(&report), .command = g_steal_pointer(&command), .runs = search->found.runs};
    return true;
}

/* With `values` NULL, the scenario's own. */
static bool try_run(RefutationSearch *search, const OpenClaim *claim, const int64_t *values, int64_t ranks)
{
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *given = search->given; given != NULL && *given != NULL; given++)
        g_ptr_array_add(definitions, g_strdup(*given));
    for (guint i = 0; values != NULL && i < search->sizes; i++)
        g_ptr_array_add(
            definitions,
            g_strdup_printf("%s=%" PRId64, ((const Variable *)search->proof->free->pdata[i])->name, values[i]));
    g_ptr_array_add(definitions, NULL);
    const char *const *list = (const char *const *)definitions->pdata;
    g_autoptr(Instance) instance =
        ranks <= CLUSTER_MAX_RANKS ? instance_new(search->proof->scenario, (int)ranks, list, NULL) : NULL;
    if (instance == NULL)
        return false;
    const bool with_values = instance->frame_size < LARGE_FRAME || !instance_drop_values(instance, NULL);
    if (!make_run(search, claim, list, (int)ranks, with_values))
        return false;
    g_array_set_size(search->values, 0);
    g_array_append_vals(search->values, values, values != NULL ? search->sizes : 0);
    return true;
}

static int64_t ranks_among(const RefutationSearch *search, const int64_t *values)
{
    return search->ranks != 0 ? search->ranks : values[search->sizes];
}

static double magnitude(const RefutationSearch *search, const int64_t *values)
{
    double sum = 0;
    for (guint i = 0; i < search->proof->free->len; i++)
        sum += (double)ABS(values[i]);
    return sum;
}

typedef struct {
    const OpenClaim *claim;
    int64_t *least;
    double magnitude;
} Lead;

static void lead_clear(gpointer lead)
{
    g_free(((Lead *)lead)->least);
}

/* Where the proof is in no doubt, a failure is likelier. */
static gint compare_leads(gconstpointer a, gconstpointer b)
{
    const Lead *left = a;
    const Lead *right = b;
    const int doubts = (left->claim->doubt.why != NULL) - (right->claim->doubt.why != NULL);
    return doubts != 0 ? doubts : (left->magnitude > right->magnitude) - (left->magnitude < right->magnitude);
}

static GArray *find_leads(const RefutationSearch *search)
{
    GArray *leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    g_array_set_clear_func(leads, lead_clear);
    for (guint i = 0; i < search->proof->open->len && g_get_monotonic_time() < search->deadline; i++) {
        const OpenClaim *claim = &g_array_index(search->proof->open, OpenClaim, i);
        g_autofree int64_t *least = g_new0(int64_t, search->sizes + 1);
        if (!proof_least_parameters(search->proof, claim, NULL, least))
            continue;
        const double size = magnitude(search, least);
        g_array_append_vals(leads, &(Lead){claim, g_steal_pointer(&least), size}, 1);
    }
    g_array_sort(leads, compare_leads);
    return leads;
}

/* Raises each size that can be raised, and the ranks to at least so many. */
static bool try_larger(RefutationSearch *search, const Lead *lead, int64_t growth, int64_t ranks)
{
    g_autofree int64_t *floor = g_memdup2(lead->least, (search->sizes + 1) * sizeof(int64_t));
    g_autofree int64_t *values = g_new0(int64_t, search->sizes + 1);
    floor[search->sizes] = ranks;
    for (guint i = 0; growth > 0 && i < search->sizes; i++) {
        floor[i] += growth;
        if (!proof_least_parameters(search->proof, lead->claim, floor, values))
            floor[i] -= growth;
    }
    return proof_least_parameters(search->proof, lead->claim, floor, values) &&
           try_run(search, lead->claim, values, ranks_among(search, values));
}

/* Bisects each size in turn, between the least that the proof allows and the one that was seen to fail. */
static void shrink(RefutationSearch *search, const Lead *lead)
{
    const int64_t ranks = integer_of(search->found.report, "ranks");
    for (guint i = 0; i < search->values->len; i++) {
        for (int64_t passing = lead->least[i] - 1; passing + 1 < g_array_index(search->values, int64_t, i);) {
            g_autofree int64_t *values = g_memdup2(search->values->data, search->sizes * sizeof(int64_t));
            values[i] = passing + (values[i] - passing) / 2;
            if (!try_run(search, lead->claim, values, ranks))
                passing = values[i];
        }
    }
}

static bool try_defaults(RefutationSearch *search, const OpenClaim *claim)
{
    const int own = search->proof->scenario->default_ranks;
    if (!try_run(search, claim, NULL, search->ranks != 0 ? search->ranks : own != 0 ? own : DEFAULT_RANKS))
        return false;
    for (guint i = 0; i < search->sizes; i++) {
        const int64_t value = integer_of(json_object_get(search->found.report, "parameters"),
                                         ((const Variable *)search->proof->free->pdata[i])->name);
        g_array_append_val(search->values, value);
    }
    return true;
}

/* A region that is too small does harm only where ranks meet, and data may collide only at some sizes. */
static const Lead *follow_leads(RefutationSearch *search, const GArray *leads)
{
    static const struct {
        int64_t growth, ranks;
    } attempts[] = {{0, 1}, {0, 2}, {0, 4}, {1, 2}, {-1, 0}, {2, 3}, {4, 4}, {8, 8}, {16, 4}, {61, 7}};
    for (size_t k = 0; k < G_N_ELEMENTS(attempts); k++) {
        for (guint i = 0; i < leads->len && search->found.runs < MAX_RUNS && g_get_monotonic_time() < search->deadline;
             i++) {
            const Lead *lead = &g_array_index(leads, Lead, i);
            if (attempts[k].growth < 0 ? !try_defaults(search, lead->claim)
                                       : !try_larger(search, lead, attempts[k].growth, attempts[k].ranks))
                continue;
            search->found.is_least = k == 0;
            return lead;
        }
    }
    return NULL;
}

Refutation refutation_search(const Proof *proof, const char *const *given, int ranks, gint64 time_limit)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(int64_t));
    RefutationSearch search = {.proof = proof,
                               .given = given,
                               .ranks = ranks,
                               .sizes = proof->free->len - (ranks == 0),
                               .tried = tried,
                               .deadline = MIN(g_get_monotonic_time() + MAX_SECONDS * G_TIME_SPAN_SECOND, time_limit),
                               .time_limit = time_limit,
                               .values = values};
    g_autoptr(GArray) leads = find_leads(&search);
    const Lead *lead = follow_leads(&search, leads);
    if (lead != NULL && !search.found.is_least)
        shrink(&search, lead);
    /* Where isl gave up there is no lead, or no time left for one. */
    if (lead == NULL && !search.is_interrupted && (proof->gave_up != NULL || proof->open->len > 0)) {
        search.deadline = time_limit;
        try_defaults(&search, NULL);
    }
    if (ranks == 0 && !search.is_interrupted)
        refute_same_values(proof->scenario, given, time_limit, &search.found);
    return search.found;
}
