/*
 * In arithmetic on reals such as 0.2 * (a + b + c), each operation takes the result of the last. Such a chain is one
 * node. It takes a block of lanes through all its links in registers, so no partial result is stored, and the
 * operations and their order are those written.
 */
#include "model/eval/machine.h"

typedef enum { LINK_ADD, LINK_MULTIPLY, LINK_SUBTRACT, LINK_DIVIDE, LINK_SUBTRACT_FROM, LINK_DIVIDE_INTO } LinkKind;

typedef struct {
    LinkKind kind;
    int operand;
} ChainLink;

/* Its node's operands are in the order of the text. One starts the chain, and each other has a link. */
struct Chain {
    int start, length;
    ChainLink links[BOX_MAX_DIMS - 1];
};

typedef struct {
    const void *values;
    bool varies;
} LinkValues;

enum { VECTOR_BYTES = 32, VECTORS_A_BLOCK = 8, BLOCK_BYTES = VECTOR_BYTES * VECTORS_A_BLOCK };

#define SWITCH_ON_LINK(kind, APPLY) \
    switch (kind) {                 \
    case LINK_ADD:                  \
        APPLY(a + b) break;         \
    case LINK_MULTIPLY:             \
        APPLY((a) * (b)) break;     \
    case LINK_SUBTRACT:             \
        APPLY(a - b) break;         \
    case LINK_DIVIDE:               \
        APPLY(a / b) break;         \
    case LINK_SUBTRACT_FROM:        \
        APPLY(b - a) break;         \
    case LINK_DIVIDE_INTO:          \
        APPLY(b / a) break;         \
    }

#define ON_LANE(result) a = (result);

#define FOR_EACH_VECTOR(k) _Pragma("GCC unroll 8") for (int k = 0; k < VECTORS_A_BLOCK; k++)

#define ON_BLOCK(result)           \
    FOR_EACH_VECTOR (k) {          \
        const Vector a = block[k]; \
        const Vector b = from[k];  \
        block[k] = (result);       \
    }

/* Where each block of an operand lies. */
typedef struct {
    const char *first;
    size_t pitch;
} Blocks;

#define CHAIN_KERNELS(name, Real)                                                                                    \
    static void name##_by_lanes(void *out, const Chain *chain, const LinkValues *operands, size_t count)             \
    {                                                                                                                \
        for (size_t lane = 0; lane < count; lane++) {                                                                \
            Real a = ((const Real *)operands[chain->start].values)[operands[chain->start].varies ? lane : 0];        \
            for (const ChainLink *link = chain->links; link < chain->links + chain->length; link++) {                \
                const LinkValues *operand = &operands[link->operand];                                                \
                const Real b = ((const Real *)operand->values)[operand->varies ? lane : 0];                          \
                SWITCH_ON_LINK(link->kind, ON_LANE)                                                                  \
            }                                                                                                        \
            ((Real *)out)[lane] = a;                                                                                 \
        }                                                                                                            \
    }                                                                                                                \
                                                                                                                     \
    WIDEST_VECTORS static void name##_by_blocks(void *out, const Chain *chain, const Blocks *operands, size_t count) \
    {                                                                                                                \
        typedef Real Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Real))));                       \
        for (size_t n = 0; n < count; n++) {                                                                         \
            const Vector *from = block_at(&operands[chain->start], n);                                               \
            Vector block[VECTORS_A_BLOCK];                                                                           \
            FOR_EACH_VECTOR (k)                                                                                      \
                block[k] = from[k];                                                                                  \
            for (const ChainLink *link = chain->links; link < chain->links + chain->length; link++) {                \
                from = block_at(&operands[link->operand], n);                                                        \
                SWITCH_ON_LINK(link->kind, ON_BLOCK)                                                                 \
            }                                                                                                        \
            Vector *to = (Vector *)block_at(&(Blocks){out, BLOCK_BYTES}, n);                                         \
            FOR_EACH_VECTOR (k)                                                                                      \
                to[k] = block[k];                                                                                    \
        }                                                                                                            \
    }

/* The processor's own prefetching stops at the end of each page. */
static inline const void *block_at(const Blocks *blocks, size_t n)
{
    enum { CACHE_LINE = 64, BLOCKS_AHEAD = 8 };
    const char *block = blocks->first + n * blocks->pitch;
    for (size_t at = 0; at < BLOCK_BYTES; at += CACHE_LINE)
        __builtin_prefetch(block + BLOCKS_AHEAD * blocks->pitch + at);
    return block;
}

CHAIN_KERNELS(doubles, double)
CHAIN_KERNELS(floats, float)

typedef union {
    double doubles[BLOCK_BYTES / sizeof(double)];
    float floats[BLOCK_BYTES / sizeof(float)];
} LaneBlock;

static void spread(LaneBlock *block, const void *value, ElementType type)
{
    for (size_t lane = 0; type == TYPE_DOUBLE && lane < G_N_ELEMENTS(block->doubles); lane++)
        block->doubles[lane] = *(const double *)value;
    for (size_t lane = 0; type != TYPE_DOUBLE && lane < G_N_ELEMENTS(block->floats); lane++)
        block->floats[lane] = *(const float *)value;
}

/* Of at least one block. What is left after whole blocks is covered by one that overlaps them, so that one goes first.
 */
static void compute_by_blocks(const EvalNode *node, char *out, const LinkValues *operands, size_t bytes)
{
    void (*by_blocks)(void *, const Chain *, const Blocks *, size_t) =
        node->type == TYPE_DOUBLE ? doubles_by_blocks : floats_by_blocks;
    LaneBlock uniform[BOX_MAX_DIMS];
    Blocks whole[BOX_MAX_DIMS] = {{0}};
    Blocks last[BOX_MAX_DIMS] = {{0}};
    for (int i = 0; i < node->count; i++) {
        if (!operands[i].varies)
            spread(&uniform[i], operands[i].values, node->type);
        whole[i] =
            operands[i].varies ? (Blocks){operands[i].values, BLOCK_BYTES} : (Blocks){(const char *)&uniform[i], 0};
        last[i] = (Blocks){whole[i].first + (operands[i].varies ? bytes - BLOCK_BYTES : 0), 0};
    }
    LaneBlock end;
    by_blocks(&end, node->chain, last, 1);
    by_blocks(out, node->chain, whole, (bytes - 1) / BLOCK_BYTES);
    memcpy(out + bytes - BLOCK_BYTES, &end, BLOCK_BYTES);
}

static inline void compute(const EvalNode *node, void *out, const LinkValues *operands, size_t count)
{
    if (count * node->size >= BLOCK_BYTES)
        compute_by_blocks(node, out, operands, count * node->size);
    else if (node->type == TYPE_DOUBLE)
        doubles_by_lanes(out, node->chain, operands, count);
    else
        floats_by_lanes(out, node->chain, operands, count);
}

static void run_operands(EvalNode *node, LaneMachine *machine, Lanes lanes, LinkValues *operands)
{
    for (int i = 0; i < node->count; i++)
        operands[i] =
            (LinkValues){node_run(node->operand[i], machine, lanes), node->operand[i]->shape == SHAPE_VARYING};
}

static const void *run_chain(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    LinkValues operands[BOX_MAX_DIMS];
    run_operands(node, machine, lanes, operands);
    compute(node, node->buffer, operands, node->shape == SHAPE_VARYING ? lanes.count : 1);
    return node->buffer;
}

bool node_is_chain(const EvalNode *node)
{
    return node->run == run_chain;
}

/* A lane is stored after it has been read, and in a strip no lane reads what another stores. */
ActionFlow run_store_of_chain(Action *action, LaneMachine *machine, Lanes lanes)
{
    EvalNode *value = action->value;
    LinkValues operands[BOX_MAX_DIMS];
    run_operands(value, machine, lanes, operands);
    machine_charge(machine, value, lanes);
    const LanePlace place = locate_lanes(action->target, machine, lanes, true);
    trace_store(action->target, machine, place, lanes);
    void *in_place = lanes_in_memory(action->target, machine, place, lanes.count);
    compute(value, in_place != NULL ? in_place : value->buffer, operands, lanes.count);
    if (in_place == NULL)
        scatter_lanes(action->target, machine, place, value->buffer, value->size, lanes.count);
    return FLOW_NEXT;
}

/* A uniform chain stays apart from a varying operand, since it would be worked out for every lane. */
static bool can_extend(const EvalNode *node, Shape shape)
{
    return node_is_chain(node) && node->count < BOX_MAX_DIMS && node->shape == shape;
}

static int add_operand(EvalNode *node, EvalNode *operand)
{
    node->operand[node->count] = operand;
    node->flops += operand->flops;
    return node->count++;
}

static void take_over(EvalNode *node, Chain *chain, const EvalNode *shorter)
{
    *chain = *shorter->chain;
    chain->start += node->count;
    for (int i = 0; i < chain->length; i++)
        chain->links[i].operand += node->count;
    for (int i = 0; i < shorter->count; i++)
        node->operand[node->count++] = shorter->operand[i];
    node->flops += shorter->flops;
}

EvalNode *compile_chain(const ActionCompiler *compiler, const Expr *expr, EvalNode *left, EvalNode *right)
{
    const Operator op = expr->op;
    if ((expr->type != TYPE_DOUBLE && expr->type != TYPE_FLOAT) || left->type != expr->type ||
        right->type != expr->type || (op != OP_ADD && op != OP_MUL && op != OP_SUB && op != OP_DIV))
        return NULL;
    EvalNode *node = eval_node_new(compiler, expr, run_chain, shape_of_both(left->shape, right->shape), expr->type);
    Chain *chain = compiler_allocate(compiler, sizeof(Chain));
    node->chain = chain;
    const bool is_reversed = !can_extend(left, node->shape) && can_extend(right, node->shape);
    ChainLink link = {.kind = op == OP_ADD   ? LINK_ADD
                              : op == OP_MUL ? LINK_MULTIPLY
                              : op == OP_SUB ? (is_reversed ? LINK_SUBTRACT_FROM : LINK_SUBTRACT)
                                             : (is_reversed ? LINK_DIVIDE_INTO : LINK_DIVIDE)};
    if (is_reversed) {
        link.operand = add_operand(node, left);
        take_over(node, chain, right);
    } else {
        if (can_extend(left, node->shape))
            take_over(node, chain, left);
        else
            chain->start = add_operand(node, left);
        link.operand = add_operand(node, right);
    }
    chain->links[chain->length++] = link;
    return node;
}
