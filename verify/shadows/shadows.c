/* The checker's state for shadows, and what an exchange adds to it. */
#include "verify/shadows/shadows.h"

#include "model/eval/shadow_shape.h"

/* Temporaries are numbered from 1. */
#define FIRST_SUPPLY_BUFFER (G_MAXUINT / 2)

static void supply_free(gpointer supply)
{
    g_array_unref(((Supply *)supply)->shapes);
    g_free(supply);
}

static void history_free(gpointer history)
{
    g_ptr_array_unref(((ShadowHistory *)history)->supplies);
    g_free(history);
}

static void list_free(gpointer list)
{
    if (list != NULL)
        g_ptr_array_unref(list);
}

Shadows *shadows_new(const Scenario *scenario)
{
    Shadows *shadows = g_new(Shadows, 1);
    *shadows = (Shadows){.supplies = g_ptr_array_new_with_free_func(supply_free),
                         .histories = g_hash_table_new_full(NULL, NULL, NULL, history_free),
                         .blocks = g_ptr_array_new_with_free_func(list_free),
                         .flights = g_ptr_array_new_with_free_func((GDestroyNotify)flight_free),
                         .owed = g_hash_table_new_full(NULL, NULL, NULL, list_free),
                         .mends = mends_new(),
                         .waits = g_hash_table_new(NULL, NULL)};
    g_ptr_array_set_size(shadows->blocks, (int)scenario->variables->len);
    return shadows;
}

void shadows_free(Shadows *shadows)
{
    g_ptr_array_unref(shadows->supplies);
    g_hash_table_unref(shadows->histories);
    g_ptr_array_unref(shadows->blocks);
    g_ptr_array_unref(shadows->flights);
    g_hash_table_unref(shadows->owed);
    g_clear_pointer(&shadows->paid, g_array_unref);
    g_hash_table_unref(shadows->mends);
    g_hash_table_unref(shadows->waits);
    g_free(shadows);
}

Supply *supply_for(const Verifier *verifier, const Phase *phase, const Variable *array)
{
    GPtrArray *supplies = shadows_of(verifier)->supplies;
    for (guint i = 0; i < supplies->len; i++) {
        Supply *supply = supplies->pdata[i];
        if (supply->phase == phase && supply->array == array)
            return supply;
    }
    Supply *supply = g_new(Supply, 1);
    *supply = (Supply){.phase = phase,
                       .array = array,
                       .buffer = FIRST_SUPPLY_BUFFER + supplies->len,
                       .shapes = g_array_new(FALSE, FALSE, sizeof(ShapeRuns))};
    g_ptr_array_add(supplies, supply);
    return supply;
}

ShadowHistory *history_of(const Verifier *verifier, const Account *account)
{
    ShadowHistory *history = g_hash_table_lookup(shadows_of(verifier)->histories, account);
    if (history == NULL) {
        history = g_new(ShadowHistory, 1);
        *history = (ShadowHistory){.supplies = g_ptr_array_new()};
        g_hash_table_insert(shadows_of(verifier)->histories, (gpointer)account, history);
    }
    return history;
}

void history_add_supply(ShadowHistory *history, Supply *supply)
{
    if (!g_ptr_array_find(history->supplies, supply, NULL))
        g_ptr_array_add(history->supplies, supply);
}

const ElementSet *block_of(const Verifier *verifier, const Variable *array, int rank)
{
    const Instance *instance = verifier->scenario->instance;
    GPtrArray **blocks = (GPtrArray **)&shadows_of(verifier)->blocks->pdata[array->id];
    if (*blocks == NULL) {
        *blocks = set_list_new(instance->ranks);
        for (int owner = 0; owner < instance->ranks; owner++) {
            const Share part = mapping_part(&instance->mapping[array->id], owner);
            (*blocks)->pdata[owner] = set_of_part(verifier->spaces->pdata[array->id], &part);
        }
    }
    return (*blocks)->pdata[rank];
}

typedef struct {
    Holder holder;
    bool is_news;
} Refreshing;

static void refresh(Version *version, const ElementSet *part, gpointer data)
{
    Refreshing *refreshing = data;
    g_autoptr(ElementSet) lacking = version_lacking(version, part, refreshing->holder);
    refreshing->is_news |= lacking != NULL;
    version_deliver(version, lacking, refreshing->holder);
}

/* What an owner fetches for its own block is no ghost cell. */
static void refresh_ghosts(const Judgement *judgement, Supply *supply)
{
    const Verifier *verifier = judgement->verifier;
    const ListedArray *array = listed(verifier, supply->array);
    Refreshing refreshing = {.is_news = false};
    int64_t bytes = 0;
    for (int rank = 0; rank < judgement->ranks; rank++) {
        refreshing.holder = supply_holder(supply, rank);
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind != EVENT_RECEIVE || note->array != array)
                continue;
            g_autoptr(ElementSet) ghosts = set_subtract(note->set, block_of(verifier, supply->array, rank));
            account_visit(verifier_account(verifier, array->id), ghosts, NO_RANK, refresh, &refreshing);
            bytes += set_count(ghosts) * (int64_t)array->layout.element_size;
        }
    }
    supply->bytes += bytes;
    supply->idle_runs += bytes > 0 && !refreshing.is_news;
    supply->idle_bytes += refreshing.is_news ? 0 : bytes;
}

static void check_arrivals(const Judgement *judgement, const Phase *exchange)
{
    check_exchange(judgement);
    for (guint i = 0; i < exchange->stmt->items->len; i++)
        refresh_ghosts(judgement, supply_for(judgement->verifier, exchange, stmt_listed_array(exchange->stmt, i)));
}

/* Its messages name the arrays as they were named when it started, whatever has been swapped since. */
static void check_landing(const Judgement *judgement, AsyncExchange *flight)
{
    Verifier *verifier = judgement->verifier;
    GPtrArray *accounts = verifier->accounts;
    Judgement landing = *judgement;
    landing.sent_in = flight->start;
    verifier->accounts = flight->accounts;
    check_arrivals(&landing, flight->phase);
    verifier->accounts = accounts;
    flight->has_landed = true;
}

bool check_shadow_messages(const Judgement *judgement)
{
    AsyncExchange *flight = flight_landing(judgement);
    if (flight != NULL)
        check_landing(judgement, flight);
    else if (judgement->phase != NULL && judgement->phase->kind == PHASE_EXCHANGE)
        check_arrivals(judgement, judgement->phase);
    else if (g_hash_table_size(shadows_of(judgement->verifier)->owed) > 0)
        check_contributions_sent(judgement);
    else
        return false;
    return true;
}

static void count_run(Supply *supply, const ShadowShape *shape)
{
    supply->runs++;
    shape_unite(&supply->widest, shape);
    for (guint i = 0; i < supply->shapes->len; i++) {
        ShapeRuns *known = &g_array_index(supply->shapes, ShapeRuns, i);
        if (memcmp(&known->shape, shape, sizeof *shape) == 0) {
            known->runs++;
            return;
        }
    }
    g_array_append_vals(supply->shapes, &(ShapeRuns){*shape, 1}, 1);
}

void follow_exchange(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    const ScenarioChecks *checks = verifier->scenario;
    const Stmt *exchange = judgement->phase->stmt;
    for (guint i = 0; i < exchange->items->len; i++) {
        const Variable *array = stmt_listed_array(exchange, i);
        ShadowHistory *history = history_of(verifier, verifier_account(verifier, array->id));
        Fault fault;
        if (!shadow_shape_exchanged(checks->evaluator, checks->instance, reference_frame(checks->reference), exchange,
                                    array, &history->last_shape, &fault)) {
            stop_on_fault(judgement, &fault, 0);
            return;
        }
        Supply *supply = supply_for(verifier, judgement->phase, array);
        count_run(supply, &history->last_shape);
        history_add_supply(history, supply);
        history->last_exchange = supply;
        history->last_writer = NULL;
    }
    if (exchange->is_async)
        flight_start(judgement);
}
