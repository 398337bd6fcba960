/* What a forall statement does in a strip: compute and store, save its mask, or serve an inspector. */
#include "model/scenario/forall.h"
#include "model/eval/forall_sweep.h"

#include <string.h>

/* Lets through the lanes where a guard comes out right. */
typedef struct Gate {
    EvalNode *condition;
    bool holds;
    bool is_open; /* since the condition can't be evaluated */
    const struct Gate *next;
    int64_t *truth;
} Gate;

typedef struct ForallProbe {
    EvalNode *reference;
    const Gate *gates;
    const struct ForallProbe *next;
} ForallProbe;

typedef struct {
    ActionCompiler compiler;
    EvalNode *bounds[BOX_MAX_DIMS][3];
    const Gate *mask;
    Action *assignment;
    EvalNode *left;
    double trip_operations;
    bool stores_late;
    bool like_trips[BOX_MAX_DIMS];
    const ForallProbe *probes; /* compiled so far */
} Compiled;

typedef struct {
    Compiled *compiled;
    const Gate *gates;
    GByteArray *saved_mask;
    guint saved_so_far;
} GroupMember;

typedef struct ForallJob ForallJob;

struct ForallJob {
    ForallSweep sweep; /* first, so that a strip can find the job */
    GroupMember *members;
    void (*act)(const ForallJob *job, Lanes lanes);
    EvalNode *probed;
    GArray *offsets;
    GArray *values; /* for the left elements at `offsets` */
};

static const Gate *compile_gates(const ActionCompiler *compiler, const Guard *guards, guint count)
{
    if (count == 0)
        return NULL;
    Gate *gate = compiler_allocate(compiler, sizeof(Gate));
    const bool is_open = !can_evaluate(compiler, guards->condition);
    *gate = (Gate){.condition = (is_open ? compile_effects : compile_value)(compiler, guards->condition, false),
                   .holds = guards->holds,
                   .is_open = is_open,
                   .next = compile_gates(compiler, guards + 1, count - 1),
                   .truth = compiler_allocate(compiler, STRIP_LANES * sizeof(int64_t))};
    return gate;
}

static Compiled *compiled_forall(Evaluator *evaluator, const Stmt *stmt)
{
    Compiled *compiled = g_hash_table_lookup(evaluator->compiled, stmt);
    if (compiled != NULL)
        return compiled;
    const ParallelLoop *loop = stmt->parallel;
    const ActionCompiler outside = {.evaluator = evaluator};
    compiled = compiler_allocate(&outside, sizeof(Compiled));
    compiled->compiler = (ActionCompiler){.evaluator = evaluator, .strip_index = loop->range[loop->dims - 1].index};
    for (int d = 0; d < loop->dims; d++) {
        compile_bounds(&outside, &loop->range[d], compiled->bounds[d]);
        compiled->like_trips[d] = has_like_trips(&outside, stmt, loop->range[d].index);
    }
    compiled->mask = compile_gates(&compiled->compiler, &(Guard){stmt->value, true}, stmt->value != NULL);
    compiled->trip_operations = trip_operations(stmt, &evaluator->weights).each;
    if (stmt->body != NULL) {
        compiled->assignment = compile_statement(&compiled->compiler, stmt->body);
        compiled->assignment->operations = stmt_operations(stmt->body, &evaluator->weights);
        compiled->left = compile_reference(&compiled->compiler, forall_left(stmt), true);
        compiled->stores_late = has_values(&outside, forall_left(stmt)->variable) && forall_reads_left_elsewhere(stmt);
    }
    g_hash_table_insert(evaluator->compiled, (gpointer)stmt, compiled);
    return compiled;
}

static const ForallProbe *compiled_probe(Compiled *compiled, const Stmt *stmt, const Expr *reference)
{
    for (const ForallProbe *known = compiled->probes; known != NULL; known = known->next)
        if (known->reference->expr == reference)
            return known;
    g_autoptr(GArray) guards = forall_guards(stmt, reference);
    ForallProbe *probe = compiler_allocate(&compiled->compiler, sizeof(ForallProbe));
    *probe =
        (ForallProbe){compile_reference(&compiled->compiler, reference, false),
                      compile_gates(&compiled->compiler, (const Guard *)guards->data, guards->len), compiled->probes};
    compiled->probes = probe;
    return probe;
}

static GroupMember member_of(Evaluator *evaluator, const Frame *frame, const Stmt *stmt)
{
    Compiled *compiled = compiled_forall(evaluator, stmt);
    return (GroupMember){compiled, compiled->mask,
                         stmt->mask_from != NULL ? g_hash_table_lookup(frame->masks, stmt->mask_from) : NULL, 0};
}

static GroupMember *current(const ForallJob *job)
{
    return &job->members[job->sweep.current];
}

static void pass_gates(const ForallJob *job, const Gate *gate, Lanes lanes)
{
    if (gate == NULL) {
        job->act(job, lanes);
        return;
    }
    const void *truth = node_run(gate->condition, job->sweep.machine, lanes);
    if (gate->is_open) {
        pass_gates(job, gate->next, lanes);
        return;
    }
    memcpy(gate->truth, truth, MAX(sizeof(int64_t), lanes.count * node_pitch(gate->condition)));
    for (size_t done = 0; done < lanes.count;) {
        const Lanes run = next_branch_run(gate->condition, gate->truth, lanes, done);
        if ((gate->truth[done] != 0) == gate->holds)
            pass_gates(job, gate->next, run);
        done += run.count;
    }
}

static bool was_selected(const GroupMember *member, size_t lane)
{
    const size_t position = member->saved_so_far + lane;
    return position < member->saved_mask->len && member->saved_mask->data[position] != 0;
}

static void run_strip(ForallSweep *sweep, Lanes lanes)
{
    const ForallJob *job = (const ForallJob *)sweep;
    GroupMember *member = current(job);
    sweep->machine->left = member->compiled->left;
    sweep->machine->operations += member->compiled->trip_operations * (double)lanes.count;
    if (member->saved_mask == NULL) {
        pass_gates(job, member->gates, lanes);
        return;
    }
    for (size_t first = 0, end = 0; first < lanes.count; first = end) {
        while (end < lanes.count && was_selected(member, end) == was_selected(member, first))
            end++;
        if (was_selected(member, first))
            pass_gates(job, member->gates, (Lanes){first, end - first});
    }
    member->saved_so_far += (guint)lanes.count;
}

static void save_strip(ForallSweep *sweep, Lanes lanes)
{
    EvalNode *mask = current((const ForallJob *)sweep)->gates->condition;
    const int64_t *truth = node_run(mask, sweep->machine, lanes);
    sweep->machine->operations += current((const ForallJob *)sweep)->compiled->trip_operations * (double)lanes.count;
    GByteArray *saved = g_hash_table_lookup(sweep->machine->frame->masks, sweep->works[0].stmt);
    for (size_t lane = 0; lane < lanes.count; lane++)
        g_byte_array_append(saved, &(guint8){truth[mask->shape == SHAPE_VARYING ? lane : 0] != 0}, 1);
}

static void store_now(const ForallJob *job, Lanes lanes)
{
    Action *assignment = current(job)->compiled->assignment;
    job->sweep.machine->operations += assignment->operations * (double)lanes.count;
    assignment->run(assignment, job->sweep.machine, lanes);
}

static void store_later(const ForallJob *job, Lanes lanes)
{
    LaneMachine *machine = job->sweep.machine;
    const Action *assignment = current(job)->compiled->assignment;
    const char *values = node_run(assignment->value, machine, lanes);
    machine_charge(machine, assignment->value, lanes);
    machine->operations += assignment->operations * (double)lanes.count;
    const LanePlace place = locate_lanes(assignment->target, machine, lanes, true);
    trace_access(assignment->target, machine, place, lanes, true);
    append_lane_offsets(job->offsets, place, lanes.count);
    if (assignment->value->shape == SHAPE_VARYING)
        g_array_append_vals(job->values, values, (guint)lanes.count);
    for (size_t lane = 0; assignment->value->shape != SHAPE_VARYING && lane < lanes.count; lane++)
        g_array_append_vals(job->values, values, 1);
}

static void read_all_then_store(ForallJob *job, const Portion *portion)
{
    const EvalNode *target = job->members[0].compiled->assignment->target;
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, (guint)target->size);
    job->act = store_later;
    job->offsets = offsets;
    job->values = values;
    if (sweep_run(&job->sweep, portion) && offsets->len > 0)
        scatter_lanes(target, job->sweep.machine, (LanePlace){.offsets = (const int64_t *)offsets->data}, values->data,
                      target->size, offsets->len);
}

Outcome eval_forall(Evaluator *evaluator, const Frame *frame, const ForallWork *works, guint count,
                    const Portion *portion, const Observer *observer, guint *faulted)
{
    g_assert(count > 0);
    g_autofree GroupMember *members = g_new(GroupMember, count);
    bool like_trips[BOX_MAX_DIMS];
    for (guint i = 0; i < count; i++) {
        members[i] = member_of(evaluator, frame, works[i].stmt);
        for (int d = 0; d < BOX_MAX_DIMS; d++)
            like_trips[d] = (i == 0 || like_trips[d]) && members[i].compiled->like_trips[d];
    }
    Outcome outcome = {0};
    LaneMachine machine = machine_new(frame, observer, &outcome.fault);
    ForallJob job = {.sweep = {.machine = &machine,
                               .works = works,
                               .count = count,
                               .bounds = members[0].compiled->bounds,
                               .width = observer_needs_order(machine.observer) ? 1 : STRIP_LANES,
                               .like_trips = like_trips,
                               .strip = run_strip},
                     .members = members,
                     .act = store_now};
    if (works[0].stmt->body == NULL) {
        g_hash_table_insert(frame->masks, (gpointer)works[0].stmt, g_byte_array_new());
        job.sweep.strip = save_strip;
    }
    if (count == 1 && members[0].compiled->stores_late)
        read_all_then_store(&job, portion);
    else
        sweep_run(&job.sweep, portion);
    *faulted = job.sweep.current;
    outcome.flops = machine.flops;
    outcome.operations = machine.operations;
    return outcome;
}

static void note_offsets(const ForallJob *job, Lanes lanes)
{
    append_lane_offsets(job->offsets, locate_lanes(job->probed, job->sweep.machine, lanes, false), lanes.count);
}

static void copy_to_left(const ForallJob *job, Lanes lanes)
{
    LaneMachine *machine = job->sweep.machine;
    const void *values = node_run(job->probed, machine, lanes);
    scatter_lanes(machine->left, machine, locate_lanes(machine->left, machine, lanes, true), values,
                  node_pitch(job->probed), lanes.count);
}

/* A fault is left for the statement itself to run into. It would cut a whole strip short, so then lanes go singly. */
static void run_probe(Evaluator *evaluator, const Frame *frame, const ForallWork *work, const Expr *reference,
                      const Portion *portion, ForallJob job)
{
    const size_t widths[] = {STRIP_LANES, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        GroupMember member = member_of(evaluator, frame, work->stmt);
        const ForallProbe *probe = compiled_probe(member.compiled, work->stmt, reference);
        member.gates = probe->gates;
        Fault fault = {0};
        LaneMachine machine = machine_new(frame, NULL, &fault);
        job.sweep = (ForallSweep){.machine = &machine,
                                  .works = work,
                                  .count = 1,
                                  .current = 0,
                                  .bounds = member.compiled->bounds,
                                  .width = widths[i],
                                  .like_trips = NULL,
                                  .strip = run_strip};
        job.members = &member;
        job.probed = probe->reference;
        if (sweep_run(&job.sweep, portion))
            return;
    }
}

GArray *eval_forall_offsets(Evaluator *evaluator, const Frame *frame, const ForallWork *work, const Expr *reference,
                            const Portion *portion)
{
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    run_probe(evaluator, frame, work, reference, portion, (ForallJob){.act = note_offsets, .offsets = offsets});
    return offsets;
}

void eval_forall_land(Evaluator *evaluator, const Frame *frame, const ForallWork *work, const Expr *reference,
                      const Portion *portion)
{
    run_probe(evaluator, frame, work, reference, portion, (ForallJob){.act = copy_to_left});
}
