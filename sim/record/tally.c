#include "sim/record/tally.h"

Tally *tally_new(int ranks)
{
    Tally *tally = g_new(Tally, 1);
    *tally = (Tally){.ranks = ranks, .output = g_ptr_array_new_with_free_func(g_free)};
    return tally;
}

void tally_free(Tally *tally)
{
    g_ptr_array_unref(tally->output);
    g_free(tally);
}

void tally_listen(const Event *event, void *data)
{
    Tally *tally = data;
    if (tally->finished == tally->ranks)
        return;
    switch (event->kind) {
    case EVENT_SEND:
        tally->messages++;
        *(event->message.is_reduction ? &tally->reduction_bytes : &tally->bytes) += (int64_t)event->message.bytes;
        tally->control_bytes += (int64_t)event->message.control_bytes;
        break;
    case EVENT_REDUCTION_END:
        tally->reduction_bytes += (int64_t)event->region.bytes;
        tally->collectives += event->rank == 0 && event->region.bytes > 0;
        break;
    case EVENT_INSPECTION:
        tally->control_bytes += (int64_t)event->message.control_bytes;
        tally->collectives += event->rank == 0;
        break;
    case EVENT_BARRIER:
        tally->collectives += event->rank == 0;
        break;
    case EVENT_PRINT:
        g_ptr_array_add(tally->output, g_strdup(event->text));
        break;
    case EVENT_FINISH:
        tally->finished++;
        tally->simulated_time = MAX(tally->simulated_time, event->time);
        break;
    case EVENT_RECEIVE:
    case EVENT_LOCAL_COPY:
    case EVENT_MERGE:
    case EVENT_EXCHANGE_END:
    case EVENT_WAIT:
    case EVENT_MAY_WRITE:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_BUFFER_RESET:
    case EVENT_PHASE_BEGIN:
    case EVENT_NEED:
    case EVENT_LANDING:
    case EVENT_WORK:
    case EVENT_ITERATION:
    case EVENT_ACCESS:
    case EVENT_WORK_END:
    case EVENT_ABSENCE:
    case EVENT_ARRAY:
    case EVENT_TOUCH:
    case EVENT_COMMIT:
    case EVENT_RUNTIME:
    case EVENT_CONSTRUCT_BEGIN:
    case EVENT_CONSTRUCT_END:
    case EVENT_SHARE:
    case EVENT_POST:
        break;
    }
}

void tally_take_traffic(Tally *tally, Tally *from)
{
    tally->messages += from->messages;
    tally->bytes += from->bytes;
    tally->control_bytes += from->control_bytes;
    tally->reduction_bytes += from->reduction_bytes;
    tally->collectives += from->collectives;
    *from = (Tally){.ranks = from->ranks, .output = from->output};
}
