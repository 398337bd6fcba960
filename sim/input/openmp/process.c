#include "sim/input/openmp/process.h"

#include "model/support/error.h"
#include "sim/files/resources.h"
#include "sim/input/symbols/elf_file.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* High enough to be out of the program's way. */
enum { STREAM_DESCRIPTOR = 197, PIPE_BYTES = 1 << 20 };

bool process_check_entry_points(const char *path, GError **error)
{
    g_autofree char *library = resource_path(OBSERVER_FOLDER "/" OBSERVER_LIBRARY);
    g_autoptr(GPtrArray) offered = elf_file_names(library, ELF_EXPORTS);
    g_autoptr(GPtrArray) needed = elf_file_names(path, ELF_IMPORTS);
    for (guint i = 0; i < needed->len; i++) {
        const char *name = needed->pdata[i];
        if (g_regex_match_simple("^" ENTRY_POINT_PATTERN "$", name, G_REGEX_RAW, 0) &&
            !g_ptr_array_find_with_equal_func(offered, name, g_str_equal, NULL)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, MISSING_ENTRY_POINT, name);
            return false;
        }
    }
    return true;
}

/* With fixed addresses, a program that orders things by address repeats too. */
static void prepare_child(G_GNUC_UNUSED gpointer unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    personality(ADDR_NO_RANDOMIZE);
}

/* This regsim's own observer comes first, whichever one the program was built with. */
static GStrv environment_for(int ranks)
{
    g_autofree char *folder = resource_path(OBSERVER_FOLDER);
    g_autofree char *folders = g_strjoin(":", folder, g_getenv("LD_LIBRARY_PATH"), NULL);
    g_autofree char *stream = g_strdup_printf("%d %d", ranks, STREAM_DESCRIPTOR);
    g_autofree char *threads = g_strdup_printf("%d", ranks);
    GStrv environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", folders, TRUE);
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", threads, TRUE);
    return g_environ_setenv(environment, STREAM_VARIABLE, stream, TRUE);
}

bool process_start(ObservedProcess *process, char *const *arguments, int ranks, int output, int errors, GError **error)
{
    g_auto(GStrv) environment = environment_for(ranks);
    g_autoptr(GError) failure = NULL;
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, &failure) ||
        !g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)arguments, (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN, prepare_child, NULL,
                                          -1, output, errors, &ends[1], &(int){STREAM_DESCRIPTOR}, 1, &process->id,
                                          NULL, NULL, NULL, &failure)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "cannot start the program: %s", failure->message);
        return false;
    }
    close(ends[1]);
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    process->stream = fdopen(ends[0], "r");
    return true;
}

/* A program that writes out of bounds can damage its observer, so nothing that comes from it is trusted. */
GVariant *process_read(const ObservedProcess *process, MessageKind *kind)
{
    MessageHeader header;
    if (fread(&header, sizeof header, 1, process->stream) != 1 || header.kind > MESSAGE_END)
        return NULL;
    g_autofree void *bytes = g_try_malloc(header.size + 1);
    if (bytes == NULL || fread(bytes, 1, header.size, process->stream) != header.size)
        return NULL;
    *kind = (MessageKind)header.kind;
    void *owned = g_steal_pointer(&bytes);
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(message_type(*kind)), owned, header.size, FALSE, g_free, owned));
}

int process_finish(const ObservedProcess *process)
{
    int status = 0;
    (void)fclose(process->stream);
    TEMP_FAILURE_RETRY(waitpid(process->id, &status, 0));
    return status;
}
