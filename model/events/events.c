#include "model/events/events.h"

const char *const construct_names[CONSTRUCT_KIND_COUNT] = {"serial",       "parallel", "master",
                                                           "parallel for", "forall",   "schedule"};

typedef struct {
    EventListener listener;
    void *data;
} Subscription;

struct Events {
    GArray *all, *in_detail; /* Subscription */
};

Events *events_new(void)
{
    Events *events = g_new(Events, 1);
    *events =
        (Events){g_array_new(FALSE, FALSE, sizeof(Subscription)), g_array_new(FALSE, FALSE, sizeof(Subscription))};
    return events;
}

void events_free(Events *events)
{
    g_array_unref(events->all);
    g_array_unref(events->in_detail);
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

bool events_want_details(const Events *events)
{
    return events->in_detail->len > 0;
}

void events_announce(const Events *events, const Event *event)
{
    const GArray *subscriptions = event->kind > EVENT_FINISH ? events->in_detail : events->all;
    for (guint i = 0; i < subscriptions->len; i++) {
        const Subscription *subscription = &g_array_index(subscriptions, Subscription, i);
        subscription->listener(event, subscription->data);
    }
}
