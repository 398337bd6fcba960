/* Between isl's sets and plain integers. */
#pragma once

#include "model/polyhedra/integers.h"
#include "model/support/box_text.h"

#include <glib.h>
#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/val.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_set, isl_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_set, isl_basic_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_set_list, isl_basic_set_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_map, isl_map_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_map_list, isl_basic_map_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_pw_aff, isl_pw_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_aff, isl_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_val, isl_val_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_point, isl_point_free)

__isl_give isl_val *val_from_wide(isl_ctx *ctx, Wide number);

/* False unless it is an integer within BOX_MAX_COORDINATE. */
bool val_to_coordinate(__isl_take isl_val *value, int64_t *coordinate);

__isl_give isl_set *set_from_box(isl_ctx *ctx, const Box *box);
__isl_give isl_set *set_from_share(isl_ctx *ctx, const Share *share);

/* Use these in place of isl's own. Where divisions are involved, isl 0.25 can add points as it coalesces. */
__isl_give isl_set *set_coalesced(__isl_take isl_set *set);
__isl_give isl_pw_aff *function_coalesced(__isl_take isl_pw_aff *function);

/* A strided box around a set that is not empty. False if isl fails or the set is too wide for a box. */
bool set_hull(__isl_keep isl_set *set, Box *hull, bool *is_box);

/* Writes the coordinates of the lexicographically first point. False if there is none. */
bool set_least_point(__isl_keep isl_set *set, int64_t *coordinates);

/* constant + coefficient . (dimensions, then divisions) */
typedef struct {
    int64_t constant;
    int64_t coefficient[];
} LinearForm;

/* A basic set's constraints as forms that must not be negative. NULL if one has a coefficient too large. */
GPtrArray *basic_set_constraints(__isl_keep isl_basic_set *set);

/* tangles.c */

/* Whether a part of it has the divisions of a bit reversal or of a nested hash, which slow isl down in any question. */
bool set_is_tangled(__isl_keep isl_set *set);
bool map_is_tangled(__isl_keep isl_map *map);

/* Whether a question about two of its instances, which has its divisions twice, is that slow. */
bool map_tangles_in_pairs(__isl_keep isl_map *map);

/* Whether it divides a large odd multiple of something. isl's numbers then grow long, and its operations slow. */
bool map_is_hashed(__isl_keep isl_map *map);
