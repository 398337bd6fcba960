#include "tests/support/command.h"

#define PROLOG "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
#define ZONE(routing, inside) \
    "<platform version='4.1'><zone id='z' routing='" routing "'>\n" inside "</zone></platform>"
#define HOSTS "<host id='n10' speed='1Gf'/><host id='n2' speed='2Gf' core='2'/>"
#define LINK(attributes) \
    "<link id='l' latency='1us' " attributes "/><route src='n2' dst='n10'><link_ctn id='l'/></route>"
#define GOOD PROLOG ZONE("Full", HOSTS LINK("bandwidth='1GBps'"))

static const char *const all_to_all =
    "int A[P][P], B[P][P]; parallel for i in 0 .. P-1 { work 1e6; for j in 0 .. P-1 { A[i][j] = 1 } }"
    "parallel for i in 0 .. P-1 { for j in 0 .. P-1 { B[i][j] = A[j][i] } }";

static double seconds(const char *scenario, const char *options)
{
    g_auto(Command) run = run_text(scenario, "%s", options);
    assert_ok(&run);
    return json_real_value(report_at(&run, "simulated_time"));
}

TEST(built_in_platforms_fit_any_number_of_ranks)
{
    static const char *const platforms[] = {"flat", "fattree", "torus", "dragonfly"};
    static const int counts[] = {1, 2, 7, 35};
    FOR_EACH (platform, platforms) {
        FOR_EACH (ranks, counts) {
            g_auto(Command) run = run_text(all_to_all, "-p %s -n %d", *platform, *ranks);
            assert_ok(&run);
            assert_string_equal(run.err, "");
        }
    }
}

TEST(time_follows_the_platform)
{
    static const char *const send =
        "int8 A[1000000], x; master { for i in 0 .. 999999 { A[i] = 1 } } for i in 0 .. 999999 { x = A[i] }";
#define PLAIN "-n 2 --cfg network/model:CM02 --cfg network/crosstraffic:0 --cfg network/TCP-gamma:0 "
    assert_float_equal(seconds("work 3e9", "--speed 2Gf"), 1.5, 1e-6);
    assert_float_equal(seconds("parallel for i in 1 .. 8 { work 1e10 }", "-n 4 --cores 2"), 2, 1e-6);
    assert_float_equal(seconds(send, PLAIN "--bandwidth 1MBps --latency 0s"), 1, 1e-3);
    assert_float_equal(seconds(send, PLAIN "--bandwidth 1MBps --latency 100ms"), 1.2, 1e-3);
    assert_true(seconds(send, PLAIN "--bandwidth 1MBps --cores 2") < 1e-3);
}

TEST(ranks_fill_cores_in_natural_order_and_then_wrap)
{
    scratch_write("p.xml", GOOD);
    assert_float_equal(seconds("work 2e9", "-p p.xml -n 2"), 1, 1e-6);
    assert_float_equal(seconds("work 2e9", "-p p.xml -n 3"), 2, 1e-6);
    g_auto(Command) run = run_text("work 1", "-p p.xml -n 4");
    assert_contains(run.err, "warning: p.xml has room for 3 of the 4 ranks");
}

TEST(a_hostfile_places_the_ranks_however_it_was_saved)
{
    static const char *const hostfiles[] = {"n2\nn10:2\n", "n2\nn10\nn10", "\xef\xbb\xbf# é\r\n n2 \r\n\r\nn10 : 2"};
    scratch_write("p.xml", "\xef\xbb\xbf" GOOD);
    FOR_EACH (hostfile, hostfiles) {
        scratch_write("hosts", *hostfile);
        assert_float_equal(seconds("work 1e9", "-p p.xml -n 3 --hostfile hosts"), 2, 1e-6);
    }
}

TEST(a_scenario_names_its_platform_relative_to_itself)
{
    scratch_write("a folder/it's <here>.xml", GOOD);
    scratch_write("a folder/s.scn", "ranks 2; platform \"it's <here>.xml\"; work 4e9");
    g_auto(Command) run = regsim("run 'a folder/s.scn' --json");
    assert_int_equal(report_integer(&run, "ranks"), 2);
    assert_float_equal(json_real_value(report_at(&run, "simulated_time")), 2, 1e-6);
}

TEST(whatever_simgrid_dies_of_becomes_one_message)
{
    static const struct {
        const char *xml, *options;
        int status;
        const char *message;
    } cases[] = {
        {"", "", 2, "SimGrid refuses platform 'p.xml': line 1"},
        {PROLOG "<platform version='4.1'><zone", "", 2, "line 3: Invalid XML"},
        {ZONE("Full", HOSTS), "", 2, "lacks the line <!DOCTYPE"},
        {PROLOG ZONE("Full", ""), "", 2, "has no host"},
        {PROLOG ZONE("None", HOSTS), "", 2, "has no route from n2 to n10"},
        {PROLOG ZONE("Full", HOSTS), "", 2, "has no route from n2 to n10"},
        {PROLOG ZONE("Full", HOSTS LINK("bandwidth='1Gbanana'")), "", 2, "unknown unit"},
        {PROLOG ZONE("Full", HOSTS LINK("bandwidth='0Bps'")), "", 2, "link 'l' needs a bandwidth above zero"},
        {PROLOG ZONE("Full", "<host id='h' speed='0f' core='3'/>"), "", 2, "host 'h' needs a speed above zero"},
        {PROLOG ZONE("Full", HOSTS LINK("bandwidth='1GBps' state_file='off.txt'")), "", 3, "a link or a host fails"},
        {PROLOG ZONE("Full", "<host id='h' speed='1Gf' core='3' state_file='off.txt'/>"), "", 3, "fails"},
        {GOOD, "--cfg no/such:1", 2, "no/such"},
        {GOOD, "--cfg smpi/allreduce:none", 2, "has no algorithm 'none'"},
        {GOOD, "--cfg contexts/nthreads:2", 2, "can't run that way"},
        {GOOD, "--hostfile off.txt", 2, "off.txt:1: error: platform 'p.xml' has no host '0.00001 0'"},
        {GOOD, "--hostfile none", 2, "cannot read hostfile 'none'"},
        {GOOD, "--latency 1us", 2, "apply to built-in platforms"},
    };
    scratch_write("off.txt", "0.00001 0\n");
    FOR_EACH (row, cases) {
        scratch_write("p.xml", row->xml);
        g_auto(Command) run = run_text(all_to_all, "-n 3 -p p.xml %s", row->options);
        assert_contains(run.err, row->message);
        assert_int_equal(run.status, row->status);
        assert_ptr_equal(strchr(run.err, '\n'), run.err + strlen(run.err) - 1);
    }
}

RUN_TESTS(cmocka_unit_test(built_in_platforms_fit_any_number_of_ranks), cmocka_unit_test(time_follows_the_platform),
          cmocka_unit_test(ranks_fill_cores_in_natural_order_and_then_wrap),
          cmocka_unit_test(a_hostfile_places_the_ranks_however_it_was_saved),
          cmocka_unit_test(a_scenario_names_its_platform_relative_to_itself),
          cmocka_unit_test(whatever_simgrid_dies_of_becomes_one_message))
