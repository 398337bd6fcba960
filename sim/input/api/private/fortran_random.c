/*
 * libgfortran has no generators that take their state as an argument. So `regsim fc` has the linker route the calls
 * through here, where each is given the rank's own seed before it, and gives up the new one after.
 */
#include "sim/input/symbols/fortran_array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Only the linker knows these names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)

enum { TYPE_INTEGER = 1, MAX_SEED_LENGTH = 33 };

void __real__gfortran_random_seed_i4(void *size, void *put, void *get);

static int32_t seed_values[MAX_SEED_LENGTH];
static FortranArray seed = {.data = (uintptr_t)seed_values,
                            .offset = (size_t)-1,
                            .element_size = sizeof(int32_t),
                            .rank = 1,
                            .type = TYPE_INTEGER,
                            .span = sizeof(int32_t),
                            .dim = {{.stride = 1, .lo = 1, .hi = MAX_SEED_LENGTH}}};

/* The first seed comes from the system, as it does for a process. */
static void restore_seed(void)
{
    static bool is_seeded;
    __real__gfortran_random_seed_i4(NULL, is_seeded ? &seed : NULL, NULL);
    is_seeded = true;
}

#define WITH_OWN_SEED(name, parameters, arguments)          \
    void __real__gfortran_##name parameters;                \
    void __wrap__gfortran_##name parameters                 \
    {                                                       \
        restore_seed();                                     \
        __real__gfortran_##name arguments;                  \
        __real__gfortran_random_seed_i4(NULL, NULL, &seed); \
    }

#define RANDOM_NUMBER(kind)                                 \
    WITH_OWN_SEED(random_r##kind, (void *number), (number)) \
    WITH_OWN_SEED(arandom_r##kind, (void *numbers), (numbers))

RANDOM_NUMBER(4)
RANDOM_NUMBER(8)
#ifdef __x86_64__
RANDOM_NUMBER(10)
#endif
RANDOM_NUMBER(16)
WITH_OWN_SEED(random_seed_i4, (void *size, void *put, void *get), (size, put, get))
WITH_OWN_SEED(random_seed_i8, (void *size, void *put, void *get), (size, put, get))
WITH_OWN_SEED(random_init, (int32_t repeatable, int32_t distinct, int image), (repeatable, distinct, image))

/* RAND, IRAND and SRAND have another generator, whose state is the last result of IRAND. */
static int32_t last_integer = 1;

void __real__gfortran_srand(const int32_t *start);
int32_t __real__gfortran_irand(const int32_t *flag);
float __real__gfortran_rand(const int32_t *flag);

void __wrap__gfortran_srand(const int32_t *start)
{
    last_integer = *start;
}

int32_t __wrap__gfortran_irand(const int32_t *flag)
{
    __real__gfortran_srand(&last_integer);
    last_integer = __real__gfortran_irand(flag);
    return last_integer;
}

/* A float is too short to tell the state, so the step is taken twice. */
float __wrap__gfortran_rand(const int32_t *flag)
{
    const int32_t before = last_integer;
    __wrap__gfortran_irand(flag);
    __real__gfortran_srand(&before);
    return __real__gfortran_rand(flag);
}

// NOLINTEND(clang-diagnostic-reserved-identifier)
