#include "sim/input/api/call_sites.h"

#include "sim/input/symbols/modules.h"
#include "sim/input/symbols/source_files.h"

#include <dlfcn.h>
#include <string.h>

struct CallSites {
    Listing *listing;
    GHashTable *by_caller; /* each rank's copy of the program has its own addresses */
    GHashTable *by_offset;
};

CallSites *call_sites_new(Listing *listing)
{
    CallSites *sites = g_new(CallSites, 1);
    *sites = (CallSites){listing, g_hash_table_new(NULL, NULL), g_hash_table_new(g_str_hash, g_str_equal)};
    return sites;
}

/* smpif90 compiles a copy of its input, under a longer name. */
static char *original_path(const char *path)
{
    g_autoptr(GRegex) suffix = g_regex_new("_\\w{10}\\.[fF]90$", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(suffix, path, -1, 0, "", 0, NULL);
}

/* A call that spans lines may be put down to its last. */
static const char *text_of_call(const char *path, const char *name, int *line)
{
    enum { LONGEST_CALL = 5 };
    for (int number = *line; number > *line - LONGEST_CALL; number--) {
        const char *text = source_file_line(path, number);
        if (text != NULL && strcasestr(text, name) != NULL) {
            *line = number;
            return text;
        }
    }
    return name;
}

static const Site *add_site(Listing *listing, const char *call, const void *caller)
{
    g_autofree char *name = g_ascii_strup(call, (gssize)strlen(call) - g_str_has_suffix(call, "_"));
    CodeLine found = module_line_at((uintptr_t)caller - 1);
    g_autofree char *path = found.file != NULL ? original_path(found.file) : NULL;
    const char *text = text_of_call(path, name, &found.line);
    return listing_add_line(listing, path != NULL ? path : listing->source->path, found.line, text);
}

const Site *call_sites_find(CallSites *sites, const char *call, const void *caller)
{
    const Site *site = g_hash_table_lookup(sites->by_caller, caller);
    if (site != NULL)
        return site;
    Dl_info found = {.dli_fname = ""};
    dladdr(caller, &found);
    g_autofree char *key =
        g_strdup_printf("%s %s %zx", call, g_str_has_prefix(found.dli_fname, "/proc/") ? "" : found.dli_fname,
                        (size_t)((uintptr_t)caller - (uintptr_t)found.dli_fbase));
    site = g_hash_table_lookup(sites->by_offset, key);
    if (site == NULL) {
        site = add_site(sites->listing, call, caller);
        g_hash_table_insert(sites->by_offset, g_steal_pointer(&key), (gpointer)site);
    }
    g_hash_table_insert(sites->by_caller, (gpointer)caller, (gpointer)site);
    return site;
}

/* Debug information could not name most arrays: the pointer to one on the heap need not be kept anywhere. */
bool call_sites_add_array(const CallSites *sites, const ArrayEvent *array, const Site *site)
{
    Listing *listing = sites->listing;
    if (array->array < listing->arrays->len || array->array >= CALL_SITES_MAX_ARRAYS)
        return array->array < CALL_SITES_MAX_ARRAYS;
    g_autofree char *text = source_text(listing->source, site->span);
    g_autoptr(GRegex) first_argument = g_regex_new(
        "STEP_INIT(?:_ARRAYREGIONS|REDUCTION) ?\\( ?(?:\\([^()]*\\) ?)?&?([\\w.%>-]+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name = g_regex_match(first_argument, text, 0, &match)
                                ? g_match_info_fetch(match, 1)
                                : g_strdup_printf("array%u", array->array + 1);
    listing_add_array(
        listing,
        (ListedArray){
            .name = name, .span = site->span, .type = array->type, .layout = *array->layout, .is_shared = true});
    return true;
}
