#include "model/eval/fault.h"

void fault_set_error(const Fault *fault, const Source *source, GError **error)
{
    if (fault->kind == FAULT_LIMIT)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "%s:%d: %s", source->name,
                    source_line(source, fault->span), fault->message);
    else
        source_set_error(source, fault->span, fault->message, error);
}
