#pragma once

#include <jansson.h>

/* Compared rows as HTML: the machine, curves against the ideal or over a parameter, and the tables. */
char *sweep_page(const json_t *rows);
