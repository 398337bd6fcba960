/* Dependencies point one way. Each part may include and link itself, libc, GLib, the box and mapping types, and what is
 * listed here. sim/json/ goes with Jansson. */
#include "tests/support/test.h"

#include <stdbool.h>

static const struct {
    const char *folder, *allowed;
} parts[] = {
    {"regions", "regions/"},
    {"model/support", "model/support/"},
    {"model/options", "model/events/collective.h"},
    {"model/element", "model/element/"},
    {"model/scenario", "model/(element|support)/"},
    {"model/listing", "model/element/|model/scenario/source.h"},
    {"model/cost", "model/(options|listing|scenario|element|events|support)/"},
    {"model/eval", "model/(listing|scenario|element|support)/|model/cost/(operations|fine_costs).h"},
    {"model/polyhedra", "model/support/|isl/"},
    {"model/access", "model/(polyhedra|element|eval|scenario|support)/|isl/"},
    {"model/footprint", "model/(access|polyhedra|eval|scenario|support)/|regions/|isl/"},
    {"model/commopt", "model/(footprint|access|polyhedra|scenario)/|regions/|isl/"},
    {"model/events", "model/element/"},
    {"model/step", "regions/|model/cost/cost.h|model/(element|events|options|support)/|mpi.h"},
    {"model/step/api", "regions/|model/(element|events|step|support)/|mpi.h"},
    {"model/step/libstep", "model/step/libstep/"},
    {"model/rank", "model/|regions/|isl/"},
    {"verify/sets", "model/(polyhedra|support)/|isl/"},
    {"verify/ledger", "verify/sets/|model/(listing|scenario|element|eval|events|support)/"},
    {"verify/checks", "verify/|model/(listing|access|polyhedra|scenario|element|eval|support)/|isl/"},
    {"verify/shadows", "verify/|model/(listing|scenario|element|eval|support)/"},
    {"verify/hints", "verify/|model/(listing|scenario|element|eval|polyhedra|support)/|isl/"},
    {"verify", "model/(listing|access|polyhedra|scenario|element|eval|events|support)/|isl/"},
    {"verify/proof", "model/(scenario|element|polyhedra)/|isl/"},
    {"sim/tools", "model/(listing|element|events|support)/|model/scenario/source.h|model/step/(runtime|directory).h"},
    {"sim/input/api", "model/(cost|element|events|listing|step|support)/|model/scenario/source.h|model/rank/"
                      "injection.h|verify/|sim/(input/symbols|launch|run|tools)/|mpi.h|jansson.h"},
    {"sim/input/api/private", "sim/input/symbols/fortran_array.h"},
    {"sim/input", "sim/input/|sim/run/run.h|model/support/"},
    {"sim/input/symbols", "sim/input/symbols/|model/support/bisect.h"},
    {"sim/input/openmp", "regions/|model/(cost|events|listing|step|support)/|model/scenario/source.h|model/rank/"
                         "injection.h|verify/|sim/(input/symbols|files|launch|run)/"},
    {"sim/input/openmp/observer",
     "sim/input/openmp/(stream|plugin/mark).h|sim/input/symbols/|model/support/(bisect|digest).h"},
    {"sim/input/openmp/entries", "sim/input/(openmp/observer|symbols)/|model/support/bisect.h"},
    {"sim/input/openmp/plugin", "sim/input/openmp/plugin/"},
    {"sim/input/import", "model/(scenario|element|support|polyhedra)/|model/eval/kernels.h|isl/"},
    {"sim/input/import/clang", "sim/input/import/|model/element/|model/scenario/operator.h|clang-c/"},
    {"sim/input/import/probe", "clang-c/"},
    {"sim/json", "jansson.h"},
    {"sim/options", "model/(options|commopt|support)/|model/rank/injection.h|model/events/collective.h|jansson.h"},
    {"sim/files", "model/(options|scenario|element|eval|support)/"},
    {"sim/mpi",
     "sim/(cli|files|options|report|wiring)/|sim/launch/(platform|message_time).h|verify/|mpi.h|jansson.h|model/"
     "(cost|options|scenario|eval|events|rank|support)/|model/step/(launcher|nodes).h"},
    {"sim/launch", "model/(cost|options|support)/|model/step/(host|nodes).h|simgrid/|xbt/|mpi.h"},
    {"sim/record", "model/(listing|scenario|element|eval|events|polyhedra|support)/|model/step/host.h|verify/"
                   "(violation|checks/picture).h|jansson.h"},
    {"sim/report", "sim/(options|record)/|model/(options|listing|scenario|element|eval|commopt|support)/|verify/"
                   "violation.h|jansson.h"},
    {"sim/advice", "sim/(record|report)/|model/(options|listing|scenario)/|jansson.h"},
    {"sim/wiring", "sim/(advice|record|report)/|model/(events|commopt|rank|support)/|verify/|jansson.h"},
    {"sim/monitor", "model/(events|listing)/|model/scenario/source.h"},
    {"sim/run", "sim/(files|launch|monitor|record|report|tools|wiring)/|model/"
                "(cost|listing|scenario|element|eval|events|commopt|rank|support)/|model/step/"
                "(faults|seams).h|verify/|jansson.h"},
    {"sim/study", "sim/(files|options|report|run)/|sim/record/cause.h|sim/launch/"
                  "(platform|message_time).h|model/(listing|scenario|element|support)/|jansson.h"},
    {"sim/prove",
     "sim/(monitor|study|report|record)/|sim/run/run.h|model/(options|scenario|eval|support)/|verify/proof/|jansson.h"},
    {"sim/tune", "sim/(study|run|report|files)/|sim/launch/(message_time|platform|platform_costs).h|model/"
                 "(options|scenario|eval|rank|step|support)/|jansson.h"},
    {"sim/cli", "sim/(study|tune|run|report|prove|input|files|options)/|model/(scenario|eval|support)/|model/cost/"
                "omissions.h|verify/proof/|jansson.h"},
};

#define GOVERNED "^(regions|model|verify|sim|isl|simgrid|smpi|xbt|clang-c)/|^(mpi|jansson).h"

static GRegex *permitted_in(const char *folder, const char *allowed)
{
    const char *json = strstr(allowed, "jansson.h") != NULL ? "|sim/json/" : "";
    g_autofree char *pattern = g_strdup_printf("^(%s/|regions/(box|mapping).h|%s%s)", folder, allowed, json);
    return g_regex_new(pattern, 0, 0, NULL);
}

static int check_file(const char *path, const char *folder, const char *allowed)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(GRegex) permitted = permitted_in(folder, allowed);
    g_autoptr(GRegex) include = g_regex_new("^#include [<\"](.*)[>\"]", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int governed = 0;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 1);
        if (!g_regex_match_simple(GOVERNED, header, 0, 0))
            continue;
        governed++;
        if (!g_regex_match(permitted, header, 0, NULL))
            fail_msg("%s may not include %s", path, header);
    }
    return governed;
}

TEST(parts_include_only_what_they_may)
{
    FOR_EACH (part, parts) {
        g_autofree char *folder = g_build_filename(REGSIM_SOURCE, part->folder, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        int governed = 0;
        for (const char *name = g_dir_read_name(listing); name != NULL; name = g_dir_read_name(listing)) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (!g_file_test(path, G_FILE_TEST_IS_DIR))
                governed += check_file(path, part->folder, part->allowed);
        }
        assert_true(governed > 0);
    }
}

static void assert_listed_with_subfolders(const char *folder)
{
    bool is_listed = false;
    FOR_EACH (part, parts)
        is_listed |= strcmp(part->folder, folder) == 0;
    g_autofree char *path = g_build_filename(REGSIM_SOURCE, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (!is_listed && (g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".h")))
            fail_msg("%s has sources, but is not among the parts", folder);
        g_autofree char *inner = g_build_filename(folder, name, NULL);
        assert_listed_with_subfolders(inner);
    }
}

TEST(no_folder_escapes_the_list)
{
    static const char *const roots[] = {"regions", "model", "verify", "sim"};
    FOR_EACH (root, roots)
        assert_listed_with_subfolders(*root);
}

typedef struct {
    size_t part;
    char *source, *name;
} Symbol;

static void symbol_clear(gpointer symbol)
{
    g_free(((Symbol *)symbol)->source);
    g_free(((Symbol *)symbol)->name);
}

/* The external symbols that the parts' objects define or else use. Objects of deleted sources may be lying about. */
static GArray *read_symbols(const char *nm_option)
{
    g_autofree char *build = g_path_get_dirname(REGSIM_BINARY);
    g_autofree char *script = g_strdup_printf("find CMakeFiles -name '*.c.o' | xargs nm -APg %s", nm_option);
    g_autofree char *listing = NULL;
    assert_true(g_spawn_sync(build, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                             &listing, NULL, NULL, NULL));
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    g_array_set_clear_func(symbols, symbol_clear);
    g_autoptr(GRegex) line =
        g_regex_new("^CMakeFiles/[^/]+/((.+)/[^/]+\\.c)\\.o: (\\w+) ", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) fields = g_match_info_fetch_all(match);
        g_autofree char *path = g_build_filename(REGSIM_SOURCE, fields[1], NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            if (strcmp(parts[i].folder, fields[2]) == 0 && g_file_test(path, G_FILE_TEST_EXISTS))
                g_array_append_vals(
                    symbols, &(Symbol){.part = i, .source = g_strdup(fields[1]), .name = g_strdup(fields[3])}, 1);
    }
    return symbols;
}

/* The header that stands for a library in the table. */
static const char *library_of(const char *symbol)
{
    static const struct {
        const char *prefix, *header;
    } libraries[] = {{"isl_", "isl/"},    {"MPI_", "mpi.h"},        {"json_", "jansson.h"}, {"clang_", "clang-c/"},
                     {"sg_", "simgrid/"}, {"simgrid_", "simgrid/"}, {"smpi_MPI_", "mpi.h"}, {"xbt_", "xbt/"}};
    FOR_EACH (library, libraries)
        if (g_str_has_prefix(symbol, library->prefix))
            return library->header;
    return NULL;
}

/* A header that is included by another hides from the first test; what the linker resolves can't. */
TEST(parts_link_only_what_they_may)
{
    g_autoptr(GArray) defined = read_symbols("--defined-only");
    g_autoptr(GArray) used = read_symbols("--undefined-only");
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < defined->len; i++) {
        const Symbol *symbol = &g_array_index(defined, Symbol, i);
        symbol->source[strlen(symbol->source) - 1] = 'h';
        /* `regsim exec` stands in for some of MPI's functions, and the heap and what programs link for some of libc's.
         */
        if (strcmp(symbol->name, "main") != 0 && strcmp(symbol->name, "calloc") != 0 &&
            !g_regex_match_simple("/(entries|private|libstep)$", parts[symbol->part].folder, 0, 0) &&
            library_of(symbol->name) == NULL)
            g_hash_table_insert(headers, symbol->name, symbol->source);
    }
    g_autoptr(GPtrArray) permitted = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    FOR_EACH (part, parts)
        g_ptr_array_add(permitted, permitted_in(part->folder, part->allowed));
    g_autoptr(GString) breaches = g_string_new(NULL);
    guint governed = 0;
    for (guint i = 0; i < used->len; i++) {
        const Symbol *symbol = &g_array_index(used, Symbol, i);
        const char *header = g_hash_table_lookup(headers, symbol->name);
        header = header != NULL ? header : library_of(symbol->name);
        governed += header != NULL;
        if (header != NULL && !g_regex_match(permitted->pdata[symbol->part], header, 0, NULL))
            g_string_append_printf(breaches, "%s may not use %s of %s\n", symbol->source, symbol->name, header);
    }
    assert_true(governed > 1000);
    g_printerr("%s", breaches->str);
    assert_int_equal(breaches->len, 0);
}

RUN_TESTS(cmocka_unit_test(no_folder_escapes_the_list), cmocka_unit_test(parts_include_only_what_they_may),
          cmocka_unit_test(parts_link_only_what_they_may))
