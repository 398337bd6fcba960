/* Says what a script must give, by running it element by element with none of regsim's code. */
#pragma once

#include "tests/support/script.h"

typedef enum {
    FLAW_NONE,
    FLAW_RACE,
    FLAW_OUT_OF_BOUNDS,
    FLAW_STALE_READ,
    FLAW_UNDECLARED_WRITE,
    FLAW_UNSET_READ,
    FLAW_COUNT
} Flaw;

/* As reports spell them. */
extern const char *const flaw_kinds[FLAW_COUNT];

typedef struct {
    Flaw flaw;          /* of the first statement that has one; the run ends there */
    bool undecided;     /* the manual allows several outcomes, so nothing else here counts */
    bool leaves_recv;   /* a rank reads what its `recv` doesn't name, which may or may not be stale */
    bool minimum_known; /* false where the manual doesn't say which rank reads */
    int64_t minimum_bytes;
    int64_t ghost_bytes; /* what its exchanges bring */
    GPtrArray *output;   /* the printed lines */
    GHashTable *values;  /* from each top-level variable's ScriptSymbol to its Numbers, in row-major order */
} Prediction;

Prediction oracle_predict(const Script *script);
void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)
