#include "tests/support/command.h"

#define PROLOG "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
#define ZONE(routing, inside) \
    "<platform version='4.1'><zone id='z' routing='" routing "'>\n" inside "</zone></platform>"
#define HOSTS "<host id='n10' speed='1Gf'/><host id='n2' speed='2Gf' core='2'/>"
#define LINK(attributes) \
    "<link id='l' latency='1us' " attributes "/><route src='n2' dst='n10'><link_ctn id='l'/></route>"
#define GOOD PROLOG ZONE("Full", HOSTS LINK("bandwidth='1GBps'"))

#define PROP(key, value) "<prop id='" key "' value='" value "'/>"
#define CONFIGURED(props)                                       \
    PROLOG "<platform version='4.1'><config>" props "</config>" \
           "<cluster id='c' prefix='n' suffix='' radical='0-7' speed='1Gf' bw='1GBps' lat='10us'/></platform>"

static const char *const all_to_all =
    "int A[P][P], B[P][P]; parallel for i in 0 .. P-1 { work 1e6; for j in 0 .. P-1 { A[i][j] = 1 } }"
    "parallel for i in 0 .. P-1 { for j in 0 .. P-1 { B[i][j] = A[j][i] } }";

static const char *const one_megabyte =
    "int8 A[1000000], x; master { for i in 0 .. 999999 { A[i] = 1 } } for i in 0 .. 999999 { x = A[i] }";
#define PLAIN "-n 2 --cfg network/model:CM02 --cfg network/crosstraffic:0 --cfg network/TCP-gamma:0 "

static double seconds(const char *scenario, const char *options)
{
    g_auto(Command) run = run_text(scenario, "%s", options);
    assert_ok(&run);
    return report_real(&run, "simulated_time");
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
    assert_float_equal(seconds("work 3e9", "--speed 2Gf"), 1.5, 1e-6);
    assert_float_equal(seconds("parallel for i in 1 .. 8 { work 1e10 }", "-n 4 --cores 2"), 2, 1e-6);
    assert_float_equal(seconds(one_megabyte, PLAIN "--bandwidth 1MBps --latency 0s"), 1, 1e-3);
    assert_float_equal(seconds(one_megabyte, PLAIN "--bandwidth 1MBps --latency 100ms"), 1.2, 1e-3);
    assert_true(seconds(one_megabyte, PLAIN "--bandwidth 1MBps --cores 2") < 1e-3);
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
    assert_float_equal(report_real(&run, "simulated_time"), 2, 1e-6);
}

TEST(every_kind_of_routing_gives_the_time_of_its_links)
{
#define WIRE(id) "<link id='" id "' bandwidth='1MBps' latency='50ms'/>"
#define STAR                                                                                \
    "<host id='a' speed='1Gf'/><host id='b' speed='1Gf'/><router id='r'/>" WIRE("la") WIRE( \
        "lb") "<route src='a' dst='r'><link_ctn id='la'/></route><route src='b' dst='r'><link_ctn id='lb'/></route>"
#define RACK(host)                                                                               \
    "<zone id='z" host "' routing='Cluster'><host id='" host "' speed='1Gf'/><router id='r" host \
    "'/>" WIRE("l" host) "<host_link id='" host "' up='l" host "' down='l" host "'/></zone>"
    static const char *const platforms[] = {
        PROLOG ZONE("Floyd", STAR), PROLOG ZONE("Dijkstra", STAR), PROLOG ZONE("DijkstraCache", STAR),
        PROLOG ZONE(
            "Full",
            RACK("a") RACK("b") "<link id='up' bandwidth='1GBps' latency='0s'/>"
                                "<zoneRoute src='za' dst='zb' gw_src='ra' gw_dst='rb'><link_ctn id='up'/></zoneRoute>"),
        /* Gaps that no message meets, and a speed for each power state. */
        PROLOG ZONE("Floyd", "<host id='c' speed='1Gf,0.5Gf'/><link id='spare' bandwidth='0Bps' latency='0s'/>" STAR)};
    FOR_EACH (platform, platforms) {
        scratch_write("p.xml", *platform);
        assert_float_equal(seconds(one_megabyte, PLAIN "-p p.xml"), 1.1, 1e-3);
    }
    scratch_write("p.xml", PROLOG ZONE("None", HOSTS));
    assert_float_equal(seconds("work 1e9", "-p p.xml -n 3"), 1, 1e-6);
}

TEST(the_command_line_comes_before_the_file_and_the_file_before_defaults)
{
    static const struct {
        const char *xml, *options;
    } same[] = {
        {CONFIGURED(PROP("network/model", "CM02") PROP("contexts/nthreads", "1")), "--cfg network/model:CM02"},
        {CONFIGURED(PROP("smpi/or", "0:1e-3:0")), "--cfg smpi/or:0:1e-3:0 --cfg smpi/send-is-detached-thresh:65536"},
        {CONFIGURED(PROP("smpi/async-small-thresh", "8192") PROP("smpi/or", "0:1e-3:0")),
         "--cfg smpi/async-small-thresh:8192 --cfg smpi/or:0:1e-3:0"},
        {CONFIGURED(PROP("smpi/allreduce", "redbcast")), "--cfg smpi/allreduce:redbcast"},
        {CONFIGURED(PROP("smpi/coll-selector", "default")), "--cfg smpi/allreduce:default --cfg smpi/barrier:default"},
    };
    g_autofree char *scenario =
        g_strconcat(all_to_all, "int s; parallel for i in 1 .. P reduction(+: s) { s += i } barrier", NULL);
    scratch_write("plain.xml", CONFIGURED(""));
    const double by_default = seconds(scenario, "-n 8 -p plain.xml");
    FOR_EACH (row, same) {
        scratch_write("p.xml", row->xml);
        g_autofree char *options = g_strconcat("-n 8 -p plain.xml ", row->options, NULL);
        const double from_file = seconds(scenario, "-n 8 -p p.xml");
        assert_true(from_file == seconds(scenario, options));
        assert_true(from_file != by_default);
    }
    scratch_write("p.xml", same[0].xml);
    assert_true(seconds(scenario, "-n 8 -p p.xml --cfg network/model:SMPI") == by_default);
}

TEST(a_platform_finds_its_files_beside_itself_and_on_its_own_path)
{
    scratch_write("lab/half.txt", "0 0.5\n");
    scratch_write("traces/quarter.txt", "0 0.25\n");
    scratch_write("lab/p.xml",
                  PROLOG "<platform version='4.1'><config>" PROP(
                      "path", "traces") "</config>"
                                        "<zone id='z' routing='None'><host id='a' speed='1Gf' speed_file='half.txt'/>"
                                        "<host id='b' speed='1Gf' speed_file='quarter.txt'/></zone></platform>");
    assert_float_equal(seconds("work 1e9", "-p lab/p.xml -n 1"), 2, 1e-6);
    assert_float_equal(seconds("work 1e9", "-p lab/p.xml -n 2"), 4, 1e-6);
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
        {PROLOG ZONE("Full", HOSTS), "", 2, "has no route from n"},
        {PROLOG ZONE("Floyd", HOSTS), "", 2, "has no route from n"},
        {PROLOG ZONE("Cluster", HOSTS "<backbone id='b' bandwidth='1GBps' latency='0s'/>"), "", 2, "no <host_link>"},
        {PROLOG ZONE("Full", "\n<host id='h' speed='1,5Gf'/>"), "", 2, "p.xml:5: error: speed=\"1,5Gf\" has a comma"},
        {PROLOG ZONE("Full", HOSTS LINK("bandwidth='1,25GBps'")), "", 2, "\"1,25GBps\" has a comma"},
        {PROLOG "<platform version='3'><AS id='z' routing='Full'/></platform>", "", 2, "Use simgrid_update_xml"},
        {"<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'surfxml.dtd'>\n<platform version='2'/>", "", 2,
         "update it with simgrid_update_xml"},
        {CONFIGURED(PROP("contexts/nthreads", "2")), "", 2, "p.xml:3: error: <config> sets contexts/nthreads:2"},
        {CONFIGURED(PROP("smpi/privatization", "mmap")), "", 2, "can't run that way"},
        {CONFIGURED(PROP("smpi/os", "0:0:0 contexts/nthreads:2")), "", 2, "can't run that way"},
        {CONFIGURED(PROP("smpi/bw_factor", "0:1")), "", 2, "Did you mean 'smpi/bw-factor'?"},
        {CONFIGURED(PROP("smpi/allreduce", "none")), "", 2, "refuses platform 'p.xml': Collective"},
        {GOOD, "--cfg smpi/bw_factor:0:1", 2, "Did you mean 'smpi/bw-factor'?"},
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
          cmocka_unit_test(every_kind_of_routing_gives_the_time_of_its_links),
          cmocka_unit_test(the_command_line_comes_before_the_file_and_the_file_before_defaults),
          cmocka_unit_test(a_platform_finds_its_files_beside_itself_and_on_its_own_path),
          cmocka_unit_test(whatever_simgrid_dies_of_becomes_one_message))
