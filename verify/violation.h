/* What the checkers found, in program order. */
#pragma once

#include "model/listing/listing.h"
#include "model/scenario/violation_kind.h"

/* Of a stale read: held, needed and held, stale. Of an undeclared write: declared, written there, written elsewhere.
 * Of a wrong value, only the last: it differs. */
typedef enum { CELL_OTHER = '.', CELL_BACKDROP = 'o', CELL_USED = 'u', CELL_BAD = 'X' } Cell;

typedef struct {
    ViolationKind kind;
    const ListedArray *array; /* NULL if it concerns none */
    int rank;                 /* -1 likewise */
    Span span;
    bool has_element;
    Point element;
    char *message;
    GPtrArray *notes;
    char *hint;
    char *cells;         /* a Cell for each element of its window, row by row; NULL if only the element is known */
    gconstpointer place; /* repeats at one place, of one kind and array, are folded into the first */
    GHashTable *ranks;   /* that fail this way */
} Violation;

GPtrArray *violations_new(void);

/* A new violation to fill in; NULL if this one repeats an earlier one. */
Violation *violations_add(GPtrArray *violations, ViolationKind kind, const ListedArray *array, gconstpointer place,
                          int rank);

bool violations_include(const GPtrArray *violations, ViolationKind kind, const ListedArray *array);

/* Sets the element and returns its name, as "A[3][4]". */
char *violation_name_element(Violation *violation, const Point *element);

void violation_say(Violation *violation, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
void violation_note(Violation *violation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The elements around the violation's own: a stretch of the last two dimensions. */
Box violation_window(const Violation *violation, const Box *bounds);
