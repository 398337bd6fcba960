/* Threads run one at a time, in a fixed order, so that runs repeat. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

/* For rank 0. Every thread runs `work`; returns when all have. The region has begun. */
void turns_run_team(void (*work)(void *), void *data);

void turns_barrier(uintptr_t code);

/* Lets the others run, if any can. */
void turns_yield(void);

/* Sleeps until turns_wake names `awaited`. `what` completes "rank 1 waits ...". */
void turns_wait(const void *awaited, const char *what, uintptr_t code);
void turns_wake(const void *awaited);

/* The thread looks at something that another might change. If it does so over and over, it yields. For a
 * `flush` or a sleep, `what` is its code. */
void turns_poll(uintptr_t what, uintptr_t code);

/* The same from a hook, which a thread that is no rank's may call too. */
void turns_look_at(const volatile void *address, uintptr_t code);

/* For a program that exits within a region: ends the stretch where it stands. */
void turns_abandon(void);
