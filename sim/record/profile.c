#include "sim/record/profile.h"

#include "sim/record/c_line.h"
#include "sim/record/cause.h"
#include "sim/record/collective_log.h"

/* Seconds are summed over the ranks. */
typedef struct {
    double seconds[ACTIVITY_COUNT];
    double causes[CAUSE_COUNT];
    double *compute; /* by rank; NULL until there is any */
    int64_t messages, bytes, reduction_bytes;
} Costs;

typedef struct {
    const Site *site; /* the first on it */
    Costs costs[SUMS_COUNT];
} Line;

struct Profile {
    const Listing *listing;
    Costs all[SUMS_COUNT];
    GTree *lines;       /* row of the source -> Line */
    GPtrArray *of_site; /* the Costs of its line; NULL until it has run */
    GArray *of_array;   /* Costs[SUMS_COUNT], by variable id */
    CollectiveLog *collectives;
    guint *last_sent; /* by rank: the first array of its last message */
};

static gint compare_numbers(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

static void costs_clear(Costs *costs)
{
    for (Sums sums = 0; sums < SUMS_COUNT; sums++)
        g_free(costs[sums].compute);
}

static void line_free(gpointer line)
{
    costs_clear(((Line *)line)->costs);
    g_free(line);
}

Profile *profile_new(const Listing *listing)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){.listing = listing,
                         .lines = g_tree_new_full(compare_numbers, NULL, NULL, line_free),
                         .of_site = g_ptr_array_new(),
                         .of_array = g_array_new(FALSE, TRUE, SUMS_COUNT * sizeof(Costs)),
                         .collectives = collective_log_new(listing),
                         .last_sent = g_new0(guint, (size_t)listing->ranks)};
    return profile;
}

/* A compiled program's sites and arrays become known only as it runs. Both give the costs by Sums. */
static Costs *costs_of_site(const Profile *profile, const Site *site)
{
    g_ptr_array_set_size(profile->of_site, (int)MAX(profile->of_site->len, site->id + 1));
    gpointer *costs = &profile->of_site->pdata[site->id];
    if (*costs != NULL)
        return *costs;
    gpointer row = GINT_TO_POINTER(source_row(profile->listing->source, site->span));
    if (g_tree_lookup(profile->lines, row) == NULL)
        g_tree_insert(profile->lines, row, g_memdup2(&(Line){.site = site}, sizeof(Line)));
    return *costs = ((Line *)g_tree_lookup(profile->lines, row))->costs;
}

static Costs *costs_of_array(const Profile *profile, guint id)
{
    g_array_set_size(profile->of_array, MAX(profile->of_array->len, id + 1));
    return &g_array_index(profile->of_array, Costs, (size_t)SUMS_COUNT * id);
}

void profile_free(Profile *profile)
{
    g_tree_unref(profile->lines);
    costs_clear(profile->all);
    g_ptr_array_unref(profile->of_site);
    g_array_unref(profile->of_array);
    collective_log_free(profile->collectives);
    g_free(profile->last_sent);
    g_free(profile);
}

static void add_time(const Profile *profile, Costs *costs, int rank, const Stretch *stretch, const double *causes)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        costs->causes[cause] += causes[cause];
    costs->seconds[stretch->activity] += stretch->end - stretch->start;
    if (stretch->activity != ACTIVITY_COMPUTE)
        return;
    if (costs->compute == NULL)
        costs->compute = g_new0(double, (size_t)profile->listing->ranks);
    costs->compute[rank] += stretch->end - stretch->start;
}

static int64_t piece_bytes(const Profile *profile, const Piece *piece)
{
    return (piece->offsets != NULL ? piece->offsets->len : box_volume(&piece->box)) *
           (int64_t)listing_array(profile->listing, piece->array)->layout.element_size;
}

/* The wait for a message falls on its arrays by their bytes. */
static void add_message(const Profile *profile, const Moment *moment, Costs *line)
{
    const MessageEvent *message = &moment->event->message;
    const Stretch *waited = &moment->past;
    line->messages++;
    *(message->is_reduction ? &line->reduction_bytes : &line->bytes) += (int64_t)message->bytes;
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        Costs *array = &costs_of_array(profile, piece->array)[moment->sums];
        array->messages += i == 0 || piece[-1].array != piece->array;
        *(message->is_reduction ? &array->reduction_bytes : &array->bytes) += piece_bytes(profile, piece);
        array->seconds[waited->activity] +=
            (waited->end - waited->start) * (double)piece_bytes(profile, piece) / (double)message->bytes;
    }
}

void profile_record(Profile *profile, const Moment *moment, const double *causes)
{
    const Event *event = moment->event;
    const Stretch *past = &moment->past;
    if (past->site == NULL)
        return;
    Costs *line = &costs_of_site(profile, past->site)[moment->sums];
    const double seconds = past->end - past->start;
    if (seconds > 0) {
        add_time(profile, &profile->all[moment->sums], event->rank, past, causes);
        add_time(profile, line, event->rank, past, causes);
    }
    collective_log_record(profile->collectives, moment);
    if (event->kind == EVENT_SEND) {
        profile->last_sent[event->rank] = event->message.pieces[0].array;
    } else if (event->kind == EVENT_RECEIVE) {
        add_message(profile, moment, line);
    } else if (event->kind == EVENT_REDUCTION_END) {
        Costs *array = &costs_of_array(profile, event->region.array)[moment->sums];
        line->reduction_bytes += (int64_t)event->region.bytes;
        array->reduction_bytes += (int64_t)event->region.bytes;
        array->seconds[ACTIVITY_COLLECTIVE] += seconds;
    } else if (past->activity == ACTIVITY_WAIT || event->kind == EVENT_EXCHANGE_END) {
        costs_of_array(profile, profile->last_sent[event->rank])[moment->sums].seconds[past->activity] += seconds;
    }
}

static void confirm_costs(const Profile *profile, Costs *costs)
{
    Costs *kept = &costs[SUMS_KEPT];
    const Costs *tentative = &costs[SUMS_TENTATIVE];
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        kept->seconds[activity] += tentative->seconds[activity];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        kept->causes[cause] += tentative->causes[cause];
    if (tentative->compute != NULL && kept->compute == NULL)
        kept->compute = g_new0(double, (size_t)profile->listing->ranks);
    for (int rank = 0; tentative->compute != NULL && rank < profile->listing->ranks; rank++)
        kept->compute[rank] += tentative->compute[rank];
    kept->messages += tentative->messages;
    kept->bytes += tentative->bytes;
    kept->reduction_bytes += tentative->reduction_bytes;
    g_free(tentative->compute);
    costs[SUMS_TENTATIVE] = (Costs){0};
}

void profile_confirm(Profile *profile)
{
    confirm_costs(profile, profile->all);
    for (GTreeNode *node = g_tree_node_first(profile->lines); node != NULL; node = g_tree_node_next(node))
        confirm_costs(profile, ((Line *)g_tree_node_value(node))->costs);
    for (guint id = 0; id < profile->of_array->len; id++)
        confirm_costs(profile, costs_of_array(profile, id));
    collective_log_confirm(profile->collectives);
}

static bool is_nothing(const Costs *costs)
{
    return costs->seconds[ACTIVITY_COMPUTE] + costs->seconds[ACTIVITY_WAIT] + costs->seconds[ACTIVITY_COLLECTIVE] ==
               0 &&
           costs->bytes + costs->reduction_bytes == 0;
}

static void set_seconds(const Profile *profile, const Costs *costs, json_t *value)
{
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        json_object_set_new(value, activity_names[activity],
                            json_real(costs->seconds[activity] / profile->listing->ranks));
}

static void set_waiting(const Profile *profile, const Costs *costs, json_t *value)
{
    json_t *waiting = json_object();
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (cause_is_waiting(cause))
            json_object_set_new(waiting, cause_names[cause],
                                json_real(MAX(costs->causes[cause], 0) / profile->listing->ranks));
    json_object_set_new(value, "waiting", waiting);
}

static void set_imbalance(const Profile *profile, const Costs *costs, json_t *value)
{
    const int ranks = profile->listing->ranks;
    int busiest = 0;
    for (int rank = 0; costs->compute != NULL && rank < ranks; rank++)
        if (costs->compute[rank] > costs->compute[busiest] * (1 + 1e-9))
            busiest = rank;
    json_object_set_new(value, "imbalance",
                        costs->compute != NULL
                            ? json_real(costs->compute[busiest] * ranks / costs->seconds[ACTIVITY_COMPUTE])
                            : json_null());
    json_object_set_new(value, "busiest_rank", costs->compute != NULL ? json_integer(busiest) : json_null());
}

static void set_traffic(const Costs *costs, json_t *value)
{
    json_object_update_new(value,
                           json_pack("{sI sI sI}", "messages", (json_int_t)costs->messages, "bytes",
                                     (json_int_t)costs->bytes, "reduction_bytes", (json_int_t)costs->reduction_bytes));
}

static json_t *lines_value(const Profile *profile)
{
    json_t *lines = json_array();
    for (GTreeNode *node = g_tree_node_first(profile->lines); node != NULL; node = g_tree_node_next(node)) {
        const Line *line = g_tree_node_value(node);
        if (is_nothing(&line->costs[SUMS_KEPT]))
            continue;
        g_autofree char *text = source_line_text(profile->listing->source, line->site->span);
        json_t *value =
            json_pack("{si ss}", "line", source_line(profile->listing->source, line->site->span), "text", text);
        c_line_add(value, profile->listing->source, line->site->span);
        set_seconds(profile, &line->costs[SUMS_KEPT], value);
        set_imbalance(profile, &line->costs[SUMS_KEPT], value);
        set_traffic(&line->costs[SUMS_KEPT], value);
        set_waiting(profile, &line->costs[SUMS_KEPT], value);
        json_array_append_new(lines, value);
    }
    return lines;
}

static json_t *arrays_value(const Profile *profile, const int64_t *minimum_bytes)
{
    json_t *arrays = json_array();
    for (guint id = 0; id < profile->listing->arrays->len; id++) {
        const Costs *costs = &costs_of_array(profile, id)[SUMS_KEPT];
        if (costs->bytes + costs->reduction_bytes == 0)
            continue;
        json_t *value = json_pack("{ss so}", "name", listing_array(profile->listing, id)->name, "minimum_bytes",
                                  minimum_bytes != NULL ? json_integer(minimum_bytes[id]) : json_null());
        set_seconds(profile, costs, value);
        json_object_del(value, activity_names[ACTIVITY_COMPUTE]);
        set_traffic(costs, value);
        json_array_append_new(arrays, value);
    }
    return arrays;
}

void profile_describe(const Profile *profile, const int64_t *minimum_bytes, json_t *report)
{
    json_t *time = json_object();
    set_seconds(profile, &profile->all[SUMS_KEPT], time);
    set_imbalance(profile, &profile->all[SUMS_KEPT], time);
    json_object_update_new(report, json_pack("{so so so so}", "time", time, "collective_paths",
                                             collective_log_describe(profile->collectives), "lines",
                                             lines_value(profile), "arrays", arrays_value(profile, minimum_bytes)));
    set_waiting(profile, &profile->all[SUMS_KEPT], report);
}
