#include "verify/ledger/tile_log.h"

#include "model/eval/evaluator.h"

static TileLog *opened(TileLog **log)
{
    if (*log == NULL) {
        *log = g_new(TileLog, 1);
        **log = (TileLog){.marks = g_array_new(FALSE, FALSE, sizeof(TileMark)),
                          .accesses = g_array_new(FALSE, FALSE, sizeof(LoggedAccess)),
                          .indices = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    }
    return *log;
}

static void log_access(const TileLog *log, const ElementAccess *made, guint dims)
{
    const LoggedAccess access = {.reference = made->reference,
                                 .offset = made->offset,
                                 .indices = log->indices->len - dims,
                                 .is_write = made->is_write};
    g_array_append_val(log->accesses, access);
}

void tile_log_record(TileLog **log, const Phase *pipeline, const Event *event, guint notes)
{
    const guint dims = (guint)phase_loop(pipeline)->dims;
    if (event->kind == EVENT_WORK && event->work.phase == pipeline) {
        const TileMark mark = {notes, opened(log)->accesses->len};
        g_array_append_val((*log)->marks, mark);
    } else if (event->kind == EVENT_ITERATION && event->iteration.indices != NULL) {
        g_array_append_vals(opened(log)->indices, event->iteration.indices, dims);
    } else if (event->kind == EVENT_ACCESS) {
        for (size_t i = 0; i < event->access.count; i++)
            if (event->access.list[i].reference->variable->is_written)
                log_access(opened(log), &event->access.list[i], dims);
    }
}

void tile_log_free(TileLog *log)
{
    g_array_unref(log->marks);
    g_array_unref(log->accesses);
    g_array_unref(log->indices);
    g_free(log);
}
