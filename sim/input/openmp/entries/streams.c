/*
 * C++'s streams. Each input or output begins by making a sentry, and the library finds these constructors before its
 * own. A use counts as an update of the stream's first word, so ranks that share one without a lock race.
 */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/symbols/modules.h"

#include <dlfcn.h>
#include <execinfo.h>

/* The standard lets threads share these. */
__attribute__((weak)) extern const char _ZSt3cin[], _ZSt4cout[], _ZSt4cerr[], _ZSt4clog[];

/* The call that came to the library that holds `code`. */
static uintptr_t call_into_library(uintptr_t code)
{
    IN_OBSERVER;
    void *returns[16];
    const int count = backtrace(returns, G_N_ELEMENTS(returns));
    for (int i = 0; i < count; i++) {
        const uintptr_t call = (uintptr_t)returns[i] - 1;
        if (module_path(call) != module_path(code) && module_path(call) != module_path((uintptr_t)call_into_library))
            return call;
    }
    return code;
}

static void use_stream(const char *stream, uintptr_t library_code)
{
    if (!is_in_program || !observer.compares || stream == _ZSt3cin || stream == _ZSt4cout || stream == _ZSt4cerr ||
        stream == _ZSt4clog)
        return;
    const uintptr_t code = call_into_library(library_code);
    segment_access_range(stream, sizeof(void *), false, code);
    segment_access_range(stream, sizeof(void *), true, code);
}

/* An output's sentry ignores the last argument. */
#define SENTRY(name)                                                      \
    ENTRY(void, name, void *sentry, const char *stream, bool keeps_space) \
    {                                                                     \
        static __typeof__(name) *own;                                     \
        use_stream(stream, CALLER);                                       \
        own = own ?: (__typeof__(name) *)dlsym(RTLD_NEXT, #name);         \
        own(sentry, stream, keeps_space);                                 \
    }

SENTRY(_ZNSo6sentryC1ERSo)
SENTRY(_ZNSi6sentryC1ERSib)
