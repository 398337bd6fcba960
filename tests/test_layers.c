/* Dependencies point one way. Each part may include itself, libc, GLib, the box and mapping types, and what is listed
 * here. */
#include "tests/support/test.h"

static const struct {
    const char *folder, *allowed;
} parts[] = {
    {"regions", "regions/"},
    {"model/support", "model/support/"},
    {"model/element", "model/element/"},
    {"model/scenario", "model/(element|support)/"},
    {"model/listing", "model/element/|model/scenario/source.h"},
    {"model/eval", "model/(listing|scenario|element|support)/"},
    {"model/polyhedra", "model/support/|isl/"},
    {"model/access", "model/(polyhedra|eval|scenario|support)/|isl/"},
    {"model/footprint", "model/(access|polyhedra|scenario)/|regions/|isl/"},
    {"model/commopt", "model/(footprint|access|polyhedra|scenario)/|regions/|isl/"},
    {"model/events", "model/element/"},
    {"model/step", "regions/|model/(element|events|support)/|mpi.h"},
    {"model/step/api", "model/(step|support)/|mpi.h"},
    {"model/rank", "model/|regions/"},
    {"verify/sets", "model/(polyhedra|support)/|isl/"},
    {"verify/ledger", "verify/sets/|model/(listing|scenario|eval|events|support)/"},
    {"verify/checks", "verify/|model/(access|scenario|element|eval|support)/|isl/"},
    {"verify/hints", "verify/|isl/"},
    {"verify", "model/(listing|access|polyhedra|scenario|events)/|isl/"},
    {"verify/proof", "model/(scenario|polyhedra)/|isl/"},
    {"sim/tools", "model/(listing|events)/|model/step/runtime.h"},
    {"sim/input/api", "model/(element|events|listing|step|support)/|sim/(input/symbols|launch|run|tools)/|mpi.h"},
    {"sim/input/import", "model/(scenario|support|polyhedra)/|model/eval/kernels.h|isl/"},
    {"sim/input/import/clang", "sim/input/import/|clang-c/"},
    {"sim/mpi", "sim/(cli|report)/|model/support/|model/step/launcher.h|verify/verifier.h|mpi.h"},
    {"sim/launch", "model/support/|model/step/(host|nodes).h|simgrid/|xbt/|mpi.h"},
    {"sim/record", "model/(listing|scenario|eval|events|polyhedra)/|verify/violation.h|jansson.h"},
    {"sim/report", "sim/record/|model/(element|eval|commopt)/|verify/violation.h|jansson.h"},
    {"sim/run", "sim/(launch|record|report|tools)/|model/(rank|support)/|verify/verifier.h"},
    {"sim/study", "sim/report/|model/support/|jansson.h"},
    {"sim/prove", "sim/(study|report|record)/|model/support/|sim/launch/cluster.h|verify/proof/proof.h"},
    {"sim/cli", "sim/(study|run|report|prove|input)/|sim/launch/cluster.h|model/support/"},
};

#define GOVERNED "^(regions|model|verify|sim|isl|simgrid|smpi|xbt|clang-c)/|^(mpi|jansson).h"

static int check_file(const char *path, const char *folder, const char *allowed)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autofree char *permitted = g_strdup_printf("^(%s/|regions/(box|mapping).h|%s)", folder, allowed);
    g_autoptr(GRegex) include = g_regex_new("^#include [<\"](.*)[>\"]", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int governed = 0;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 1);
        if (!g_regex_match_simple(GOVERNED, header, 0, 0))
            continue;
        governed++;
        if (!g_regex_match_simple(permitted, header, 0, 0))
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

RUN_TESTS(cmocka_unit_test(parts_include_only_what_they_may))
