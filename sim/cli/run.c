/* regsim run */
#include "sim/cli/cli.h"
#include "sim/cli/single_run.h"

int command_run(char **arguments)
{
    return single_run(
        &(SingleRunCommand){.name = "run",
                            .summary =
                                "Simulates a scenario on a cluster, and verifies its communication and its values."},
        arguments);
}
