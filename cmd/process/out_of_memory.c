#undef _FILE_OFFSET_BITS /* mmap and mmap64 must be two functions here */
#include "cmd/process/out_of_memory.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/memory.h"

enum {
    SMALLEST_BLAS_BUFFER = 16 << 20,
    LEAST_HEAP = 4 << 20,
    STACK_BYTES = 512 << 10,
};

/* When OpenBLAS is denied a buffer it tries again for ever, and it has no hook for that. This takes the place
 * of the C library's function for all shared libraries.
 * NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    void *memory = mmap64(address, length, protection, flags, file, offset);
    if (memory == MAP_FAILED && errno == ENOMEM && length >= SMALLEST_BLAS_BUFFER &&
        protection == (PROT_READ | PROT_WRITE) && flags == (MAP_PRIVATE | MAP_ANONYMOUS))
        pm_out_of_memory();
    return memory;
}

static void report_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        pm_out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* Other libraries abort, or return a null pointer. */
static void report_crash(int number)
{
    if (errno == ENOMEM)
        pm_out_of_memory();
    raise(number);
}

/* With less, even the C library's messages fail. A stack that is denied growth later could not say so. */
static void claim_essentials(void)
{
    g_free(g_malloc(LEAST_HEAP));
    volatile char *stack = g_alloca(STACK_BYTES);
    stack[0] = 0;
}

void pm_catch_out_of_memory(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, report_glib_error, NULL);
    json_set_alloc_funcs(g_malloc, g_free);
    /* Without a limit, Linux does not deny small blocks, and a crash is better left as it is. */
    if (pm_memory_limit() == SIZE_MAX)
        return;
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    claim_essentials();
}
