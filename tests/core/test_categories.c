/* The names are as TAU, Score-P, HPCToolkit and perf write them; the categories are those of docs/events.md.
 */
#include "core/trial/category.h"
#include "tests/support/expect.h"

static void test_table(void)
{
    const struct {
        const char *name, *groups, *category;
        PmActivity activity;
    } cases[] = {
        {"int MPI_Send(void *, int) C [{w.c} {3,1}]", "", "MPI", PM_ACTIVITY_MPI},
        {"main => PMPI_Wait [libmpi.so.40]", "", "MPI", PM_ACTIVITY_MPI},
        {"MPI Collective Sync", "TAU_DISABLE", "MPI", PM_ACTIVITY_MPI},
        {"opal_progress", "MPI|TAU_USER", "MPI", PM_ACTIVITY_MPI},
        {"MPI_Init_thread()", "MPI", "MPI", PM_ACTIVITY_STARTUP},
        {"MPI_Initialized()", "MPI", "MPI", PM_ACTIVITY_MPI},
        {"mpi_finalize_", "", "MPI", PM_ACTIVITY_SHUTDOWN},
        {"MPI_File_write_all()", "MPI", "I/O", PM_ACTIVITY_WORK},
        {"write@plt", "", "I/O", PM_ACTIVITY_WORK},
        {"save_state", "TAU_IO|TAU_WRITE", "I/O", PM_ACTIVITY_WORK},
        {"!$omp implicit barrier @a.f90:34", "OPENMP", "synchronisation", PM_ACTIVITY_THREAD_WAIT},
        {"OpenMP_IMPLICIT_BARRIER: void f(int)", "", "synchronisation", PM_ACTIVITY_THREAD_WAIT},
        {"pthread_cond_timedwait", "", "synchronisation", PM_ACTIVITY_THREAD_WAIT},
        {".TAU application", "TAU_DEFAULT", "runtime", PM_ACTIVITY_WORK},
        {"[PTHREAD] __UNKNOWN__", "TAU_DEFAULT", "runtime", PM_ACTIVITY_WORK},
        {"cudaStreamSynchronize", "CUDA", "device", PM_ACTIVITY_DEVICE_WAIT},
        {"axpy<float>", "CUDA", "device", PM_ACTIVITY_WORK},
        {"!$omp do @barrier.f90:12", "OPENMP", "compute", PM_ACTIVITY_WORK},
        {"OpenMP_LOOP: void wait_list(int)", "", "compute", PM_ACTIVITY_WORK},
        {"MPI_Comm split_grid(int)", "", "compute", PM_ACTIVITY_WORK},
        {"MPI_Barrier() => curve_synchronize", "", "compute", PM_ACTIVITY_WORK},
        {"[PTHREAD] worker [{w.c} {9}]", "", "compute", PM_ACTIVITY_WORK},
        {"", "", "compute", PM_ACTIVITY_WORK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].name);
        PmMeaning meaning = pm_meaning_of(cases[i].name, cases[i].groups);
        g_assert_cmpstr(pm_category_name(meaning), ==, cases[i].category);
        g_assert_cmpint(meaning.activity, ==, cases[i].activity);
    }
    g_assert_true(pm_meaning_of("MPI_File_open", "").in_mpi);
}

TEST_SUITE(categories)
{
    g_test_add_func("/categories/table", test_table);
    return g_test_run();
}
