/* Uses what the C library keeps between calls, while other ranks do the same. The last rank prints what it got. */
#include <mpi.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <step_api.h>
#include <string.h>
#include <time.h>

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,cert-msc24-c,cert-msc33-c): these are the subject

static STEP_ARG rank, ranks;

/* The other ranks have their turn here, and not in a call of the STEP API. */
static void show(const char *text)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1)
        printf("%s|", text);
}

static void show_number(double number)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.10g", number);
    show(text);
}

static void draw_numbers(void)
{
    show_number(drand48());
    show_number(rand());
    show_number((double)random());
    srand((unsigned)rank);
    srand48(rank);
    show_number((double)lrand48());
    show_number(rand());
    show_number((double)mrand48());
    static int state[8];
    char *before = initstate((unsigned)rank + 7, (char *)state, sizeof state);
    show_number((double)random());
    setstate(before);
    show_number((double)random());
    unsigned short seed[7] = {1, 2, 3, (unsigned short)(5 + 8 * rank), 6, 7, 9};
    show_number(seed48(seed)[1]);
    lcong48(seed);
    show_number(erand48(seed));
    show_number((double)nrand48(seed));
    show_number((double)jrand48(seed));
}

static void use_buffers(void)
{
    char words[32];
    (void)snprintf(words, sizeof words, "one %d three", rank);
    for (const char *word = strtok(words, " "); word != NULL; word = strtok(NULL, " "))
        show(word);
    hcreate(4);
    hsearch((ENTRY){.key = "key", .data = words + 4}, ENTER);
    show("entered");
    show(hsearch((ENTRY){.key = "key"}, FIND)->data);
    hdestroy();
    const time_t moment = (time_t)86400 * rank;
    const struct tm *date = gmtime(&moment);
    show("dated");
    char *text = asctime(date);
    text[strlen("Thu Jan  1")] = '\0';
    show(text);
}

static void say_goodbye(void)
{
    show("handler");
}

__attribute__((destructor)) static void end(void)
{
    if (rank == ranks - 1)
        puts("destructor");
}

int main(int argc, char **argv)
{
    (void)argv;
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&rank);
    STEP_GET_COMMSIZE(&ranks);
    if (atexit(STEP_FINALIZE) != 0 || atexit(say_goodbye) != 0)
        return 1;
    draw_numbers();
    use_buffers();
    if (rank == argc)
        exit(0);
    return 0;
}

// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,cert-msc24-c,cert-msc33-c)
