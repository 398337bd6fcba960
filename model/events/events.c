#include "model/events/events.h"

typedef struct {
    EventListener listener;
    void *data;
} Subscription;

struct Events {
    GArray *subscriptions;
};

Events *events_new(void)
{
    Events *events = g_new(Events, 1);
    events->subscriptions = g_array_new(FALSE, FALSE, sizeof(Subscription));
    return events;
}

void events_free(Events *events)
{
    g_array_unref(events->subscriptions);
    g_free(events);
}

void events_listen(Events *events, EventListener listener, void *data)
{
    const Subscription subscription = {listener, data};
    g_array_append_val(events->subscriptions, subscription);
}

void events_announce(const Events *events, const Event *event)
{
    for (guint i = 0; i < events->subscriptions->len; i++) {
        const Subscription *subscription = &g_array_index(events->subscriptions, Subscription, i);
        subscription->listener(event, subscription->data);
    }
}
