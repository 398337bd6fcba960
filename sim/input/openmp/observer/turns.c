#include "sim/input/openmp/observer/turns.h"

#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/segment.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/openmp/observer/stretch.h"
#include "sim/input/symbols/elf_file.h"

enum {
    FIRST_PATIENCE = 3,
    POLLS_PER_TURN = 1024,
    MAX_IDLE_POLLS = 1 << 24, /* with no write by any rank; then they are taken to spin for ever */
    POLLS_IN_A_FLUSH = 16,    /* by the time that they take here */
    OPERATIONS_IN_A_SPIN = 64,
    TURNS_PER_ELAPSED = 8,
    REMEMBERED_POLLS = 4
};

typedef struct {
    uintptr_t recent[REMEMBERED_POLLS];
    uint64_t stretch, writes, clock; /* at its last poll */
    uint64_t turn_start;
    unsigned count, repeats, patience;
} Poller;

static struct {
    int *order, *position; /* of the ranks' turns, and by rank */
    Poller *pollers;
    int waiting, stopped; /* on something, and at a barrier or the region's end */
    uint64_t idle_polls;
    void (*work)(void *);
    void *data;
} turns;

static void await_turn(Thread *own)
{
    while (sem_wait(&own->turn) != 0)
        continue;
}

static void hand_to(Thread *next)
{
    Thread *own = observer.running;
    if (next == own)
        return;
    observer.running = next;
    sem_post(&next->turn);
    await_turn(own);
}

static Thread *next_ready(void)
{
    for (int i = 1; i <= observer.ranks; i++) {
        Thread *thread = &observer.threads[turns.order[(turns.position[observer.running->rank] + i) % observer.ranks]];
        if (thread->state == THREAD_READY)
            return thread;
    }
    findings_deadlock();
}

static void set_all_ready(void)
{
    for (int rank = 0; rank < observer.ranks; rank++)
        observer.threads[rank].state = THREAD_READY;
    turns.stopped = 0;
    turns.idle_polls = 0;
}

static void stop_at(ThreadState state, const char *what, uintptr_t code)
{
    Thread *own = observer.running;
    segment_close_last();
    own->state = state;
    own->waits_for = what;
    own->waits_at = code;
    if (++turns.stopped < observer.ranks) {
        hand_to(next_ready());
        return;
    }
    for (int rank = 0; rank < observer.ranks; rank++)
        if (observer.threads[rank].state != state)
            findings_deadlock();
    stretch_end(state == THREAD_AT_BARRIER ? code : 0);
    set_all_ready();
    hand_to(&observer.threads[state == THREAD_AT_BARRIER ? turns.order[0] : 0]);
}

static void take_part(void)
{
    turns.work(turns.data);
    stop_at(THREAD_OUTSIDE, "at the end of this region", stretch_region());
}

static void *serve(void *thread)
{
    observer_prepare_thread();
    for (await_turn(thread);;)
        take_part();
    return NULL;
}

/* Where ranks wait on flags, the odd ones start first, so that some rank really has to wait for a neighbour. */
static void start_threads(void)
{
    const int ranks = observer.ranks;
    const bool has_flushes = elf_file_has("/proc/self/exe", ELF_IMPORTS, "__tsan_atomic_thread_fence");
    turns.order = g_new(int, (size_t)ranks);
    turns.position = g_new(int, (size_t)ranks);
    turns.pollers = g_new0(Poller, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++) {
        turns.position[rank] = !has_flushes ? rank : rank % 2 == 1 ? rank / 2 : ranks / 2 + rank / 2;
        turns.order[turns.position[rank]] = rank;
    }
    stacks_start_threads(serve);
}

void turns_run_team(void (*work)(void *), void *data)
{
    if (turns.order == NULL)
        start_threads();
    turns.work = work;
    turns.data = data;
    stacks_share_above((uintptr_t)__builtin_frame_address(0));
    set_all_ready();
    hand_to(&observer.threads[turns.order[0]]);
    take_part();
    stacks_share_above(0);
}

void turns_barrier(uintptr_t code)
{
    stop_at(THREAD_AT_BARRIER, "at this barrier", code);
}

void turns_yield(void)
{
    if (!observer.compares || observer.running->unyielding > 0 || turns.stopped + turns.waiting + 1 == observer.ranks)
        return;
    segment_close();
    hand_to(next_ready());
}

void turns_wait(const void *awaited, const char *what, uintptr_t code)
{
    Thread *own = observer.running;
    segment_close();
    own->state = THREAD_WAITING;
    own->awaited = awaited;
    own->waits_for = what;
    own->waits_at = code;
    turns.waiting++;
    if (!observer.compares)
        findings_deadlock();
    hand_to(next_ready());
}

void turns_wake(const void *awaited)
{
    for (int rank = 0; turns.waiting > 0 && rank < observer.ranks; rank++) {
        Thread *thread = &observer.threads[rank];
        if (thread->state == THREAD_WAITING && thread->awaited == awaited) {
            thread->state = THREAD_READY;
            turns.waiting--;
        }
    }
}

static bool is_repeat(Poller *poller, uintptr_t what)
{
    bool is_known = false;
    for (int i = 0; i < REMEMBERED_POLLS; i++)
        is_known |= poller->recent[i] == what;
    if (!is_known)
        poller->recent[poller->count % REMEMBERED_POLLS] = what;
    return is_known;
}

/* A loop that only glances at a flag as it works looks like a wait too, so a thread's patience grows with each yield.
 * One that comes back to a lock or a counter for more work yields too, so that all get some: at once, and then
 * ever more seldom. */
void turns_poll(uintptr_t what, uintptr_t code)
{
    if (!observer.is_parallel)
        return;
    Thread *own = observer.running;
    Poller *poller = &turns.pollers[own->rank];
    const uint64_t now = segment_clock();
    if (poller->stretch != observer.stretches)
        *poller = (Poller){.stretch = observer.stretches, .turn_start = own->stretch_start};
    const bool has_written = poller->writes != counters.writes;
    const bool repeats = is_repeat(poller, what);
    const bool is_idle = repeats && !has_written;
    turns.idle_polls = is_idle && now - poller->clock <= OPERATIONS_IN_A_SPIN
                           ? turns.idle_polls + (what == code ? POLLS_IN_A_FLUSH : 1)
                           : 0;
    poller->clock = own->clock;
    poller->repeats = has_written ? 0 : poller->repeats + is_idle;
    poller->patience = has_written ? FIRST_PATIENCE : MAX(poller->patience, FIRST_PATIENCE);
    own->waits_for = "in this loop, and no rank writes anything";
    own->waits_at = code;
    if (turns.idle_polls > MAX_IDLE_POLLS)
        findings_deadlock();
    if (++poller->count % POLLS_PER_TURN == 0 || poller->repeats >= poller->patience ||
        (repeats && has_written && now - poller->turn_start > (now - own->stretch_start) / TURNS_PER_ELAPSED)) {
        poller->turn_start = now;
        poller->patience = MIN(2 * poller->patience, POLLS_PER_TURN);
        poller->repeats = 0;
        const uint64_t writes = counters.writes;
        turns_yield();
        turns.idle_polls = counters.writes == writes ? turns.idle_polls : 0;
    }
    poller->writes = counters.writes;
}

void turns_look_at(const volatile void *address, uintptr_t code)
{
    IN_OBSERVER;
    if (was_in_program)
        turns_poll((uintptr_t)address, code);
}

void turns_abandon(void)
{
    segment_close_last();
    stretch_end(0);
}
