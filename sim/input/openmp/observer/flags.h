/*
 * Plain variables that ranks wait on with `flush`. To write one is to release, and to read one to acquire. Their own
 * bytes neither race nor count as traffic.
 */
#pragma once

#include "sim/input/openmp/observer/shadow.h"

/* At a `flush`, before its segment closes. */
void flags_note_flush(uintptr_t code);

/* `bits` of the marks are writes to what `reader` has read, in no order. If it spins on them, they become flags. */
void flags_recognise(int reader, const Marks *marks, Bits bits);

/* `bits` of the marks are reads of what `writer` wrote, in no order. If they are a wait, they become flags. */
void flags_recognise_late(Stamp writer, const Marks *marks, Bits bits);

Bits flags_in(uintptr_t base);

/* Whether accesses to the block must go through flags_access, which returns true if it has dealt with one. */
bool flags_watch(uintptr_t base);
bool flags_access(uintptr_t address, size_t size, bool is_write, uintptr_t code);

void flags_forget(uintptr_t start, uintptr_t end);
