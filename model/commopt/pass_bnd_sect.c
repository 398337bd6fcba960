/* Shares bounds: a rank's part of the same ranges, and the same section of arrays of one mapping. */
#include "model/commopt/passes.h"

static const char *compare_ranges(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return difference_in_bounds(program, earlier->forall, later->forall);
}

static const char *compare_sections(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return difference_in_section(program, earlier->ref, later->ref);
}

void pass_bnd(CommProgram *program)
{
    share_operations(program,
                     &(Sharing){PASS_BND, COMM_BND, .difference = compare_ranges, .objection = change_between});
}

void pass_sect(CommProgram *program)
{
    share_operations(program,
                     &(Sharing){PASS_SECT, COMM_SECT, .difference = compare_sections, .objection = change_between});
}
