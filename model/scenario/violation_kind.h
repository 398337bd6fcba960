/* The kinds of violation, which scenarios name in `expect violation`. */
#pragma once

typedef enum {
    VIOLATION_STALE_READ,
    VIOLATION_UNDECLARED_WRITE,
    VIOLATION_BAD_MERGE,
    VIOLATION_RACE,
    VIOLATION_OUT_OF_BOUNDS,
    VIOLATION_BAD_PARTITION,
    VIOLATION_WRONG_VALUE,
    VIOLATION_DEADLOCK,
    VIOLATION_RANK_FAILED,
    VIOLATION_EXPECTATION,
    VIOLATION_UNSET_READ,
    VIOLATION_KIND_COUNT
} ViolationKind;

static inline const char *violation_kind_name(ViolationKind kind)
{
    static const char *const names[VIOLATION_KIND_COUNT] = {
        "stale-read",  "undeclared-write", "bad-merge",   "race",        "out-of-bounds", "bad-partition",
        "wrong-value", "deadlock",         "rank-failed", "expectation", "unset-read",
    };
    return names[kind];
}
