/* Shapes as the language spells them. */
#include "verify/shadows/shadows.h"

#include <inttypes.h>

static void append_widths(GString *text, const ShadowShape *shape, int dims)
{
    for (int d = 0; d < dims; d++) {
        g_string_append_printf(text, "%s%" PRId64, d == 0 ? "(" : ", ", shape->below[d]);
        if (shape->above[d] != shape->below[d])
            g_string_append_printf(text, ":%" PRId64, shape->above[d]);
    }
    g_string_append_c(text, ')');
}

/* The flags of dimensions without ghost cells make no difference. */
static void append_periodic(GString *text, const ShadowShape *shape, const ShadowShape *usual, int dims)
{
    bool any = false;
    bool all = true;
    for (int d = 0; d < dims; d++) {
        const bool matters = shape->below[d] > 0 || shape->above[d] > 0;
        any |= matters && shape->periodic[d] && !usual->periodic[d];
        all &= !matters || shape->periodic[d];
    }
    g_string_append(text, any ? " periodic" : "");
    for (int d = 0; any && !all && d < dims; d++)
        g_string_append_printf(text, "%s%d%s", d == 0 ? "(" : ", ", shape->periodic[d], d == dims - 1 ? ")" : "");
}

void append_shape_clauses(GString *text, const ShadowShape *shape, const ShadowShape *usual, int dims)
{
    if (shape_is_wider(shape, usual) || shape_is_wider(usual, shape))
        append_widths(g_string_append(text, " width"), shape, dims);
    g_string_append(text, shape->corners && !usual->corners ? " corners" : "");
    append_periodic(text, shape, usual, dims);
}

ShadowShape shape_of_faces(const ShadowShape *shape)
{
    ShadowShape faces = *shape;
    memset(faces.periodic, 0, sizeof faces.periodic);
    faces.corners = false;
    return faces;
}

char *describe_wider_shadow(const Verifier *verifier, const Variable *array, const ShadowShape *needed)
{
    ShadowShape wider = verifier->scenario->instance->shadow[array->id];
    shape_unite(&wider, needed);
    GString *text = g_string_new("declare 'shadow");
    append_widths(text, &wider, array->dims);
    g_string_append_printf(text, "' at line %d", verifier_line(verifier, array->shadow->span));
    return g_string_free(text, FALSE);
}
