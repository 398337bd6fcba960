/* GASP 1.5: the five functions that a performance tool defines. `regsim run --tool` calls them. */
#ifndef GASP_H
#define GASP_H

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GASP_VERSION 20060914

typedef enum { GASP_MODEL_UPC, GASP_MODEL_TITANIUM, GASP_MODEL_CAF, GASP_MODEL_MPI, GASP_MODEL_SHMEM } gasp_model_t;
typedef enum { GASP_START, GASP_END, GASP_ATOMIC } gasp_evttype_t;

/* The tool defines this. */
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the standard's name
typedef struct _gasp_context_S *gasp_context_t;

/* Once for each rank, with GASP_MODEL_UPC. */
gasp_context_t gasp_init(gasp_model_t model, int *argc, char ***argv);

/* gasp_upc.h lists each tag's further arguments. An unknown place is a null file, with line and column 0. */
void gasp_event_notify(gasp_context_t context, unsigned int tag, gasp_evttype_t type, const char *file, int line,
                       int column, ...);
void gasp_event_notifyVA(gasp_context_t context, unsigned int tag, gasp_evttype_t type, const char *file, int line,
                         int column, va_list arguments);

/* Turns measurement off (0) or on, and returns the setting before. Events keep coming; the tool discards them. */
int gasp_control(gasp_context_t context, int on);

/* Returns a tag from GASP_UPC_USEREVT_START to GASP_UPC_USEREVT_END. The description is a printf format. */
unsigned int gasp_create_event(gasp_context_t context, const char *name, const char *description);

#ifdef __cplusplus
}
#endif

#endif
