#include "model/step/launcher.h"
#include "model/support/freed_memory.h"
#include "sim/mpi/commands.h"

#include <locale.h>
#include <mpi.h>
#include <string.h>

#define HELP                                                                                        \
    "Usage: mpirun -n RANKS regsim-mpi COMMAND [OPTION...]\n\n"                                     \
    "Commands:\n"                                                                                   \
    "  run FILE    Run a scenario on a real MPI, and compare its values\n"                          \
    "  calibrate   Measure the cores, the memory and the network, and write a SimGrid platform\n\n" \
    "After a command, --help shows its options.\n"

int own_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int rank_count(void)
{
    int count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

int agree_on_failure(const GError *error)
{
    const int own = error != NULL ? own_rank() : G_MAXINT;
    int first = 0;
    MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == G_MAXINT)
        return 0;
    int status = first == own_rank() ? cli_fail(error) : 0;
    MPI_Bcast(&status, 1, MPI_INT, first, MPI_COMM_WORLD);
    return status;
}

static int dispatch(char **arguments)
{
    const char *name = *arguments != NULL ? *arguments : "";
    if (strcmp(name, "run") == 0)
        return command_real_run(arguments);
    if (strcmp(name, "calibrate") == 0)
        return command_calibrate(arguments);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "--version") == 0)
        return own_rank() == 0 ? cli_print_result(name[2] == 'v' ? "regsim-mpi " REGSIM_VERSION "\n" : HELP, 0) : 0;
    g_autoptr(GError) error = g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_USAGE,
                                                  "give the command run or calibrate; see 'regsim-mpi --help'");
    return agree_on_failure(error);
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    /* GLib's --help exits at once, which a started MPI would take for a failure. */
    if (argc == 3 && (strcmp(argv[2], "--help") == 0 || strcmp(argv[2], "-h") == 0) &&
        (strcmp(argv[1], "run") == 0 || strcmp(argv[1], "calibrate") == 0))
        return dispatch(argv + 1);
    MPI_Init(&argc, &argv);
    keep_freed_memory();
    /* Open MPI's launcher gives a rank a terminal, wherever its own output goes. */
    g_setenv("NO_COLOR", "1", TRUE);
    g_autofree char *mismatch = launcher_mismatch();
    if (mismatch != NULL)
        cli_say("error", mismatch);
    int status = mismatch != NULL ? EXIT_BAD_INPUT : dispatch(argv + 1);
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
