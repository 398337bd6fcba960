#include "model/rank/waypoint.h"

typedef enum {
    STOP_LEAVE,
    STOP_RETURN,
    STOP_VISIT /* it runs its iterations of a loop, which touch nothing, and stays away */
} StopKind;

/* How far a rank has come. Only a wrong program lets two ranks differ in the rest at one position. */
typedef struct {
    guint64 position, steps;
    guint next;
} Milestone;

/* One is shared by all the ranks that it holds for. */
typedef struct {
    StopKind kind;
    Milestone at;       /* before its phase */
    Waypoint *waypoint; /* there; NULL if no rank can be elsewhere */
    Visit visit;
} Stop;

typedef struct {
    GQueue stops;
    bool is_away;        /* where the rank is */
    bool is_out_of_date; /* its directories are, after a visit */
    bool is_astray;      /* it has taken another path than the itinerary, and goes on by itself */
} Traveller;

struct Itinerary {
    int ranks;
    Attendance *attendance; /* of the first phase that no rank has finished */
    Visit visit;            /* to that, if it is a loop that has been planned */
    Milestone reached;      /* before it */
    Waypoint *front;        /* likewise; NULL while no rank is away */
    GArray *present;        /* the ranks (int) that are not away there */
    bool *is_present;       /* by rank */
    bool *is_watched;       /* by phase id */
    bool follows_watched;
    Traveller travellers[];
};

static void visit_clear(Visit *visit)
{
    g_clear_pointer(&visit->relations, relations_unref);
    g_clear_pointer(&visit->partition, partition_unref);
}

static void stop_clear(gpointer data)
{
    Stop *stop = data;
    g_clear_pointer(&stop->waypoint, waypoint_unref);
    visit_clear(&stop->visit);
}

static void stop_unref(Stop *stop)
{
    g_rc_box_release_full(stop, stop_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stop, stop_unref)

Itinerary *itinerary_new(const Instance *instance)
{
    Itinerary *itinerary = g_malloc0(sizeof(Itinerary) + (size_t)instance->ranks * sizeof(Traveller));
    *itinerary = (Itinerary){.ranks = instance->ranks,
                             .attendance = attendance_new(instance->ranks),
                             .present = g_array_new(FALSE, FALSE, sizeof(int)),
                             .is_present = g_new(bool, (size_t)instance->ranks),
                             .is_watched = g_new0(bool, instance->scenario->phases->len)};
    for (int rank = 0; rank < instance->ranks; rank++) {
        g_array_append_val(itinerary->present, rank);
        itinerary->is_present[rank] = true;
    }
    return itinerary;
}

void itinerary_free(Itinerary *itinerary)
{
    for (int rank = 0; rank < itinerary->ranks; rank++)
        g_queue_clear_full(&itinerary->travellers[rank].stops, (GDestroyNotify)stop_unref);
    attendance_free(itinerary->attendance);
    visit_clear(&itinerary->visit);
    g_clear_pointer(&itinerary->front, waypoint_unref);
    g_array_unref(itinerary->present);
    g_free(itinerary->is_present);
    g_free(itinerary->is_watched);
    g_free(itinerary);
}

void itinerary_watch(Itinerary *itinerary, guint phase)
{
    itinerary->is_watched[phase] = true;
}

Attendee itinerary_attendee(const Itinerary *itinerary)
{
    return (Attendee){.attendance = itinerary->attendance};
}

void itinerary_note_portions(const Rank *rank, const Partition *partition)
{
    Attendance *attendance = attendee_call(rank->attendee);
    for (int other = partition->first_rank; attendance != NULL && other < partition->end_rank; other++)
        if (partition_portion(partition, other).count > 0)
            attendance_add(attendance, other);
}

/* A visit ends with the work, so it has no room for the exchange that step-full makes after that. */
void itinerary_note_plan(const Rank *rank, const PhasePlan *plan)
{
    if (is_same_on_all_ranks(rank, plan->relations->phase))
        return;
    if (plan->pipeline != NULL || plan->partition->redundant != NULL || plan->relations->phase->kind == PHASE_SERIAL ||
        rank->execution->options.protocol == PROTOCOL_STEP_FULL)
        attendee_note_everyone(rank->attendee);
    if (attendee_call(rank->attendee) != NULL)
        rank->execution->itinerary->visit =
            (Visit){.relations = relations_ref(plan->relations), .partition = g_rc_box_acquire(plan->partition)};
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        attendee_note_regions(rank->attendee, regions->needed);
        if (regions->may_write != NULL)
            attendee_note_regions(rank->attendee, regions->may_write);
    }
}

static Milestone milestone_of(const Rank *rank)
{
    return (Milestone){.position = rank->course.position, .steps = rank->attendee->steps, .next = rank->cursor.next};
}

static bool has_missed(const Rank *rank, const Milestone *milestone)
{
    const Milestone own = milestone_of(rank);
    return own.position == milestone->position && (own.steps != milestone->steps || own.next != milestone->next);
}

static Stop *stop_new(const Itinerary *itinerary, StopKind kind)
{
    Stop *stop = g_rc_box_new(Stop);
    *stop = (Stop){.kind = kind, .at = itinerary->reached};
    if (kind != STOP_LEAVE && itinerary->front != NULL)
        stop->waypoint = g_rc_box_acquire(itinerary->front);
    return stop;
}

static void add_stop(Itinerary *itinerary, int rank, Stop *stop)
{
    g_queue_push_tail(&itinerary->travellers[rank].stops, g_rc_box_acquire(stop));
}

static void call_back(Itinerary *itinerary)
{
    const Attendance *attendance = itinerary->attendance;
    const int count = attendance->is_total ? itinerary->ranks : (int)attendance->ranks->len;
    g_autoptr(Stop) stop = stop_new(itinerary, STOP_RETURN);
    for (int i = 0; i < count && (int)itinerary->present->len < itinerary->ranks; i++) {
        const int rank = attendance->is_total ? i : g_array_index(attendance->ranks, int, i);
        if (itinerary->is_present[rank])
            continue;
        add_stop(itinerary, rank, stop);
        itinerary->is_present[rank] = true;
        g_array_append_val(itinerary->present, rank);
    }
}

static void send_away(Itinerary *itinerary)
{
    g_autoptr(Stop) stop = stop_new(itinerary, STOP_LEAVE);
    guint kept = 0;
    for (guint i = 0; i < itinerary->present->len; i++) {
        const int rank = g_array_index(itinerary->present, int, i);
        itinerary->is_present[rank] = attendance_has(itinerary->attendance, rank);
        if (itinerary->is_present[rank])
            g_array_index(itinerary->present, int, kept++) = rank;
        else
            add_stop(itinerary, rank, stop);
    }
    g_array_set_size(itinerary->present, kept);
}

static void invite_visitors(Itinerary *itinerary, bool is_watched, guint64 exchanges)
{
    g_autoptr(Stop) stop = stop_new(itinerary, STOP_VISIT);
    stop->visit = itinerary->visit;
    stop->visit.exchanges = exchanges;
    itinerary->visit = (Visit){0};
    const Partition *partition = stop->visit.partition;
    const int end = is_watched ? itinerary->ranks : partition->end_rank;
    for (int rank = is_watched ? 0 : partition->first_rank; rank < end; rank++)
        if (!itinerary->is_present[rank] && (is_watched || partition_portion(partition, rank).count > 0))
            add_stop(itinerary, rank, stop);
}

/* The first of a group of fused foralls runs them all, so the others take no step. */
static bool is_passed_over(const Itinerary *itinerary, const Rank *rank, const Phase *phase)
{
    return phase_is_control(phase) || (!phase->is_local && rank->attendee->steps == itinerary->reached.steps);
}

/* Ranks that are present run the phases between constructs themselves, which is quicker than a leap. */
static void extend(Itinerary *itinerary, const Rank *rank, const Phase *phase)
{
    Attendance *attendance = itinerary->attendance;
    const bool is_construct =
        !is_passed_over(itinerary, rank, phase) && phase->kind != PHASE_SERIAL && phase->kind != PHASE_SWAP;
    const bool is_watched = itinerary->is_watched[phase->id] || itinerary->follows_watched;
    if (!is_passed_over(itinerary, rank, phase)) {
        attendance->is_total |= is_watched && itinerary->visit.partition == NULL;
        itinerary->follows_watched = itinerary->is_watched[phase->id];
    }
    call_back(itinerary);
    if (is_construct && !attendance->is_total)
        send_away(itinerary);
    const bool are_any_away = (int)itinerary->present->len < itinerary->ranks;
    if (are_any_away && itinerary->visit.partition != NULL)
        invite_visitors(itinerary, is_watched, rank->attendee->steps - itinerary->reached.steps - 1);
    visit_clear(&itinerary->visit);
    g_clear_pointer(&itinerary->front, waypoint_unref);
    itinerary->front = are_any_away ? waypoint_of(rank) : NULL;
    itinerary->reached = milestone_of(rank);
    attendance_start(attendance, rank->course.position);
}

static void arrive(Traveller *own, Rank *rank, const Waypoint *waypoint, guint64 position)
{
    if (position > rank->course.position || own->is_out_of_date)
        waypoint_arrive(waypoint, rank);
    own->is_out_of_date = false;
}

/* A stop that lies behind the rank was made while it went through that phase itself. */
static void leap(const Itinerary *itinerary, Traveller *own, Rank *rank)
{
    while (own->stops.length > 0 && !rank_has_fault(rank) &&
           (own->is_away || ((const Stop *)own->stops.head->data)->at.position <= rank->course.position)) {
        g_autoptr(Stop) stop = g_queue_pop_head(&own->stops);
        own->is_astray = !own->is_away && has_missed(rank, &stop->at);
        if (own->is_astray)
            return;
        own->is_away = stop->kind != STOP_RETURN;
        if (stop->kind == STOP_LEAVE || stop->at.position < rank->course.position)
            continue;
        arrive(own, rank, stop->waypoint, stop->at.position);
        if (stop->kind == STOP_VISIT && !rank_has_fault(rank)) {
            rank_visit(rank, &stop->visit);
            own->is_out_of_date = true;
        }
    }
    if (own->is_away && !rank_has_fault(rank))
        arrive(own, rank, itinerary->front, itinerary->reached.position);
    own->is_astray = has_missed(rank, &itinerary->reached);
}

void itinerary_go_on(Rank *rank, const Phase *finished)
{
    Itinerary *itinerary = rank->execution->itinerary;
    Traveller *own = itinerary != NULL ? &itinerary->travellers[step_rank(rank->step)] : NULL;
    if (own == NULL || own->is_astray)
        return;
    if (rank->attendee->round == itinerary->attendance->round)
        extend(itinerary, rank, finished);
    leap(itinerary, own, rank);
    rank->attendee->round = own->is_astray ? G_MAXUINT64 : rank->course.position;
    rank->attendee->calls = 0;
}
