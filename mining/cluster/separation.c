#include "mining/cluster/separation.h"

#include <cblas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* Below this part of the points' lengths, the distances from a matrix product are mostly rounding. */
#define LEAST_MEASURED 1e-6

/* The part of the smaller group that may lie on the wrong side, for a dip and for a gap. */
#define DIP_OVERLAP 0.01
#define GAP_OVERLAP 0.0001

/* A gap is this many times as wide as the widest step inside either group. */
#define GAP_FACTOR 2.0

/* A gap this many times wider still is one, however far the groups' tails reach. */
#define BEYOND_DOUBT 5.0
#define LAST_TO_MERGE 0.99

/* Two threads show no spread, so this part of the magnitude stands in for it. */
#define SPACING_OF_TWO 0.05

enum {
    FEWEST_FOR_DIP = 4,
    FEWEST_FREEDOM = 6, /* or a run of four threads could hardly have a group */
};

typedef struct {
    GArray *members;
    double weight, squared_weights;
    double *centre, length;
    double *products; /* of each point with the centre */
    double *nearest;  /* each point's squared distance to the nearest member other than itself */
    double variance;  /* about the centre, over all dimensions */
    double spacing;   /* the longest way from a member to the nearest other one */
} Group;

struct PmSeparation {
    const PmPoints *points;
    size_t n_groups;
    Group *groups;
    double usual_spacing; /* from a point to its nearest neighbour */
    double usual_step;    /* between two points of one group */
    double least_difference;
    const double *steps; /* by dimension; NULL if none is known */
};

static size_t member(const Group *group, size_t index)
{
    return g_array_index(group->members, size_t, index);
}

static void measure_group(const PmPoints *points, Group *group)
{
    double norm = cblas_ddot((int)points->matrix->columns, group->centre, 1, group->centre, 1);
    double squares = 0, widest = 0;
    for (size_t i = 0; i < group->members->len; i++) {
        size_t row = member(group, i);
        squares += pm_point_weight(points, row) * (points->norms[row] - 2 * group->products[row] + norm);
        widest = fmax(widest, group->nearest[row]);
    }
    group->length = sqrt(norm);
    group->variance = fmax(squares / group->weight, 0);
    group->spacing = group->members->len > 1 ? sqrt(widest) : 0;
}

static void find_nearest(const PmSeparation *separation, const uint32_t *labels)
{
    const PmPoints *points = separation->points;
    size_t rows = points->matrix->rows.count;
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (rows > PM_BLOCK_ROWS)
    for (size_t first = 0; first < rows; first += PM_BLOCK_ROWS) {
        size_t count = MIN(PM_BLOCK_ROWS, rows - first);
        g_autofree double *block = g_new(double, count *rows);
        g_autofree double *nearest = g_new(double, separation->n_groups);
        pm_block_distances(points, first, count, points->matrix->values, points->norms, rows, block);
        for (size_t i = 0; i < count; i++) {
            double *distances = block + i * rows;
            distances[first + i] = INFINITY;
            for (size_t g = 0; g < separation->n_groups; g++)
                nearest[g] = INFINITY;
            for (size_t other = 0; other < rows; other++)
                nearest[labels[other]] = MIN(nearest[labels[other]], distances[other]);
            for (size_t g = 0; g < separation->n_groups; g++)
                separation->groups[g].nearest[first + i] = nearest[g];
        }
    }
}

/* The median way from a point to its nearest neighbour: the spread that a lone point is taken to have. */
static double find_usual_spacing(const PmSeparation *separation, double magnitude)
{
    size_t rows = separation->points->matrix->rows.count;
    g_autofree double *nearest = g_new(double, rows);
    for (size_t row = 0; row < rows; row++) {
        nearest[row] = INFINITY;
        for (size_t g = 0; g < separation->n_groups; g++)
            nearest[row] = fmin(nearest[row], separation->groups[g].nearest[row]);
    }
    return rows == 2 && magnitude > 0 ? SPACING_OF_TWO * magnitude : sqrt(gsl_stats_median(nearest, 1, rows));
}

PmSeparation *pm_separation_new(const PmPoints *points, const PmPartition *pieces, double magnitude,
                                const double *steps)
{
    size_t rows = points->matrix->rows.count, dimensions = pieces->dimensions;
    PmSeparation *separation = g_new(PmSeparation, 1);
    *separation = (PmSeparation){.points = points,
                                 .n_groups = pieces->k,
                                 .groups = g_new(Group, pieces->k),
                                 .least_difference = PM_LEAST_DIFFERENCE * magnitude,
                                 .steps = steps};
    for (size_t g = 0; g < pieces->k; g++) {
        Group *group = &separation->groups[g];
        *group = (Group){.members = g_array_new(false, false, sizeof(size_t)),
                         .centre = g_new(double, dimensions),
                         .products = g_new0(double, rows),
                         .nearest = g_new(double, rows)};
        memcpy(group->centre, pm_partition_centre(pieces, g), dimensions * sizeof(double));
    }
#pragma omp parallel for num_threads(pm_workers()) if (rows > PM_BLOCK_ROWS)
    for (size_t g = 0; g < pieces->k; g++)
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)rows, (int)dimensions, 1, points->matrix->values,
                    (int)dimensions, separation->groups[g].centre, 1, 0, separation->groups[g].products, 1);
    for (size_t row = 0; row < rows; row++) {
        Group *group = &separation->groups[pieces->labels[row]];
        double weight = pm_point_weight(points, row);
        g_array_append_val(group->members, row);
        group->weight += weight;
        group->squared_weights += weight * weight;
    }
    find_nearest(separation, pieces->labels);
    for (size_t g = 0; g < pieces->k; g++)
        measure_group(points, &separation->groups[g]);
    separation->usual_spacing = find_usual_spacing(separation, magnitude);
    return separation;
}

void pm_separation_free(PmSeparation *separation)
{
    for (size_t g = 0; g < separation->n_groups; g++) {
        g_array_unref(separation->groups[g].members);
        g_free(separation->groups[g].centre);
        g_free(separation->groups[g].products);
        g_free(separation->groups[g].nearest);
    }
    g_free(separation->groups);
    g_free(separation);
}

void pm_separation_merge(PmSeparation *separation, size_t a, size_t b)
{
    const PmMatrix *matrix = separation->points->matrix;
    Group *into = &separation->groups[a], *from = &separation->groups[b];
    into->weight += from->weight;
    into->squared_weights += from->squared_weights;
    double share = from->weight / into->weight;
    for (size_t i = 0; i < matrix->columns; i++)
        into->centre[i] += share * (from->centre[i] - into->centre[i]);
    for (size_t row = 0; row < matrix->rows.count; row++) {
        into->products[row] += share * (from->products[row] - into->products[row]);
        into->nearest[row] = fmin(into->nearest[row], from->nearest[row]);
    }
    g_array_append_vals(into->members, from->members->data, from->members->len);
    g_array_set_size(from->members, 0);
    measure_group(separation->points, into);
}

/* A group as seen along the line to another's centre. */
typedef struct {
    double deviation;
    double size;      /* how many unweighted points would tell as much (Kish) */
    double dominance; /* its weight over the other's, and at least 1 */
    double gap;       /* the shortest way from one of its members to one of the other's */
} Side;

static Side side_of(const PmPoints *points, const Group *group, const Group *other, double distance)
{
    double mean = 0, squares = 0, gap = INFINITY;
    for (size_t i = 0; i < group->members->len; i++) {
        size_t row = member(group, i);
        mean += pm_point_weight(points, row) * (other->products[row] - group->products[row]) / group->weight;
        gap = MIN(gap, other->nearest[row]);
    }
    for (size_t i = 0; i < group->members->len; i++) {
        size_t row = member(group, i);
        double offset = other->products[row] - group->products[row] - mean;
        squares += pm_point_weight(points, row) * offset * offset;
    }
    double size = group->weight * group->weight / group->squared_weights;
    double unbiased = size > 1.5 ? size / (size - 1) : 1;
    return (Side){sqrt(unbiased * squares / group->weight) / distance, size,
                  fmax(group->weight / other->weight, 1), sqrt(gap)};
}

/* How far from its centre a group reaches, leaving beyond it only `overlap` of the smaller group's weight. */
static double reach_of(Side side, double overlap, double freedom)
{
    return side.deviation == 0 ? 0 : side.deviation * gsl_cdf_tdist_Qinv(overlap / side.dominance, freedom);
}

typedef struct {
    double along;     /* the size of a step, seen along the line between two centres */
    double explained; /* the part of their distance that one step in each event makes up */
} Grain;

static Grain grain_between(const PmSeparation *separation, const double *a, const double *b, double distance)
{
    double along = 0, explained = 0;
    for (size_t i = 0; separation->steps && i < separation->points->matrix->columns; i++) {
        double step = separation->steps[i] * separation->steps[i], apart = (a[i] - b[i]) * (a[i] - b[i]);
        along += step * apart;
        explained += MIN(step, apart);
    }
    return (Grain){sqrt(along) / distance, sqrt(explained)};
}

PmVerdict pm_separation_of(const PmSeparation *separation, size_t a, size_t b)
{
    const PmPoints *points = separation->points;
    const Group *one = &separation->groups[a], *other = &separation->groups[b];
    double distance = sqrt(pm_squared_distance(one->centre, other->centre, points->matrix->columns));
    if (distance == 0)
        return (PmVerdict){0};
    Side left = side_of(points, one, other, distance), right = side_of(points, other, one, distance);
    /* The root of a number of samples has a standard deviation of half the first step. */
    Grain grain = grain_between(separation, one->centre, other->centre, distance);
    left.deviation = fmax(left.deviation, grain.along / 2);
    right.deviation = fmax(right.deviation, grain.along / 2);

    double dip = 0;
    if (left.size >= FEWEST_FOR_DIP && right.size >= FEWEST_FOR_DIP) {
        /* In many dimensions, the centres of any two samples differ by their noise alone. */
        double noise = one->variance / (left.size - 1) + other->variance / (right.size - 1);
        dip = (distance - noise / distance) /
              (reach_of(left, DIP_OVERLAP, left.size - 1) + reach_of(right, DIP_OVERLAP, right.size - 1));
    }
    /* A few points say little about their spacing, so they need a wider gap. */
    double rows = (double)points->matrix->rows.count,
           freedom = fmax(left.size + right.size, FEWEST_FREEDOM + rows / 4);
    double spacing =
        fmax(fmax(one->spacing, other->spacing), fmax(separation->usual_spacing, grain.explained));
    if (fmax(left.size, right.size) < FEWEST_FOR_DIP)
        spacing = fmax(spacing, separation->usual_step);
    double gap = left.gap / (spacing * GAP_FACTOR * (1 + 4 / rows));
    double beyond_tails =
        distance / (reach_of(left, GAP_OVERLAP, freedom) + reach_of(right, GAP_OVERLAP, freedom));
    /* A gap within the tails is settled last, when the groups on either side are whole. */
    if (gap < BEYOND_DOUBT)
        gap = fmin(gap, gap < 1 ? beyond_tails : fmax(beyond_tails, LAST_TO_MERGE));
    double least = fmax(separation->least_difference, LEAST_MEASURED * one->length);
    return (PmVerdict){fmin(fmax(dip, gap), distance / least), left.gap};
}

bool pm_separation_is_small(const PmSeparation *separation, size_t group)
{
    return separation->groups[group].members->len < FEWEST_FOR_DIP;
}

void pm_separation_update(PmSeparation *separation)
{
    double sum = 0, weight = 0;
    for (size_t g = 0; g < separation->n_groups; g++) {
        const Group *group = &separation->groups[g];
        if (group->members->len) {
            sum += group->weight * group->variance;
            weight += group->weight;
        }
    }
    separation->usual_step = sqrt(2 * sum / weight);
}
