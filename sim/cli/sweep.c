/* regsim sweep */
#include "sim/cli/cli.h"
#include "sim/files/output_file.h"
#include "sim/report/machine_words.h"
#include "sim/report/words.h"
#include "sim/study/extrapolation.h"
#include "sim/study/number_list.h"
#include "sim/study/point_key.h"
#include "sim/study/row_log.h"
#include "sim/study/scaling.h"
#include "sim/study/sweep_page.h"
#include "sim/study/sweep_tables.h"
#include "sim/study/sweep_warnings.h"

#include <string.h>

#define USUAL_RANKS "1,2,4,...,64"

typedef struct {
    const RunOptions *options;
    GPtrArray *points, *keys, *dated_keys;
    json_t *rows;   /* by point; null until it has run */
    GArray *to_run; /* positions (guint) of points */
    RowLog *log;    /* or NULL */
    GError *log_error;
    GArray *targets; /* int64_t: the ranks to extrapolate to */
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_ptr_array_unref(sweep->points);
    g_ptr_array_unref(sweep->keys);
    g_ptr_array_unref(sweep->dated_keys);
    g_array_unref(sweep->to_run);
    g_array_unref(sweep->targets);
    json_decref(sweep->rows);
    g_clear_pointer(&sweep->log, row_log_free);
    g_clear_error(&sweep->log_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

/* `scenario` is NULL for a program. */
static bool add_points(const Sweep *sweep, RunLists *lists, const Scenario *scenario, GError **error)
{
    if (!run_lists_expand(lists, scenario, USUAL_RANKS, sweep->points, error))
        return false;
    while (sweep->keys->len < sweep->points->len) {
        const RunPoint *point = sweep->points->pdata[sweep->keys->len];
        g_ptr_array_add(sweep->keys, point_key(point, scenario, KEY_BY_CONTENTS));
        if (sweep->options->resume != NULL)
            g_ptr_array_add(sweep->dated_keys, point_key(point, scenario, KEY_BY_DATE_OF_LARGE_FILES));
    }
    return true;
}

static bool list_points(const Sweep *sweep, RunLists *lists, GError **error)
{
    if (lists->has_program && !add_points(sweep, lists, NULL, error))
        return false;
    for (char **path = lists->line.operands; !lists->has_program && *path != NULL; path++) {
        g_autoptr(Scenario) scenario = run_lists_load(lists, *path, error);
        if (scenario == NULL || !add_points(sweep, lists, scenario, error))
            return false;
    }
    return run_lists_check_parameters(lists, error) && outputs_spare_inputs(error);
}

static bool read_targets(const Sweep *sweep, GError **error)
{
    if (sweep->options->extrapolate == NULL)
        return true;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sweep->points->len; i++)
        g_hash_table_add(counts, GINT_TO_POINTER(((const RunPoint *)sweep->points->pdata[i])->ranks));
    g_hash_table_remove(counts, GINT_TO_POINTER(1));
    if (g_hash_table_size(counts) >= EXTRAPOLATION_LEAST_RUNS)
        return number_list_read("--extrapolate", sweep->options->extrapolate, 2, G_MAXINT, sweep->targets, error);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                "--extrapolate needs runs on at least %d numbers of ranks above 1, such as -n 8,16,32,...,256",
                EXTRAPOLATION_LEAST_RUNS);
    return false;
}

/* Job arrays count from 0 or from 1. Either way the N shards are all different. */
static bool read_shard(const char *text, guint64 *shard, guint64 *shards, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text != NULL ? text : "1/1", "/", 2);
    if (g_strv_length(parts) == 2 && g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, shards, NULL) &&
        g_ascii_string_to_unsigned(parts[0], 10, 0, *shards, shard, NULL))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                "--shard takes I/N with I from 1 to N or from 0 to N-1, such as 2/8, not '%s'", text);
    return false;
}

static gint compare_sizes(gconstpointer a, gconstpointer b, gpointer data)
{
    const GPtrArray *points = data;
    return ((const RunPoint *)points->pdata[*(const guint *)a])->ranks -
           ((const RunPoint *)points->pdata[*(const guint *)b])->ranks;
}

static json_t *saved_row(const Sweep *sweep, guint position)
{
    if (sweep->log == NULL)
        return NULL;
    json_t *row = row_log_find(sweep->log, sweep->keys->pdata[position]);
    return row != NULL ? row : row_log_find(sweep->log, sweep->dated_keys->pdata[position]);
}

/* Small runs go first, and shards take turns down that list, so that each gets its part of the large ones. */
static bool choose_points(Sweep *sweep, GError **error)
{
    guint64 shard = 0;
    guint64 shards = 1;
    if (!read_shard(sweep->options->shard, &shard, &shards, error))
        return false;
    sweep->log = sweep->options->resume != NULL ? row_log_open(sweep->options->resume, error) : NULL;
    if (sweep->options->resume != NULL && sweep->log == NULL)
        return false;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < sweep->points->len; i++) {
        g_array_append_val(order, i);
        json_array_append_new(sweep->rows, json_null());
    }
    g_array_sort_with_data(order, compare_sizes, sweep->points);
    for (guint64 turn = (shard + shards - 1) % shards; turn < order->len; turn += shards) {
        const guint position = g_array_index(order, guint, turn);
        json_t *known = saved_row(sweep, position);
        if (known != NULL)
            json_array_set(sweep->rows, position, known);
        else
            g_array_append_val(sweep->to_run, position);
    }
    return true;
}

static void keep_row(guint job, json_t *report, G_GNUC_UNUSED double wall_seconds, gpointer data)
{
    Sweep *sweep = data;
    const guint position = g_array_index(sweep->to_run, guint, job);
    row_label(report, sweep->points->pdata[position], sweep->keys->pdata[position]);
    if (sweep->log != NULL && sweep->log_error == NULL)
        row_log_append(sweep->log, report, &sweep->log_error);
    json_array_set_new(sweep->rows, position, report);
}

static bool run_points(Sweep *sweep, const RunLists *lists)
{
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (guint i = 0; i < sweep->to_run->len; i++)
        g_ptr_array_add(points, sweep->points->pdata[g_array_index(sweep->to_run, guint, i)]);
    Batch batch = run_lists_batch(lists, 0);
    batch.finished = keep_row;
    batch.data = sweep;
    return batch_run(&batch, points);
}

static bool write_taken(const char *option, const char *path, char *taken, GError **error)
{
    g_autofree char *contents = taken;
    return output_write(option, path, contents, strlen(contents), error);
}

static bool save_for_later(const Sweep *sweep, const json_t *rows, GError **error)
{
    g_autofree char *path = sweep->options->resume != NULL
                                ? g_strdup(sweep->options->resume)
                                : g_strdup_printf("regsim-sweep-%.8s.jsonl", (const char *)sweep->keys->pdata[0]);
    g_autoptr(RowLog) log = sweep->options->resume == NULL ? row_log_open(path, error) : NULL;
    bool saved = sweep->options->resume != NULL || log != NULL;
    for (size_t i = 0; saved && log != NULL && i < json_array_size(rows); i++)
        saved = row_log_append(log, json_array_get(rows, i), error);
    g_autofree char *message = g_strdup_printf("%zu runs are done; to go on, give the same command with --resume %s",
                                               json_array_size(rows), path);
    if (saved)
        cli_say("interrupted", message);
    return saved;
}

/* Only a run can tell that a program won't load, or that a line is wrong. NULL unless all were refused for one reason.
 */
static const char *common_refusal(const json_t *rows)
{
    const char *reason = NULL;
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (json_is_null(row))
            continue;
        if (g_strcmp0(text_of(json_object_get(row, "error"), "code"), "usage") != 0 ||
            (reason != NULL && strcmp(reason, text_of(row, "unfinished")) != 0))
            return NULL;
        reason = text_of(row, "unfinished");
    }
    return reason;
}

/* A new reference. */
static json_t *with_extrapolated(const Sweep *sweep, json_t *rows)
{
    if (sweep->targets->len == 0)
        return json_incref(rows);
    json_t *all = rows_extrapolate(rows, sweep->targets);
    rows_compare(all, sweep->options->scaling);
    if (json_array_size(all) == json_array_size(rows))
        cli_say("warning", "nothing was extrapolated: those ranks were run, or too few runs have figures");
    return all;
}

static void say_warnings(const json_t *rows)
{
    g_autoptr(json_t) warnings = sweep_warnings(rows);
    for (void *at = json_object_iter(warnings); at != NULL; at = json_object_iter_next(warnings, at))
        cli_say("warning", json_object_iter_key(at));
}

/* A row has no room for a witness or a hint, nor to say why it is blank. */
static void append_first_violation(GString *text, const json_t *rows)
{
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (report_exit_status(row) != EXIT_VIOLATION)
            continue;
        const char *kind = text_of(json_array_get(json_object_get(row, "violations"), 0), "kind");
        if (!row_has_figures(row))
            g_string_append_printf(
                text, "  note      a run with a violation has no figures; the replay shows what to mend%s\n",
                g_strcmp0(kind, "race") == 0 ? ", and --no-verify times it unchecked" : "");
        g_string_append_printf(text, "  replay    %s\n", text_of(row_sweep(row), "command"));
        return;
    }
}

static char *text_with_machine(const json_t *rows)
{
    g_autofree char *tables = sweep_to_text(rows);
    g_autofree char *machine = machine_words_in_common(rows, "\n            ");
    GString *text = g_string_new(tables);
    if (machine != NULL && *machine != '\0')
        g_string_append_printf(text, "\n  machine   %s\n", machine);
    append_first_violation(text, rows);
    return g_string_free(text, FALSE);
}

static int conclude(const Sweep *sweep, bool complete)
{
    g_autoptr(json_t) rows = json_array();
    int status = complete ? 0 : EXIT_NO_VERDICT;
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (sweep->rows, i, row) {
        if (json_is_null(row))
            continue;
        json_array_append(rows, row);
        status = status == EXIT_VIOLATION || report_exit_status(row) == 0 ? status : report_exit_status(row);
    }
    rows_compare(rows, sweep->options->scaling);
    g_autoptr(json_t) all = with_extrapolated(sweep, rows);
    g_autofree char *text = (sweep->options->as_json ? sweep_to_json_lines : text_with_machine)(all);
    say_warnings(rows);
    status = cli_print_result(text, status);
    g_autoptr(GError) error = sweep->log_error != NULL ? g_error_copy(sweep->log_error) : NULL;
    if (error != NULL || (!complete && json_array_size(rows) > 0 && !save_for_later(sweep, rows, &error)) ||
        (sweep->options->csv != NULL && !write_taken("--csv", sweep->options->csv, sweep_to_csv(all), &error)) ||
        (sweep->options->html != NULL && !write_taken("--html", sweep->options->html, sweep_page(all), &error)))
        return cli_fail(error);
    return status;
}

int command_sweep(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim sweep",
        .summary =
            "Runs every combination of the scenarios and of the lists, and compares the times.\n"
            "The ranks are " USUAL_RANKS " unless given. -D N=512,1024 is a list too, and -D N=64*P scales weakly.\n"
            "After --, a compiled program and its arguments stand in for FILE; there {64*P} is replaced by its value.",
        .examples = "  regsim sweep -n 1,4,16,...,256 --html study.html -- ./heat 1024 10\n"
                    "  regsim sweep heat.scn -n 1,4,16,...,1024 -D N=4096 -p infiniband-cluster --no-values\n"
                    "  regsim sweep heat.scn -n 256 -D DEPTH=1..4 --overlap off,on --no-values",
        .operands = "FILE...",
        .command = IN_SWEEP,
        .subject = FOR_SCENARIOS};
    g_auto(Sweep) sweep = {.points = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free),
                           .keys = g_ptr_array_new_with_free_func(g_free),
                           .dated_keys = g_ptr_array_new_with_free_func(g_free),
                           .rows = json_array(),
                           .targets = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                           .to_run = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_autoptr(GError) error = NULL;
    g_autoptr(RunLists) lists = run_lists_new(&syntax, arguments, &error);
    if (lists == NULL)
        return cli_fail(error);
    const RunOptions *options = sweep.options = &lists->line.options;
    if (!output_check("--csv", options->csv, &error) || !output_check("--html", options->html, &error) ||
        !output_check("--resume", options->resume, &error) || !list_points(&sweep, lists, &error) ||
        !read_targets(&sweep, &error) || !choose_points(&sweep, &error))
        return cli_fail(error);
    const bool complete = run_points(&sweep, lists);
    const bool may_be_refused = lists->has_program || run_lists_give(lists, "from") || run_lists_give(lists, "to");
    const char *refusal = may_be_refused ? common_refusal(sweep.rows) : NULL;
    if (refusal == NULL)
        return conclude(&sweep, complete);
    cli_say("error", refusal);
    return EXIT_BAD_INPUT;
}
