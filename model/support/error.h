#pragma once

#include <glib.h>

#define REGSIM_ERROR (regsim_error_quark())
GQuark regsim_error_quark(void);

typedef enum {
    REGSIM_ERROR_USAGE,     /* bad usage or input, with no place in a file to point at */
    REGSIM_ERROR_IN_FILE,   /* bad input; the message starts with "file:line:" */
    REGSIM_ERROR_EXCLUDED,  /* likewise: the parameters break an `assume` */
    REGSIM_ERROR_NO_VERDICT /* a limit was reached, or the simulation could not finish */
} RegsimError;
