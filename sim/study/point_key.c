#include "sim/study/point_key.h"

#include "model/support/text_file.h"
#include "sim/run/run_inputs.h"

#include <glib/gstdio.h>
#include <string.h>

/* Changing this makes every saved row run again. */
#define RESULTS_EDITION "0.1.0"

typedef struct {
    GChecksum *sum;
    const Scenario *scenario;
    KeyKind kind;
} PointKey;

static void add_text(const PointKey *key, const char *text)
{
    g_checksum_update(key->sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Read once, however many points use it. */
static const char *digest_of_large_file(const char *path)
{
    static GHashTable *digests;
    digests = digests != NULL ? digests : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!g_hash_table_contains(digests, path)) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        g_autoptr(GBytes) contents = file != NULL ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
        g_hash_table_insert(digests, g_strdup(path), g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, contents));
    }
    return g_hash_table_lookup(digests, path);
}

static void add_file(const PointKey *key, const char *path)
{
    enum { LARGE_BYTES = 1 << 20 };
    GStatBuf status;
    if (path == NULL || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *contents = NULL;
    gsize size = 0;
    const gint64 marks[] = {status.st_size, status.st_mtime};
    if (status.st_size < LARGE_BYTES && g_file_get_contents(path, &contents, &size, NULL))
        g_checksum_update(key->sum, (const guchar *)contents, (gssize)size);
    else if (key->kind == KEY_BY_CONTENTS)
        add_text(key, digest_of_large_file(path));
    else
        g_checksum_update(key->sum, (const guchar *)marks, sizeof marks);
}

static void add_file_or_pipe(const PointKey *key, const char *path)
{
    g_autofree char *piped =
        path != NULL && !g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_file_read(path, "file", NULL) : NULL;
    if (piped != NULL)
        add_text(key, piped);
    else
        add_file(key, path);
}

static void add_file_of_scenario(const PointKey *key, const char *name)
{
    g_autofree char *path = name != NULL ? scenario_resolve_path(key->scenario, name) : NULL;
    add_file(key, path);
}

static bool add_machine(const RunOptions *options, gpointer data, G_GNUC_UNUSED GError **error)
{
    const PointKey *key = data;
    add_file_or_pipe(key, options->platform);
    add_file_or_pipe(key, options->hostfile);
    g_autoptr(GPtrArray) named = run_named_files(options, key->scenario);
    for (guint i = 0; i < named->len; i++) {
        add_text(key, named->pdata[i]);
        add_file(key, named->pdata[i]);
    }
    /* A row without this mark may have been run with regsim's defaults in place of the platform's own settings. */
    g_autofree char *platform = run_platform_file(options, key->scenario);
    g_autofree char *xml = platform != NULL ? text_file_read(platform, "platform", NULL) : NULL;
    if (xml != NULL && strstr(xml, "<config") != NULL)
        add_text(key, "config");
    return true;
}

static void add_files_of_scenario(const PointKey *key)
{
    add_file_of_scenario(key, key->scenario->default_platform);
    for (guint i = 0; i < key->scenario->initializers->len; i++) {
        const Stmt *stmt = key->scenario->initializers->pdata[i];
        add_file_of_scenario(key, stmt->kind == STMT_LOAD ? stmt->value->text : NULL);
    }
}

/* Any argument may name a file that the program reads. */
static void add_files_of_program(const PointKey *key, char *const *program)
{
    for (; *program != NULL; program++)
        add_file(key, *program);
    add_file(key, STANDARD_INPUT);
}

char *point_key(const RunPoint *point, const Scenario *scenario, KeyKind kind)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    PointKey key = {.sum = sum, .scenario = scenario, .kind = kind};
    add_text(&key, RESULTS_EDITION);
    /* Two settings may give a program the same arguments, and are two rows even so. */
    g_autofree char *settings = report_to_json(point->settings);
    add_text(&key, scenario != NULL ? scenario->source->text : settings);
    for (char **argument = point->arguments; *argument != NULL; argument++)
        add_text(&key, *argument);
    run_point_use_options(point, add_machine, &key, NULL);
    if (scenario != NULL)
        add_files_of_scenario(&key);
    else
        add_files_of_program(&key, point->program);
    return g_strdup(g_checksum_get_string(sum));
}
