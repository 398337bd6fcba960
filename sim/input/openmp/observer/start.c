/* The program's start and its ends. */
#include "sim/input/openmp/observer/blind_spots.h"
#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/openmp/observer/segment.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/openmp/observer/steps.h"
#include "sim/input/openmp/observer/turns.h"
#include "sim/input/symbols/elf_file.h"

#include <execinfo.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_FRAMES = 16, HANDLER_STACK = 256 << 10, EXIT_GIVEN_UP = 70, PATIENCE_SECONDS = 3 };

ObserverState observer;
__thread bool is_in_program;

static void report_crash(uintptr_t code, const char *text)
{
    if (!outbox_is_open())
        g_printerr("%s: %s\n", OBSERVER_LIBRARY, text);
    outbox_send(MESSAGE_CRASH,
                g_variant_new("(u@s)", code != 0 ? sites_of_code(code) : sites_of_access(0), outbox_text(text)));
}

void observer_give_up(uintptr_t code, const char *format, ...)
{
    is_in_program = false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (void)fflush(NULL);
    report_crash(code, text);
    _exit(EXIT_GIVEN_UP);
}

/* The innermost code on the stack that is the program's own; or 0. */
static uintptr_t programs_code(void)
{
    void *codes[64];
    const int count = backtrace(codes, G_N_ELEMENTS(codes));
    enum { HANDLER_FRAMES = 2 };
    for (int i = HANDLER_FRAMES; i < count; i++) {
        const uintptr_t code = (uintptr_t)codes[i] - (i > HANDLER_FRAMES);
        const char *path = module_path(code);
        if (path != NULL && elf_file_has(path, ELF_IMPORTS, "__tsan_init"))
            return code;
    }
    return 0;
}

static volatile sig_atomic_t crash_signal;

static void crash_again(G_GNUC_UNUSED int number)
{
    (void)raise(crash_signal);
}

/* None of this is safe in a handler. If it fails or hangs, as it does within malloc, regsim still learns of the signal.
 */
static void on_crash(int number)
{
    is_in_program = false;
    crash_signal = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = crash_again}, NULL);
    alarm(PATIENCE_SECONDS);
    g_autofree char *text = observer.is_parallel
                                ? g_strdup_printf("rank %d crashed: %s", observer.running->rank, strsignal(number))
                                : g_strdup_printf("the program crashed: %s", strsignal(number));
    (void)fflush(stdout);
    report_crash(programs_code(), text);
    _exit(EXIT_GIVEN_UP);
}

void observer_catch_crashes(void)
{
    if (!outbox_is_open())
        return;
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(
            signals[i],
            &(struct sigaction){.sa_handler = on_crash, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND | SA_NODEFER)},
            NULL);
}

/* One thread runs at a time, so one stack serves the handlers of all. */
void observer_prepare_thread(void)
{
    static char stack[HANDLER_STACK];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
}

static void leave_to_parent(void)
{
    if (outbox_is_open())
        outbox_close();
}

static void connect_to_regsim(void)
{
    g_auto(GStrv) words = g_strsplit(g_getenv(STREAM_VARIABLE) ?: "", " ", -1);
    observer.ranks = 1;
    if (g_strv_length(words) != 2)
        return;
    observer.ranks = (int)g_ascii_strtoll(words[0], NULL, 10);
    outbox_open((int)g_ascii_strtoll(words[1], NULL, 10));
    outbox_send(MESSAGE_START, g_variant_new_string(REGSIM_VERSION));
    g_unsetenv(STREAM_VARIABLE);
    pthread_atfork(NULL, NULL, leave_to_parent);
    observer_prepare_thread();
    observer_catch_crashes();
}

__attribute__((constructor(102))) static void start(void)
{
    mallopt(M_ARENA_MAX, 1);
    connect_to_regsim();
    observer.running = observer.threads = g_new0(Thread, (size_t)observer.ranks);
    for (int rank = 0; rank < observer.ranks; rank++) {
        Thread *thread = &observer.threads[rank];
        thread->rank = rank;
        thread->frames = g_new0(Activation, thread->frame_capacity = FIRST_FRAMES);
        thread->frames[0].pointer = UINTPTR_MAX;
        sem_init(&thread->turn, 0, 0);
    }
    stacks_start();
    modules_start();
    is_in_program = true;
}

/* After the program's own exit handlers and destructors. */
__attribute__((destructor)) static void finish(void)
{
    is_in_program = false;
    if (!outbox_is_open())
        return;
    if (observer.is_parallel) {
        findings_note(true, "rank %d exits inside a parallel region, which the others have not finished",
                      observer.running->rank);
        turns_abandon();
    } else {
        segment_close();
    }
    steps_finish();
    blind_spots_report();
    outbox_send(MESSAGE_END, g_variant_new_int32(observer.running->rank));
    outbox_close();
}
