/* An installation works by itself, wherever it is moved. */
#include "tests/support/step_programs.h"

#define INSTALLED(...) command_line("moved/bin/regsim", __VA_ARGS__)

static void succeed(Command taken)
{
    g_auto(Command) command = taken;
    if (command.status != 0)
        fail_msg("exit %d: %s%s", command.status, command.out, command.err);
}

static Command shell(const char *script)
{
    g_autofree char *quoted = g_shell_quote(script);
    return command_line("bash", "-e -o pipefail -c %s", quoted);
}

static int install(G_GNUC_UNUSED void **state)
{
    g_autofree char *build = g_path_get_dirname(REGSIM_BINARY);
    succeed(command_line("cmake", "--install '%s' --prefix '%s/first'", build, scratch_folder()));
    succeed(command_line("mv", "first moved"));
    return 0;
}

TEST(it_runs_its_own_scenarios_tool_and_example)
{
    g_auto(Command) run =
        INSTALLED("run moved/share/regsim/scenarios/jacobi2d.scn --json --tool moved/lib/regsim/traffic-tool.so");
    assert_ok(&run);
    succeed(INSTALLED("cc moved/share/regsim/examples/jacobi.c -o jacobi"));
    g_auto(Command) libraries = command_line("readelf", "-d jacobi");
    assert_contains(libraries.out, "/moved/lib");
    g_auto(Command) exec = INSTALLED("exec --json -n 3 ./jacobi 20 2");
    assert_ok(&exec);
}

TEST(only_the_public_api_is_installed_and_exported)
{
    g_auto(Command) headers = shell("LC_ALL=C ls moved/include | xargs");
    assert_string_equal(headers.out, "STEP.h gasp.h gasp_upc.h pupc.h step_api.h\n");
    g_auto(Command) names =
        shell("nm -D --defined-only -j moved/lib/libstep*.so | grep -v -e '^$' -e ':$' | "
              "sed -E 's/^(STEP_|pupc_|__wrap_).*/\\1/; s/^step_.*_$/step_/' | LC_ALL=C sort -u | xargs");
    assert_string_equal(names.out, "STEP_ __wrap_ pupc_ step_\n");
}

TEST(the_man_page_and_the_completion_know_every_command)
{
    g_auto(Command) commands = shell(". moved/share/bash-completion/completions/regsim; COMP_CWORD=1; "
                                     "_regsim moved/bin/regsim '' regsim; echo ${COMPREPLY[*]}");
    assert_string_equal(commands.out,
                        "run explain test prove sweep tune instrument exec cc fc import --help --version\n");
    g_autofree char *page = scratch_read_text("moved/share/man/man1/regsim.1");
    g_auto(GStrv) names = g_strsplit(commands.out, " ", -1);
    for (char **name = names; **name != '-'; name++) {
        g_autofree char *entry = g_strdup_printf("\n.BI %s ", *name);
        assert_contains(page, entry);
    }
    g_auto(Command) options =
        shell(". moved/share/bash-completion/completions/regsim; COMP_WORDS=(regsim run); COMP_CWORD=2; "
              "_regsim moved/bin/regsim --no-v run; echo ${COMPREPLY[*]}");
    assert_string_equal(options.out, "--no-values --no-verify\n");
    g_auto(Command) values = shell(". moved/share/bash-completion/completions/regsim; COMP_CWORD=3; "
                                   "_regsim moved/bin/regsim st --protocol; echo ${COMPREPLY[*]}");
    assert_string_equal(values.out, "step step-full\n");
}

TEST(pkg_config_and_cmake_find_libstep)
{
    g_autofree char *description = scratch_read_text("moved/lib/pkgconfig/libstep.pc");
    if (description == NULL)
        skip();
    scratch_write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.20)\nproject(user C)\nfind_package(step 0.1 REQUIRED)\n"
                  "add_executable(user moved/share/regsim/examples/jacobi.c)\n"
                  "target_link_libraries(user step::step)\n");
    g_autofree char *script = g_strdup_printf(
        "export CFLAGS='%s' PKG_CONFIG_PATH=moved/lib/pkgconfig;"
        "cc $CFLAGS moved/share/regsim/examples/jacobi.c $(pkg-config --cflags --libs libstep) -o plain;"
        "cmake -S . -B out -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build out",
        flags_for("--mpi"));
    succeed(shell(script));
}

RUN_TESTS_AFTER(install, cmocka_unit_test(it_runs_its_own_scenarios_tool_and_example),
                cmocka_unit_test(only_the_public_api_is_installed_and_exported),
                cmocka_unit_test(the_man_page_and_the_completion_know_every_command),
                cmocka_unit_test(pkg_config_and_cmake_find_libstep))
