#include "model/rank/inferred_regions.h"

#include "model/footprint/inspection.h"
#include "model/rank/regions_of_share.h"
#include "model/support/digest.h"

/* Over all portions. The directory would have an entry for each, so more are taken as interlaced. */
enum { MAX_INSPECTED_WRITES = 1 << 17 };

static bool has_inexact_write(const Relations *relations, const Variable *variable)
{
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (access->reference->variable == variable && access->is_write && !access->exact)
            return true;
    }
    return false;
}

static Region *as_asked(const Inference *inference, const Region *inspected, FootprintKind kind)
{
    const bool is_boxed = kind != FOOTPRINT_MUST_WRITE && inference->execution->options.regions == REGIONS_BOX;
    return is_boxed ? region_bounds(inspected) : region_ref(inspected);
}

/* What may be written is asked for first, and then what must be, which is mostly the same. */
static Region *inspected_writes(const Inference *inference, Inspector *inspector, const Variable *variable,
                                Portion portion)
{
    Memo *plans = inference->execution->plans;
    const guint64 key[] = {PLAN_OF_WRITES, inference->relations->id, variable->id, digest_portion(0, portion)};
    Region *region = memo_find(plans, key, sizeof key);
    if (region != NULL)
        return region_ref(region);
    region = inspector_writes(inspector, inference->frame, variable, portion);
    if (region != NULL && region->count > 0)
        memo_store(plans, key, sizeof key, region_ref(region), (GDestroyNotify)region_unref,
                   region->count * sizeof(Box));
    return region;
}

/* NULL if inspection can't tell. Ranks all write a serial phase's elements, and all combine a reduction's. */
static GPtrArray *inspect_writes(const Inference *inference, const Variable *variable, FootprintKind kind)
{
    const Execution *execution = inference->execution;
    const Phase *phase = inference->relations->phase;
    if (!has_inexact_write(inference->relations, variable) || phase->kind == PHASE_SERIAL ||
        (phase_loop(phase) != NULL && parallel_find_reduction(phase_loop(phase), variable) != NULL))
        return NULL;
    g_autoptr(Inspector) inspector = inspector_new(execution->instance, execution->analyzer, phase);
    if (kind == FOOTPRINT_MUST_WRITE && !inspector_is_sure_of_writes(inspector, variable))
        return NULL;
    g_autoptr(GPtrArray) regions = region_list_new((int)inference->count);
    size_t boxes = 0;
    for (guint i = 0; i < inference->count; i++) {
        g_autoptr(Region) region = inspected_writes(inference, inspector, variable, inference->portions[i]);
        boxes += region != NULL ? region->count : 0;
        if (region == NULL || boxes > MAX(MAX_INSPECTED_WRITES, inference->count))
            return NULL;
        regions->pdata[i] = as_asked(inference, region, kind);
    }
    return g_steal_pointer(&regions);
}

/* On a mesh, most loops and arrays have the same many shares and the same subscripts. */
static Region *region_of(Execution *execution, const Footprint *footprint, Portion portion, bool *widened)
{
    enum { MANY_SHARES = 16 };
    if (portion.count < MANY_SHARES || footprint_digest(footprint) == 0)
        return footprint_region(footprint, portion, widened);
    const guint64 key[] = {PLAN_OF_SHARES, footprint_digest(footprint), digest_portion(0, portion)};
    Region *region = memo_find(execution->plans, key, sizeof key);
    if (region != NULL)
        return region_ref(region);
    bool is_widened = false;
    region = footprint_region(footprint, portion, &is_widened);
    *widened |= is_widened;
    if (!is_widened && region->count > 0)
        memo_store(execution->plans, key, sizeof key, region_ref(region), (GDestroyNotify)region_unref,
                   region->count * sizeof(Box));
    return region;
}

GPtrArray *infer_regions(const Inference *inference, const Variable *variable, FootprintKind kind)
{
    const bool is_write = kind == FOOTPRINT_MAY_WRITE || kind == FOOTPRINT_MUST_WRITE;
    GPtrArray *regions = is_write ? inspect_writes(inference, variable, kind) : NULL;
    if (regions != NULL)
        return regions;
    Execution *execution = inference->execution;
    const Phase *phase = inference->relations->phase;
    g_autoptr(Footprint) footprint = execution_footprint(execution, inference->relations, variable, NULL, kind);
    g_autoptr(Inspector) inspector = !is_write && !footprint_is_exact(footprint)
                                         ? inspector_new(execution->instance, execution->analyzer, phase)
                                         : NULL;
    regions = region_list_new((int)inference->count);
    bool widened = false;
    for (guint i = 0; i < inference->count; i++) {
        const Portion portion = inference->portions[i];
        if (portion.count == 0)
            continue;
        g_autoptr(Region) inspected =
            inspector != NULL ? inspector_region(inspector, inference->frame, variable, portion, false) : NULL;
        if (inspected != NULL)
            regions->pdata[i] = as_asked(inference, inspected, kind);
        else if (kind != FOOTPRINT_MUST_WRITE && execution->options.regions == REGIONS_BOX)
            regions->pdata[i] = boxed_region(footprint, portion, &widened);
        else
            regions->pdata[i] = region_of(execution, footprint, portion, &widened);
    }
    if (widened)
        execution_warn_of_widening(execution, phase, variable);
    return regions;
}
