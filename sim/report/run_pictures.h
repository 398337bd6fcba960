/* Draws what pictures.h describes. */
#pragma once

#include <glib.h>
#include <jansson.h>

void draw_timeline(GString *page, const json_t *timeline, const json_t *path, int ranks);
void draw_matrix(GString *page, const json_t *matrix, int ranks);
void draw_cells(GString *page, const json_t *violation, const json_t *picture);
