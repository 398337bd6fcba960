/* `ordered`, in its plain form and with `depend(sink: ...)` and `depend(source)`. */
#include "model/support/bisect.h"
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/entries/team.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/turns.h"

#include <stdarg.h>

/* An iteration has passed its `depend(source)`. */
typedef struct {
    uint64_t inner; /* its counters but the outermost, as one number */
    Stamp stamp;
} Post;

/* What ranks wait on for an iteration. Two may coincide, and then one is woken in vain. */
static const void *key_of(const Workshare *workshare, uint64_t counter)
{
    return (const void *)((uintptr_t)workshare + counter);
}

static void await_turn(const Membership *member, uintptr_t code)
{
    while (member->workshare->in_order < member->begin)
        turns_wait(key_of(member->workshare, member->begin), "for its turn at `ordered`", code);
}

void order_finish_chunk(Membership *member, uintptr_t code)
{
    IN_OBSERVER;
    if (member->begin == member->end)
        return;
    await_turn(member, code);
    member->workshare->in_order = member->end;
    turns_wake(key_of(member->workshare, member->end));
}

static bool is_among_several(const Membership *member)
{
    return member->team->size > 1 && member->workshare != NULL;
}

ENTRY(void, GOMP_ordered_start, void)
{
    IN_OBSERVER;
    const Membership *member = team_membership();
    if (!is_among_several(member))
        return;
    await_turn(member, CALLER);
    ordering_acquire(member->workshare->left_ordered);
}

ENTRY(void, GOMP_ordered_end, void)
{
    IN_OBSERVER;
    const Membership *member = team_membership();
    if (is_among_several(member))
        member->workshare->left_ordered = segment_close();
}

ENTRY(void, GOMP_doacross_post, const uint64_t *counters_of_nest)
{
    IN_OBSERVER;
    const Membership *member = team_membership();
    if (!is_among_several(member))
        return;
    const Workshare *workshare = member->workshare;
    Post post = {.stamp = segment_close()};
    for (guint d = 1; d < workshare->counts->len; d++)
        post.inner = post.inner * g_array_index(workshare->counts, uint64_t, d) + counters_of_nest[d];
    gpointer outermost = GSIZE_TO_POINTER(counters_of_nest[0]);
    if (!g_hash_table_contains(workshare->finished, outermost))
        g_hash_table_insert(workshare->finished, outermost, g_array_new(FALSE, FALSE, sizeof(Post)));
    g_array_append_vals(g_hash_table_lookup(workshare->finished, outermost), &post, 1);
    turns_wake(key_of(workshare, counters_of_nest[0]));
}
ENTRY_ALIAS(GOMP_doacross_ull_post, GOMP_doacross_post);

/* The first at or after that iteration, among those with its outermost counter; or NULL. */
static const Post *post_from(const Workshare *workshare, uint64_t outermost, uint64_t inner)
{
    const GArray *posts = g_hash_table_lookup(workshare->finished, GSIZE_TO_POINTER(outermost));
    const guint count = posts != NULL ? posts->len : 0;
    const guint first = FIRST_WHERE(i, count, g_array_index(posts, Post, i).inner >= inner);
    return first < count ? &g_array_index(posts, Post, first) : NULL;
}

ENTRY(void, GOMP_doacross_wait, uint64_t outermost, ...)
{
    IN_OBSERVER;
    const Membership *member = team_membership();
    if (!is_among_several(member) || (outermost >= member->begin && outermost < member->end))
        return;
    const Workshare *workshare = member->workshare;
    uint64_t inner = 0;
    va_list others;
    va_start(others, outermost);
    for (guint d = 1; d < workshare->counts->len; d++)
        inner = inner * g_array_index(workshare->counts, uint64_t, d) + va_arg(others, uint64_t);
    va_end(others);
    while (post_from(workshare, outermost, inner) == NULL)
        turns_wait(key_of(workshare, outermost), "for the iteration that this `sink` names", CALLER);
    ordering_acquire(post_from(workshare, outermost, inner)->stamp);
}
ENTRY_ALIAS(GOMP_doacross_ull_wait, GOMP_doacross_wait);
