#include "model/events/events.h"

const char *const construct_names[CONSTRUCT_KIND_COUNT] = {"serial",       "parallel", "master",
                                                           "parallel for", "forall",   "schedule"};

typedef struct {
    EventListener listener;
    void *data;
} Subscription;

struct Events {
    GArray *all, *in_detail, *tracing; /* Subscription */
};

Events *events_new(void)
{
    Events *events = g_new(Events, 1);
    *events = (Events){g_array_new(FALSE, FALSE, sizeof(Subscription)), g_array_new(FALSE, FALSE, sizeof(Subscription)),
                       g_array_new(FALSE, FALSE, sizeof(Subscription))};
    return events;
}

void events_free(Events *events)
{
    g_array_unref(events->all);
    g_array_unref(events->in_detail);
    g_array_unref(events->tracing);
    g_free(events);
}

void events_listen(Events *events, EventListener listener, void *data)
{
    const Subscription subscription = {listener, data};
    g_array_append_val(events->all, subscription);
}

void events_listen_in_detail(Events *events, EventListener listener, void *data)
{
    const Subscription subscription = {listener, data};
    g_array_append_val(events->all, subscription);
    g_array_append_val(events->in_detail, subscription);
}

void events_listen_with_traces(Events *events, EventListener listener, void *data)
{
    const Subscription subscription = {listener, data};
    g_array_append_val(events->all, subscription);
    g_array_append_val(events->tracing, subscription);
}

bool events_want_details(const Events *events)
{
    return events->in_detail->len > 0;
}

static const GArray *audience_of(const Events *events, const Event *event)
{
    switch (event->kind) {
    case EVENT_RUNTIME:
    case EVENT_CONSTRUCT_BEGIN:
    case EVENT_CONSTRUCT_END:
    case EVENT_SHARE:
    case EVENT_POST:
        return events->in_detail;
    case EVENT_ITERATION:
    case EVENT_ACCESS:
        return events->tracing;
    case EVENT_SEND:
    case EVENT_RECEIVE:
    case EVENT_LOCAL_COPY:
    case EVENT_MERGE:
    case EVENT_EXCHANGE_END:
    case EVENT_WAIT:
    case EVENT_MAY_WRITE:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_REDUCTION_END:
    case EVENT_BARRIER:
    case EVENT_INSPECTION:
    case EVENT_BUFFER_RESET:
    case EVENT_PHASE_BEGIN:
    case EVENT_NEED:
    case EVENT_LANDING:
    case EVENT_WORK:
    case EVENT_PRINT:
    case EVENT_WORK_END:
    case EVENT_ABSENCE:
    case EVENT_ARRAY:
    case EVENT_TOUCH:
    case EVENT_COMMIT:
    case EVENT_FINISH:
        break;
    }
    return events->all;
}

void events_announce(const Events *events, const Event *event)
{
    const GArray *subscriptions = audience_of(events, event);
    for (guint i = 0; i < subscriptions->len; i++) {
        const Subscription *subscription = &g_array_index(subscriptions, Subscription, i);
        subscription->listener(event, subscription->data);
    }
}
