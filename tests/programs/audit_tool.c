/* A GASP tool that checks the events' form, and prints their sums. */
#include <gasp_upc.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEPTH = 32 };

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the standard's name
struct _gasp_context_S {
    int rank, is_on, depth;
    unsigned open[MAX_DEPTH], next_tag;
    long handles, allocations;
};

static size_t bytes, reduced_elements;
static int faults, exits, reductions, reduction_line, reduced_type, instants, instant_line;

// NOLINTNEXTLINE(readability-non-const-parameter): GASP sets the signature
gasp_context_t gasp_init(gasp_model_t model, int *argc, char ***argv)
{
    faults += model != GASP_MODEL_UPC || *argc < 1 || (*argv)[0] == NULL;
    gasp_context_t context = malloc(sizeof *context);
    if (context == NULL)
        abort();
    *context = (struct _gasp_context_S){.rank = regsim_tool_rank(), .is_on = 1, .next_tag = GASP_UPC_USEREVT_START};
    return context;
}

static void note_reduced(va_list arguments)
{
    (void)va_arg(arguments, gasp_upc_PTS_t *);
    (void)va_arg(arguments, gasp_upc_PTS_t *);
    (void)va_arg(arguments, int);
    reduced_elements = va_arg(arguments, size_t);
    (void)va_arg(arguments, size_t);
    (void)va_arg(arguments, void *);
    (void)va_arg(arguments, int);
    reduced_type = va_arg(arguments, int);
    faults += reduced_type > GASP_UPC_REDUCTION_LD;
}

/* A tool for UPC has a case for each of these. */
static int is_never_sent(unsigned tag)
{
    switch (tag) {
    case GASP_UPC_EVT_NONE:
    case GASP_UPC_GET:
    case GASP_UPC_PUT:
    case GASP_UPC_MEMCPY:
    case GASP_UPC_MEMSET:
    case GASP_UPC_GLOBAL_LOCK_ALLOC:
    case GASP_UPC_ALL_LOCK_ALLOC:
    case GASP_UPC_LOCK_FREE:
    case GASP_UPC_LOCK_ATTEMPT:
    case GASP_UPC_LOCK:
    case GASP_UPC_UNLOCK:
    case GASP_BUPC_NB_TRYSYNC:
    case GASP_BUPC_NB_MEMCPY_INIT:
    case GASP_C_MALLOC:
    case GASP_C_REALLOC:
    case GASP_C_FREE:
    case GASP_C_FUNC:
        return 1;
    default:
        return 0;
    }
}

static void begin(gasp_context_t context, unsigned tag, int line, va_list arguments)
{
    context->open[context->depth++ % MAX_DEPTH] = tag;
    context->allocations += (tag == GASP_UPC_ALLOC || tag == GASP_UPC_ALL_ALLOC) - (tag == GASP_UPC_FREE);
    context->handles -= tag == GASP_UPC_NB_SYNC;
    if (tag == GASP_UPC_ALL_REDUCE) {
        reductions++;
        reduction_line = line;
        note_reduced(arguments);
    }
    if (tag == GASP_BUPC_NB_MEMGET_INIT || tag == GASP_BUPC_NB_MEMPUT_INIT) {
        (void)va_arg(arguments, void *);
        (void)va_arg(arguments, void *);
        bytes += va_arg(arguments, size_t);
        context->handles++;
        faults += line == 0;
    }
}

void gasp_event_notifyVA(gasp_context_t context, unsigned int tag, gasp_evttype_t type, const char *file, int line,
                         int column, va_list arguments)
{
    faults += context->rank != regsim_tool_rank() || (file == NULL) != (line == 0 && column == 0);
    faults += is_never_sent(tag);
    if (type == GASP_START)
        begin(context, tag, line, arguments);
    if (type == GASP_END)
        faults += context->depth == 0 || context->open[--context->depth % MAX_DEPTH] != tag;
    if (type == GASP_ATOMIC && tag <= GASP_UPC_USEREVT_END && context->is_on) {
        instants += va_arg(arguments, int);
        instant_line = line;
    }
    if (tag != GASP_UPC_COLLECTIVE_EXIT || type != GASP_END)
        return;
    faults += context->depth != 0 || context->handles != 0 || context->allocations != 0;
    free(context);
    if (++exits == regsim_tool_ranks())
        printf("%d faults, %zu bytes; %d reductions at line %d; %d at line %d; %zu of type %d\n", faults, bytes,
               reductions, reduction_line, instants, instant_line, reduced_elements, reduced_type);
}

void gasp_event_notify(gasp_context_t context, unsigned int tag, gasp_evttype_t type, const char *file, int line,
                       int column, ...)
{
    va_list arguments;
    va_start(arguments, column);
    gasp_event_notifyVA(context, tag, type, file, line, column, arguments);
    va_end(arguments);
}

int gasp_control(gasp_context_t context, int on)
{
    const int before = context->is_on;
    context->is_on = on;
    return before;
}

unsigned int gasp_create_event(gasp_context_t context, const char *name, const char *description)
{
    (void)description;
    faults += name == NULL;
    return context->next_tag++;
}
