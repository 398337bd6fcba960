/*
 * Keeps the ranks of one process, each with its own copy of what it writes or receives, within the machine's memory.
 * What one rank shows that all will need is refused at once; anything else when the memory is really taken.
 */
#pragma once

#include "model/eval/fault.h"
#include "model/eval/instance.h"

typedef struct {
    const Instance *instance;
    size_t limit;      /* 0 if there is none to watch */
    size_t replicated; /* what rank 0 has taken in work that every rank does */
} MemoryBudget;

MemoryBudget memory_budget_for(const Instance *instance);

/* This process's own pages, without those of shared images. */
size_t memory_in_use(void);
size_t memory_gained_since(size_t in_use);

/* False, after setting `fault`, if the ranks together can't have so many bytes. */
bool memory_budget_allows(const MemoryBudget *budget, double bytes, const Phase *phase, Fault *fault);
