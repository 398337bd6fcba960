#include "sim/input/openmp/observer/sites.h"

#include "model/support/digest.h"
#include "sim/input/openmp/observer/directives.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/symbols/functions.h"
#include "sim/input/symbols/source_files.h"

#include <errno.h>

static struct {
    GHashTable *by_line, *by_code, *by_stretch; /* each -> the site's number */
    GHashTable *own;
} sites;

__attribute__((constructor(101))) static void sites_start(void)
{
    sites.by_line = g_hash_table_new(g_str_hash, g_str_equal);
    sites.own = g_hash_table_new(NULL, NULL);
    sites.by_code = g_hash_table_new(NULL, NULL);
    sites.by_stretch = g_hash_table_new(NULL, NULL);
}

static bool recall(GHashTable *table, gconstpointer key, guint *site)
{
    gpointer value = NULL;
    const bool is_known = g_hash_table_lookup_extended(table, key, NULL, &value);
    *site = GPOINTER_TO_UINT(value);
    return is_known;
}

static guint remember(GHashTable *table, gpointer key, guint site)
{
    g_hash_table_insert(table, key, GUINT_TO_POINTER(site));
    return site;
}

guint sites_of_line(CodeLine line)
{
    const char *file = line.file != NULL ? line.file : program_invocation_name;
    g_autofree char *key = g_strdup_printf("%d %s", line.line, file);
    guint site = 0;
    if (recall(sites.by_line, key, &site))
        return site;
    const char *text = source_file_line(line.file, line.line);
    outbox_send(MESSAGE_SITE,
                g_variant_new("(@si@s)", outbox_text(file), line.line, outbox_text(text != NULL ? text : "")));
    return remember(sites.by_line, g_steal_pointer(&key), g_hash_table_size(sites.by_line));
}

CodeLine sites_line_of(uintptr_t code)
{
    g_autoptr(GArray) lines = function_lines_at(code);
    for (guint i = 0; i < lines->len; i++)
        if (!source_file_is_system(g_array_index(lines, InlinedLine, i).line.file))
            return g_array_index(lines, InlinedLine, i).line;
    return lines->len > 0 ? g_array_index(lines, InlinedLine, 0).line : (CodeLine){0};
}

guint sites_of_code(uintptr_t code)
{
    guint site = 0;
    if (!outbox_is_open() || recall(sites.by_code, GSIZE_TO_POINTER(code), &site))
        return site;
    return remember(sites.by_code, GSIZE_TO_POINTER(code), sites_of_line(sites_line_of(code)));
}

bool sites_is_own(ShortCode code)
{
    guint is_own = false;
    return recall(sites.own, GUINT_TO_POINTER(code), &is_own)
               ? is_own
               : remember(sites.own, GUINT_TO_POINTER(code),
                          !source_file_is_system(sites_line_of(modules_widen(code)).file));
}

guint sites_of_access(ShortCode code)
{
    const Thread *thread = observer.running;
    guint depth = MAX(thread->depth, 1);
    while (code == 0 && depth > 1 && !sites_is_own((ShortCode)thread->frames[depth].code))
        depth--;
    return sites_of_code(code != 0 ? modules_widen(code) : thread->frames[depth].code);
}

/* gcc gives a barrier no dependable line. The work tells more, or the calls that have just returned from it. */
static CodeLine line_of_stretch(uintptr_t region, uintptr_t closing, ShortCode typical)
{
    const Thread *thread = observer.running;
    const Activation *returned = &thread->frames[thread->depth + (closing != 0 ? 1 : 2)];
    const uintptr_t clues[] = {modules_widen(typical), typical != 0 ? returned->caller : 0, closing};
    CodeLine found;
    for (size_t i = 0; i < G_N_ELEMENTS(clues); i++)
        if (clues[i] != 0 && directive_above(clues[i], &found))
            return found;
    return sites_line_of(closing != 0 ? closing : region);
}

guint sites_of_stretch(uintptr_t region, uintptr_t opening, uintptr_t closing, ShortCode typical)
{
    if ((opening == 0 && closing == 0) || !outbox_is_open())
        return sites_of_code(region);
    const uintptr_t bounds[] = {region, opening, closing};
    gpointer key = GSIZE_TO_POINTER(digest_bytes(0, bounds, sizeof bounds));
    guint site = 0;
    return recall(sites.by_stretch, key, &site)
               ? site
               : remember(sites.by_stretch, key, sites_of_line(line_of_stretch(region, closing, typical)));
}
