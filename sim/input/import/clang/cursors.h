/* libclang's cursors and types, in the terms that the reader needs. */
#pragma once

#include "sim/input/import/draft.h"

/* <complex.h> defines it, and libclang names a parameter so. */
#undef I
#include <clang-c/Index.h>

#if CINDEX_VERSION != CINDEX_VERSION_ENCODE(0, 64)
#error "regsim import needs the headers of libclang 19; set LIBCLANG_INCLUDE_DIR"
#endif

typedef struct {
    const CXCursor *at;
    int count;
} Cursors;

const char *string_taken(Draft *draft, CXString string);
const char *cursor_name(Draft *draft, CXCursor cursor);

/* Where it stands in the user's text: for a macro, where that is used. */
Origin location_origin(Draft *draft, CXSourceLocation location);

Cursors cursor_children(Draft *draft, CXCursor cursor);

/* Without the references to types. */
Cursors cursor_operands(Draft *draft, CXCursor cursor);
CXCursor cursor_last_child(Draft *draft, CXCursor cursor);

/* Without parentheses and implicit conversions; and without casts too. */
CXCursor cursor_bare(Draft *draft, CXCursor cursor);
CXCursor cursor_uncast(Draft *draft, CXCursor cursor);

bool cursor_contains(CXCursor cursor, enum CXCursorKind kind);
bool cursor_is_unary(CXCursor cursor, enum CXUnaryOperatorKind op);
bool cursor_is_increment(CXCursor cursor); /* ++ or --, on either side */
bool cursor_is_binary(CXCursor cursor, enum CXBinaryOperatorKind op);

/* The name of the function that it calls; "" if it is no call. */
const char *cursor_callee(Draft *draft, CXCursor cursor);

/* The contents of a string literal. */
const char *cursor_string(Draft *draft, CXCursor literal);

/* Refuses a declaration with an attribute that makes the program call something by itself. */
void cursor_refuse_hidden_calls(Draft *draft, CXCursor declaration);

bool cursor_integer(CXCursor cursor, int64_t *value);

CXType cursor_type(CXCursor cursor);
bool type_is_array(CXType type);

/* An array counts: libclang gives parameters the type that they were written with. */
bool type_is_pointer(CXType type);
CXType type_inner(CXType pointer_or_array);

/* What is left without pointers and arrays, and how many of those there were. */
CXType type_innermost(CXType type, int *rank);
bool type_as_element(CXType type, ElementType *element);
ElementType type_element(Draft *draft, CXType type);
