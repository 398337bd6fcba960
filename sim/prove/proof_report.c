#include "sim/prove/proof_report.h"

#include "sim/json/json.h"
#include "sim/record/c_line.h"
#include "sim/report/words.h"

#include <string.h>

enum { MAX_OPEN_SHOWN = 10 };

static const struct {
    const char *key, *claim;
} kinds[CLAIM_KIND_COUNT] = {
    [CLAIM_BOUNDS] = {"bounds", "stays in bounds"},
    [CLAIM_NO_RACE] = {"races", "is free of races"},
    [CLAIM_RECV] = {"recv", "lies within the loop's recv regions"},
    [CLAIM_SEND] = {"send", "lies within the loop's send regions"},
    [CLAIM_SHADOW] = {"shadows", "has the ghost cells that it needs"},
    [CLAIM_WRITTEN] = {"unset", "has been written"},
};

static json_t *open_value(const Source *source, const char *kind, Span span, const char *message, const char *cause)
{
    g_autofree char *excerpt = source_excerpt(source, span);
    json_t *value = json_pack("{ss si si ss ss ss}", "kind", kind, "line", source_line(source, span), "column",
                              source_column(source, span), "message", message, "cause", cause, "excerpt", excerpt);
    return c_line_add(value, source, span);
}

static json_t *claim_value(const Source *source, const OpenClaim *claim)
{
    g_autofree char *access = source_text(source, claim->reference->span);
    g_autofree char *message = g_strdup_printf("can't show that '%s' %s", access, kinds[claim->kind].claim);
    g_autofree char *construct = source_text(source, claim->doubt.span);
    g_autofree char *cause =
        claim->doubt.why != NULL
            ? g_strdup_printf("'%s' at line %d %s", construct, source_line(source, claim->doubt.span), claim->doubt.why)
        : claim->kind == CLAIM_SHADOW ? g_strdup("it hasn't for some block, though no run that was tried came to harm")
        : claim->kind == CLAIM_RECV || claim->kind == CLAIM_SEND
            ? g_strdup("it doesn't for some chunk, though no run that was tried came to harm")
            : g_strdup("isl has parameters for which it may not, but no run confirmed that");
    return open_value(source, kinds[claim->kind].key, claim->reference->span, message, cause);
}

static json_t *open_claims(const Proof *proof)
{
    const Source *source = proof->scenario->source;
    json_t *list = json_array();
    if (proof->gave_up != NULL)
        json_array_append_new(list, open_value(source, "effort", proof->gave_up->span, "the proof stops here",
                                               "this is too intricate for isl's limit of effort"));
    for (guint i = 0; proof->gave_up == NULL && i < proof->open->len; i++) {
        g_autoptr(json_t) claim = claim_value(source, &g_array_index(proof->open, OpenClaim, i));
        if (!json_equal(claim, json_array_get(list, json_array_size(list) - 1)))
            json_array_append(list, claim);
    }
    return list;
}

static json_t *scope(const Proof *proof, const char *const *given, int ranks)
{
    json_t *value = json_pack("{s[] s[] s[]}", "free", "fixed", "assumptions");
    for (guint i = 0; i < proof->free->len; i++)
        json_array_append_new(json_object_get(value, "free"),
                              json_string(((const Variable *)proof->free->pdata[i])->name));
    for (; given != NULL && *given != NULL; given++)
        json_array_append_new(json_object_get(value, "fixed"), json_string(*given));
    if (ranks != 0)
        json_array_append_new(json_object_get(value, "fixed"), json_sprintf("P=%d", ranks));
    for (guint i = 0; i < proof->scenario->assumptions->len; i++) {
        g_autofree char *text =
            source_text(proof->scenario->source, ((const Expr *)proof->scenario->assumptions->pdata[i])->span);
        json_array_append_new(json_object_get(value, "assumptions"), json_string(text));
    }
    return value;
}

json_t *proof_report_new(const Proof *proof, const Refutation *refutation, const char *const *given, int ranks)
{
    const json_t *run = refutation->report;
    json_t *open = run == NULL ? open_claims(proof) : json_array();
    json_t *held = json_object();
    for (ClaimKind kind = 0; kind < CLAIM_KIND_COUNT; kind++)
        json_object_set_new(held, kinds[kind].key, json_integer(proof->held[kind]));
    const char *verdict = run != NULL ? "refuted" : json_array_size(open) > 0 ? "unknown" : "proved";
    json_t *refusal = json_object_get(run, "refused") != NULL ? json_object_get(run, "unfinished") : NULL;
    return ADD_MEMBERS(json_object(), {"format", json_integer(REPORT_FORMAT)}, {"verdict", json_string(verdict)},
                       {"scenario", json_string(proof->scenario->source->name)}, {"scope", scope(proof, given, ranks)},
                       {"held", held}, {"open", open}, {"runs", json_integer(refutation->runs)},
                       {"command", json_string(refutation->command)}, {"least", json_boolean(refutation->is_least)},
                       {"ranks", json_incref(json_object_get(run, "ranks"))},
                       {"parameters", json_incref(json_object_get(run, "parameters"))},
                       {"violations", run != NULL ? json_incref(json_object_get(run, "violations")) : json_array()},
                       {"error", json_incref(refusal)}, {"unfinished", json_null()});
}

void proof_report_note_time_limit(json_t *report, double seconds, bool cut_proof_short)
{
    if (strcmp(text_of(report, "verdict"), "unknown") != 0)
        return;
    json_t *reason = json_sprintf("no answer within the time limit of %g s", seconds);
    json_object_set_new(report, "unfinished", reason);
    if (cut_proof_short)
        json_object_set(json_array_get(json_object_get(report, "open"), 0), "cause", reason);
}

int proof_exit_status(const json_t *report)
{
    const char *verdict = text_of(report, "verdict");
    return strcmp(verdict, "proved") == 0 ? 0 : strcmp(verdict, "refuted") == 0 ? EXIT_VIOLATION : EXIT_NO_VERDICT;
}

static void append_list(GString *text, const char *lead, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(text, "%s%s", i == 0 ? lead : ", ", json_string_value(json_array_get(list, i)));
}

static void append_proved(GString *text, const json_t *report)
{
    const json_t *held = json_object_get(report, "held");
    g_string_append(text, "  bounds    ");
    append_count(text, integer_of(held, "bounds"), "reference");
    g_string_append(text, " checked\n  races     ");
    append_count(text, integer_of(held, "races"), "pair");
    g_string_append(text, " of references checked\n  regions   ");
    append_count(text, integer_of(held, "recv") + integer_of(held, "send"), "reference");
    g_string_append(text, " checked against recv and send\n");
    if (integer_of(held, "shadows") > 0) {
        append_count(g_string_append(text, "  shadows   "), integer_of(held, "shadows"), "claim");
        g_string_append(text, " checked: ghost cells are there, and current when read\n");
    }
    if (integer_of(held, "unset") > 0) {
        append_count(g_string_append(text, "  unset     "), integer_of(held, "unset"), "reference");
        g_string_append(text, " checked: written before they are read\n");
    }
    g_string_append(text, "  verdict   proved: in bounds, free of races, and within the declared regions\n"
                          "            (at sizes past 2^30, as long as no integer overflows)\n");
}

static void append_refuted(GString *text, const json_t *report)
{
    g_autofree char *parameters = words_parameters(report);
    g_string_append_printf(text, "  replay    %s\n  verdict   refuted: it fails on ", text_of(report, "command"));
    append_count(text, integer_of(report, "ranks"), "rank");
    g_string_append_printf(text, "%s%s\n", *parameters != '\0' ? " with " : "", parameters);
    if (*parameters != '\0')
        g_string_append(text, "            (if you never mean such values, rule them out with 'assume')\n");
}

static void append_findings(GString *text, const json_t *report, bool colour)
{
    const json_t *open = json_object_get(report, "open");
    for (size_t i = 0; i < MIN(json_array_size(open), MAX_OPEN_SHOWN); i++) {
        const json_t *claim = json_array_get(open, i);
        g_autofree char *remark = c_line_remark(claim);
        g_string_append_printf(text, "%s:%d:%d: unknown: %s%s\n%s\n  %s\n\n", text_of(report, "scenario"),
                               (int)integer_of(claim, "line"), (int)integer_of(claim, "column"),
                               text_of(claim, "message"), remark, text_of(claim, "excerpt"), text_of(claim, "cause"));
    }
    if (text_of(report, "error") != NULL)
        g_string_append_printf(text, "%s\n\n", text_of(report, "error"));
    if (json_array_size(json_object_get(report, "violations")) > 0) {
        g_autofree char *violation = report_violation_text(report, 0, colour);
        g_string_append(text, violation);
    }
}

char *proof_report_to_text(const json_t *report, bool colour)
{
    GString *text = g_string_new(NULL);
    append_findings(text, report, colour);
    const json_t *covered = json_object_get(report, "scope");
    g_string_append(text, text_of(report, "scenario"));
    append_list(text, " for all ", json_object_get(covered, "free"));
    append_list(text, " with ", json_object_get(covered, "fixed"));
    append_list(text, ", assuming ", json_object_get(covered, "assumptions"));
    g_string_append_c(text, '\n');
    if (proof_exit_status(report) == 0) {
        append_proved(text, report);
    } else if (proof_exit_status(report) == EXIT_VIOLATION) {
        append_refuted(text, report);
    } else {
        g_string_append(text, "  verdict   unknown: ");
        append_count(text, (json_int_t)json_array_size(json_object_get(report, "open")), "claim");
        g_string_append(text, " left open; no failure in ");
        append_count(text, integer_of(report, "runs"), "run");
        g_string_append_c(text, '\n');
        if (text_of(report, "unfinished") != NULL)
            g_string_append_printf(text, "            (%s)\n", text_of(report, "unfinished"));
    }
    return g_string_free(text, FALSE);
}
