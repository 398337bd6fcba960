#include "sim/input/api/private/private.h"

#include <stdint.h>
#include <stdlib.h>

/* As the C library's default, so that the numbers are the same. */
enum { DEFAULT_STATE_BYTES = 128 };

static char *current_state;

static struct random_data *generator(void)
{
    static struct random_data data;
    static int32_t default_state[DEFAULT_STATE_BYTES / sizeof(int32_t)];
    if (current_state == NULL) {
        current_state = (char *)default_state;
        initstate_r(1, current_state, sizeof default_state, &data);
    }
    return &data;
}

static int32_t draw(void)
{
    int32_t number = 0;
    random_r(generator(), &number);
    return number;
}

/* Returns the state before. */
static char *switch_to(char *state)
{
    char *before = current_state;
    current_state = state;
    return before;
}

PRIVATE int rand(void)
{
    return draw();
}

PRIVATE long random(void)
{
    return draw();
}

PRIVATE void srand(unsigned seed)
{
    srandom_r(seed, generator());
}

PRIVATE void srandom(unsigned seed)
{
    srandom_r(seed, generator());
}

PRIVATE char *initstate(unsigned seed, char *state, size_t size)
{
    return initstate_r(seed, state, size, generator()) == 0 ? switch_to(state) : NULL;
}

PRIVATE char *setstate(char *state)
{
    return setstate_r(state, generator()) == 0 ? switch_to(state) : NULL;
}

/* Those that are given a seed take their multiplier from here too. */
static struct drand48_data generator48;

#define DRAW48(type, name)               \
    PRIVATE type name(void)              \
    {                                    \
        type number = 0;                 \
        name##_r(&generator48, &number); \
        return number;                   \
    }

#define DRAW48_FROM_SEED(type, name)           \
    PRIVATE type name(unsigned short seed[3])  \
    {                                          \
        type number = 0;                       \
        name##_r(seed, &generator48, &number); \
        return number;                         \
    }

DRAW48(double, drand48)
DRAW48(long, lrand48)
DRAW48(long, mrand48)
DRAW48_FROM_SEED(double, erand48)
DRAW48_FROM_SEED(long, nrand48)
DRAW48_FROM_SEED(long, jrand48)

PRIVATE void srand48(long seed)
{
    srand48_r(seed, &generator48);
}

PRIVATE unsigned short *seed48(unsigned short seed[3])
{
    seed48_r(seed, &generator48);
    return generator48.__old_x;
}

PRIVATE void lcong48(unsigned short parameters[7])
{
    lcong48_r(parameters, &generator48);
}
