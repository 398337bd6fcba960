#pragma once

#include <jansson.h>

/* The machine of a report in one or two lines, parted by `separator`; NULL for a real run, or a report without one. */
char *machine_words(const json_t *report, const char *separator);
