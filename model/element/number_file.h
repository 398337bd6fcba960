/* A text file of an array's values in row-major order, such as gpmetis writes. A complex value takes two numbers. */
#pragma once

#include "model/element/text_scan.h"
#include "regions/box.h"

/* Checks the file against the array, and copies its values unless `values` is NULL. False after setting `flaw`. */
bool number_file_decode(const char *text, size_t size, ElementType type, const Layout *layout, void *values,
                        TextFlaw *flaw);

/* The line of the number at that position, counted from 0. */
int64_t number_file_line(const char *text, size_t size, int64_t position);
