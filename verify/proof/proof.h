/*
 * Tries to show, for all parameters and numbers of ranks, that accesses are in bounds, that parallel loops don't race,
 * that declared regions and exchanges cover what is touched, and that nothing unset is read. It shares no analysis with
 * the planner or with the run-time checker.
 *
 * Whatever is not quasi-affine may take any value that it could, so a claim that holds is true of every run. One that
 * is left open may or may not be false: only a run can tell.
 */
#pragma once

#include "model/scenario/scenario.h"

typedef enum {
    CLAIM_BOUNDS,
    CLAIM_NO_RACE,
    CLAIM_RECV,
    CLAIM_SEND,
    CLAIM_SHADOW,
    CLAIM_WRITTEN,
    CLAIM_KIND_COUNT
} ClaimKind;

/* A construct whose value the proof doesn't know. */
typedef struct {
    Span span;
    const char *why; /* completes "'text' ..."; NULL if there is no doubt */
} Doubt;

typedef struct {
    ClaimKind kind;
    const Expr *reference;
    Doubt doubt;
    struct isl_set *failing; /* the values of the free parameters for which it may be false */
} OpenClaim;

typedef struct {
    const Scenario *scenario;
    GPtrArray *free; /* Variable: the parameters that the proof ranges over, P last if it is one */
    int held[CLAIM_KIND_COUNT];
    GArray *open;        /* OpenClaim, in program order */
    const Stmt *gave_up; /* where isl's effort ran out; NULL if it didn't */
    struct isl_ctx *isl;
} Proof;

typedef struct {
    /* Unless it is NULL, this hears of each statement as the proof comes to it. */
    void (*watch)(Proof *proof, const Stmt *stmt, gpointer data);
    gpointer data;
    unsigned long effort; /* isl's operations on one top-level statement, before giving up; 0 for the usual number */
} ProofSettings;

/* `pinned` has, by variable id, the value of each integer parameter that is not to vary; NULL for the others. */
Proof *proof_new(const Scenario *scenario, const int64_t *const *pinned, ProofSettings settings, GError **error);
/* From any thread: makes all further work of isl on it fail. Nothing that it then says can be trusted. */
void proof_interrupt(const Proof *proof);

void proof_free(Proof *proof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proof, proof_free)

/*
 * Sets `values`, one for each free parameter, to those with the least sum of magnitudes for which the claim may fail.
 * Each is at least its `floor`, unless that is NULL or INT64_MIN. False if there are none.
 */
bool proof_least_parameters(const Proof *proof, const OpenClaim *claim, const int64_t *floor, int64_t *values);
