/* The rates of regress, on seeded synthetic histories of 20 runs with 2% noise.
 * With "-m thorough --verbose" it runs 2,000 of each kind and prints the figures of docs/accuracy/changes.md.
 */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "core/base/text.h"
#include "stats/compare/history_build.h"
#include "stats/study/study_build.h"
#include "tests/support/support.h"

enum {
    RUNS = 20,
    MANY = 50,
};

typedef enum {
    NORMAL,
    HEAVY_TAILS, /* Student's t with 3 degrees of freedom */
    SLOW_RUNS,   /* normal, and one run in twenty is 10 to 60% slower throughout */
    CORRELATED,  /* normal, and neighbouring runs correlate at 0.5 */
    TWO_RUNNERS, /* normal, and three runs in ten are 15% slower throughout */
} NoiseKind;

typedef struct {
    size_t events;
    NoiseKind noise;
    double segment;     /* of the first event */
    size_t from, until; /* the runs that have it; until 0 means to the end */
    double drift;       /* from each run to the next */
} Plan;

/* In percent of the histories. */
typedef struct {
    double any_row, failed, failed_by_events, found, placed, drifted;
} Rates;

static GPtrArray *make_runs(gsl_rng *random, Plan plan)
{
    GPtrArray *runs = pm_runs_new();
    double previous[MANY] = {0};
    for (size_t r = 0; r < RUNS; r++) {
        PmRunSummary *run = g_new(PmRunSummary, 1);
        *run = (PmRunSummary){.name = g_strdup_printf("r%zu", r + 1),
                              .metadata = pm_metadata_new(),
                              .metric = pm_metric_new("TIME", PM_METRIC_WALL_TIME),
                              .cores = 1,
                              .ranks = 1,
                              .events = g_array_new(false, false, sizeof(PmRunEvent))};
        bool slow = plan.noise == SLOW_RUNS && gsl_rng_uniform(random) < 0.05;
        double common = (slow ? gsl_ran_flat(random, 1.1, 1.6) : 1) * pow(1 + plan.drift, (double)r);
        common *= plan.noise == TWO_RUNNERS && gsl_rng_uniform(random) < 0.3 ? 1.15 : 1;
        for (size_t e = 0; e < plan.events; e++) {
            double noise = plan.noise == HEAVY_TAILS ? gsl_ran_tdist(random, 3) : gsl_ran_ugaussian(random);
            if (plan.noise == CORRELATED)
                noise = previous[e] = r ? 0.5 * previous[e] + sqrt(0.75) * noise : noise;
            bool stepped = e == 0 && r >= plan.from && (!plan.until || r < plan.until);
            double seconds = common * fmax(1 + 0.02 * noise, 0.1) * (stepped ? 1 + plan.segment : 1);
            g_autofree char *name = g_strdup_printf("e%zu", e);
            PmRunEvent event = {
                .name = pm_intern(name), .size = seconds, .percent = 100.0 / (double)plan.events};
            g_array_append_val(run->events, event);
            run->time += seconds;
        }
        g_ptr_array_add(runs, run);
    }
    return runs;
}

static void score(const PmHistory *history, Plan plan, double weight, Rates *rates)
{
    bool any_row = false, found = false, placed = false, drifted = false;
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        bool planted = segmentation->event_history->name == pm_intern(plan.events == 1 ? PM_TOTAL : "e0");
        for (size_t level = 1; level < segmentation->segments->len; level++) {
            const PmSegment *segment = pm_segmentation_segment(segmentation, level);
            bool rose = planted && pm_segmentation_percent(segmentation, level) > 0;
            any_row = true;
            found |= rose && segment->first + 1 >= plan.from && segment->first <= plan.from + 1;
            placed |= rose && segment->first == plan.from;
            drifted |= rose && segment->gradual;
        }
    }
    rates->any_row += weight * any_row;
    rates->failed += weight * ((PmSegmentation *)history->segmentations->pdata[0])->verdict.regressed;
    rates->failed_by_events += weight * history->fails;
    rates->found += weight * found;
    rates->placed += weight * placed;
    rates->drifted += weight * drifted;
}

static Rates simulate(Plan plan, size_t quick_count)
{
    size_t count = g_test_thorough() ? 2000 : quick_count;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, 1 + plan.from);
    g_autoptr(PmSelection) selection = pm_selection_new();
    PmHistoryOptions options = {PM_HISTORY_DEFAULTS, .gate_events = true, .selection = selection};
    Rates rates = {0};
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GPtrArray) runs = make_runs(random, plan);
        g_autoptr(PmStudy) study = pm_study_new(
            runs, (PmStudyOptions){.comparison = PM_ACROSS_REVISIONS, .selection = selection}, NULL);
        g_autoptr(PmHistory) history = pm_history_new(study, NULL, options, NULL);
        score(history, plan, 100 / (double)count, &rates);
    }
    gsl_rng_free(random);
    g_test_message(
        "events %zu, noise %d, step %g at r%zu, drift %g: any row %.1f, status 3 %.1f, with --gate "
        "events %.1f, within a run %.1f, exact %.1f, called drift %.1f",
        plan.events, plan.noise, plan.segment, plan.from + 1, plan.drift, rates.any_row, rates.failed,
        rates.failed_by_events, rates.found, rates.placed, rates.drifted);
    return rates;
}

static void test_false_alarms(void)
{
    for (NoiseKind noise = NORMAL; noise <= TWO_RUNNERS; noise++) {
        Rates one = simulate((Plan){.events = 1, .noise = noise}, 500);
        Rates many = simulate((Plan){.events = MANY, .noise = noise}, 100);
        /* Twenty runs cannot tell a slow swing from a small step, but the gate must not fail for it. */
        if (noise != CORRELATED)
            g_assert_cmpfloat(fmax(one.any_row, many.any_row), <=, noise == NORMAL ? 5 : 15);
        g_assert_cmpfloat(fmax(one.failed_by_events, many.failed_by_events), <=, noise == NORMAL ? 2 : 8);
    }
}

static double found_at_every_position(Plan plan, size_t quick_count)
{
    double found = 0;
    for (plan.from = 1; plan.from < RUNS; plan.from++)
        found += simulate(plan, quick_count).found / (RUNS - 1);
    g_test_message("mean over all positions: %.1f", found);
    return found;
}

static void test_steps_in_run_time(void)
{
    g_assert_cmpfloat(found_at_every_position((Plan){.events = 1, .segment = 0.1}, 50), >=, 85);
    g_assert_cmpfloat(found_at_every_position((Plan){.events = 1, .noise = SLOW_RUNS, .segment = 0.1}, 50),
                      >=, 75);
}

static void test_steps_in_one_of_many_events(void)
{
    g_assert_cmpfloat(simulate((Plan){.events = MANY, .segment = 0.1, .from = 10}, 100).found, >=, 95);
    if (g_test_thorough())
        found_at_every_position((Plan){.events = MANY, .segment = 0.1}, 0);
}

static void test_mended_single_and_gradual(void)
{
    Rates mended = simulate((Plan){.events = 1, .segment = 0.1, .from = 7, .until = 14}, 300);
    g_assert_cmpfloat(mended.found, >=, 95);
    g_assert_cmpfloat(mended.failed, <=, 2);
    g_assert_cmpfloat(simulate((Plan){.events = 1, .segment = 0.3, .from = 9, .until = 10}, 500).any_row, <=,
                      5);
    Rates drift = simulate((Plan){.events = 1, .drift = 0.01}, 300);
    g_assert_cmpfloat(drift.any_row, >=, 95);
    g_assert_cmpfloat(drift.drifted, >=, 50);
}

TEST_SUITE(change_points)
{
    g_test_add_func("/steps/false-alarms", test_false_alarms);
    g_test_add_func("/steps/run-time", test_steps_in_run_time);
    g_test_add_func("/steps/many-events", test_steps_in_one_of_many_events);
    g_test_add_func("/steps/mended-single-gradual", test_mended_single_and_gradual);
    return g_test_run();
}
