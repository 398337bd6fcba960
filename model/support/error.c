#include "model/support/error.h"

typedef struct {
    ErrorPosition position;
    char *cause;
} PlacedErrorPrivate;

static void regsim_error_private_init(PlacedErrorPrivate *details)
{
    *details = (PlacedErrorPrivate){0};
}

static void regsim_error_private_copy(const PlacedErrorPrivate *from, PlacedErrorPrivate *to)
{
    *to = (PlacedErrorPrivate){.position = from->position, .cause = g_strdup(from->cause)};
}

static void regsim_error_private_clear(PlacedErrorPrivate *details)
{
    g_free(details->cause);
}

/* The importer's module has a copy of this file, and GLib lets a domain be registered only once. */
#define g_error_domain_register_static(name, ...) \
    (g_quark_try_string(name) != 0 ? g_quark_try_string(name) : g_error_domain_register_static(name, __VA_ARGS__))

G_DEFINE_EXTENDED_ERROR(PlacedError, regsim_error)

void error_set_position(GError **error, ErrorPosition position, const char *cause)
{
    if (error == NULL || (*error)->domain != REGSIM_ERROR)
        return;
    PlacedErrorPrivate *details = regsim_error_get_private(*error);
    g_free(details->cause);
    *details = (PlacedErrorPrivate){.position = position, .cause = g_strdup(cause)};
}

ErrorPosition error_position(const GError *error)
{
    return error->domain == REGSIM_ERROR ? regsim_error_get_private(error)->position : (ErrorPosition){0};
}

const char *error_cause(const GError *error)
{
    const char *cause = error->domain == REGSIM_ERROR ? regsim_error_get_private(error)->cause : NULL;
    return cause != NULL ? cause : error->message;
}
