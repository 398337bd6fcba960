/* What some ranks ran, needed, wrote and received in the first few runs of each phase. */
#pragma once

#include "model/eval/instance.h"
#include "model/events/events.h"
#include "sim/json/json.h"

typedef struct Samples Samples;

/* `ranks` (int64_t) are the ones to watch; the first few if it is empty. Borrows `instance`. */
Samples *samples_new(const Instance *instance, const GArray *ranks);
void samples_free(Samples *samples);

/* An EventListener. */
void samples_listen(const Event *event, void *samples);

/* Sets "runs", "messages", "bytes" and "samples": the first run, and the next one whose messages differ from that. */
void samples_describe(const Samples *samples, const Phase *phase, json_t *entry);
