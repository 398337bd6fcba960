#include "sim/input/api/watchlist.h"

#include "sim/input/api/watch.h"

typedef struct {
    guint id;
    char *base;
    Layout layout;
    ElementType type;
    bool is_on_stack;
    guint depth;         /* of the outermost open construct that has named it */
    ArrayUse use;        /* ARRAY_NAMED unless it has a region to write */
    int64_t first, last; /* in storage, around that region */
    Watch *watch;        /* or NULL */
} Watched;

struct Watchlist {
    int rank;
    const char *stack_top;
    GPtrArray *arrays;
    GByteArray *shares_work; /* for each open construct */
    bool runtime_wrote;
};

static void stop_watching(Watched *array)
{
    g_clear_pointer(&array->watch, watch_free);
}

static void watched_free(gpointer array)
{
    stop_watching(array);
    g_free(array);
}

Watchlist *watchlist_new(int rank, const void *stack_top)
{
    Watchlist *list = g_new(Watchlist, 1);
    *list = (Watchlist){rank, stack_top, g_ptr_array_new_with_free_func(watched_free), g_byte_array_new(), false};
    return list;
}

void watchlist_free(Watchlist *list)
{
    g_ptr_array_unref(list->arrays);
    g_byte_array_unref(list->shares_work);
    g_free(list);
}

static Watched *find(const Watchlist *list, guint id)
{
    for (guint i = 0; i < list->arrays->len; i++)
        if (((Watched *)list->arrays->pdata[i])->id == id)
            return list->arrays->pdata[i];
    return NULL;
}

void watchlist_release(Watchlist *list, const void *start, size_t size)
{
    for (guint i = list->arrays->len; i-- > 0;) {
        const Watched *array = list->arrays->pdata[i];
        if (array->base < (const char *)start + size &&
            (const char *)start < array->base + layout_bytes(&array->layout))
            g_ptr_array_remove_index(list->arrays, i);
    }
}

static Watched *add(Watchlist *list, const ArrayEvent *named)
{
    g_ptr_array_remove(list->arrays, find(list, named->array));
    watchlist_release(list, named->base, layout_bytes(named->layout));
    const char *base = named->base;
    const Watched array = {.id = named->array,
                           .base = named->base,
                           .layout = *named->layout,
                           .type = named->type,
                           .is_on_stack = base > (const char *)__builtin_frame_address(0) && base < list->stack_top,
                           .depth = list->shares_work->len};
    g_ptr_array_add(list->arrays, g_memdup2(&array, sizeof array));
    return list->arrays->pdata[list->arrays->len - 1];
}

static void follow_use(Watchlist *list, const ArrayEvent *named)
{
    Watched *array = find(list, named->array);
    array = array != NULL && array->base == named->base ? array : add(list, named);
    if (named->use == ARRAY_ARRIVES || named->use == ARRAY_REDUCTION)
        stop_watching(array);
    if (named->use == ARRAY_NAMED || named->use == ARRAY_ARRIVES)
        return;
    array->use = named->use;
    array->first = 0;
    array->last = -1;
    if (named->box == NULL)
        return;
    Point corner = box_first_point(named->box);
    array->first = layout_offset(&array->layout, &corner);
    for (int d = 0; d < named->box->dims; d++)
        corner.at[d] = named->box->range[d].hi;
    array->last = layout_offset(&array->layout, &corner);
}

/* An array on the stack may be gone once the construct that named it has ended. */
static void follow_construct(const Watchlist *list, const Event *event)
{
    if (event->kind == EVENT_CONSTRUCT_BEGIN)
        g_byte_array_append(list->shares_work, &(guint8){event->construct.kind != CONSTRUCT_PARALLEL}, 1);
    else
        g_byte_array_set_size(list->shares_work, list->shares_work->len - 1);
    for (guint i = list->arrays->len; i-- > 0;) {
        Watched *array = list->arrays->pdata[i];
        stop_watching(array);
        if (array->is_on_stack && array->depth > list->shares_work->len)
            g_ptr_array_remove_index(list->arrays, i);
    }
}

void watchlist_follow(Watchlist *list, const Event *event)
{
    const EventKind kind = event->kind;
    Watched *committed = kind == EVENT_COMMIT ? find(list, event->region.array) : NULL;
    if (committed != NULL)
        committed->use = ARRAY_NAMED;
    if (kind == EVENT_ARRAY && event->array.layout->bounds.dims > 0)
        follow_use(list, &event->array);
    if (kind == EVENT_CONSTRUCT_BEGIN || kind == EVENT_CONSTRUCT_END)
        follow_construct(list, event);
    if (kind == EVENT_FINISH)
        g_ptr_array_set_size(list->arrays, 0);
    list->runtime_wrote |= kind == EVENT_RECEIVE || kind == EVENT_REDUCTION_END;
}

void watchlist_pause(Watchlist *list, const Events *events)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = list->arrays->len; i-- > 0;) {
        const Watched *array = list->arrays->pdata[i];
        if (array->is_on_stack && array->base < (const char *)__builtin_frame_address(0))
            g_ptr_array_remove_index(list->arrays, i);
    }
    for (guint i = 0; i < list->arrays->len; i++) {
        const Watched *array = list->arrays->pdata[i];
        if (array->watch != NULL)
            watch_collect(array->watch, ends);
        if (ends->len > 0)
            events_announce(events, &(Event){EVENT_TOUCH, list->rank,
                                             .touch = {.array = array->id,
                                                       .role = TOUCH_WRITTEN,
                                                       .ends = (const int64_t *)ends->data,
                                                       .runs = ends->len / 2,
                                                       .must_be_declared = watch_protects(array->watch)}});
        g_array_set_size(ends, 0);
    }
}

/* Where all ranks run the same code, a write needs no declaration. */
void watchlist_resume(Watchlist *list)
{
    const guint depth = list->shares_work->len;
    const bool shares_work = depth > 0 && list->shares_work->data[depth - 1] != 0;
    for (guint i = 0; i < list->arrays->len; i++) {
        Watched *array = list->arrays->pdata[i];
        const bool protects = shares_work || array->use == ARRAY_SEND || array->use == ARRAY_INTERLACED_SEND;
        const bool is_wanted = protects || array->use == ARRAY_REPLICATED_SEND;
        if (array->watch != NULL && (!is_wanted || watch_protects(array->watch) != protects))
            stop_watching(array);
        if (array->watch != NULL && list->runtime_wrote)
            watch_forget_changes(array->watch);
        if (array->watch == NULL && is_wanted)
            array->watch = watch_new(array->base, box_volume(&array->layout.bounds), array->type, protects);
        if (array->watch != NULL && array->use != ARRAY_NAMED && array->first <= array->last)
            watch_open(array->watch, array->first, array->last);
    }
    list->runtime_wrote = false;
}
