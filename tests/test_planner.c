/* Plans for many ranks in one process, without MPI. */
#include "model/step/planner.h"
#include "model/step/print.h"
#include "model/step/slicing.h"
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"

TEST(grids_have_the_smallest_factors)
{
    static const struct {
        int ranks, dims, grid[3];
    } cases[] = {{12, 2, {4, 3}},   {7, 2, {7, 1}},     {16, 3, {4, 2, 2}},
                 {1, 3, {1, 1, 1}}, {72, 3, {6, 4, 3}}, {5, 1, {5}}};
    FOR_EACH (row, cases) {
        int grid[3] = {0};
        grid_default(row->ranks, row->dims, grid);
        assert_memory_equal(grid, row->grid, sizeof grid);
    }
}

TEST(slices_deal_out_the_iterations)
{
    static const struct {
        int64_t count, chunk_size;
        const char *owners;
    } cases[] = {{8, 0, "00011122"}, {2, 0, "01"},        {0, 0, ""},
                 {7, 1, "0120120"},  {9, 2, "001122001"}, {3, INT64_MAX, "000"}};
    FOR_EACH (row, cases) {
        char owners[16] = "";
        for (int part = 0; part < 3; part++) {
            const Slice slice = slicing_slice(row->count, 3, part, row->chunk_size);
            for (int64_t i = slice.first; i <= slice.last; i++)
                if ((i - slice.first) % slice.period < slice.length)
                    owners[i] = (char)(owners[i] == '\0' ? '0' + part : '!');
        }
        assert_string_equal(owners, row->owners);
    }
}

enum { RANKS = 4, SIDE = 9, CELLS = SIDE * SIDE, EVERYONE = (1 << RANKS) - 1 };
static const Layout square = {{2, {{0, SIDE - 1, 1}, {0, SIDE - 1, 1}}}, 1, false};

/* For each cell, a bit for each rank. */
typedef struct {
    int bits[CELLS];
} Cells;

static void mark(Cells *cells, const Box *box, int rank)
{
    Point point = box_first_point(box);
    do {
        int *bits = &cells->bits[layout_offset(&square, &point)];
        assert_false(*bits >> rank & 1);
        *bits |= 1 << rank;
    } while (layout_next_point(&square, box, 0, &point));
}

static RegionTable *random_table(Planner *planner, GRand *random, Cells *cells)
{
    g_autoptr(GPtrArray) regions = region_list_new(RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
        Region *region = regions->pdata[rank] = random_region(random, 2, 0, SIDE);
        for (guint i = 0; i < region->count; i++)
            mark(cells, &region->boxes[i], rank);
    }
    return region_table_new(planner->tables, regions);
}

static void assert_fetches(const FetchPlan *plan, int rank, const Cells *needed, const Cells *writers,
                           const Cells *current)
{
    Cells sources = {{0}};
    for (guint i = 0; i < plan->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(plan->transfers, Transfer, i);
        if (transfer->destination == rank)
            mark(&sources, &transfer->box, transfer->source);
    }
    for (int cell = 0; cell < CELLS; cell++) {
        const bool lacks = (needed->bits[cell] & ~current->bits[cell]) >> rank & 1;
        assert_int_equal(sources.bits[cell], lacks ? writers->bits[cell] & ~(1 << rank) : 0);
    }
}

TEST(each_rank_gets_just_what_it_lacks_from_the_last_writers)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Planner) planner = planner_new(RANKS);
    g_autoptr(Directory) directory = planner_initial(planner);
    Cells writers = {{0}};
    Cells current;
    for (int cell = 0; cell < CELLS; cell++)
        current.bits[cell] = EVERYONE;
    for (int round = 0; round < 600; round++) {
        Cells cells = {{0}};
        g_autoptr(RegionTable) table = random_table(planner, random, &cells);
        g_autoptr(Directory) before = directory;
        if (round % 3 == 0) {
            g_autoptr(WritePlan) writes = planner_writes(planner, table, table);
            directory = planner_commit(planner, before, writes);
        } else {
            g_autoptr(FetchPlan) plan = planner_fetch(planner, before, table);
            directory = directory_ref(plan->next);
            for (int rank = 0; rank < RANKS; rank++)
                assert_fetches(plan, rank, &cells, &writers, &current);
        }
        for (int cell = 0; cell < CELLS; cell++) {
            const int bits = cells.bits[cell];
            if (round % 3 == 0 && bits != 0)
                writers.bits[cell] = bits, current.bits[cell] = (bits & (bits - 1)) == 0 ? bits : 0;
            else
                current.bits[cell] |= bits;
        }
    }
}

static RegionTable *column_blocks(Planner *planner, Range rows, int64_t halo)
{
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int64_t rank = 0; rank < planner->ranks; rank++)
        regions->pdata[rank] = region_new(&(Box){2, {rows, {10 * rank - halo, 10 * rank + 9 + halo, 1}}}, 1);
    return region_table_new(planner->tables, regions);
}

TEST(a_time_loop_comes_back_to_the_same_plan)
{
    g_autoptr(Planner) planner = planner_new(1000);
    g_autoptr(Directory) directory = planner_initial(planner);
    g_autoptr(RegionTable) written = column_blocks(planner, (Range){0, 9, 1}, 0);
    g_autoptr(RegionTable) read = column_blocks(planner, (Range){0, 9, 1}, 1);
    g_autoptr(WritePlan) writes = planner_writes(planner, written, written);
    g_autoptr(Directory) first = planner_commit(planner, directory, writes);
    g_autoptr(FetchPlan) plan = planner_fetch(planner, first, read);
    g_autoptr(Directory) second = planner_commit(planner, plan->next, writes);
    g_autoptr(FetchPlan) again = planner_fetch(planner, second, read);
    assert_int_equal(plan->transfers->len, 2 * 999);
    assert_ptr_equal(again, plan);
}

TEST(a_sweep_over_rows_leaves_one_entry_a_rank)
{
    g_autoptr(Planner) planner = planner_new(8);
    g_autoptr(Directory) directory = planner_initial(planner);
    for (int64_t row = 0; row < 50; row++) {
        g_autoptr(RegionTable) written = column_blocks(planner, (Range){row, row, 1}, 0);
        g_autoptr(WritePlan) writes = planner_writes(planner, written, written);
        g_autoptr(Directory) before = directory;
        directory = planner_commit(planner, before, writes);
    }
    assert_int_equal(directory->count, 8);
}

static Directory *written_by(Planner *planner, const Directory *state, int rank, int64_t element)
{
    g_autoptr(GPtrArray) regions = region_list_new(1);
    regions->pdata[0] = region_new(&(Box){1, {{element, element, 1}}}, 1);
    g_autoptr(RegionTable) table = region_table_from(planner->tables, rank, regions);
    g_autoptr(WritePlan) writes = planner_writes(planner, table, table);
    return planner_commit(planner, state, writes);
}

TEST(equal_directories_are_one_however_they_were_paged_and_a_write_makes_few_pages)
{
    enum { MANY = 500, STRIDE = 137 };
    g_autoptr(Planner) planner = planner_new(MANY);
    g_autoptr(Directory) in_order = planner_initial(planner);
    g_autoptr(Directory) scattered = planner_initial(planner);
    for (int i = 0; i < MANY; i++) {
        g_autoptr(Directory) one = in_order;
        g_autoptr(Directory) other = scattered;
        in_order = written_by(planner, one, i, i);
        scattered = written_by(planner, other, i * STRIDE % MANY, i * STRIDE % MANY);
    }
    assert_ptr_equal(in_order, scattered);
    assert_int_equal(in_order->count, MANY);
    g_autoptr(Directory) next = written_by(planner, in_order, 0, MANY / 2);
    guint fresh = 0;
    for (guint i = 0; i < next->pages->len; i++)
        fresh += !g_ptr_array_find(in_order->pages, next->pages->pdata[i], NULL);
    assert_in_range(fresh, 1, 2);
    assert_int_equal(next->count, MANY);
}

/* The plan that brings rank 0 two elements with two writers each, whose entries were listed in that order. */
static char *plan_of_merges(int64_t first, int64_t second)
{
    g_autoptr(Planner) planner = planner_new(3);
    g_autoptr(GArray) writers = writers_new((const int[]){1, 2}, 2);
    GPtrArray *entries = entry_list_new();
    entry_list_add(entries, 3, &(Box){1, {{first, first, 1}}}, writers, NULL);
    entry_list_add(entries, 3, &(Box){1, {{second, second, 1}}}, writers, NULL);
    g_autoptr(Directory) state = directory_new(planner->directories, entries);
    g_autoptr(GPtrArray) regions = region_list_new(1);
    regions->pdata[0] = region_new(&(Box){1, {{0, 9, 1}}}, 1);
    g_autoptr(RegionTable) needed = region_table_new(planner->tables, regions);
    g_autoptr(FetchPlan) plan = planner_fetch(planner, state, needed);
    char *text = fetch_plan_describe(plan);
    *strstr(text, "then:") = '\0';
    return text;
}

/* Both ends of a message must see its pieces in one order, also if one has to plan it again. */
TEST(a_plan_does_not_depend_on_the_order_of_the_entries)
{
    g_autofree char *ascending = plan_of_merges(2, 7);
    g_autofree char *descending = plan_of_merges(7, 2);
    assert_string_equal(ascending, descending);
}

TEST(a_history_with_copies_is_joined_and_still_says_who_has_what)
{
    enum { ROWS = 500 };
    g_autoptr(Planner) planner = planner_new(8);
    g_autoptr(Directory) directory = planner_initial(planner);
    for (int64_t row = 0; row < ROWS; row++) {
        g_autoptr(RegionTable) written = column_blocks(planner, (Range){row, row, 1}, 0);
        g_autoptr(RegionTable) read = column_blocks(planner, (Range){row, row, 1}, row == 100 ? 0 : 1);
        g_autoptr(WritePlan) writes = planner_writes(planner, written, written);
        g_autoptr(Directory) before = directory;
        g_autoptr(Directory) committed = planner_commit(planner, before, writes);
        g_autoptr(FetchPlan) plan = planner_fetch(planner, committed, read);
        directory = directory_ref(plan->next);
    }
    assert_in_range(directory->count, 8, 128);
    g_autoptr(RegionTable) all = column_blocks(planner, (Range){0, ROWS - 1, 1}, 1);
    g_autoptr(FetchPlan) plan = planner_fetch(planner, directory, all);
    assert_int_equal(plan->transfers->len, 2 * 7);
    for (guint i = 0; i < plan->transfers->len; i++) {
        const Box *box = &g_array_index(plan->transfers, Transfer, i).box;
        assert_true(box_volume(box) == 1 && box->range[0].lo == 100);
    }
}

TEST(a_step_s_plans_are_kept_however_large_they_are)
{
    Memo *memo = memo_new(1000);
    for (int key = 0; key < 100; key++)
        memo_store(memo, &key, sizeof key, g_new0(int, 1), g_free, 1000000);
    assert_non_null(memo_find(memo, &(int){90}, sizeof(int)));
    assert_null(memo_find(memo, &(int){50}, sizeof(int)));
    memo_free(memo);
}

RUN_TESTS(cmocka_unit_test(a_step_s_plans_are_kept_however_large_they_are),
          cmocka_unit_test(equal_directories_are_one_however_they_were_paged_and_a_write_makes_few_pages),
          cmocka_unit_test(a_plan_does_not_depend_on_the_order_of_the_entries),
          cmocka_unit_test(a_history_with_copies_is_joined_and_still_says_who_has_what),
          cmocka_unit_test(grids_have_the_smallest_factors), cmocka_unit_test(slices_deal_out_the_iterations),
          cmocka_unit_test(each_rank_gets_just_what_it_lacks_from_the_last_writers),
          cmocka_unit_test(a_time_loop_comes_back_to_the_same_plan),
          cmocka_unit_test(a_sweep_over_rows_leaves_one_entry_a_rank))
