/* A line of the program as a user names it: [FILE:]LINE. */
#pragma once

#include "model/listing/listing.h"

typedef struct {
    const char *option, *typed; /* `typed` is NULL if the option wasn't given */
    size_t file_length;         /* of the start of `typed`; 0 for any file */
    int line;
    gint64 turn; /* the K of LINE@K, or 1 */
} NamedLine;

/* Borrows both texts. `typed` may be NULL. */
bool named_line_read(const char *option, const char *typed, bool takes_turn, NamedLine *named, GError **error);

/* A file may be named by the end of its path, and a line of an imported scenario by the C that it came from. */
bool named_line_is_at(const NamedLine *named, const Source *source, Span span);

/* Fails if the option was given, and no site is there, or sites of several files are. */
bool named_line_check(const NamedLine *named, const Listing *listing, GError **error);
