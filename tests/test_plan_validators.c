/* Sound plans are broken in one place each, and the validator must name the rule. */
#include "model/step/validate.h"
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"

enum { RANKS = 3 };

/* Ranks 0 and 1 both write 4..5. Then rank 0 reads 0..7, and rank 2 reads 0..1, 5..6 and 11. */
typedef struct {
    Planner *planner;
    RegionTable *written, *needed;
    WritePlan *writes;
    Directory *state;
    FetchPlan *fetch;
} Plans;

static Box span(int64_t lo, int64_t hi)
{
    return (Box){1, {{lo, hi, 1}}};
}

static Plans plans_new(void)
{
    Plans plans = {.planner = planner_new(RANKS)};
    g_autoptr(GPtrArray) written = region_list_new(RANKS);
    written->pdata[0] = region_new((Box[]){span(0, 5)}, 1);
    written->pdata[1] = region_new((Box[]){span(4, 9)}, 1);
    g_autoptr(GPtrArray) needed = region_list_new(RANKS);
    needed->pdata[0] = region_new((Box[]){span(0, 7)}, 1);
    needed->pdata[2] = region_new((Box[]){span(0, 1), span(5, 6), span(11, 11)}, 3);
    plans.written = region_table_new(plans.planner->tables, written);
    plans.needed = region_table_new(plans.planner->tables, needed);
    plans.writes = planner_writes(plans.planner, plans.written, plans.written);
    plans.state = planner_commit(plans.planner, plans.planner->initial, plans.writes);
    plans.fetch = planner_fetch(plans.planner, plans.state, plans.needed);
    return plans;
}

static void plans_clear(Plans *plans)
{
    fetch_plan_unref(plans->fetch);
    directory_unref(plans->state);
    write_plan_unref(plans->writes);
    region_table_unref(plans->needed);
    region_table_unref(plans->written);
    planner_free(plans->planner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plans, plans_clear)

static void assert_says(const char *flaw, const char *words)
{
    if (flaw == NULL || strstr(flaw, words) == NULL)
        fail_msg("expected \"%s\", and got \"%s\"", words, flaw != NULL ? flaw : "no flaw");
}

/* With `value` in `field`, the validator's answer must have the words. The field is then restored. */
#define ASSERT_BREAKS(field, value, validator, words) \
    do {                                              \
        const __typeof__(field) sound = (field);      \
        (field) = (value);                            \
        const char *flaw = (validator);               \
        (field) = sound;                              \
        assert_says(flaw, words);                     \
    } while (0)

static void assert_text(char *taken, const char *expected)
{
    g_autofree char *text = taken;
    assert_string_equal(text, expected);
}

static DirectoryEntry *entry_from(const GPtrArray *entries, int64_t lo)
{
    guint i = 0;
    while (((const DirectoryEntry *)entries->pdata[i])->box.range[0].lo != lo)
        i++;
    return entries->pdata[i];
}

TEST(objects_print_themselves)
{
    g_auto(Plans) plans = plans_new();
    assert_text(region_table_describe(plans.needed), "rank 0: [0..7]\nrank 2: [0..1], [5..6], [11]\n");
    g_autoptr(Region) scalar = region_new(&(Box){0}, 1);
    g_autoptr(RegionTable) uniform = region_table_uniform(plans.planner->tables, scalar);
    assert_text(region_table_describe(uniform), "every rank: the scalar\n");
    assert_text(directory_describe(plans.planner->initial), "current everywhere\n");
    assert_text(directory_describe(plans.state), "[4..5]: written by 0, 1\n"
                                                 "[0..3]: written by 0\n"
                                                 "[6..9]: written by 1\n");
    assert_text(fetch_plan_describe(plans.fetch), "1 -> 0: copy of [6..7]\n"
                                                  "1 -> 0: changes of [4..5] for merge 1\n"
                                                  "0 -> 2: copy of [0..1]\n"
                                                  "0 -> 2: base of [5] for merge 2\n"
                                                  "1 -> 2: copy of [6]\n"
                                                  "1 -> 2: changes of [5] for merge 2\n"
                                                  "then:\n"
                                                  "  [4..5]: written by 0, 1; 0 holds [4..5]; 2 holds [5]\n"
                                                  "  [0..3]: written by 0; 2 holds [0..1]\n"
                                                  "  [6..9]: written by 1; 0 holds [6..7]; 2 holds [6]\n");
    g_autofree char *writes = write_plan_describe(plans.writes);
    assert_says(writes, "may write:\n  rank 0: [0..5]\n  rank 1: [4..9]\n"
                        "interlaced:\n  rank 0: [4..5]\n  rank 1: [4..5]\n"
                        "prefetched:\n  rank 0: [4..5]\n  rank 1: [4..5]\nentries:\n  [");
}

TEST(each_rule_of_a_region_table_fires)
{
    g_auto(Plans) plans = plans_new();
    RegionTable *table = plans.needed;
    Box *boxes = table->regions[2 - table->first]->boxes;
    assert_null(region_table_flaw(table));
    ASSERT_BREAKS(table->is_uniform, true, region_table_flaw(table), "neither one region");
    ASSERT_BREAKS(table->is_empty, true, region_table_flaw(table), "being empty");
    ASSERT_BREAKS(boxes[0].range[0].step, 2, region_table_flaw(table), "malformed");
    ASSERT_BREAKS(boxes[2], span(12, 12), region_table_flaw(table), "bounds");
    ASSERT_BREAKS(boxes[2], span(3, 3), region_table_flaw(table), "out of order");
    ASSERT_BREAKS(boxes[0], span(0, 5), region_table_flaw(table), "overlap");
}

TEST(each_rule_of_a_directory_fires)
{
    g_auto(Plans) plans = plans_new();
    const Directory *next = plans.fetch->next;
    g_autoptr(GPtrArray) entries = directory_entries(next, NULL);
    DirectoryEntry *entry = entry_from(entries, 6);
    int *writers = (int *)entry_from(entries, 4)->writers->data;
    assert_null(directory_flaw(next, RANKS));
    ASSERT_BREAKS(entry->box, span(9, 6), directory_flaw(next, RANKS), "malformed");
    ASSERT_BREAKS(entry->box, span(5, 9), directory_flaw(next, RANKS), "entries overlap");
    ASSERT_BREAKS(writers[1], 0, directory_flaw(next, RANKS), "ascending ranks");
    ASSERT_BREAKS(writers[1], RANKS, directory_flaw(next, RANKS), "ascending ranks");
    ASSERT_BREAKS(entry->copies[1].rank, RANKS, directory_flaw(next, RANKS), "not by rank");
    ASSERT_BREAKS(entry->copies[1].box, span(9, 10), directory_flaw(next, RANKS), "no part of its entry");
    ASSERT_BREAKS(entry->copies[1].rank, 1, directory_flaw(next, RANKS), "only writer");
    ASSERT_BREAKS(entry->copies[1].rank, 0, directory_flaw(next, RANKS), "copies overlap");
}

TEST(each_rule_of_a_write_plan_fires)
{
    g_auto(Plans) plans = plans_new();
    WritePlan *plan = plans.writes;
    DirectoryEntry *entry = entry_from(plan->entries, 6);
    g_autoptr(GPtrArray) regions = region_list_new(RANKS);
    g_autoptr(RegionTable) nothing = region_table_new(plans.planner->tables, regions);
    assert_null(write_plan_flaw(plan));
    ASSERT_BREAKS(entry->box, span(5, 9), write_plan_flaw(plan), "entries overlap");
    ASSERT_BREAKS(entry->box, span(6, 8), write_plan_flaw(plan), "what it may write");
    ASSERT_BREAKS(entry->box, span(6, 10), write_plan_flaw(plan), "what it may write");
    ASSERT_BREAKS(plan->interlaced, nothing, write_plan_flaw(plan), "several writers");
    ASSERT_BREAKS(plan->interlaced, plans.written, write_plan_flaw(plan), "several writers");
    ASSERT_BREAKS(plan->prefetched, nothing, write_plan_flaw(plan), "prefetched");
    ASSERT_BREAKS(plan->prefetched, plans.needed, write_plan_flaw(plan), "prefetched");
}

static const char *fetch_flaw(const Plans *plans)
{
    return fetch_plan_flaw(plans->fetch, plans->state, plans->needed);
}

TEST(each_rule_of_a_fetch_plan_fires)
{
    g_auto(Plans) plans = plans_new();
    FetchPlan *plan = plans.fetch;
    Transfer *transfers = (Transfer *)plan->transfers->data;
    assert_null(fetch_flaw(&plans));
    ASSERT_BREAKS(transfers[0].source, 0, fetch_flaw(&plans), "between two ranks");
    ASSERT_BREAKS(transfers[0].box, span(7, 6), fetch_flaw(&plans), "malformed");
    ASSERT_BREAKS(transfers[0].destination, 2, fetch_flaw(&plans), "out of order");
    ASSERT_BREAKS(transfers[0].source, 2, fetch_flaw(&plans), "no last writer");
    ASSERT_BREAKS(transfers[1].role, PIECE_COPY, fetch_flaw(&plans), "copies what is");
    ASSERT_BREAKS(transfers[0].merge, 1, fetch_flaw(&plans), "merges what is not");
    ASSERT_BREAKS(transfers[0].box, span(6, 6), fetch_flaw(&plans), "all that it lacks");
    ASSERT_BREAKS(transfers[0].box, span(6, 8), fetch_flaw(&plans), "does not need");
    ASSERT_BREAKS(plan->next, plans.state, fetch_flaw(&plans), "next state");
    g_autoptr(GPtrArray) entries = directory_entries(plan->next, NULL);
    DirectoryEntry *entry = entry_from(entries, 6);
    ASSERT_BREAKS(entry->box, span(5, 9), fetch_flaw(&plans), "entries overlap");
}

TEST(random_sound_plans_have_no_flaw)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Planner) planner = planner_new(RANKS);
    g_autoptr(Directory) directory = planner_initial(planner);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GPtrArray) regions = region_list_new(RANKS);
        for (int rank = 0; rank < RANKS; rank++)
            regions->pdata[rank] = random_region(random, 2, 0, 9);
        g_autoptr(RegionTable) table = region_table_new(planner->tables, regions);
        assert_null(region_table_flaw(table));
        g_autoptr(Directory) before = directory;
        if (round % 3 == 0) {
            g_autoptr(WritePlan) writes = planner_writes(planner, table, table);
            assert_null(write_plan_flaw(writes));
            directory = planner_commit(planner, before, writes);
        } else {
            g_autoptr(FetchPlan) plan = planner_fetch(planner, before, table);
            assert_null(fetch_plan_flaw(plan, before, table));
            directory = directory_ref(plan->next);
        }
        assert_null(directory_flaw(directory, RANKS));
    }
}

RUN_TESTS(cmocka_unit_test(objects_print_themselves), cmocka_unit_test(each_rule_of_a_region_table_fires),
          cmocka_unit_test(each_rule_of_a_directory_fires), cmocka_unit_test(each_rule_of_a_write_plan_fires),
          cmocka_unit_test(each_rule_of_a_fetch_plan_fires), cmocka_unit_test(random_sound_plans_have_no_flaw))
