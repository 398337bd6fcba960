/* regsim explain */
#include "sim/cli/cli.h"
#include "sim/cli/single_run.h"
#include "sim/study/number_list.h"

typedef struct {
    char *text;
    GArray *ranks;
} ShownRanks;

static bool ask_for_explanation(RunRequest *request, gpointer data, GError **error)
{
    const ShownRanks *shown = data;
    request->explained_ranks = shown->ranks;
    return shown->text == NULL ||
           number_list_read("--rank", shown->text, 0, CLUSTER_MAX_RANKS - 1, shown->ranks, error);
}

int command_explain(char **arguments)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    ShownRanks shown = {NULL, ranks};
    const GOptionEntry entries[] = {
        {"rank", 0, 0, G_OPTION_ARG_STRING, &shown.text, "The ranks to show, as 0,5 or 8..15 (default 0..7)", "LIST"},
        {0},
    };
    const int status = single_run(
        &(SingleRunCommand){"explain",
                            "Runs a scenario, and shows for each line the regions, the messages and what commopt did.",
                            entries, ask_for_explanation, &shown},
        arguments);
    g_free(shown.text);
    return status;
}
