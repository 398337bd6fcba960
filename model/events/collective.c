#include "model/events/collective.h"

const char *const collective_path_names[] = {"flat", "two-level", "offload", NULL};
