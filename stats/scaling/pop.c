#include "stats/scaling/pop.h"

#include "core/base/notes.h"

/* A run of one rank may be a serial build, and needs no MPI events. */
static bool check_point(const PmPoint *point, bool *any_mpi, GError **error)
{
    for (size_t r = 0; r < point->runs->len; r++) {
        const PmRunSummary *run = point->runs->pdata[r];
        if (run->remedy)
            return pm_fail(error,
                           "%s: has only statistics over ranks, and the POP efficiencies need each rank; %s",
                           run->origin, run->remedy);
        /* Folded stacks count samples, which are taken at even steps of time. */
        if (!pm_metric_in_seconds(&run->metric) && !g_str_equal(run->metric.name, "samples"))
            return pm_fail(error,
                           "%s: the POP efficiencies need a time, and %s is none; choose one with --metric",
                           run->origin, run->metric.name);
        if (run->useful.max <= 0)
            return pm_fail(
                error,
                "%s: the POP efficiencies need time outside MPI, and "
                "there is none; check --threads, --side and --exclude, or profile the computation too",
                run->origin);
        if (!run->useful.has_mpi && run->ranks > 1)
            return pm_fail(error,
                           "%s: has no MPI events, which the POP efficiencies need; record MPI calls, and do "
                           "not --exclude them all",
                           run->origin);
        *any_mpi |= run->useful.has_mpi;
    }
    return true;
}

static bool has_threaded_ranks(const PmStudy *study)
{
    for (size_t s = 0; s < study->all_series->len; s++) {
        const GPtrArray *points = ((const PmSeries *)study->all_series->pdata[s])->points;
        for (size_t p = 0; p < points->len; p++) {
            const PmRunSummary *run = ((const PmPoint *)points->pdata[p])->runs->pdata[0];
            if (run->cores > run->ranks)
                return true;
        }
    }
    return false;
}

static bool check_runs(const PmStudy *study, GError **error)
{
    if (study->selection->region && has_threaded_ranks(study))
        return pm_fail_usage(error,
                             "the POP efficiencies cannot tell what a rank's other threads do during a "
                             "--region; leave it out, or add --threads 0");
    if (study->selection->ranks)
        return pm_fail_usage(error, "the POP efficiencies add up the work of all ranks; leave out --ranks");
    bool any_mpi = false;
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = study->all_series->pdata[s];
        for (size_t p = 0; p < series->points->len; p++)
            if (!check_point(series->points->pdata[p], &any_mpi, error))
                return false;
        if (!check_point(series->baseline, &any_mpi, error))
            return false;
    }
    return any_mpi ||
           pm_fail(error, "no run has MPI events, which the POP efficiencies need; for threads alone, "
                          "see 'perfmine efficiency --show events'");
}

/* Means over the repeats are taken before the ratios, so that the factors still multiply. */
typedef struct {
    double mean, max, sum;
    double rank_mean, rank_max;
} Useful;

static Useful useful_at(const PmPoint *point)
{
    Useful useful = {0};
    double repeats = point->runs->len;
    for (size_t r = 0; r < point->runs->len; r++) {
        const PmRunSummary *run = point->runs->pdata[r];
        useful.mean += run->useful.mean / repeats;
        useful.max += run->useful.max / repeats;
        useful.sum += run->useful.mean * run->cores / repeats; /* a lost thread counts as a mean one */
        useful.rank_mean += run->useful.rank_mean / repeats;
        useful.rank_max += run->useful.rank_max / repeats;
    }
    return useful;
}

PmTable *pm_pop_table(const PmStudy *study, GError **error)
{
    if (!check_runs(study, error))
        return NULL;
    PmTable *table = pm_scaling_table_new(study, "pop");
    pm_table_columns(table, PM_NUMBER,
                     "load_balance,communication_efficiency,parallel_efficiency,computation_scaling,"
                     "global_efficiency");
    pm_table_columns(table, PM_NUMBER,
                     "mpi_efficiency,thread_efficiency,mpi_load_balance,mpi_communication_efficiency");
    table->value_label = "efficiency";
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = study->all_series->pdata[s];
        Useful base = useful_at(series->baseline);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            Useful useful = useful_at(point);
            double parallel = useful.mean / point->time.mean;
            double computation = base.sum / useful.sum * pm_series_ideal_time(series, point) * point->count /
                                 series->baseline->count;
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, useful.mean / useful.max, useful.max / point->time.mean,
                         parallel, computation, parallel * computation);
            pm_table_put(table, useful.rank_mean / point->time.mean, useful.mean / useful.rank_mean,
                         useful.rank_mean / useful.rank_max, useful.rank_max / point->time.mean);
            if (study->selection->mean_time && useful.max > (1 + 1e-9) * point->time.mean)
                pm_warn("under --stat mean a rank can work for longer than the run lasts, so "
                        "communication_efficiency passes 1; leave out --stat");
        }
    }
    return table;
}
