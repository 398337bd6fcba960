/* Between the files that write a scenario. */
#pragma once

#include "sim/input/import/write.h"

typedef struct {
    Draft *draft;
    GPtrArray *lines, *origins;
    GPtrArray *declared;   /* Symbol */
    const char *main_file; /* lines of others are given with their file */
    int depth;
} Writer;

void put_line(const Writer *writer, const Origin *origin, const char *line);
void put_gap(const Writer *writer, const Origin *origin);

/* A term as text, through the functions of arithmetic.h. */
const char *exact_text(const Writer *writer, const CTerm *term);
const char *stored_text(const Writer *writer, const CTerm *term);

/* These mark the symbol as declared. */
const char *declaration_text(const Writer *writer, const Symbol *symbol);
void write_variable(const Writer *writer, const Symbol *symbol);

/* Parameters, assumptions and top-level arrays. */
void write_head(const Writer *writer);
