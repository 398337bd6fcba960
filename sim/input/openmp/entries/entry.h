/* The entry points are what gcc's code calls: its sanitizer's hooks, libgomp's interface, and parts of its libraries.
 */
#pragma once

#include "sim/input/openmp/observer/segment.h"

/* Begins the definition of one. No header declares them. */
#define ENTRY(type, name, ...)       \
    EXPORTED type name(__VA_ARGS__); \
    type name(__VA_ARGS__)

/* Another name for one that is defined in this file. */
#define ENTRY_ALIAS(alias_name, name) EXPORTED __typeof__(name) alias_name __attribute__((alias(#name)))

/* Within an entry point: it reads or writes this memory for its caller. */
#define READS(start, size) segment_access_range(start, size, false, CALLER)
#define WRITES(start, size) segment_access_range(start, size, true, CALLER)
