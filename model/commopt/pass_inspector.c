/* Shares the inspector of two gathers, or of two scatters, that read the same unchanged indices and mask. */
#include "model/commopt/passes.h"

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return difference_in_inspection(program, earlier->ref, later->ref);
}

void pass_gatherx(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_GATHERX, COMM_SCHEDULE, CLASS_GATHER, .difference = compare,
                                         .objection = change_between});
}

void pass_scatterx(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_SCATTERX, COMM_SCHEDULE, CLASS_SCATTER, .difference = compare,
                                         .objection = change_between});
}
