#pragma once

#include <jansson.h>

/* Compared rows as HTML: curves against the ideal, and the tables. */
char *sweep_page(const json_t *rows);
