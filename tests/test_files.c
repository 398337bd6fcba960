/* The files that commands read: pipes, closed streams, outputs in their way, and changes between two sweeps. */
#include "tests/support/command.h"

#include "model/element/npy.h"

#define shell(line) command_line("/bin/sh", "-c '" line "' '" REGSIM_BINARY "'")

#define PLATFORM                                                                                             \
    "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"                  \
    "<platform version='4.1'><zone id='z' routing='Full'>\n"                                                 \
    "<host id='a' speed='1Gf' speed_file='speed &amp; load' state_file=\"up\"/><host id='b' speed='1Gf'/>\n" \
    "<link id='l' bandwidth='1GBps' latency='1us' bandwidth_file='bandwidth' latency_file = 'latency'/>\n"   \
    "<route src='a' dst='b'><link_ctn id='l'/></route>\n"                                                    \
    "<trace id='t' file='traces/b' periodicity='-1'/><trace_connect kind='SPEED' trace='t' element='b'/>\n"  \
    "</zone></platform>\n"

enum { LARGE = 1 << 18 };

static void save_array(const char *name, int count, int last)
{
    g_autofree int *values = g_new0(int, (size_t)count);
    values[count - 1] = last;
    g_autoptr(GString) file = npy_encode(TYPE_INT32, &(Layout){{1, {{0, count - 1, 1}}}, sizeof(int), false}, values);
    scratch_write_bytes(name, file->str, file->len);
}

static void write_inputs(void)
{
    scratch_write("a.scn", "int A[4], B[262144]; init A from \"data/A.npy\"; init B from \"data/large\"\n"
                           "platform \"site/p.xml\"; parallel for i in 0 .. 3 { work 1000 }");
    save_array("data/A.npy", 4, 1);
    save_array("data/large", LARGE, 1);
    scratch_write("site/p.xml", PLATFORM);
    scratch_write("site/speed & load", "0 1\n");
    scratch_write("site/up", "0 1\n");
    scratch_write("site/bandwidth", "0 1e9\n");
    scratch_write("site/latency", "0 1e-6\n");
    scratch_write("site/traces/b", "0 1\n");
    scratch_write("hosts", "a\nb\n");
}

TEST(an_output_never_overwrites_an_input)
{
    static const char *const cases[][2] = {
        {"run a.scn --hostfile hosts --html ./site/../hosts", "hosts"},
        {"run a.scn --hostfile hosts --trace hard", "hosts"},
        {"run a.scn --hostfile soft --trace hosts", "hosts"},
        {"run a.scn -p site/p.xml --html mirror/p.xml", "site/p.xml"},
        {"explain a.scn --html site/p.xml", "site/p.xml"},
        {"run a.scn --trace site/traces/b", "site/traces/b"},
        {"run a.scn --html data/large", "data/large"},
        {"run a.scn --dump data", "data/A.npy"},
        {"run a.scn --tool ./program --trace program", "program"},
        {"run plain --html plain", "plain"},
        {"sweep a.scn -n 2 --csv 'site/speed & load'", "site/speed & load"},
        {"sweep a.scn -n 2 -p flat,site/p.xml --html site/p.xml", "site/p.xml"},
        {"sweep a.scn -n 2 --hostfile hosts --resume soft", "hosts"},
        {"test a.scn -n 2 --junit site/latency", "site/latency"},
        {"test a.scn program -n 2 --junit program", "program"},
        {"exec --html program ./program", "program"},
        {"exec --trace hosts ./program hosts", "hosts"},
        {"import main.c -o table.inc", "table.inc"},
    };
    write_inputs();
    scratch_write("program", "not a scenario");
    scratch_write("plain", "work 1");
    scratch_write("main.c", "int t[] = {\n#include \"table.inc\"\n};\nint main(void) { return t[0]; }\n");
    scratch_write("table.inc", "0\n");
    g_auto(Command) links = shell("ln hosts hard && ln -s hosts soft && ln -s site mirror");
    assert_int_equal(links.status, 0);
    FOR_EACH (row, cases) {
        g_autoptr(GBytes) before = scratch_read((*row)[1]);
        g_auto(Command) run = regsim("%s", (*row)[0]);
        assert_refused(&run, "it would overwrite the input");
        g_autoptr(GBytes) after = scratch_read((*row)[1]);
        assert_true(g_bytes_equal(before, after));
    }
    g_auto(Command) twice = regsim("run a.scn --html site/out --trace mirror/out");
    assert_refused(&twice, "another option writes there too");
}

static guint rows_after_sweep(void)
{
    g_auto(Command) sweep = regsim("sweep a.scn -n 2 --hostfile hosts --resume rows");
    assert_int_equal(sweep.status, 0);
    g_autofree char *text = scratch_read_text("rows");
    g_auto(GStrv) rows = g_strsplit(g_strchomp(text), "\n", -1);
    return g_strv_length(rows);
}

TEST(a_sweep_runs_again_when_any_of_its_files_changes)
{
    static const char *const changes[][2] = {{"site/speed & load", "0 0.5\n"}, {"site/up", "0 1\n9 1\n"},
                                             {"site/bandwidth", "0 2e9\n"},    {"site/latency", "0 2e-6\n"},
                                             {"site/traces/b", "0 0.5\n"},     {"hosts", "b\na\n"}};
    write_inputs();
    guint rows = rows_after_sweep();
    write_inputs();
    assert_int_equal(rows_after_sweep(), rows);
    FOR_EACH (change, changes) {
        scratch_write((*change)[0], (*change)[1]);
        assert_int_equal(rows_after_sweep(), ++rows);
    }
    save_array("data/A.npy", 4, 2);
    assert_int_equal(rows_after_sweep(), ++rows);
    save_array("data/large", LARGE, 2);
    assert_int_equal(rows_after_sweep(), ++rows);
}

TEST(a_pipe_serves_every_run_of_a_command)
{
    write_inputs();
    scratch_write("race.scn", "param N = 8; int s; assume N >= 2; parallel for i in 1 .. N { s = i }");
    g_auto(Command) piped = shell("cat race.scn | \"$0\" prove /dev/stdin");
    assert_int_equal(piped.status, 1);
    g_auto(Command) redirected = shell("\"$0\" prove /dev/fd/5 5< race.scn");
    assert_int_equal(redirected.status, 1);
    g_auto(Command) tested = shell("cat race.scn | \"$0\" test /dev/stdin -n 1,2");
    assert_int_equal(tested.status, 1);
    g_auto(Command) swept = shell("cat hosts | \"$0\" sweep a.scn -n 1,2 --hostfile /dev/stdin");
    assert_int_equal(swept.status, 0);
}

TEST(closed_streams_do_no_harm)
{
    scratch_write("plain.scn", "print 6 * 7");
    g_auto(Command) run = shell("\"$0\" run plain.scn --json <&- 2>&-");
    assert_printed(&run, "42");
    g_auto(Command) sweep = shell("\"$0\" sweep plain.scn -n 1,2 <&- 2>&-");
    assert_int_equal(sweep.status, 0);
    g_auto(Command) mute = shell("\"$0\" run plain.scn <&- >&-");
    assert_int_equal(mute.status, 3);
    assert_contains(mute.err, "cannot write to standard output");
}

RUN_TESTS(cmocka_unit_test(an_output_never_overwrites_an_input),
          cmocka_unit_test(a_sweep_runs_again_when_any_of_its_files_changes),
          cmocka_unit_test(a_pipe_serves_every_run_of_a_command), cmocka_unit_test(closed_streams_do_no_harm))
