/*
 * GASP's UPC events, with Berkeley UPC's numbers.
 * Arguments come with both GASP_START and GASP_END. "PTS" is a `gasp_upc_PTS_t *`, and sizes are size_t.
 */
#ifndef GASP_UPC_H
#define GASP_UPC_H

#include "gasp.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GASP_UPC_VERSION 0x020311

#define GASP_UPC_USEREVT_START 100
#define GASP_UPC_USEREVT_END 999

#define GASP_UPC_ALLOC 1000     /* bytes; the end adds a PTS */
#define GASP_UPC_ALL_ALLOC 1002 /* blocks, bytes in each; the end adds a PTS */
#define GASP_UPC_FREE 1003      /* PTS */

#define GASP_UPC_NOTIFY 1100 /* int named, int value: both 0 */
#define GASP_UPC_WAIT 1101   /* likewise */

#define GASP_BUPC_NB_MEMGET_INIT 1131 /* void *to, PTS from, bytes; the end adds a handle */
#define GASP_BUPC_NB_MEMPUT_INIT 1132 /* PTS to, void *from, bytes; the end adds a handle */
#define GASP_UPC_NB_SYNC 1122         /* handle */

#define GASP_UPC_COLLECTIVE_EXIT 1210    /* int status */
#define GASP_UPC_NONCOLLECTIVE_EXIT 1211 /* int status; GASP_ATOMIC only */

#define GASP_UPC_ALL_BROADCAST 1300 /* PTS to, PTS from, bytes, int flags */

/* PTS to, PTS from, int operator, elements, block size, void *function, int flags, gasp_upc_reduction_t */
#define GASP_UPC_ALL_REDUCE 1400

/* regsim emits none of these. */
#define GASP_UPC_EVT_NONE 0
#define GASP_UPC_GLOBAL_ALLOC 1001
#define GASP_UPC_GLOBAL_LOCK_ALLOC 1010
#define GASP_UPC_ALL_LOCK_ALLOC 1011
#define GASP_UPC_LOCK_FREE 1012
#define GASP_UPC_LOCK_ATTEMPT 1013
#define GASP_UPC_LOCK 1014
#define GASP_UPC_UNLOCK 1015
#define GASP_C_MALLOC 1020
#define GASP_C_REALLOC 1021
#define GASP_C_FREE 1022
#define GASP_C_FUNC 1023
#define GASP_UPC_MEMGET 1030
#define GASP_UPC_MEMPUT 1031
#define GASP_UPC_MEMCPY 1032
#define GASP_UPC_MEMSET 1033
#define GASP_UPC_PUT 1110
#define GASP_UPC_GET 1111
#define GASP_UPC_NB_GET_INIT 1120
#define GASP_UPC_NB_PUT_INIT 1121
#define GASP_BUPC_NB_TRYSYNC 1130
#define GASP_BUPC_NB_MEMCPY_INIT 1133
#define GASP_BUPC_STATIC_SHARED 1140
#define GASP_UPC_ALL_SCATTER 1310
#define GASP_UPC_ALL_GATHER 1320
#define GASP_UPC_ALL_GATHER_ALL 1330
#define GASP_UPC_ALL_EXCHANGE 1340
#define GASP_UPC_ALL_PERMUTE 1350
#define GASP_UPC_ALL_PREFIX_REDUCE 1410

typedef void gasp_upc_PTS_t;
typedef void gasp_upc_pts_t;
typedef void gasp_upc_lock_t;
typedef void *gasp_upc_nb_handle_t;
#define GASP_UPC_NB_TRIVIAL ((gasp_upc_nb_handle_t)0)
#define GASP_UPC_NBI_TRIVIAL ((gasp_upc_nb_handle_t)-1)

typedef enum {
    GASP_UPC_REDUCTION_C,
    GASP_UPC_REDUCTION_UC,
    GASP_UPC_REDUCTION_S,
    GASP_UPC_REDUCTION_US,
    GASP_UPC_REDUCTION_I,
    GASP_UPC_REDUCTION_UI,
    GASP_UPC_REDUCTION_L,
    GASP_UPC_REDUCTION_UL,
    GASP_UPC_REDUCTION_F,
    GASP_UPC_REDUCTION_D,
    GASP_UPC_REDUCTION_LD,
    GASP_UPC_REDUCTION_OTHER /* never reported: a complex number counts as two of F or D */
} gasp_upc_reduction_t;

/* The rest stands in for what a tool would ask of UPC itself. */

enum {
    REGSIM_OP_ADD = 1 << 0,
    REGSIM_OP_MULT = 1 << 1,
    REGSIM_OP_AND = 1 << 2,
    REGSIM_OP_OR = 1 << 3,
    REGSIM_OP_XOR = 1 << 4,
    REGSIM_OP_LOGAND = 1 << 5,
    REGSIM_OP_LOGOR = 1 << 6,
    REGSIM_OP_MIN = 1 << 7,
    REGSIM_OP_MAX = 1 << 8
};

/* The flags of every collective: IN_MYSYNC and OUT_MYSYNC. */
enum { REGSIM_COLLECTIVE_FLAGS = 1 << 1 | 1 << 4 };

/* What a PTS points at, until the event's call returns. */
typedef struct {
    const char *array; /* of a message: the first that it carries; null for a temporary */
    int rank;
    int64_t offset; /* of the first element, in elements from the array's start; a temporary's number */
} regsim_pts_t;

/* Within any of the five functions. */
int regsim_tool_rank(void);
int regsim_tool_ranks(void);
double regsim_tool_time(void); /* simulated seconds */

#ifdef __cplusplus
}
#endif

#endif
