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

#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#define FOR_EACH(row, table) \
    for (const __typeof__((table)[0]) *row = (table); row < (table) + G_N_ELEMENTS(table); row++)

#define assert_contains(text, part)                           \
    do {                                                      \
        const char *whole = (text);                           \
        if (whole == NULL || strstr(whole, (part)) == NULL)   \
            fail_msg("\"%s\" is not in:\n%s", (part), whole); \
    } while (0)

#define assert_close(value, expected) assert_true(fabs((value) / (expected)-1) < 1e-6)

/* A quoted path for a command line. */
#define LIBRARY(name) "'" REGSIM_SOURCE "/scenarios/" name ".scn'"

/* The paths of the .scn files in a folder of the source tree, sorted. */
GPtrArray *scenario_files(const char *folder);

/* Every so-manyth of the right ones, for a test that is slow on each; all if the variable REGSIM_WHOLE_LIBRARY is set.
 */
GPtrArray *scenario_sample(guint stride);

/* How many seeds a random test tries: `usual`, unless the variable REGSIM_TRIALS says otherwise. */
guint32 trials(guint32 usual);

/* Where a random test starts: 1, unless the variable REGSIM_FIRST_SEED says otherwise. */
guint32 first_seed(void);
