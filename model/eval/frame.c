#include "model/eval/frame.h"

#include "model/element/npy.h"
#include "model/element/number_file.h"
#include "model/eval/evaluator.h"
#include "model/scenario/data_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The image, the ranks' parts of it, the reference's copy and the assembled result. */
enum { COPIES_OF_THE_DATA = 4 };

struct Image {
    const Instance *instance;
    int file;
};

static void report_no_memory(const Instance *instance, const char *cause, GError **error)
{
    g_autofree char *size = g_format_size_full(instance->frame_size, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "no memory for the scenario's %s of variables: %s%s",
                size, cause, instance->has_values == NULL ? "; --no-values needs none for most arrays" : "");
}

static Frame *map_frame(const Image *image, int sharing, GError **error)
{
    const Instance *instance = image->instance;
    char *memory = mmap(NULL, instance->frame_size, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, image->file, 0);
    if (memory == MAP_FAILED) {
        report_no_memory(instance, g_strerror(errno), error);
        return NULL;
    }
    const guint count = instance->scenario->variables->len;
    Frame *frame = g_malloc(sizeof(Frame) + count * sizeof(void *));
    frame->memory = memory;
    frame->size = instance->frame_size;
    frame->masks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
    for (guint id = 0; id < count; id++)
        frame->base[id] = instance_has_values(instance, scenario_variable(instance->scenario, id))
                              ? memory + instance->offset[id]
                              : NULL;
    return frame;
}

/* A file is checked even if its values are not wanted. */
static bool load(const Instance *instance, const Frame *frame, const Stmt *stmt, GError **error)
{
    const Variable *variable = stmt->target->variable;
    const Layout *layout = &instance->layout[variable->id];
    void *values = frame->base[variable->id];
    if (stmt->contents != NULL) {
        if (values != NULL)
            memcpy(values, stmt->contents, layout_bytes(layout));
        return true;
    }
    g_autoptr(GMappedFile) file = data_file_open(instance->scenario, stmt->value, error);
    if (file == NULL)
        return false;
    const char *contents = g_mapped_file_get_contents(file);
    const size_t size = g_mapped_file_get_length(file);
    TextFlaw flaw = {0};
    if (npy_is_meant(stmt->value->text, contents, size))
        flaw.cause = npy_decode(contents, size, variable->type, layout, values);
    else
        number_file_decode(contents, size, variable->type, layout, values, &flaw);
    return flaw.cause == NULL || data_file_refuse(instance->scenario, stmt->value, flaw, error);
}

static bool run_initializer(const Instance *instance, Evaluator *evaluator, const Frame *frame, const Stmt *stmt,
                            GError **error)
{
    if (stmt->kind == STMT_LOAD)
        return load(instance, frame, stmt, error);
    const Stmt *innermost = stmt;
    while (innermost->body != NULL)
        innermost = innermost->body;
    if (!instance_has_values(instance, innermost->target->variable))
        return true;
    const Outcome outcome = eval_statement(evaluator, frame, stmt, NULL, NULL);
    if (outcome.fault.kind != FAULT_NONE)
        fault_set_error(&outcome.fault, instance->scenario->source, error);
    return outcome.fault.kind == FAULT_NONE;
}

static bool initialize(const Image *image, GError **error)
{
    const GPtrArray *initializers = image->instance->scenario->initializers;
    g_autoptr(Frame) frame = map_frame(image, MAP_SHARED, error);
    g_autoptr(Evaluator) evaluator = evaluator_new(image->instance);
    bool ok = frame != NULL;
    for (guint i = 0; ok && i < initializers->len; i++)
        ok = run_initializer(image->instance, evaluator, frame, initializers->pdata[i], error);
    return ok;
}

size_t memory_of_machine(void)
{
    const size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit resident;
    return getrlimit(RLIMIT_RSS, &resident) == 0 ? MIN(installed, resident.rlim_cur) : installed;
}

static Image *image_of_zeros(const Instance *instance, GError **error)
{
    g_autoptr(Image) image = g_new(Image, 1);
    *image = (Image){instance, memfd_create("regsim-image", MFD_CLOEXEC)};
    if (image->file < 0 || ftruncate(image->file, (off_t)instance->frame_size) != 0) {
        report_no_memory(instance, g_strerror(errno), error);
        return NULL;
    }
    return g_steal_pointer(&image);
}

Image *image_new(const Instance *instance, GError **error)
{
    if (instance->frame_size > memory_of_machine() / COPIES_OF_THE_DATA) {
        report_no_memory(instance, "the limit is a quarter of this machine's memory", error);
        return NULL;
    }
    g_autoptr(Image) image = image_of_zeros(instance, error);
    return image != NULL && initialize(image, error) ? g_steal_pointer(&image) : NULL;
}

Image *image_of_frame(const Instance *instance, const Frame *frame, GError **error)
{
    g_autoptr(Image) image = image_of_zeros(instance, error);
    g_autoptr(Frame) contents = image != NULL ? map_frame(image, MAP_SHARED, error) : NULL;
    if (contents == NULL)
        return NULL;
    memcpy(contents->memory, frame->memory, frame->size);
    return g_steal_pointer(&image);
}

void image_free(Image *image)
{
    if (image->file >= 0)
        close(image->file);
    g_free(image);
}

Frame *frame_new(const Image *image, GError **error)
{
    return map_frame(image, MAP_PRIVATE, error);
}

void frame_free(Frame *frame)
{
    munmap(frame->memory, frame->size);
    g_hash_table_unref(frame->masks);
    g_free(frame);
}
