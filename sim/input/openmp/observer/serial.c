#include "sim/input/openmp/observer/serial.h"

#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/shadow.h"
#include "sim/input/openmp/observer/sites.h"

/* Less than this, if it needs nothing, is no step of its own. */
enum { OPERATIONS_WORTH_A_STEP = 2000 };

/* Returns the first address that may have to be fetched, or 0. */
static uintptr_t add_part(const GPtrArray *all, bool written, PartRole role)
{
    g_autoptr(GArray) runs = run_list_new();
    for (guint i = 0; i < all->len; i++) {
        const Marks *marks = all->pdata[i];
        if (extents_any_distributed(marks->block->base, marks->block->base + BLOCK_BYTES))
            run_list_add_bits(runs, marks->block->base, written ? marks->written : marks->read, 0);
    }
    uintptr_t first = 0;
    for (guint i = 0; i < runs->len; i++) {
        const uintptr_t address = extents_add_distributed(0, role, STREAM_ALL_RANKS, *run_list_at(runs, i));
        first = first != 0 ? first : address;
    }
    return first;
}

static ShortCode reader_of(uintptr_t address)
{
    const Block *block = shadow_block(address);
    const Marks *plain = block->marks[false];
    const Marks *marks = plain != NULL && bits_have(&plain->read, address % BLOCK_BYTES) ? plain : block->marks[true];
    return code_at(&marks->read_by, address % BLOCK_BYTES);
}

/* One in the program's own source, if a few samples show any. */
static ShortCode typical_code(const GPtrArray *all)
{
    enum { SAMPLES = 4 };
    for (guint i = 0; i < MIN(all->len, SAMPLES); i++) {
        const ShortCode code = marks_some_code(all->pdata[(all->len / 2 + i * all->len / SAMPLES) % all->len]);
        if (code != 0 && sites_is_own(code))
            return code;
    }
    return 0;
}

void serial_fold(void)
{
    const GPtrArray *all = shadow_marks();
    const uint64_t operations = observer.running->clock - observer.running->segment_start;
    const uintptr_t fetched = add_part(all, false, PART_READ);
    const bool is_step = fetched != 0 || operations >= OPERATIONS_WORTH_A_STEP;
    add_part(all, true, is_step ? PART_REPLICATED : PART_FRESH);
    const StreamWork work = observer.running->work;
    observer.running->work = (StreamWork){0};
    if (!is_step) {
        steps_carry(work);
        return;
    }
    const guint site = sites_of_access(fetched != 0 ? reader_of(fetched) : typical_code(all));
    steps_send(site, STEP_OF_SERIAL_CODE, &work);
}
