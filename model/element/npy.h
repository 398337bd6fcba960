/* NumPy's file format. */
#pragma once

#include "model/element/element.h"
#include "regions/box.h"

GString *npy_encode(ElementType type, const Layout *layout, const void *values);

/* Checks the file against the array, and copies its values unless `values` is NULL. Returns what is wrong, or NULL. */
char *npy_decode(const char *file, size_t size, ElementType type, const Layout *layout, void *values);

/* By its name or its first bytes, as against a text file. */
bool npy_is_meant(const char *path, const char *file, size_t size);
