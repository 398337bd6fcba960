/*
 * A flag is told from a race by evidence: a rank read the same bytes between flushes, twice and without writing, until
 * another rank wrote one of them. The same member of each element of that variable is a flag from then on. To give the
 * evidence a chance, a rank that writes after a flush first lets the others run up to their waits. Where the
 * writer still comes first, the read must be the condition of a loop that flushes.
 */
#include "sim/input/openmp/observer/flags.h"

#include "model/support/digest.h"
#include "sim/input/openmp/observer/directives.h"
#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/history.h"
#include "sim/input/openmp/observer/names.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/segment.h"
#include "sim/input/openmp/observer/turns.h"

enum { COURTESIES_PER_STRETCH = 16, MAX_BLOCKS_IN_A_SPIN = 16 };

/* `size` bytes in every `period` from `first`. */
typedef struct {
    uintptr_t first, end;
    size_t size, period;
} FlagArray;

typedef struct {
    uint64_t stretch;
    guint64 digest; /* of what it read before its last flush; 0 if it wrote */
    GArray *spun_on;
    uintptr_t spins_at;
    int courtesies;
    bool has_just_flushed;
} Flusher;

static GArray *arrays;
static Flusher *flushers; /* by rank; NULL until there is a flush */

static Flusher *flusher_of(int rank)
{
    Flusher *flusher = &flushers[rank];
    if (flusher->spun_on == NULL || flusher->stretch != observer.stretches)
        *flusher =
            (Flusher){.stretch = observer.stretches,
                      .spun_on = flusher->spun_on != NULL ? g_array_set_size(flusher->spun_on, 0) : run_list_new()};
    return flusher;
}

static guint64 digest_of_reads(const GPtrArray *all)
{
    guint64 digest = 0;
    for (guint i = 0; i < all->len; i++) {
        const Marks *marks = all->pdata[i];
        if (bits_any(marks->written) || i == MAX_BLOCKS_IN_A_SPIN)
            return 0;
        digest = digest_bytes(digest ^ marks->block->base, &marks->read, sizeof marks->read);
    }
    return digest;
}

void flags_note_flush(uintptr_t code)
{
    if (flushers == NULL)
        flushers = g_new0(Flusher, (size_t)observer.ranks);
    Flusher *own = flusher_of(observer.running->rank);
    const GPtrArray *all = shadow_marks();
    const guint64 digest = digest_of_reads(all);
    own->has_just_flushed = own->courtesies < COURTESIES_PER_STRETCH;
    if (all->len == 0)
        return;
    g_array_set_size(own->spun_on, 0);
    for (guint i = 0; digest != 0 && digest == own->digest && i < all->len; i++) {
        const Marks *marks = all->pdata[i];
        run_list_add_bits(own->spun_on, marks->block->base, marks->read, 0);
    }
    own->digest = digest;
    own->spins_at = code;
}

static void add_flags(uintptr_t address, size_t size, uintptr_t waits_at)
{
    const NamedMemory named = names_find(address);
    const size_t period = named.element_size >= size ? named.element_size : size;
    const bool is_whole = named.end > named.start;
    const FlagArray array = {is_whole ? named.start + (address - named.start) % period : address,
                             is_whole ? named.end : address + size, size, period};
    if (arrays == NULL)
        arrays = g_array_new(FALSE, FALSE, sizeof(FlagArray));
    g_array_append_val(arrays, array);
    findings_flag(named.name, waits_at);
}

void flags_recognise(int reader, const Marks *marks, Bits bits)
{
    const Flusher *waiter = flushers != NULL ? flusher_of(reader) : NULL;
    const uintptr_t base = marks->block->base;
    for (guint i = 0; waiter != NULL && i < waiter->spun_on->len; i++) {
        const AddressRun *run = run_list_at(waiter->spun_on, i);
        const Bits ending = bits_without(bits_and(bits, bits_of_range(base, run->start, run->end)), flags_in(base));
        const unsigned first = bits_next(&ending, 0, true);
        if (first < BLOCK_BYTES)
            add_flags(base + first, MIN(bits_next(&ending, first, false) - first, sizeof(int64_t)), waiter->spins_at);
    }
}

static bool is_wait(ShortCode code)
{
    static GHashTable *known;
    gpointer answer = NULL;
    if (known == NULL)
        known = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_lookup_extended(known, GUINT_TO_POINTER(code), NULL, &answer))
        g_hash_table_insert(known, GUINT_TO_POINTER(code),
                            answer = GINT_TO_POINTER(directive_flushes_in_loop(modules_widen(code))));
    return answer != NULL;
}

void flags_recognise_late(Stamp writer, const Marks *marks, Bits bits)
{
    const uintptr_t base = marks->block->base;
    for (unsigned first = bits_next(&bits, 0, true); flushers != NULL && first < BLOCK_BYTES;) {
        const unsigned end = MIN(bits_next(&bits, first, false), first + sizeof(int64_t));
        const ShortCode code = code_at(&marks->read_by, first);
        if (is_wait(code)) {
            add_flags(base + first, end - first, modules_widen(code));
            ordering_learn(writer);
            return;
        }
        first = bits_next(&bits, end, true);
    }
}

static const FlagArray *array_meeting(uintptr_t start, uintptr_t end, guint *from)
{
    while (arrays != NULL && *from < arrays->len) {
        const FlagArray *array = &g_array_index(arrays, FlagArray, (*from)++);
        if (array->first < end && array->end > start)
            return array;
    }
    return NULL;
}

Bits flags_in(uintptr_t base)
{
    Bits bits = {{0}};
    guint next = 0;
    for (const FlagArray *array; (array = array_meeting(base, base + BLOCK_BYTES, &next)) != NULL;) {
        const size_t length = array->size == array->period ? array->end - array->first : array->size;
        const size_t period = MAX(array->period, length);
        uintptr_t at = array->first + (base > array->first ? (base - array->first) / period * period : 0);
        for (; at < MIN(array->end, base + BLOCK_BYTES); at += period)
            bits = bits_or(bits, bits_of_range(base, at, at + length));
    }
    return bits;
}

bool flags_watch(uintptr_t base)
{
    guint next = 0;
    return flushers != NULL && (flusher_of(observer.running->rank)->has_just_flushed ||
                                array_meeting(base, base + BLOCK_BYTES, &next) != NULL);
}

static bool is_flag(uintptr_t address)
{
    guint next = 0;
    for (const FlagArray *array; (array = array_meeting(address, address + 1, &next)) != NULL;)
        if ((address - array->first) % array->period < array->size)
            return true;
    return false;
}

bool flags_access(uintptr_t address, size_t size, bool is_write, uintptr_t code)
{
    Flusher *own = flusher_of(observer.running->rank);
    if (own->has_just_flushed && (is_write || shadow_marks()->len > MAX_BLOCKS_IN_A_SPIN)) {
        own->has_just_flushed = false;
        own->courtesies++;
        if (is_write && !is_flag(address))
            turns_yield();
    }
    if (size > sizeof(int64_t) || !is_flag(address))
        return false;
    if (is_write) {
        shadow_mark(address, size, true, false, code);
        segment_close();
    } else {
        ordering_acquire(history_last_write(address));
    }
    return true;
}

void flags_forget(uintptr_t start, uintptr_t end)
{
    guint next = 0;
    while (array_meeting(start, end, &next) != NULL)
        g_array_remove_index(arrays, --next);
}
