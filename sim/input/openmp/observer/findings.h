/* Tells regsim what is wrong with the program, each thing once. */
#pragma once

#include "sim/input/openmp/observer/shadow.h"

typedef struct {
    int rank;
    ShortCode code;
    bool is_write;
} Toucher;

typedef struct {
    uintptr_t address;
    Toucher earlier, later;
} Conflict;

void findings_race(Conflict conflict);

/* Only the order in which the ranks happened to make `update`, under a lock, keeps it from being a race. */
void findings_lucky_order(Conflict conflict, ShortCode update);

void findings_flag(const char *name, uintptr_t waits_at);

/* No thread can go on. */
_Noreturn void findings_deadlock(void);

/* Something that the reader should know; or with `is_blinding`, a reason why the run can't be called ok. */
void findings_note(bool is_blinding, const char *format, ...) G_GNUC_PRINTF(2, 3);
