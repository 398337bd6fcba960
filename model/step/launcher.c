#include "model/step/launcher.h"

#include <glib.h>
#include <mpi.h>
#include <string.h>

/* Slurm is last, since either of the others may run within one of its steps. */
static const struct {
    const char *variable, *name;
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "Open MPI's launcher"},
                 {"PMI_SIZE", "a launcher for MPICH (PMI)"},
                 {"SLURM_STEP_NUM_TASKS", "srun"}};

static char *describe(const char *launcher, gint64 processes)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(library, &length);
    library[strcspn(library, ",\n")] = '\0';
    return g_strdup_printf("%s started %" G_GINT64_FORMAT " processes, but each is an MPI job of its own; use the "
                           "launcher of the MPI that this was built with (%s)",
                           launcher, processes, g_strdelimit(library, "\t", ' '));
}

char *launcher_mismatch(void)
{
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; ranks == 1 && i < G_N_ELEMENTS(launchers); i++) {
        const char *count = g_getenv(launchers[i].variable);
        if (count == NULL)
            continue;
        const gint64 processes = g_ascii_strtoll(count, NULL, 10);
        return processes > 1 ? describe(launchers[i].name, processes) : NULL;
    }
    return NULL;
}
