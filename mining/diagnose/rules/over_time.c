/* What only the time axis of a trace shows. */
#include <gsl/gsl_statistics_double.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

enum {
    THIRDS = 3,
    BLOCKS_A_THIRD = 4, /* their median passes over a start-up or a checkpoint */
    BLOCKS = THIRDS * BLOCKS_A_THIRD,
    FEWEST_CALLS = 10, /* within a single step, too, the ranks finish one after another */
};

/* From the first third of the run to the last, as a fraction of the mean rank's work. The middle third must
 * show some of it. */
#define LEAST_GROWTH 0.1
#define LEAST_STEP 0.2

/* A slice with less than this share of the mean slice's work, as during MPI_Init, is left out. */
#define LEAST_WORK 0.1

typedef struct {
    int rank;
    double excess[THIRDS], blocks[BLOCKS];
} Trend;

/* That of the GPUs, where there are any. */
static bool is_work(const PmTrial *trial, const PmTimelineCell *cell)
{
    return cell->on_device == (trial->gpus != NULL) &&
           pm_events_at(trial->events, cell->event)->meaning.activity == PM_ACTIVITY_WORK;
}

/* Each slice's block, or BLOCKS if it is left out. NULL if too few remain. */
static size_t *assign_blocks(const PmTrial *trial)
{
    const PmTimeline *timeline = trial->timeline;
    size_t count = timeline->slices->len, kept = 0;
    g_autofree double *work = g_new0(double, count);
    double least = 0;
    for (size_t i = 0; i < timeline->cells->len; i++) {
        const PmTimelineCell *cell = &g_array_index(timeline->cells, PmTimelineCell, i);
        double value = is_work(trial, cell) ? cell->value : 0;
        work[cell->slice] += value;
        least += LEAST_WORK * value / (double)count;
    }
    for (size_t s = 0; s < count; s++)
        kept += work[s] > least;
    if (kept < BLOCKS)
        return NULL;
    size_t *block_of = g_new(size_t, count);
    for (size_t s = 0, place = 0; s < count; s++)
        block_of[s] = work[s] > least ? place++ * BLOCKS / kept : BLOCKS;
    return block_of;
}

/* BLOCKS sums for each rank that the trial has kept. */
static GHashTable *work_by_rank(const PmTrial *trial, const size_t *block_of)
{
    GHashTable *work = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t t = 0; t < trial->threads->len; t++)
        g_hash_table_insert(work, GINT_TO_POINTER(pm_trial_thread(trial, t)->rank), g_new0(double, BLOCKS));
    const PmTimeline *timeline = trial->timeline;
    for (size_t i = 0; i < timeline->cells->len; i++) {
        const PmTimelineCell *cell = &g_array_index(timeline->cells, PmTimelineCell, i);
        double *blocks = g_hash_table_lookup(work, GINT_TO_POINTER(cell->rank));
        if (blocks && block_of[cell->slice] < BLOCKS && is_work(trial, cell))
            blocks[block_of[cell->slice]] += cell->value;
    }
    return work;
}

/* Of the rank that is furthest ahead in the end. */
static Trend find_trend(const PmTrial *trial)
{
    g_autofree size_t *block_of = assign_blocks(trial);
    if (!block_of)
        return (Trend){0};
    g_autoptr(GHashTable) work = work_by_rank(trial, block_of);
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(int));
    double mean[BLOCKS] = {0};
    for (size_t t = 0; t < trial->threads->len; t++) {
        int rank = pm_trial_thread(trial, t)->rank;
        if (t && pm_trial_thread(trial, t - 1)->rank == rank)
            continue;
        g_array_append_val(ranks, rank);
        const double *blocks = g_hash_table_lookup(work, GINT_TO_POINTER(rank));
        for (size_t b = 0; b < BLOCKS; b++)
            mean[b] += blocks[b] / g_hash_table_size(work);
    }
    Trend worst = {0};
    for (size_t r = 0; r < ranks->len; r++) {
        Trend trend = {.rank = g_array_index(ranks, int, r)};
        double *blocks = g_hash_table_lookup(work, GINT_TO_POINTER(trend.rank));
        for (size_t b = 0; b < BLOCKS; b++)
            trend.blocks[b] = blocks[b] = mean[b] > 0 ? blocks[b] / mean[b] - 1 : 0;
        for (size_t third = 0; third < THIRDS; third++)
            trend.excess[third] = gsl_stats_median(blocks + third * BLOCKS_A_THIRD, 1, BLOCKS_A_THIRD);
        worst = trend.excess[2] > worst.excess[2] ? trend : worst;
    }
    return worst;
}

/* True if two levels fit the blocks better than a line, as when an even start-up ends. */
static bool is_jump(const Trend *trend)
{
    double x[BLOCKS], y[BLOCKS];
    for (size_t b = 0; b < BLOCKS; b++) {
        x[b] = (double)b;
        y[b] = CLAMP(trend->blocks[b], fmax(trend->excess[0], 0), trend->excess[2]);
    }
    double r = gsl_stats_correlation(x, 1, y, 1, BLOCKS),
           off_line = (1 - r * r) * gsl_stats_tss(y, 1, BLOCKS);
    for (size_t b = 1; b < BLOCKS; b++)
        if (gsl_stats_tss(y, 1, b) + gsl_stats_tss(y + b, 1, BLOCKS - b) < off_line)
            return true;
    return false;
}

static bool has_steps(const PmTimeBudget *budget)
{
    for (size_t e = 0; e < budget->n_events; e++)
        if (budget->events[e].calls >= FEWEST_CALLS && budget->events[e].mean > PM_NOTE_SHARE * budget->time)
            return true;
    return false;
}

/* It joins the finding that has the seconds of that imbalance, if there is one. */
void pm_rule_growing_imbalance(PmTrialContext *context)
{
    const PmTrial *trial = context->trial;
    PmTimeBudget *budget = context->budget;
    if (!trial->timeline || trial->timeline->level || !trial->timeline->slices->len ||
        !(trial->timeline->parts || has_steps(budget)))
        return;
    Trend trend = find_trend(trial);
    const double *excess = trend.excess;
    double growth = excess[2] - fmax(excess[0], 0);
    if (growth < LEAST_GROWTH || fmin(excess[1] - excess[0], excess[2] - excess[1]) < LEAST_STEP * growth ||
        is_jump(&trend))
        return;
    PmFinding *finding = NULL;
    for (size_t i = 0; i < budget->findings->len; i++) {
        PmFinding *other = budget->findings->pdata[i];
        if (pm_word_index(other->rule, "imbalance|outlier_ranks|gpu_straggler") >= 0 &&
            other->won >= PM_NOTE_SHARE * budget->time && (!finding || other->won > finding->won))
            finding = other;
    }
    if (!finding) {
        finding = pm_finding_new(budget, NULL, NULL, "timeline --show ranks%s",
                                 trial->gpus ? " --side device" : "");
        finding->severity = PM_WARNING;
    }
    finding->advice = "Rebalance the work as the run goes on. A longer run will lose more than this one did.";
    pm_finding_explain(finding,
                       "%sThe imbalance grows over time: rank %d works %s more than the mean rank in the "
                       "last third of the run, against %s in the first.",
                       finding->evidence->len ? " " : "", trend.rank, pm_percent(excess[2]),
                       pm_percent(fmax(excess[0], 0)));
}
