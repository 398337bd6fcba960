/* A run's report. The JSON object is the one model of it: the text is drawn from that. */
#pragma once

#include "model/commopt/options.h"
#include "model/eval/instance.h"
#include "model/options/options.h"
#include "sim/json/json.h"
#include "sim/record/tally.h"
#include "verify/violation.h"

enum { REPORT_FORMAT = 1 };

enum { EXIT_VIOLATION = 1, EXIT_BAD_INPUT = 2, EXIT_NO_VERDICT = 3 };

typedef enum { CHECK_REGIONS, CHECK_VALUES, CHECK_MERGES, CHECK_WRITES, CHECK_RACES, CHECK_COUNT } Check;

typedef struct {
    const Listing *listing;
    const Instance *instance; /* NULL for a compiled program */
    const RunOptions *options;
    int64_t strikes; /* how often an injected fault changed anything */
    bool has_work;   /* whether the next is known */
    double flops;    /* of sequential execution */
    int counters[PASS_COUNT];
    const Tally *tally;          /* NULL if the simulation left nothing */
    const GPtrArray *violations; /* NULL if nothing was checked */
    unsigned checks;             /* a bit for each Check that was made */
    const char *const *notes;    /* what the reader should know of this kind of run; NULL, or NULL-terminated */
    int64_t minimum_bytes;       /* negative if unknown */
    const char *unfinished;      /* why there is no verdict, unless a violation is one; NULL if the run finished */
    const GPtrArray *warnings;
    json_t *final_values; /* borrowed; NULL unless asked for */
} Findings;

json_t *report_new(const Findings *findings);

/* 0, EXIT_VIOLATION or EXIT_NO_VERDICT. */
int report_exit_status(const json_t *report);

/* On one line. */
char *report_to_json(const json_t *report);
char *report_to_text(const json_t *report, bool colour);

/* A part of that. */
char *report_violation_text(const json_t *report, size_t position, bool colour);
