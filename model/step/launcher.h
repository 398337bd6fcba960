#pragma once

/*
 * After MPI_Init. The launcher of another MPI starts processes that each take themselves for the only rank. Then this
 * returns a message that says so, and otherwise NULL.
 */
char *launcher_mismatch(void);
