#pragma once

#include "sim/mpi/calibration.h"

/* A flat cluster of so many such hosts, as SimGrid XML. */
char *calibrated_platform(const Calibration *found, int hosts);
