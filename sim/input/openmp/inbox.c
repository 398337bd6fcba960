#include "sim/input/openmp/inbox.h"

enum { REMEMBERED_BYTES = 128 << 20 };

struct Inbox {
    const ObservedProcess *process;
    Listing *listing;
    RegionTables *tables;
    Verifier *verifier;
    Testimony testimony;
    Memo *known;
    GPtrArray *sites, *arrays; /* by their numbers in the stream */
    GHashTable *raced_on;      /* name and shape -> ListedArray */
    GPtrArray *steps;          /* from `first_step` on; NULL for one that all have left */
    guint64 first_step;
    const Site *begun_region; /* for the next step */
    bool is_over;
};

Inbox *inbox_new(const ObservedProcess *process, Listing *listing, RegionTables *tables, Verifier *verifier)
{
    Inbox *inbox = g_new(Inbox, 1);
    *inbox = (Inbox){
        .process = process,
        .listing = listing,
        .tables = tables,
        .verifier = verifier,
        .testimony = {.warnings = g_ptr_array_new(), .notes = g_ptr_array_new(), .blind_spots = g_ptr_array_new()},
        .known = memo_new(REMEMBERED_BYTES),
        .sites = g_ptr_array_new(),
        .arrays = g_ptr_array_new(),
        .raced_on = g_hash_table_new(g_str_hash, g_str_equal),
        .steps = g_ptr_array_new()};
    return inbox;
}

Testimony *inbox_testimony(Inbox *inbox)
{
    return &inbox->testimony;
}

static void reject(Inbox *inbox)
{
    inbox->testimony.failure = g_strdup("the program has damaged the memory of its observer");
    inbox->is_over = true;
}

static const Site *site_numbered(Inbox *inbox, guint number)
{
    static const Site nowhere;
    if (number >= inbox->sites->len)
        reject(inbox);
    return number < inbox->sites->len ? inbox->sites->pdata[number] : &nowhere;
}

/* "file:line: text", of a message that has a site and a text. */
static char *placed_text(Inbox *inbox, GVariant *message)
{
    guint site = 0;
    const char *text = NULL;
    g_variant_get(message, "(u&s)", &site, &text);
    const Span span = site_numbered(inbox, site)->span;
    const int line = source_line(inbox->listing->source, span);
    return line > 0 ? g_strdup_printf("%s:%d: %s", source_file(inbox->listing->source, span), line, text)
                    : g_strdup(text);
}

static void take_site(const Inbox *inbox, GVariant *message)
{
    const char *file = NULL;
    const char *text = NULL;
    int line = 0;
    g_variant_get(message, "(&si&s)", &file, &line, &text);
    g_ptr_array_add(inbox->sites, (gpointer)listing_add_line(inbox->listing, file, line, text));
}

static void take_array(Inbox *inbox, GVariant *message)
{
    ListedArray array = {.type = TYPE_UINT8, .is_shared = true};
    guint site = 0;
    g_autoptr(GVariant) list = NULL;
    g_variant_get(message, "(&su*)", &array.name, &site, &list);
    gsize count = 0;
    const int64_t *extents = g_variant_get_fixed_array(list, &count, sizeof *extents);
    array.span = site_numbered(inbox, site)->span;
    array.layout = parts_layout(extents, count);
    g_ptr_array_add(inbox->arrays, (gpointer)listing_add_array(inbox->listing, array));
}

static void part_clear(gpointer part)
{
    touched_unref(((StepPart *)part)->touched);
}

static bool read_part(const Inbox *inbox, GVariant *value, StepPart *part)
{
    guint array = 0;
    g_autoptr(GVariant) list = NULL;
    g_variant_get(value, "(uu*)", &array, &part->role, &list);
    gsize count = 0;
    const StreamRun *runs = g_variant_get_fixed_array(list, &count, sizeof *runs);
    if (array >= inbox->arrays->len || part->role > PART_REDUCED)
        return false;
    part->array = inbox->arrays->pdata[array];
    part->touched =
        touched_of_runs(inbox->known, inbox->tables, inbox->listing->ranks, &part->array->layout, runs, count);
    return part->touched != NULL;
}

static void take_step(Inbox *inbox, GVariant *message)
{
    guint site = 0;
    StepKind kind = STEP_OF_SERIAL_CODE;
    g_autoptr(GVariant) work = NULL;
    g_autoptr(GVariant) parts = NULL;
    g_variant_get(message, "(uu**)", &site, &kind, &work, &parts);
    const bool is_serial = kind == STEP_OF_SERIAL_CODE;
    gsize count = 0;
    const StreamWork *counts = g_variant_get_fixed_array(work, &count, sizeof *counts);
    const ObservedStep step = {.site = site_numbered(inbox, site),
                               .begun_region = is_serial ? NULL : g_steal_pointer(&inbox->begun_region),
                               .kind = kind,
                               .work = g_memdup2(counts, count * sizeof *counts),
                               .parts = g_array_new(FALSE, FALSE, sizeof(StepPart)),
                               .absent = inbox->listing->ranks};
    g_array_set_clear_func(step.parts, part_clear);
    if (count != (is_serial ? 1 : (gsize)inbox->listing->ranks))
        reject(inbox);
    for (gsize i = 0; i < g_variant_n_children(parts) && !inbox->is_over; i++) {
        g_autoptr(GVariant) value = g_variant_get_child_value(parts, i);
        StepPart part;
        if (read_part(inbox, value, &part))
            g_array_append_val(step.parts, part);
        else
            reject(inbox);
    }
    inbox->testimony.has_parallel_steps |= !is_serial;
    if (!inbox->is_over)
        g_ptr_array_add(inbox->steps, g_memdup2(&step, sizeof step));
}

static RacingAccess racing_access(Inbox *inbox, GVariant *message, gsize position)
{
    guint site = 0;
    int rank = 0;
    gboolean is_write = false;
    g_variant_get_child(message, position, "(uib)", &site, &rank, &is_write);
    return (RacingAccess){site_numbered(inbox, site), rank, is_write};
}

static void take_race(Inbox *inbox, GVariant *message)
{
    ListedArray array = {.type = TYPE_UINT8, .layout = {.element_size = 1}, .is_shared = true};
    ObservedRace race = {.earlier = racing_access(inbox, message, 3), .later = racing_access(inbox, message, 4)};
    g_autoptr(GVariant) list = NULL;
    g_variant_get(message, "(&s&s***)", &array.name, &race.element_name, &list, NULL, NULL);
    gsize count = 0;
    const StreamSubscript *subscripts = g_variant_get_fixed_array(list, &count, sizeof *subscripts);
    Box *bounds = &array.layout.bounds;
    GString *key = g_string_new(array.name);
    for (; bounds->dims < (int)MIN(count, BOX_MAX_DIMS); bounds->dims++) {
        const StreamSubscript *subscript = &subscripts[bounds->dims];
        bounds->range[bounds->dims] = (Range){subscript->lo, subscript->hi, 1};
        race.element.at[bounds->dims] = subscript->at;
        g_string_append_printf(key, " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, subscript->lo, subscript->hi);
    }
    if (!g_hash_table_contains(inbox->raced_on, key->str))
        g_hash_table_insert(inbox->raced_on, g_strdup(key->str), (gpointer)listing_add_array(inbox->listing, array));
    race.array = g_hash_table_lookup(inbox->raced_on, key->str);
    g_string_free(key, TRUE);
    if (inbox->verifier != NULL && !inbox->is_over)
        verifier_report_race(inbox->verifier, &race);
}

/* Tasks that run at once may wait for later ones, which is no fault of the program's. */
static void take_deadlock(Inbox *inbox, GVariant *message)
{
    inbox->testimony.is_deadlocked = true;
    for (gsize i = 0;
         inbox->verifier != NULL && inbox->testimony.blind_spots->len == 0 && i < g_variant_n_children(message); i++) {
        int rank = 0;
        guint site = 0;
        const char *what = NULL;
        g_variant_get_child(message, i, "(iu&s)", &rank, &site, &what);
        verifier_report_waiting(inbox->verifier, rank, site_numbered(inbox, site), what);
    }
}

static void take_message(Inbox *inbox, MessageKind kind, GVariant *message)
{
    Testimony *testimony = &inbox->testimony;
    switch (kind) {
    case MESSAGE_START:
        testimony->has_started = true;
        break;
    case MESSAGE_SITE:
        take_site(inbox, message);
        break;
    case MESSAGE_ARRAY:
        take_array(inbox, message);
        break;
    case MESSAGE_REGION:
        inbox->begun_region = site_numbered(inbox, g_variant_get_uint32(message));
        break;
    case MESSAGE_STEP:
        take_step(inbox, message);
        break;
    case MESSAGE_RACE:
        take_race(inbox, message);
        break;
    case MESSAGE_WARNING:
        g_ptr_array_add(testimony->warnings, placed_text(inbox, message));
        break;
    case MESSAGE_NOTE:
    case MESSAGE_BLIND:
        g_ptr_array_add(kind == MESSAGE_NOTE ? testimony->notes : testimony->blind_spots,
                        g_variant_dup_string(message, NULL));
        break;
    case MESSAGE_CRASH:
        testimony->failure = placed_text(inbox, message);
        break;
    case MESSAGE_DEADLOCK:
        take_deadlock(inbox, message);
        break;
    case MESSAGE_END:
        testimony->has_ended = inbox->is_over = true;
        testimony->ending_rank = CLAMP(g_variant_get_int32(message), 0, inbox->listing->ranks - 1);
        break;
    }
}

const ObservedStep *inbox_step(Inbox *inbox, guint64 number)
{
    while (!inbox->is_over && number >= inbox->first_step + inbox->steps->len) {
        MessageKind kind = MESSAGE_END;
        g_autoptr(GVariant) message = process_read(inbox->process, &kind);
        if (message != NULL)
            take_message(inbox, kind, message);
        else
            inbox->is_over = true;
    }
    return number < inbox->first_step + inbox->steps->len ? inbox->steps->pdata[number - inbox->first_step] : NULL;
}

void inbox_leave_step(Inbox *inbox, guint64 number)
{
    const guint position = (guint)(number - inbox->first_step);
    ObservedStep *step = inbox->steps->pdata[position];
    if (--step->absent > 0)
        return;
    g_array_unref(step->parts);
    g_free(step->work);
    g_clear_pointer(&inbox->steps->pdata[position], g_free);
    /* Steps are left in order. */
    if (position >= inbox->steps->len / 2) {
        g_ptr_array_remove_range(inbox->steps, 0, position + 1);
        inbox->first_step += position + 1;
    }
}
