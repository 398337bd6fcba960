/* The README and the manual show real commands with their real output. */
#include "tests/support/command.h"

#include <unistd.h>

static void link_here(const char *target, const char *name)
{
    g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);
    assert_int_equal(symlink(target, path), 0);
}

static int look_like_a_checkout(G_GNUC_UNUSED void **state)
{
    g_autofree char *build = g_path_get_dirname(REGSIM_BINARY);
    link_here(build, "build");
    link_here(REGSIM_SOURCE "/scenarios", "scenarios");
    link_here(REGSIM_SOURCE "/examples", "examples");
    return 0;
}

static bool can_import(void)
{
    g_auto(Command) import = regsim("import examples/heat.c");
    return strstr(import.err, "built without libclang") == NULL;
}

/* `cat` of a file that isn't there yet is how the reader is told to write it. A line of dots stands for any lines. */
static void check_command(const char *command, const char *shown)
{
    g_autofree char *present =
        g_str_has_prefix(command, "cat ") ? scratch_read_text(command + strlen("cat ")) : g_strdup("");
    if (present == NULL)
        scratch_write(command + strlen("cat "), shown);
    g_autofree char *script = g_strdup_printf("PATH=$PWD/build:$PATH; %s 2>&1", command);
    g_autofree char *quoted = g_shell_quote(script);
    g_auto(Command) run = command_line("bash", "-c %s", quoted);
    g_autofree char *escaped = g_regex_escape_string(shown, -1);
    g_autoptr(GRegex) dots = g_regex_new("^(\\\\[.]){3}\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *lines = g_regex_replace_literal(dots, escaped, -1, 0, "(.*\n)*", 0, NULL);
    g_autofree char *pattern = g_strconcat("\\A", lines, "\\z", NULL);
    if (!g_regex_match_simple(pattern, run.out, 0, 0))
        fail_msg("$ %s\nprints:\n%s\nand not:\n%s", command, run.out, shown);
}

static int check_page(const char *page)
{
    g_autofree char *text = source_tree_text(page);
    g_autoptr(GRegex) step = g_regex_new("^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match(step, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL), count++) {
        g_autofree char *command = g_match_info_fetch(match, 1), *shown = g_match_info_fetch(match, 2);
        if (strstr(command, "regsim import") != NULL && !can_import())
            break;
        check_command(command, shown);
    }
    return count;
}

TEST(the_readme_shows_what_regsim_prints)
{
    assert_true(check_page("README.md") >= 3);
}

TEST(the_tutorial_can_be_followed)
{
    assert_true(check_page("docs/tutorial.md") >= 7);
}

TEST(the_page_on_openmp_can_be_followed)
{
    assert_true(check_page("docs/openmp.md") >= 2);
}

TEST(the_page_on_halos_can_be_followed)
{
    assert_true(check_page("docs/halos.md") >= 6);
}

TEST(the_pages_on_importing_and_proofs_can_be_followed)
{
    assert_true(check_page("docs/import.md") >= 1 || !can_import());
    assert_true(check_page("docs/proofs.md") >= 1);
}

/* Its runs on 1,024 ranks take a minute. */
TEST(the_page_on_scaling_can_be_followed)
{
    if (g_getenv("REGSIM_WHOLE_LIBRARY") == NULL)
        skip();
    assert_true(check_page("docs/scaling.md") >= 8);
}

RUN_TESTS_AFTER(look_like_a_checkout, cmocka_unit_test(the_readme_shows_what_regsim_prints),
                cmocka_unit_test(the_tutorial_can_be_followed), cmocka_unit_test(the_page_on_openmp_can_be_followed),
                cmocka_unit_test(the_page_on_halos_can_be_followed),
                cmocka_unit_test(the_pages_on_importing_and_proofs_can_be_followed),
                cmocka_unit_test(the_page_on_scaling_can_be_followed))
