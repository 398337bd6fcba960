/* Races, deadlocks, crashes and what can't be seen, in OpenMP programs. */
#include "tests/openmp/building.h"

static int build(G_GNUC_UNUSED void **state)
{
    scratch_write("elsewhere.c", "void elsewhere(int *values) { values[0]++; }");
    assert_succeeds(command_line("gcc", "-c elsewhere.c"));
    assert_succeeds(regsim("instrument gcc -fopenmp -O2 " INPUT("troubles.c") " elsewhere.o -o troubles"));
    return 0;
}

TEST(a_race_names_its_element_and_both_lines)
{
    static const struct {
        const char *name, *array, *element, *one_line, *other_line;
    } cases[] = {{"neighbour", "grid", "grid[16][5],", "grid[i][5] = above", "above = grid[i - 1][5]"},
                 {"temporary", "scratch", "writes scratch,", "scratch = i", ""},
                 {"member", "particles", "particles[3].speed,", "speed +=", ""},
                 {"copied", "grid", "grid[16][2],", "memcpy", ""},
                 {"variable_length", "cells", "element 0 of cells,", "cells[i % 16] = i", ""},
                 {"no_wait", "grid", "grid[0][1],", "grid[0][i] = i", "count = grid[0][1]"},
                 {"claimed_work", "count", "count,", "count += item", ""},
                 {"static_temporary", "kept", "kept,", "kept = i", ""},
                 {"two_singles", "count", "count,", "count = 1", "ready = count"},
                 {"two_deals", "grid", "grid[0][", "grid[0][i] = i", "= grid[0][i]"},
                 {"two_locks", "count", "count,", "count++", ""},
                 {"lucky_lock", "count", "count,", "count = 1", "grid[1][1] = count"},
                 {"freed_first", "values", "values[7],", "free(values)", "count = values[7]"},
                 {"freed_last", "values", "values[7],", "free(values)", "count = values[7]"},
                 {"readers_lock", "count", "count,", "count++", ""},
                 {"relaxed_flag", "count", "count,", "count = 1", "[0] = count"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec --json ./troubles %s", row->name);
        g_autofree char *all = json_dumps(report_at(&run, "violations"), 0);
        assert_int_equal(run.status, 1);
        assert_int_equal(json_array_size(report_at(&run, "violations")), 1);
        assert_string_equal(report_text(&run, "violations.0.kind"), "race");
        assert_string_equal(report_text(&run, "violations.0.array"), row->array);
        assert_contains(report_text(&run, "violations.0.message"), row->element);
        assert_contains(all, row->one_line);
        assert_contains(all, row->other_line);
    }
    g_auto(Command) run = regsim("exec --json --html race.html ./troubles neighbour");
    assert_int_equal(report_integer(&run, "violations.0.element.0"), 16);
    assert_int_equal(report_integer(&run, "violations.0.element.1"), 5);
}

TEST(a_sweep_says_why_a_row_with_a_race_is_blank)
{
    g_auto(Command) sweep = regsim("sweep -n 1,2 -- ./troubles temporary");
    assert_int_equal(sweep.status, 1);
    assert_contains(sweep.out, "-  violation: race at troubles.c:");
    assert_contains(sweep.out, "has no figures; the replay shows what to mend, and --no-verify times it unchecked\n"
                               "  replay    regsim exec -n 2 ./troubles temporary\n");
    g_auto(Command) timed = regsim("sweep -n 1,2 --no-verify -- ./troubles temporary");
    assert_int_equal(timed.status, 0);
    assert_true(g_regex_match_simple("^ +2 +[0-9.]+ .s .* unchecked$", timed.out, G_REGEX_MULTILINE, 0));
}

TEST(fortran_input_and_output_touch_their_strings)
{
    scratch_write("name.f90",
                  "character(20) :: name\n!$omp parallel do\ndo i = 1, 8\nwrite (name, '(i0)') i\nend do\nend");
    assert_succeeds(regsim("instrument gfortran -fopenmp -O2 -Werror name.f90 elsewhere.c -Wl,--gc-sections -o name"));
    g_auto(Command) run = regsim("exec --json ./name");
    assert_string_equal(report_text(&run, "violations.0.array"), "name");
    assert_int_equal(report_integer(&run, "violations.0.line"), 4);
}

TEST(ranks_race_on_a_shared_string_or_stream)
{
    assert_succeeds(regsim("instrument g++ -fopenmp " INPUT("text.cpp") " -o text"));
    g_auto(Command) text = regsim("exec --json ./text text");
    assert_string_equal(report_text(&text, "violations.0.array"), "text");
    g_auto(Command) log = regsim("exec --json ./text log");
    assert_string_equal(report_text(&log, "violations.0.array"), "log");
    assert_int_equal(report_integer(&log, "violations.0.line"), 19);
    g_auto(Command) safe = regsim("exec --json ./text safe");
    assert_ok(&safe);
}

TEST(a_deadlock_says_who_waits_for_what)
{
    static const struct {
        const char *name, *message;
    } cases[] = {{"lone_barrier", "rank 1 waits for ever at this barrier"},
                 {"crossed_locks", "rank 0 waits for ever for this lock"},
                 {"endless_wait", "rank 1 waits for ever in this loop"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec --json ./troubles %s", row->name);
        assert_string_equal(report_text(&run, "violations.0.kind"), "deadlock");
        assert_contains(report_text(&run, "violations.0.message"), row->message);
        assert_int_equal(json_array_size(report_at(&run, "violations.0.notes")), 3);
    }
}

TEST(what_is_not_seen_to_its_end_is_never_ok)
{
    static const struct {
        const char *name, *why;
    } cases[] = {{"crash", ": rank 2 crashed: Segmentation fault"},
                 {"exit_in_region", "exits inside a parallel region"},
                 {"vanish", "without calling exit"},
                 {"unseen_callee", "without 'regsim instrument' (elsewhere)"},
                 {"scanned", "sscanf), whose reads and writes are not seen"},
                 {"own_thread", "starts a thread of its own"},
                 {"posix_barrier", "calls pthread_barrier_wait"},
                 {"serial", "no parallel region"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec --json ./troubles %s", row->name);
        assert_int_equal(run.status, 3);
        assert_contains(report_text(&run, "unfinished"), row->why);
    }
    g_auto(Command) failed = regsim("exec --json ./troubles fail");
    assert_string_equal(report_text(&failed, "violations.0.kind"), "rank-failed");
    assert_contains(report_text(&failed, "violations.0.message"), "status 7");
}

TEST(a_program_that_is_not_instrumented_is_refused_or_not_ok)
{
    scratch_write("plain.cc", "int a; int main() {\n#pragma omp parallel\na++;\n}");
    assert_succeeds(command_line("gcc", "-fopenmp -c plain.cc"));
    assert_succeeds(command_line("gcc", "-fopenmp plain.o -o plain"));
    g_auto(Command) plain = regsim("exec ./plain");
    assert_refused(&plain, "was not instrumented");
    assert_succeeds(regsim("instrument gcc -fopenmp plain.o -o linked"));
    g_auto(Command) linked = regsim("exec ./linked");
    assert_int_equal(linked.status, 3);
    assert_contains(linked.err, "without 'regsim instrument'");
    assert_succeeds(regsim("instrument gcc -fopenmp plain.cc -o whole"));
    g_auto(Command) whole = regsim("exec ./whole");
    assert_int_equal(whole.status, 1);
}

TEST(a_missing_entry_point_is_named)
{
    scratch_write("new.c", "void GOMP_of_the_future(void); int main(void) { GOMP_of_the_future(); }");
    g_auto(Command) link = regsim("instrument gcc -fopenmp new.c -o new");
    assert_refused(&link, "calls GOMP_of_the_future, which regsim's OpenMP runtime lacks");
    assert_succeeds(regsim("instrument gcc -fopenmp new.c -o new -shared -fPIC"));
    g_auto(Command) run = regsim("exec ./new");
    assert_refused(&run, "calls GOMP_of_the_future, which regsim's OpenMP runtime lacks");
}

TEST(instrument_refuses_what_it_cannot_do)
{
    static const struct {
        const char *arguments, *message;
    } cases[] = {{"instrument", "the compiler comes first"},
                 {"instrument heat.c", "the compiler comes first"},
                 {"instrument clang-15 elsewhere.c", "only gcc, g++ and gfortran"},
                 {"instrument no-such-gcc elsewhere.c", "no-such-gcc"},
                 {"exec --time-work ./troubles", "give --sequential-time"},
                 {"exec --sequential-time 1 ./troubles fail", "needs a run on one rank"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("%s", row->arguments);
        assert_refused(&run, row->message);
    }
    scratch_write("broken.c", "int main(void) { return x; }");
    g_auto(Command) broken = regsim("instrument gcc broken.c");
    assert_int_equal(broken.status, 1);
    assert_contains(broken.err, "undeclared");
}

RUN_TESTS_AFTER(build, cmocka_unit_test(a_race_names_its_element_and_both_lines),
                cmocka_unit_test(a_sweep_says_why_a_row_with_a_race_is_blank),
                cmocka_unit_test(fortran_input_and_output_touch_their_strings),
                cmocka_unit_test(ranks_race_on_a_shared_string_or_stream),
                cmocka_unit_test(a_deadlock_says_who_waits_for_what),
                cmocka_unit_test(what_is_not_seen_to_its_end_is_never_ok),
                cmocka_unit_test(a_program_that_is_not_instrumented_is_refused_or_not_ok),
                cmocka_unit_test(a_missing_entry_point_is_named),
                cmocka_unit_test(instrument_refuses_what_it_cannot_do))
