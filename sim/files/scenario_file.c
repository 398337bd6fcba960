#include "sim/files/scenario_file.h"

#include "sim/files/dump.h"
#include "sim/files/output_file.h"

static void note_files(const Scenario *scenario, const char *dump_folder)
{
    for (guint i = 0; i < scenario->initializers->len; i++) {
        const Stmt *stmt = scenario->initializers->pdata[i];
        g_autofree char *path = stmt->kind == STMT_LOAD ? scenario_resolve_path(scenario, stmt->value->text) : NULL;
        output_note_input(path);
    }
    for (guint id = 0; dump_folder != NULL && id < scenario->variables->len; id++) {
        g_autofree char *path = dump_path(dump_folder, scenario_variable(scenario, id));
        if (path != NULL)
            output_note("--dump", path);
    }
}

bool looks_like_program(const char *path)
{
    return !g_regex_match_simple("\\.scn\\z", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

/* Parsing a program or its source gives an error that helps no one. */
static void explain_other_kind(const char *path, GError **error)
{
    const bool is_program = error_position(*error).line == 0 && looks_like_program(path);
    const bool is_source =
        g_regex_match_simple("\\.(c|cc|cpp|cxx|f|for|f90|f95|f03|f08)\\z", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (!is_program && !is_source)
        return;
    g_clear_error(error);
    g_set_error(
        error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'%s' is %s", path,
        is_program
            ? "a program; 'regsim exec' runs it, and for 'sweep' or 'test' give it and its arguments last, after --"
            : "source code, not a scenario; 'regsim instrument' builds an OpenMP program for "
              "'regsim exec', 'regsim import' makes a scenario of OpenMP C, and 'regsim cc' or 'fc' "
              "builds a program on the STEP API");
}

Scenario *scenario_file_load(const char *path, const RunOptions *options, GError **error)
{
    g_autoptr(GArray) fixed = g_array_new(FALSE, FALSE, sizeof(FixedTrips));
    for (const char *const *given = options->trips; given != NULL && *given != NULL; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        gint64 line = 0;
        gint64 trips = 0;
        if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[0], 10, 1, G_MAXINT, &line, NULL) ||
            !g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT, &trips, NULL)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--trips takes LINE=N, such as 7=100, not '%s'",
                        *given);
            return NULL;
        }
        g_array_append_vals(fixed, &(FixedTrips){.line = (int)line, .trips = trips}, 1);
    }
    output_note_input(path);
    g_autoptr(Scenario) scenario = scenario_load(path, fixed, error);
    if (scenario == NULL) {
        explain_other_kind(path, error);
        return NULL;
    }
    note_files(scenario, options->dump_folder);
    return outputs_spare_inputs(error) ? g_steal_pointer(&scenario) : NULL;
}
