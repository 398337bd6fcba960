#include "sim/record/paje.h"

#include <glib/gprintf.h>

static const struct {
    const char *name, *fields;
} definitions[] = {
    {"PajeDefineContainerType", "Alias string,Type string,Name string"},
    {"PajeDefineStateType", "Alias string,Type string,Name string"},
    {"PajeDefineLinkType", "Alias string,Type string,StartContainerType string,EndContainerType string,Name string"},
    {"PajeCreateContainer", "Time date,Alias string,Type string,Container string,Name string"},
    {"PajeDestroyContainer", "Time date,Type string,Name string"},
    {"PajeSetState", "Time date,Type string,Container string,Value string"},
    {"PajeStartLink", "Time date,Type string,Container string,Value string,StartContainer string,Key string"},
    {"PajeEndLink", "Time date,Type string,Container string,Value string,EndContainer string,Key string"},
};

enum { CONTAINER_TYPE, STATE_TYPE, LINK_TYPE, CREATE, DESTROY, SET_STATE, START_LINK, END_LINK };

typedef struct {
    Stopwatch stopwatch;
    int activity; /* the last written, or -1 */
    int line;
} Lane;

typedef struct {
    guint64 key;
    size_t bytes;
} PajeLink;

struct Paje {
    const Listing *listing;
    Clock clock;
    FILE *file;
    Lane *lanes;
    GHashTable *links; /* route -> queue of the PajeLinks on their way */
    guint64 last_key;
    double end;
};

/* Errors are left for the stream to remember. */
G_GNUC_PRINTF(2, 3) static void put(const Paje *paje, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)g_vfprintf(paje->file, format, arguments);
    va_end(arguments);
}

static void free_links(gpointer queue)
{
    g_queue_free_full(queue, g_free);
}

Paje *paje_new(const Listing *listing, Clock clock, FILE *file)
{
    Paje *paje = g_new(Paje, 1);
    *paje = (Paje){
        listing, clock, file, g_new0(Lane, (size_t)listing->ranks), g_hash_table_new_full(NULL, NULL, NULL, free_links),
        0,       0};
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        g_auto(GStrv) fields = g_strsplit(definitions[i].fields, ",", -1);
        g_autofree char *lines = g_strjoinv("\n% ", fields);
        put(paje, "%%EventDef %s %zu\n%% %s\n%%EndEventDef\n", definitions[i].name, i, lines);
    }
    put(paje, "%d R 0 Rank\n%d A R Activity\n%d L R Line\n%d M 0 R R Message\n", CONTAINER_TYPE, STATE_TYPE, STATE_TYPE,
        LINK_TYPE);
    for (int rank = 0; rank < listing->ranks; rank++) {
        paje->lanes[rank].activity = -1;
        put(paje, "%d 0 r%d R 0 rank-%d\n", CREATE, rank, rank);
    }
    return paje;
}

void paje_free(Paje *paje)
{
    g_hash_table_unref(paje->links);
    g_free(paje->lanes);
    g_free(paje);
}

static GQueue *links_between(const Paje *paje, int source, int destination)
{
    gpointer route = GSIZE_TO_POINTER((gsize)source << 32 | (gsize)destination);
    if (!g_hash_table_contains(paje->links, route))
        g_hash_table_insert(paje->links, route, g_queue_new());
    return g_hash_table_lookup(paje->links, route);
}

static void put_link(const Paje *paje, int event, int rank, const PajeLink *link)
{
    put(paje, "%d %.12f M 0 %zu r%d %" G_GUINT64_FORMAT "\n", event, paje->end, link->bytes, rank, link->key);
}

static void end_link(const Paje *paje, GQueue *links, int destination)
{
    g_autofree PajeLink *link = g_queue_pop_head(links);
    if (link != NULL)
        put_link(paje, END_LINK, destination, link);
}

static void set_states(const Paje *paje, int rank)
{
    Lane *lane = &paje->lanes[rank];
    const Stretch *current = &lane->stopwatch.current;
    const int line = current->site != NULL ? source_line(paje->listing->source, current->site->span) : 0;
    if (lane->activity != (int)current->activity)
        put(paje, "%d %.12f A r%d %s\n", SET_STATE, paje->end, rank, activity_names[current->activity]);
    if (lane->line != line)
        put(paje, "%d %.12f L r%d line-%d\n", SET_STATE, paje->end, rank, line);
    lane->activity = (int)current->activity;
    lane->line = line;
}

void paje_listen(const Event *event, void *data)
{
    Paje *paje = data;
    Stretch past;
    if (!stopwatch_advance(&paje->lanes[event->rank].stopwatch, event, paje->clock, &past))
        return;
    paje->end = past.end;
    if (event->kind == EVENT_WORK || event->kind == EVENT_WAIT) {
        set_states(paje, event->rank);
    } else if (event->kind == EVENT_SEND) {
        PajeLink *link = g_memdup2(&(PajeLink){++paje->last_key, event->message.bytes}, sizeof(PajeLink));
        g_queue_push_tail(links_between(paje, event->rank, event->message.peer), link);
        put_link(paje, START_LINK, event->rank, link);
    } else if (event->kind == EVENT_RECEIVE) {
        end_link(paje, links_between(paje, event->message.peer, event->rank), event->rank);
    } else if (event->kind == EVENT_FINISH) {
        put(paje, "%d %.12f A r%d finished\n", SET_STATE, paje->end, event->rank);
    }
}

static void end_links(gpointer route, gpointer links, gpointer paje)
{
    while (!g_queue_is_empty(links))
        end_link(paje, links, (int)(GPOINTER_TO_SIZE(route) & G_MAXUINT32));
}

bool paje_finish(Paje *paje)
{
    g_hash_table_foreach(paje->links, end_links, paje);
    for (int rank = 0; rank < paje->listing->ranks; rank++)
        put(paje, "%d %.12f R r%d\n", DESTROY, paje->end, rank);
    return fflush(paje->file) == 0 && !ferror(paje->file);
}
