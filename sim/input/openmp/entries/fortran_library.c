/*
 * libgfortran's intrinsics and its input and output, which touch the program's data. The program finds these first.
 * Each calls the library's own, and marks its arguments.
 */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/symbols/fortran_array.h"

#include <dlfcn.h>

/* They take at most this, in registers and on the stack, so that one signature passes on the arguments of all. */
typedef float Register __attribute__((vector_size(16)));
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, Register x, Register y
typedef void *(*Routine)(PARAMETERS);

static Routine library_routine(Routine *known, const char *name)
{
    IN_OBSERVER;
    if (*known == NULL)
        *known = (Routine)dlsym(RTLD_NEXT, name);
    if (*known == NULL)
        observer_give_up(0, "%s is called, but libgfortran is not a shared library of the program", name);
    return *known;
}

static size_t extent(const FortranArray *array, int dim)
{
    return (size_t)MAX(array->dim[dim].hi - array->dim[dim].lo + 1, 0);
}

static size_t elements(const FortranArray *array)
{
    size_t count = 1;
    for (int d = 0; d < array->rank; d++)
        count *= extent(array, d);
    return count;
}

static void touch_section(const FortranArray *array, uintptr_t start, int rank, bool is_write, uintptr_t code)
{
    if (rank == 0 || (rank == 1 && array->dim[0].stride == 1)) {
        segment_access_range((const void *)start, array->element_size * (rank == 0 ? 1 : extent(array, 0)), is_write,
                             code);
        return;
    }
    for (size_t i = 0; i < extent(array, rank - 1); i++)
        touch_section(array, start + i * (size_t)array->dim[rank - 1].stride * array->element_size, rank - 1, is_write,
                      code);
}

static void touch_array(const FortranArray *array, bool is_write, uintptr_t code)
{
    if (array != NULL && array->data != 0)
        touch_section(array, array->data, array->rank, is_write, code);
}

/* `roles` has a letter for each argument: r or w for an array that is read or written, else a dot. */
static void touch_arrays(const char *roles, void *const *arguments, uintptr_t code)
{
    for (const char *wanted = "rw"; *wanted != '\0'; wanted++)
        for (size_t i = 0; roles[i] != '\0'; i++)
            if (roles[i] == *wanted)
                touch_array(arguments[i], *wanted == 'w', code);
}

/* The library calls some of them itself, on its own data or for the opposite purpose. */
static __thread int depth __attribute__((tls_model("initial-exec")));

#define ROUTINE(name, before, after)                                                    \
    ENTRY(void *, _gfortran_##name, PARAMETERS)                                         \
    {                                                                                   \
        static Routine known;                                                           \
        if (depth++ == 0)                                                               \
            before;                                                                     \
        void *result = library_routine(&known, __func__)(a, b, c, d, e, f, g, h, x, y); \
        if (--depth == 0)                                                               \
            after;                                                                      \
        return result;                                                                  \
    }

#define NOTHING (void)0
#define INTRINSIC(name, roles) ROUTINE(name, NOTHING, touch_arrays(roles, ((void *[]){a, b, c, d, e}), CALLER))

// clang-format off
#define INTEGERS(X, name, roles) X(name##_i1, roles) X(name##_i2, roles) X(name##_i4, roles) X(name##_i8, roles)
#define REALS(X, name, roles) X(name##_r4, roles) X(name##_r8, roles) X(name##_r10, roles) X(name##_r16, roles)
#define ORDERED(X, name, roles) INTEGERS(X, name, roles) REALS(X, name, roles)
#define NUMBERS(X, name, roles) ORDERED(X, name, roles) X(name##_c4, roles) X(name##_c8, roles)
#define LOGICALS(name, roles) INTRINSIC(name##_l1, roles) INTRINSIC(name##_l4, roles) INTRINSIC(name##_l8, roles)
#define KINDS(name, roles) INTRINSIC(name##_4, roles) INTRINSIC(name##_8, roles)

/* With no mask, with an array for one, and with a scalar. */
#define MASKED(TYPES, name, masked_roles) \
    TYPES(INTRINSIC, name, "wr") TYPES(INTRINSIC, m##name, masked_roles) TYPES(INTRINSIC, s##name, "wr")
#define LOCATION(name) \
    MASKED(ORDERED, name##0_4, "wrr") MASKED(ORDERED, name##0_8, "wrr") \
    MASKED(ORDERED, name##1_4, "wr.r") MASKED(ORDERED, name##1_8, "wr.r")

MASKED(NUMBERS, sum, "wr.r") MASKED(NUMBERS, product, "wr.r")
MASKED(ORDERED, maxval, "wr.r") MASKED(ORDERED, minval, "wr.r")
LOCATION(maxloc) LOCATION(minloc)
NUMBERS(INTRINSIC, findloc0, "wr") NUMBERS(INTRINSIC, findloc1, "wr")
REALS(INTRINSIC, norm2, "wr") REALS(INTRINSIC, arandom, "w")
LOGICALS(all, "wr") LOGICALS(any, "wr") INTRINSIC(count_4_l, "wr") INTRINSIC(count_8_l, "wr")
KINDS(cshift0, "wr") KINDS(cshift1, "wrr")
KINDS(eoshift0, "wr") KINDS(eoshift1, "wrr") KINDS(eoshift2, "wr.r") KINDS(eoshift3, "wrrr")
INTRINSIC(reshape, "wrrrr") KINDS(reshape, "wrrrr") REALS(INTRINSIC, reshape, "wrrrr")
INTRINSIC(reshape_c4, "wrrrr") INTRINSIC(reshape_c8, "wrrrr")
INTRINSIC(pack, "wrrr") INTRINSIC(pack_s, "wr.r") INTRINSIC(unpack0, "wrr") INTRINSIC(unpack1, "wrrr")
INTRINSIC(spread, "wr") INTRINSIC(spread_scalar, "w")

/* Two loads for each term. */
static void count_product(const FortranArray *result, const FortranArray *right)
{
    counters.reads += 2 * elements(result) * extent(right, 0);
}

#define MATMUL(name, roles) ROUTINE(name, NOTHING, (touch_arrays(roles, ((void *[]){a, b, c}), CALLER), count_product(a, c)))
NUMBERS(MATMUL, matmul, "wrr")

/* A section goes to a routine with explicit shapes as a contiguous copy, unless it is contiguous. */
static void touch_copy(const FortranArray *section, const void *copy, bool is_packed, uintptr_t code)
{
    if (copy == NULL || (uintptr_t)copy == section->data)
        return;
    touch_array(section, !is_packed, code);
    segment_access_range(copy, elements(section) * section->element_size, is_packed, code);
}

ROUTINE(internal_pack, NOTHING, touch_copy(a, result, true, CALLER))
ROUTINE(internal_unpack, NOTHING, touch_copy(a, b, false, CALLER))
ROUTINE(cpu_time_4, NOTHING, WRITES(a, 4)) ROUTINE(cpu_time_8, NOTHING, WRITES(a, 8))
ROUTINE(system_clock_4, NOTHING, WRITES(a, a != NULL ? 4 : 0)) ROUTINE(system_clock_8, NOTHING, WRITES(a, a != NULL ? 8 : 0))
ROUTINE(random_r4, NOTHING, WRITES(a, 4)) ROUTINE(random_r8, NOTHING, WRITES(a, 8))

/* gfortran's main asks for handlers that print a backtrace, in place of ours. */
ROUTINE(set_options, NOTHING, observer_catch_crashes())

/* The head of libgfortran's st_parameter_dt. */
typedef struct {
    uint32_t flags;
    char others[68];
    const FortranArray *strings;
    char format_and_advance[32];
    const char *string;
    size_t length;
} IoStatement;

static void end_statement(const IoStatement *transfer, bool is_write, uintptr_t code)
{
    enum { HAS_INTERNAL_UNIT = 1 << 14 };
    observer.running->unyielding--;
    if ((transfer->flags & HAS_INTERNAL_UNIT) != 0 && transfer->strings != NULL)
        touch_array(transfer->strings, is_write, code);
    else if ((transfer->flags & HAS_INTERNAL_UNIT) != 0)
        segment_access_range(transfer->string, transfer->length, is_write, code);
}

/* A statement holds a real lock on its unit, so its rank must keep its turn. */
#define STATEMENT(name, is_write) \
    ROUTINE(name, observer.running->unyielding++, NOTHING) ROUTINE(name##_done, NOTHING, end_statement(a, is_write, CALLER))
#define ITEM(name, size) \
    ROUTINE(transfer_##name, NOTHING, WRITES(b, size)) ROUTINE(transfer_##name##_write, NOTHING, READS(b, size))

STATEMENT(st_read, false) STATEMENT(st_write, true)
ITEM(integer, (uint32_t)(uintptr_t)c) ITEM(logical, (uint32_t)(uintptr_t)c) ITEM(real, (uint32_t)(uintptr_t)c)
ITEM(complex, (size_t)2 * (uint32_t)(uintptr_t)c) ITEM(character, (size_t)c)
INTRINSIC(transfer_array, ".w") INTRINSIC(transfer_array_write, ".r")
    // clang-format on
