#include "sim/input/api/listing.h"

#include "model/scenario/build.h"
#include "model/support/text_file.h"

#include <dlfcn.h>
#include <string.h>

struct Listing {
    Scenario *scenario;
    Instance *instance;
    GHashTable *by_caller; /* each rank's copy of the program has its own addresses */
    GHashTable *by_offset;
};

Listing *listing_new(const char *program, int ranks)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){build_scenario(program, ""), g_new(Instance, 1), g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    *listing->instance = (Instance){.scenario = listing->scenario,
                                    .ranks = ranks,
                                    .parameter = g_new0(Scalar, LISTING_MAX_ARRAYS),
                                    .layout = g_new0(Layout, LISTING_MAX_ARRAYS),
                                    .mapping = g_new0(Mapping, LISTING_MAX_ARRAYS)};
    /* Where an empty span points. */
    source_quote(listing->scenario->source, program, 0, listing->scenario->source->name);
    return listing;
}

void listing_free(Listing *listing)
{
    instance_free(listing->instance);
    scenario_free(listing->scenario);
    g_hash_table_unref(listing->by_caller);
    g_hash_table_unref(listing->by_offset);
    g_free(listing);
}

const Instance *listing_instance(const Listing *listing)
{
    return listing->instance;
}

/* NULL if there is no debug information. smpif90 compiles a copy of its input, under a longer name. */
static char *find_line(const char *object, const char *offset, int *line)
{
    char *arguments[] = {"addr2line", "-e", (char *)object, (char *)offset, NULL};
    g_autofree char *answer = NULL;
    g_spawn_sync(NULL, arguments, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &answer,
                 NULL, NULL, NULL);
    g_autoptr(GRegex) form = g_regex_new("^(.+?)(?:_\\w{10}\\.[fF]90)?:([1-9]\\d*)( \\(.*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (answer == NULL || !g_regex_match(form, answer, 0, &match))
        return NULL;
    g_autofree char *number = g_match_info_fetch(match, 2);
    *line = (int)g_ascii_strtoll(number, NULL, 10);
    g_autofree char *path = g_match_info_fetch(match, 1);
    g_autofree char *here = g_get_current_dir();
    return g_strdup(g_str_has_prefix(path, here) && path[strlen(here)] == '/' ? path + strlen(here) + 1 : path);
}

/* A call that spans lines may be put down to its last. */
static char *text_of_call(const char *path, const char *name, int *line)
{
    enum { LONGEST_CALL = 5 };
    g_autofree char *text = path != NULL ? text_file_read(path, "source", NULL) : NULL;
    g_auto(GStrv) lines = g_strsplit(text != NULL ? text : "", "\n", -1);
    for (int number = *line; number > MAX(*line - LONGEST_CALL, 0) && (guint)*line <= g_strv_length(lines); number--) {
        if (strcasestr(lines[number - 1], name) != NULL) {
            *line = number;
            return g_strdup(lines[number - 1]);
        }
    }
    return g_strdup(name);
}

static Phase *add_place(const Listing *listing, const char *call, const char *object, const char *offset)
{
    Scenario *scenario = listing->scenario;
    g_autofree char *name = g_ascii_strup(call, (gssize)strlen(call) - g_str_has_suffix(call, "_"));
    int line = 0;
    g_autofree char *path = find_line(object, offset, &line);
    g_autofree char *text = text_of_call(path, name, &line);
    const Span span = source_quote(scenario->source, path != NULL ? path : scenario->source->path, line, text);
    Phase *phase = build_block(scenario, sizeof(Phase));
    *phase = (Phase){.kind = PHASE_SERIAL, .id = scenario->phases->len, .stmt = build_stmt(scenario, STMT_BLOCK, span)};
    g_ptr_array_add(scenario->phases, phase);
    return phase;
}

const Phase *listing_place(Listing *listing, const char *call, const void *caller)
{
    Phase *phase = g_hash_table_lookup(listing->by_caller, caller);
    if (phase != NULL)
        return phase;
    Dl_info found = {.dli_fname = ""};
    dladdr(caller, &found);
    const char *object =
        g_str_has_prefix(found.dli_fname, "/proc/") ? listing->scenario->source->path : found.dli_fname;
    g_autofree char *offset = g_strdup_printf("%#zx", (size_t)((uintptr_t)caller - (uintptr_t)found.dli_fbase - 1));
    g_autofree char *key = g_strjoin(" ", call, object, offset, NULL);
    phase = g_hash_table_lookup(listing->by_offset, key);
    if (phase == NULL) {
        phase = add_place(listing, call, object, offset);
        g_hash_table_insert(listing->by_offset, g_steal_pointer(&key), phase);
    }
    g_hash_table_insert(listing->by_caller, (gpointer)caller, phase);
    return phase;
}

bool listing_add_array(Listing *listing, const ArrayEvent *array, const Phase *place)
{
    Scenario *scenario = listing->scenario;
    if (array->array < scenario->variables->len || array->array >= LISTING_MAX_ARRAYS)
        return array->array < LISTING_MAX_ARRAYS;
    g_autofree char *text = source_text(scenario->source, place->stmt->span);
    g_autoptr(GRegex) first_argument = g_regex_new(
        "STEP_INIT(?:_ARRAYREGIONS|REDUCTION) ?\\( ?(?:\\([^()]*\\) ?)?&?([\\w.%>-]+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    char *name = g_regex_match(first_argument, text, 0, &match) ? g_match_info_fetch(match, 1)
                                                                : g_strdup_printf("array%u", array->array + 1);
    Variable *variable =
        build_variable(scenario, build_string(scenario, name), place->stmt->span, ROLE_SHARED, array->type);
    variable->dims = array->layout->bounds.dims;
    variable->is_tracked = true;
    listing->instance->layout[variable->id] = *array->layout;
    return true;
}
