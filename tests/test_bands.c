/* The checker's bands, and its index and ledger on top of them, against a bit for each element. */
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"
#include "verify/ledger/account.h"
#include "verify/sets/set_index.h"

enum { CELLS = 720 };

typedef struct {
    bool holds[CELLS];
} Bitmap;

static const Layout layouts[] = {{{1, {{-300, 419, 1}}}, 8, false},
                                 {{2, {{-5, 18, 1}, {1, 30, 1}}}, 8, false},
                                 {{2, {{0, 59, 1}, {-12, -1, 1}}}, 8, true},
                                 {{3, {{0, 7, 1}, {-4, 4, 1}, {3, 12, 1}}}, 8, false}};

typedef struct {
    const Layout *layout;
    Bitmap *bitmap;
} Marking;

static bool mark_box(const Box *box, gpointer data)
{
    const Marking *marking = data;
    Point point = box_first_point(box);
    do {
        bool *holds = &marking->bitmap->holds[layout_offset(marking->layout, &point)];
        assert_false(*holds);
        *holds = true;
    } while (layout_next_point(marking->layout, box, 0, &point));
    return true;
}

static Bitmap bitmap_of(const ElementSet *set)
{
    Bitmap bitmap = {{false}};
    Marking marking = {set != NULL ? &set->space->layout : NULL, &bitmap};
    if (set != NULL && set->is_box)
        mark_box(&set->hull, &marking);
    else if (set != NULL)
        bands_visit_boxes(set->bands, &set->space->layout, mark_box, &marking);
    return bitmap;
}

static void assert_is(const ElementSet *set, const Bitmap *expected)
{
    const Bitmap found = bitmap_of(set);
    assert_memory_equal(found.holds, expected->holds, CELLS);
    int64_t count = 0;
    for (int64_t cell = 0; cell < CELLS; cell++) {
        if (!expected->holds[cell])
            continue;
        count++;
        const Point point = layout_point(&set->space->layout, cell);
        for (int d = 0; d < set->hull.dims; d++) {
            const Range *range = &set->hull.range[d];
            assert_true(range->lo <= point.at[d] && point.at[d] <= range->hi &&
                        (point.at[d] - range->lo) % range->step == 0);
        }
    }
    assert_int_equal(set_count(set), count);
    assert_true(set == NULL || set->is_box == (count == box_volume(&set->hull)));
}

static ElementSet *random_part(GRand *random, const SetSpace *space, Bitmap *bitmap)
{
    static const int periods[] = {1, 2, 3, 4, 6, 8, 12, 7, 24, 60};
    Share part = {.dims = space->layout.bounds.dims};
    for (int d = 0; d < part.dims; d++) {
        const Range *bounds = &space->layout.bounds.range[d];
        const int slack = (int)range_count(bounds) / 3;
        const int period = periods[g_rand_int_range(random, 0, part.dims == 1 ? 10 : 5)];
        part.slice[d] =
            (Slice){bounds->lo + g_rand_int_range(random, 0, slack), bounds->hi - g_rand_int_range(random, 0, slack),
                    g_rand_int_range(random, 1, period + 1), period};
    }
    for (int64_t cell = 0; cell < CELLS; cell++) {
        const Point point = layout_point(&space->layout, cell);
        bitmap->holds[cell] = true;
        for (int d = 0; d < part.dims; d++) {
            const Slice *slice = &part.slice[d];
            bitmap->holds[cell] &= slice->first <= point.at[d] && point.at[d] <= slice->last &&
                                   (point.at[d] - slice->first) % slice->period < slice->length;
        }
    }
    return set_of_part(space, &part);
}

static ElementSet *random_runs(GRand *random, const SetSpace *space, Bitmap *bitmap)
{
    GArray *runs = runs_new();
    *bitmap = (Bitmap){{false}};
    for (int left = g_rand_int_range(random, 0, 30); left > 0; left--) {
        const int start = g_rand_int_range(random, 0, CELLS);
        const int length = g_rand_int_range(random, 1, left % 7 == 0 ? 200 : 4);
        runs_add(runs, start, MIN(start + length, CELLS));
        memset(&bitmap->holds[start], true, (size_t)MIN(length, CELLS - start));
    }
    return set_of_runs(space, runs);
}

static ElementSet *random_set(GRand *random, const SetSpace *space, int depth, Bitmap *bitmap)
{
    if (depth == 0)
        return (g_rand_int_range(random, 0, 6) > 0 ? random_part : random_runs)(random, space, bitmap);
    Bitmap other;
    g_autoptr(ElementSet) a = random_set(random, space, depth - 1, bitmap);
    g_autoptr(ElementSet) b = random_set(random, space, g_rand_int_range(random, 0, depth), &other);
    const int operation = g_rand_int_range(random, 0, 5);
    for (int cell = 0; cell < CELLS; cell++)
        bitmap->holds[cell] = operation > 2 ? bitmap->holds[cell] || other.holds[cell]
                                            : bitmap->holds[cell] && other.holds[cell] == (operation == 0);
    ElementSet *set = (operation > 2 ? set_union : operation == 0 ? set_intersect : set_subtract)(a, b);
    assert_is(set, bitmap);
    return set;
}

typedef struct {
    isl_ctx *isl;
    SetPool *pool;
    GRand *random;
} Bench;

static Bench bench_new(void)
{
    isl_ctx *isl = isl_ctx_alloc();
    return (Bench){.isl = isl, .pool = set_pool_new(isl, 1 << 18), .random = g_rand_new_with_seed(first_seed())};
}

static void bench_clear(Bench *bench)
{
    assert_false(set_pool_failed(bench->pool));
    set_pool_free(bench->pool);
    isl_ctx_free(bench->isl);
    g_rand_free(bench->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static bool collect(const Box *box, gpointer boxes)
{
    g_array_append_vals(boxes, box, 1);
    return true;
}

TEST(operations_on_bands_are_exact)
{
    g_auto(Bench) bench = bench_new();
    for (guint32 round = 0; round < trials(600); round++) {
        const SetSpace *space = set_pool_space(bench.pool, &layouts[round % G_N_ELEMENTS(layouts)]);
        Bitmap bitmap;
        g_autoptr(ElementSet) set = random_set(bench.random, space, 4, &bitmap);
        if (set == NULL || set->is_box || set->bands->pieces > 12)
            continue;
        g_autoptr(isl_set) affine = bands_to_isl(set->bands, &space->layout, bench.isl);
        g_autoptr(GArray) boxes = box_array_new();
        assert_true(scan_boxes(affine, collect, boxes));
        g_autoptr(ElementSet) again = set_of_boxes(space, box_at(boxes, 0), boxes->len);
        assert_is(again, &bitmap);
    }
}

TEST(periodic_sets_stay_small_at_any_size)
{
    g_auto(Bench) bench = bench_new();
    const int64_t last = INT64_C(3000000000) - 1;
    const SetSpace *space = set_pool_space(bench.pool, &(Layout){{2, {{0, last, 1}, {0, last, 1}}}, 1, false});
    g_autoptr(ElementSet) owned = set_of_part(space, &(Share){2, {{0, last, 1000000, 3000000}, {0, last, 100, 300}}});
    g_autoptr(ElementSet) red = set_of_part(space, &(Share){2, {{0, last, 1, 2}, {1, last, 1, 2}}});
    g_autoptr(ElementSet) rest = set_subtract(owned, red);
    assert_int_equal(set_count(rest), INT64_C(750000000000000000));
    assert_true(rest->bands->pieces < 40);
}

/* The owner of the elements that it leaves out is -1. */
static GPtrArray *deal_out(GRand *random, const SetSpace *space, int ranks, int *owner)
{
    GPtrArray *sets = set_list_new(ranks);
    Bitmap chosen;
    set_unref(random_set(random, space, 1, &chosen));
    const int block = g_rand_int_range(random, 0, 4);
    for (int cell = 0; cell < CELLS; cell++)
        owner[cell] = !chosen.holds[cell] ? -1 : block > 0 ? cell / block % ranks : g_rand_int_range(random, 0, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        GArray *runs = runs_new();
        for (int cell = 0; cell < CELLS; cell++)
            if (owner[cell] == rank)
                runs_add(runs, cell, cell + 1);
        sets->pdata[rank] = set_of_runs(space, runs);
    }
    return sets;
}

TEST(many_sets_are_apart_only_if_no_two_meet)
{
    enum { RANKS = 24 };
    g_auto(Bench) bench = bench_new();
    const SetSpace *space = set_pool_space(bench.pool, &layouts[0]);
    g_autoptr(GPtrArray) sets = set_list_new(RANKS);
    Share shares[RANKS];
    const Share *listed[RANKS];
    for (int length = 2; length <= 3; length++) {
        for (int rank = 0; rank < RANKS; rank++) {
            shares[rank] = (Share){1, {{2 * (int64_t)rank, 400, rank == 5 ? length : 2, 2 * (int64_t)RANKS}}};
            listed[rank] = &shares[rank];
            set_unref(sets->pdata[rank]);
            sets->pdata[rank] = set_of_part(space, &shares[rank]);
        }
        assert_int_equal(sets_plainly_apart((const ElementSet *const *)sets->pdata, RANKS), length == 2);
        assert_int_equal(shares_are_apart(bench.pool, listed, RANKS), length == 2);
    }
}

enum { LEDGER_RANKS = 12 };

/* For each element: its last writer or -1, the line, and a bit for each rank that has received it or read it. */
typedef struct {
    int writer[CELLS], line[CELLS];
    unsigned received[CELLS], read[CELLS];
    int rank;
    bool fetches;
    int64_t first_reads;
    Bitmap visited;
} PlainLedger;

static void use_version(Version *version, const ElementSet *part, gpointer data)
{
    PlainLedger *plain = data;
    const Bitmap cells = bitmap_of(part);
    for (int cell = 0; cell < CELLS; cell++) {
        if (!cells.holds[cell])
            continue;
        assert_int_equal(version->writer, plain->writer[cell]);
        assert_int_equal(version->line, plain->line[cell]);
        assert_false(plain->visited.holds[cell]);
        plain->visited.holds[cell] = true;
    }
    if (plain->fetches)
        version_deliver(version, part, array_of(plain->rank));
    else
        plain->first_reads += version_note_read(version, part, plain->rank);
}

static void use_account(GRand *random, const SetSpace *space, Account *account, PlainLedger *plain)
{
    Bitmap used;
    g_autoptr(ElementSet) set = random_set(random, space, 0, &used);
    plain->rank = g_rand_int_range(random, 0, 3);
    plain->fetches = g_rand_boolean(random);
    plain->visited = (Bitmap){{false}};
    account_visit(account, set, NO_RANK, use_version, plain);
    const unsigned bit = 1U << plain->rank;
    Bitmap lacking = {{false}};
    for (int cell = 0; cell < CELLS; cell++) {
        assert_int_equal(plain->visited.holds[cell], used.holds[cell] && plain->writer[cell] >= 0);
        const bool is_remote = plain->writer[cell] >= 0 && plain->writer[cell] != plain->rank;
        unsigned *noted = plain->fetches ? &plain->received[cell] : &plain->read[cell];
        plain->first_reads -= used.holds[cell] && is_remote && !plain->fetches && (*noted & bit) == 0;
        *noted |= used.holds[cell] ? bit : 0;
        lacking.holds[cell] = is_remote && (plain->received[cell] & bit) == 0;
    }
    assert_int_equal(plain->first_reads, 0);
    g_autoptr(ElementSet) all = set_of_boxes(space, &space->layout.bounds, 1);
    g_autoptr(ElementSet) found = account_lacking(account, all, plain->rank);
    assert_is(found, &lacking);
}

static void count_version(G_GNUC_UNUSED Version *version, G_GNUC_UNUSED const ElementSet *part, gpointer count)
{
    ++*(int *)count;
}

TEST(merging_old_versions_changes_no_answer)
{
    g_auto(Bench) bench = bench_new();
    for (guint32 round = 0; round < trials(4); round++) {
        const SetSpace *space = set_pool_space(bench.pool, &layouts[round % G_N_ELEMENTS(layouts)]);
        Account *account = account_new(space, NULL);
        PlainLedger plain = {0};
        memset(plain.writer, -1, sizeof plain.writer);
        for (int step = 0; step < 60; step++) {
            int owner[CELLS];
            g_autoptr(GPtrArray) written = deal_out(bench.random, space, LEDGER_RANKS, owner);
            const int line = g_rand_int_range(bench.random, 1, 3);
            account_write(account, written, NULL, NULL, line);
            for (int cell = 0; cell < CELLS; cell++) {
                if (owner[cell] < 0)
                    continue;
                plain.writer[cell] = owner[cell];
                plain.line[cell] = line;
                plain.received[cell] = plain.read[cell] = 0;
            }
            for (int use = 0; use < 4; use++)
                use_account(bench.random, space, account, &plain);
        }
        account_free(account);
    }
}

TEST(a_long_sweep_leaves_few_versions)
{
    g_auto(Bench) bench = bench_new();
    const SetSpace *space = set_pool_space(bench.pool, &(Layout){{2, {{0, 4999, 1}, {0, 9, 1}}}, 8, false});
    Account *account = account_new(space, NULL);
    for (int64_t step = 0; step < 5000; step++) {
        g_autoptr(GPtrArray) written = set_list_new(1);
        written->pdata[0] = set_of_boxes(space, &(Box){2, {{step, step, 1}, {0, 9, 1}}}, 1);
        account_write(account, written, NULL, NULL, 1);
    }
    g_autoptr(ElementSet) all = set_of_boxes(space, &space->layout.bounds, 1);
    int versions = 0;
    account_visit(account, all, NO_RANK, count_version, &versions);
    assert_in_range(versions, 1, 16);
    account_free(account);
}

RUN_TESTS(cmocka_unit_test(operations_on_bands_are_exact), cmocka_unit_test(periodic_sets_stay_small_at_any_size),
          cmocka_unit_test(many_sets_are_apart_only_if_no_two_meet),
          cmocka_unit_test(merging_old_versions_changes_no_answer), cmocka_unit_test(a_long_sweep_leaves_few_versions))
