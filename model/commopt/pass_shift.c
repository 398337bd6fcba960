/* Shares the schedule of shifts of one kind and mapping. It says who the neighbours are, and not what moves. */
#include "model/commopt/passes.h"

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    if (!mapping_equal(ref_mapping(program, earlier->ref), ref_mapping(program, later->ref)))
        return "the mappings differ";
    return earlier->ref->shift == later->ref->shift ? NULL : "the kinds of shift differ";
}

void pass_shift(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_SHIFT, COMM_SCHEDULE, CLASS_SHIFT, .difference = compare,
                                         .objection = change_between});
}
