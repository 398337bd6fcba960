/* Reads a text file of numbers word by word, and knows the line. */
#pragma once

#include "model/element/element.h"

enum { SCAN_LONGEST_WORD = 127 };

typedef struct {
    const char *at, *end;
    int64_t line;
    char word[SCAN_LONGEST_WORD + 1]; /* the last one read, cut short if need be */
    bool is_cut;
} TextScan;

/* What is wrong with a file, and where. */
typedef struct {
    int64_t line;
    char *cause; /* NULL if nothing is */
} TextFlaw;

/* Skips a byte-order mark. False, after setting `flaw`, if the file is plainly not text. */
bool scan_start(TextScan *scan, const char *text, size_t size, TextFlaw *flaw);

/* False at the end of the line, or at a comment. Spaces, tabs and commas part words; `%` and `#` start comments. */
bool scan_word(TextScan *scan);

/* Goes to the first word of the next line that has one. False at the end of the file. */
bool scan_line(TextScan *scan);

/* The word as a value of that type; false if it is none. An integer type takes only whole numbers that it holds. */
bool scan_value(const TextScan *scan, ElementType type, Scalar *value);

/* Each sets `flaw` at the current line, and returns false. The second says that the word is not `expected`. */
bool scan_fail(const TextScan *scan, TextFlaw *flaw, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool scan_fail_expecting(const TextScan *scan, TextFlaw *flaw, const char *expected);
