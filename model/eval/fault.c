#include "model/eval/fault.h"

void fault_set_error(const Fault *fault, const Source *source, GError **error)
{
    g_autofree char *remark = source_c_line_remark(source, fault->span);
    if (fault->kind == FAULT_LIMIT)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "%s:%d: %s%s", source->name,
                    source_line(source, fault->span), fault->message, remark);
    else
        source_set_error(source, fault->span, fault->message, error);
    if (error != NULL && fault->kind == FAULT_OUT_OF_BOUNDS)
        (*error)->code = REGSIM_ERROR_OUT_OF_BOUNDS;
}
