#include "sim/launch/platform_outline.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *path;
    PlatformOutline *outline;
    GPtrArray *open_zones; /* LinklessZone, or NULL for a zone with routes; the innermost is last */
} Scan;

static const char *attribute(const char *name, const char **names, const char **values)
{
    for (int i = 0; names[i] != NULL; i++)
        if (strcmp(names[i], name) == 0)
            return values[i];
    return "";
}

static bool is_zone(const char *element)
{
    return strcmp(element, "zone") == 0 || strcmp(element, "AS") == 0;
}

/* SimGrid splits a speed at commas, into one for each power state, and so takes "1,5Gf" as 1 flop/s. */
static void check_decimal_commas(const Scan *scan, int line, const char **names, const char **values, GError **error)
{
    static const char *const quantities[] = {"speed",        "bandwidth", "latency", "bw",           "lat",
                                             "bb_bw",        "bb_lat",    "bw_in",   "limiter_link", "loopback_bw",
                                             "loopback_lat", "bw_out",    NULL};
    for (int i = 0; names[i] != NULL && *error == NULL; i++)
        if (strchr(values[i], ',') != NULL && g_strv_contains(quantities, names[i]) &&
            g_regex_match_simple("(^|,)\\s*[\\d.]+,[\\d.,]+(e[-+]?\\d+)?[a-df-zA-DF-Z]", values[i], 0, 0))
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE,
                        "%s:%d: error: %s=\"%s\" has a comma inside a number; SimGrid needs a decimal point, as in 1.5",
                        scan->path, line, names[i], values[i]);
}

static void open_zone(const Scan *scan, const char *name, const char *routing)
{
    const bool is_star = g_ascii_strcasecmp(routing, "Cluster") == 0;
    LinklessZone *zone = NULL;
    if (is_star || g_ascii_strcasecmp(routing, "None") == 0) {
        zone = g_new(LinklessZone, 1);
        *zone = (LinklessZone){.name = g_strdup(name),
                               .reason = is_star ? "gives these hosts no <host_link>" : "has routing=\"None\""};
        g_ptr_array_add(scan->outline->linkless_zones, zone);
    }
    g_ptr_array_add(scan->open_zones, zone);
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names, const char **values,
                          gpointer data, GError **error)
{
    const Scan *scan = data;
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    const char *id = attribute("id", names, values);
    LinklessZone *zone = scan->open_zones->len > 0 ? scan->open_zones->pdata[scan->open_zones->len - 1] : NULL;
    int line = 0;
    g_markup_parse_context_get_position(context, &line, NULL);
    check_decimal_commas(scan, line, names, values, error);

    const bool is_setting = strcmp(element, "prop") == 0 && parent != NULL && strcmp(parent->data, "config") == 0;
    if (strcmp(element, "prop") == 0 && g_str_has_prefix(id, PROPERTY_PREFIX)) {
        if (is_setting && *error == NULL)
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE,
                        "%s:%d: error: SimGrid refuses '%s' in <config>; put it in a <zone>, <cluster> or <host>",
                        scan->path, line, id);
        const FileProperty property = {
            .key = g_strdup(id), .value = g_strstrip(g_strdup(attribute("value", names, values))), .line = line};
        g_array_append_val(scan->outline->properties, property);
    } else if (is_setting) {
        const FileSetting setting = {.text = g_strconcat(id, ":", attribute("value", names, values), NULL),
                                     .line = line};
        g_array_append_val(scan->outline->settings, setting);
    } else if (is_zone(element)) {
        open_zone(scan, id, attribute("routing", names, values));
    } else if (strcmp(element, "host") == 0 && zone != NULL) {
        g_hash_table_insert(scan->outline->linkless_hosts, g_strdup(id), zone);
    } else if (strcmp(element, "host_link") == 0) {
        g_hash_table_remove(scan->outline->linkless_hosts, id);
    }
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, gpointer data,
                        G_GNUC_UNUSED GError **error)
{
    const Scan *scan = data;
    if (is_zone(element))
        g_ptr_array_set_size(scan->open_zones, (int)scan->open_zones->len - 1);
}

static void clear_setting(gpointer setting)
{
    g_free(((FileSetting *)setting)->text);
}

static void clear_property(gpointer property)
{
    g_free(((FileProperty *)property)->key);
    g_free(((FileProperty *)property)->value);
}

static void free_zone(gpointer zone)
{
    g_free(((LinklessZone *)zone)->name);
    g_free(zone);
}

PlatformOutline *platform_outline_read(const char *path, const char *xml, GError **error)
{
    g_autoptr(PlatformOutline) outline = g_new(PlatformOutline, 1);
    *outline = (PlatformOutline){.settings = g_array_new(FALSE, FALSE, sizeof(FileSetting)),
                                 .properties = g_array_new(FALSE, FALSE, sizeof(FileProperty)),
                                 .linkless_hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                 .linkless_zones = g_ptr_array_new_with_free_func(free_zone)};
    g_array_set_clear_func(outline->settings, clear_setting);
    g_array_set_clear_func(outline->properties, clear_property);

    g_autoptr(GPtrArray) open_zones = g_ptr_array_new();
    Scan scan = {.path = path, .outline = outline, .open_zones = open_zones};
    static const GMarkupParser parser = {.start_element = start_element, .end_element = end_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &scan, NULL);
    g_autoptr(GError) failure = NULL;
    if (g_markup_parse_context_parse(context, xml, -1, &failure) || failure->domain != REGSIM_ERROR)
        return g_steal_pointer(&outline);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

void platform_outline_free(PlatformOutline *outline)
{
    g_array_unref(outline->settings);
    g_array_unref(outline->properties);
    g_hash_table_unref(outline->linkless_hosts);
    g_ptr_array_unref(outline->linkless_zones);
    g_free(outline);
}
