/* What a launcher offers the ranks that it starts, beyond MPI. */
#pragma once

typedef struct {
    double (*now)(void);
    void (*compute)(double flops);
    double (*speed)(void); /* flops a second */

    /* Returns once every rank has called it, without any traffic that could disturb ranks still at work. */
    void (*meet)(void);

    /* 2 GiB of addresses for messages without values; NULL unless asked for. */
    char *nowhere;
} Host;
