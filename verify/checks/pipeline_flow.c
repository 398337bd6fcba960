/*
 * Replays a pipeline's tiles in order, with the messages that each rank took before and sent after each. A tile's
 * writes are a Version, as a phase's are in an account. What a rank sends must be the latest there when it leaves, and
 * still the latest when it arrives; what a tile reads must have arrived. What is left in the end goes to the account.
 */
#include "verify/checks/pipeline.h"
#include "verify/sets/hull_index.h"

/* A rank received or read that part of a tile's results. */
typedef struct {
    guint tile;
    int rank;
    bool is_read;
    ElementSet *part;
} Contact;

typedef struct {
    const Judgement *judgement;
    const GArray *tiles;
    const Variable *variable;
    const ListedArray *array;
    Account *account;
    int line;
    Version *versions; /* by tile; without `live` until it has run */
    GHashTable *slots; /* each distinct set that tiles write -> its position in the index */
    HullIndex *index;
    GArray *latest; /* by that position: the last tile so far that wrote it, or the first that will */
    GArray *found;
    GHashTable *awaited; /* digest -> queue of the Notes of receives that no send has matched yet */
    GHashTable *sent;    /* Note of a receive -> 1 + the tile after which it was sent */
    GArray *contacts;
} Replay;

typedef void (*ResultVisitor)(Replay *replay, guint tile, const ElementSet *part, gpointer data);

static void visit_results(Replay *replay, const ElementSet *set, ResultVisitor visit, gpointer data)
{
    if (set == NULL)
        return;
    hull_index_search(replay->index, &set->hull, replay->found);
    for (guint i = 0; i < replay->found->len; i++) {
        const guint tile = g_array_index(replay->latest, guint, g_array_index(replay->found, guint, i));
        g_autoptr(ElementSet) part = set_intersect(set, replay->versions[tile].live);
        if (part != NULL)
            visit(replay, tile, part, data);
    }
}

/* `name` receives the first element of `set`. Once the order is broken, there is no one latest value. */
static Violation *open_violation(const Replay *replay, int rank, const ElementSet *set, char **name)
{
    const Judgement *judgement = replay->judgement;
    return violations_include(judgement->verifier->violations, VIOLATION_RACE, replay->array)
               ? NULL
               : violation_in(judgement, VIOLATION_STALE_READ, replay->array, rank, set, name);
}

static void read_version(const Replay *replay, Version *version, const ElementSet *part, int rank)
{
    const Judgement *judgement = replay->judgement;
    g_array_index(judgement->verifier->minimum_bytes, int64_t, replay->variable->id) +=
        version_note_read(version, part, rank) * (int64_t)element_info(replay->variable->type)->size;
    g_autoptr(ElementSet) stale = version_lacking(version, part, array_of(rank));
    g_autofree char *name = NULL;
    Violation *violation = open_violation(replay, rank, stale, &name);
    if (violation == NULL)
        return;
    const Point element = set_first(stale);
    const Witness witness = witness_of_element(judgement, replay->variable, NULL, rank, &element, false);
    g_autofree char *last_write = version_describe(version);
    violation_say(violation, witness.reference != NULL ? witness.reference->span : judgement->phase->stmt->span,
                  "rank %d reads %s, which is out of date there", rank, name);
    note_witness(judgement, violation, &witness, last_write);
}

typedef struct {
    const Replay *replay;
    int rank;
} TileReader;

static void read_inherited(Version *version, const ElementSet *part, gpointer data)
{
    read_version(((const TileReader *)data)->replay, version, part, ((const TileReader *)data)->rank);
}

static void note_contact(const Replay *replay, guint tile, const ElementSet *part, int rank, bool is_read)
{
    const Contact contact = {.tile = tile, .rank = rank, .is_read = is_read, .part = set_ref(part)};
    g_array_append_val(replay->contacts, contact);
}

static void read_result(Replay *replay, guint tile, const ElementSet *part, gpointer rank)
{
    if (version_is_by(&replay->versions[tile], GPOINTER_TO_INT(rank)))
        return;
    read_version(replay, &replay->versions[tile], part, GPOINTER_TO_INT(rank));
    note_contact(replay, tile, part, GPOINTER_TO_INT(rank), true);
}

static void overwrite_result(Replay *replay, guint tile, const ElementSet *part, G_GNUC_UNUSED gpointer data)
{
    g_autoptr(ElementSet) before = replay->versions[tile].live;
    replay->versions[tile].live = set_subtract(before, part);
}

static void write_tile(Replay *replay, guint tile, const ElementSet *written)
{
    if (written == NULL)
        return;
    visit_results(replay, written, overwrite_result, NULL);
    replay->versions[tile] = (Version){.live = set_ref(written),
                                       .writer = run_tile(replay->tiles, tile)->rank,
                                       .in_array = true,
                                       .line = replay->line};
    g_array_index(replay->latest, guint, GPOINTER_TO_UINT(g_hash_table_lookup(replay->slots, written))) = tile;
}

/* A message, at one of its ends. */
typedef struct {
    int rank;
    guint sent_after;
    ElementSet *older; /* what no tile has written so far */
    ElementSet *stale;
} Transit;

static void take_from_older(Transit *transit, const ElementSet *part)
{
    g_autoptr(ElementSet) before = transit->older;
    transit->older = set_subtract(before, part);
}

static void send_result(Replay *replay, guint tile, const ElementSet *part, gpointer data)
{
    Transit *transit = data;
    g_autoptr(ElementSet) lacking = version_lacking(&replay->versions[tile], part, array_of(transit->rank));
    set_grow(&transit->stale, lacking);
    take_from_older(transit, part);
}

static void check_send(Replay *replay, const Note *send, guint tile)
{
    GQueue *awaited = g_hash_table_lookup(replay->awaited, &send->digest);
    const Note *receive = awaited != NULL ? g_queue_pop_head(awaited) : NULL;
    if (receive == NULL)
        return;
    g_hash_table_insert(replay->sent, (gpointer)receive, GUINT_TO_POINTER(tile + 1));
    Transit transit = {.rank = run_tile(replay->tiles, tile)->rank, .older = set_ref(receive->set)};
    visit_results(replay, receive->set, send_result, &transit);
    g_autoptr(ElementSet) older = transit.older;
    g_autoptr(ElementSet) stale = transit.stale;
    g_autoptr(ElementSet) lacking = account_lacking(replay->account, older, transit.rank);
    g_autofree char *name = NULL;
    Violation *violation = open_violation(replay, transit.rank, stale ?: lacking, &name);
    if (violation != NULL)
        violation_say(violation, replay->judgement->phase->stmt->span,
                      "rank %d sends %s to rank %d, but it is out of date there", transit.rank, name, send->peer);
}

static void receive_result(Replay *replay, guint tile, const ElementSet *part, gpointer data)
{
    Transit *transit = data;
    take_from_older(transit, part);
    if (tile > transit->sent_after) {
        set_grow(&transit->stale, part);
        return;
    }
    version_deliver(&replay->versions[tile], part, array_of(transit->rank));
    note_contact(replay, tile, part, transit->rank, false);
}

static void deliver_in_account(Version *version, const ElementSet *part, gpointer rank)
{
    version_deliver(version, part, array_of(GPOINTER_TO_INT(rank)));
}

static void check_receive(Replay *replay, const Note *receive, int rank)
{
    const guint sent = GPOINTER_TO_UINT(g_hash_table_lookup(replay->sent, receive));
    Transit transit = {.rank = rank, .sent_after = sent - 1, .older = set_ref(receive->set)};
    if (sent > 0)
        visit_results(replay, receive->set, receive_result, &transit);
    g_autoptr(ElementSet) older = transit.older;
    g_autoptr(ElementSet) stale = transit.stale;
    g_autofree char *name = NULL;
    Violation *violation = open_violation(replay, rank, sent > 0 ? stale : receive->set, &name);
    if (violation != NULL)
        violation_say(violation, replay->judgement->phase->stmt->span,
                      "rank %d takes %s from rank %d, but not as the last tile to write it left it", rank, name,
                      receive->peer);
    if (sent > 0)
        account_visit(replay->account, older, NO_RANK, deliver_in_account, GINT_TO_POINTER(rank));
}

static bool is_receive(const Replay *replay, const Note *note)
{
    return note->kind == EVENT_RECEIVE && note->array == replay->array;
}

static void receive_between(Replay *replay, int rank, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        if (is_receive(replay, entry_note(replay->judgement->entries[rank], i)))
            check_receive(replay, entry_note(replay->judgement->entries[rank], i), rank);
}

static void replay_tile(Replay *replay, guint number, const TileSets *sets)
{
    const RunTile *tile = run_tile(replay->tiles, number);
    const Entry *entry = replay->judgement->entries[tile->rank];
    const TileMark *mark = tile_mark(replay->judgement, tile);
    receive_between(replay, tile->rank, tile->position > 0 ? mark[-1].notes : 0, mark->notes);
    visit_results(replay, sets->read->pdata[number], read_result, GINT_TO_POINTER(tile->rank));
    write_tile(replay, number, sets->written->pdata[number]);
    const guint end = tile->position + 1 < entry->portion.count ? mark[1].notes : entry_note_count(entry);
    for (guint i = mark->notes; i < end; i++)
        if (entry_note(entry, i)->kind == EVENT_SEND)
            check_send(replay, entry_note(entry, i), number);
}

static void receive_late(Replay *replay, int rank)
{
    const Entry *entry = replay->judgement->entries[rank];
    const guint tiles = entry->portion.count;
    receive_between(replay, rank, tiles > 0 ? g_array_index(entry->tiles->marks, TileMark, tiles - 1).notes : 0,
                    entry_note_count(entry));
}

static void list_awaited(const Replay *replay, const Entry *entry)
{
    for (guint i = 0; i < entry_note_count(entry); i++) {
        const Note *note = entry_note(entry, i);
        if (!is_receive(replay, note))
            continue;
        if (!g_hash_table_contains(replay->awaited, &note->digest))
            g_hash_table_insert(replay->awaited, (gpointer)&note->digest, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(replay->awaited, &note->digest), (gpointer)note);
    }
}

static HullIndex *index_writes(const Replay *replay, const GPtrArray *written)
{
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint tile = 0; tile < written->len; tile++) {
        ElementSet *set = written->pdata[tile];
        if (set == NULL || g_hash_table_contains(replay->slots, set))
            continue;
        g_hash_table_insert(replay->slots, set, GUINT_TO_POINTER(hulls->len));
        g_ptr_array_add(hulls, &set->hull);
        g_array_append_val(replay->latest, tile);
    }
    return hull_index_new((const Box *const *)hulls->pdata, hulls->len);
}

static void enter_contact(Version *version, const ElementSet *part, gpointer data)
{
    const Contact *contact = data;
    if (contact->is_read)
        version_note_read(version, part, contact->rank);
    else
        version_deliver(version, part, array_of(contact->rank));
}

static void enter_in_account(const Replay *replay)
{
    const Judgement *judgement = replay->judgement;
    g_autoptr(GPtrArray) written = set_list_new(judgement->ranks);
    for (guint tile = 0; tile < replay->tiles->len; tile++)
        set_grow((ElementSet **)&written->pdata[run_tile(replay->tiles, tile)->rank], replay->versions[tile].live);
    for (int rank = 0; rank < judgement->ranks; rank++)
        buffers_store(judgement->verifier->buffers, rank, BUFFER_ARRAY, replay->account, written->pdata[rank]);
    account_write(replay->account, written, NULL, NULL, replay->line);
    for (guint i = 0; i < replay->contacts->len; i++) {
        Contact *contact = &g_array_index(replay->contacts, Contact, i);
        g_autoptr(ElementSet) part = contact->part;
        g_autoptr(ElementSet) lasting = set_intersect(part, replay->versions[contact->tile].live);
        account_visit(replay->account, lasting, NO_RANK, enter_contact, contact);
    }
}

void check_flow(const Judgement *judgement, const GArray *tiles, const Variable *variable, const TileSets *sets)
{
    g_autoptr(GArray) versions = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Version)), tiles->len);
    g_array_set_clear_func(versions, version_clear);
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) latest = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) awaited =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);
    g_autoptr(GHashTable) sent = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) contacts = g_array_new(FALSE, FALSE, sizeof(Contact));
    Replay replay = {.judgement = judgement,
                     .tiles = tiles,
                     .variable = variable,
                     .array = listed(judgement->verifier, variable),
                     .account = verifier_account(judgement->verifier, variable->id),
                     .line = line_of_writes(judgement, variable),
                     .versions = (Version *)versions->data,
                     .slots = slots,
                     .latest = latest,
                     .found = found,
                     .awaited = awaited,
                     .sent = sent,
                     .contacts = contacts};
    g_autoptr(HullIndex) index = index_writes(&replay, sets->written);
    replay.index = index;
    for (int rank = 0; rank < judgement->ranks; rank++) {
        account_visit(replay.account, sets->inherited->pdata[rank], rank, read_inherited, &(TileReader){&replay, rank});
        list_awaited(&replay, judgement->entries[rank]);
    }
    for (guint tile = 0; tile < tiles->len; tile++)
        replay_tile(&replay, tile, sets);
    for (int rank = 0; rank < judgement->ranks; rank++)
        receive_late(&replay, rank);
    enter_in_account(&replay);
}
