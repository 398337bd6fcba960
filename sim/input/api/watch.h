/*
 * Finds the elements that a program changes in one array. Pages are kept read-only until their first write, which saves
 * a copy, so the cost follows what is written and not the array's size.
 */
#pragma once

#include "model/element/element.h"

typedef struct Watch Watch;

/* Once, after SimGrid has set its own signal handlers. */
void watch_catch_faults(void);

/* Unless it `protects`, it sees only the elements that are opened. */
Watch *watch_new(void *base, int64_t elements, ElementType type, bool protects);
void watch_free(Watch *watch);

bool watch_protects(const Watch *watch);

/* Copies these elements at once. Only then can a system call, such as read(), write to them. */
void watch_open(Watch *watch, int64_t first, int64_t last);

/* Appends the ends (int64_t) of the runs of elements that have changed since the last call of either. */
void watch_collect(Watch *watch, GArray *ends);
void watch_forget_changes(Watch *watch);
