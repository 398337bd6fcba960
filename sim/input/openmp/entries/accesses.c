/* The hooks for loads, stores and basic blocks. Nearly all of a run's time is spent here. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/openmp/observer/turns.h"

#include <string.h>

/* For up to 16 bytes. The comparison with the slot also fails for an address that is no multiple of the size. */
static inline __attribute__((always_inline)) void touch(uintptr_t address, unsigned size, bool is_write, uintptr_t code)
{
    ++*(is_write ? &counters.writes : &counters.reads);
    const ShadowSlot *slot = shadow_slot(address);
    if (G_UNLIKELY(slot->base != (address & ~(uintptr_t)(BLOCK_BYTES - size)))) {
        segment_access(address, size, is_write, code);
        return;
    }
    Marks *marks = slot->marks;
    const unsigned byte = address % BLOCK_BYTES;
    uint8_t *cells = &(is_write ? &marks->written : &marks->read)->cell[byte / 8];
    const uint8_t *written = &marks->written.cell[byte / 8];
    const unsigned mask = size >= 8 ? 0xff : ((1U << size) - 1) << byte % 8;
    if (((cells[0] | written[0]) & (size > 8 ? cells[1] | written[1] : 0xff) & mask) == mask)
        return;
    for (unsigned i = 0; i < (size + 7) / 8; i++)
        cells[i] |= (uint8_t)(is_write ? mask : mask & ~written[i]);
    codes_set(is_write ? &marks->written_by : &marks->read_by, byte, size, (ShortCode)code);
}

#define ACCESS_HOOKS(size)                                       \
    ENTRY(void, __tsan_read##size, const void *address)          \
    {                                                            \
        touch((uintptr_t)address, size, false, CALLER);          \
    }                                                            \
    ENTRY(void, __tsan_write##size, const void *address)         \
    {                                                            \
        touch((uintptr_t)address, size, true, CALLER);           \
    }                                                            \
    ENTRY(void, __tsan_volatile_read##size, const void *address) \
    {                                                            \
        turns_look_at(address, CALLER);                          \
        touch((uintptr_t)address, size, false, CALLER);          \
    }                                                            \
    ENTRY_ALIAS(__tsan_volatile_write##size, __tsan_write##size)

ACCESS_HOOKS(1);
ACCESS_HOOKS(2);
ACCESS_HOOKS(4);
ACCESS_HOOKS(8);
ACCESS_HOOKS(16);

ENTRY(void, __tsan_read_range, const void *start, size_t size)
{
    READS(start, size);
}

ENTRY(void, __tsan_write_range, const void *start, size_t size)
{
    WRITES(start, size);
}

/* A destructor stores the pointer that is there already, which races with nothing. */
ENTRY(void, __tsan_vptr_update, void *const *address, const void *table)
{
    if (*address != table)
        touch((uintptr_t)address, sizeof *address, true, CALLER);
}

ENTRY(void, __sanitizer_cov_trace_pc, void)
{
    if (G_UNLIKELY(--counters.blocks_left <= 0))
        segment_expire();
}

ENTRY(void, __tsan_init, void)
{
}
ENTRY_ALIAS(__tsan_call_operands, __tsan_init); /* PLUGIN_MARK */

/* The plugin calls this before an intrinsic whose accesses it can't tell. */
ENTRY(void, __tsan_unknown_access, void)
{
    static bool is_noted[2];
    IN_OBSERVER;
    if (was_in_program && !is_noted[observer.is_parallel]) {
        const CodeLine line = sites_line_of(CALLER);
        is_noted[observer.is_parallel] = true;
        findings_note(observer.is_parallel, "what the intrinsic at %s:%d reads or writes is not seen", line.file ?: "?",
                      line.line);
    }
}
