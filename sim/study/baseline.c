#include "sim/study/baseline.h"

#include "model/support/text_file.h"
#include "sim/files/output_file.h"
#include "sim/report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Times are written with few digits, so that rounding makes no noise in a diff. */
enum { DIGITS = 7 };
#define ROUNDING 1e-6

struct Baseline {
    const char *path;
    bool is_updated;
    double tolerance;
    json_t *contents; /* "scenarios" has figures by scenario, then by run */
};

static const char *const figures[] = {"time", "bytes", "messages"};

void baseline_free(Baseline *baseline)
{
    json_decref(baseline->contents);
    g_free(baseline);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

static bool read_tolerance(const char *text, double *tolerance, GError **error)
{
    char *rest = NULL;
    *tolerance = g_ascii_strtod(text, &rest) / 100;
    if (rest != text && *tolerance >= 0 && isfinite(*tolerance) && (*rest == '\0' || strcmp(rest, "%") == 0))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--tolerance takes a percentage, such as 5%%, not '%s'", text);
    return false;
}

static bool has_figures(const json_t *entry)
{
    bool has_all = true;
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        has_all &= json_is_number(json_object_get(entry, figures[i]));
    return has_all;
}

static bool is_well_formed(const json_t *contents)
{
    json_t *scenarios = json_object_get(contents, "scenarios");
    bool is_whole = integer_of(contents, "baseline_format") == 1 && json_is_object(scenarios);
    const char *name = NULL;
    json_t *runs = NULL;
    json_object_foreach (scenarios, name, runs) {
        const char *run_name = NULL;
        const json_t *run = NULL;
        is_whole &= json_is_object(runs);
        json_object_foreach (runs, run_name, run)
            is_whole &= has_figures(run);
    }
    return is_whole;
}

static bool read_contents(Baseline *baseline, GError **error)
{
    const bool exists = g_file_test(baseline->path, G_FILE_TEST_EXISTS);
    if (!exists && !baseline->is_updated) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "there is no baseline '%s'; --update-baseline writes it",
                    baseline->path);
        return false;
    }
    g_autofree char *text = exists ? text_file_read(baseline->path, "baseline", error) : g_strdup("");
    if (text == NULL)
        return false;
    json_error_t fault = {0};
    baseline->contents = baseline->is_updated && *text == '\0'
                             ? json_pack("{si s{}}", "baseline_format", 1, "scenarios")
                             : json_loads(text, 0, &fault);
    if (baseline->contents == NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'%s' is not a baseline: at line %d, %s", baseline->path,
                    fault.line, fault.text);
    else if (!is_well_formed(baseline->contents))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'%s' is not a baseline that --update-baseline wrote",
                    baseline->path);
    else
        return true;
    return false;
}

bool baseline_open(const RunOptions *options, Baseline **opened, GError **error)
{
    if (options->baseline == NULL) {
        const bool needs_one = options->updates_baseline || options->given.tolerance;
        if (needs_one)
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s goes with --baseline FILE",
                        options->updates_baseline ? "--update-baseline" : "--tolerance");
        return !needs_one;
    }
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){.path = options->baseline, .is_updated = options->updates_baseline};
    if (!baseline->is_updated)
        output_note_input(baseline->path);
    if (!read_tolerance(options->tolerance, &baseline->tolerance, error) ||
        (baseline->is_updated && !output_check("--baseline", baseline->path, error)) || !read_contents(baseline, error))
        return false;
    *opened = g_steal_pointer(&baseline);
    return true;
}

/* From the baseline's folder, so that it depends neither on where the command runs nor on where the checkout is. */
static char *scenario_key(const Baseline *baseline, const RunPoint *point)
{
    g_autofree char *own = g_canonicalize_filename(baseline->path, NULL);
    g_autofree char *other = g_canonicalize_filename(point->scenario, NULL);
    size_t shared = 0;
    for (size_t at = 0; own[at] != '\0' && own[at] == other[at]; at++)
        shared = own[at] == '/' ? at + 1 : shared;
    g_autoptr(GString) key = g_string_new(NULL);
    for (const char *at = own + shared; *at != '\0'; at++)
        g_string_append(key, *at == '/' ? "../" : "");
    return g_utf8_make_valid(g_string_append(key, other + shared)->str, -1);
}

static char *run_key(const RunPoint *point, const json_t *report)
{
    g_autofree char *name = test_name(point);
    g_autofree char *arguments = point->program != NULL ? words_parameters(report) : g_strdup("");
    g_autofree char *window = words_window(report);
    return g_strconcat(name, *arguments != '\0' ? ", " : "", arguments, window != NULL ? ", " : NULL, window, NULL);
}

static json_t *figures_new(double seconds, const json_t *traffic)
{
    return json_pack("{sf sO sO}", "time", seconds, "bytes", json_object_get(traffic, "bytes"), "messages",
                     json_object_get(traffic, "messages"));
}

/* Lines go by their text and in their order, as an edit above them changes their numbers. */
static json_t *figures_of_run(const json_t *report)
{
    json_t *lines = json_object();
    size_t i = 0;
    const json_t *line = NULL;
    json_array_foreach (json_object_get(report, "lines"), i, line) {
        g_autoptr(GString) key = g_string_new(text_of(line, "text"));
        for (int repeat = 2; json_object_get(lines, key->str) != NULL; repeat++)
            g_string_printf(key, "%s (%d)", text_of(line, "text"), repeat);
        json_object_set_new(lines, key->str, figures_new(costs_seconds(line), line));
    }
    json_t *run = figures_new(real_of(report, "simulated_time"), json_object_get(report, "traffic"));
    json_object_set_new(run, "lines", lines);
    return run;
}

/* A line whose text is new is set against the next old one whose text is gone. */
static const json_t *old_line(json_t *old_lines, const json_t *new_lines, const char *text, void **unmatched)
{
    if (json_object_get(old_lines, text) != NULL)
        return json_object_get(old_lines, text);
    while (*unmatched != NULL && json_object_get(new_lines, json_object_iter_key(*unmatched)) != NULL)
        *unmatched = json_object_iter_next(old_lines, *unmatched);
    const json_t *line = json_object_iter_value(*unmatched);
    *unmatched = json_object_iter_next(old_lines, *unmatched);
    return line;
}

static char *describe_change(const char *figure, const json_t *old, const json_t *now)
{
    const bool is_time = strcmp(figure, "time") == 0;
    g_autofree char *from = is_time ? words_seconds(real_of(old, figure)) : words_number(integer_of(old, figure));
    g_autofree char *to = is_time ? words_seconds(real_of(now, figure)) : words_number(integer_of(now, figure));
    return g_strdup_printf("from %s to %s", from, to);
}

static void append_growth(GString *text, const char *figure, const json_t *old, const json_t *now, const json_t *report)
{
    g_autofree char *change = describe_change(figure, old, now);
    g_string_append_printf(text, "%s%s grew %s", text->len > 0 ? "\n" : "", figure, change);
    if (real_of(old, figure) > 0)
        g_string_append_printf(text, " (+%.1f%%)", 100 * (real_of(now, figure) / real_of(old, figure) - 1));
    json_t *old_lines = json_object_get(old, "lines");
    json_t *new_lines = json_object_get(now, "lines");
    void *unmatched = json_object_iter(old_lines);
    g_autofree char *culprit = g_strdup("");
    double most = 0;
    size_t position = 0;
    const char *key = NULL;
    const json_t *line = NULL;
    json_object_foreach (new_lines, key, line) {
        const json_t *before = old_line(old_lines, new_lines, key, &unmatched);
        const json_t *listed = json_array_get(json_object_get(report, "lines"), position++);
        if (real_of(line, figure) - real_of(before, figure) <= most)
            continue;
        most = real_of(line, figure) - real_of(before, figure);
        g_autofree char *place = words_line(listed);
        g_autofree char *own_change = describe_change(figure, before, line);
        g_free(culprit);
        culprit = g_strdup_printf(", most at %s (%s): %s", place, own_change, text_of(listed, "text"));
    }
    g_string_append(text, culprit);
}

TestResult baseline_judge(const Baseline *baseline, const RunPoint *point, const json_t *report, char **details)
{
    g_autofree char *scenario = scenario_key(baseline, point);
    g_autofree char *name = run_key(point, report);
    g_autoptr(json_t) now = figures_of_run(report);
    json_t *scenarios = json_object_get(baseline->contents, "scenarios");
    if (baseline->is_updated) {
        if (json_object_get(scenarios, scenario) == NULL)
            json_object_set_new(scenarios, scenario, json_object());
        json_object_set(json_object_get(scenarios, scenario), name, now);
        return TEST_PASSED;
    }
    const json_t *old = json_object_get(json_object_get(scenarios, scenario), name);
    if (old == NULL) {
        const char *other = json_object_iter_key(json_object_iter(json_object_get(scenarios, scenario)));
        *details =
            other != NULL
                ? g_strdup_printf(
                      "the baseline has no such run, but has others, such as '%s'; --update-baseline adds it", other)
                : g_strdup_printf("the baseline has no such run, nor any of '%s'; --update-baseline adds it", scenario);
        return TEST_INCONCLUSIVE;
    }
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const double slack = json_is_real(json_object_get(now, figures[i])) ? ROUNDING : 1e-12;
        if (real_of(now, figures[i]) > real_of(old, figures[i]) * (1 + baseline->tolerance + slack))
            append_growth(text, figures[i], old, now, report);
    }
    *details = g_string_free(text, FALSE);
    return **details != '\0' ? TEST_FAILED : TEST_PASSED;
}

static int compare_keys(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Runs finish in any order, and "16 ranks" belongs after "4 ranks". */
static json_t *sorted(json_t *object, int depth)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        g_ptr_array_add(keys, (gpointer)json_object_iter_key(at));
    g_ptr_array_sort(keys, compare_keys);
    json_t *result = json_object();
    for (guint i = 0; i < keys->len; i++) {
        json_t *value = json_object_get(object, keys->pdata[i]);
        json_object_set_new(result, keys->pdata[i], depth > 1 ? sorted(value, depth - 1) : json_incref(value));
    }
    return result;
}

bool baseline_save(const Baseline *baseline, GError **error)
{
    if (!baseline->is_updated)
        return true;
    json_object_set_new(baseline->contents, "scenarios", sorted(json_object_get(baseline->contents, "scenarios"), 2));
    g_autofree char *json = json_dumps(baseline->contents, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    return output_write("--baseline", baseline->path, text, strlen(text), error);
}
