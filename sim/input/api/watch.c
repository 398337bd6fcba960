#include "sim/input/api/watch.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Below this, a copy costs less than the system calls. */
enum { FEWEST_PROTECTED_PAGES = 8 };

struct Watch {
    char *start, *end;
    const ElementInfo *element;
    char *first_page;
    size_t pages;
    char **copies;  /* by page; NULL until it is opened */
    GArray *opened; /* size_t */
    bool protects;
    bool is_guarded; /* all pages but the first and the last began read-only */
};

static GPtrArray *guarded;
static size_t page_size;

static char *page_start(const Watch *watch, size_t page)
{
    return MAX(watch->first_page + page * page_size, watch->start);
}

static size_t page_bytes(const Watch *watch, size_t page)
{
    return (size_t)(MIN(watch->first_page + (page + 1) * page_size, watch->end) - page_start(watch, page));
}

static size_t page_of(const Watch *watch, const char *address)
{
    return (size_t)(address - watch->first_page) / page_size;
}

/* The pages at the ends may hold other variables too, so they are never protected. */
static bool set_access(const Watch *watch, size_t first, size_t last, int access)
{
    first = MAX(first, 1);
    last = MIN(last, watch->pages - 2);
    return first > last || mprotect(watch->first_page + first * page_size, (last - first + 1) * page_size, access) == 0;
}

static void copy_pages(const Watch *watch, size_t first, size_t last)
{
    for (size_t page = first; page <= last; page++) {
        if (watch->copies[page] != NULL)
            continue;
        watch->copies[page] = g_memdup2(page_start(watch, page), page_bytes(watch, page));
        g_array_append_val(watch->opened, page);
    }
}

/* The kernel refuses to cut memory into too many pieces. Opening all of the array joins them again. */
static void open_pages(const Watch *watch, size_t first, size_t last)
{
    copy_pages(watch, first, last);
    if (!watch->is_guarded || set_access(watch, first, last, PROT_READ | PROT_WRITE))
        return;
    copy_pages(watch, 0, watch->pages - 1);
    set_access(watch, 0, watch->pages - 1, PROT_READ | PROT_WRITE);
}

/* The fault comes from a store to an array, never from within malloc, so this may allocate. */
static void on_fault(int number, siginfo_t *details, G_GNUC_UNUSED void *context)
{
    const char *address = details->si_addr;
    for (guint i = 0; i < guarded->len; i++) {
        const Watch *watch = guarded->pdata[i];
        if (address >= watch->start && address < watch->end && watch->copies[page_of(watch, address)] == NULL) {
            open_pages(watch, page_of(watch, address), page_of(watch, address));
            return;
        }
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void watch_catch_faults(void)
{
    enum { HANDLER_STACK_BYTES = 256 << 10 };
    static char stack[HANDLER_STACK_BYTES];
    guarded = g_ptr_array_new();
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
}

Watch *watch_new(void *base, int64_t elements, ElementType type, bool protects)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.start = base,
                     .end = (char *)base + (size_t)elements * element_info(type)->size,
                     .element = element_info(type),
                     .first_page = (char *)base - (uintptr_t)base % page_size,
                     .opened = g_array_new(FALSE, FALSE, sizeof(size_t)),
                     .protects = protects};
    watch->pages = page_of(watch, watch->end - 1) + 1;
    watch->copies = g_new0(char *, watch->pages);
    if (!protects)
        return watch;
    watch->is_guarded = watch->pages >= FEWEST_PROTECTED_PAGES && set_access(watch, 0, watch->pages - 1, PROT_READ);
    if (watch->is_guarded)
        g_ptr_array_add(guarded, watch);
    copy_pages(watch, 0, 0);
    copy_pages(watch, watch->is_guarded ? watch->pages - 1 : 0, watch->pages - 1);
    return watch;
}

void watch_free(Watch *watch)
{
    if (watch->is_guarded) {
        set_access(watch, 0, watch->pages - 1, PROT_READ | PROT_WRITE);
        g_ptr_array_remove_fast(guarded, watch);
    }
    for (guint i = 0; i < watch->opened->len; i++)
        g_free(watch->copies[g_array_index(watch->opened, size_t, i)]);
    g_array_unref(watch->opened);
    g_free(watch->copies);
    g_free(watch);
}

bool watch_protects(const Watch *watch)
{
    return watch->protects;
}

void watch_open(Watch *watch, int64_t first, int64_t last)
{
    const size_t size = watch->element->size;
    open_pages(watch, page_of(watch, watch->start + (size_t)first * size),
               page_of(watch, watch->start + (size_t)last * size + size - 1));
}

static void append_element(GArray *ends, int64_t element)
{
    int64_t *last = ends->len > 0 ? &g_array_index(ends, int64_t, ends->len - 1) : NULL;
    if (last != NULL && *last == element)
        ++*last;
    else
        g_array_append_vals(ends, ((int64_t[]){element, element + 1}), 2);
}

/* An element may lie across two pages, and its padding doesn't count. */
static void compare_page(const Watch *watch, size_t page, GArray *ends)
{
    const size_t size = watch->element->size;
    const size_t from = (size_t)(page_start(watch, page) - watch->start);
    const size_t to = from + page_bytes(watch, page);
    for (size_t element = from / size; element * size < to; element++) {
        const size_t lo = MAX(element * size, from);
        const size_t hi = MIN(element * size + watch->element->value_size, to);
        if (lo < hi && memcmp(watch->start + lo, watch->copies[page] + (lo - from), hi - lo) != 0)
            append_element(ends, (int64_t)element);
    }
}

void watch_collect(Watch *watch, GArray *ends)
{
    for (guint i = 0; i < watch->opened->len; i++) {
        const size_t page = g_array_index(watch->opened, size_t, i);
        if (memcmp(watch->copies[page], page_start(watch, page), page_bytes(watch, page)) == 0)
            continue;
        if (ends != NULL)
            compare_page(watch, page, ends);
        memcpy(watch->copies[page], page_start(watch, page), page_bytes(watch, page));
    }
}

void watch_forget_changes(Watch *watch)
{
    watch_collect(watch, NULL);
}
