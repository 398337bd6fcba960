/* What one closed segment did to one block, kept until its stretch ends. */
#pragma once

#include "sim/input/openmp/observer/shadow.h"

/* A set of locks. Equal sets that were taken in one order are one object. */
struct LockSet {
    const void *lock;
    bool is_shared; /* held as one of its readers */
    const LockSet *rest;
};

typedef struct BlockRecord {
    struct BlockRecord *older;
    Stamp stamp;
    const LockSet *guard;
    bool is_atomic;
    Bits read, written; /* less what later segments have made irrelevant */
    Codes read_by, written_by;
} BlockRecord;

/* Unions over a block's records, which spare most segments a walk through them. */
typedef struct Summary {
    Bits read[2], written[2]; /* by whether atomic */
    Bits read_last;           /* by unguarded segments that no other follows on their rank */
    Bits reduced;             /* written by several ranks, in no order that the program fixes */
} Summary;

/* Adds the newest record of the marks' block, and takes their codes. */
void record_add(Marks *marks, Stamp stamp, const LockSet *guard, bool is_atomic);

/* Takes the record that `link` points at out of its list. */
void record_remove(BlockRecord **link);

ShortCode record_code(const BlockRecord *record, unsigned byte, bool is_write);

/* Of a block that has records. */
Summary *records_summary(Block *block);

/* The blocks that have had records in this stretch. One may come twice. */
const GPtrArray *records_blocks(void);
void records_clear(Block *block);
void records_end_stretch(void);

/* Whether some lock keeps their holders apart. */
bool guards_meet(const LockSet *a, const LockSet *b);
