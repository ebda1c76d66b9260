#include "core/memory.h"

#include <stdint.h>
#include <sys/mman.h>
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
