#include "mining/cluster/cluster_methods.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "mining/cluster/choose_k.h"
#include "mining/cluster/dbscan.h"
#include "mining/cluster/silhouette.h"
#include "mining/kmeans/kmeans.h"

enum {
    USUAL_SCORES = 10,
    USUAL_MIN_POINTS = 5,
    SPARE_CUTS = 8,
    EPS_STEPS = 4, /* scored on either side of the eps in use, each a factor of the root of 2 */
};

typedef struct {
    PmClustering *clustering;
    const PmClusterOptions *options;
    const PmPoints *points;
    const PmCoreset *coreset;
    double magnitude;
    const PmMatrix *values; /* NULL if the dimensions are no longer their columns */
} Job;

/* `labels` covers all threads, and is taken over. */
static PmPartition *partition_by(const Job *job, uint32_t *labels, size_t k)
{
    PmPartition *partition = pm_partition_by_labels(job->points, labels + job->points->matrix->rows.first, k);
    g_free(labels);
    return partition;
}

static void *join_copy(const Job *job, const void *held, size_t item_size)
{
    PmRowRange share = job->points->matrix->rows;
    size_t bytes = share.count * item_size;
    return pm_row_range_join(share, memcpy(g_malloc(bytes + 1), held, bytes), item_size);
}

/* A cluster beyond the first k is noise, which counts in neither score. */
static void add_score(const Job *job, const PmPartition *partition, size_t k, double eps, bool chosen)
{
    g_autofree uint32_t *labels = join_copy(job, partition->labels, sizeof *labels);
    PmPoints sample = *job->coreset->points;
    size_t count = sample.matrix->rows.count;
    g_autofree uint32_t *sampled = g_new(uint32_t, count);
    g_autofree double *weights = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        sampled[i] = labels[job->coreset->rows[i]];
        weights[i] = sampled[i] < k ? pm_point_weight(&sample, i) : 0;
    }
    sample.weights = weights;
    PmClusterScore score = {.k = k, .inertia = partition->inertia, .eps = eps, .chosen = chosen};
    score.silhouette = k > 1 ? pm_silhouette(&sample, sampled, partition->k) : NAN;
    if (k < partition->k) {
        g_autofree double *distances = join_copy(job, partition->distances, sizeof *distances);
        score.noise = (size_t)partition->sizes[k];
        score.inertia = k ? 0 : NAN;
        for (size_t t = 0; t < job->points->matrix->rows.total; t++)
            score.inertia += labels[t] < k ? distances[t] : 0;
    }
    g_array_append_val(job->clustering->scores, score);
}

static PmPartition *divide_into(const Job *job, size_t k)
{
    const PmHierarchy *hierarchy = job->clustering->hierarchy;
    return hierarchy ? partition_by(job, pm_hierarchy_cut(hierarchy, k), k)
                     : pm_kmeans(job->points, job->coreset, k, job->options->restarts, job->options->seed);
}

static void score_each_k(const Job *job, const PmPartition *taken)
{
    const PmHierarchy *hierarchy = job->clustering->hierarchy;
    size_t last = pm_count_distinct_rows(job->points->matrix, USUAL_SCORES);
    last = hierarchy ? MIN(last, hierarchy->leaves) : last;
    for (size_t k = 1; k <= MAX(last, taken->k); k++) {
        if (k == taken->k) {
            add_score(job, taken, k, NAN, true);
        } else if (k <= last) {
            pm_progress_stage("scoring k = %zu", k);
            g_autoptr(PmPartition) other = divide_into(job, k);
            add_score(job, other, k, NAN, false);
        }
    }
}

static PmPartition *find_groups(const Job *job)
{
    const PmClusterOptions *options = job->options;
    g_autoptr(PmEventSample) events =
        job->values ? pm_event_sample_new(job->coreset, job->values, options->metric_ends, options->is_work,
                                          job->magnitude)
                    : NULL;
    return pm_choose_k(job->points, job->coreset, events, job->magnitude, options->seed);
}

static PmPartition *by_kmeans(const Job *job)
{
    if (job->options->k)
        return divide_into(job, job->options->k);
    PmPartition *groups = find_groups(job);
    if (job->options->with_scores)
        pm_note("k is chosen by how clearly groups stand apart, not by these scores; -k %zu may give less "
                "inertia",
                groups->k);
    return groups;
}

/* The pairs of threads that are together in the groups or in the cut, but not in both. */
static double count_disputed_pairs(const PmHierarchy *hierarchy, size_t k, const uint32_t *group_of,
                                   size_t groups)
{
    g_autofree uint32_t *cut = pm_hierarchy_cut(hierarchy, k);
    g_autofree double *in_cluster = g_new0(double, k + groups + k * groups);
    double *in_group = in_cluster + k, *in_both = in_group + groups, disputed = 0;
    for (size_t t = 0; t < hierarchy->threads; t++)
        disputed +=
            in_cluster[cut[t]]++ + in_group[group_of[t]]++ - 2 * in_both[cut[t] * groups + group_of[t]]++;
    return disputed;
}

/* The cut that is most like the groups that stand apart, by Rand's index. Heights alone cannot say "one
 * group", and their largest gap is nearly always the last. */
static size_t choose_cut(const Job *job)
{
    const PmHierarchy *hierarchy = job->clustering->hierarchy;
    g_autoptr(PmPartition) groups = find_groups(job);
    g_autofree uint32_t *labels = join_copy(job, groups->labels, sizeof *labels);
    size_t best = 1;
    double fewest = INFINITY;
    for (size_t k = 1; k <= MIN(2 * groups->k + SPARE_CUTS, hierarchy->leaves) && fewest > 0; k++) {
        double disputed = count_disputed_pairs(hierarchy, k, labels, groups->k);
        best = disputed < fewest ? k : best;
        fewest = fmin(fewest, disputed);
    }
    if (fewest > 0)
        pm_note(
            "no cut of the tree gives just the %zu groups that stand clearly apart, which --method kmeans "
            "shows; -k %zu comes nearest",
            groups->k, best);
    return best;
}

static PmPartition *by_hierarchy(const Job *job, GError **error)
{
    static const PmLinkage linkages[] = {[PM_METHOD_AVERAGE] = PM_LINK_AVERAGE,
                                         [PM_METHOD_WARD] = PM_LINK_WARD,
                                         [PM_METHOD_COMPLETE] = PM_LINK_COMPLETE};
    g_autoptr(PmMicroClusters) micro = pm_micro_clusters_new(job->points, job->options->seed);
    if (job->options->k > micro->count) {
        pm_fail(error,
                "-k %zu is more than the %zu micro-clusters of so large a run; lower it, or use k-means",
                job->options->k, micro->count);
        return NULL;
    }
    job->clustering->hierarchy = pm_hierarchy_new(micro, linkages[job->options->method]);
    return divide_into(job, job->options->k ? job->options->k : choose_cut(job));
}

static PmPartition *divide_at(const Job *job, const PmDensity *density, double eps, size_t *clusters)
{
    uint32_t *labels = pm_dbscan(density, eps, clusters);
    bool noise = false;
    for (size_t t = 0; t < density->micro->threads; t++)
        noise |= labels[t] == *clusters;
    return partition_by(job, labels, *clusters + noise);
}

static void score_each_eps(const Job *job, const PmDensity *density, double taken)
{
    for (int step = -EPS_STEPS; step <= EPS_STEPS; step++) {
        double eps = step ? pm_round_eps(taken * pow(2, step / 2.0)) : taken;
        if (eps < density->least_eps || (step && taken == 0))
            continue;
        pm_progress_stage("scoring eps = %g", eps);
        size_t clusters;
        g_autoptr(PmPartition) partition = divide_at(job, density, eps, &clusters);
        add_score(job, partition, clusters, eps, !step);
    }
}

/* Noise has no centre, so its threads are measured from the nearest cluster's. */
static void measure_noise(const Job *job, PmPartition *partition, size_t clusters)
{
    const PmMatrix *matrix = job->points->matrix;
    uint32_t *nearest = g_new(uint32_t, matrix->rows.count + 1);
    for (size_t row = 0; row < matrix->rows.count; row++) {
        nearest[row] = partition->labels[row];
        for (uint32_t c = 0; partition->labels[row] == clusters && c < clusters; c++) {
            double distance = pm_squared_distance(pm_matrix_row(matrix, row),
                                                  pm_partition_centre(partition, c), matrix->columns);
            if (c == 0 || distance < partition->distances[row]) {
                partition->distances[row] = distance;
                nearest[row] = c;
            }
        }
    }
    job->clustering->has_noise = true;
    job->clustering->nearest = pm_row_range_join(matrix->rows, nearest, sizeof *nearest);
}

static PmPartition *by_density(const Job *job, GError **error)
{
    const PmClusterOptions *options = job->options;
    size_t threads = job->points->matrix->rows.total, clusters;
    size_t min_points =
        options->min_points ? options->min_points : MIN(CLAMP(threads / 4, 2, USUAL_MIN_POINTS), threads);
    if (min_points > threads) {
        pm_fail(error, "--min-points %zu is more than the %zu thread%s; lower it, or leave it out",
                min_points, threads, pm_plural(threads));
        return NULL;
    }
    g_autoptr(PmMicroClusters) micro = pm_micro_clusters_new(job->points, options->seed);
    g_autoptr(PmDensity) density = pm_density_new(micro, min_points);
    double eps = options->eps > 0 ? options->eps : pm_choose_eps(density, job->magnitude);
    if (eps < density->least_eps) {
        pm_fail(error,
                "--eps %g is finer than the micro-clusters that stand for its %zu threads; give at least %g, "
                "or keep up to %d threads with --ranks",
                eps, threads, density->least_eps, PM_MOST_THREADS_PAIRED);
        return NULL;
    }
    if (options->eps <= 0)
        pm_note("using --eps %.10g with --min-points %zu; --show scores has the results of other radii", eps,
                min_points);
    if (options->with_scores)
        score_each_eps(job, density, eps);
    PmPartition *partition = divide_at(job, density, eps, &clusters);
    if (clusters < partition->k)
        measure_noise(job, partition, clusters);
    if (!clusters)
        pm_warn("no thread has %zu within --eps %g, so all are noise; raise it, or lower --min-points",
                min_points, eps);
    return partition;
}

PmPartition *pm_divide_threads(PmClustering *clustering, const PmFeatures *features, const PmMatrix *values,
                               const PmClusterOptions *options, GError **error)
{
    size_t distinct = pm_count_distinct_rows(features->matrix, options->k);
    if (distinct < options->k) {
        pm_fail(error, "-k %zu is more than the %zu distinct thread%s; lower it, or leave it out", options->k,
                distinct, pm_plural(distinct));
        return NULL;
    }
    pm_progress_stage("clustering");
    g_autoptr(PmPoints) points = pm_points_new(features->matrix, NULL);
    g_autoptr(PmCoreset) coreset = pm_coreset_new(points, options->k, options->seed);
    Job job = {clustering, options, points, coreset, features->magnitude, values};
    if (options->with_scores)
        clustering->scores = g_array_new(false, false, sizeof(PmClusterScore));
    if (options->method == PM_METHOD_DBSCAN)
        return by_density(&job, error);
    PmPartition *partition =
        options->method == PM_METHOD_KMEANS ? by_kmeans(&job) : by_hierarchy(&job, error);
    if (partition && options->with_scores)
        score_each_k(&job, partition);
    return partition;
}
