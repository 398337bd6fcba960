/* Goes through a set of instances one by one, in integers, and gives what each of them touches. */
#pragma once

#include "model/polyhedra/allowance.h"
#include "model/polyhedra/polyhedra.h"

typedef struct Enumeration Enumeration;

/* Nothing is read out of isl until it is needed. */
Enumeration *enumeration_new(__isl_take isl_set *instances);
void enumeration_free(Enumeration *enumeration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Enumeration, enumeration_free)

/* The next subscript is that function of the instance; or if that is NULL, all of lo..hi, which may be nothing. */
void enumeration_add_subscript(Enumeration *enumeration, __isl_take isl_pw_aff *function, int64_t lo, int64_t hi);
void enumeration_leave_out(Enumeration *enumeration, __isl_take isl_set *instances);

int enumeration_counters(const Enumeration *enumeration);
int enumeration_subscripts(const Enumeration *enumeration);

/* Whether an instance touches one element. */
bool enumeration_is_pointwise(const Enumeration *enumeration);

/*
 * At most how many instances it tries, of those whose first counters lie in `share`, or of all if that is NULL.
 * INFINITY if they can't be gone through or are too many, and for a NULL enumeration.
 */
double enumeration_cost(Enumeration *enumeration, const Share *share);

/* The cost must be finite. An instance may come twice, and they come in no order. */
typedef void (*InstanceVisitor)(const int64_t *counters, const Box *touched, gpointer data);
void enumeration_visit(Enumeration *enumeration, const Share *share, InstanceVisitor visit, gpointer data);

/* instance_table.c: the instances of a pointwise enumeration, sorted by their element and then by their counters. */
typedef struct InstanceTable InstanceTable;

InstanceTable *instance_table_new(Enumeration *enumeration, const Share *share);
void instance_table_free(InstanceTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstanceTable, instance_table_free)

void instance_table_visit(const InstanceTable *table, InstanceVisitor visit, gpointer data);

/*
 * The counters of the first instance that touches the element and whose first `count` counters come after those of
 * `from`, or are the same if `inclusive`. NULL if there is none.
 */
const int64_t *instance_table_next(const InstanceTable *table, const Box *element, const int64_t *from, int count,
                                   bool inclusive);

/* In lexicographic order. */
static inline int counters_compare(const int64_t *a, const int64_t *b, int count)
{
    for (int k = 0; k < count; k++)
        if (a[k] != b[k])
            return a[k] < b[k] ? -1 : 1;
    return 0;
}
