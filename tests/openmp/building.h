/* Builds OpenMP programs in the scratch folder. */
#pragma once

#include "tests/support/command.h"

#define INPUT(name) "'" REGSIM_SOURCE "/tests/openmp/inputs/" name "'"

static inline void assert_succeeds(Command command)
{
    if (command.status != 0 || *command.err != '\0')
        fail_msg("status %d:\n%s", command.status, command.err);
    command_clear(&command);
}

static inline bool lists(const Command *command, const char *key, const char *part)
{
    const json_t *list = report_at(command, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strstr(json_string_value(json_array_get(list, i)), part) != NULL)
            return true;
    return false;
}
