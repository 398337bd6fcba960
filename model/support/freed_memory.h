#pragma once

/* For a process on a real MPI. glibc would unmap each large buffer after its exchange, and faulting the next one in
 * takes several times as long as sending it. */
void keep_freed_memory(void);
