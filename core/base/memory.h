/* Helpers for large allocations: huge pages, the process's memory limit, and the exit when memory runs out.
 */
#pragma once

#include <stddef.h>

#define PM_LARGE_PAGE ((size_t)2 << 20)

/* Asks for large pages wherever whole ones fit in a block that has not been touched yet. That saves most of
 * its page faults, which cost more than the arithmetic of a pass. */
void pm_prefer_large_pages(void *memory, size_t bytes);

/* Gives freed memory back to the system, so that it no longer counts towards the process's. */
void pm_return_freed_memory(void);

/* What `ulimit -v` and `ulimit -d` allow, in bytes, or SIZE_MAX. */
size_t pm_memory_limit(void);

/* Says so and ends the program through quick_exit. For any thread, and for a signal handler. */
_Noreturn void pm_out_of_memory(void);
