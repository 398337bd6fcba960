/* A report's values in words. */
#pragma once

#include "sim/json/json.h"

#include <stdbool.h>

/* As "14,880 bytes". */
void append_count(GString *text, json_int_t count, const char *noun);

/* As "14,880", "21.55 us" and "1.5 GB". */
char *words_number(json_int_t number);
char *words_seconds(double seconds);
char *words_bytes(double bytes);
char *words_rate(double bytes_a_second);

/* Quoted if it has to be. */
char *words_for_shell(const char *argument);

/* As "N = 64, T = 3", or for a program "arguments 64 3". */
char *words_parameters(const json_t *report);

/* As "from line 7@2 to line 9"; NULL for the whole run. */
char *words_window(const json_t *report);

bool entries_share_line(const json_t *a, const json_t *b);

/* The entry of the report's "lines" that is where `place` is; or NULL. */
const json_t *report_line(const json_t *report, const json_t *place);

/* As "line 7", or in a compiled program "heat.c:7". */
char *words_line(const json_t *entry);

/* Of a line, an array or the run: its computing, waiting and collectives together. */
double costs_seconds(const json_t *costs);

/* The C line of an entry of an imported scenario, as "heat.c:7"; NULL if it has none. */
char *c_line_words(const json_t *entry);

/* As " (from heat.c:7)", or "". */
char *c_line_remark(const json_t *entry);
