/* References and operations in words. */
#pragma once

#include "model/commopt/program.h"

/* As "shift (circular)". */
const char *describe_class(const CommRef *ref);

/* As "start of f[i-1]". */
char *name_operation(const CommProgram *program, const CommOp *operation);

/* As a line of a listing: "start f[i-1], f[i+1] by p2 into ghost cells". */
char *describe_operation(const CommProgram *program, const CommOp *operation);

/* What a listing calls its result: "p2". Operations keep their numbers when others are removed. */
char *name_result(const CommProgram *program, const CommOp *operation);
