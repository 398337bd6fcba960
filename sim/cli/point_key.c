#include "sim/cli/point_key.h"

#include <glib/gstdio.h>
#include <string.h>

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* A large file is known by its size and its time. */
static void add_file(GChecksum *sum, const char *path)
{
    enum { LARGE_BYTES = 1 << 20 };
    GStatBuf status;
    if (path == NULL || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *contents = NULL;
    gsize size = 0;
    const gint64 marks[] = {status.st_size, status.st_mtime};
    if (status.st_size < LARGE_BYTES && g_file_get_contents(path, &contents, &size, NULL))
        g_checksum_update(sum, (const guchar *)contents, (gssize)size);
    else
        g_checksum_update(sum, (const guchar *)marks, sizeof marks);
}

static void add_named_file(GChecksum *sum, const Scenario *scenario, const char *name)
{
    g_autofree char *path = name != NULL ? scenario_resolve_path(scenario, name) : NULL;
    add_file(sum, path);
}

static bool add_machine(const RunRequest *request, gpointer sum, G_GNUC_UNUSED GError **error)
{
    add_file(sum, request->cluster.platform);
    add_file(sum, request->cluster.hostfile);
    return true;
}

char *point_key(const RunPoint *point, const Scenario *scenario)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    add_text(sum, REGSIM_VERSION);
    add_text(sum, scenario->source->text);
    for (char **argument = point->arguments; *argument != NULL; argument++)
        add_text(sum, *argument);
    run_point_use_request(point, add_machine, sum, NULL);
    add_named_file(sum, scenario, scenario->default_platform);
    for (guint i = 0; i < scenario->initializers->len; i++) {
        const Stmt *stmt = scenario->initializers->pdata[i];
        add_named_file(sum, scenario, stmt->kind == STMT_LOAD ? stmt->value->text : NULL);
    }
    return g_strdup(g_checksum_get_string(sum));
}
