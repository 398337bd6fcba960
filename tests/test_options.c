/* The table of options, and what is derived from it. */
#include "model/commopt/options.h"
#include "sim/options/command_line.h"
#include "tests/support/test.h"

static bool parse(CommandLine *line, CommandSet command, Subject subject, const char *text)
{
    g_auto(GStrv) arguments = g_strsplit(text, " ", -1);
    return command_line_parse(line, &(Syntax){.name = "regsim", .command = command, .subject = subject}, arguments,
                              NULL);
}

TEST(no_command_has_two_options_of_one_spelling)
{
    FOR_EACH (option, option_table) {
        assert_non_null(option->help);
        assert_int_equal(option->value == NULL, option->kind == OPTION_FLAG);
        for (const Option *other = option_table; other < option; other++)
            if (strcmp(option->name, other->name) == 0 || (option->letter != 0 && option->letter == other->letter))
                assert_true(
                    (option->commands & other->commands) == 0 ||
                    (option->only_for != FOR_ANY && other->only_for != FOR_ANY && option->only_for != other->only_for));
    }
}

TEST(a_value_beats_a_preset_in_any_order)
{
    g_auto(CommandLine) line = {0};
    assert_true(parse(&line, IN_RUN, FOR_SCENARIOS, "run --offload-limit 1KiB --offload-preset sharp-3.3 a.scn"));
    assert_int_equal(line.options.offload_limit, 1024);
    assert_close(line.options.offload_latency, 8.422e-6);
    assert_true(line.options.given.offload_limit && !line.options.given.offload_latency);
    assert_int_equal(line.options.passes, ALL_PASSES);
}

TEST(an_option_is_offered_only_for_its_subject)
{
    static const struct {
        const char *text;
        Subject subject;
        bool is_taken;
    } cases[] = {{"sweep --time-work a", FOR_PROGRAMS, true},
                 {"sweep --time-work a", FOR_SCENARIOS, false},
                 {"sweep --no-values a", FOR_PROGRAMS, false},
                 {"sweep a --no-values", FOR_PROGRAMS, true},
                 {"sweep --no-values a", FOR_SCENARIOS, true}};
    FOR_EACH (row, cases) {
        g_auto(CommandLine) line = {0};
        assert_int_equal(parse(&line, IN_SWEEP, row->subject, row->text), row->is_taken);
    }
}

TEST(a_zero_is_reported_only_if_it_was_given)
{
    g_auto(CommandLine) line = {0};
    assert_true(parse(&line, IN_RUN, FOR_SCENARIOS, "run --jitter 0 --latency 0s a.scn"));
    json_t *report = json_object();
    options_describe(&line.options, report);
    assert_true(json_is_integer(json_object_get(report, "jitter")));
    assert_true(json_is_real(json_object_get(json_object_get(report, "machine"), "latency")));
    assert_true(json_is_null(json_object_get(json_object_get(report, "machine"), "memory_bandwidth")));
    json_decref(report);
}

RUN_TESTS(cmocka_unit_test(no_command_has_two_options_of_one_spelling),
          cmocka_unit_test(a_value_beats_a_preset_in_any_order),
          cmocka_unit_test(an_option_is_offered_only_for_its_subject),
          cmocka_unit_test(a_zero_is_reported_only_if_it_was_given))
