/* Shares the plan of two copies with the same mappings and sections on both sides. Both starts still run. */
#include "model/commopt/passes.h"

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return difference_in_pattern(program, earlier->ref, later->ref);
}

void pass_copysection(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_COPYSECTION, COMM_SCHEDULE, CLASS_COPY, .difference = compare,
                                         .objection = change_between});
}
