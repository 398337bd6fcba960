/* What every test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* `prepare` runs once, before them all. */
#define RUN_TESTS_AFTER(prepare, ...)                        \
    int main(void)                                           \
    {                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};     \
        return cmocka_run_group_tests(tests, prepare, NULL); \
    }
#define RUN_TESTS(...) RUN_TESTS_AFTER(NULL, __VA_ARGS__)

#define FOR_EACH(row, table) \
    for (const __typeof__((table)[0]) *row = (table); row < (table) + G_N_ELEMENTS(table); row++)

#define assert_contains(text, part)                           \
    do {                                                      \
        const char *whole = (text);                           \
        if (whole == NULL || strstr(whole, (part)) == NULL)   \
            fail_msg("\"%s\" is not in:\n%s", (part), whole); \
    } while (0)

/* The value may be off by less than that share of the expected one. */
#define assert_near(value, expected, share)                                  \
    do {                                                                     \
        const double found_ = (value), expected_ = (expected);               \
        if (!(fabs(found_ / expected_ - 1) < (share)))                       \
            fail_msg("%s is %.9g, and not %.9g", #value, found_, expected_); \
    } while (0)
#define assert_close(value, expected) assert_near(value, expected, 1e-6)

/* A quoted path for a command line. */
#define LIBRARY(name) "'" REGSIM_SOURCE "/scenarios/" name ".scn'"

/* The text of a file, by its path in the source tree. */
char *source_tree_text(const char *name);

/* The paths of the .scn files in a folder of the source tree, sorted. */
GPtrArray *scenario_files(const char *folder);

/* Every so-manyth of the right ones, for a test that is slow on each; all if REGSIM_WHOLE_LIBRARY is set. */
GPtrArray *scenario_sample(guint stride);

/* How many seeds a random test tries: `usual`, unless the variable REGSIM_TRIALS says otherwise. */
guint32 trials(guint32 usual);

/* Where a random test starts: 1, unless the variable REGSIM_FIRST_SEED says otherwise. */
guint32 first_seed(void);
