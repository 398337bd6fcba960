#include "sim/tune/winner.h"

#include "sim/report/words.h"
#include "sim/tune/search.h"

#include <string.h>

/* Beyond these, a run with values would take minutes. */
#define MOST_FLOPS 2e10
#define MOST_BYTES 1e9

void winner_clear(Winner *winner)
{
    g_free(winner->text);
    g_free(winner->changes);
    json_decref(winner->report);
    *winner = (Winner){0};
}

typedef struct {
    const Trials *trials;
    const Candidate *candidate;
    const char *output;
    bool *drops;      /* by expectation */
    Editor *editor;   /* NULL until the options are known, like the next */
    bool keeps_lines; /* options name them */
} Finishing;

static void set_parameter(const Finishing *finishing, const char *definition)
{
    const Scenario *scenario = finishing->trials->scenario;
    g_auto(GStrv) parts = g_strsplit(definition, "=", 2);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->default_value == NULL || strcmp(variable->name, parts[0]) != 0)
            continue;
        guint first = 0;
        guint last = 0;
        editor_expression(finishing->editor, variable->default_value->span, &first, &last);
        g_autofree char *value = variable->type == TYPE_DOUBLE && strchr(parts[1], '.') == NULL
                                     ? g_strdup_printf("double(%s)", parts[1])
                                     : g_strdup(parts[1]);
        editor_replace(finishing->editor, first, last, value);
    }
}

/* A scenario's paths start from its own folder. */
static void anchor_paths(const Finishing *finishing)
{
    const Scenario *scenario = finishing->trials->scenario;
    g_autofree char *from = g_canonicalize_filename(scenario->source->path, NULL);
    g_autofree char *to = g_canonicalize_filename(finishing->output, NULL);
    *strrchr(from, '/') = *strrchr(to, '/') = '\0';
    for (guint token = 1; strcmp(from, to) != 0 && token + 1 < finishing->trials->tokens->len; token++) {
        g_autofree char *quoted = editor_text(finishing->editor, token, token);
        if (*quoted != '"' || !(editor_token_is(finishing->editor, token - 1, "from") ||
                                editor_token_is(finishing->editor, token - 1, "platform")))
            continue;
        quoted[strlen(quoted) - 1] = '\0';
        g_autofree char *name = g_strcompress(quoted + 1);
        g_autofree char *path = g_canonicalize_filename(name, *from != '\0' ? from : "/");
        g_autofree char *escaped = g_strescape(path, NULL);
        g_autofree char *anchored = g_strdup_printf("\"%s\"", escaped);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            editor_replace(finishing->editor, token, token, anchored);
    }
}

static void drop_expectations(const Finishing *finishing)
{
    const GPtrArray *expectations = finishing->trials->scenario->expectations;
    for (guint i = 0; i < expectations->len; i++) {
        guint first = 0;
        guint last = 0;
        editor_expression(finishing->editor, ((const Expr *)expectations->pdata[i])->span, &first, &last);
        g_autofree char *text = editor_text(finishing->editor, first - 1, last);
        g_autofree char *comment = g_strdup_printf("/* %s */", text);
        if (finishing->drops[i])
            editor_replace(finishing->editor, first - 1, last, comment);
    }
}

/* A grid that is written out suits one number of ranks. */
static void set_ranks(const Finishing *finishing)
{
    const Trials *trials = finishing->trials;
    if (finishing->candidate->arrangement.placement == PLACED_AS_WRITTEN)
        return;
    g_autofree char *count = g_strdup_printf("%d", finishing->candidate->point->ranks);
    g_autofree char *statement = g_strconcat("ranks ", count, NULL);
    if (trials->scenario->default_ranks == 0)
        editor_insert_statement(finishing->editor, 0, statement);
    for (guint token = 0; token + 1 < trials->tokens->len; token++) {
        g_autofree char *next = editor_text(finishing->editor, token + 1, token + 1);
        if (editor_token_is(finishing->editor, token, "ranks") && g_ascii_isdigit(*next))
            editor_replace(finishing->editor, token + 1, token + 1, count);
    }
}

static bool edit(const RunOptions *options, gpointer data, G_GNUC_UNUSED GError **error)
{
    Finishing *finishing = data;
    const Trials *trials = finishing->trials;
    finishing->editor = editor_new(trials->scenario->source, trials->tokens);
    finishing->keeps_lines = options->trips != NULL || options->from != NULL || options->to != NULL;
    set_ranks(finishing);
    arrangement_apply(&finishing->candidate->arrangement, &trials->choices, trials->scenario, finishing->editor);
    for (const char *const *definition = options->definitions; definition != NULL && *definition != NULL; definition++)
        set_parameter(finishing, *definition);
    if (finishing->output != NULL)
        anchor_paths(finishing);
    drop_expectations(finishing);
    return true;
}

static void write_texts(Finishing finishing, Winner *winner)
{
    run_point_use_options(finishing.candidate->point, edit, &finishing, NULL);
    g_autoptr(Editor) editor = finishing.editor;
    g_free(winner->text);
    g_free(winner->changes);
    winner->text = editor_result(editor, finishing.keeps_lines);
    winner->changes = editor_changes(editor);
}

/* Marks the expectations that the run has missed. False if it has another fault. */
static bool mark_missed(Winner *winner, bool *drops)
{
    const json_t *violations = json_object_get(winner->report, "violations");
    g_autoptr(Scenario) scenario = scenario_parse("", winner->text, NULL);
    for (size_t i = 0; i < json_array_size(violations); i++) {
        const json_t *violation = json_array_get(violations, i);
        const guint before = winner->dropped_expectations;
        for (guint k = 0; k < scenario->expectations->len; k++) {
            const Span span = ((const Expr *)scenario->expectations->pdata[k])->span;
            if (strcmp(text_of(violation, "kind"), violation_kind_name(VIOLATION_EXPECTATION)) != 0 ||
                source_line(scenario->source, span) != integer_of(violation, "line") ||
                source_column(scenario->source, span) != integer_of(violation, "column"))
                continue;
            drops[k] = true;
            winner->dropped_expectations++;
        }
        if (winner->dropped_expectations == before)
            return false;
    }
    return text_of(winner->report, "unfinished") == NULL;
}

static bool verify(const Trials *trials, const Candidate *candidate, const char *output, Winner *winner)
{
    g_autofree bool *drops = g_new0(bool, trials->scenario->expectations->len + 1);
    const Finishing finishing = {.trials = trials, .candidate = candidate, .output = output, .drops = drops};
    winner->candidate = candidate;
    write_texts(finishing, winner);
    const json_t *work = json_object_get(candidate->report, "work");
    const bool is_too_large = real_of(work, "flops") > MOST_FLOPS || real_of(work, "bytes") > MOST_BYTES;
    g_autoptr(RunPoint) point = candidate_point(candidate, winner->text, trials->drops_values && is_too_large);
    winner->report = batch_run_alone(trials->batch, point);
    if (winner->report == NULL || !mark_missed(winner, drops))
        return false;
    write_texts(finishing, winner);
    return true;
}

bool winner_find(Trials *trials, const char *output, Winner *winner)
{
    while (!trials->is_interrupted) {
        g_autoptr(GPtrArray) ranking = search_ranking(trials);
        Candidate *best = ranking->pdata[0];
        winner_clear(winner);
        if (verify(trials, best, output, winner))
            return true;
        /* Only a fault speaks against this candidate rather than all. */
        if (best == trials->candidates->pdata[0] || report_exit_status(winner->report) != EXIT_VIOLATION)
            return false;
        json_decref(best->report);
        best->report = json_incref(winner->report);
    }
    return false;
}
