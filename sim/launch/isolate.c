#include "sim/launch/isolate.h"

#include "model/support/text_file.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* Shared with the child. */
typedef struct {
    bool answered, failed;
    RegsimError code;
    ErrorPosition position;
    char blame[1024];
    char suspects[SIMGRID_OTHER_END][1024];
} Status;

typedef struct {
    Status *status;
    int answer, log; /* files in memory */
    ChildCompanion companion;
    gpointer companion_data;
} Channel;

static Channel channel_to_parent;

void isolate_blame(RegsimError code, const char *format, ...)
{
    Status *status = channel_to_parent.status;
    va_list arguments;
    va_start(arguments, format);
    status->code = code;
    g_vsnprintf(status->blame, sizeof status->blame, format, arguments);
    va_end(arguments);
}

void isolate_suspect(SimgridEnd end, const char *format, ...)
{
    Status *status = channel_to_parent.status;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(status->suspects[end], sizeof status->suspects[end], format, arguments);
    va_end(arguments);
}

static void deliver(const char *answer, const GError *error)
{
    Status *status = channel_to_parent.status;
    status->failed = answer == NULL;
    status->code = answer == NULL ? (RegsimError)error->code : REGSIM_ERROR_NO_VERDICT;
    status->position = answer == NULL ? error_position(error) : (ErrorPosition){0};
    status->answered = dprintf(channel_to_parent.answer, "%s", answer != NULL ? answer : error->message) >= 0;
}

void isolate_finish(const char *answer, const GError *error)
{
    deliver(answer, error);
    _exit(EXIT_SUCCESS);
}

static _Noreturn void run_child(const Channel *channel, pid_t parent, IsolatedJob job, gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    dup2(channel->log, STDOUT_FILENO);
    dup2(channel->log, STDERR_FILENO);
    channel_to_parent = *channel;
    isolate_blame(REGSIM_ERROR_NO_VERDICT, "the simulation could not start");

    GError *error = NULL;
    char *answer = job(data, &error);
    deliver(answer, error);
    g_free(answer);
    g_clear_error(&error);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    /* Taking the engine apart would only cost time. */
    _exit(EXIT_SUCCESS);
}

static void explain_abnormal_end(const Channel *channel, int wait_status, GError **error)
{
    g_autofree char *log = text_file_in_memory(channel->log);
    SimgridEnd end = SIMGRID_OTHER_END;
    g_autofree char *cause = simgrid_log_cause(log, &end);
    const char *suspect = end != SIMGRID_OTHER_END ? channel->status->suspects[end] : "";
    if (end == SIMGRID_NO_ROUTE || *suspect != '\0') {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: %s", channel->status->blame,
                    *suspect != '\0' ? suspect : cause);
        return;
    }
    const RegsimError code = channel->status->code;
    const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (cause == NULL && signal == SIGKILL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT,
                    "the simulation was killed, by someone or for lack of memory");
        return;
    }
    /* Where the input is to blame, how SimGrid crashed on it adds nothing. */
    if (cause == NULL && code == REGSIM_ERROR_NO_VERDICT)
        cause = signal != 0 ? g_strdup(g_strsignal(signal))
                            : g_strdup_printf("its process ended with status %d\n%s", WEXITSTATUS(wait_status), log);
    g_set_error(error, REGSIM_ERROR, (int)code, "%s%s%s", channel->status->blame, cause != NULL ? ": " : "",
                cause != NULL ? g_strchomp(cause) : "");
}

/* The child is not reaped yet, so its id stays its own for as long as the companion may use it. */
static void accompany(const Channel *channel, pid_t child)
{
    siginfo_t ending;
    channel->companion(child, channel->companion_data);
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT));
    channel->companion(0, channel->companion_data);
}

static char *run_and_wait(const Channel *channel, IsolatedJob job, gpointer data, GError **error)
{
    const pid_t parent = getpid();
    (void)fflush(NULL);
    const pid_t child = channel->status != MAP_FAILED && channel->answer >= 0 && channel->log >= 0 ? fork() : -1;
    if (child == 0)
        run_child(channel, parent, job, data);
    if (child > 0 && channel->companion != NULL)
        accompany(channel, child);
    int wait_status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)) < 0) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "cannot run a process for the simulation: %s",
                    g_strerror(errno));
        return NULL;
    }
    if (wait_status != 0 || !channel->status->answered) {
        explain_abnormal_end(channel, wait_status, error);
        return NULL;
    }
    g_autofree char *answer = text_file_in_memory(channel->answer);
    if (!channel->status->failed)
        return g_steal_pointer(&answer);
    g_set_error_literal(error, REGSIM_ERROR, (int)channel->status->code, answer);
    error_set_position(error, channel->status->position, NULL);
    return NULL;
}

char *isolate(IsolatedJob job, gpointer data, GError **error)
{
    return isolate_accompanied(job, data, NULL, NULL, error);
}

char *isolate_accompanied(IsolatedJob job, gpointer data, ChildCompanion companion, gpointer companion_data,
                          GError **error)
{
    const Channel channel = {.status =
                                 mmap(NULL, sizeof(Status), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                             .answer = memfd_create("regsim-answer", MFD_CLOEXEC),
                             .log = memfd_create("regsim-log", MFD_CLOEXEC),
                             .companion = companion,
                             .companion_data = companion_data};
    char *answer = run_and_wait(&channel, job, data, error);
    munmap(channel.status, sizeof(Status));
    close(channel.answer);
    close(channel.log);
    return answer;
}
