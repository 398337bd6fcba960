/*
 * Versions are grouped by the phase that wrote them. Such a generation is indexed once, and only shrinks after that. A
 * sweep, such as LU's or a wavefront, leaves a generation behind at each step. So old ones are merged in pairs of like
 * age, as the digits of a binary counter carry: n steps leave about log n generations, each with one version for each
 * writer and line.
 */
#include "verify/ledger/account.h"

#include "model/support/bisect.h"
#include "verify/sets/set_index.h"

/* A time loop's generations die before there are more than these; the newest are the likeliest to shrink. */
enum { FEW_GENERATIONS = 6, YOUNG_GENERATIONS = 2 };

typedef struct {
    GArray *versions;
    SetIndex *index;
    guint64 writes; /* that it was merged from */
    Box bounds;     /* around what is live */
    guint live;     /* versions */
    guint shrinks;  /* since the bounds were found */
} Generation;

struct Account {
    const SetSpace *space;
    GPtrArray *generations; /* oldest first */
    bool is_distributed;
};

static Version *version_at(const Generation *generation, guint i)
{
    return &g_array_index(generation->versions, Version, i);
}

static void generation_free(gpointer data)
{
    Generation *generation = data;
    g_array_unref(generation->versions);
    set_index_free(generation->index);
    g_free(generation);
}

Account *account_new(const SetSpace *space, const GPtrArray *owned)
{
    Account *account = g_new(Account, 1);
    *account = (Account){.space = space,
                         .generations = g_ptr_array_new_with_free_func(generation_free),
                         .is_distributed = owned != NULL};
    if (owned != NULL)
        account_write(account, owned, NULL, NULL, 0);
    return account;
}

void account_free(Account *account)
{
    g_ptr_array_unref(account->generations);
    g_free(account);
}

GPtrArray *set_list_new(int ranks)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)set_unref);
    g_ptr_array_set_size(list, ranks);
    return list;
}

typedef struct {
    const Generation *generation;
    int writer;
    VersionVisitor visit;
    gpointer data;
    Box unplaced; /* around the elements that no version has been seen to hold */
    bool is_all_placed;
} VersionSearch;

static void note_placed(VersionSearch *search, const ElementSet *held)
{
    Box rest;
    const Plainness plainness = held != NULL && held->is_box && !search->is_all_placed
                                    ? plain_combination(SET_SUBTRACT, &search->unplaced, &held->hull, &rest)
                                    : NOT_PLAIN;
    search->is_all_placed |= plainness == PLAINLY_EMPTY;
    if (plainness == PLAINLY_A_BOX)
        search->unplaced = rest;
}

static void visit_version(guint position, const ElementSet *near, const ElementSet *exact, gpointer data)
{
    VersionSearch *search = data;
    Version *version = version_at(search->generation, position);
    if (version->live == NULL)
        return;
    if (search->writer != NO_RANK && version_is_by(version, search->writer) && version->in_array) {
        note_placed(search, version->live);
        return;
    }
    g_autoptr(ElementSet) part = version->live == exact ? set_ref(near) : set_intersect(near, version->live);
    note_placed(search, part);
    if (part != NULL)
        search->visit(version, part, search->data);
}

/*
 * The generation in which one version by `writer` holds all of the set, with that version's position; NULL if none is
 * found. An owner mostly updates what it wrote last, and no other version need then be searched for.
 */
static Generation *find_own_version(const Account *account, const ElementSet *set, int writer, guint *position)
{
    for (guint g = account->generations->len; set != NULL && g-- > 0;) {
        Generation *generation = account->generations->pdata[g];
        if (!set_index_is_crowded(generation->index) || !hull_within(&set->hull, &generation->bounds))
            continue;
        *position = FIRST_WHERE(i, generation->versions->len, version_at(generation, i)->writer >= writer);
        const Version *own = *position < generation->versions->len ? version_at(generation, *position) : NULL;
        if (own == NULL || own->writer != writer || !own->in_array)
            continue;
        g_autoptr(ElementSet) rest = set_subtract(set, own->live);
        if (rest == NULL)
            return generation;
    }
    return NULL;
}

/* Most of what is read is young, and no element is in two generations, so the old ones are seldom asked. */
void account_visit(Account *account, const ElementSet *set, int writer, VersionVisitor visit, gpointer data)
{
    if (set == NULL ||
        (writer != NO_RANK && account->is_distributed && find_own_version(account, set, writer, &(guint){0}) != NULL))
        return;
    VersionSearch search = {.writer = writer, .visit = visit, .data = data, .unplaced = set->hull};
    for (guint g = account->generations->len; !search.is_all_placed && g-- > 0;) {
        search.generation = account->generations->pdata[g];
        if (hulls_may_meet(&search.generation->bounds, &search.unplaced))
            set_index_visit(search.generation->index, set, visit_version, &search);
    }
}

typedef struct {
    int rank;
    GPtrArray *parts;
} Lack;

static void add_lacking(Version *version, const ElementSet *part, gpointer data)
{
    const Lack *lack = data;
    g_ptr_array_add(lack->parts, version_lacking(version, part, array_of(lack->rank)));
}

ElementSet *account_lacking(Account *account, const ElementSet *set, int rank)
{
    g_autoptr(GPtrArray) parts = set_list_new(0);
    account_visit(account, set, rank, add_lacking, &(Lack){rank, parts});
    return set_union_of((const ElementSet *const *)parts->pdata, parts->len);
}

static void keep_version(Version *version, G_GNUC_UNUSED const ElementSet *part, gpointer kept)
{
    *(const Version **)kept = version;
}

const Version *account_version_of(Account *account, const Point *element)
{
    Box box = {.dims = account->space->layout.bounds.dims};
    for (int d = 0; d < box.dims; d++)
        box.range[d] = (Range){element->at[d], element->at[d], 1};
    g_autoptr(ElementSet) set = set_of_boxes(account->space, &box, 1);
    const Version *version = NULL;
    account_visit(account, set, NO_RANK, keep_version, &version);
    return version;
}

static void overwrite_version(guint position, const ElementSet *near, G_GNUC_UNUSED const ElementSet *exact,
                              gpointer data)
{
    Generation *generation = data;
    Version *version = version_at(generation, position);
    g_autoptr(ElementSet) before = version->live;
    version->live = set_subtract(before, near);
    generation->shrinks += version->live != before;
    if (version->live != NULL || before == NULL)
        return;
    generation->live--;
    version_clear(version);
}

static void overwrite_in(Generation *generation, const ElementSet *written)
{
    if (written != NULL && hulls_may_meet(&generation->bounds, &written->hull))
        set_index_visit(generation->index, written, overwrite_version, generation);
}

static void overwrite(const Account *account, const ElementSet *written)
{
    for (guint g = 0; g < account->generations->len; g++)
        overwrite_in(account->generations->pdata[g], written);
}

static void update_bounds(Generation *generation)
{
    generation->live = generation->shrinks = 0;
    for (guint i = 0; i < generation->versions->len; i++) {
        const ElementSet *live = version_at(generation, i)->live;
        if (live == NULL)
            continue;
        if (generation->live++ == 0)
            generation->bounds = live->hull;
        hull_enclose(&generation->bounds, &live->hull);
    }
}

/* Bounds that are too wide cost only time, so they are found again when that is paid for. */
static void drop_dead_generations(const Account *account)
{
    enum { VERSIONS_A_SHRINK = 4 };
    for (guint g = account->generations->len; g-- > 0;) {
        Generation *generation = account->generations->pdata[g];
        if (generation->live == 0)
            g_ptr_array_remove_index(account->generations, g);
        else if (generation->shrinks * VERSIONS_A_SHRINK >= generation->versions->len)
            update_bounds(generation);
    }
}

static GArray *versions_new(void)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_array_set_clear_func(versions, version_clear);
    return versions;
}

/* Takes `versions`, of which there is at least one. */
static Generation *generation_new(GArray *versions, guint64 writes)
{
    Generation *generation = g_new(Generation, 1);
    *generation = (Generation){.versions = versions, .writes = writes};
    g_autofree const ElementSet **sets = g_new(const ElementSet *, versions->len);
    for (guint i = 0; i < versions->len; i++)
        sets[i] = version_at(generation, i)->live;
    generation->index = set_index_new(sets, versions->len);
    update_bounds(generation);
    return generation;
}

static void move_live_versions(const Generation *generation, GArray *to)
{
    for (guint i = 0; i < generation->versions->len; i++) {
        if (version_at(generation, i)->live != NULL)
            g_array_append_vals(to, version_at(generation, i), 1);
        *version_at(generation, i) = (Version){0};
    }
}

/* Leaves both empty. */
static Generation *merged(const Generation *older, const Generation *newer)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Version));
    move_live_versions(older, all);
    move_live_versions(newer, all);
    g_array_sort(all, (GCompareFunc)version_compare_origins);
    GArray *versions = versions_new();
    for (guint i = 0; i < all->len; i++) {
        Version *version = &g_array_index(all, Version, i);
        Version *last = i > 0 ? &g_array_index(versions, Version, versions->len - 1) : NULL;
        if (last != NULL && version_compare_origins(last, version) == 0)
            version_absorb(last, version);
        else
            g_array_append_vals(versions, version, 1);
    }
    return generation_new(versions, older->writes + newer->writes);
}

static void merge_old_generations(const Account *account)
{
    GPtrArray *generations = account->generations;
    for (guint g = 0; generations->len > FEW_GENERATIONS && g + 1 + YOUNG_GENERATIONS < generations->len;) {
        Generation *older = generations->pdata[g];
        const Generation *newer = generations->pdata[g + 1];
        if (older->writes >= 2 * newer->writes || set_pool_failed(account->space->pool)) {
            g++;
            continue;
        }
        generations->pdata[g] = merged(older, newer);
        generation_free(older);
        g_ptr_array_remove_index(generations, g + 1);
        g -= g > 0;
    }
}

/* Takes `versions`. */
static void add_generation(const Account *account, GArray *versions)
{
    drop_dead_generations(account);
    if (versions->len == 0) {
        g_array_unref(versions);
        return;
    }
    g_ptr_array_add(account->generations, generation_new(versions, 1));
    merge_old_generations(account);
}

/* A version of a generation, and a written set that may meet it. */
typedef struct {
    guint position;
    const ElementSet *written;
} Hit;

typedef struct {
    const Generation *generation;
    GArray *hits;
} HitSearch;

static void note_hit(guint position, const ElementSet *near, G_GNUC_UNUSED const ElementSet *exact, gpointer data)
{
    const HitSearch *search = data;
    const ElementSet *live = version_at(search->generation, position)->live;
    if (live != NULL && hulls_may_meet(&live->hull, &near->hull))
        g_array_append_vals(search->hits, &(Hit){position, near}, 1);
}

static gint compare_hits(gconstpointer a, gconstpointer b)
{
    return (int)((const Hit *)a)->position - (int)((const Hit *)b)->position;
}

/* Each version loses the few parts that lie near it. False, doing nothing, if they are not few. */
static bool overwrite_nearby(Generation *generation, const GPtrArray *parts)
{
    enum { HITS_A_PART = 3 };
    if (set_index_is_crowded(generation->index))
        return false;
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    const guint most = HITS_A_PART * parts->len + generation->versions->len;
    for (guint i = 0; i < parts->len && hits->len <= most; i++)
        if (hulls_may_meet(&generation->bounds, &((const ElementSet *)parts->pdata[i])->hull))
            set_index_visit(generation->index, parts->pdata[i], note_hit, &(HitSearch){generation, hits});
    if (hits->len > most)
        return false;
    g_array_sort(hits, compare_hits);
    g_autoptr(GPtrArray) near = g_ptr_array_new();
    for (guint i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        g_ptr_array_add(near, (gpointer)hit->written);
        if (i + 1 < hits->len && hit[1].position == hit->position)
            continue;
        g_autoptr(ElementSet) written = set_union_of((const ElementSet *const *)near->pdata, near->len);
        overwrite_version(hit->position, written, NULL, generation);
        g_ptr_array_set_size(near, 0);
    }
    return true;
}

/* A version loses its parts as one set, which spares the shapes that lie between. */
static void overwrite_parts(const Account *account, const GPtrArray *parts)
{
    g_autoptr(ElementSet) all = NULL;
    for (guint g = 0; parts->len > 0 && g < account->generations->len; g++) {
        if (parts->len > 1 && overwrite_nearby(account->generations->pdata[g], parts))
            continue;
        all = all != NULL ? all : set_union_of((const ElementSet *const *)parts->pdata, parts->len);
        overwrite_in(account->generations->pdata[g], all);
    }
}

/* Boxes that continue one another are joined first. */
static void overwrite_all(const Account *account, const GPtrArray *written)
{
    g_autoptr(GPtrArray) parts = set_list_new(0);
    Box joined;
    bool any = false;
    for (guint rank = 0; account->generations->len > 0 && rank < written->len; rank++) {
        const ElementSet *set = written->pdata[rank];
        if (set == NULL)
            continue;
        guint position = 0;
        Generation *own = account->is_distributed ? find_own_version(account, set, (int)rank, &position) : NULL;
        if (own != NULL) {
            overwrite_version(position, set, NULL, own);
            continue;
        }
        if (set->affine != NULL) {
            overwrite(account, set);
            continue;
        }
        if (!set->is_box) {
            g_ptr_array_add(parts, set_ref(set));
            continue;
        }
        Box longer;
        const bool continues = any && plain_combination(SET_UNION, &joined, &set->hull, &longer) == PLAINLY_A_BOX;
        if (any && !continues)
            g_ptr_array_add(parts, set_of_boxes(account->space, &joined, 1));
        joined = continues ? longer : set->hull;
        any = true;
    }
    if (any)
        g_ptr_array_add(parts, set_of_boxes(account->space, &joined, 1));
    overwrite_parts(account, parts);
}

void account_write(Account *account, const GPtrArray *written, GPtrArray *snapshots, const Holder *holders, int line)
{
    overwrite_all(account, written);
    GArray *versions = versions_new();
    for (guint rank = 0; rank < written->len; rank++) {
        const ElementSet *set = written->pdata[rank];
        if (set == NULL)
            continue;
        Version version = {.live = set_ref(set),
                           .writer = (int)rank,
                           .in_array = holders == NULL || holders[rank].buffer == 0,
                           .line = line,
                           .snapshots = snapshots != NULL ? g_ptr_array_ref(snapshots) : NULL};
        if (!version.in_array)
            version_deliver(&version, set, holders[rank]);
        g_array_append_val(versions, version);
    }
    add_generation(account, versions);
}

void account_write_everywhere(Account *account, const ElementSet *written, int line)
{
    overwrite(account, written);
    GArray *versions = versions_new();
    const Version version = {.writer = EVERY_RANK, .in_array = true, .line = line};
    if (account->is_distributed && written != NULL) {
        g_array_append_val(versions, version);
        g_array_index(versions, Version, 0).live = set_ref(written);
    }
    add_generation(account, versions);
}
