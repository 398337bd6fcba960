#include "model/rank/scalars.h"

static bool holds_scalar(const Instance *instance, const Frame *frame, guint id)
{
    return frame->base[id] != NULL && scenario_variable(instance->scenario, id)->dims == 0;
}

Scalar *scalars_save(const Instance *instance, const Frame *frame)
{
    Scalar *scalars = g_new0(Scalar, instance->scenario->variables->len);
    for (guint id = 0; id < instance->scenario->variables->len; id++)
        if (holds_scalar(instance, frame, id))
            memcpy(&scalars[id], frame->base[id], instance->layout[id].element_size);
    return scalars;
}

void scalars_restore(const Instance *instance, const Frame *frame, const Scalar *scalars, bool with_tracked)
{
    for (guint id = 0; id < instance->scenario->variables->len; id++)
        if (holds_scalar(instance, frame, id) &&
            (with_tracked || !scenario_variable(instance->scenario, id)->is_tracked))
            memcpy(frame->base[id], &scalars[id], instance->layout[id].element_size);
}
