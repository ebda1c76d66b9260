/* OpenBLAS starts a pool of threads as it is loaded, each with 135 MB of address space, and hangs if
 * `ulimit -v` denies that. Only OPENBLAS_NUM_THREADS=1 in the environment at that moment prevents it.
 * A pre-init function runs earlier still, but too early for setenv, so it borrows a slot of the environment,
 * and main gives the slot back. */
#include "cmd/process/blas_threads.h"

#include <cblas.h>
#include <omp.h>
#include <unistd.h>

#include "core/parallel/parallel.h"

static char setting[] = "OPENBLAS_NUM_THREADS=1";
static char **borrowed, *displaced;

/* The C library is not ready for use yet. */
static char **find_variable(char **environment, const char *prefix)
{
    for (char **slot = environment; *slot; slot++) {
        size_t i = 0;
        while (prefix[i] && (*slot)[i] == prefix[i])
            i++;
        if (!prefix[i])
            return slot;
    }
    return NULL;
}

static void borrow_slot(int argc, char **argv, char **environment)
{
    static const char *const harmless[] = {
        "OPENBLAS_NUM_THREADS=", "_=", "SHLVL=", "PWD=", "USER=", "HOME=", "PATH="};
    (void)argc;
    (void)argv;
    for (size_t i = 0; !borrowed && i < sizeof harmless / sizeof *harmless; i++)
        borrowed = find_variable(environment, harmless[i]);
    if (borrowed) {
        displaced = *borrowed;
        *borrowed = setting;
    }
}

#ifdef __GLIBC__ /* others pass no arguments */
__attribute__((section(".preinit_array"), used))
#endif
static void (*const before_libraries)(int, char **, char **) = borrow_slot;

void pm_confine_blas(void)
{
    /* A library's constructor may have called setenv, which moves the environment. */
    for (char **slot = environ; borrowed && *slot; slot++)
        if (*slot == setting)
            *slot = displaced;
    /* An OpenBLAS built with OpenMP sets OpenMP's default as well, so that is read first. */
    pm_set_workers(omp_get_max_threads());
    openblas_set_num_threads(1);
}
