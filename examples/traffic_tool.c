/*
 * A GASP tool: messages, bytes and waiting time for each line, and the bytes between ranks.
 *
 *     cc -shared -fPIC -I PREFIX/include traffic_tool.c -o traffic-tool.so
 *     regsim run jacobi2d.scn --tool traffic-tool.so
 */
#include <gasp_upc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 4096, MATRIX_SIDE = 16 };

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the standard's name
struct _gasp_context_S {
    int rank, is_on, open_waits;
    unsigned next_tag, handover_tag;
    double waiting_since;
};

typedef struct {
    const char *file;
    int line;
    size_t messages, bytes;
    double waited;
} Line;

/* Simulated ranks take turns in one process, so they can share these. */
static Line lines[MAX_LINES];
static size_t line_count;
static size_t matrix[MATRIX_SIDE][MATRIX_SIDE];
static int exited;

/* The last entry takes all the lines that don't fit. */
static Line *line_at(const char *file, int line)
{
    file = file != NULL ? file : "?";
    for (size_t i = 0; i < line_count; i++)
        if (lines[i].line == line && strcmp(lines[i].file, file) == 0)
            return &lines[i];
    if (line_count < MAX_LINES)
        lines[line_count++] = (Line){.file = file, .line = line};
    return &lines[line_count - 1];
}

/* Beyond the matrix's side, a row or a column stands for a group of ranks. */
static int group_size(void)
{
    return (regsim_tool_ranks() + MATRIX_SIDE - 1) / MATRIX_SIDE;
}

static void count_message(Line *line, int from, int to, size_t bytes)
{
    line->messages++;
    line->bytes += bytes;
    matrix[from / group_size()][to / group_size()] += bytes;
}

static void print_tables(void)
{
    printf("%10s %14s %16s  line\n", "messages", "bytes", "mean wait (us)");
    for (const Line *line = lines; line < lines + line_count; line++)
        printf("%10zu %14zu %16.3f  %s:%d\n", line->messages, line->bytes, 1e6 * line->waited / regsim_tool_ranks(),
               line->file, line->line);
    printf("\nbytes from each row's rank to each column's:\n");
    for (int from = 0; from * group_size() < regsim_tool_ranks(); from++) {
        printf("%5d:", from * group_size());
        for (int to = 0; to * group_size() < regsim_tool_ranks(); to++)
            printf(" %8zu", matrix[from][to]);
        printf("\n");
    }
    printf("\n");
}

// NOLINTNEXTLINE(readability-non-const-parameter): GASP sets the signature
gasp_context_t gasp_init(gasp_model_t model, int *argc, char ***argv)
{
    (void)model, (void)argc, (void)argv;
    gasp_context_t context = malloc(sizeof *context);
    if (context == NULL)
        abort();
    *context = (struct _gasp_context_S){.rank = regsim_tool_rank(), .is_on = 1, .next_tag = GASP_UPC_USEREVT_START};
    return context;
}

static void measure(gasp_context_t context, unsigned tag, gasp_evttype_t type, const char *file, int line,
                    va_list arguments)
{
    const int is_wait = tag == GASP_UPC_NB_SYNC || tag == GASP_UPC_WAIT || tag == GASP_UPC_ALL_REDUCE ||
                        tag == GASP_UPC_ALL_BROADCAST || tag == context->handover_tag;
    if (is_wait && type == GASP_START && context->open_waits++ == 0)
        context->waiting_since = regsim_tool_time();
    if (is_wait && type == GASP_END && --context->open_waits == 0)
        line_at(file, line)->waited += regsim_tool_time() - context->waiting_since;
    if (type == GASP_START && (tag == GASP_BUPC_NB_MEMGET_INIT || tag == GASP_BUPC_NB_MEMPUT_INIT)) {
        const regsim_pts_t *to = va_arg(arguments, gasp_upc_PTS_t *);
        const regsim_pts_t *from = va_arg(arguments, gasp_upc_PTS_t *);
        const int is_get = tag == GASP_BUPC_NB_MEMGET_INIT;
        count_message(line_at(file, line), is_get ? from->rank : context->rank, is_get ? context->rank : to->rank,
                      va_arg(arguments, size_t));
    }
}

void gasp_event_notifyVA(gasp_context_t context, unsigned int tag, gasp_evttype_t type, const char *file, int line,
                         int column, va_list arguments)
{
    (void)column;
    if (context->is_on)
        measure(context, tag, type, file, line, arguments);
    if (tag == GASP_UPC_NONCOLLECTIVE_EXIT || (tag == GASP_UPC_COLLECTIVE_EXIT && type == GASP_END)) {
        free(context);
        if (++exited == regsim_tool_ranks())
            print_tables();
    }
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
    if (strcmp(name, "handover") == 0)
        context->handover_tag = context->next_tag;
    return context->next_tag < GASP_UPC_USEREVT_END ? context->next_tag++ : GASP_UPC_USEREVT_END;
}
