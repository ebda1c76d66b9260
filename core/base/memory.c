#include "core/base/memory.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

void pm_prefer_large_pages(void *memory, size_t bytes)
{
    size_t lead = -(uintptr_t)memory % PM_LARGE_PAGE;
    if (bytes >= lead + PM_LARGE_PAGE)
        madvise((char *)memory + lead, (bytes - lead) / PM_LARGE_PAGE * PM_LARGE_PAGE, MADV_HUGEPAGE);
}

void pm_return_freed_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

size_t pm_memory_limit(void)
{
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return (size_t)MIN(MIN(space.rlim_cur, data.rlim_cur), SIZE_MAX);
}

void pm_out_of_memory(void)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_said))
        pause();
    char limit[80] = "";
    if (pm_memory_limit() < SIZE_MAX)
        snprintf(limit, sizeof limit, " (ulimit allows %zu MiB)", pm_memory_limit() >> 20);
    /* The line of progress may be in the way. */
    fprintf(stderr,
            "%sperfmine: memory is short%s; run it where there is more, or try -j 1, --top or --ranks\n",
            isatty(STDERR_FILENO) ? "\r" : "", limit);
    quick_exit(EXIT_FAILURE);
}
