#include "sim/run/tools.h"

#include "sim/launch/smpi_launch.h"
#include "sim/tools/debug_table.h"
#include "sim/tools/gasp_tool.h"
#include "sim/tools/gasp_view.h"

static struct {
    GaspView *view;           /* NULL without a tool */
    const Verifier *verifier; /* NULL unless a debugger is to hear of violations */
    guint violations_shown;
} tools;

static void show_violations(G_GNUC_UNUSED const Event *event, G_GNUC_UNUSED void *data)
{
    const GPtrArray *violations = tools.verifier != NULL ? verifier_violations(tools.verifier) : NULL;
    while (violations != NULL && tools.violations_shown < violations->len) {
        const Violation *violation = violations->pdata[tools.violations_shown++];
        g_autofree char *text = g_strdup_printf("%s [%s]", violation->message, violation_kind_name(violation->kind));
        debug_table_note_violation(violation->rank, text);
    }
}

static bool is_debugged(void)
{
    return g_strcmp0(g_getenv("OMP_DEBUG"), "enabled") == 0;
}

bool tools_are_wanted(const RunJob *job)
{
    return is_debugged() || job->options->tool != NULL;
}

bool tools_start(const RunJob *job, char *const *arguments, Events *events, const Verifier *verifier, GError **error)
{
    if (is_debugged()) {
        tools.verifier = verifier;
        debug_table_start(job->listing);
        events_listen_in_detail(events, debug_table_listen, NULL);
        events_listen(events, show_violations, NULL);
    }
    if (job->options->tool == NULL)
        return true;
    isolate_blame(REGSIM_ERROR_USAGE, "--tool: %s fails as it is loaded", job->options->tool);
    if (!gasp_tool_load(job->options->tool, job->listing, arguments, smpi_launch_clock, error))
        return false;
    tools.view = gasp_view_new(job->listing);
    events_listen_in_detail(events, gasp_view_listen, tools.view);
    return true;
}

void tools_finish(void)
{
    show_violations(NULL, NULL);
    if (tools.view == NULL)
        return;
    gasp_view_close(g_steal_pointer(&tools.view));
    gasp_tool_unload();
}
