/* Storage for all variables. Frames are copy-on-write views of one initial image: each costs what it writes. */
#pragma once

#include "model/eval/instance.h"

/*
 * One copy of all of a scenario's variables: a rank's, or the sequential reference's. Arrays have their full size on
 * every rank, so a subscript means the same everywhere, and a stale element is there to be read.
 */
typedef struct {
    void *memory;
    size_t size;
    GHashTable *masks; /* a forall statement that saves its mask -> a byte for each iteration that it ran */
    void *base[];      /* by variable id; NULL for one without values */
} Frame;

typedef struct Image Image;

/* In bytes: what is installed, or less if `ulimit -m` says so. */
size_t memory_of_machine(void);

/* Runs the scenario's initializers. Borrows `instance`. */
Image *image_new(const Instance *instance, GError **error);

/* One with the frame's contents. No swap may have been made in it. */
Image *image_of_frame(const Instance *instance, const Frame *frame, GError **error);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

Frame *frame_new(const Image *image, GError **error);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

/* The value of a control variable. */
static inline int64_t *frame_control(const Frame *frame, const Variable *variable)
{
    return frame->base[variable->id];
}

static inline void frame_swap(Frame *frame, const Variable *a, const Variable *b)
{
    void *first = frame->base[a->id];
    frame->base[a->id] = frame->base[b->id];
    frame->base[b->id] = first;
}
