/* Chooses a collective's path from what all ranks know, so that they agree without asking. */
#include "model/step/runtime.h"
#include "model/support/digest.h"

/* Disjoint pieces are one run of storage if they fill the stretch from their first element to their last. */
static bool is_contiguous(const Layout *layout, const Piece *pieces, guint count)
{
    int64_t first = INT64_MAX;
    int64_t last = 0;
    int64_t elements = 0;
    for (guint i = 0; i < count; i++) {
        first = MIN(first, layout_corner_offset(layout, &pieces[i].box, false));
        last = MAX(last, layout_corner_offset(layout, &pieces[i].box, true));
        elements += box_volume(&pieces[i].box);
    }
    return elements == last - first + 1;
}

/* A layout is translated once, and kept until its array goes. */
static bool can_offload_layout(StepArray *array, const Piece *pieces, guint count, bool *is_new)
{
    guint64 digest = 0;
    for (guint i = 0; i < count; i++) {
        if (pieces[i].array != array->id)
            return false;
        digest = digest_bytes(digest, pieces[i].box.range, (size_t)pieces[i].box.dims * sizeof(Range));
    }
    if (array->translations == NULL)
        array->translations = g_hash_table_new(NULL, NULL);
    gpointer key = GSIZE_TO_POINTER(digest);
    *is_new = !g_hash_table_contains(array->translations, key);
    if (*is_new)
        g_hash_table_insert(array->translations, key, GINT_TO_POINTER(is_contiguous(&array->layout, pieces, count)));
    return g_hash_table_lookup(array->translations, key) != NULL;
}

static Fallback obstacle_to_offload(const Step *step, Collective *collective, StepArray *array, const Piece *pieces,
                                    guint count)
{
    const RunOptions *options = &step->planner->options;

    if (array != NULL && (array->is_fortran || !element_can_offload(array->type)))
        return FALLBACK_TYPE;
    if (collective->kind == COLLECTIVE_REDUCTION && !reduce_can_offload(collective->op, collective->type))
        return FALLBACK_OPERATION;
    if (array != NULL && !can_offload_layout(array, pieces, count, &collective->has_new_layout))
        return FALLBACK_LAYOUT;
    if (collective->bytes > options->offload_limit)
        return FALLBACK_SIZE;
    return (int)step->host->nodes->leaders->len < options->offload_nodes ? FALLBACK_NODES : FALLBACK_NONE;
}

static void choose_path(const Step *step, Collective *collective, StepArray *array, const Piece *pieces, guint count)
{
    collective->path = step->planner->options.collectives;
    if (collective->path == PATH_OFFLOAD)
        collective->fallback = obstacle_to_offload(step, collective, array, pieces, count);
    switch (collective->fallback) {
    case FALLBACK_NONE:
        break;
    case FALLBACK_TYPE:
    case FALLBACK_OPERATION:
    case FALLBACK_LAYOUT:
        collective->path = PATH_FLAT;
        break;
    case FALLBACK_SIZE:
    case FALLBACK_NODES:
        collective->path = PATH_TWO_LEVEL;
        break;
    }
}

void collective_run(const Step *step, Collective collective, StepArray *array, const Piece *pieces, guint count)
{
    static const WaitKind waits[] = {[COLLECTIVE_REDUCTION] = WAIT_IN_REDUCTION,
                                     [COLLECTIVE_BROADCAST] = WAIT_IN_BROADCAST,
                                     [COLLECTIVE_BARRIER] = WAIT_IN_BARRIER};
    if (array != NULL) {
        collective.type = array->type;
        collective.offset = layout_corner_offset(&array->layout, &pieces->box, false);
    }
    choose_path(step, &collective, array, pieces, count);
    step_announce(step, (Event){EVENT_WAIT, .wait = {waits[collective.kind], collective.root,
                                                     array != NULL ? array->id : 0, &collective}});
    for (size_t at = 0; at == 0 || at < collective.bytes; at += MAX_BYTES_PER_CALL) {
        Collective part = collective;
        part.data = collective.data != NULL ? collective.data + at : NULL;
        part.bytes = MIN(MAX_BYTES_PER_CALL, collective.bytes - at);
        (part.path == PATH_FLAT ? collective_run_flat : collective_run_in_levels)(step, &part);
    }
}

void step_barrier(Step *step)
{
    collective_run(step, (Collective){.kind = COLLECTIVE_BARRIER}, NULL, NULL, 0);
    step_announce(step, (Event){.kind = EVENT_BARRIER});
}
