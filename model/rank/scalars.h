/* The values of a frame's scalars, for another frame to take over. */
#pragma once

#include "model/eval/frame.h"

/* By variable id. */
Scalar *scalars_save(const Instance *instance, const Frame *frame);

/* Tracked ones are left alone unless asked for, since ranks may hold different versions of those. */
void scalars_restore(const Instance *instance, const Frame *frame, const Scalar *scalars, bool with_tracked);
