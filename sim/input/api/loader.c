#include "sim/input/api/loader.h"

#include "model/step/libstep/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

typedef struct {
    void *handle;
    int (*main)(int argc, char **argv, char **environment);
    bool returns_status;
    jmp_buf on_exit;
    RankExit exit;
    bool is_aborted;
    char **arguments; /* never freed, since libgfortran shows one rank's to all */
} Copy;

static Copy *copies;
static void (*on_free)(int rank, const void *start, size_t size);

/* Every rank fills whole arrays, and with small pages the faults would take most of a run. */
static void *with_huge_pages(void *memory, size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    const size_t offset = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    if (memory != NULL && size >= HUGE_PAGE)
        madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
    return memory;
}

static int give_globals_huge_pages(struct dl_phdr_info *object, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED void *data)
{
    for (int i = 0; g_str_has_prefix(object->dlpi_name, "/proc/") && i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            with_huge_pages((void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr), object->dlpi_phdr[i].p_memsz);
    return 0;
}

static bool fail(const char *path, const char *cause, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                "cannot load '%s': %s; a program is built with 'regsim cc' or 'regsim fc', or with 'regsim instrument' "
                "if it uses OpenMP",
                name, cause);
    return false;
}

/* The file stays open: its number is its name, by which the dynamic loader tells the copies apart. */
static bool load_copy(const char *path, GMappedFile *program, Copy *copy, GError **error)
{
    const int file = memfd_create("regsim-rank", MFD_CLOEXEC);
    const size_t size = g_mapped_file_get_length(program);
    if (file < 0 || write(file, g_mapped_file_get_contents(program), size) != (ssize_t)size) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "cannot copy the program for each rank: %s",
                    g_strerror(errno));
        return false;
    }
    /* gdb opens this name too, and would hang on a file of its own if it said "self". */
    g_autofree char *process = g_file_read_link("/proc/self", NULL);
    g_autofree char *name = g_strdup_printf("/proc/%s/fd/%d", process, file);
    copy->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (copy->handle == NULL) {
        const char *cause = dlerror();
        return fail(path, g_str_has_prefix(cause, name) ? cause + strlen(name) + strlen(": ") : cause, error);
    }
    /* smpif90 turns a free-form program into this subroutine. */
    copy->main = dlsym(copy->handle, "user_main_");
    copy->returns_status = copy->main == NULL;
    if (copy->returns_status)
        copy->main = dlsym(copy->handle, "main");
    return copy->main != NULL || fail(path, "it has no main program", error);
}

bool loader_load(const char *path, int ranks, void (*freed)(int rank, const void *start, size_t size), GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) program = g_mapped_file_new(path, FALSE, &failure);
    if (program == NULL)
        return fail(path, g_file_test(path, G_FILE_TEST_EXISTS) ? failure->message : g_strerror(ENOENT), error);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    g_setenv("GFORTRAN_UNBUFFERED_PRECONNECTED", "y", TRUE);
    copies = g_new0(Copy, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++)
        if (!load_copy(path, program, &copies[rank], error))
            return false;
    dl_iterate_phdr(give_globals_huge_pages, NULL);
    on_free = freed;
    return true;
}

int loader_running_rank(void)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static _Noreturn void end_rank(int status, void *caller)
{
    Copy *copy = &copies[loader_running_rank()];
    copy->exit = (RankExit){.status = status & 0xff, .caller = caller};
    longjmp(copy->on_exit, 1);
}

/* Fortran's STOP calls exit() from its library. Such a call uses up one handler, and ends the part that made it. */
static void catch_exit(void)
{
    on_exit(end_rank, NULL);
}

RankExit loader_run(int rank, char *const *arguments)
{
    Copy *copy = &copies[rank];
    const int count = (int)g_strv_length((char **)arguments);
    copy->arguments = g_strdupv((char **)arguments);
    /* A main program does this itself, but not the subroutine that smpif90 makes of one. */
    void (*set_fortran_arguments)(int count, char **list) = dlsym(copy->handle, "_gfortran_set_args");
    if (!copy->returns_status && set_fortran_arguments != NULL)
        set_fortran_arguments(count, copy->arguments);
    catch_exit();
    if (setjmp(copy->on_exit) == 0) {
        const int returned = copy->main(count, copy->arguments, environ);
        copy->exit.status = copy->returns_status ? returned & 0xff : 0;
    }
    return copy->exit;
}

/* dlclose would run them too, but it holds a lock that a destructor's exit would never release. */
static void run_destructors(const Copy *copy)
{
    const struct link_map *map = NULL;
    dlinfo(copy->handle, RTLD_DI_LINKMAP, (void *)&map);
    size_t offset = 0;
    size_t bytes = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        offset = entry->d_tag == DT_FINI_ARRAY ? entry->d_un.d_ptr : offset;
        bytes = entry->d_tag == DT_FINI_ARRAYSZ ? entry->d_un.d_val : bytes;
    }
    void (*const *destructors)(void) = (void (*const *)(void))(map->l_addr + offset);
    for (size_t left = bytes / sizeof *destructors; left > 0 && !copy->is_aborted; left--)
        destructors[left - 1]();
}

int loader_finish(int rank)
{
    Copy *copy = &copies[rank];
    catch_exit();
    if (setjmp(copy->on_exit) == 0)
        run_destructors(copy);
    return copy->exit.status;
}

void loader_flush(void)
{
    void (*flush_fortran_unit)(const int *unit) = dlsym(copies[0].handle, "_gfortran_flush_i4");
    if (flush_fortran_unit != NULL)
        flush_fortran_unit(NULL);
    (void)fflush(NULL);
}

/* The rest take the place of the libraries' own functions; exports.list shows them to the program. */

void smpi_exit(int status)
{
    end_rank(status, __builtin_return_address(0));
}

int MPI_Abort(G_GNUC_UNUSED MPI_Comm communicator, int status)
{
    copies[loader_running_rank()].is_aborted = true;
    end_rank((status & 0xff) != 0 ? status : EXIT_FAILURE, NULL);
}

/* The launcher starts and ends MPI. */
int MPI_Init(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    return MPI_SUCCESS;
}

int MPI_Init_thread(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv, int required, int *provided)
{
    *provided = MIN(required, MPI_THREAD_FUNNELED);
    return MPI_SUCCESS;
}

int MPI_Finalize(void)
{
    return MPI_SUCCESS;
}

void *__wrap_malloc(size_t size)
{
    return with_huge_pages(malloc(size), size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return with_huge_pages(calloc(count, size), count * size);
}

static void *released(void *memory)
{
    if (memory != NULL && on_free != NULL)
        on_free(loader_running_rank(), memory, malloc_usable_size(memory));
    return memory;
}

void *__wrap_realloc(void *memory, size_t size)
{
    return realloc(released(memory), size);
}

void __wrap_free(void *memory)
{
    free(released(memory));
}
