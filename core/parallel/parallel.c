#include "core/parallel/parallel.h"

#include <math.h>
#include <omp.h>
#include <sys/resource.h>

#include "core/base/memory.h"
#include "core/parallel/processes.h"

enum {
    FEWEST_ROWS_A_SLICE = 512,
    MOST_SLICES = 64,
    MOST_PARTIAL_VALUES = 1 << 20,
    CACHE_LINE_VALUES = 8,
};

static int workers;

/* GLib makes its C locale on first use. A worker that waits for another to do so is left with an errno, for
 * which GLib 2.74 then refuses a sound number. */
__attribute__((constructor)) static void prepare_number_parsing(void)
{
    g_ascii_strtoull("0", NULL, 10);
}

/* OpenMP's variable counts in KiB, unless a letter follows. */
static double stack_bytes(void)
{
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    char *unit = (char *)g_getenv("OMP_STACKSIZE");
    if (!unit)
        return stack.rlim_cur == RLIM_INFINITY ? 0 : (double)stack.rlim_cur;
    double size = fmax(g_ascii_strtod(unit, &unit), 0);
    return ldexp(size, strpbrk(unit, "gG") ? 30 : strpbrk(unit, "mM") ? 20 : 10);
}

void pm_set_workers(int count)
{
    /* A worker takes a stack, and 200 MiB for OpenBLAS's buffer and a heap. Two thirds stay for the data. */
    double fit = (double)pm_memory_limit() / (3 * (stack_bytes() + (200 << 20)));
    /* Threads count as processes, of which the user has others too. */
    struct rlimit processes;
    getrlimit(RLIMIT_NPROC, &processes);
    workers = (int)fmax(fmin(fmin(fit, (double)processes.rlim_cur / 4), count), 1);
}

int pm_workers(void)
{
    if (omp_in_parallel())
        return 1;
    return workers ? workers : omp_get_max_threads();
}

PmRowRange pm_row_range_whole(size_t total)
{
    return (PmRowRange){.count = total, .total = total};
}

PmRowRange pm_row_range_even(size_t total)
{
    size_t first = total * pm_process_index() / pm_process_count();
    size_t end = total * (pm_process_index() + 1) / pm_process_count();
    return (PmRowRange){.first = first, .count = end - first, .total = total, .spread = true};
}

/* Returns the greatest total. Those that have stopped ask for none. */
static double compare_totals(size_t total, bool *all_equal)
{
    double bounds[] = {(double)total, -(double)total};
    pm_processes_max(bounds, 2);
    *all_equal = bounds[0] == -bounds[1];
    return bounds[0];
}

PmRowRange pm_row_range_ask(size_t total)
{
    bool all_equal = false;
    if (total >= FEWEST_ROWS_A_SLICE && pm_process_count() > 1)
        compare_totals(total, &all_equal);
    return all_equal ? pm_row_range_even(total) : pm_row_range_whole(total);
}

void pm_row_range_stop_asking(void)
{
    for (bool all_equal; compare_totals(0, &all_equal) > 0;)
        ;
}

void *pm_row_range_join(PmRowRange share, void *items, size_t item_size)
{
    return share.spread ? pm_processes_join(items, share.count, item_size, NULL) : items;
}

/* A power of two, so that common numbers of workers finish together. */
static size_t count_slices(size_t rows, size_t width)
{
    size_t slices = 1;
    while (slices < MOST_SLICES && 2 * slices * FEWEST_ROWS_A_SLICE <= rows &&
           (slices == 1 || 2 * slices * width <= MOST_PARTIAL_VALUES))
        slices *= 2;
    return slices;
}

void pm_reduce(PmRowRange share, size_t n_sums, size_t n_maxima, PmFold fold, const void *job, double *result)
{
    size_t width = n_sums + n_maxima, stride = width + CACHE_LINE_VALUES;
    size_t slices = count_slices(share.count, width);
    g_autofree double *partials = g_new(double, (slices - 1) * stride);

#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (slices > 1)
    for (size_t slice = 0; slice < slices; slice++) {
        double *partial = slice ? partials + (slice - 1) * stride : result;
        for (size_t i = 0; i < width; i++)
            partial[i] = i < n_sums ? 0 : -INFINITY;
        fold(job, share.count * slice / slices, share.count * (slice + 1) / slices, partial);
    }

    for (size_t slice = 1; slice < slices; slice++) {
        const double *partial = partials + (slice - 1) * stride;
        for (size_t i = 0; i < n_sums; i++)
            result[i] += partial[i];
        for (size_t i = n_sums; i < width; i++)
            result[i] = MAX(result[i], partial[i]);
    }
    if (share.spread) {
        pm_processes_sum(result, n_sums);
        pm_processes_max(result + n_sums, n_maxima);
    }
}
