/* In the C library's list, one rank's exit would run the handlers of all. */
#include "sim/input/api/private/private.h"

#include <stdlib.h>

typedef struct Handler {
    void (*run)(void);
    struct Handler *earlier;
} Handler;

static Handler *latest;

PRIVATE int atexit(void (*run)(void))
{
    Handler *handler = malloc(sizeof *handler);
    if (handler == NULL)
        return -1;
    *handler = (Handler){.run = run, .earlier = latest};
    latest = handler;
    return 0;
}

/* This is linked last, and so runs before the program's own destructors. */
__attribute__((destructor)) static void run_handlers(void)
{
    while (latest != NULL) {
        const Handler handler = *latest;
        free(latest);
        latest = handler.earlier;
        handler.run();
    }
}
