/* The rows of the table in model/options/options.h, and the values that they stand for. */
#pragma once

#include "model/options/options.h"
#include "model/support/error.h"

#include <jansson.h>

typedef enum {
    IN_RUN = 1 << 0,
    IN_EXPLAIN = 1 << 1,
    IN_EXEC = 1 << 2,
    IN_SWEEP = 1 << 3,
    IN_TEST = 1 << 4,
    IN_PROVE = 1 << 5,
    IN_REAL_RUN = 1 << 6, /* regsim-mpi run */
    IN_TUNE = 1 << 7,
    IN_SINGLE_RUNS = IN_RUN | IN_EXPLAIN | IN_EXEC,
    IN_STUDIES = IN_SWEEP | IN_TEST | IN_TUNE,
    IN_SIMULATIONS = IN_SINGLE_RUNS | IN_STUDIES
} CommandSet;

/* What is run: scenarios, or compiled programs. */
typedef enum { FOR_ANY, FOR_SCENARIOS, FOR_PROGRAMS } Subject;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,  /* need not be UTF-8 */
    OPTION_TEXTS, /* all that are given; of any other kind the last counts */
    OPTION_COUNT, /* from 1 */
    OPTION_SEED,
    OPTION_ONE_OF,
    OPTION_SUBSET, /* all, none, or choices joined by '+' or ',' */
    OPTION_SECONDS,
    OPTION_WALL_SECONDS, /* the unit may be left out */
    OPTION_BANDWIDTH,
    OPTION_SPEED,
    OPTION_BYTES
} OptionKind;

typedef struct {
    const char *name, *value, *help; /* as --help shows them */
    const char *heading;             /* in --help, of the rows from this one on; or NULL */
    const char *usual;               /* what is read if it isn't given; or NULL */
    const char *const *choices;      /* for a path, only what completion offers */
    const char *const *presets;      /* by choice, "name=value ..." for later rows; or NULL */
    const char *report;              /* its key in the report, as "key" or "object.key"; or NULL */
    size_t field, given;             /* offsets in RunOptions */
    OptionKind kind;
    CommandSet commands;
    Subject only_for;
    int most; /* of a count; 0 for the limit on ranks */
    char letter;
    bool is_axis; /* a study takes a list of its values */
} Option;

#define OPTION_ROW_NUMBER(field, ...) G_PASTE(OPTION_ROW_OF_##field, __COUNTER__),
enum { OPTION_TABLE(OPTION_ROW_NUMBER, OPTION_ROW_NUMBER) OPTION_ROWS };

extern const Option option_table[OPTION_ROWS];

/* The first row of this name; NULL if there is none. */
const Option *option_named(const char *name);

/* Whether a study hands it to each of its runs. The others are the study's own. */
bool option_is_for_each_run(const Option *option);

/* Sets its field, which borrows from `texts`. Those are NULL-terminated, and a flag needs none. */
bool option_read(const Option *option, const char *const *texts, RunOptions *options, GError **error);

/* Adds the rows that have a key. A number that is zero without being given is null, as it plays no part. */
void options_describe(const RunOptions *options, json_t *report);
