/* Serial code is replicated: what it reads goes to every rank, and what it writes is current everywhere. */
#pragma once

/* Takes in the marks of a segment outside any region. */
void serial_fold(void);
