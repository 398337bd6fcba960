#include "model/scenario/data_file.h"

#include <inttypes.h>

static char *display_name(const Scenario *scenario, const Expr *name)
{
    g_autofree char *path = scenario_resolve_path(scenario, name->text);
    return g_filename_display_name(path);
}

GMappedFile *data_file_open(const Scenario *scenario, const Expr *name, GError **error)
{
    g_autofree char *path = scenario_resolve_path(scenario, name->text);
    g_autoptr(GError) failure = NULL;
    GMappedFile *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, &failure) : NULL;
    if (file != NULL)
        return file;
    g_autofree char *shown = display_name(scenario, name);
    g_autofree char *message =
        failure != NULL ? g_strdup_printf("'%s' can't be read: %s", shown, failure->message)
                        : g_strdup_printf("'%s' %s", shown,
                                          g_file_test(path, G_FILE_TEST_EXISTS) ? "is not a file" : "doesn't exist");
    source_set_error(scenario->source, name->span, message, error);
    return NULL;
}

bool data_file_refuse(const Scenario *scenario, const Expr *name, TextFlaw flaw, GError **error)
{
    g_autofree char *cause = flaw.cause;
    g_autofree char *shown = display_name(scenario, name);
    g_autofree char *message = flaw.line > 0 ? g_strdup_printf("%s:%" PRId64 ": %s", shown, flaw.line, cause)
                                             : g_strdup_printf("'%s' %s", shown, cause);
    source_set_error(scenario->source, name->span, message, error);
    return false;
}
