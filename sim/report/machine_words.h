#pragma once

#include <jansson.h>

/* The machine of a report in one or two lines, parted by `separator`; NULL for a real run, or a report without one. */
char *machine_words(const json_t *report, const char *separator);

/* Likewise for what the machines of all the reports have in common. */
char *machine_words_in_common(const json_t *reports, const char *separator);
