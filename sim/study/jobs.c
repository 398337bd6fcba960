#include "sim/study/jobs.h"

#include "model/support/arguments.h"
#include "model/support/text_file.h"
#include "sim/study/progress.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

typedef struct {
    const Batch *batch;
    const GPtrArray *points;
    guint next;
    GPtrArray *running;
    Progress progress;
    bool interrupted;
} Pool;

typedef struct {
    Pool *pool;
    guint position;
    GPid process;
    int out, err, text; /* files in memory; the last is -1 unless the point has one */
    gint64 started;
    bool timed_out;
} Job;

static char *take_contents(int file)
{
    char *contents = text_file_in_memory(file);
    close(file);
    return contents;
}

static json_t *stand_in(const RunPoint *point, const char *reason, bool refused)
{
    g_autofree char *name = g_filename_display_name(point->scenario);
    return json_pack("{si ss ss ss si sb s[]}", "format", REPORT_FORMAT, "verdict", "inconclusive", "unfinished",
                     reason, "scenario", name, "ranks", point->ranks, "refused", refused, "violations");
}

static json_t *report_of(const Job *job, int wait_status)
{
    const RunPoint *point = job->pool->points->pdata[job->position];
    g_autofree char *out = take_contents(job->out);
    g_autofree char *err = g_strchomp(take_contents(job->err));
    g_autoptr(json_t) answer = WIFEXITED(wait_status) ? json_loads(out, 0, NULL) : NULL;
    json_t *error = json_object_get(answer, "error");
    if (answer != NULL && error == NULL) {
        if (point->parameters != NULL)
            json_object_set(answer, "parameters", point->parameters);
        return g_steal_pointer(&answer);
    }
    g_autofree char *reason =
        error != NULL    ? g_strdup(json_string_value(json_object_get(answer, "message")))
        : job->timed_out ? g_strdup_printf("no answer within the time limit of %g s", job->pool->batch->time_limit)
        : WIFSIGNALED(wait_status) ? g_strdup(g_strsignal(WTERMSIG(wait_status)))
                                   : g_strdup(err);
    json_t *report = stand_in(point, reason, WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_BAD_INPUT);
    if (error != NULL)
        json_object_set(report, "error", error);
    return report;
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static void finish(Pool *pool, guint position, json_t *report, double seconds)
{
    progress_hide(&pool->progress);
    pool->batch->finished(position, report, seconds, pool->batch->data);
    progress_advance(&pool->progress, ((const RunPoint *)pool->points->pdata[position])->ranks);
}

static void on_exit_of_job(G_GNUC_UNUSED GPid process, int wait_status, gpointer data)
{
    Job *job = data;
    g_autoptr(json_t) report = report_of(job, wait_status);
    if (!job->pool->interrupted || WIFEXITED(wait_status))
        finish(job->pool, job->position, g_steal_pointer(&report), seconds_since(job->started));
    g_ptr_array_remove(job->pool->running, job);
}

/* In a group of its own, a child is spared the terminal's Ctrl-C, which would look like a failed run. */
static void prepare_child(G_GNUC_UNUSED gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
}

/* Each run of a program reads standard input from its start, which only a file allows. Else -1. */
static int open_input(const RunPoint *point)
{
    return point->program != NULL && g_file_test(STANDARD_INPUT, G_FILE_TEST_IS_REGULAR)
               ? open(STANDARD_INPUT, O_RDONLY | O_CLOEXEC)
               : -1;
}

static void job_free(Job *job)
{
    if (job->text >= 0)
        close(job->text);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

static void start(Pool *pool, guint position)
{
    const RunPoint *point = pool->points->pdata[position];
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arguments_add(builder, "/proc/self/exe", "regsim", "--json-errors", run_point_verb(point), "--json");
    if (pool->batch->wants_final_values && point->program == NULL)
        arguments_add(builder, "--final-values");
    arguments_add_list(builder, (const char **)point->arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Job) job = g_new(Job, 1);
    *job = (Job){.pool = pool,
                 .position = position,
                 .out = memfd_create("out", MFD_CLOEXEC),
                 .err = memfd_create("err", MFD_CLOEXEC),
                 .text = -1,
                 .started = g_get_monotonic_time()};
    g_autoptr(GError) error = NULL;
    const int input = open_input(point);
    g_auto(GStrv) environment =
        point->text != NULL ? text_file_environment_with(point->scenario, point->text, &job->text) : NULL;
    g_spawn_async_with_fds(NULL, argv, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
                           prepare_child, NULL, &job->process, input, job->out, job->err, &error);
    if (input >= 0)
        close(input);
    if (error != NULL) {
        close(job->out);
        close(job->err);
        finish(pool, position, stand_in(point, error->message, false), 0);
        return;
    }
    g_child_watch_add(job->process, on_exit_of_job, job);
    g_ptr_array_add(pool->running, g_steal_pointer(&job));
}

static gboolean on_tick(gpointer data)
{
    Pool *pool = data;
    for (guint i = 0; i < pool->running->len; i++) {
        Job *job = pool->running->pdata[i];
        job->timed_out = pool->batch->time_limit > 0 && seconds_since(job->started) > pool->batch->time_limit;
        if (job->timed_out || pool->interrupted)
            kill(job->process, SIGKILL);
    }
    progress_show(&pool->progress);
    return G_SOURCE_CONTINUE;
}

static gboolean on_signal(gpointer pool)
{
    ((Pool *)pool)->interrupted = true;
    return on_tick(pool);
}

bool batch_run(const Batch *batch, const GPtrArray *points)
{
    enum { TICK_MILLISECONDS = 100 };
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
    Pool pool = {.batch = batch, .points = points, .running = running, .progress = {.started = g_get_monotonic_time()}};
    for (guint i = 0; i < points->len && !batch->is_quiet; i++)
        progress_expect(&pool.progress, ((const RunPoint *)points->pdata[i])->ranks);
    const guint sources[] = {g_timeout_add(TICK_MILLISECONDS, on_tick, &pool),
                             g_unix_signal_add(SIGINT, on_signal, &pool), g_unix_signal_add(SIGTERM, on_signal, &pool),
                             g_unix_signal_add(SIGHUP, on_signal, &pool)};
    while (running->len > 0 || (pool.next < points->len && !pool.interrupted)) {
        if (running->len < (guint)batch->parallel && pool.next < points->len && !pool.interrupted)
            start(&pool, pool.next++);
        else
            g_main_context_iteration(NULL, TRUE);
    }
    progress_hide(&pool.progress);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return !pool.interrupted;
}

static void keep_report(G_GNUC_UNUSED guint position, json_t *report, G_GNUC_UNUSED double wall_seconds, gpointer kept)
{
    *(json_t **)kept = report;
}

json_t *batch_run_alone(Batch batch, const RunPoint *point)
{
    g_autoptr(json_t) report = NULL;
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, (gpointer)point);
    batch.parallel = 1;
    batch.finished = keep_report;
    batch.data = (gpointer)&report;
    return batch_run(&batch, only) ? g_steal_pointer(&report) : NULL;
}
