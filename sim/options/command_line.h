/* From a command's arguments to its RunOptions. */
#pragma once

#include "sim/options/option.h"

typedef struct {
    const char *name; /* as "regsim run" */
    const char *summary;
    const char *examples; /* or NULL */
    const char *operands; /* as "FILE" */
    CommandSet command;
    Subject subject; /* after a program's path, all arguments are its own */
} Syntax;

typedef struct {
    GStrv typed[OPTION_ROWS];     /* by row; NULL where it wasn't given */
    gboolean is_set[OPTION_ROWS]; /* likewise, for flags */
    GStrv operands;               /* NULL if there are none */
    RunOptions options;           /* borrows from `typed`; a study's has only its own */
} CommandLine;

/* `arguments` has the command's name first, and `line` begins as zeros. Answers --help itself, and exits. */
bool command_line_parse(CommandLine *line, const Syntax *syntax, char **arguments, GError **error);
void command_line_clear(CommandLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandLine, command_line_clear)

/* Whether it is a list of values for a flag that is an axis, such as "off,on". */
bool is_list_of_switches(const char *text);

/* For a command with entries of its own. Also takes "-n4" and "-DN=8", and refuses a value for a flag. */
bool command_line_parse_entries(GOptionContext *context, const GOptionEntry *entries, char **arguments, GError **error);
