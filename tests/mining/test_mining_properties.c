/* What must hold of cluster, pca and diagnose on any run, tried on seeded synthetic ones. */
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#include "mining/cluster/cluster.h"
#include "mining/cluster/clustering.h"
#include "mining/kmeans/seeding.h"
#include "tests/support/expect.h"
#include "tests/support/planted.h"

static const double UNITS[] = {1e-6, 1e3, 0x1p40};

/* Row t and column e of `matrix` are row threads[t] and column events[e] of the original, in another unit. */
typedef struct {
    PmMatrix *matrix;
    size_t *threads, *events;
} Variant;

static void clear_variant(Variant *variant)
{
    pm_matrix_free(variant->matrix);
    g_free(variant->threads);
    g_free(variant->events);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Variant, clear_variant)

static size_t *shuffled(size_t count, gsl_rng *random)
{
    size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    gsl_ran_shuffle(random, order, count, sizeof *order);
    return order;
}

static Variant vary(const PmMatrix *original, double unit, unsigned long seed)
{
    g_autoptr(gsl_rng) random = pm_random_new(seed, 1);
    size_t rows = original->rows.count, columns = original->columns;
    Variant variant = {pm_matrix_new(original->rows, columns, NULL), shuffled(rows, random), NULL};
    variant.events = shuffled(columns, random);
    for (size_t t = 0; t < rows; t++)
        for (size_t e = 0; e < columns; e++)
            pm_matrix_row(variant.matrix, t)[e] =
                unit * pm_matrix_row(original, variant.threads[t])[variant.events[e]];
    return variant;
}

static void assert_same_clusters(const PmClustering *one, const PmClustering *other, Variant variant)
{
    size_t threads = variant.matrix->rows.count;
    g_autofree uint32_t *labels = g_new(uint32_t, threads);
    g_autofree size_t *blamed = g_new0(size_t, threads);
    for (size_t t = 0; t < threads; t++)
        labels[variant.threads[t]] = other->labels[t];
    g_assert_true(recovers(&(Planted){variant.matrix, one->labels}, labels));
    g_assert_cmpint(one->has_noise, ==, other->has_noise);

    g_assert_cmpuint(one->outliers->len, ==, other->outliers->len);
    for (size_t i = 0; i < one->outliers->len; i++) {
        PmOutlier outlier = g_array_index(one->outliers, PmOutlier, i);
        blamed[outlier.thread] = outlier.event + 1;
    }
    for (size_t i = 0; i < other->outliers->len; i++) {
        PmOutlier outlier = g_array_index(other->outliers, PmOutlier, i);
        g_assert_cmpuint(blamed[variant.threads[outlier.thread]], ==, variant.events[outlier.event] + 1);
    }
}

static void assert_clusters_stay(const Planted *planted, PmClusterOptions options, size_t round)
{
    options.restarts = 2;
    options.with_outliers = true;
    g_auto(Variant) variant = vary(planted->seconds, UNITS[round % G_N_ELEMENTS(UNITS)], round);
    g_autoptr(PmClustering) one = pm_cluster(planted->seconds, &options, NULL);
    g_autoptr(PmClustering) other = pm_cluster(variant.matrix, &options, NULL);
    assert_same_clusters(one, other, variant);
}

static void test_planted_groups_stay(void)
{
    size_t round = 0;
    for (PmScale scale = PM_SCALE_SQRT; scale <= PM_SCALE_FRACTION; scale++) {
        for (PmClusterMethod method = PM_METHOD_KMEANS; method <= PM_METHOD_DBSCAN; method++) {
            g_autoptr(Planted) planted = plant((const size_t[]){40, 25, 12, 1, 0}, 12, 0.5, 0.03, ++round);
            pm_matrix_row(planted->seconds, 7)[2] *= 1.5;
            PmClusterOptions options = {.scale = scale, .method = method};
            assert_clusters_stay(planted, options, round);
            options.reduction.fraction = 0.9;
            options.k = method == PM_METHOD_DBSCAN ? 0 : 3;
            assert_clusters_stay(planted, options, round + 1);
        }
    }
}

/* Where groups touch, or -k cuts a cloud, chance decides the clusters. It must be the same chance. */
static void test_doubtful_groups_stay(void)
{
    for (size_t round = 0; round < 12; round++) {
        g_autoptr(Planted) planted = plant((const size_t[]){280, 30, 6, 0}, 5, 0.2, 0.06, round);
        PmScale scale = (PmScale)(round / 2);
        assert_clusters_stay(planted, (PmClusterOptions){.scale = scale}, round);
        assert_clusters_stay(planted, (PmClusterOptions){.scale = scale, .k = 7}, round);
    }
}

static void test_groups_of_a_large_run_stay(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){3000, 1200, 40, 1, 0}, 8, 0.5, 0.03, 1);
    for (PmClusterMethod method = PM_METHOD_KMEANS; method <= PM_METHOD_AVERAGE; method++)
        assert_clusters_stay(planted, (PmClusterOptions){.method = method}, method);
}

/* Here a sample stands for the threads, and it must be the same one. */
static void test_doubtful_groups_of_a_large_run_stay(void)
{
    for (size_t round = 0; round < 3; round++) {
        g_autoptr(Planted) planted = plant((const size_t[]){4500, 500, 60, 0}, 5, 0.15, 0.06, round);
        assert_clusters_stay(planted, (PmClusterOptions){.k = 7 * (round % 2)}, round);
    }
}

/* The radius is rounded to be typed again, and decimal digits depend on the unit. */
static void test_noise_stays_in_any_unit(void)
{
    for (size_t round = 0; round < 60; round++) {
        g_autoptr(Planted) planted = plant((const size_t[]){150, 0}, 2, 0, 0.3, round);
        g_auto(Variant) variant = vary(planted->seconds, 1e3, round);
        PmClusterOptions options = {.method = PM_METHOD_DBSCAN, .min_points = 2, .with_outliers = true};
        g_autoptr(PmClustering) one = pm_cluster(planted->seconds, &options, NULL);
        g_autoptr(PmClustering) other = pm_cluster(variant.matrix, &options, NULL);
        assert_same_clusters(one, other, variant);
    }
}

static PmPca *checked_components(const PmMatrix *values, PmScale scale)
{
    g_autoptr(PmFeatures) features = pm_features_of_metrics(values, NULL, scale, NULL);
    PmMatrix *points = features->matrix;
    int rows = (int)points->rows.count, columns = (int)points->columns;
    double total = cblas_ddot(rows * columns, points->values, 1, points->values, 1) / (rows - 1);
    PmPca *pca = pm_pca_new(points, (PmComponents){.count = points->columns}, NULL);
    assert_near(pca->total_variance / total, 1, 1e-12);
    pm_pca_project(pca, points);
    int count = (int)pca->count;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b <= a; b++) {
            assert_near(cblas_ddot(columns, pca->axes + a * columns, 1, pca->axes + b * columns, 1), a == b,
                        1e-9);
            double covariance =
                cblas_ddot(rows, points->values + a, count, points->values + b, count) / (rows - 1);
            assert_near(covariance / sqrt(pca->variances[a] * pca->variances[b]), a == b, 1e-9);
        }
    }
    return pca;
}

/* They are orthonormal and hold all the variance, and their scores are uncorrelated, with the stated
 * variances. With 30 events there are fewer threads than events, which takes another path. */
static void test_components(void)
{
    for (size_t round = 0; round < 36; round++) {
        PmScale scale = (PmScale)(round / 6);
        g_autoptr(Planted) planted =
            plant((const size_t[]){9, 6, 1, 0}, round % 2 ? 30 : 7, 0.5, 0.05, round);
        g_auto(Variant) variant = vary(planted->seconds, UNITS[round % 3], round);
        g_autoptr(PmPca) one = checked_components(planted->seconds, scale);
        g_autoptr(PmPca) other = checked_components(variant.matrix, scale);
        g_assert_cmpuint(one->rank, ==, other->rank);
        for (size_t i = 0; i < one->rank; i++)
            assert_near(one->variances[i] / one->total_variance, other->variances[i] / other->total_variance,
                        1e-12);
        for (size_t e = 0; e < one->columns; e++)
            assert_near(other->axes[e], one->axes[variant.events[e]], 1e-9);
    }
}

/* Column e is named `prefix` and names[events[e]]; MPI's events keep their names. */
static void write_variant(Variant variant, const char *const *names, const char *prefix)
{
    g_autoptr(GString) text = g_string_new("rank");
    for (size_t e = 0; e < variant.matrix->columns; e++) {
        const char *name = names[variant.events[e]];
        g_string_append_printf(text, ",%s%s", *name == 'M' ? "" : prefix, name);
    }
    for (size_t t = 0; t < variant.matrix->rows.count; t++) {
        g_string_append_printf(text, "\n%zu", t);
        for (size_t e = 0; e < variant.matrix->columns; e++)
            g_string_append_printf(text, ",%.17g", pm_matrix_row(variant.matrix, t)[e]);
    }
    write_file("run.csv", g_string_append_c(text, '\n')->str);
}

static double column_sum(const Run *result, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < row_count(result); row++)
        sum += *cell(result, row, column) ? number(result, row, column) : 0;
    return sum;
}

static void test_shares_add_up(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){23, 11, 6, 1, 0}, 4, 0.5, 0.03, 1);
    g_auto(Variant) variant = vary(planted->seconds, 1, 1);
    write_variant(variant, (const char *[]){"a", "b", "c", "d"}, "");
    g_auto(GStrv) methods = g_strsplit(PM_METHOD_NAMES, "|", -1),
                  scales = g_strsplit(PM_SCALE_NAMES, "|", -1);
    for (size_t i = 0; scales[i]; i++) {
        g_autoptr(Run) summary =
            run_ok("perfmine cluster run.csv --scale %s --method %s", scales[i], methods[i % 5]);
        assert_near(column_sum(summary, "share"), 1, 1e-9);
        assert_near(column_sum(summary, "size"), 41, 0);
        g_autoptr(Run) variance = run_ok("perfmine pca run.csv --scale %s", scales[i]);
        assert_near(column_sum(variance, "ratio"), 1, 1e-9);
    }
}

enum {
    WORK_EVENTS = 4,
    ALL_EVENTS = 8
};

/* Groups of ranks with unequal work, which in even rounds have two roles. One rank has a task of its own, and
 * all wait for the last. That takes 1e6 s, so that it is no short run in any unit. */
static PmMatrix *faulty_run(size_t round)
{
    g_autoptr(Planted) work = plant((const size_t[]){7, 4, 1, 0}, WORK_EVENTS, 0.3, 0.03, round);
    PmMatrix *seconds = pm_matrix_new(work->seconds->rows, ALL_EVENTS, NULL);
    double times[12] = {0}, longest = 0;
    for (size_t t = 0; t < 12; t++) {
        double *row = pm_matrix_row(seconds, t);
        for (size_t e = 0; e < WORK_EVENTS; e++)
            row[e] = round % 2 || (work->groups[t] == 1) == (e == 1) ? pm_matrix_row(work->seconds, t)[e] : 0;
        row[WORK_EVENTS] = t == 3 ? 2 * (double)round : 0;
        row[WORK_EVENTS + 1] = (double)round + pm_matrix_row(work->seconds, t)[3] / 10;
        times[t] = cblas_dasum(ALL_EVENTS, row, 1);
        longest = fmax(longest, times[t]);
    }
    for (size_t t = 0; t < 12; t++) {
        pm_matrix_row(seconds, t)[ALL_EVENTS - 2] = 0.7 * (longest - times[t]);
        pm_matrix_row(seconds, t)[ALL_EVENTS - 1] = 0.3 * (longest - times[t]);
    }
    cblas_dscal(12 * ALL_EVENTS, 1e6 / longest, seconds->values, 1);
    return seconds;
}

static Run *findings_of(const PmMatrix *seconds, double unit, const char *prefix, unsigned long seed)
{
    const char *const names[] = {"a", "b", "c", "d", "setup", "MPI_Init", "MPI_Wait", "MPI_Barrier"};
    g_auto(Variant) variant = vary(seconds, unit, seed);
    write_variant(variant, names, prefix);
    Run *findings = run_ok("perfmine diagnose run.csv");
    g_assert_cmpfloat(column_sum(findings, "seconds"), <=, 1e6 * unit);
    return findings;
}

static void test_findings_stay(void)
{
    for (size_t round = 1; round <= 18; round++) {
        g_autoptr(PmMatrix) seconds = faulty_run(round);
        g_autoptr(Run) one = findings_of(seconds, 1, "", 0);
        /* The prefix puts these names before MPI's. */
        g_autoptr(Run) other = findings_of(seconds, UNITS[round % 3], "A_", round);
        g_assert_cmpuint(row_count(one), >, 0);
        g_assert_cmpuint(row_count(one), ==, row_count(other));
        for (size_t row = 0; row < row_count(one); row++) {
            g_assert_cmpstr(cell(one, row, "rule"), ==, cell(other, row, "rule"));
            g_assert_cmpstr(cell(one, row, "severity"), ==, cell(other, row, "severity"));
            g_assert_true(g_str_has_suffix(cell(other, row, "event"), cell(one, row, "event")));
            g_assert_cmpstr(cell(one, row, "percent"), ==, cell(other, row, "percent"));
        }
    }
}

/* After `idle` ranks that count nothing, 600 count `base` + 0, 1 or 3 in a, and as many `step` more. Those
 * three have a mean of 4/3 and a variance of 14/9. b is `base` + 0 or 2, independently of a. */
static void write_counts(double base, double step, int idle)
{
    g_autoptr(GString) text = g_string_new("rank,event,metric,exclusive\n");
    for (int rank = 0; rank < idle + 1200; rank++) {
        double a = base + (rank % 3 == 2 ? 3 : rank % 3) + (rank - idle < 600 ? 0 : step),
               b = base + 2 * (rank % 2);
        g_string_append_printf(text, "%d,a,OPS,%.0f\n%d,b,OPS,%.0f\n", rank, rank < idle ? 0 : a, rank,
                               rank < idle ? 0 : b);
    }
    write_file("counts.csv", text->str);
}

/* Over all ranks, a has a variance of 14/9 + 20^2, and b of 1. A root's slope is 1 / (2 sqrt 1e15). */
static void test_small_spread_near_1e15(void)
{
    const double of_a = 14.0 / 9 + 400, unbiased = 1200.0 / 1199;
    write_counts(1e15, 40, 0);
    g_autoptr(Run) raw = run_ok("perfmine pca counts.csv --scale none");
    expect_numbers(raw, "variance", of_a * unbiased, unbiased);
    g_autoptr(Run) standard = run_ok("perfmine pca counts.csv --scale zscore");
    expect_numbers(standard, "variance", unbiased, unbiased);
    g_autoptr(Run) ranged = run_ok("perfmine pca counts.csv --scale range");
    expect_numbers(ranged, "variance", unbiased / 4, of_a * unbiased / 43 / 43);
    g_autoptr(Run) roots = run_ok("perfmine pca counts.csv");
    assert_near(number(roots, 0, "variance") * 4e15, of_a * unbiased, 1e-9);
    assert_near(number(roots, 1, "variance") * 4e15, unbiased, 1e-9);
    expect_remark("last digits", "perfmine pca counts.csv --scale log");

    g_autoptr(Run) centroids = run_ok("perfmine cluster counts.csv --scale none -k 2 --show centroids");
    expect_numbers(centroids, "stddev", sqrt(14.0 / 9), 1, sqrt(14.0 / 9), 1);
    expect_column("description",
                  "against the other threads: 40 OPS less in a|against the other threads: 40 OPS more in a",
                  "perfmine cluster counts.csv -k 2");
    const char *const ways[] = {"--scale none -k 2", "--scale none -k 2 --method ward",
                                "--scale none --method dbscan --eps 3", "--scale zscore --events a -k 2"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        expect_column("members", "[0-599]|[600-1199]", "perfmine cluster counts.csv %s", ways[i]);
    /* Beside the counts themselves, the difference is a trifle. z-scores do not see those. */
    expect_column("members", "[0-1199]", "perfmine cluster counts.csv --scale none");
    shell("mv counts.csv large.csv");
    write_counts(10, 40, 0);
    expect_same_output("perfmine cluster large.csv --scale zscore --show threads",
                       "perfmine cluster counts.csv --scale zscore --show threads");
}

/* Centring cannot help here: both groups lie 1e14 from the mean thread. */
static void test_close_groups_beside_a_distant_one(void)
{
    write_counts(1e15, 1000, 300);
    expect_column("members", "[300-899]|[900-1499]|[0-299]", "perfmine cluster counts.csv -k 3");
    write_counts(1e10, 100, 300);
    expect_column("members", "[300-1499]|[0-299]", "perfmine cluster counts.csv --scale zscore");
}

TEST_SUITE(mining_properties)
{
    g_test_add_func("/mining/planted-groups-stay", test_planted_groups_stay);
    g_test_add_func("/mining/doubtful-groups-stay", test_doubtful_groups_stay);
    g_test_add_func("/mining/groups-of-a-large-run-stay", test_groups_of_a_large_run_stay);
    g_test_add_func("/mining/doubtful-in-a-large-run", test_doubtful_groups_of_a_large_run_stay);
    g_test_add_func("/mining/noise-stays-in-any-unit", test_noise_stays_in_any_unit);
    g_test_add_func("/mining/components", test_components);
    g_test_add_func("/mining/shares-add-up", test_shares_add_up);
    g_test_add_func("/mining/findings-stay", test_findings_stay);
    g_test_add_func("/mining/small-spread-near-1e15", test_small_spread_near_1e15);
    g_test_add_func("/mining/close-groups-beside-a-distant-one", test_close_groups_beside_a_distant_one);
    return g_test_run();
}
