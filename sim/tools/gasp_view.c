#include "sim/tools/gasp_view.h"

#include "sim/tools/gasp_tool.h"

/* User events: one for each kind of construct, and these. */
enum { USER_WORK = CONSTRUCT_KIND_COUNT, USER_HANDOVER, USER_INSPECTOR, USER_COUNT };

typedef struct {
    unsigned tag;
    GaspPlace place;
} OpenConstruct;

typedef struct {
    const Listing *listing;
    int rank;
    const GaspTool *tool;
    gasp_context_t context;
    unsigned user_tags[USER_COUNT];
    GaspPlace place;
    GArray *constructs; /* OpenConstruct; NULL until the rank has started */
    guint allocated;    /* variables below this id */
    size_t exchanges;
    bool is_scattering;
    Event open; /* the work or the wait that the next event ends, or another kind */
    Collective collective;
} Reporter;

struct GaspView {
    int ranks;
    Reporter reporters[];
};

#define NOTIFY(reporter, tag, type, ...)                                                                     \
    (reporter)->tool->notify((reporter)->context, tag, type, (reporter)->place.file, (reporter)->place.line, \
                             (reporter)->place.column, ##__VA_ARGS__)

/* For what takes no time. Arguments that only the end should have do no harm at the start. */
#define NOTIFY_BOTH(reporter, tag, ...)                 \
    do {                                                \
        NOTIFY(reporter, tag, GASP_START, __VA_ARGS__); \
        NOTIFY(reporter, tag, GASP_END, __VA_ARGS__);   \
    } while (0)

GaspView *gasp_view_new(const Listing *listing)
{
    GaspView *view = g_malloc0(sizeof(GaspView) + (size_t)listing->ranks * sizeof(Reporter));
    view->ranks = listing->ranks;
    for (int rank = 0; rank < view->ranks; rank++)
        view->reporters[rank] = (Reporter){.listing = listing, .rank = rank};
    return view;
}

static void start(Reporter *reporter)
{
    static const char *const others[] = {"work", "handover", "inspector"};
    reporter->constructs = g_array_new(FALSE, FALSE, sizeof(OpenConstruct));
    for (int user = 0; user < USER_COUNT; user++)
        if (user != CONSTRUCT_SERIAL)
            reporter->user_tags[user] = reporter->tool->create_event(
                reporter->context, user < USER_WORK ? construct_names[user] : others[user - USER_WORK], "");
}

static regsim_pts_t pointer_to(const Reporter *reporter, guint array, int rank, int64_t offset)
{
    return (regsim_pts_t){listing_array(reporter->listing, array)->name, rank, offset};
}

/* Each is placed at its declaration. */
static void notify_of_arrays(Reporter *reporter, unsigned tag, guint first, guint end)
{
    const GaspPlace place = reporter->place;
    for (guint id = first; id < end; id++) {
        const ListedArray *listed = listing_array(reporter->listing, id);
        if (listed->layout.bounds.dims == 0 || !listed->is_shared)
            continue;
        const regsim_pts_t array = pointer_to(reporter, id, reporter->rank, 0);
        reporter->place = gasp_tool_place(listed->span);
        if (tag == GASP_UPC_FREE)
            NOTIFY_BOTH(reporter, tag, &array);
        else
            NOTIFY_BOTH(reporter, tag, (size_t)1, layout_bytes(&listed->layout), &array);
    }
    reporter->place = place;
}

static void allocate_below(Reporter *reporter, guint end)
{
    notify_of_arrays(reporter, GASP_UPC_ALL_ALLOC, reporter->allocated, end);
    reporter->allocated = MAX(reporter->allocated, end);
}

static void notify_of_buffer(const Reporter *reporter, const BufferEvent *buffer)
{
    const regsim_pts_t temporary = {NULL, reporter->rank, buffer->id};
    if (buffer->is_new)
        NOTIFY_BOTH(reporter, GASP_UPC_ALLOC, buffer->bytes, &temporary);
    else
        NOTIFY_BOTH(reporter, GASP_UPC_FREE, &temporary);
}

/* An exchange has one message from each peer, or if it is a scatter one to each. */
static gasp_upc_nb_handle_t handle_for(const Reporter *reporter, int peer)
{
    return GSIZE_TO_POINTER(reporter->exchanges * (size_t)reporter->listing->ranks + (size_t)peer + 1);
}

/* Only the end that chose the elements speaks of a message, so that the bytes add up. */
static void notify_of_message(Reporter *reporter, const MessageEvent *message, bool is_sent)
{
    reporter->is_scattering = message->is_scatter;
    const Piece *first = message->pieces;
    const int64_t offset =
        first->offsets != NULL
            ? g_array_index(first->offsets, int64_t, 0)
            : layout_corner_offset(&listing_array(reporter->listing, first->array)->layout, &first->box, false);
    const regsim_pts_t remote = pointer_to(reporter, first->array, message->peer, offset);
    gasp_upc_nb_handle_t handle = handle_for(reporter, message->peer);
    if (is_sent && message->is_scatter)
        NOTIFY_BOTH(reporter, GASP_BUPC_NB_MEMPUT_INIT, &remote, message->data, message->bytes, handle);
    if (!is_sent && !message->is_scatter)
        NOTIFY_BOTH(reporter, GASP_BUPC_NB_MEMGET_INIT, message->data, &remote, message->bytes, handle);
}

static void notify_of_reduction(const Reporter *reporter, gasp_evttype_t type)
{
#define UPC_TYPE(id, name, T, family, wide, code, letters) GASP_UPC_REDUCTION_##letters,
    static const gasp_upc_reduction_t types[] = {ELEMENT_TYPES(UPC_TYPE)};
    static const int operators[] = {
        [REDUCE_SUM] = REGSIM_OP_ADD,     [REDUCE_PRODUCT] = REGSIM_OP_MULT, [REDUCE_MIN] = REGSIM_OP_MIN,
        [REDUCE_MAX] = REGSIM_OP_MAX,     [REDUCE_BIT_AND] = REGSIM_OP_AND,  [REDUCE_BIT_OR] = REGSIM_OP_OR,
        [REDUCE_BIT_XOR] = REGSIM_OP_XOR, [REDUCE_AND] = REGSIM_OP_LOGAND,   [REDUCE_OR] = REGSIM_OP_LOGOR};
    const Collective *reduction = &reporter->collective;
    const regsim_pts_t own = pointer_to(reporter, reporter->open.wait.array, reporter->rank, reduction->offset);
    /* UPC has no complex types, so each part counts as an element. */
    const ElementInfo *element = element_info(reduction->type);
    const size_t elements = reduction->bytes / element->size * (element->family == FAMILY_COMPLEX ? 2 : 1);
    NOTIFY(reporter, GASP_UPC_ALL_REDUCE, type, &own, &own, operators[reduction->op], elements, elements, NULL,
           REGSIM_COLLECTIVE_FLAGS, types[reduction->type]);
}

/* Its messages are gets like any others, which complete within it. */
static void notify_of_broadcast(const Reporter *reporter, gasp_evttype_t type)
{
    const Collective *broadcast = &reporter->collective;
    const regsim_pts_t own = pointer_to(reporter, reporter->open.wait.array, reporter->rank, broadcast->offset);
    const regsim_pts_t source = {own.array, broadcast->root, own.offset};
    if (type == GASP_END && reporter->rank != broadcast->root)
        NOTIFY_BOTH(reporter, GASP_UPC_NB_SYNC, handle_for(reporter, broadcast->root));
    NOTIFY(reporter, GASP_UPC_ALL_BROADCAST, type, &own, &source, broadcast->bytes, REGSIM_COLLECTIVE_FLAGS);
}

static void notify_of_wait(const Reporter *reporter, gasp_evttype_t type)
{
    const WaitEvent *wait = &reporter->open.wait;
    switch (wait->kind) {
    case WAIT_IN_BARRIER:
        if (type == GASP_START)
            NOTIFY_BOTH(reporter, GASP_UPC_NOTIFY, 0, 0);
        NOTIFY(reporter, GASP_UPC_WAIT, type, 0, 0);
        break;
    case WAIT_IN_REDUCTION:
        notify_of_reduction(reporter, type);
        break;
    case WAIT_IN_BROADCAST:
        notify_of_broadcast(reporter, type);
        break;
    case WAIT_IN_INSPECTOR:
        NOTIFY(reporter, reporter->user_tags[USER_INSPECTOR], type);
        break;
    case WAIT_FOR_MESSAGE:
    case WAIT_FOR_RECEIVER:
        if (wait->kind == (reporter->is_scattering ? WAIT_FOR_RECEIVER : WAIT_FOR_MESSAGE))
            NOTIFY(reporter, GASP_UPC_NB_SYNC, type, handle_for(reporter, wait->peer));
        else
            NOTIFY(reporter, reporter->user_tags[USER_HANDOVER], type);
        break;
    }
}

static void notify_of_open(const Reporter *reporter, gasp_evttype_t type)
{
    if (reporter->open.kind == EVENT_WORK)
        NOTIFY(reporter, reporter->user_tags[USER_WORK], type);
    else if (reporter->open.kind == EVENT_WAIT)
        notify_of_wait(reporter, type);
}

static void begin_construct(Reporter *reporter, ConstructKind kind)
{
    const OpenConstruct construct = {kind != CONSTRUCT_SERIAL ? reporter->user_tags[kind] : 0, reporter->place};
    g_array_append_val(reporter->constructs, construct);
    if (construct.tag != 0)
        NOTIFY(reporter, construct.tag, GASP_START);
}

/* It ends at the place where it began. */
static void end_construct(Reporter *reporter)
{
    const OpenConstruct construct = g_array_index(reporter->constructs, OpenConstruct, reporter->constructs->len - 1);
    g_array_set_size(reporter->constructs, reporter->constructs->len - 1);
    if (construct.tag != 0)
        reporter->tool->notify(reporter->context, construct.tag, GASP_END, construct.place.file, construct.place.line,
                               construct.place.column);
}

static void finish(Reporter *reporter)
{
    notify_of_arrays(reporter, GASP_UPC_FREE, 0, reporter->allocated);
    NOTIFY_BOTH(reporter, GASP_UPC_COLLECTIVE_EXIT, 0);
    gasp_tool_retire(reporter->rank);
}

static void move_to(Reporter *reporter, const Site *site)
{
    if (site != NULL)
        reporter->place = gasp_tool_place(site->span);
}

static void translate(Reporter *reporter, const Event *event)
{
    switch (event->kind) {
    case EVENT_RUNTIME:
        /* A compiled program's arrays come one by one. */
        allocate_below(reporter, reporter->listing->is_compiled ? 0 : reporter->listing->arrays->len);
        break;
    case EVENT_ARRAY:
        allocate_below(reporter, event->array.array + 1);
        break;
    case EVENT_BUFFER_RESET:
        notify_of_buffer(reporter, &event->buffer);
        break;
    case EVENT_PHASE_BEGIN:
    case EVENT_WORK:
        move_to(reporter, event->site);
        break;
    case EVENT_CONSTRUCT_BEGIN:
        move_to(reporter, event->site);
        begin_construct(reporter, event->construct.kind);
        break;
    case EVENT_CONSTRUCT_END:
        end_construct(reporter);
        break;
    case EVENT_POST:
    case EVENT_SEND:
        notify_of_message(reporter, &event->message, event->kind == EVENT_SEND);
        break;
    case EVENT_WAIT:
        reporter->collective = event->wait.collective != NULL ? *event->wait.collective : (Collective){0};
        break;
    case EVENT_EXCHANGE_END:
        reporter->exchanges++;
        break;
    case EVENT_FINISH:
        finish(reporter);
        break;
    case EVENT_RECEIVE:
    case EVENT_LOCAL_COPY:
    case EVENT_MERGE:
    case EVENT_MAY_WRITE:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_REDUCTION_END:
    case EVENT_BARRIER:
    case EVENT_INSPECTION:
    case EVENT_NEED:
    case EVENT_LANDING:
    case EVENT_ITERATION:
    case EVENT_ACCESS:
    case EVENT_PRINT:
    case EVENT_WORK_END:
    case EVENT_ABSENCE:
    case EVENT_TOUCH:
    case EVENT_COMMIT:
    case EVENT_SHARE:
        break;
    }
}

void gasp_view_listen(const Event *event, void *view)
{
    Reporter *reporter = &((GaspView *)view)->reporters[event->rank];
    reporter->tool = gasp_tool_for(event->rank, &reporter->context);
    if (reporter->tool == NULL)
        return;
    if (reporter->constructs == NULL)
        start(reporter);
    notify_of_open(reporter, GASP_END);
    translate(reporter, event);
    reporter->open = *event;
    notify_of_open(reporter, GASP_START);
}

void gasp_view_close(GaspView *view)
{
    for (Reporter *reporter = view->reporters; reporter < view->reporters + view->ranks; reporter++) {
        if (reporter->constructs != NULL && gasp_tool_for(reporter->rank, &reporter->context) != NULL) {
            notify_of_open(reporter, GASP_END);
            while (reporter->constructs->len > 0)
                end_construct(reporter);
            NOTIFY(reporter, GASP_UPC_NONCOLLECTIVE_EXIT, GASP_ATOMIC, 1);
        }
        g_clear_pointer(&reporter->constructs, g_array_unref);
    }
    g_free(view);
}
