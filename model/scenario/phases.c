/* Lowers the statement tree to phases. Statements that hold a construct become jumps between their parts. */
#include "model/scenario/forall.h"
#include "model/scenario/parser.h"

/* A loop around other phases: the serial phases that break out of it go to its end. */
typedef struct {
    Scenario *scenario;
    GPtrArray *leaving;
} Lowering;

static void lower(const Lowering *lowering, const Stmt *block);

static bool is_construct(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    switch (stmt->kind) {
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_MASTER:
    case STMT_PRINT:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        return true;
    case STMT_BLOCK:
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_IF:
    case STMT_BREAK:
    case STMT_WORK:
        break;
    }
    return false;
}

static guint next_phase(const Lowering *lowering)
{
    return lowering->scenario->phases->len;
}

static Phase *add_phase(const Lowering *lowering, PhaseKind kind, const Stmt *stmt)
{
    Phase *phase = build_block(lowering->scenario, sizeof(Phase));
    *phase = (Phase){.kind = kind,
                     .id = next_phase(lowering),
                     .stmt = stmt,
                     .uses = build_array(lowering->scenario, sizeof(VariableUse))};
    g_ptr_array_add(lowering->scenario->phases, phase);
    return phase;
}

/* A phase that goes to its `jump` unless the statement's condition holds. */
static Phase *add_test(const Lowering *lowering, const Stmt *stmt)
{
    Scenario *scenario = lowering->scenario;
    Stmt *test = build_stmt(scenario, STMT_IF, stmt->span);
    test->value = stmt->value;
    test->body = build_stmt(scenario, STMT_BLOCK, stmt->span);
    test->otherwise = build_stmt(scenario, STMT_BREAK, stmt->span);
    return add_phase(lowering, PHASE_SERIAL, test);
}

static void lower_if(const Lowering *lowering, const Stmt *stmt)
{
    Phase *skip = add_test(lowering, stmt);
    lower(lowering, stmt->body);
    if (stmt->otherwise != NULL) {
        Phase *test = skip;
        skip = add_phase(lowering, PHASE_JUMP, stmt);
        test->jump = next_phase(lowering);
        lower(lowering, stmt->otherwise);
    }
    skip->jump = next_phase(lowering);
}

static void lower_loop(Scenario *scenario, const Stmt *stmt)
{
    const Lowering lowering = {scenario, build_list(scenario)};
    LoopRange range = {0};
    if (stmt->kind == STMT_FOR) {
        Stmt *header = build_stmt(scenario, STMT_BLOCK, stmt->span);
        range = build_hidden_range(scenario, header, &stmt->range);
        add_phase(&lowering, PHASE_SERIAL, header);
    }
    Phase *enter = add_phase(&lowering, PHASE_LOOP_ENTER, stmt);
    g_ptr_array_add(lowering.leaving, enter);
    if (stmt->kind == STMT_WHILE)
        g_ptr_array_add(lowering.leaving, add_test(&lowering, stmt));
    lower(&lowering, stmt->body);

    Phase *repeat = add_phase(&lowering, PHASE_LOOP_REPEAT, stmt);
    repeat->jump = enter->id + 1;
    repeat->range = enter->range = range;
    repeat->trips = enter->trips = build_variable(scenario, "(trips)", stmt->span, ROLE_CONTROL, TYPE_INT64);
    for (guint i = 0; i < lowering.leaving->len; i++)
        ((Phase *)lowering.leaving->pdata[i])->jump = next_phase(&lowering);
}

static void lower_serial(const Lowering *lowering, const Stmt *stmt)
{
    if (stmt->declares) {
        Variable *declared = build_edit_variable(lowering->scenario, stmt->target->variable);
        declared->role = ROLE_SHARED;
        declared->is_tracked |= declared->starts_unset;
    }
    g_ptr_array_add(lowering->leaving, add_phase(lowering, PHASE_SERIAL, stmt));
}

/* A statement that saves a mask shares its loop with the assignment that uses it, and so runs on the same ranks. */
static void lower_forall(const Lowering *lowering, const Stmt *stmt)
{
    ParallelLoop *loop = (ParallelLoop *)stmt->parallel;
    if (stmt->body != NULL) {
        loop->home = forall_choose_home(stmt);
        loop->everywhere = forall_left(stmt)->variable->distribution == NULL;
    }
    add_phase(lowering, PHASE_FORALL, stmt);
}

/* For a statement that is a construct, or holds one. */
static void lower_with_construct(const Lowering *lowering, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_IF:
        lower_if(lowering, stmt);
        break;
    case STMT_FOR:
    case STMT_WHILE:
        lower_loop(lowering->scenario, stmt);
        break;
    case STMT_FORALL:
        lower_forall(lowering, stmt);
        break;
    case STMT_PARALLEL:
        add_phase(lowering, PHASE_PARALLEL, stmt);
        break;
    case STMT_SWAP:
        add_phase(lowering, PHASE_SWAP, stmt);
        break;
    case STMT_BARRIER:
        add_phase(lowering, PHASE_BARRIER, stmt);
        break;
    case STMT_EXCHANGE:
        add_phase(lowering, PHASE_EXCHANGE, stmt);
        break;
    case STMT_WAIT:
        add_phase(lowering, PHASE_WAIT, stmt);
        break;
    case STMT_MASTER:
    case STMT_PRINT:
        add_phase(lowering, PHASE_MASTER, stmt);
        break;
    case STMT_BLOCK:
        lower(lowering, stmt);
        break;
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_BREAK:
    case STMT_WORK:
        g_assert_not_reached();
    }
}

/* Lowers a block that holds a construct, or stands beside one. */
static void lower(const Lowering *lowering, const Stmt *block)
{
    for (guint i = 0; i < block->items->len; i++) {
        const Stmt *stmt = block->items->pdata[i];
        if (!stmt_visit(stmt, is_construct, NULL))
            lower_serial(lowering, stmt);
        else
            lower_with_construct(lowering, stmt);
    }
}

static void add_use(const Phase *phase, const Variable *variable, bool written)
{
    for (guint i = 0; i < phase->uses->len; i++) {
        if (phase_use(phase, i)->variable == variable) {
            g_array_index(phase->uses, VariableUse, i).written |= written;
            return;
        }
    }
    const VariableUse use = {variable, written};
    if (variable_is_data(variable))
        g_array_append_val(phase->uses, use);
}

static bool note_use(const Expr *reference, bool is_write, gpointer phase)
{
    add_use(phase, reference->variable, is_write);
    return false;
}

static void collect_uses(Scenario *scenario, Phase *phase)
{
    stmt_visit_references(phase->stmt, note_use, phase);
    const ParallelLoop *loop = phase_loop(phase);
    for (guint i = 0; loop != NULL && i < loop->regions->len; i++) {
        const RegionClause *clause = loop->regions->pdata[i];
        add_use(phase, clause->variable, false);
    }
    for (guint i = 0; phase->kind != PHASE_SERIAL && i < phase->uses->len; i++) {
        const VariableUse *use = phase_use(phase, i);
        if (use->written && use->variable->role == ROLE_SHARED)
            build_edit_variable(scenario, use->variable)->is_tracked = true;
    }
}

/* A shadow's checks go by what each rank itself did. */
static bool writes_no_data(const Phase *phase)
{
    for (guint i = 0; i < phase->uses->len; i++) {
        const VariableUse *use = phase_use(phase, i);
        if (use->variable->shadow != NULL || (use->written && (use->variable->is_tracked || use->variable->dims > 0)))
            return false;
    }
    return phase->kind == PHASE_SERIAL;
}

static bool is_local(const Phase *phase)
{
    for (guint i = 0; i < phase->uses->len; i++) {
        const Variable *variable = phase_use(phase, i)->variable;
        if (variable->is_tracked || variable->dims > 0 || variable->starts_unset)
            return false;
    }
    return phase->kind == PHASE_SERIAL;
}

void lower_to_phases(Scenario *scenario, const Stmt *program)
{
    lower(&(Lowering){scenario, build_list(scenario)}, program);
    for (guint id = 0; id < scenario->phases->len; id++)
        if (!phase_is_control(scenario_phase(scenario, id)))
            collect_uses(scenario, scenario->phases->pdata[id]);
    for (guint id = 0; id < scenario->phases->len; id++) {
        Phase *phase = scenario->phases->pdata[id];
        phase->writes_no_data = writes_no_data(phase);
        phase->is_local = is_local(phase);
    }
}
