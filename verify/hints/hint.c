/*
 * The smallest change to a loop's `recv` or `send` clauses that covers what it touches.
 *
 * Each reference gives patches: a Reach in each dimension. If one box around them all takes in nothing that is neither
 * touched nor already declared, the hint is to declare that. Else it is to add the patches that the clauses miss, each
 * cut down to what is missing. Patches are compared by their boxes on the sample chunks.
 */
#include "verify/hints/reach.h"

enum { MAX_PATCHES = 512, MAX_ADDED = 8, WIDEST_EDGE = 16 };

typedef struct {
    Reach reach[BOX_MAX_DIMS];
    bool is_guess; /* some dimension is whole because nothing is known of it */
} Patch;

typedef struct {
    Reaches reaches;
    const Variable *variable;
    const Box *bounds;
    GPtrArray *declared; /* by sample: an array of Box */
    GArray *patches;
} Repair;

static Patch *patch_at(const Repair *repair, guint i)
{
    return &g_array_index(repair->patches, Patch, i);
}

/* False if it lies outside the array. */
static bool box_on_sample(const Repair *repair, const Patch *patch, guint sample, Box *box)
{
    box->dims = repair->bounds->dims;
    for (int d = 0; d < box->dims; d++) {
        box->range[d] = (Range){MAX(patch->reach[d].lo->value[sample], repair->bounds->range[d].lo),
                                MIN(patch->reach[d].hi->value[sample], repair->bounds->range[d].hi), 1};
        if (box->range[d].lo > box->range[d].hi)
            return false;
    }
    return true;
}

static bool boxes_meet(const Box *a, const Box *b)
{
    for (int d = 0; d < a->dims; d++)
        if (a->range[d].hi < b->range[d].lo || b->range[d].hi < a->range[d].lo)
            return false;
    return true;
}

/* Cuts off the slabs that stick out of the first box that it meets, and looks for those among the rest. */
static bool lies_within(Box box, const GArray *boxes, guint first)
{
    while (first < boxes->len && !boxes_meet(&box, &g_array_index(boxes, Box, first)))
        first++;
    if (first == boxes->len)
        return false;
    for (int d = 0; d < box.dims; d++) {
        const Range *cover = &g_array_index(boxes, Box, first).range[d];
        const Range slabs[] = {{box.range[d].lo, cover->lo - 1, 1}, {cover->hi + 1, box.range[d].hi, 1}};
        const Range rest = {MAX(box.range[d].lo, cover->lo), MIN(box.range[d].hi, cover->hi), 1};
        for (size_t i = 0; i < G_N_ELEMENTS(slabs); i++) {
            box.range[d] = slabs[i];
            if (slabs[i].lo <= slabs[i].hi && !lies_within(box, boxes, first + 1))
                return false;
        }
        box.range[d] = rest;
    }
    return true;
}

/* One that moves from one run of the loop to the next covers others only by chance. */
static bool is_steady(const Repair *repair, const Patch *patch)
{
    for (int d = 0; d < repair->bounds->dims; d++)
        if (patch->reach[d].lo->varies || patch->reach[d].hi->varies)
            return false;
    return true;
}

typedef struct {
    bool declared;              /* the clauses count */
    bool patches, moving;       /* so do the steady patches, and the others */
    const Patch *except, *also; /* one that doesn't, and one more that does; or NULL */
    bool only_typical;
} Cover;

static bool is_covered(const Repair *repair, const Patch *patch, Cover cover)
{
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    for (guint s = 0; s < repair->reaches.samples->len; s++) {
        Box wanted;
        Box box;
        if ((cover.only_typical && !g_array_index(repair->reaches.samples, SampleChunk, s).is_typical) ||
            !box_on_sample(repair, patch, s, &wanted))
            continue;
        const GArray *declared = repair->declared->pdata[s];
        g_array_append_vals(g_array_set_size(boxes, 0), declared->data, cover.declared ? declared->len : 0);
        for (guint i = 0; cover.patches && i < repair->patches->len; i++) {
            const Patch *other = patch_at(repair, i);
            if (other != cover.except && !other->is_guess && (cover.moving || is_steady(repair, other)) &&
                box_on_sample(repair, other, s, &box))
                g_array_append_val(boxes, box);
        }
        if (cover.also != NULL && box_on_sample(repair, cover.also, s, &box))
            g_array_append_val(boxes, box);
        if (!lies_within(wanted, boxes, 0))
            return false;
    }
    return true;
}

/* False if it is empty or faults, or has a step, which the boxes here can't express. */
static bool evaluate_dimension(const Verifier *verifier, const RegionDimension *dimension, Range *range)
{
    if (dimension->lo == NULL)
        return true;
    const Expr *exprs[] = {dimension->lo, dimension->hi, dimension->step};
    Scalar values[G_N_ELEMENTS(exprs)];
    Fault fault;
    for (size_t i = 0; i < G_N_ELEMENTS(exprs); i++)
        if (!eval_expression(verifier->scenario->evaluator, reference_frame(verifier->scenario->reference), exprs[i],
                             &values[i], &fault))
            return false;
    const int64_t step = values[2].int64;
    *range = (Range){MAX(range->lo, values[step < 0].int64), MIN(range->hi, values[step > 0].int64), 1};
    return (step == 1 || step == -1) && range->lo <= range->hi;
}

static GArray *declared_boxes(const Repair *repair, RegionClauseKind kind, const SampleChunk *sample)
{
    const Verifier *verifier = repair->reaches.judgement->verifier;
    const ParallelLoop *loop = repair->reaches.loop;
    for (int d = 0; d < loop->dims; d++) {
        *frame_control(reference_frame(verifier->scenario->reference), loop->chunk_lo[d]) = sample->lo[d];
        *frame_control(reference_frame(verifier->scenario->reference), loop->chunk_hi[d]) = sample->hi[d];
    }
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    for (guint i = 0; i < loop->regions->len; i++) {
        const RegionClause *clause = loop->regions->pdata[i];
        Box box = *repair->bounds;
        bool counts = clause->kind == kind && clause->variable == repair->variable;
        for (int d = 0; counts && d < box.dims; d++)
            counts = evaluate_dimension(verifier, &clause->dimension[d], &box.range[d]);
        if (counts)
            g_array_append_val(boxes, box);
    }
    return boxes;
}

/* Every combination of the ranges of the subscripts from `d` on. */
static void add_patches(Repair *repair, const GArray *const *ranges, int d, Patch patch)
{
    if (d == repair->bounds->dims) {
        g_array_append_val(repair->patches, patch);
    } else if (ranges[d] == NULL) {
        patch.is_guess = true;
        patch.reach[d] = (Reach){formula_constant(&repair->reaches, repair->bounds->range[d].lo),
                                 formula_constant(&repair->reaches, repair->bounds->range[d].hi)};
        add_patches(repair, ranges, d + 1, patch);
    } else {
        for (guint i = 0; i < ranges[d]->len && repair->patches->len <= MAX_PATCHES; i++) {
            patch.reach[d] = g_array_index(ranges[d], Reach, i);
            add_patches(repair, ranges, d + 1, patch);
        }
    }
}

static bool find_patches(Repair *repair, bool written)
{
    const Relations *relations = repair->reaches.judgement->relations;
    for (guint i = 0; i < relations->accesses->len && repair->patches->len <= MAX_PATCHES; i++) {
        const Access *access = relations_access(relations, i);
        if (access->reference->variable != repair->variable || access->is_write != written ||
            live_in_is_plainly_empty(repair->reaches.judgement->live_in, i))
            continue;
        const GArray *ranges[BOX_MAX_DIMS] = {NULL};
        for (int d = 0; d < access->reference->count; d++)
            ranges[d] = reaches_of(&repair->reaches, access->reference->operand[d]);
        add_patches(repair, ranges, 0, (Patch){0});
    }
    for (int d = 0; d < repair->bounds->dims; d++)
        if (MAX(ABS(repair->bounds->range[d].lo), ABS(repair->bounds->range[d].hi)) > BOX_MAX_COORDINATE / 4)
            return false;
    return repair->patches->len <= MAX_PATCHES;
}

static void drop_covered(const Repair *repair, Cover cover)
{
    for (guint i = repair->patches->len; i-- > 0;) {
        cover.except = patch_at(repair, i);
        Cover own = cover;
        own.patches &= is_steady(repair, cover.except);
        if (is_covered(repair, cover.except, own))
            g_array_remove_index(repair->patches, i);
    }
}

static bool spans_array(const Repair *repair, const Reach *reach, int d)
{
    for (guint s = 0; s < repair->reaches.samples->len; s++)
        if (reach->lo->value[s] > repair->bounds->range[d].lo || reach->hi->value[s] < repair->bounds->range[d].hi)
            return false;
    return !reach->lo->varies && !reach->hi->varies;
}

/* False if no formulas are known to bound both. */
static bool widen(const Repair *repair, Patch *patch, const Patch *other)
{
    for (int d = 0; d < repair->bounds->dims; d++) {
        Reach *own = &patch->reach[d];
        const Reach *more = &other->reach[d];
        if (formulas_differ_by_constant(own->lo, more->lo) && formulas_differ_by_constant(own->hi, more->hi))
            *own = (Reach){own->lo->constant <= more->lo->constant ? own->lo : more->lo,
                           own->hi->constant >= more->hi->constant ? own->hi : more->hi};
        else if (spans_array(repair, more, d))
            *own = *more;
        else if (!spans_array(repair, own, d))
            return false;
    }
    return !patch->is_guess && !other->is_guess;
}

static bool wastes_nothing(const Repair *repair, const Patch *patch)
{
    return is_covered(repair, patch, (Cover){.declared = true, .patches = true, .moving = true, .only_typical = true});
}

static bool find_one_box(const Repair *repair, Patch *all)
{
    *all = *patch_at(repair, 0);
    for (guint i = 0; i < repair->patches->len; i++)
        if (!widen(repair, all, patch_at(repair, i)))
            return false;
    return wastes_nothing(repair, all);
}

static void join_patches(const Repair *repair)
{
    for (guint i = 0; i < repair->patches->len; i++) {
        for (guint k = i + 1; k < repair->patches->len; k++) {
            Patch both = *patch_at(repair, i);
            if (!widen(repair, &both, patch_at(repair, k)) || !wastes_nothing(repair, &both))
                continue;
            *patch_at(repair, i) = both;
            g_array_remove_index(repair->patches, k);
            k = i;
        }
    }
}

static bool follows_chunk(const Formula *formula, const char *end)
{
    return formula->count == 1 && formula->summand[0].factor == 1 && g_str_has_suffix(formula->summand[0].text, end);
}

/* Of a chunk that is only shifted, the clauses may lack no more than the leading edge. */
static void keep_edge(Repair *repair, Patch *patch, int d)
{
    const Reach reach = patch->reach[d];
    if (!follows_chunk(reach.lo, ".lo") || !follows_chunk(reach.hi, ".hi") ||
        (reach.lo->constant < 0) == (reach.hi->constant > 0))
        return;
    for (int64_t more = 0; more < MIN(MAX(-reach.lo->constant, reach.hi->constant), WIDEST_EDGE); more++) {
        Patch edge = *patch;
        edge.reach[d] = reach.lo->constant < 0 ? (Reach){reach.lo, formula_moved(&repair->reaches, reach.lo, more)}
                                               : (Reach){formula_moved(&repair->reaches, reach.hi, -more), reach.hi};
        if (edge.reach[d].lo != NULL && edge.reach[d].hi != NULL &&
            is_covered(repair, patch, (Cover){.declared = true, .also = &edge})) {
            *patch = edge;
            return;
        }
    }
}

static void append_patch(GString *text, const Repair *repair, const Patch *patch)
{
    g_string_append(text, repair->variable->name);
    for (int d = 0; d < repair->bounds->dims; d++) {
        g_autofree char *lo = formula_text(patch->reach[d].lo);
        g_autofree char *hi = formula_text(patch->reach[d].hi);
        if (spans_array(repair, &patch->reach[d], d))
            g_string_append(text, "[*]");
        else if (strcmp(lo, hi) == 0)
            g_string_append_printf(text, "[%s]", lo);
        else
            g_string_append_printf(text, "[%s .. %s]", lo, hi);
    }
}

static bool all_are_covered(const Repair *repair)
{
    for (guint i = 0; i < repair->patches->len; i++)
        if (!is_covered(repair, patch_at(repair, i), (Cover){.declared = true}))
            return false;
    return true;
}

/* False if there is no short list of clauses to give. */
static bool append_change(GString *text, Repair *repair, const char *keyword)
{
    drop_covered(repair, (Cover){.patches = true});
    Patch all;
    if (find_one_box(repair, &all)) {
        g_string_append_printf(text, "declare %s ", keyword);
        append_patch(text, repair, &all);
        return true;
    }
    drop_covered(repair, (Cover){.declared = true});
    join_patches(repair);
    drop_covered(repair, (Cover){.declared = true, .patches = true});
    g_string_append_printf(text, "add %s ", keyword);
    for (guint i = 0; i < repair->patches->len; i++) {
        if (patch_at(repair, i)->is_guess || i == MAX_ADDED)
            return false;
        for (int d = 0; d < repair->bounds->dims; d++)
            keep_edge(repair, patch_at(repair, i), d);
        append_patch(g_string_append(text, i > 0 ? ", " : ""), repair, patch_at(repair, i));
    }
    return repair->patches->len > 0;
}

static void repair_clear(Repair *repair)
{
    reaches_clear(&repair->reaches);
    g_ptr_array_unref(repair->declared);
    g_array_unref(repair->patches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repair, repair_clear)

char *suggest_region(const Judgement *judgement, const Variable *variable, RegionClauseKind kind, int rank)
{
    const ParallelLoop *loop = phase_loop(judgement->phase);
    if (loop == NULL || !parallel_declares_region(loop, kind, variable))
        return NULL;
    g_auto(Repair) repair = {.reaches = reaches_new(judgement, rank),
                             .variable = variable,
                             .bounds = &judgement->verifier->scenario->instance->layout[variable->id].bounds,
                             .declared = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             .patches = g_array_new(FALSE, FALSE, sizeof(Patch))};
    for (guint s = 0; s < repair.reaches.samples->len; s++)
        g_ptr_array_add(repair.declared,
                        declared_boxes(&repair, kind, &g_array_index(repair.reaches.samples, SampleChunk, s)));
    const bool has_patches = find_patches(&repair, kind == CLAUSE_SEND);
    if (has_patches && all_are_covered(&repair))
        return NULL;
    const char *keyword = kind == CLAUSE_RECV ? "recv" : "send";
    g_autoptr(GString) text = g_string_new(NULL);
    if (has_patches && append_change(text, &repair, keyword))
        return g_strconcat(text->str, ", or drop the clause to have it inferred", NULL);
    return g_strdup_printf("drop the %s clause of %s to have it inferred", keyword, variable->name);
}
