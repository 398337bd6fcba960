#include "model/eval/owner_tables.h"

#include "model/element/npy.h"
#include "model/element/number_file.h"
#include "model/eval/frame.h"
#include "model/eval/graph_partition.h"
#include "model/scenario/data_file.h"
#include "model/scenario/steering.h"

#include <inttypes.h>

/* METIS counts both ends of each edge in 32 bits. */
enum { MAX_GRAPH_SIZE = 1000 * 1000 * 1000 };

typedef struct {
    Instance *instance;
    const Frame *frame;
    const Variable *array; /* that is being distributed */
    int64_t extent;
    GError **error;
} Dealing;

static const Expr *const *tables_of(const Variable *variable)
{
    return variable->distribution != NULL && variable->distribution->tables[0] != NULL ? variable->distribution->tables
                                                                                       : NULL;
}

bool *owner_tables_sources(const Scenario *scenario)
{
    g_autofree bool *sources = g_new0(bool, scenario->variables->len);
    bool any = false;
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        sources[id] |= variable->dims == 0;
        for (int i = 0; tables_of(variable) != NULL && i < 2 && tables_of(variable)[i] != NULL; i++)
            any = sources[tables_of(variable)[i]->variable->id] = true;
    }
    for (guint i = scenario->initializers->len; any && i-- > 0;)
        extend_needed(scenario->initializers->pdata[i], sources);
    return any ? g_steal_pointer(&sources) : NULL;
}

static int64_t length_of(const Dealing *dealing, const Expr *table)
{
    return box_volume(&dealing->instance->layout[table->variable->id].bounds);
}

static int64_t value_at(const Dealing *dealing, const Expr *table, int64_t position)
{
    const Variable *variable = table->variable;
    const char *values = dealing->frame->base[variable->id];
    return element_convert(TYPE_INT64, variable->type, values + (size_t)position * element_info(variable->type)->size)
        .int64;
}

static bool refuse(const Dealing *dealing, const Expr *table, char *taken)
{
    g_autofree char *message = taken;
    source_set_error(dealing->instance->scenario->source, table->span, message, dealing->error);
    return false;
}

/* At the value's line, if it comes from a text file. */
static bool refuse_value(const Dealing *dealing, const Expr *table, int64_t position, const char *why)
{
    const Scenario *scenario = dealing->instance->scenario;
    char *cause = g_strdup_printf("%s[%" PRId64 "] is %" PRId64 ", but %s", table->variable->name,
                                  dealing->instance->layout[table->variable->id].bounds.range[0].lo + position,
                                  value_at(dealing, table, position), why);
    for (guint i = 0; i < scenario->initializers->len; i++) {
        const Stmt *load = scenario->initializers->pdata[i];
        if (load->kind != STMT_LOAD || load->target->variable != table->variable || load->contents != NULL)
            continue;
        g_autoptr(GMappedFile) file = data_file_open(scenario, load->value, NULL);
        const char *text = file != NULL ? g_mapped_file_get_contents(file) : NULL;
        if (text != NULL && !npy_is_meant(load->value->text, text, g_mapped_file_get_length(file)))
            return data_file_refuse(scenario, load->value,
                                    (TextFlaw){number_file_line(text, g_mapped_file_get_length(file), position), cause},
                                    dealing->error);
    }
    return refuse(dealing, table, cause);
}

static bool check_table(const Dealing *dealing, const Expr *table, int64_t length)
{
    const char *name = table->variable->name;
    if (table->variable->is_written)
        return refuse(
            dealing, table,
            g_strdup_printf("owners are fixed for the whole run, so '%s' may only have initial values", name));
    return length_of(dealing, table) == length ||
           refuse(dealing, table,
                  g_strdup_printf("'%s' has %" PRId64 " elements, but it takes %" PRId64 " to distribute '%s'", name,
                                  length_of(dealing, table), length, dealing->array->name));
}

static int *owners_by_parts(const Dealing *dealing, const Expr *parts)
{
    if (!check_table(dealing, parts, dealing->extent))
        return NULL;
    const int ranks = dealing->instance->ranks;
    g_autofree int *owner = g_new(int, (size_t)dealing->extent);
    for (int64_t i = 0; i < dealing->extent; i++) {
        const int64_t part = value_at(dealing, parts, i);
        owner[i] = (int)part;
        if (part >= 0 && part < ranks)
            continue;
        g_autofree char *why = g_strdup_printf("this run's ranks are 0 to %d", ranks - 1);
        refuse_value(dealing, parts, i, why);
        return NULL;
    }
    return g_steal_pointer(&owner);
}

/* Each value lies between the least, or the one before if they `ascend`, and the most. NULL after refusing. */
static int32_t *indices_of(const Dealing *dealing, const Expr *table, int64_t count, int64_t most, bool ascend)
{
    g_autofree int32_t *indices = g_new(int32_t, (size_t)count + 1);
    for (int64_t i = 0, least = 0; i < count; i++) {
        const int64_t value = value_at(dealing, table, i);
        if (value < least || value > most) {
            g_autofree char *why = g_strdup_printf("%s must be from %" PRId64 " to %" PRId64,
                                                   ascend ? "this row's start" : "a graph's column", least, most);
            refuse_value(dealing, table, i, why);
            return NULL;
        }
        indices[i] = (int32_t)value;
        least = ascend ? value : 0;
    }
    return g_steal_pointer(&indices);
}

static int *owners_by_graph(const Dealing *dealing, const Expr *starts, const Expr *columns)
{
    const int64_t room = length_of(dealing, columns);
    if (!check_table(dealing, starts, dealing->extent + 1) || !check_table(dealing, columns, room))
        return NULL;
    if (MAX(room, dealing->extent) > MAX_GRAPH_SIZE) {
        refuse(dealing, columns, g_strdup("a graph is limited to 1,000,000,000 vertices, and as many edges"));
        return NULL;
    }
    g_autofree int32_t *start = indices_of(dealing, starts, dealing->extent + 1, room, true);
    g_autofree int32_t *column =
        start != NULL ? indices_of(dealing, columns, start[dealing->extent], dealing->extent - 1, false) : NULL;
    if (column == NULL)
        return NULL;
    g_autofree int *owner = g_new(int, (size_t)dealing->extent);
    if (graph_partition(&(RowGraph){(int32_t)dealing->extent, start, column}, dealing->instance->ranks, owner))
        return g_steal_pointer(&owner);
    refuse(dealing, starts, g_strdup("METIS could not partition this graph"));
    return NULL;
}

/* Takes `owner`. */
static OwnerTable *owner_table_new(int *owner, int64_t count, int ranks)
{
    int64_t *first = g_new0(int64_t, (size_t)ranks + 2);
    for (int64_t i = 0; i < count; i++)
        first[owner[i] + 2] += i == 0 || owner[i - 1] != owner[i];
    for (int rank = 2; rank < ranks + 2; rank++)
        first[rank] += first[rank - 1];
    Range *runs = g_new(Range, (size_t)first[ranks + 1]);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || owner[i - 1] != owner[i])
            runs[first[owner[i] + 1]++] = (Range){i, i, 1};
        runs[first[owner[i] + 1] - 1].hi = i;
    }
    OwnerTable *table = g_new(OwnerTable, 1);
    *table = (OwnerTable){.count = count, .runs = runs, .first = first};
    table->owner = owner;
    return table;
}

void owner_table_free(OwnerTable *table)
{
    g_free(table->owner);
    g_free(table->runs);
    g_free(table->first);
    g_free(table);
}

static const OwnerTable *intern(const Dealing *dealing, int *taken)
{
    g_autofree int *owner = taken;
    GPtrArray *known = dealing->instance->owner_tables;
    for (guint i = 0; i < known->len; i++) {
        const OwnerTable *table = known->pdata[i];
        if (table->count == dealing->extent && memcmp(table->owner, owner, (size_t)table->count * sizeof(int)) == 0)
            return table;
    }
    g_ptr_array_add(known, owner_table_new(g_steal_pointer(&owner), dealing->extent, dealing->instance->ranks));
    return known->pdata[known->len - 1];
}

/* Partitioning takes time, so an earlier array's is used again. */
static const OwnerTable *table_for(const Dealing *dealing)
{
    const Expr *const *tables = tables_of(dealing->array);
    for (guint id = 0; id < dealing->array->id; id++) {
        const Expr *const *earlier = tables_of(scenario_variable(dealing->instance->scenario, id));
        if (earlier == NULL || !expr_equal(earlier[0], tables[0]) || !expr_equal(earlier[1], tables[1]))
            continue;
        const Mapping *mapping = &dealing->instance->mapping[id];
        const OwnerTable *table = mapping->axis[mapping_table_dimension(mapping)].table;
        if (table->count == dealing->extent)
            return table;
    }
    int *owner =
        tables[1] != NULL ? owners_by_graph(dealing, tables[0], tables[1]) : owners_by_parts(dealing, tables[0]);
    return owner != NULL ? intern(dealing, owner) : NULL;
}

bool owner_tables_bind(Instance *instance, GError **error)
{
    g_autoptr(Image) image = image_new(instance, error);
    g_autoptr(Frame) frame = image != NULL ? frame_new(image, error) : NULL;
    bool is_bound = frame != NULL;
    for (guint id = 0; is_bound && id < instance->scenario->variables->len; id++) {
        const Variable *array = scenario_variable(instance->scenario, id);
        Mapping *mapping = &instance->mapping[id];
        for (int d = 0; tables_of(array) != NULL && d < array->dims; d++) {
            if (mapping->axis[d].parts == 0)
                continue;
            mapping->axis[d].cyclic = true; /* neighbours may be anywhere */
            mapping->axis[d].table = table_for(&(Dealing){.instance = instance,
                                                          .frame = frame,
                                                          .array = array,
                                                          .extent = range_count(&mapping->bounds.range[d]),
                                                          .error = error});
            is_bound = mapping->axis[d].table != NULL;
        }
    }
    return is_bound;
}
