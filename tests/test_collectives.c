/* --collectives */
#include "tests/support/command.h"

#define SUM "long s\nparallel for i in 1 .. 99 reduction(+: s) { s += i }\nprint s"
#define OFFLOAD "-n 11 --cores 3 --collectives offload"

static char *every_reduction(void)
{
    static const char *const types[] = {"int8",   "int16", "int32",  "int64",   "uint8",  "uint16", "uint32",
                                        "uint64", "float", "double", "ldouble", "cfloat", "cdouble"};
    static const struct {
        const char *op, *update;
        size_t types;
    } operators[] = {{"+", "v[k] += i + k", 13},
                     {"*", "v[k] *= 1 + (i % 7 == k)", 13},
                     {"min", "v[k] = min(v[k], (i * 5 + k) % 23)", 11},
                     {"max", "v[k] = max(v[k], (i * 5 + k) % 23)", 11},
                     {"&&", "v[k] = v[k] && i * k != 13", 11},
                     {"||", "v[k] = v[k] || i * k == 13", 11},
                     {"&", "v[k] &= ~(i == 13) & ~(k * 2)", 8},
                     {"|", "v[k] |= i & (12 + k)", 8},
                     {"^", "v[k] ^= i * 3 + k", 8}};
    GString *text = g_string_new("");
    FOR_EACH (row, operators)
        for (size_t type = 0; type < row->types; type++)
            g_string_append_printf(text,
                                   "if 1 { %s v[2]; v[0] = %d; v[1] = v[0]\n"
                                   "parallel for i in 1 .. 22 reduction(%s: v) { for k in 0 .. 1 { %s } }\n"
                                   "print v[0], v[1] }\n",
                                   types[type], strcmp(row->op, "||") == 0 ? 0 : 7, row->op, row->update);
    return g_string_free(text, FALSE);
}

TEST(every_type_and_operator_gives_the_sequential_value_in_every_mode)
{
    g_autofree char *scenario = every_reduction();
    g_auto(Command) alone = run_text(scenario, "-n 1");
    assert_int_equal(json_array_size(report_at(&alone, "output")), 94);
    static const char *const modes[] = {"flat", "two-level", "offload", "offload --jitter 3"};
    FOR_EACH (mode, modes) {
        g_auto(Command) run = run_text(scenario, "-n 11 --cores 3 --collectives %s", *mode);
        assert_ok(&run);
        assert_true(json_equal(report_at(&run, "output"), report_at(&alone, "output")));
    }
}

TEST(each_fallback_has_its_reason_and_path)
{
    static const struct {
        const char *scenario, *options, *kind, *path, *fallback;
    } cases[] = {
        {SUM, "", "reduction", "offload", NULL},
        {"barrier", "", "barrier", "offload", NULL},
        {"double a[8], b[99]\nmaster { a[2] = 1 }\nparallel for i in 0 .. 98 { b[i] = a[2] }", "", "broadcast",
         "offload", NULL},
        {"cdouble s\nparallel for i in 1 .. 99 reduction(+: s) { s += i }", "", "reduction", "flat", "type"},
        {"double s\nparallel for i in 1 .. 99 reduction(||: s) { s = s || i }", "", "reduction", "flat", "operation"},
        {"double a[8][8], b[99]\nmaster { for i in 0 .. 7 { a[i][2] = 1 } }\n"
         "parallel for i in 0 .. 98 { for k in 0 .. 7 { b[i] += a[k][2] } }",
         "", "broadcast", "flat", "layout"},
        {SUM, "--offload-limit 4", "reduction", "two-level", "size"},
        {SUM, "--offload-nodes 5", "reduction", "two-level", "nodes"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text(row->scenario, OFFLOAD " %s", row->options);
        assert_ok(&run);
        assert_string_equal(report_text(&run, "collective_paths.0.kind"), row->kind);
        assert_string_equal(report_text(&run, "collective_paths.0.path"), row->path);
        assert_true(g_strcmp0(json_string_value(report_at(&run, "collective_paths.0.fallback")), row->fallback) == 0);
    }
}

TEST(a_layout_is_translated_once_for_the_life_of_its_array)
{
    g_auto(Command) kept =
        run_text("long s[3]\nfor t in 1 .. 5 { parallel for i in 1 .. 99 reduction(+: s) { s[i % 3] += i } }", OFFLOAD);
    assert_int_equal(report_integer(&kept, "collective_paths.0.calls"), 5);
    assert_int_equal(report_integer(&kept, "collective_paths.0.translations"), 1);
}

TEST(offload_costs_its_latency_and_its_bytes)
{
    g_auto(Command) run = run_text("long s[100]\nparallel for i in 0 .. 99 reduction(+: s) { s[i] += 1 }",
                                   "-n 8 --collectives offload --offload-latency 5us --offload-byte-time 2ns");
    assert_true(fabs(report_real(&run, "time.collectives") - (5e-6 + 800 * 2e-9)) < 2e-9);
}

TEST(two_levels_keep_a_hosts_ranks_off_the_network)
{
    static const char *const wide = "double s[20000]\nparallel for i in 0 .. 19999 reduction(+: s) { s[i] += 1 }";
    g_auto(Command) flat = run_text(wide, "-n 32 --cores 16 --cfg smpi/allreduce:rdb");
    g_auto(Command) levels = run_text(wide, "-n 32 --cores 16 --collectives two-level");
    g_auto(Command) dry = run_text(wide, "-n 32 --cores 16 --collectives two-level --no-values");
    assert_true(report_real(&levels, "simulated_time") < report_real(&flat, "simulated_time") / 2);
    assert_close(report_real(&dry, "simulated_time"), report_real(&levels, "simulated_time"));
}

TEST(the_mode_is_a_sweep_axis)
{
    scratch_write("s.scn", SUM);
    g_auto(Command) sweep = regsim("sweep s.scn -n 8 --cores 2 --collectives flat,two-level,offload");
    assert_int_equal(sweep.status, 0);
    assert_true(g_regex_match_simple("  flat .*  two-level .*  offload ", sweep.out, G_REGEX_DOTALL, 0));
    g_auto(Command) unknown = regsim("run s.scn --collectives tree");
    assert_refused(&unknown, "two-level");
}

RUN_TESTS(cmocka_unit_test(every_type_and_operator_gives_the_sequential_value_in_every_mode),
          cmocka_unit_test(each_fallback_has_its_reason_and_path),
          cmocka_unit_test(a_layout_is_translated_once_for_the_life_of_its_array),
          cmocka_unit_test(offload_costs_its_latency_and_its_bytes),
          cmocka_unit_test(two_levels_keep_a_hosts_ranks_off_the_network), cmocka_unit_test(the_mode_is_a_sweep_axis))
