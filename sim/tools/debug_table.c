#include "sim/tools/debug_table.h"

#include "model/step/runtime.h"
#include "sim/tools/debug_hooks.h"

DebugRoot regsim_debug_root = {.version = DEBUG_TABLE_VERSION};

static const Listing *program;

void debug_table_start(const Listing *listing)
{
    program = listing;
    regsim_debug_root.ranks = g_new(DebugRank, (size_t)listing->ranks);
    for (int rank = 0; rank < listing->ranks; rank++)
        regsim_debug_root.ranks[rank] = (DebugRank){.state = STATE_UNDEFINED,
                                                    .team_size = 1,
                                                    .constructs = g_array_new(FALSE, FALSE, sizeof(DebugConstruct)),
                                                    .peer = -1};
    regsim_debug_root.variables = program->arrays;
    regsim_debug_root.rank_count = listing->ranks;
    regsim_bp_start();
}

static void move_to(DebugRank *rank, const Site *site)
{
    const Source *source = program->source;
    const Span span = site->statement;
    const guint last = MAX(span.start + 1, site->end) - 1;
    rank->place =
        (DebugPlace){source_file(source, span), source_line(source, span), source_line(source, (Span){last, last})};
}

static void set_level(DebugRank *rank, guint level)
{
    g_array_set_size(rank->constructs, level);
    rank->level = (int)level;
    rank->team_size = level > 0 ? g_array_index(rank->constructs, DebugConstruct, level - 1).team_size : 1;
    rank->state = level > 0 ? STATE_PARALLEL : STATE_SERIAL;
}

static void begin_construct(DebugRank *rank, ConstructKind kind, const Site *site)
{
    if (site != NULL)
        move_to(rank, site);
    rank->is_in_serial_statement = kind == CONSTRUCT_SERIAL;
    if (!rank->is_in_serial_statement) {
        const DebugConstruct construct = {construct_names[kind], rank->place,
                                          kind == CONSTRUCT_MASTER ? 1 : regsim_debug_root.rank_count};
        g_array_append_val(rank->constructs, construct);
        set_level(rank, rank->constructs->len);
        ompd_bp_parallel_begin();
    }
    if (site != NULL && kind != CONSTRUCT_SCHEDULE)
        regsim_bp_line();
}

static void end_construct(DebugRank *rank)
{
    if (!rank->is_in_serial_statement) {
        ompd_bp_parallel_end();
        set_level(rank, rank->constructs->len - 1);
    }
    rank->is_in_serial_statement = false;
    rank->iterations.dims = 0;
}

/* A scenario comes back to one line for each of its operations. A compiled program's every call is a new arrival. */
static void begin_phase(DebugRank *rank, const Site *site)
{
    const int line = rank->place.line;
    move_to(rank, site);
    if (program->is_compiled || rank->place.line != line)
        regsim_bp_line();
}

static Box box_around(const WorkEvent *work)
{
    Box box = {.dims = work->portion.count > 0 ? work->portion.shares->dims : 0};
    for (int d = 0; d < box.dims; d++) {
        box.range[d] = (Range){INT64_MAX, INT64_MIN, 1};
        for (guint i = 0; i < work->portion.count; i++) {
            const int64_t first = trips_index(&work->trips[d], work->portion.shares[i].slice[d].first);
            const int64_t last = trips_index(&work->trips[d], work->portion.shares[i].slice[d].last);
            box.range[d].lo = MIN(box.range[d].lo, MIN(first, last));
            box.range[d].hi = MAX(box.range[d].hi, MAX(first, last));
        }
    }
    return box;
}

static void begin_wait(DebugRank *rank, const WaitEvent *wait)
{
    static const DebugState states[] = {[WAIT_FOR_MESSAGE] = STATE_RECEIVING,  [WAIT_FOR_RECEIVER] = STATE_SENDING,
                                        [WAIT_IN_REDUCTION] = STATE_REDUCTION, [WAIT_IN_BROADCAST] = STATE_BROADCAST,
                                        [WAIT_IN_BARRIER] = STATE_BARRIER,     [WAIT_IN_INSPECTOR] = STATE_INSPECTOR};
    rank->state = states[wait->kind];
    rank->peer = wait_has_peer(wait) ? wait->peer : -1;
    rank->array = wait->kind != WAIT_IN_BARRIER ? listing_array(program, wait->array)->name : NULL;
}

static void note_transfer(const Event *event)
{
    const bool is_sent = event->kind == EVENT_SEND;
    regsim_debug_root.transfer_source = is_sent ? event->rank : event->message.peer;
    regsim_debug_root.transfer_destination = is_sent ? event->message.peer : event->rank;
    regsim_debug_root.transfer_bytes = event->message.bytes;
    (is_sent ? regsim_bp_transfer_begin : regsim_bp_transfer_end)();
}

static void follow(DebugRank *rank, const Event *event)
{
    switch (event->kind) {
    case EVENT_RUNTIME:
        ompd_bp_thread_begin();
        break;
    case EVENT_CONSTRUCT_BEGIN:
        begin_construct(rank, event->construct.kind, event->site);
        break;
    case EVENT_CONSTRUCT_END:
        end_construct(rank);
        break;
    case EVENT_PHASE_BEGIN:
        begin_phase(rank, event->site);
        break;
    case EVENT_SHARE:
        rank->iterations = box_around(&event->work);
        break;
    case EVENT_WAIT:
        begin_wait(rank, &event->wait);
        break;
    case EVENT_SEND:
    case EVENT_RECEIVE:
        note_transfer(event);
        break;
    case EVENT_FINISH:
        ompd_bp_thread_end();
        rank->state = STATE_FINISHED;
        break;
    case EVENT_LOCAL_COPY:
    case EVENT_MERGE:
    case EVENT_EXCHANGE_END:
    case EVENT_MAY_WRITE:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_REDUCTION_END:
    case EVENT_BARRIER:
    case EVENT_INSPECTION:
    case EVENT_BUFFER_RESET:
    case EVENT_NEED:
    case EVENT_LANDING:
    case EVENT_WORK:
    case EVENT_ITERATION:
    case EVENT_ACCESS:
    case EVENT_PRINT:
    case EVENT_WORK_END:
    case EVENT_ABSENCE:
    case EVENT_ARRAY:
    case EVENT_TOUCH:
    case EVENT_COMMIT:
    case EVENT_POST:
        break;
    }
}

void debug_table_listen(const Event *event, G_GNUC_UNUSED void *unused)
{
    DebugRank *rank = &regsim_debug_root.ranks[event->rank];
    regsim_debug_root.current = event->rank;
    if (event->kind == EVENT_RUNTIME)
        rank->runtime = event->runtime;
    if (event->kind == EVENT_RUNTIME && event->runtime != NULL)
        directories_list_entries(event->runtime->planner->directories);
    if (rank->state == STATE_FINISHED)
        return;
    set_level(rank, rank->constructs->len);
    rank->peer = -1;
    rank->array = NULL;
    follow(rank, event);
}

void debug_table_note_violation(int rank, const char *message)
{
    regsim_debug_root.violation = message;
    if (rank >= 0)
        regsim_debug_root.current = rank;
    regsim_bp_violation();
    regsim_debug_root.violation = NULL;
}
