/*
 * The cheapest way that will do: a few integer operations if the relation takes boxes to boxes; else elimination in
 * integers; else going through the instances if they are few; else isl, within its allowance; and else going through
 * them after all.
 */
#include "verify/sets/set_image.h"

#include "model/support/digest.h"

#include "model/polyhedra/integer_relation.h"
#include "verify/sets/box_relation.h"
#include "verify/sets/set_pool.h"

/* What has been learnt about a relation. */
typedef struct {
    GArray *parts; /* BoxRelation; NULL unless they make it up */
    bool is_copied;
    IntegerRelation *in_integers; /* NULL until then, or if it can't be */
    int calls_to_isl;
    double shortfall;
} RelationForm;

/* Having isl find a box relation that its constraints don't show costs about as much as this many images. */
enum { CALLS_BEFORE_GUESSING = 4 };

enum { BYTES_IN_INTEGERS = 4096 };

static void form_clear(gpointer data)
{
    RelationForm *form = data;
    g_clear_pointer(&form->parts, g_array_unref);
    g_clear_pointer(&form->in_integers, integer_relation_free);
}

static void form_unref(gpointer form)
{
    g_rc_box_release_full(form, form_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RelationForm, form_unref)

static GArray *read_parts(__isl_keep isl_map *relation)
{
    g_autoptr(isl_basic_map_list) list = isl_map_get_basic_map_list(relation);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(BoxRelation));
    for (int i = 0; i < isl_basic_map_list_size(list); i++) {
        BoxRelation part = {0};
        if (!box_relation_read(isl_basic_map_list_get_at(list, i), &part))
            return NULL;
        g_array_append_val(parts, part);
    }
    return list != NULL ? g_steal_pointer(&parts) : NULL;
}

static RelationForm *form_of(SetPool *pool, const ImageSource *source)
{
    const guint64 key[] = {KEY_RELATION, source->owner, source->number};
    RelationForm *form = memo_find(pool->memo, key, sizeof key);
    if (form == NULL) {
        form = g_rc_box_new0(RelationForm);
        isl_ctx_reset_operations(pool->isl);
        form->parts = source->relation != NULL ? read_parts(source->relation) : NULL;
        memo_store(pool->memo, key, sizeof key, form, form_unref,
                   sizeof *form + (form->parts != NULL ? form->parts->len * sizeof(BoxRelation) : BYTES_IN_INTEGERS));
    }
    return g_rc_box_acquire(form);
}

static void guess_form(SetPool *pool, const ImageSource *source, RelationForm *form)
{
    if (form->parts != NULL || isl_map_n_basic_map(source->relation) != 1)
        return;
    BoxRelation whole;
    const Allowance allowance = allowance_open(pool->isl, 1e5);
    const bool is_box = box_relation_guess(source->relation, &whole);
    if (allowance_close(allowance) && is_box)
        form->parts = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(BoxRelation)), whole);
}

/* False if some part of the image is not plain. */
static bool plain_image(const SetSpace *space, const GArray *parts, const Share *share, ElementSet **image)
{
    g_autoptr(ElementSet) all = NULL;
    for (guint i = 0; i < parts->len; i++) {
        CombProduct product;
        const Plainness plainness = box_relation_image(&g_array_index(parts, BoxRelation, i), share, &product);
        if (plainness == NOT_PLAIN)
            return false;
        g_autoptr(ElementSet) blocks = plainness == PLAINLY_A_BOX ? set_of_combs(space, product.blocks) : NULL;
        g_autoptr(ElementSet) windows =
            blocks != NULL && product.has_gaps ? set_of_combs(space, product.windows) : NULL;
        g_autoptr(ElementSet) part =
            blocks != NULL && product.has_gaps ? set_intersect(blocks, windows) : set_ref(blocks);
        set_grow(&all, part);
    }
    *image = g_steal_pointer(&all);
    return true;
}

typedef struct {
    const SetSpace *space;
    GArray *runs;
} RunList;

static void list_touched(G_GNUC_UNUSED const int64_t *counters, const Box *touched, gpointer data)
{
    const RunList *list = data;
    const Layout *layout = &list->space->layout;
    Box inside;
    if (plain_combination(SET_INTERSECT, touched, &layout->bounds, &inside) == PLAINLY_A_BOX &&
        !runs_add_box(list->runs, layout, &inside))
        set_give_up(list->space);
}

static ElementSet *listed_image(const SetSpace *space, const ImageSource *source, const Share *share)
{
    GArray *runs = runs_new();
    source->enumerate(source->data, source->number, share, list_touched, &(RunList){space, runs});
    return set_of_runs(space, runs);
}

static ElementSet *intricate_image(const SetSpace *space, const ImageSource *source, RelationForm *form,
                                   const Share *share)
{
    const double cost = source->cost(source->data, source->number, share);
    if (source->relation != NULL && !allowance_is_futile(cost, form->shortfall)) {
        isl_ctx *isl = space->pool->isl;
        const Allowance allowance = allowance_open_on(source->relation, cost);
        g_autoptr(ElementSet) image = NULL;
        const bool is_found = set_from_isl(
            space, isl_set_apply(set_from_share(isl, share), isl_map_copy(source->relation)), cost, &image);
        if (allowance_close(allowance) && is_found) {
            if (++form->calls_to_isl == CALLS_BEFORE_GUESSING)
                guess_form(space->pool, source, form);
            return g_steal_pointer(&image);
        }
        form->shortfall = cost;
    }
    return isfinite(cost) ? listed_image(space, source, share) : set_give_up(space);
}

/* The planner eliminates in the same way, so a reference's images 1, 2, 4, 8 and so on are found without that too. */
static bool is_due_for_comparison(SetPool *pool, const ImageSource *source)
{
    const guint64 key[] = {KEY_ELIMINATIONS, (guintptr)source->reference};
    guint64 *count = memo_find(pool->memo, key, sizeof key);
    if (count == NULL)
        memo_store(pool->memo, key, sizeof key, count = g_new0(guint64, 1), g_free, sizeof *count);
    ++*count;
    return (*count & (*count - 1)) == 0;
}

static bool append_eliminated(const SetSpace *space, const ImageSource *source, RelationForm *form, const Share *share,
                              GArray *boxes)
{
    if (!form->is_copied && source->relation != NULL)
        form->in_integers = integer_relation_new(source->relation);
    form->is_copied = true;
    return form->in_integers != NULL &&
           integer_relation_image(form->in_integers, NULL, share, &space->layout.bounds, boxes);
}

static ElementSet *compared_image(const SetSpace *space, const ImageSource *source, RelationForm *form,
                                  const Share *share, const GArray *boxes)
{
    g_autoptr(ElementSet) image = set_of_boxes(space, (const Box *)boxes->data, boxes->len);
    if (!is_due_for_comparison(space->pool, source))
        return g_steal_pointer(&image);
    g_autoptr(ElementSet) second = intricate_image(space, source, form, share);
    g_autoptr(ElementSet) missing = set_subtract(second, image);
    g_autoptr(ElementSet) surplus = set_subtract(image, second);
    return missing == NULL && surplus == NULL ? g_steal_pointer(&image) : set_give_up(space);
}

static ElementSet *image_of_share(const SetSpace *space, const ImageSource *source, RelationForm *form,
                                  const Share *share)
{
    ElementSet *set = NULL;
    if (form->parts != NULL && plain_image(space, form->parts, share, &set))
        return set;
    struct {
        guint64 kind, owner, number;
        Slice slice[BOX_MAX_DIMS];
    } key = {KEY_IMAGE, source->owner, source->number, {{0}}};
    const size_t size = 3 * sizeof(guint64) + (size_t)share->dims * sizeof(Slice);
    memcpy(key.slice, share->slice, (size_t)share->dims * sizeof(Slice));
    if (set_recall(space->pool, &key, size, &set))
        return set;
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    const bool is_eliminated = append_eliminated(space, source, form, share, boxes);
    set =
        is_eliminated ? compared_image(space, source, form, share, boxes) : intricate_image(space, source, form, share);
    /* One box or none is found again about as soon as it is looked up. */
    return is_eliminated && boxes->len <= 1 ? set : set_remember(space->pool, &key, size, set);
}

ElementSet *set_of_image(const SetSpace *space, const ImageSource *source, Portion portion)
{
    if (portion.count == 0)
        return NULL;
    g_autoptr(RelationForm) form = form_of(space->pool, source);
    if (portion.count == 1)
        return image_of_share(space, source, form, portion.shares);
    /* On a mesh, most loops and arrays have the same many shares and the same subscripts. */
    const guint64 relation = form->parts != NULL
                                 ? digest_bytes(0, form->parts->data, form->parts->len * sizeof(BoxRelation))
                                 : digest_bytes(source->owner, &source->number, sizeof source->number);
    const guint64 key[] = {KEY_IMAGE_OF_SHARES, space->id, relation, form->parts != NULL ? 0 : source->owner,
                           digest_portion(0, portion)};
    ElementSet *known = NULL;
    if (set_recall(space->pool, key, sizeof key, &known))
        return known;
    g_autoptr(GPtrArray) images = g_ptr_array_new_full(portion.count, (GDestroyNotify)set_unref);
    for (guint i = 0; i < portion.count; i++)
        g_ptr_array_add(images, image_of_share(space, source, form, &portion.shares[i]));
    return set_remember(space->pool, key, sizeof key,
                        set_union_of((const ElementSet *const *)images->pdata, images->len));
}
