#include "model/eval/instance.h"

#include "model/eval/owner_tables.h"
#include "model/eval/shadow_shape.h"
#include "model/scenario/without_values.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Leaves room to add the sizes of all variables, and to count their bytes on every rank. */
#define MAX_VARIABLE_BYTES (INT64_C(1) << 46)

typedef struct {
    Instance *instance;
    Evaluator *evaluator;
    GError **error;
} Binder;

G_GNUC_PRINTF(3, 4) static bool refuse(const Binder *binder, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    source_set_error(binder->instance->scenario->source, span, message, binder->error);
    return false;
}

static bool evaluate(const Binder *binder, const Expr *expr, Scalar *value)
{
    Fault fault;
    return eval_expression(binder->evaluator, NULL, expr, value, &fault) ||
           refuse(binder, fault.span, "%s", fault.message);
}

static bool names_parameter(const char *definition, const Variable *variable)
{
    return variable->default_value != NULL && g_str_has_prefix(definition, variable->name) &&
           definition[strlen(variable->name)] == '=';
}

static const Variable *defined_parameter(const Scenario *scenario, const char *definition, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (names_parameter(definition, variable))
            return variable;
        if (variable->default_value != NULL)
            g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", variable->name);
    }
    if (strchr(definition, '=') == NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D takes NAME=VALUE, not '%s'", definition);
    else if (g_str_has_prefix(definition, "P="))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "P is the number of ranks; set it with -n");
    else
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s has no parameter '%.*s'; it has %s",
                    scenario->source->name, (int)strcspn(definition, "="), definition,
                    known->len > 0 ? known->str : "none");
    return NULL;
}

/* A formula of P, such as 4*P+2, is read as the default of a parameter of its own. */
static bool read_formula(const char *formula, int ranks, ElementType type, Scalar *value)
{
    g_autofree char *text = g_strconcat("param value = (", formula, "\n)", NULL);
    g_autoptr(Scenario) scenario =
        strchr(formula, 'P') != NULL && g_utf8_validate(formula, -1, NULL) ? scenario_parse("", text, NULL) : NULL;
    g_autoptr(Instance) instance = scenario != NULL ? instance_new(scenario, ranks, NULL, NULL) : NULL;
    const Variable *result = instance != NULL ? scenario_variable(scenario, scenario->variables->len - 1) : NULL;
    if (result == NULL || result->role != ROLE_PARAMETER || (result->type != type && type == TYPE_INT64))
        return false;
    *value = element_convert(type, result->type, &instance->parameter[result->id]);
    return true;
}

static bool read_definition(const char *definition, const Variable *parameter, int ranks, Scalar *value, GError **error)
{
    const char *text = strchr(definition, '=') + 1;
    char *end = NULL;
    errno = 0;
    if (parameter->type == TYPE_DOUBLE)
        value->real64 = g_ascii_strtod(text, &end);
    else
        value->int64 = g_ascii_strtoll(text, &end, strpbrk(text, "xX") != NULL ? 16 : 10);
    if ((end != text && *end == '\0' && errno == 0) || read_formula(text, ranks, parameter->type, value))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D %s: %s takes %s, or a formula of P such as 4*P+2",
                definition, parameter->name, parameter->type == TYPE_DOUBLE ? "a real number" : "a 64-bit integer");
    return false;
}

const Variable *instance_read_definition(const Scenario *scenario, int ranks, const char *definition, Scalar *value,
                                         GError **error)
{
    const Variable *parameter = defined_parameter(scenario, definition, error);
    return parameter != NULL && read_definition(definition, parameter, ranks, value, error) ? parameter : NULL;
}

static bool bind_parameter(const Binder *binder, const Variable *parameter, const char *const *definitions)
{
    Scalar *value = &binder->instance->parameter[parameter->id];
    bool defined = false;
    for (; definitions != NULL && *definitions != NULL; definitions++) {
        if (!names_parameter(*definitions, parameter))
            continue;
        if (!read_definition(*definitions, parameter, binder->instance->ranks, value, binder->error))
            return false;
        if (parameter->is_from_file && value->int64 != parameter->default_value->constant.int64)
            return refuse(binder, parameter->span, "'%s' comes from the matrix's file, so -D can't set it",
                          parameter->name);
        defined = true;
    }
    return defined || evaluate(binder, parameter->default_value, value);
}

static bool check_assumption(const Binder *binder, const Expr *assumption)
{
    Scalar holds;
    if (!evaluate(binder, assumption, &holds))
        return false;
    if (holds.int64 != 0)
        return true;
    g_autofree char *values = eval_describe_scalars(binder->instance, NULL, assumption);
    refuse(binder, assumption->span, "this assumption fails%s%s", *values != '\0' ? " for " : "", values);
    if (binder->error != NULL)
        (*binder->error)->code = REGSIM_ERROR_EXCLUDED;
    return false;
}

static bool bind_dimension(const Binder *binder, const Variable *variable, int d, Range *range)
{
    Scalar lo;
    Scalar hi;
    if (!evaluate(binder, variable->lo[d], &lo) || !evaluate(binder, variable->hi[d], &hi))
        return false;
    if (hi.int64 < lo.int64)
        return refuse(binder, variable->hi[d]->span, "'%s' has no elements: this dimension is %" PRId64 " .. %" PRId64,
                      variable->name, lo.int64, hi.int64);
    if (lo.int64 < -BOX_MAX_COORDINATE / 2 || hi.int64 > BOX_MAX_COORDINATE / 2)
        return refuse(binder, variable->hi[d]->span, "the bounds of '%s' must lie between -2^61 and 2^61",
                      variable->name);
    *range = (Range){lo.int64, hi.int64, 1};
    return true;
}

static bool bind_shape(const Binder *binder, const Variable *variable)
{
    Layout *layout = &binder->instance->layout[variable->id];
    *layout = (Layout){{.dims = variable->dims}, element_info(variable->type)->size, variable->column_major};
    for (int d = 0; d < variable->dims; d++)
        if (!bind_dimension(binder, variable, d, &layout->bounds.range[d]))
            return false;
    return box_volume(&layout->bounds) <= MAX_VARIABLE_BYTES / (int64_t)layout->element_size ||
           refuse(binder, variable->span, "'%s' is larger than the limit of 64 TiB", variable->name);
}

static bool bind_grid(const Binder *binder, const Distribution *distribution, int *grid)
{
    const int ranks = binder->instance->ranks;
    grid_default(ranks, distribution->grid_dims, grid);
    if (distribution->grid[0] == NULL)
        return true;
    int64_t sizes[BOX_MAX_DIMS];
    for (int d = 0; d < distribution->grid_dims; d++) {
        Scalar size;
        if (!evaluate(binder, distribution->grid[d], &size))
            return false;
        sizes[d] = size.int64;
    }
    return grid_from_sizes(ranks, distribution->grid_dims, sizes, grid) ||
           refuse(binder, span_join(distribution->grid[0]->span, distribution->grid[distribution->grid_dims - 1]->span),
                  BAD_GRID);
}

static bool bind_mapping(const Binder *binder, const Variable *variable)
{
    const Distribution *distribution = variable->distribution;
    Mapping *mapping = &binder->instance->mapping[variable->id];
    *mapping =
        (Mapping){.is_distributed = distribution != NULL, .bounds = binder->instance->layout[variable->id].bounds};
    int grid[BOX_MAX_DIMS] = {0};
    if (distribution == NULL || !bind_grid(binder, distribution, grid))
        return distribution == NULL;
    for (int d = 0, used = 0; d < variable->dims; d++) {
        if (distribution->format[d] == FORMAT_WHOLE)
            continue;
        const int parts = MAX(grid[used], 1);
        const int64_t extent = range_count(&mapping->bounds.range[d]);
        const bool cyclic = distribution->format[d] == FORMAT_CYCLIC;
        Scalar block = {.int64 = (extent + parts - 1) / parts};
        if (cyclic && !evaluate(binder, distribution->block[d], &block))
            return false;
        if (block.int64 < 1)
            return refuse(binder, distribution->block[d]->span, "a block's size is at least 1");
        mapping->axis[d] = (Axis){.parts = parts, .block = MIN(block.int64, extent), .cyclic = cyclic};
        used++;
    }
    return true;
}

static bool bind_shadow(const Binder *binder, const Variable *variable)
{
    Fault fault;
    return variable->shadow == NULL ||
           shadow_shape_declared(binder->evaluator, variable, &binder->instance->shadow[variable->id], &fault) ||
           refuse(binder, fault.span, "%s", fault.message);
}

static bool have_like_shadows(const Instance *instance, const Variable *a, const Variable *b)
{
    const ShadowShape *first = &instance->shadow[a->id];
    const ShadowShape *second = &instance->shadow[b->id];
    return (a->shadow == NULL) == (b->shadow == NULL) &&
           memcmp(first->below, second->below, sizeof first->below) == 0 &&
           memcmp(first->above, second->above, sizeof first->above) == 0;
}

static bool check_table(const Binder *binder, const Stmt *fill)
{
    const Variable *variable = fill->target->variable;
    const Box *bounds = &binder->instance->layout[variable->id].bounds;
    if (fill->items->len > box_volume(bounds))
        return refuse(binder, fill->span, "'%s' has %" PRId64 " elements, but %u values are given", variable->name,
                      box_volume(bounds), fill->items->len);
    for (int d = 1; fill->nesting != NULL && d < bounds->dims; d++)
        if ((guint)d >= fill->nesting->len || g_array_index(fill->nesting, guint, d) != range_count(&bounds->range[d]))
            return refuse(binder, fill->span, "the inner braces don't match the shape of '%s'", variable->name);
    return true;
}

static bool check_swap(const Binder *binder, const Stmt *swap)
{
    const Variable *a = swap->target->variable;
    const Variable *b = swap->value->variable;
    const Layout *layout = binder->instance->layout;
    if (a->type != b->type)
        return refuse(binder, swap->span, "can't swap '%s' and '%s': their types differ", a->name, b->name);
    if (!box_equal(&layout[a->id].bounds, &layout[b->id].bounds))
        return refuse(binder, swap->span, "can't swap '%s' and '%s': their shapes differ", a->name, b->name);
    if (!mapping_equal(&binder->instance->mapping[a->id], &binder->instance->mapping[b->id]))
        return refuse(binder, swap->span, "can't swap '%s' and '%s': their distributions differ", a->name, b->name);
    if (!have_like_shadows(binder->instance, a, b))
        return refuse(binder, swap->span, "can't swap '%s' and '%s': their shadows differ", a->name, b->name);
    return a->column_major == b->column_major ||
           refuse(binder, swap->span, "can't swap '%s' and '%s': their storage orders differ", a->name, b->name);
}

/* Scalars come first, so that a rank's all lie on one page. */
static void place_variables(Instance *instance)
{
    const Scenario *scenario = instance->scenario;
    instance->frame_size = 0;
    for (int arrays = 0; arrays <= 1; arrays++) {
        for (guint id = 0; id < scenario->variables->len; id++) {
            if ((scenario_variable(scenario, id)->dims > 0) != arrays ||
                !instance_has_values(instance, scenario_variable(scenario, id)))
                continue;
            const size_t alignment = arrays ? 64 : sizeof(Scalar);
            instance->offset[id] = (instance->frame_size + alignment - 1) / alignment * alignment;
            instance->frame_size = MIN(instance->offset[id] + layout_bytes(&instance->layout[id]), (size_t)1 << 62);
        }
    }
}

static bool bind_owner_tables(const Binder *binder)
{
    Instance *instance = binder->instance;
    instance->has_values = owner_tables_sources(instance->scenario);
    if (instance->has_values == NULL)
        return true;
    place_variables(instance);
    const bool is_bound = owner_tables_bind(instance, binder->error);
    g_clear_pointer(&instance->has_values, g_free);
    return is_bound;
}

static bool bind(const Binder *binder, const char *const *definitions)
{
    const Scenario *scenario = binder->instance->scenario;
    bool ok = true;
    for (guint i = 0; ok && definitions != NULL && definitions[i] != NULL; i++)
        ok = defined_parameter(scenario, definitions[i], binder->error) != NULL;
    for (guint id = 0; ok && id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->default_value != NULL)
            ok = bind_parameter(binder, scenario_variable(scenario, id), definitions);
    for (guint i = 0; ok && i < scenario->assumptions->len; i++)
        ok = check_assumption(binder, scenario->assumptions->pdata[i]);
    for (guint id = 0; ok && id < scenario->variables->len; id++)
        ok = bind_shape(binder, scenario_variable(scenario, id)) &&
             bind_mapping(binder, scenario_variable(scenario, id)) &&
             bind_shadow(binder, scenario_variable(scenario, id));
    for (guint i = 0; ok && i < scenario->tables->len; i++)
        ok = check_table(binder, scenario->tables->pdata[i]);
    ok = ok && bind_owner_tables(binder);
    for (guint id = 0; ok && id < scenario->phases->len; id++)
        if (scenario_phase(scenario, id)->kind == PHASE_SWAP)
            ok = check_swap(binder, scenario_phase(scenario, id)->stmt);
    return ok;
}

Instance *instance_new(const Scenario *scenario, int ranks, const char *const *definitions, GError **error)
{
    const guint count = scenario->variables->len;
    g_autoptr(Instance) instance = g_new(Instance, 1);
    *instance = (Instance){.scenario = scenario,
                           .ranks = ranks,
                           .parameter = g_new0(Scalar, count),
                           .layout = g_new0(Layout, count),
                           .mapping = g_new0(Mapping, count),
                           .shadow = g_new0(ShadowShape, count),
                           .offset = g_new0(size_t, count),
                           .frame_size = 0,
                           .owner_tables = g_ptr_array_new_with_free_func((GDestroyNotify)owner_table_free),
                           .has_values = NULL};
    instance->parameter[0].int64 = ranks;
    g_autoptr(Evaluator) evaluator = evaluator_new(instance);
    if (!bind(&(Binder){instance, evaluator, error}, definitions))
        return NULL;
    place_variables(instance);
    instance->listing = instance_list(instance);
    return g_steal_pointer(&instance);
}

bool instance_drop_values(Instance *instance, GError **error)
{
    instance->has_values = steering_variables(instance->scenario, error);
    place_variables(instance);
    return instance->has_values != NULL;
}

void instance_free(Instance *instance)
{
    g_free(instance->parameter);
    g_free(instance->layout);
    g_free(instance->mapping);
    g_free(instance->shadow);
    g_free(instance->offset);
    g_ptr_array_unref(instance->owner_tables);
    g_free(instance->has_values);
    g_clear_pointer(&instance->listing, listing_free);
    g_free(instance);
}
