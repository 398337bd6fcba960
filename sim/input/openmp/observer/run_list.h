/* Lists of runs of addresses. */
#pragma once

#include "sim/input/openmp/observer/bits.h"

#include <glib.h>

typedef struct {
    uintptr_t start, end; /* the end is left out */
    uint64_t clock;       /* runs join only if this is equal */
} AddressRun;

GArray *run_list_new(void);

/* In any order. */
void run_list_add_bits(GArray *runs, uintptr_t base, Bits bits, uint64_t clock);

/* Sorts them, and joins those that touch. */
void run_list_normalise(GArray *runs);

/* Of a normalised list: the position of the first run that ends after `address`. */
guint run_list_find(const GArray *runs, uintptr_t address);

/* Appends to `rest` the parts of `run` that are not in the normalised list `excluded`. */
void run_list_add_outside(GArray *rest, AddressRun run, const GArray *excluded);

static inline AddressRun *run_list_at(const GArray *runs, guint i)
{
    return &g_array_index(runs, AddressRun, i);
}
