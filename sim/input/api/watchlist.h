/* Which of a rank's arrays are watched, and when: those that are still there, while a construct shares out work. */
#pragma once

#include "model/events/events.h"

typedef struct Watchlist Watchlist;

/* `stack_top` lies above every frame of the program. */
Watchlist *watchlist_new(int rank, const void *stack_top);
void watchlist_free(Watchlist *list);

/* For the rank's own events. */
void watchlist_follow(Watchlist *list, const Event *event);

/* When the program calls the runtime, this announces what it has changed; when the call returns, the next goes on. */
void watchlist_pause(Watchlist *list, const Events *events);
void watchlist_resume(Watchlist *list);

/* That memory no longer holds the arrays that it did. */
void watchlist_release(Watchlist *list, const void *start, size_t size);
