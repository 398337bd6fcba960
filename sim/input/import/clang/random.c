/* rand() and srand(), with glibc's numbers: each is the sum of those 3 and 31 before it. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

#include <stdlib.h>

enum { DEGREE = 31, SEPARATION = 3 };

static GPtrArray *seeded_state(Draft *draft, unsigned seed)
{
    int32_t buffer[DEGREE + 1] = {0};
    struct random_data generator = {0};
    initstate_r(seed, (char *)buffer, sizeof buffer, &generator);
    GPtrArray *state = draft_list(draft);
    for (int i = 0; i < DEGREE; i++)
        g_ptr_array_add(state, (gpointer)term_integer(draft, TYPE_UINT32, generator.state[i]));
    return state;
}

static void start_generator(Reader *reader, unsigned seed)
{
    Draft *draft = reader->draft;
    reader->random_state = symbol_new(draft, "rand_state", TYPE_UINT32, NULL);
    reader->random_state->dims = 1;
    reader->random_state->extent[0] = size_number(draft, DEGREE);
    reader->random_state->table = seeded_state(draft, seed);
    reader->random_position = symbol_new(draft, "rand_at", TYPE_INT64, NULL);
}

CallResult read_seed(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const CTerm *seed = term_at_defaults(draft, read_value(reader, clang_Cursor_getArgument(call, 0)));
    if (reader->control != NULL)
        draft_refuse(draft, "%s() can't be translated inside a branch or a loop", name);
    if (!term_is_integer(seed))
        draft_note(draft, draft_text(draft, "%s() is given 1, since its seed is not a constant", name));
    start_generator(reader, term_is_integer(seed) ? (unsigned)seed->number.int64 : 1);
    return (CallResult){0};
}

static const CTerm *ahead(Draft *draft, const CTerm *position, int distance)
{
    return term_operation(draft, OP_REM, TYPE_INT64, size_plus(draft, position, distance), size_number(draft, DEGREE));
}

CallResult read_random(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    if (node_construct(reader->outer) != NULL && node_construct(reader->outer)->kind != NODE_MASTER)
        draft_refuse(draft, "which thread gets which number from %s() is left to chance", name);
    if (reader->random_state == NULL)
        start_generator(reader, 1);
    const CTerm *position = term_variable(draft, reader->random_position), *front = ahead(draft, position, SEPARATION);
    const CTerm *newest = term_element(draft, reader->random_state, &front, 1);
    const CTerm *sum =
        term_operation(draft, OP_ADD, TYPE_UINT32, newest, term_element(draft, reader->random_state, &position, 1));
    reader_assign(reader, newest, sum)->is_compound = true;
    const CTerm *number = term_operation(draft, OP_SHR, TYPE_UINT32, newest, term_integer(draft, TYPE_INT32, 1));
    const CTerm *kept = reader_keep(reader, name, value_as(reader, number, cursor_type(call), true));
    reader_assign(reader, position, ahead(draft, position, 1));
    return (CallResult){.value = kept};
}
