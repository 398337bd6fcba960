/*
 * Each block has a list of records, newest first. A closing segment is compared with those of other ranks that touch
 * the same bytes, with a write on one side:
 *
 * - Under a common lock, or both atomic, they don't race. Bytes that both write are a reduction.
 * - If the record is ordered before the segment, what it wrote and the segment reads is a hand-over.
 * - Otherwise it is a race.
 *
 * Taking a lock orders nothing by itself, since the ranks might as well have come in another order. Only a rank that
 * reads under a lock what another wrote under it is ordered after that write. This is the idea of Kini, Mathur and
 * Viswanathan's weak causal precedence, and finds races that the one fixed order of turns would hide.
 */
#include "sim/input/openmp/observer/history.h"

#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/flags.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/stacks.h"

const char history_atomic_lock;

typedef struct {
    guint tidy_reads;      /* the length of its list when that was last normalised */
    ShortCode lucky_order; /* an update under a lock that ordered it after another rank; or 0 */
} RankHistory;

static struct {
    StretchOutcome outcome;
    RankHistory *ranks;
    guint largest;
} history;

/* The segment that is being folded. */
typedef struct {
    Stamp start, end;
    const LockSet *guard;
    bool is_atomic, is_first, is_last;
} ClosingSegment;

void history_begin(void)
{
    StretchOutcome *outcome = &history.outcome;
    const size_t ranks = (size_t)observer.ranks;
    if (history.ranks == NULL) {
        history.ranks = g_new(RankHistory, ranks);
        *outcome = (StretchOutcome){.read = g_new(GArray *, ranks),
                                    .written = g_new(GArray *, ranks),
                                    .reduced = run_list_new(),
                                    .handovers = g_array_new(FALSE, FALSE, sizeof(Handover))};
        for (size_t rank = 0; rank < ranks; rank++) {
            outcome->read[rank] = run_list_new();
            outcome->written[rank] = run_list_new();
        }
    }
    for (size_t rank = 0; rank < ranks; rank++) {
        history.ranks[rank] = (RankHistory){0};
        outcome->read[rank]->len = outcome->written[rank]->len = 0;
    }
    outcome->reduced->len = outcome->handovers->len = 0;
    outcome->typical = 0;
    history.largest = 0;
}

static ShortCode code_of(const Marks *marks, unsigned byte, bool is_write)
{
    return code_at(is_write ? &marks->written_by : &marks->read_by, byte);
}

static void learn_from_locks(const Marks *marks, const ClosingSegment *segment)
{
    for (const BlockRecord *record = marks->block->records; record != NULL; record = record->older) {
        if (ordering_knows(record->stamp) || !guards_meet(record->guard, segment->guard))
            continue;
        const Bits seen = bits_and(record->written, marks->read);
        const Bits updated = bits_and(seen, marks->written);
        if (bits_any(seen))
            ordering_learn(record->stamp);
        if (bits_any(updated))
            history.ranks[segment->end.rank].lucky_order = code_of(marks, bits_next(&updated, 0, true), true);
    }
}

static void add_handovers(const BlockRecord *record, const ClosingSegment *segment, uintptr_t base, Bits bits)
{
    GArray *handovers = history.outcome.handovers;
    for (unsigned start = bits_next(&bits, 0, true); start < BLOCK_BYTES;) {
        const unsigned end = bits_next(&bits, start, false);
        g_array_append_vals(handovers, &(Handover){record->stamp, segment->start, base + start, base + end}, 1);
        start = bits_next(&bits, end, true);
    }
}

static Conflict conflict_at(const Marks *marks, const ClosingSegment *segment, const BlockRecord *record, unsigned byte)
{
    const bool was_written = bits_have(&record->written, byte);
    const bool is_written = bits_have(&marks->written, byte);
    return (Conflict){marks->block->base + byte,
                      {record->stamp.rank, record_code(record, byte, was_written), was_written},
                      {segment->end.rank, code_of(marks, byte, is_written), is_written}};
}

static Bits conflicting(const Marks *marks, Bits read, Bits written)
{
    return bits_or(bits_and(marks->written, bits_or(read, written)), bits_and(marks->read, written));
}

/* With a record of another rank. `wanted` is what the segment reads and no newer record has supplied. */
static void compare(const Marks *marks, const ClosingSegment *segment, const BlockRecord *record, Bits wanted)
{
    const uintptr_t base = marks->block->base;
    Bits bits = conflicting(marks, record->read, record->written);
    if (!bits_any(bits))
        return;
    const bool are_atomic = segment->is_atomic && record->is_atomic;
    const bool are_guarded = are_atomic || guards_meet(segment->guard, record->guard);
    if (!are_guarded && !ordering_knows(record->stamp)) {
        flags_recognise(record->stamp.rank, marks, bits_and(bits, marks->written));
        flags_recognise_late(record->stamp, marks,
                             bits_without(bits_and(marks->read, record->written), flags_in(base)));
    }
    const bool are_ordered = ordering_knows(record->stamp);
    bits = bits_without(bits, flags_in(base));
    if (!bits_any(bits))
        return;

    Summary *summary = marks->block->summary;
    if (are_guarded || !are_ordered)
        summary->reduced = bits_or(summary->reduced, bits_and(bits, bits_and(marks->written, record->written)));
    if (are_ordered && !are_atomic)
        add_handovers(record, segment, base,
                      bits_without(bits_and(bits_and(bits, wanted), record->written), summary->reduced));
    const ShortCode lucky_order = history.ranks[segment->end.rank].lucky_order;
    if (are_guarded || (are_ordered && lucky_order == 0))
        return;
    Conflict last = {0};
    for (unsigned byte = bits_next(&bits, 0, true); byte < BLOCK_BYTES;
         byte = bits_next(&bits, byte + BYTES_PER_CODE, true)) {
        const Conflict conflict = conflict_at(marks, segment, record, byte);
        if (conflict.earlier.code == last.earlier.code && conflict.later.code == last.later.code)
            continue;
        if (are_ordered)
            findings_lucky_order(conflict, lucky_order);
        else
            findings_race(conflict);
        last = conflict;
    }
}

/* Whatever would race with those bytes of the record races with the segment too. */
static void supersede(const Marks *marks, const ClosingSegment *segment, BlockRecord *record)
{
    if ((segment->guard != NULL && segment->guard != record->guard) || (segment->is_atomic && !record->is_atomic) ||
        !ordering_knows(record->stamp))
        return;
    record->written = bits_without(record->written, marks->written);
    record->read = bits_without(record->read, marks->written);
    if (record->stamp.rank == segment->end.rank)
        record->read = bits_without(record->read, marks->read);
}

static void walk_records(const Marks *marks, const ClosingSegment *segment)
{
    Bits wanted = marks->read;
    for (BlockRecord **link = &marks->block->records; *link != NULL;) {
        BlockRecord *record = *link;
        if (record->stamp.rank != segment->end.rank)
            compare(marks, segment, record, wanted);
        else
            wanted = bits_without(wanted, record->read);
        wanted = bits_without(wanted, record->written);
        supersede(marks, segment, record);
        if (bits_any(bits_or(record->read, record->written)))
            link = &record->older;
        else
            record_remove(link);
    }
}

static bool may_conflict(const Marks *marks, const ClosingSegment *segment, const Summary *summary)
{
    const Bits with_atomics = conflicting(marks, summary->read[true], summary->written[true]);
    return bits_any(conflicting(marks, summary->read[false], summary->written[false])) ||
           bits_any(segment->is_atomic ? bits_without(with_atomics, summary->reduced) : with_atomics);
}

static void fold_block(Marks *marks, const ClosingSegment *segment)
{
    Block *block = marks->block;
    Bits from_before = marks->read;
    bool adds_nothing = false;
    if (block->records != NULL) {
        Summary *summary = records_summary(block);
        from_before = bits_without(from_before, bits_or(summary->written[false], summary->written[true]));
        if (!segment->is_first || may_conflict(marks, segment, summary))
            walk_records(marks, segment);
        /* Nothing can be ordered after a last segment, so one reader of a byte stands for them all. */
        if (segment->is_last && segment->guard == NULL && !segment->is_atomic) {
            adds_nothing = !bits_any(bits_or(marks->written, bits_without(marks->read, summary->read_last)));
            summary->read_last = bits_or(summary->read_last, marks->read);
        }
    }
    run_list_add_bits(history.outcome.read[segment->end.rank], block->base, from_before, 0);
    if (!adds_nothing)
        record_add(marks, segment->end, segment->guard, segment->is_atomic);
}

static void note_typical(const GPtrArray *all)
{
    for (guint pass = 0; pass < 2 && all->len > history.largest; pass++) {
        for (guint i = 0; i < all->len; i++) {
            const Marks *marks = all->pdata[(all->len / 2 + i) % all->len];
            if (stacks_owner(marks->block->base) == NULL && (pass > 0 || bits_any(marks->written))) {
                history.outcome.typical = marks_some_code(marks);
                history.largest = all->len;
                return;
            }
        }
    }
}

void history_fold(bool is_last)
{
    enum { SHORT_LIST = 1024 };
    const Thread *thread = observer.running;
    const GPtrArray *all = shadow_marks();
    const bool holds_atomic_lock = thread->guard != NULL && thread->guard->lock == &history_atomic_lock;
    ClosingSegment segment = {.start = {thread->rank, thread->segment_start},
                              .end = {thread->rank, thread->clock},
                              .guard = holds_atomic_lock ? thread->guard->rest : thread->guard,
                              .is_first = thread->segment_start == thread->stretch_start,
                              .is_last = is_last};
    note_typical(all);
    for (guint i = 0; segment.guard != NULL && i < all->len; i++)
        learn_from_locks(all->pdata[i], &segment);
    for (guint i = 0; i < all->len; i++) {
        Marks *marks = all->pdata[i];
        segment.is_atomic = marks->is_atomic || holds_atomic_lock;
        fold_block(marks, &segment);
    }
    GArray *read = history.outcome.read[thread->rank];
    if (read->len > 2 * history.ranks[thread->rank].tidy_reads + SHORT_LIST) {
        run_list_normalise(read);
        history.ranks[thread->rank].tidy_reads = read->len;
    }
}

Stamp history_last_write(uintptr_t address)
{
    for (const BlockRecord *record = shadow_block(address)->records; record != NULL; record = record->older)
        if (bits_have(&record->written, address % BLOCK_BYTES))
            return record->stamp;
    return (Stamp){0};
}

void history_erase(Block *block, Bits bits)
{
    shadow_erase(block, bits);
    for (BlockRecord **link = &block->records; *link != NULL;) {
        BlockRecord *record = *link;
        record->read = bits_without(record->read, bits);
        record->written = bits_without(record->written, bits);
        if (bits_any(bits_or(record->read, record->written)))
            link = &record->older;
        else
            record_remove(link);
    }
    if (block->summary != NULL) {
        block->summary->read_last = bits_without(block->summary->read_last, bits);
        block->summary->reduced = bits_without(block->summary->reduced, bits);
    }
}

static void collect_writes(const Block *block, StretchOutcome *outcome)
{
    Bits settled = flags_in(block->base);
    if (block->summary != NULL) {
        run_list_add_bits(outcome->reduced, block->base, bits_without(block->summary->reduced, settled), 0);
        settled = bits_or(settled, block->summary->reduced);
    }
    for (const BlockRecord *record = block->records; record != NULL; record = record->older) {
        run_list_add_bits(outcome->written[record->stamp.rank], block->base, bits_without(record->written, settled),
                          outcome->handovers->len > 0 ? record->stamp.clock : 0);
        settled = bits_or(settled, record->written);
    }
}

StretchOutcome *history_end(void)
{
    StretchOutcome *outcome = &history.outcome;
    const GPtrArray *blocks = records_blocks();
    for (guint i = 0; i < blocks->len; i++) {
        collect_writes(blocks->pdata[i], outcome);
        records_clear(blocks->pdata[i]);
    }
    records_end_stretch();
    for (int rank = 0; rank < observer.ranks; rank++) {
        run_list_normalise(outcome->read[rank]);
        run_list_normalise(outcome->written[rank]);
    }
    run_list_normalise(outcome->reduced);
    return outcome;
}
