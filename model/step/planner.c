#include "model/step/plans.h"
#include "model/step/seams.h"
#include "model/step/validate.h"

enum { MEMO_BYTES = 256 << 20, TIMETABLE_BYTES = 32 << 20 };

typedef enum {
    QUESTION_FETCH,
    QUESTION_RETURN,
    QUESTION_WRITES,
    QUESTION_COMMIT,
    QUESTION_REPLICATE,
    QUESTION_WRITERS,
    QUESTION_MASTER,
    QUESTION_OWNED,
    QUESTION_UNITED,
    QUESTION_HOMES,
    QUESTION_INTERSECT,
    QUESTION_UNITE,
    QUESTION_SUPPLIED
} QuestionKind;

/* Ids stand for contents, since states and tables are interned. */
typedef struct {
    guint64 kind, first, second;
} Question;

Planner *planner_new(int ranks)
{
    Planner *planner = g_new(Planner, 1);
    *planner = (Planner){.ranks = ranks,
                         .tables = region_tables_new(ranks),
                         .directories = directories_new(),
                         .results = memo_new(MEMO_BYTES),
                         .timetables = memo_new(TIMETABLE_BYTES),
                         .spare = spare_memory_new(),
                         .last_id = 0,
                         .initial = NULL,
                         .seams = &step_sound_seams};
    planner->initial = directory_new(planner->directories, entry_list_new());
    return planner;
}

void planner_free(Planner *planner)
{
    memo_free(planner->results);
    memo_free(planner->timetables);
    spare_memory_free(planner->spare);
    directory_unref(planner->initial);
    directories_free(planner->directories);
    region_tables_free(planner->tables);
    g_free(planner);
}

static gpointer recall(const Planner *planner, const Question *question)
{
    gpointer known = memo_find(planner->results, question, sizeof *question);
    return known != NULL ? g_rc_box_acquire(known) : NULL;
}

static gpointer remember(const Planner *planner, const Question *question, gpointer answer, GDestroyNotify unref,
                         size_t bytes)
{
    memo_store(planner->results, question, sizeof *question, g_rc_box_acquire(answer), unref, bytes);
    return answer;
}

Directory *planner_initial(Planner *planner)
{
    return directory_ref(planner->initial);
}

FetchPlan *planner_fetch(Planner *planner, const Directory *state, const RegionTable *needed)
{
    const Question question = {QUESTION_FETCH, state->id, needed->id};
    FetchPlan *plan = recall(planner, &question);
    if (plan != NULL)
        return plan;
    plan = planner->seams->fetch(planner, state, needed);
    plan->id = ++planner->last_id;
    /* An injected fault is for the checker to find. */
    if (planner->seams == &step_sound_seams)
        VALIDATE(fetch_plan_flaw(plan, state, needed), fetch_plan_describe(plan));
    /* Between two ranks any message goes to all others. */
    plan->is_broadcast = (planner->ranks > 2 || needed->is_uniform) && fetch_plan_is_uniform(plan, planner->ranks);
    const size_t bytes = plan->transfers->len * (sizeof(Transfer) + sizeof(HeldCopy)) +
                         (plan->next != state ? plan->next->fresh_bytes : 0);
    return remember(planner, &question, plan, (GDestroyNotify)fetch_plan_unref, bytes);
}

FetchPlan *planner_return(Planner *planner, const Directory *owners, const RegionTable *regions)
{
    const Question question = {QUESTION_RETURN, owners->id, regions->id};
    FetchPlan *plan = recall(planner, &question);
    if (plan != NULL)
        return plan;
    g_autoptr(FetchPlan) fetch = planner_fetch(planner, owners, regions);
    plan = plan_reversed(planner, fetch, owners);
    return remember(planner, &question, plan, (GDestroyNotify)fetch_plan_unref,
                    plan->transfers->len * sizeof(Transfer));
}

WritePlan *planner_writes(Planner *planner, const RegionTable *may_write, const RegionTable *must_write)
{
    const Question question = {QUESTION_WRITES, may_write->id, must_write->id};
    WritePlan *plan = recall(planner, &question);
    if (plan != NULL)
        return plan;
    plan = plan_writes(planner, may_write, must_write);
    VALIDATE(write_plan_flaw(plan), write_plan_describe(plan));
    const size_t bytes = may_write->bytes + plan->interlaced->bytes + plan->prefetched->bytes +
                         plan->entries->len * sizeof(DirectoryEntry);
    return remember(planner, &question, plan, (GDestroyNotify)write_plan_unref, bytes);
}

static Directory *overwrite(Planner *planner, const Question *question, const Directory *state,
                            const RegionTable *written, const GPtrArray *entries)
{
    Directory *next = recall(planner, question);
    if (next != NULL)
        return next;
    next = planner->seams->overwrite(planner, state, written, entries);
    VALIDATE(directory_flaw(next, planner->ranks), directory_describe(next));
    return remember(planner, question, next, (GDestroyNotify)directory_unref, next->fresh_bytes);
}

Directory *planner_commit(Planner *planner, const Directory *state, const WritePlan *writes)
{
    return overwrite(planner, &(Question){QUESTION_COMMIT, state->id, writes->id}, state, writes->may_write,
                     writes->entries);
}

Directory *planner_replicate(Planner *planner, const Directory *state, const RegionTable *written)
{
    return overwrite(planner, &(Question){QUESTION_REPLICATE, state->id, written->id}, state, written, NULL);
}

static RegionTable *remember_table(const Planner *planner, const Question *question, RegionTable *table)
{
    return remember(planner, question, table, (GDestroyNotify)region_table_unref, table->bytes);
}

RegionTable *planner_last_writers(Planner *planner, const Directory *state, const RegionTable *wanted)
{
    const Question question = {QUESTION_WRITERS, state->id, wanted->id};
    RegionTable *table = recall(planner, &question);
    return table != NULL ? table : remember_table(planner, &question, plan_last_writers(planner, state, wanted));
}

RegionTable *planner_on_master(Planner *planner, const RegionTable *table)
{
    const Question question = {QUESTION_MASTER, table->id, 0};
    RegionTable *on_master = recall(planner, &question);
    if (on_master != NULL)
        return on_master;
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    regions->pdata[0] = region_ref(region_table_at(table, 0));
    return remember_table(planner, &question, region_table_new(planner->tables, regions));
}

RegionTable *planner_owned(Planner *planner, const Mapping *mapping)
{
    const Question question = {QUESTION_OWNED, (guintptr)mapping, 0};
    RegionTable *table = recall(planner, &question);
    return table != NULL ? table : remember_table(planner, &question, plan_owned(planner, mapping));
}

RegionTable *planner_united(Planner *planner, const RegionTable *table)
{
    const Question question = {QUESTION_UNITED, table->id, 0};
    RegionTable *united = recall(planner, &question);
    return united != NULL ? united : remember_table(planner, &question, plan_united(planner, table));
}

RegionTable *planner_homes(Planner *planner, const Directory *state, const RegionTable *updated)
{
    const Question question = {QUESTION_HOMES, state->id, updated->id};
    RegionTable *homes = recall(planner, &question);
    return homes != NULL ? homes : remember_table(planner, &question, plan_homes(planner, state, updated));
}

static RegionTable *combination(Planner *planner, QuestionKind kind, const RegionTable *a, const RegionTable *b)
{
    const Question question = {kind, a->id, b->id};
    RegionTable *table = a == b ? region_table_ref(a) : recall(planner, &question);
    if (table != NULL)
        return table;
    table = (kind == QUESTION_UNITE ? plan_union : plan_intersection)(planner, a, b);
    return remember_table(planner, &question, table);
}

RegionTable *planner_intersect(Planner *planner, const RegionTable *a, const RegionTable *b)
{
    return combination(planner, QUESTION_INTERSECT, a, b);
}

RegionTable *planner_unite(Planner *planner, const RegionTable *a, const RegionTable *b)
{
    return combination(planner, QUESTION_UNITE, a, b);
}

RegionTable *planner_supplied(Planner *planner, const Directory *owners, const RegionTable *owned,
                              const RegionTable *needed)
{
    const Question question = {QUESTION_SUPPLIED, owners->id, needed->id};
    RegionTable *table = recall(planner, &question);
    if (table != NULL)
        return table;
    g_autoptr(FetchPlan) from_owners = planner_fetch(planner, owners, needed);
    g_autoptr(RegionTable) own = planner_intersect(planner, needed, owned);
    return remember_table(planner, &question, plan_supplied(planner, from_owners, own));
}
