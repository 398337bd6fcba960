#pragma once

#include <jansson.h>

/* A run's report as HTML. `pictures` may be NULL. */
char *run_page(const json_t *report, const json_t *pictures);
