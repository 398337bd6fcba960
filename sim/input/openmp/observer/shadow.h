/* What the running thread has touched in its open segment. */
#pragma once

#include "sim/input/openmp/observer/bits.h"
#include "sim/input/openmp/observer/observer.h"

/* The low half of a code address, which modules_widen makes whole again; 0 for none. */
typedef uint32_t ShortCode;

enum { BYTES_PER_CODE = 4, CODES_PER_BLOCK = BLOCK_BYTES / BYTES_PER_CODE };

typedef struct Block Block;

/* Most blocks are touched by one instruction. Only once there is a second does each place get a code of its own. */
typedef struct {
    ShortCode only; /* 0 if there are several, or none */
    ShortCode *each;
} Codes;

typedef struct {
    Bits read; /* before the segment wrote it */
    Bits written;
    Codes read_by, written_by; /* the first access of each kind */
    Block *block;
    bool is_atomic;
} Marks;

static inline ShortCode code_at(const Codes *codes, unsigned byte)
{
    return codes->each != NULL ? codes->each[byte / BYTES_PER_CODE] : codes->only;
}

void codes_add(Codes *codes, size_t byte, size_t size, ShortCode code);
void codes_clear(Codes *codes);

/* With no call but at its end, so that the hooks need save no registers. */
static inline void codes_set(Codes *codes, size_t byte, size_t size, ShortCode code)
{
    if (G_LIKELY(codes->only == code))
        return;
    if (codes->each != NULL && size <= (size_t)2 * BYTES_PER_CODE && byte % BYTES_PER_CODE == 0)
        codes->each[byte / BYTES_PER_CODE] = codes->each[(byte + size - 1) / BYTES_PER_CODE] = code;
    else
        codes_add(codes, byte, size, code);
}

/* One for each block that was ever touched. */
struct Block {
    uintptr_t base;
    Marks *marks[2];             /* by whether the accesses are atomic; NULL if the segment has none */
    struct BlockRecord *records; /* of the stretch, newest first */
    struct Summary *summary;     /* of those, once there are two */
};

/* Blocks with marks, for the accesses that need nothing more. */
typedef struct {
    uintptr_t base;
    Marks *marks;
} ShadowSlot;

enum { SHADOW_SLOT_BITS = 15 };
extern ShadowSlot shadow_slots[1 << SHADOW_SLOT_BITS] __attribute__((visibility("hidden")));

static inline ShadowSlot *shadow_slot(uintptr_t address)
{
    return &shadow_slots[(uint32_t)(address / BLOCK_BYTES) * 0x9e3779b1U >> (32 - SHADOW_SLOT_BITS)];
}

Block *shadow_block(uintptr_t address);

/* Marks bytes that lie within one block. */
Marks *shadow_mark(uintptr_t address, size_t size, bool is_write, bool is_atomic, uintptr_t code);

/* Calls `visit` for each known block that meets start..end-1, with the bits of that range. */
void shadow_visit_range(uintptr_t start, uintptr_t end, void (*visit)(Block *block, Bits bits));
void shadow_erase(Block *block, Bits bits);

/* Marks, in the order of first touch. */
const GPtrArray *shadow_marks(void);
void shadow_clear(void);

/* Of some access among these, a write if there is one; else 0. */
ShortCode marks_some_code(const Marks *marks);
