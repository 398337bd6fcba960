/* The files, each parsed by itself, and joined by name as a linker would. */
#pragma once

#include "sim/input/import/clang/read.h"
#include "sim/input/import/clang/unit.h"

void program_parse(Draft *draft, Program *program, const ImportRequest *request);

/* Those at file level, of all the files, but for the system's headers. */
Cursors program_declarations(const Program *program);

/* Of a function or a variable; a null cursor if no file has it. */
CXCursor program_definition(const Program *program, CXCursor declaration);

/* Refuses a declaration whose type is at odds with its definition in another file. No compiler sees that. */
void program_check_agreement(Draft *draft, CXCursor declaration, CXCursor definition);

/* As unit_macro_of. */
const char *program_macro_of(Draft *draft, const Program *program, CXCursor constant);
