/* libstep and regsim-mpi on a real MPI, within this machine. */
#include "tests/support/patterns.h"
#include "tests/support/step_programs.h"

#define mpirun(ranks, format, ...) command_line(MPIEXEC, "-n " #ranks " " format, ##__VA_ARGS__)
#define REGSIM_MPI "'" REGSIM_MPI_BINARY "' "

static int stay_on_this_machine(G_GNUC_UNUSED void **state)
{
    static const char *const settings[][2] = {
        {"UCX_TLS", "self,sm"},
        {"HYDRA_IFACE", "lo"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMP_NUM_THREADS", "3"},
        {"ASAN_OPTIONS", "detect_leaks=0"}, /* MPI's own are many */
    };
    FOR_EACH (setting, settings)
        g_setenv((*setting)[0], (*setting)[1], TRUE);
    return 0;
}

TEST(the_programs_that_other_runtimes_get_wrong_come_out_right)
{
    build_program("--mpi", "tests/programs/right.c", "right");
    g_auto(Command) all = mpirun(3, "./right all");
    assert_string_equal(all.err, "");
    assert_string_equal(all.out, ALL_RIGHT_CASES "\n");
    g_auto(Command) many = mpirun(17, "./right interlaced_in_two_dimensions");
    assert_string_equal(many.out, "1 ran\n");
}

TEST(the_examples_give_what_they_do_in_a_simulation)
{
    build_program("", "examples/jacobi.c", "simulated");
    build_program("--mpi", "examples/jacobi.c", "jacobi");
    build_program("--mpi", "examples/scatter.f90", "scatter");
    g_auto(Command) simulated = regsim("exec ./simulated");
    g_auto(Command) real = mpirun(2, "./jacobi");
    assert_true(g_str_has_prefix(real.out, "sum ") && g_str_has_prefix(simulated.out, real.out));
    g_auto(Command) fortran = mpirun(2, "./scatter");
    assert_string_equal(fortran.out, SCATTERED "\n");
}

TEST(all_threads_may_ask_for_their_rank_and_meet)
{
    build_program("--mpi -fopenmp", "tests/programs/threads.c", "threads");
    g_auto(Command) run = mpirun(2, "./threads");
    assert_string_equal(run.out, "3 threads of rank 1, any may call\n");
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    g_auto(Command) single = mpirun(2, "./threads single");
    assert_contains(single.err, "off the main thread, this needs MPI_THREAD_SERIALIZED");
}

TEST(the_libraries_give_what_they_do_in_a_simulation)
{
    build_program("--mpi", "tests/programs/own_state.c", "own_state");
    g_auto(Command) c = mpirun(3, "./own_state");
    assert_string_equal(c.out, OWN_STATE_IN_C "\n");
    build_program("--mpi", "tests/programs/own_state.f90", "own_state");
    g_auto(Command) fortran = mpirun(3, "./own_state word");
    assert_string_equal(fortran.out, OWN_STATE_IN_FORTRAN "\n");
    g_autofree char *times = scratch_read_text("fortran-times.2");
    assert_true(g_regex_match_simple("^\\d{16} \\d{16} \n\\z", times, 0, 0));
}

TEST(a_program_receives_from_any_source_beside_the_runtime)
{
    build_program("--mpi", "tests/programs/own_messages.c", "own_messages");
    g_auto(Command) run = command_line("timeout", "60 " MPIEXEC " -n 2 ./own_messages");
    assert_string_equal(run.out, "1 ran\n");
}

/* What a process sees of a launcher that its MPI doesn't understand is the environment. */
TEST(another_launcher_is_refused)
{
    build_program("--mpi", "examples/jacobi.c", "jacobi");
    g_auto(Command) program = command_line("env", "PMI_SIZE=3 ./jacobi");
    assert_refused(&program, "a launcher for MPICH (PMI) started 3 processes, but each is an MPI job of its own");
    g_auto(Command) run = command_line("env", "OMPI_COMM_WORLD_SIZE=3 " REGSIM_MPI "run " LIBRARY("cg"));
    assert_refused(&run, "Open MPI's launcher started 3 processes");
    g_auto(Command) nested =
        command_line("env", "SLURM_STEP_NUM_TASKS=3 " MPIEXEC " -n 1 " REGSIM_MPI "run " LIBRARY("cg"));
    assert_int_equal(nested.status, 0);
    assert_null(strchr(nested.out, '\033'));
}

TEST(the_compiler_is_that_of_libstep_whatever_comes_first_on_the_path)
{
    g_auto(Command) decoy = command_line("ln", "-s /bin/false mpicc");
    g_auto(Command) built =
        command_line("env", "PATH='%s:%s' '" REGSIM_BINARY "' cc --mpi -c '" REGSIM_SOURCE "/examples/jacobi.c'",
                     scratch_folder(), g_getenv("PATH"));
    assert_int_equal(decoy.status, 0);
    assert_int_equal(built.status, 0);
}

TEST(exchanges_of_several_rounds_give_the_sequential_values)
{
    static const char *const cases[][2] = {{SOME_READERS, "-D R=4"},
                                           {TRANSPOSE, "--alltoall pairwise"},
                                           {TRANSPOSE, "--alltoall bruck"},
                                           {LARGE_REDUCTION, ""},
                                           {GAUSS_SEIDEL, ""}};
    FOR_EACH (row, cases) {
        scratch_write("s.scn", (*row)[0]);
        g_auto(Command) run = mpirun(5, REGSIM_MPI "run s.scn --json %s", (*row)[1]);
        assert_ok(&run);
    }
    g_auto(Command) particles = mpirun(3, REGSIM_MPI "run " LIBRARY("particles") " --json --regions inspect");
    g_auto(Command) mesh = mpirun(3, REGSIM_MPI "run " LIBRARY("mesh-cg") " --json");
    assert_ok(&particles);
    assert_ok(&mesh);
}

TEST(misuse_names_the_call)
{
    build_program("--mpi", "tests/programs/wrong.c", "wrong");
    for (const Misuse *misuse = misuses; misuse->name != NULL; misuse++) {
        g_auto(Command) run = mpirun(3, "./wrong %s", misuse->name);
        assert_contains(run.err, misuse->message);
        assert_int_not_equal(run.status, 0);
    }
    g_auto(Command) overlapping = mpirun(2, "./wrong overlap_without_the_flag");
    assert_contains(overlapping.err, "[bad-merge]");
}

TEST(scenarios_have_the_sequential_values_and_the_simulated_traffic)
{
    static const char *const runs[] = {LIBRARY("jacobi2d") " --overlap",
                                       LIBRARY("sparse-cg"),
                                       LIBRARY("reductions"),
                                       LIBRARY("lu") " --collectives two-level",
                                       LIBRARY("interlaced-bits"),
                                       LIBRARY("forall-mesh"),
                                       LIBRARY("forall-lu") " --protocol step -D N=9",
                                       LIBRARY("swap-stream"),
                                       LIBRARY("shallow-water"),
                                       LIBRARY("shadow-deposit")};
    FOR_EACH (arguments, runs) {
        g_auto(Command) simulated = regsim("run -n 2 --json %s", *arguments);
        g_auto(Command) real = mpirun(2, REGSIM_MPI "run --json %s", *arguments);
        assert_ok(&real);
        assert_true(report_real(&real, "measured_time") > 0);
        assert_int_equal(report_integer(&real, "traffic.bytes"), report_integer(&simulated, "traffic.bytes"));
        assert_true(json_equal(report_at(&real, "output"), report_at(&simulated, "output")));
    }
}

TEST(a_wrong_scenario_fails)
{
    g_auto(Command) stale = mpirun(2, REGSIM_MPI "run --json " LIBRARY("bugs/bad-halo"));
    assert_string_equal(report_text(&stale, "violations.0.kind"), "wrong-value");
    assert_int_equal(stale.status, 1);
    g_auto(Command) outside = mpirun(2, REGSIM_MPI "run " LIBRARY("bugs/bad-bounds"));
    assert_contains(outside.err, "outside the array");
    assert_int_not_equal(outside.status, 0);
    g_auto(Command) missing = mpirun(2, REGSIM_MPI "run none.scn");
    assert_refused(&missing, "cannot read scenario");
}

/* The figure that follows `before` in the text. */
static double number_after(const char *text, const char *before)
{
    assert_contains(text, before);
    return g_ascii_strtod(strstr(text, before) + strlen(before), NULL);
}

/* Whatever the load has made of the measurements, the platform has to give them back. */
TEST(a_calibrated_platform_gives_the_times_that_were_measured)
{
    g_auto(Command) calibrated = mpirun(2, REGSIM_MPI "calibrate -o here.xml --hosts 2 --seconds 0");
    assert_int_equal(calibrated.status, 0);
    assert_contains(calibrated.err, "billion operations a second, spread ");
    assert_contains(calibrated.err, "warning: ");
    g_autofree char *platform = scratch_read_text("here.xml");
    static const char both_send[] = "param L = 1; double A[2*L], B[2*L]; distribute(block) A, B\n"
                                    "parallel for i in 0 .. 2*L-1 { B[i] = A[2*L-1-i] }";
    static const int sizes[] = {64, 1024, 262144};
    FOR_EACH (size, sizes) {
        g_autofree char *low = g_strdup_printf(" %d  ", *size), *high = g_strdup_printf(" %d  ", 2 * *size);
        const double between = (number_after(platform, low) + number_after(platform, high)) / 2;
        /* SimGrid leaves out the receiver's overhead above the eager limit. */
        const bool is_eager = *size * 1.5 < number_after(platform, "async-small-thresh' value='");
        const double expected = between - (is_eager ? 0 : number_after(platform, "'smpi/or' value='0:"));
        g_auto(Command) run =
            run_text(both_send, "-n 2 -D L=%d -p here.xml --no-values --count flops --cache 1GB", *size * 3 / 16);
        assert_near(report_real(&run, "simulated_time"), expected, 0.02);
    }
    g_auto(Command) work = run_text("work 1e9", "-n 1 -p here.xml");
    assert_true(fabs(report_real(&work, "simulated_time") * number_after(platform, " speed='") / 1e9 - 1) < 1e-6);
    assert_string_equal(report_text(&work, "machine.count"), "operations");
    g_auto(Command) alone = mpirun(1, REGSIM_MPI "calibrate");
    assert_refused(&alone, "it takes two ranks");
}

RUN_TESTS_AFTER(stay_on_this_machine, cmocka_unit_test(the_programs_that_other_runtimes_get_wrong_come_out_right),
                cmocka_unit_test(the_examples_give_what_they_do_in_a_simulation),
                cmocka_unit_test(all_threads_may_ask_for_their_rank_and_meet),
                cmocka_unit_test(the_libraries_give_what_they_do_in_a_simulation),
                cmocka_unit_test(a_program_receives_from_any_source_beside_the_runtime),
                cmocka_unit_test(another_launcher_is_refused),
                cmocka_unit_test(the_compiler_is_that_of_libstep_whatever_comes_first_on_the_path),
                cmocka_unit_test(exchanges_of_several_rounds_give_the_sequential_values),
                cmocka_unit_test(misuse_names_the_call),
                cmocka_unit_test(scenarios_have_the_sequential_values_and_the_simulated_traffic),
                cmocka_unit_test(a_wrong_scenario_fails),
                cmocka_unit_test(a_calibrated_platform_gives_the_times_that_were_measured))
