/* A simulation makes and frees small objects all the time, and reads them from all over the heap. */
#pragma once

/* For what is allocated from now on, if mimalloc does that. Call it once the ranks have their stacks, which are large
 * and hardly touched. */
void heap_use_huge_pages(void);
