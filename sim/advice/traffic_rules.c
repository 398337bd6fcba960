/* Advice on what a line sends, and on waiting for it. */
#include "model/scenario/nest.h"
#include "sim/advice/rules.h"
#include "sim/report/words.h"

#include <math.h>
#include <string.h>

static bool is_serial(const AdvisedLine *line)
{
    return line->traits->has_construct && !line_is_shared_out(line) && !line_is_exchange(line);
}

/* As a parallel loop it would need a reduction, by recursive doubling, in place of each gather. */
double advise_against_gather(const AdvisedLine *line, GString *message)
{
    const LineTraits *traits = line->traits;
    const ListedArray *array = line_main_array(line);
    const double ranks = line->run->listing->ranks;
    const bool is_master = traits->construct == CONSTRUCT_MASTER;
    if (!is_serial(line) || array == NULL ||
        traits->bytes / traits->exchanges < (double)array->layout.element_size * 2 * ranks)
        return 0;
    g_autofree char *bytes = words_bytes(real_of(line->costs, "bytes"));
    g_string_printf(message,
                    "this serial read gathers %s on %s, which moves %s. Make it a parallel loop, with a reduction "
                    "if it adds up; if it is no part of what you time, leave it out with --from or --to",
                    array->name, is_master ? "rank 0" : "every rank", bytes);
    const double gathers = traits->exchanges / (is_master ? 1 : ranks) * real_of(line->costs, "bytes") / traits->bytes;
    return line_traffic_seconds(line) + line->compute * (1 - 1 / ranks) -
           gathers * ceil(log2(ranks)) * exchange_seconds(line->run, 1, 8);
}

typedef struct {
    guint array;
    const Expr *reference;
    int suspicion;
} Suspect;

static bool weigh_reference(const Expr *reference, bool is_write, gpointer data)
{
    Suspect *suspect = data;
    const int suspicion = (reference_is_indirect(reference) ? 1000 : 0) + 2 * reference->depth + is_write;
    if (reference->variable->id == suspect->array && suspicion > suspect->suspicion)
        *suspect = (Suspect){suspect->array, reference, suspicion};
    return false;
}

static void explain_excess(const AdvisedLine *line, const ListedArray *array, GString *message)
{
    const RunOptions *options = line->run->options;
    const ParallelLoop *loop = line->phase != NULL ? phase_loop(line->phase) : NULL;
    if (loop == NULL) {
        g_string_append(message, ": more is declared or sent than is then read");
        return;
    }
    const Variable *variable = scenario_variable(line->run->scenario, array->id);
    Suspect suspect = {.array = array->id, .suspicion = -1};
    stmt_visit_references(line->phase->stmt, weigh_reference, &suspect);
    g_autofree char *access = suspect.reference != NULL
                                  ? source_text(line->run->listing->source, suspect.reference->span)
                                  : g_strdup(array->name);
    const bool has_recv = parallel_declares_region(loop, CLAUSE_RECV, variable);
    if (options->protocol == PROTOCOL_STEP_FULL)
        g_string_append(message, ", because --protocol step-full sends every write to every rank");
    else if (has_recv || parallel_declares_region(loop, CLAUSE_SEND, variable))
        g_string_append_printf(message,
                               ", because its %s clause takes in more than %s touches. Narrow the clause, or drop it",
                               has_recv ? "recv" : "send", access);
    else if (options->regions == REGIONS_BOX)
        g_string_append_printf(message, ", because --regions box widens what %s touches", access);
    else if (suspect.reference != NULL && reference_is_indirect(suspect.reference))
        g_string_append_printf(message,
                               ", because the subscript of %s is known only as the loop runs. Declare what it "
                               "may touch with a recv or send clause",
                               access);
    else
        g_string_append_printf(message,
                               ", because all that %s may touch is fetched, needed or not. Make its subscripts "
                               "and conditions affine, or declare its region",
                               access);
}

static double bytes_of_array(const AdvisedRun *run, const ListedArray *array)
{
    size_t i = 0;
    const json_t *entry = NULL;
    double bytes = 0;
    json_array_foreach (json_object_get(run->report, "arrays"), i, entry)
        bytes += strcmp(text_of(entry, "name"), array->name) == 0 ? real_of(entry, "bytes") : 0;
    return bytes;
}

/* What is needed is taken to come from two ranks at most, as a halo does. An exchange has warnings of its own. */
double advise_against_excess(const AdvisedLine *line, GString *message)
{
    const double far_above = 1.5;
    const AdvisedRun *run = line->run;
    const LineTraits *traits = line->traits;
    const ListedArray *array = line_main_array(line);
    if (run->minimum_bytes == NULL || array == NULL || is_serial(line) || line_is_exchange(line))
        return 0;
    double all = 0;
    for (guint i = 0; i < traits_by_line(run->traits)->len; i++)
        all += line_traits_bytes(traits_by_line(run->traits)->pdata[i], array->id);
    const double minimum = (double)run->minimum_bytes[array->id];
    const double bytes = fmin(all, bytes_of_array(run, array));
    if (bytes < far_above * minimum || bytes == 0)
        return 0;
    g_autofree char *moved = words_bytes(bytes);
    g_autofree char *least = words_bytes(minimum);
    g_string_printf(message, "the bytes of %s are far above the minimum, %s against %s", array->name, moved, least);
    explain_excess(line, array, message);
    const double needed =
        (traits->bytes - line_traits_bytes(traits, array->id) * (1 - minimum / bytes)) / traits->exchanges;
    const double messages = traits->messages / traits->exchanges;
    return line_traffic_seconds(line) * (1 - exchange_seconds(run, fmin(messages, 2), needed / fmin(messages, 2)) /
                                                 exchange_seconds(run, messages, traits->bytes / traits->messages));
}

static bool is_received_indirectly(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer traits)
{
    return reference_is_indirect(reference) && line_traits_bytes(traits, reference->variable->id) > 0;
}

/* The iterations that have to wait are to a rank's as what it receives of an array is to its part of that. */
double advise_overlap(const AdvisedLine *line, GString *message)
{
    const AdvisedRun *run = line->run;
    const LineTraits *traits = line->traits;
    const ListedArray *array = line_main_array(line);
    if (run->options->overlaps || array == NULL || !line_is_shared_out(line) || traits->must_wait ||
        (line->phase != NULL && stmt_visit_references(line->phase->stmt, is_received_indirectly, (gpointer)traits)))
        return 0;
    const Box bounds = line_traits_bounds(traits, run->listing, array->id);
    const double part = (double)box_volume(&bounds) * (double)array->layout.element_size / run->listing->ranks;
    const double late = line_traits_bytes(traits, array->id) / traits->exchanges / part;
    /* Only the runs that have an exchange can hide one. */
    const double runs = fmax(traits->runs / traits->working_ranks, 1);
    const double with_exchange = fmin(traits->exchanges / traits->working_ranks / runs, 1);
    g_string_assign(
        message,
        "overlap would hide this wait: compute the iterations that need nothing remote while the messages travel");
    g_string_append(message, line->phase != NULL ? ", as --overlap does" : "");
    return traits->working_ranks > 0 ? fmin(line->messages, line->compute * with_exchange * (1 - late)) : 0;
}
