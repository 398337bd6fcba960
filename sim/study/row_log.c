#include "sim/study/row_log.h"

#include "sim/report/words.h"
#include "sim/study/scaling.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct RowLog {
    char *name;
    int file;
    json_t *rows; /* by key */
    bool ends_in_mid_line;
};

static bool refuse(const RowLog *log, const char *cause, GError **error)
{
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--resume '%s': %s", log->name, cause);
    return false;
}

/* A line that was cut off by a crash is passed over, but not one that never was a row. */
static bool read_rows(RowLog *log, char *text, GError **error)
{
    log->ends_in_mid_line = *text != '\0' && !g_str_has_suffix(text, "\n");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(json_t) row = json_loads(*line, 0, NULL);
        const char *key = text_of(row_sweep(row), "key");
        if (**line != '{' && *g_strstrip(*line) != '\0')
            return refuse(log, "this is not a file of a sweep's rows", error);
        const bool is_final =
            report_exit_status(row) != EXIT_NO_VERDICT || json_is_true(json_object_get(row, "refused"));
        if (key != NULL && text_of(row, "scenario") != NULL && is_final)
            json_object_set(log->rows, key, row);
    }
    return true;
}

RowLog *row_log_open(const char *path, GError **error)
{
    g_autoptr(RowLog) log = g_new(RowLog, 1);
    *log = (RowLog){.name = g_filename_display_name(path),
                    .file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666),
                    .rows = json_object()};
    g_autofree char *text = NULL;
    if (log->file < 0 || !g_file_get_contents(path, &text, NULL, NULL)) {
        refuse(log, g_strerror(errno), error);
        return NULL;
    }
    return read_rows(log, text, error) ? g_steal_pointer(&log) : NULL;
}

void row_log_free(RowLog *log)
{
    if (log->file >= 0)
        close(log->file);
    json_decref(log->rows);
    g_free(log->name);
    g_free(log);
}

json_t *row_log_find(const RowLog *log, const char *key)
{
    return json_object_get(log->rows, key);
}

/* One write for each row, so that sweeps that share the file don't mix their lines. */
bool row_log_append(RowLog *log, const json_t *row, GError **error)
{
    g_autofree char *json = report_to_json(row);
    g_autofree char *line = g_strconcat(log->ends_in_mid_line ? "\n" : "", json, "\n", NULL);
    log->ends_in_mid_line = false;
    errno = ENOSPC;
    return write(log->file, line, strlen(line)) == (ssize_t)strlen(line) || refuse(log, g_strerror(errno), error);
}
