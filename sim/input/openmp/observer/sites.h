/* Source lines, under the numbers by which regsim knows them. */
#pragma once

#include "sim/input/openmp/observer/shadow.h"
#include "sim/input/symbols/modules.h"

guint sites_of_line(CodeLine line);

/* The innermost line of that code which is not in a system header. */
CodeLine sites_line_of(uintptr_t code);
guint sites_of_code(uintptr_t code);

/* Whether it has a line outside the system's headers. */
bool sites_is_own(ShortCode code);

/* For 0, a line of the running function. */
guint sites_of_access(ShortCode code);

/* The directive that a stretch is listed under. It lies between the barriers `opening` and `closing`, or the region's
 * own bounds where those are 0. */
guint sites_of_stretch(uintptr_t region, uintptr_t opening, uintptr_t closing, ShortCode typical);
