#include "model/support/error.h"

GQuark regsim_error_quark(void)
{
    return g_quark_from_static_string("regsim-error");
}
