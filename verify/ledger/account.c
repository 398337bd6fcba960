/* Versions are grouped by the phase that wrote them. A group is indexed once, and only shrinks after that. */
#include "verify/ledger/account.h"

#include "verify/sets/hull_index.h"

typedef struct {
    GArray *versions;
    HullIndex *index;
    Box bounds; /* of what is live */
    bool shrunk;
    bool has_clearing;
    Box clearing; /* holds nothing that is live */
} Generation;

struct Account {
    const SetSpace *space;
    GPtrArray *generations;
    GArray *found;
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
    hull_index_free(generation->index);
    g_free(generation);
}

Account *account_new(const SetSpace *space, const GPtrArray *owned)
{
    Account *account = g_new(Account, 1);
    *account = (Account){.space = space,
                         .generations = g_ptr_array_new_with_free_func(generation_free),
                         .found = g_array_new(FALSE, FALSE, sizeof(guint)),
                         .is_distributed = owned != NULL};
    if (owned != NULL)
        account_write(account, owned, NULL, NULL, 0);
    return account;
}

void account_free(Account *account)
{
    g_ptr_array_unref(account->generations);
    g_array_unref(account->found);
    g_free(account);
}

GPtrArray *set_list_new(int ranks)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)set_unref);
    g_ptr_array_set_size(list, ranks);
    return list;
}

static bool may_meet(const Generation *generation, const Box *hull)
{
    return !(generation->has_clearing && hull_within(hull, &generation->clearing)) &&
           hulls_may_meet(&generation->bounds, hull);
}

bool account_is_layered(const Account *account)
{
    enum { FEW_GENERATIONS = 8 };
    return account->generations->len > FEW_GENERATIONS;
}

void account_focus(const Account *account, const Box *hull)
{
    g_autoptr(ElementSet) area = set_of_boxes(account->space, hull, 1);
    for (guint g = 0; g < account->generations->len; g++) {
        Generation *generation = account->generations->pdata[g];
        bool is_clear = may_meet(generation, hull);
        for (guint i = 0; is_clear && i < generation->versions->len; i++) {
            g_autoptr(ElementSet) common = set_intersect(area, version_at(generation, i)->live);
            is_clear = common == NULL;
        }
        generation->has_clearing |= is_clear;
        if (is_clear)
            generation->clearing = *hull;
    }
}

static const GArray *candidates(const Account *account, const Generation *generation, const ElementSet *set)
{
    if (may_meet(generation, &set->hull))
        hull_index_search(generation->index, &set->hull, account->found);
    else
        account->found->len = 0;
    return account->found;
}

void account_visit(Account *account, const ElementSet *set, int writer, VersionVisitor visit, gpointer data)
{
    for (guint g = 0; set != NULL && g < account->generations->len; g++) {
        const Generation *generation = account->generations->pdata[g];
        const GArray *found = candidates(account, generation, set);
        for (guint i = 0; i < found->len; i++) {
            Version *version = version_at(generation, g_array_index(found, guint, i));
            const bool skipped = writer != NO_RANK && version_is_by(version, writer) && version->in_array;
            g_autoptr(ElementSet) part = skipped ? NULL : set_intersect(set, version->live);
            if (part != NULL)
                visit(version, part, data);
        }
    }
}

typedef struct {
    int rank;
    ElementSet *lacking;
} Lack;

static void add_lacking(Version *version, const ElementSet *part, gpointer data)
{
    Lack *lack = data;
    g_autoptr(ElementSet) lacking = version_lacking(version, part, array_of(lack->rank));
    set_grow(&lack->lacking, lacking);
}

ElementSet *account_lacking(Account *account, const ElementSet *set, int rank)
{
    Lack lack = {rank, NULL};
    account_visit(account, set, rank, add_lacking, &lack);
    return lack.lacking;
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

static void overwrite(const Account *account, const ElementSet *written)
{
    for (guint g = 0; written != NULL && g < account->generations->len; g++) {
        Generation *generation = account->generations->pdata[g];
        const GArray *found = candidates(account, generation, written);
        for (guint i = 0; i < found->len; i++) {
            Version *version = version_at(generation, g_array_index(found, guint, i));
            g_autoptr(ElementSet) before = version->live;
            version->live = set_subtract(before, written);
            generation->shrunk |= version->live != before;
            if (version->live == NULL)
                version_clear(version);
        }
    }
}

/* False if nothing is live. */
static bool update_bounds(Generation *generation)
{
    bool any = false;
    for (guint i = 0; i < generation->versions->len; i++) {
        const ElementSet *live = version_at(generation, i)->live;
        if (live == NULL)
            continue;
        if (!any)
            generation->bounds = live->hull;
        any = true;
        hull_enclose(&generation->bounds, &live->hull);
    }
    generation->shrunk = false;
    return any;
}

static void drop_dead_generations(const Account *account)
{
    for (guint g = account->generations->len; g-- > 0;) {
        Generation *generation = account->generations->pdata[g];
        if (generation->shrunk && !update_bounds(generation))
            g_ptr_array_remove_index(account->generations, g);
    }
}

static GArray *versions_new(void)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_array_set_clear_func(versions, version_clear);
    return versions;
}

static void add_generation(const Account *account, GArray *versions)
{
    Generation *generation = g_new0(Generation, 1);
    generation->versions = versions;
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint i = 0; i < versions->len; i++)
        g_ptr_array_add(hulls, &version_at(generation, i)->live->hull);
    generation->index = hull_index_new((const Box *const *)hulls->pdata, hulls->len);
    generation->shrunk = true;
    g_ptr_array_add(account->generations, generation);
    drop_dead_generations(account);
}

static void overwrite_box(const Account *account, const Box *box)
{
    g_autoptr(ElementSet) set = set_of_boxes(account->space, box, 1);
    overwrite(account, set);
}

/* Boxes that continue one another go as one, which spares the shapes that lie between. */
static void overwrite_all(const Account *account, const GPtrArray *written)
{
    Box joined;
    bool any = false;
    for (guint rank = 0; rank < written->len; rank++) {
        const ElementSet *set = written->pdata[rank];
        if (set == NULL || !set->is_box) {
            overwrite(account, set);
            continue;
        }
        Box longer;
        const bool continues = any && plain_combination(SET_UNION, &joined, &set->hull, &longer) == PLAINLY_A_BOX;
        if (any && !continues)
            overwrite_box(account, &joined);
        joined = continues ? longer : set->hull;
        any = true;
    }
    if (any)
        overwrite_box(account, &joined);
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
