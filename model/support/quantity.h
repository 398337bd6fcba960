/* Numbers with SimGrid's units. Each leaves the value alone if `text` is NULL. */
#pragma once

#include "model/support/error.h"

#include <stdbool.h>

bool quantity_read_speed(const char *option, const char *text, double *flops_a_second, GError **error);
bool quantity_read_bandwidth(const char *option, const char *text, double *bytes_a_second, GError **error);
bool quantity_read_seconds(const char *option, const char *text, double *seconds, GError **error);

/* For these the unit may be left out. */
bool quantity_read_duration(const char *option, const char *text, double *seconds, GError **error);
bool quantity_read_bytes(const char *option, const char *text, size_t *bytes, GError **error);
