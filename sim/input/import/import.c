#include "sim/input/import/import.h"

#include "model/scenario/c_lines.h"
#include "model/scenario/scenario.h"
#include "model/support/text_file.h"
#include "sim/input/import/clang/read.h"
#include "sim/input/import/passes.h"
#include "sim/input/import/write.h"

#include <string.h>

/* The language has rules of its own, on reductions for one. What breaks them is refused at its line in the C. */
static void check_scenario(Draft *draft, const char *text, const GPtrArray *origins)
{
    GError *failure = NULL;
    /* Without the title, the message doesn't name the C line itself. */
    Scenario *scenario = scenario_parse("", strchr(text, '\n'), &failure);
    if (scenario != NULL) {
        scenario_free(scenario);
        return;
    }
    const char *cause = draft_own(draft, g_strdup(error_cause(failure)));
    const guint line = (guint)error_position(failure).line;
    g_error_free(failure);
    draft->at = *(const Origin *)origins->pdata[CLAMP(line, 1, origins->len) - 1];
    draft_refuse(draft, "a scenario can't express this: %s", cause);
}

typedef struct {
    Draft *draft;
    const ImportRequest *request;
    Program *program;
    char *text;
} Translation;

/* The passes that can refuse. They go on after a refusal, but keep away from what it may have distorted. */
static void reshape(Draft *draft, const ImportRequest *request)
{
    remove_unread_counters(draft);
    remove_unknowns(draft);
    count_loops(draft);
    remove_copies(draft);
    suit_made_up_numbers(draft);
    choose_parameters(draft);
    if (!draft->has_gap)
        settle_extents(draft);
    check_simd_loops(draft);
    dissolve_regions(draft);
    if (draft->takes_arguments && !draft->has_gap)
        check_loops_are_reached(draft, request->parallelize);
}

static void translate(gpointer data)
{
    Translation *translation = data;
    Draft *draft = translation->draft;
    const ImportRequest *request = translation->request;
    const Origin entry = read_program(draft, translation->program, request);
    reshape(draft, request);
    if (draft_is_refused(draft))
        return;
    tidy_draft(draft);
    if (request->parallelize)
        parallelize_loops(draft);
    narrow_scopes(draft);
    assume_least_sizes(draft);
    choose_names(draft);

    draft->at = entry;
    if (block_find(draft->body, 0, node_is_parallel, NULL) == NULL)
        draft_note(draft, request->parallelize ? "no loop is free of dependences"
                                               : "there is no parallel loop; try --parallelize");
    const char *title =
        draft_text(draft, "%s() of %s" IMPORTED_BY, request->function != NULL ? request->function : "main",
                   (const char *)draft_own(draft, g_path_get_basename(entry.file)));
    GPtrArray *origins = draft_list(draft);
    const char *text = write_scenario(draft, title, origins);
    check_scenario(draft, text, origins);
    translation->text = g_strdup(text);
}

/* libclang would not say why it can't read a file. */
static bool is_readable(const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, "C file", error);
    return text != NULL;
}

char *import_c(const ImportRequest *request, GPtrArray *notes, GError **error)
{
    if (!is_readable(request->path, error))
        return NULL;
    for (char *const *other = request->other_files; *other != NULL; other++)
        if (!is_readable(*other, error))
            return NULL;
    Translation translation = {.draft = draft_new(notes), .request = request, .program = program_new()};
    draft_attempt(translation.draft, translate, &translation);
    if (translation.text == NULL)
        refusals_set_error(translation.draft->refusals, error);
    program_free(translation.program);
    draft_free(translation.draft);
    return translation.text;
}
