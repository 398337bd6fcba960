/* Seeded programs that are full of chances and traps for the passes. */
#include "model/commopt/options.h"
#include "tests/support/command.h"

#define DECLARATIONS                                                                                     \
    "param N = 19; long a[N], b[N], c[N], x[N], y[N], r[N], v[2][N]; int p[N], k = 4\n"                  \
    "init a[i] = i; init b[i] = i * i; init x[i] = 5 - i; init y[i] = i % 4; init v[s][i] = s + 3 * i\n" \
    "init p[i] = (7 * i + 2) % N\n"                                                                      \
    "distribute(block) a, b, c, p; distribute(cyclic) x, y; distribute(*, block) v; int t = 1\n"

#define PICK(random, table) ((table)[g_rand_int_range(random, 0, G_N_ELEMENTS(table))])

static void append_forall(GString *text, GRand *random)
{
    static const char *const ranges[] = {"2 .. N-3", "2 .. N-3", "2 .. N-3",
                                         "2 .. N-3", "k .. N-3", "N-3 .. 2 step -3"};
    static const char *const lefts[] = {
        "a[i]", "a[i]", "b[i]", "c[i]", "c[i]", "x[i]", "r[i]", "a[i+1]", "v[(t+1) % 2][i]", "c[p[i]]"};
    static const char *const reads[] = {"a[i-1]",  "a[i+2]",        "b[i-1]",        "b[i+1]", "b[(i+3) % N]",
                                        "a[i]",    "c[i]",          "x[i]",          "y[i]",   "x[N-1-i]",
                                        "r[i-1]",  "v[t % 2][i-1]", "v[t % 2][i+1]", "b[k]",   "a[t]",
                                        "b[p[i]]", "a[p[i]]",       "y[p[p[i]]]"};
    const char *left = PICK(random, lefts);
    g_string_append_printf(text, "forall i in %s", PICK(random, ranges));
    if (g_rand_int_range(random, 0, 5) == 0)
        g_string_append_printf(text, " where %s %% 3 != 0", g_rand_boolean(random) ? left : PICK(random, reads));
    g_string_append(text, " {");
    do {
        g_string_append_printf(text, " %s %s %s", left, g_rand_boolean(random) ? "=" : "+=", PICK(random, reads));
        g_string_append_printf(text, " - 3 * %s;", g_rand_boolean(random) ? "i" : PICK(random, reads));
        left = PICK(random, lefts);
    } while (g_rand_int_range(random, 0, 4) == 0);
    g_string_append(text, " }\n");
}

static void append_block(GString *text, GRand *random, int depth)
{
    static const char *const openings[] = {"for t in 1 .. 3 {", "for t in 1 .. k - 3 {", "if t % 2 == 0 {",
                                           "if a[7] % 2 == 0 {"};
    static const char *const writes[] = {"b[k] = 1",
                                         "b[0] += 1",
                                         "k = 7 - k",
                                         "swap a, b",
                                         "swap x, y",
                                         "master { a[9] += 1 }",
                                         "forall i in 0 .. N-1 { p[i] = (p[i] + 1) % N }",
                                         "parallel for i in 3 .. 9 { b[i] = x[i] }"};
    for (int count = g_rand_int_range(random, 2, 5); count > 0; count--) {
        const int choice = g_rand_int_range(random, 0, 10);
        if (choice < 2 && depth < 2) {
            g_string_append_printf(text, "%s\n", PICK(random, openings));
            append_block(text, random, depth + 1);
            g_string_append(text, "}\n");
        } else if (choice == 2) {
            g_string_append_printf(text, "%s\n", PICK(random, writes));
        } else {
            append_forall(text, random);
        }
    }
}

/* Returns the final values of all the arrays. */
static GByteArray *run_and_dump(const char *text, int ranks, const char *passes, int64_t *bytes)
{
    g_auto(Command) run = run_text(text, "-n %d --opt %s --dump out", ranks, passes);
    if (run.status != 0)
        fail_msg("-n %d --opt %s\n%s\n%s%s", ranks, passes, text, run.out, run.err);
    *bytes = report_integer(&run, "traffic.bytes");
    GByteArray *values = g_byte_array_new();
    for (const char *name = "abcxyrvp"; *name != '\0'; name++) {
        g_autofree char *path = g_strdup_printf("out/%c.npy", *name);
        g_autoptr(GBytes) file = scratch_read(path);
        g_byte_array_append(values, g_bytes_get_data(file, NULL), (guint)g_bytes_get_size(file));
    }
    return values;
}

TEST(optimised_runs_give_the_same_values_and_move_no_more)
{
    for (guint32 seed = first_seed(); seed < first_seed() + trials(25); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(DECLARATIONS);
        append_block(text, random, 0);
        const int ranks = g_rand_int_range(random, 2, 6);
        int64_t plain_bytes = 0;
        g_autoptr(GByteArray) plain = run_and_dump(text->str, ranks, "none", &plain_bytes);
        const char *const choices[] = {"all", pass_names[seed % PASS_COUNT]};
        FOR_EACH (passes, choices) {
            int64_t bytes = 0;
            g_autoptr(GByteArray) values = run_and_dump(text->str, ranks, *passes, &bytes);
            assert_memory_equal(values->data, plain->data, plain->len);
            if (bytes > plain_bytes)
                fail_msg("-n %d --opt %s moves more than --opt none:\n%s", ranks, *passes, text->str);
        }
    }
}

RUN_TESTS(cmocka_unit_test(optimised_runs_give_the_same_values_and_move_no_more))
