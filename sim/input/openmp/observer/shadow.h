/* What the running thread has touched in its open segment. */
#pragma once

#include "sim/input/openmp/observer/bits.h"
#include "sim/input/openmp/observer/observer.h"

/* The low half of a code address, which modules_widen makes whole again; 0 for none. */
typedef uint32_t ShortCode;

enum { BYTES_PER_CODE = 4, CODES_PER_BLOCK = BLOCK_BYTES / BYTES_PER_CODE };

typedef struct Block Block;

typedef struct {
    Bits read; /* before the segment wrote it */
    Bits written;
    ShortCode read_by[CODES_PER_BLOCK], written_by[CODES_PER_BLOCK]; /* the first access of each kind */
    Block *block;
    bool is_atomic;
} Marks;

/* One for each block that was ever touched. */
struct Block {
    uintptr_t base;
    Marks *marks[2];         /* by whether the accesses are atomic; NULL if the segment has none */
    struct Record *records;  /* of the stretch, newest first */
    struct Summary *summary; /* of those, once there are two */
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
