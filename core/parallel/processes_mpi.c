#include "core/parallel/processes.h"

#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "core/parallel/parallel.h"

static int own_rank, n_ranks;

/* Ranks that share a machine share its cores. */
static void divide_cores(void)
{
    MPI_Comm machine;
    int neighbours;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Comm_free(&machine);
    int each = (int)sysconf(_SC_NPROCESSORS_ONLN) / neighbours, usable = pm_workers();
    if (!g_getenv("OMP_NUM_THREADS"))
        pm_set_workers(CLAMP(each, 1, usable));
}

void pm_processes_start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    divide_cores();
}

void pm_processes_stop(void)
{
    MPI_Finalize();
}

size_t pm_process_count(void)
{
    return (size_t)n_ranks;
}

size_t pm_process_index(void)
{
    return (size_t)own_rank;
}

bool pm_processes_relay_output(void)
{
    return true;
}

/* Not MPI_Allreduce, which may round differently on each rank; they would then take different turns. */
static void combine(double *values, size_t count, MPI_Op operation)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, (size_t)1 << 24);
        MPI_Reduce(own_rank ? values + done : MPI_IN_PLACE, own_rank ? NULL : values + done, (int)step,
                   MPI_DOUBLE, operation, 0, MPI_COMM_WORLD);
        MPI_Bcast(values + done, (int)step, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
}

void pm_processes_sum(double *values, size_t count)
{
    combine(values, count, MPI_SUM);
}

void pm_processes_max(double *values, size_t count)
{
    combine(values, count, MPI_MAX);
}

/* Without `all`, it is allocated. */
static void *gather(const void *items, size_t count, size_t item_size, void *all, size_t *total)
{
    g_autofree int *counts = g_new(int, (size_t)n_ranks);
    g_autofree int *offsets = g_new(int, (size_t)n_ranks);
    int own = (int)MIN(count, G_MAXINT);
    MPI_Allgather(&own, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD);
    size_t sum = 0;
    for (int rank = 0; rank < n_ranks; rank++) {
        offsets[rank] = (int)sum;
        sum += (size_t)counts[rank];
    }
    if (sum >= G_MAXINT)
        g_error("%zu items are more than MPI can gather", sum);

    MPI_Datatype item;
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    all = all ? all : g_malloc_n(sum + 1, item_size);
    MPI_Allgatherv(items, own, item, all, counts, offsets, item, MPI_COMM_WORLD);
    MPI_Type_free(&item);
    if (total)
        *total = sum;
    return all;
}

void *pm_processes_join(void *items, size_t count, size_t item_size, size_t *total)
{
    void *all = gather(items, count, item_size, NULL, total);
    g_free(items);
    return all;
}

void pm_processes_fill(void *all, size_t count, size_t item_size)
{
    gather(MPI_IN_PLACE, count, item_size, all, NULL);
}

bool pm_processes_agree(bool ok, GError **error)
{
    int first_failed = ok ? n_ranks : own_rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first_failed == n_ranks)
        return true;
    const GError *own = first_failed == own_rank ? *error : NULL;
    int status = own && own->domain == PM_ERROR ? own->code : PM_ERROR_INPUT;
    MPI_Bcast(&status, 1, MPI_INT, first_failed, MPI_COMM_WORLD);
    g_autofree char *message =
        pm_processes_join(g_strdup(own ? own->message : ""), own ? strlen(own->message) + 1 : 0, 1, NULL);
    g_clear_error(error);
    g_set_error_literal(error, PM_ERROR, status, message);
    return false;
}
