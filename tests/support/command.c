#include "tests/support/command.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static char *scratch;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    if (scratch == NULL) {
        scratch = g_dir_make_tmp("regsim-test-XXXXXX", NULL);
        assert_int_equal(atexit(remove_scratch), 0);
    }
    return scratch;
}

void scratch_write(const char *name, const char *contents)
{
    scratch_write_bytes(name, contents, strlen(contents));
}

void scratch_write_bytes(const char *name, const void *contents, size_t size)
{
    g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(path, contents, (gssize)size, NULL));
}

GBytes *scratch_read(const char *name)
{
    g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);
    char *contents = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &contents, &size, NULL) ? g_bytes_new_take(contents, size) : NULL;
}

char *scratch_read_text(const char *name)
{
    GBytes *contents = scratch_read(name);
    return contents != NULL ? g_bytes_unref_to_data(contents, &(gsize){0}) : NULL;
}

void command_clear(Command *command)
{
    g_free(command->out);
    g_free(command->err);
    json_decref(command->report);
}

Command command_line(const char *program, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    g_autofree char *binary = g_shell_quote(program);
    g_autofree char *line = g_strjoin(" ", binary, arguments, NULL);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));

    Command command = {0};
    int wait_status = 0;
    assert_true(g_spawn_sync(scratch_folder(), argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &command.out, &command.err,
                             &wait_status, NULL));
    if (!WIFEXITED(wait_status) || strstr(command.err, "Sanitizer") != NULL ||
        strstr(command.err, "runtime error") != NULL)
        fail_msg("%s crashed:\n%s", line, command.err);
    command.status = WEXITSTATUS(wait_status);
    command.report = json_loads(command.out, 0, NULL);
    return command;
}

Command run_text(const char *scenario, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *options = g_strdup_vprintf(format, list);
    va_end(list);
    scratch_write("s.scn", scenario);
    return regsim("run s.scn --json %s", options);
}

Command with_rows(Command command)
{
    json_decref(command.report);
    command.report = json_array();
    g_auto(GStrv) lines = g_strsplit(g_strchomp(command.out), "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        assert_int_equal(json_array_append_new(command.report, json_loads(*line, 0, NULL)), 0);
    return command;
}

const json_t *report_at(const Command *command, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    const json_t *value = command->report;
    for (char **key = keys; *key != NULL; key++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*key, NULL, 10))
                                     : json_object_get(value, *key);
    if (value == NULL)
        fail_msg("no %s in:\n%s%s", path, command->out, command->err);
    return value;
}

const char *report_text(const Command *command, const char *path)
{
    const char *text = json_string_value(report_at(command, path));
    return text != NULL ? text : "(not text)";
}

int64_t report_integer(const Command *command, const char *path)
{
    assert_true(json_is_integer(report_at(command, path)));
    return json_integer_value(report_at(command, path));
}

double report_real(const Command *command, const char *path)
{
    assert_true(json_is_number(report_at(command, path)));
    return json_number_value(report_at(command, path));
}

void assert_refused(const Command *command, const char *message)
{
    assert_contains(command->err, message);
    assert_int_equal(command->status, 2);
}

void assert_ok(const Command *command)
{
    if (command->status != 0 || strcmp(report_text(command, "verdict"), "ok") != 0)
        fail_msg("exit %d:\n%s%s", command->status, command->out, command->err);
}

void assert_printed(const Command *command, const char *expected)
{
    assert_ok(command);
    g_autoptr(GString) printed = g_string_new(NULL);
    const json_t *lines = report_at(command, "output");
    for (size_t i = 0; i < json_array_size(lines); i++)
        g_string_append_printf(printed, "%s%s", i > 0 ? "|" : "", json_string_value(json_array_get(lines, i)));
    assert_string_equal(printed->str, expected);
}
