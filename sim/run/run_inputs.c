#include "sim/run/run_inputs.h"

#include "model/support/text_file.h"
#include "sim/files/output_file.h"
#include "sim/launch/platform.h"

#include <string.h>

typedef struct {
    GPtrArray *names;
    GPtrArray *folders; /* SimGrid's search path */
} Mentions;

char *run_platform(const RunOptions *options, const Scenario *scenario)
{
    if (options->platform != NULL)
        return g_strdup(options->platform);
    const char *own = scenario != NULL && scenario->default_platform != NULL ? scenario->default_platform : "flat";
    return platform_is_built_in(own) ? g_strdup(own) : scenario_resolve_path(scenario, own);
}

char *run_platform_file(const RunOptions *options, const Scenario *scenario)
{
    g_autofree char *platform = run_platform(options, scenario);
    return platform_is_built_in(platform) ? NULL : g_steal_pointer(&platform);
}

/* Attributes, properties and settings that name a file all end in "file", but for a disk's "content". */
static void note_value(const Mentions *mentions, const char *key, const char *value)
{
    if (strcmp(key, "path") == 0)
        g_ptr_array_add(mentions->folders, g_strdup(value));
    else if ((g_str_has_suffix(key, "file") || strcmp(key, "content") == 0) &&
             !g_ptr_array_find_with_equal_func(mentions->names, value, g_str_equal, NULL))
        g_ptr_array_add(mentions->names, g_strdup(value));
}

static void note_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, const char **keys,
                         const char **values, gpointer mentions, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; keys[i] != NULL; i++)
        note_value(mentions, keys[i], values[i]);
    const char *id = NULL;
    const char *value = NULL;
    if (strcmp(element, "prop") == 0 &&
        g_markup_collect_attributes(element, keys, values, NULL, G_MARKUP_COLLECT_STRING, "id", &id,
                                    G_MARKUP_COLLECT_STRING, "value", &value, G_MARKUP_COLLECT_INVALID))
        note_value(mentions, id, value);
}

/* What is wrong with the file is left for the run to say. */
static void note_platform(Mentions *mentions, const char *path)
{
    static const GMarkupParser parser = {.start_element = note_element};
    g_autofree char *xml = text_file_read(path, "platform", NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, mentions, NULL);
    if (xml != NULL)
        g_markup_parse_context_parse(context, xml, -1, NULL);
    g_ptr_array_add(mentions->folders, g_path_get_dirname(path));
}

GPtrArray *run_named_files(const RunOptions *options, const Scenario *scenario)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    Mentions mentions = {.names = names, .folders = folders};
    g_ptr_array_add(folders, g_strdup("."));
    for (const char *const *setting = options->settings; setting != NULL && *setting != NULL; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, ":", 2);
        if (g_strv_length(parts) == 2)
            note_value(&mentions, parts[0], parts[1]);
    }
    g_autofree char *platform = run_platform_file(options, scenario);
    if (platform != NULL)
        note_platform(&mentions, platform);

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const bool is_absolute = g_path_is_absolute(name);
        for (guint k = 0; k < (is_absolute ? 1 : folders->len); k++) {
            g_autofree char *path = is_absolute ? g_strdup(name) : g_build_filename(folders->pdata[k], name, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return paths;
}

void run_note_inputs(const RunOptions *options, const Scenario *scenario)
{
    g_autofree char *platform = run_platform_file(options, scenario);
    output_note_input(platform);
    output_note_input(options->hostfile);
    output_note_input(options->tool);
    g_autoptr(GPtrArray) named = run_named_files(options, scenario);
    for (guint i = 0; i < named->len; i++)
        output_note_input(named->pdata[i]);
    /* If it is a pipe, this keeps its text for all the runs of a batch. */
    if (options->hostfile != NULL)
        g_free(text_file_read(options->hostfile, "hostfile", NULL));
}
