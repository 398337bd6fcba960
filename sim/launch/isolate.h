/* SimGrid's engine can't be reset, and aborts on bad input. So each simulation gets a process of its own. */
#pragma once

#include "model/support/error.h"
#include "sim/launch/simgrid_log.h"

/* Returns its answer, or NULL after setting `error`. */
typedef char *(*IsolatedJob)(gpointer data, GError **error);

/* Runs `job` in a child process. However that ends, the result is its answer or one clear error. */
char *isolate(IsolatedJob job, gpointer data, GError **error);

/* The same, telling `companion` in this process of the child: once it has started, and with 0 once it has ended. */
typedef void (*ChildCompanion)(GPid child, gpointer data);
char *isolate_accompanied(IsolatedJob job, gpointer data, ChildCompanion companion, gpointer companion_data,
                          GError **error);

/* The rest are for use inside a job. */

/* Ends it at once, from any rank, as if it had returned this. */
_Noreturn void isolate_finish(const char *answer, const GError *error);

/* Says who is to blame if SimGrid aborts from now on: the error's code, and how its message starts. */
void isolate_blame(RegsimError code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives a better cause than SimGrid's own, should it come to that end. */
void isolate_suspect(SimgridEnd end, const char *format, ...) G_GNUC_PRINTF(2, 3);
