#include "sim/input/openmp/observer/findings.h"

#include "sim/input/openmp/observer/names.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/openmp/observer/sites.h"

#include <stdio.h>
#include <unistd.h>

enum { MAX_RACES = 200, EXIT_DEADLOCK = 70 };

static bool is_new(GHashTable **seen, gconstpointer key)
{
    if (*seen == NULL)
        *seen = g_hash_table_new(NULL, NULL);
    return g_hash_table_add(*seen, (gpointer)key);
}

static gpointer pair_of(const Conflict *conflict)
{
    return GSIZE_TO_POINTER((gsize)conflict->earlier.code << 32 | conflict->later.code);
}

static GVariant *toucher_value(Toucher toucher)
{
    return g_variant_new("(uib)", sites_of_access(toucher.code), toucher.rank, toucher.is_write);
}

void findings_race(Conflict conflict)
{
    static GHashTable *seen;
    if (!is_new(&seen, pair_of(&conflict)) || g_hash_table_size(seen) > MAX_RACES)
        return;
    g_autoptr(GArray) subscripts = g_array_new(FALSE, FALSE, sizeof(Subscript));
    const NamedMemory named = names_find(conflict.address);
    g_autofree char *element = names_describe(&named, conflict.address, subscripts);
    G_STATIC_ASSERT(sizeof(Subscript) == sizeof(StreamSubscript));
    outbox_send(MESSAGE_RACE, g_variant_new("(@s@s***)", outbox_text(named.name), outbox_text(element),
                                            g_variant_new_fixed_array(G_VARIANT_TYPE("(xxx)"), subscripts->data,
                                                                      subscripts->len, sizeof(Subscript)),
                                            toucher_value(conflict.earlier), toucher_value(conflict.later)));
}

static void warn(guint site, char *taken)
{
    g_autofree char *text = taken;
    outbox_send(MESSAGE_WARNING, g_variant_new("(u@s)", site, outbox_text(text)));
}

void findings_lucky_order(Conflict conflict, ShortCode update)
{
    static GHashTable *seen;
    if (!is_new(&seen, pair_of(&conflict)) || g_hash_table_size(seen) > MAX_RACES)
        return;
    warn(sites_of_access(conflict.later.code),
         g_strdup_printf("this %s of %s follows another rank's %s at line %d only because of the order in which they "
                         "took the lock around line %d; if the program doesn't fix that order, it is a race",
                         conflict.later.is_write ? "write" : "read", names_find(conflict.address).name,
                         conflict.earlier.is_write ? "write" : "read",
                         sites_line_of(modules_widen(conflict.earlier.code)).line,
                         sites_line_of(modules_widen(update)).line));
}

void findings_flag(const char *name, uintptr_t waits_at)
{
    static GHashTable *seen;
    if (is_new(&seen, name))
        warn(sites_of_code(waits_at),
             g_strdup_printf(
                 "ranks wait on %s with flush, which OpenMP counts as a race unless the accesses are atomic; "
                 "it is taken to order them",
                 name));
}

void findings_deadlock(void)
{
    (void)fflush(NULL);
    GVariantBuilder waits;
    g_variant_builder_init(&waits, G_VARIANT_TYPE(message_type(MESSAGE_DEADLOCK)));
    /* Those at a barrier or a region's end only wait for the others, so they come last. */
    for (ThreadState state = THREAD_READY; state <= THREAD_OUTSIDE; state++) {
        for (int rank = 0; rank < (observer.is_parallel ? observer.ranks : 1); rank++) {
            const Thread *thread = &observer.threads[rank];
            if (thread->state == state && thread->waits_for != NULL)
                g_variant_builder_add(&waits, "(ius)", rank, sites_of_code(thread->waits_at), thread->waits_for);
        }
    }
    if (!outbox_is_open())
        g_printerr("%s: the program waits for ever\n", OBSERVER_LIBRARY);
    outbox_send(MESSAGE_DEADLOCK, g_variant_builder_end(&waits));
    _exit(EXIT_DEADLOCK);
}

void findings_note(bool is_blinding, const char *format, ...)
{
    static GHashTable *seen;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (is_new(&seen, g_intern_string(text)))
        outbox_send(is_blinding ? MESSAGE_BLIND : MESSAGE_NOTE, outbox_text(text));
}
