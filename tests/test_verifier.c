/* A right runtime never shows most kinds of violation, so these tests alter its events on their way to the verifier. */
#include "model/rank/execution.h"
#include "sim/launch/isolate.h"
#include "sim/launch/smpi_launch.h"
#include "tests/support/program.h"
#include "verify/verifier.h"

enum { RANKS = 3 };

/* Passes on, through `verifier_listen`, what the verifier is to hear of the event. */
typedef void (*Tamper)(Event event, Verifier *verifier);

typedef struct {
    const char *scenario;
    Tamper tamper;
    const char *finding;
    int absent_rank; /* never runs the program, if not 0 */
} Case;

typedef struct {
    const Case *row;
    Program *program;
    Execution *execution;
    Verifier *verifier;
} Rig;

static void relay(const Event *event, void *data)
{
    const Rig *rig = data;
    rig->row->tamper(*event, rig->verifier);
}

static void run_rank(int rank, const Host *host, gpointer data)
{
    const Rig *rig = data;
    g_autoptr(Frame) frame = frame_new(rig->program->image, NULL);
    if (rank == 0 || rank != rig->row->absent_rank)
        execution_run_rank(rig->execution, host, frame);
}

static char *first_finding(gpointer row, GError **error)
{
    Program program = program_from_text(((const Case *)row)->scenario, RANKS);
    Execution *execution = execution_new(program.instance, program.frame, (RunOptions){.traces = true});
    Rig rig = {
        row, &program, execution,
        verifier_new(program.instance, execution->evaluator, execution->analyzer, frame_new(program.image, NULL))};
    events_listen_with_traces(execution->events, relay, &rig);
    bool deadlocked = false;
    if (!smpi_launch(&(Cluster){.options = &(RunOptions){.ranks = RANKS, .platform = "flat"}}, run_rank, &rig, NULL,
                     &deadlocked, error))
        return NULL;
    if (deadlocked)
        verifier_report_deadlock(rig.verifier);
    const GPtrArray *violations = verifier_violations(rig.verifier);
    const Violation *first = violations->len > 0 ? violations->pdata[0] : NULL;
    isolate_finish(first != NULL ? g_strdup_printf("%s: %s", violation_kind_name(first->kind), first->message)
                   : verifier_is_complete(rig.verifier) ? "nothing"
                                                        : "incomplete",
                   NULL);
}

static void pass(Event event, Verifier *verifier)
{
    verifier_listen(&event, verifier);
}

static bool is(const Event *event, EventKind kind, int rank)
{
    return event->kind == kind && event->rank == rank;
}

static void lose_message(Event event, Verifier *verifier)
{
    if (!is(&event, EVENT_RECEIVE, 1))
        pass(event, verifier);
}

static void never_send(Event event, Verifier *verifier)
{
    if (!is(&event, EVENT_SEND, 1))
        pass(event, verifier);
}

static void receive_twice(Event event, Verifier *verifier)
{
    pass(event, verifier);
    if (is(&event, EVENT_RECEIVE, 1))
        pass(event, verifier);
}

/* Rank 0 gets from rank 2 what rank 1 wrote. */
static void send_from_stale_holder(Event event, Verifier *verifier)
{
    if (is(&event, EVENT_SEND, 1))
        event.rank = 2;
    if (is(&event, EVENT_RECEIVE, 0))
        event.message.peer = 2;
    pass(event, verifier);
}

static void skip_merge(Event event, Verifier *verifier)
{
    if (event.kind != EVENT_MERGE)
        pass(event, verifier);
}

static void merge_without_a_writer(Event event, Verifier *verifier)
{
    if (event.kind == EVENT_MERGE)
        event.merge.count--;
    pass(event, verifier);
}

static void merge_wrong_values(Event event, Verifier *verifier)
{
    static const int32_t zeros[9];
    if (event.kind == EVENT_MERGE)
        event.merge.values = zeros;
    pass(event, verifier);
}

static void skip_snapshot(Event event, Verifier *verifier)
{
    if (!is(&event, EVENT_SNAPSHOT, 1))
        pass(event, verifier);
}

static void change_share(Event event, Verifier *verifier, int rank, int64_t more)
{
    Share share;
    if (is(&event, EVENT_WORK_END, rank) && event.work.portion.count > 0 && event.work.portion.shares->dims > 0) {
        share = *event.work.portion.shares;
        share.slice[0].last += more;
        event.work.portion.shares = &share;
    }
    pass(event, verifier);
}

static void skip_iteration(Event event, Verifier *verifier)
{
    change_share(event, verifier, 1, -1);
}

static void repeat_iteration(Event event, Verifier *verifier)
{
    change_share(event, verifier, 1, 1);
}

static void invent_iteration(Event event, Verifier *verifier)
{
    change_share(event, verifier, 2, 1);
}

static void skip_master(Event event, Verifier *verifier)
{
    if (event.kind == EVENT_WORK_END && event.work.phase->kind == PHASE_MASTER)
        event.work.portion.count = 0;
    pass(event, verifier);
}

static void seed_everywhere(Event event, Verifier *verifier)
{
    static const Box scalar;
    if (event.kind == EVENT_REDUCTION_SEED)
        event.region = (RegionEvent){.array = event.region.array, .boxes = &scalar, .count = 1, .buffer = BUFFER_ARRAY};
    pass(event, verifier);
}

static void change_sum(Event event, Verifier *verifier, int rank, double factor)
{
    double sum = 0;
    if (is(&event, EVENT_REDUCTION_END, rank)) {
        sum = *(const double *)event.region.values * factor;
        event.region.values = &sum;
    }
    pass(event, verifier);
}

static void sum_beyond_rounding(Event event, Verifier *verifier)
{
    change_sum(event, verifier, 0, 1 + 1e-13);
}

static void ranks_round_differently(Event event, Verifier *verifier)
{
    change_sum(event, verifier, 2, 1 + 0x1p-52);
}

static void misprint(Event event, Verifier *verifier)
{
    if (event.kind == EVENT_PRINT)
        event.text = "7";
    pass(event, verifier);
}

static void skip_barrier(Event event, Verifier *verifier)
{
    if (!is(&event, EVENT_WORK_END, 2) || event.work.phase->kind != PHASE_BARRIER)
        pass(event, verifier);
}

/* Says that the whole of rank 1's part ran before its message arrived. */
static void work_too_early(Event event, Verifier *verifier)
{
    static const Share all = {1, {{3, 5, 1, 1}}};
    if (is(&event, EVENT_RECEIVE, 1))
        pass((Event){EVENT_WORK, 1, .work = {.portion = {&all, 1}}}, verifier);
    pass(event, verifier);
}

/* Rank 1 says that it had no part in any step of that kind. */
static void stay_away(Event event, Verifier *verifier, EventKind end)
{
    if (is(&event, end, 1))
        pass((Event){EVENT_ABSENCE, 1, .steps = 1}, verifier);
    else
        pass(event, verifier);
}

static void leap_over_work(Event event, Verifier *verifier)
{
    stay_away(event, verifier, EVENT_WORK_END);
}

static void leap_over_reduction(Event event, Verifier *verifier)
{
    stay_away(event, verifier, EVENT_REDUCTION_END);
}

static void leap_over_exchange(Event event, Verifier *verifier)
{
    if (!is(&event, EVENT_RECEIVE, 1))
        stay_away(event, verifier, EVENT_EXCHANGE_END);
}

#define FILL "int A[9], B[9], K[9]; init K[i] = 8 - i; parallel for i in 0 .. 8 { A[i] = 1 }\n"
#define HALO FILL "parallel for i in 0 .. 7 { B[i] = A[i+1] }"
/* An index array that is computed can't be inspected, so the writes are interlaced. */
#define SCATTER FILL "K[0] = 8; parallel for i in 0 .. 8 { A[K[i]] = i + 2 } master { B[0] = A[0] }"
#define SUM "double s; master { s = 1 } parallel for i in 1 .. 9 reduction(+: s) { s += 1.0 / i } print s"

TEST(each_kind_of_fault_is_caught)
{
    static const Case cases[] = {
        {HALO, pass, "nothing", 0},
        {SCATTER, pass, "nothing", 0},
        {SUM, pass, "nothing", 0},
        {HALO, lose_message, "stale-read: rank 1 reads A[6], which is out of date there", 0},
        {HALO, never_send, "stale-read: rank 0 takes a message from rank 1 for other parts of A than were sent", 0},
        {HALO, send_from_stale_holder, "stale-read: rank 2 sends A[3] to rank 0, but it is out of date there", 0},
        {HALO, receive_twice, "bad-merge: transfers from ranks 2 and 2 both land on A[6] of rank 1", 0},
        {HALO, work_too_early, "stale-read: rank 1 reads A[6] while it is still on its way from rank 2", 0},
        {SCATTER, lose_message, "bad-merge: rank 1 will tell its writes apart by a snapshot of A[0]", 0},
        {SCATTER, skip_merge, "stale-read: rank 0 reads A[0]", 0},
        {SCATTER, skip_snapshot, "bad-merge: rank 0 merges A[0] from rank 1, where it is out of date", 0},
        {SCATTER, merge_without_a_writer, "bad-merge: rank 0 merges A[0] without its writer's value", 0},
        {SCATTER, merge_wrong_values, "bad-merge: A[0] is 0 after the merge on rank 0, but 10 when run sequentially",
         0},
        {FILL, skip_iteration, "bad-partition: the iteration i = 5 runs on no rank", 0},
        {FILL, repeat_iteration, "bad-partition: the iteration i = 6 runs twice, on ranks 1 and 2", 0},
        {FILL, invent_iteration, "bad-partition: the iteration i = 9 runs, but is not part of the loop", 0},
        {FILL, leap_over_work, "bad-partition: the iteration i = 3 runs on no rank", 0},
        {"int K[2]; K[0] = 1", leap_over_work, "bad-partition: rank 1 skips this statement", 0},
        {HALO, leap_over_exchange, "stale-read: rank 0 takes a message from rank 1 for other parts", 0},
        {SUM, leap_over_reduction, "wrong-value: rank 1 takes another path", 0},
        {SUM, skip_master, "bad-partition: rank 0 skips this statement", 0},
        {SUM, seed_everywhere, "stale-read: rank 1 starts a reduction from s", 0},
        {SUM, sum_beyond_rounding, "after the reduction on rank 0", 0},
        {SUM, ranks_round_differently, "after the reduction on rank 2", 0},
        {SUM, misprint, "wrong-value: rank 0 prints \"7\"", 0},
        {"barrier; master { }", skip_barrier, "wrong-value: rank 2 takes another path", 0},
        {HALO, pass, "deadlock: rank 0 waits for a message from rank 1 at line 2, for ever", 1},
        {"barrier", pass, "deadlock: rank 0 waits in a barrier at line 1", 2},
    };
    FOR_EACH (row, cases) {
        g_autoptr(GError) error = NULL;
        g_autofree char *finding = isolate(first_finding, (gpointer)row, &error);
        assert_contains(finding != NULL ? finding : error->message, row->finding);
    }
}

RUN_TESTS(cmocka_unit_test(each_kind_of_fault_is_caught))
