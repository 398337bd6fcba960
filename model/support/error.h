#pragma once

#include <glib.h>

#define REGSIM_ERROR (regsim_error_quark())
GQuark regsim_error_quark(void);

typedef enum {
    REGSIM_ERROR_USAGE,         /* bad usage or input, with no place in a file to point at */
    REGSIM_ERROR_IN_FILE,       /* bad input; the message starts with "file:line:" */
    REGSIM_ERROR_EXCLUDED,      /* likewise: the parameters break an `assume` */
    REGSIM_ERROR_OUT_OF_BOUNDS, /* likewise: a subscript is outside its array */
    REGSIM_ERROR_NO_VERDICT     /* a limit was reached, or the simulation could not finish */
} RegsimError;

/* Where in its file an error is, from 1; zeros if that isn't known. */
typedef struct {
    int line, column;
} ErrorPosition;

/* `cause` is the message without the place and the excerpt; it may be NULL. So may `error`. */
void error_set_position(GError **error, ErrorPosition position, const char *cause);

/* For errors of any domain. */
ErrorPosition error_position(const GError *error);

/* The whole message, unless a cause was set. */
const char *error_cause(const GError *error);
