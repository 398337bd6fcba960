#pragma once

/* From within a rank, after MPI_Init. Gives MPI_COMM_WORLD the value that it has under smpirun. */
void world_publish(void);
