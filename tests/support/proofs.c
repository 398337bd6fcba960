#include "tests/support/proofs.h"

#include "tests/support/test.h"

#include <isl/ctx.h>

char *script_to_text_from_size(const Script *script, int least_size)
{
    g_autofree char *text = script_to_text(script);
    return g_strdup_printf("%sassume %s >= %d\n", text, script->parameter->name, least_size);
}

Proof *quick_proof(const Scenario *scenario, unsigned long effort)
{
    assert_non_null(scenario);
    g_autofree const int64_t **none_pinned = g_new0(const int64_t *, scenario->variables->len);
    g_autoptr(Proof) proof = proof_new(scenario, none_pinned, (ProofSettings){.effort = effort}, NULL);
    assert_non_null(proof);
    assert_int_equal(proof->free->len, 2);
    isl_ctx_set_max_operations(proof->isl, 0);
    return proof->gave_up == NULL ? g_steal_pointer(&proof) : NULL;
}

bool proof_may_fail(const Proof *proof, ClaimKind kind, const Script *script)
{
    const int64_t point[] = {script->size, script->ranks};
    for (guint i = 0; i < proof->open->len; i++) {
        const OpenClaim *claim = &g_array_index(proof->open, OpenClaim, i);
        int64_t least[G_N_ELEMENTS(point)];
        if (claim->kind == kind && proof_least_parameters(proof, claim, point, least) &&
            memcmp(least, point, sizeof point) == 0)
            return true;
    }
    return false;
}
