/* Two libraries take a setting only from the environment, and only as they are loaded.
 *
 * OpenBLAS starts a pool of threads, each with 135 MB of address space, and hangs if `ulimit -v` denies that.
 * OpenMP's workers spin while they wait, which on a busy login node keeps the one that they wait for off its
 * core.
 *
 * A pre-init function runs earlier still, but too early for setenv, so it borrows slots of the environment,
 * and main gives them back. */
#include "cmd/process/library_threads.h"

#include <cblas.h>
#include <omp.h>
#include <unistd.h>

#include "core/parallel/parallel.h"

static char blas_setting[] = "OPENBLAS_NUM_THREADS=1", wait_setting[] = "OMP_WAIT_POLICY=passive";
static char *displaced_by_blas, *displaced_by_wait;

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

/* Returns the variable whose place the setting has taken. */
static char *borrow_slot(char **environment, const char *own_name, char *setting)
{
    const char *const harmless[] = {own_name, "_=", "SHLVL=", "PWD=", "USER=", "HOME=", "PATH="};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        char **slot = find_variable(environment, harmless[i]), *displaced = slot ? *slot : NULL;
        if (slot) {
            *slot = setting;
            return displaced;
        }
    }
    return NULL;
}

static void borrow_slots(int argc, char **argv, char **environment)
{
    (void)argc;
    (void)argv;
    displaced_by_blas = borrow_slot(environment, "OPENBLAS_NUM_THREADS=", blas_setting);
    if (!find_variable(environment, "OMP_WAIT_POLICY="))
        displaced_by_wait = borrow_slot(environment, "OMP_WAIT_POLICY=", wait_setting);
}

#ifdef __GLIBC__ /* others pass no arguments */
__attribute__((section(".preinit_array"), used))
#endif
static void (*const before_libraries)(int, char **, char **) = borrow_slots;

void pm_settle_library_threads(void)
{
    /* A library's constructor may have called setenv, which moves the environment. */
    for (char **slot = environ; *slot; slot++)
        *slot = *slot == blas_setting ? displaced_by_blas : *slot == wait_setting ? displaced_by_wait : *slot;
    /* An OpenBLAS built with OpenMP sets OpenMP's default as well, so that is read first. */
    pm_set_workers(omp_get_max_threads());
    openblas_set_num_threads(1);
}
