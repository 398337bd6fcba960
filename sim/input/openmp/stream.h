/*
 * What an observed OpenMP program tells regsim, over a pipe. Each message is a header and a serialised GVariant of its
 * kind's type. Sites and arrays are numbered from 0 in the order of their messages, which come before any use.
 */
#pragma once

#include <stdint.h>

/* The program finds "RANKS DESCRIPTOR" there. */
#define STREAM_VARIABLE "REGSIM_OBSERVE"
#define OBSERVER_FOLDER "lib/regsim"
#define OBSERVER_LIBRARY "libregsim-omp.so"

#define ENTRY_POINT_PATTERN "(?:GOMP|GOACC|omp|acc|__kmpc|__tsan)_\\w+"
#define MISSING_ENTRY_POINT "the program calls %s, which regsim's OpenMP runtime lacks"

typedef enum {
    MESSAGE_START,  /* the library's version */
    MESSAGE_SITE,   /* file, line, text */
    MESSAGE_ARRAY,  /* name, site, and the extents of all its dimensions but the slowest; the last counts bytes */
    MESSAGE_REGION, /* site: a parallel region begins, and lasts until the next serial step or region */
    MESSAGE_STEP,   /* site, StepKind, each rank's StreamWork (or one for all); array, role and StreamRuns */
    MESSAGE_RACE, /* array, element, its StreamSubscripts, and for the earlier and later access: site, rank, is write */
    MESSAGE_WARNING,  /* site, text */
    MESSAGE_NOTE,     /* text */
    MESSAGE_BLIND,    /* why the run can't be called ok */
    MESSAGE_CRASH,    /* site, text; for all that ends a run with no verdict */
    MESSAGE_DEADLOCK, /* for some of the ranks: rank, site, what it does */
    MESSAGE_END       /* the rank that ends the program */
} MessageKind;

static inline const char *message_type(MessageKind kind)
{
    static const char *const types[] = {
        [MESSAGE_START] = "s",
        [MESSAGE_SITE] = "(sis)",
        [MESSAGE_ARRAY] = "(suax)",
        [MESSAGE_REGION] = "u",
        [MESSAGE_STEP] = "(uua(ddddd)a(uua(xxx)))",
        [MESSAGE_RACE] = "(ssa(xxx)(uib)(uib))",
        [MESSAGE_WARNING] = "(us)",
        [MESSAGE_NOTE] = "s",
        [MESSAGE_BLIND] = "s",
        [MESSAGE_CRASH] = "(us)",
        [MESSAGE_DEADLOCK] = "a(ius)",
        [MESSAGE_END] = "i",
    };
    return types[kind];
}

typedef struct {
    uint64_t kind, size;
} MessageHeader;

typedef enum {
    STEP_OF_SERIAL_CODE,
    STEP_OF_STRETCH,
    STEP_OF_LATER_ROUND /* of a stretch in which ranks hand data over */
} StepKind;

/* What a step does to some bytes of an array, in the order in which that takes effect. */
typedef enum {
    PART_FRESH, /* current everywhere from before the step: freed, or written by serial code that had no step */
    PART_READ,
    PART_WRITTEN,
    PART_REPLICATED, /* written by every rank alike */
    PART_REDUCED
} PartRole;

enum { STREAM_ALL_RANKS = -1 };
#define STREAM_ARRAY_BYTES (INT64_C(1) << 56)

typedef struct {
    double blocks, loads, stores;
    double bytes, line_bytes; /* distinct ones, and those of the cache lines that they lie in */
} StreamWork;

static inline StreamWork stream_work_add(StreamWork sum, StreamWork more, double factor)
{
    return (StreamWork){.blocks = sum.blocks + more.blocks * factor,
                        .loads = sum.loads + more.loads * factor,
                        .stores = sum.stores + more.stores * factor,
                        .bytes = sum.bytes + more.bytes * factor,
                        .line_bytes = sum.line_bytes + more.line_bytes * factor};
}

/* Bytes of an array, without the end. Those of a part are sorted by rank and start, and don't touch. */
typedef struct {
    int64_t rank, start, end;
} StreamRun;

typedef struct {
    int64_t lo, at, hi;
} StreamSubscript;
