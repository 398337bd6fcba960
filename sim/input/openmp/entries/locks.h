/* A lock is known by an address, and its state is kept apart from the program's memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FOR_A_LOCK "for this lock"

/* Returns its depth; 0 if it is busy and `what` is NULL. Else that says what the thread waits for. */
int lock_take(const void *address, bool nests, const char *what, uintptr_t code);
/* For a lock just taken: its holder is only a reader, whom it doesn't keep apart from other readers. */
void lock_share(const void *address);
void lock_release(const void *address);

/* Releases it, and orders all who take it later after this. */
void lock_pass_on(const void *address);
