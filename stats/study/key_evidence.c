#include "stats/study/key_evidence.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Both are ratios between the runs of two values. */
#define EFFECT 1.3
#define GAP 1.5

/* Caches and contention can move a time by more than the count's ratio, but not by this many times that. */
#define BEYOND_SCALING 10

/* A turn of a history's key counts if it moves the runs by this ratio, and by twice their noise. Noise alone
 * does that in under 30% of the turns. */
#define SHIFT 1.02
#define SHIFTS_BY_CHANCE 0.3

enum {
    RUNS_A_VALUE = 4 /* with fewer, the values' own histories would be too short to judge */
};

/* The part of a full design, with every value at every point, that a balanced one has. */
#define NEARLY_FULL 0.75

/* The runs of one value at one point. */
typedef struct {
    uint32_t point, level;
    double runs, mean;
} Cell;

typedef struct {
    double cells, mean, least, most, runs_of_cell;
} Point;

/* One value within one series, and its cells' distances from their points' means. */
typedef struct {
    double cells, runs, compared_cells, compared_runs, least, most;
} Level;

static Cell *fill_cells(const PmDesign *design, const PmGrouping *levels, const PmGrouping *grouping)
{
    Cell *cells = g_new0(Cell, grouping->distinct + 1);
    for (size_t r = 0; r < grouping->count; r++) {
        Cell *cell = &cells[grouping->of[r]];
        *cell = (Cell){design->points->of[r], levels->of[r], cell->runs + 1, cell->mean};
        cell->mean += (design->logs[r] - cell->mean) / cell->runs;
    }
    return cells;
}

static Point *fill_points(const Cell *cells, size_t n_cells, size_t n_points, PmKeyEvidence *evidence)
{
    Point *points = g_new0(Point, n_points + 1);
    for (const Cell *cell = cells; cell < cells + n_cells; cell++) {
        Point *point = &points[cell->point];
        if (point->cells++ == 0)
            *point = (Point){1, 0, cell->mean, cell->mean, cell->runs};
        point->mean += (cell->mean - point->mean) / point->cells;
        point->least = fmin(point->least, cell->mean);
        point->most = fmax(point->most, cell->mean);
        evidence->has_gap |= point->most - point->least > log(GAP);
        evidence->is_balanced &= cell->runs == point->runs_of_cell;
    }
    return points;
}

static Level *fill_levels(const Cell *cells, size_t n_cells, const Point *points, size_t n_levels)
{
    Level *levels = g_new0(Level, n_levels + 1);
    for (const Cell *cell = cells; cell < cells + n_cells; cell++) {
        Level *level = &levels[cell->level];
        level->cells++;
        level->runs += cell->runs;
        if (points[cell->point].cells < 2)
            continue;
        double distance = cell->mean - points[cell->point].mean;
        level->least = level->compared_cells > 0 ? fmin(level->least, distance) : distance;
        level->most = level->compared_cells > 0 ? fmax(level->most, distance) : distance;
        level->compared_cells++;
        level->compared_runs += cell->runs;
    }
    return levels;
}

PmKeyEvidence pm_key_evidence(const PmDesign *design, const PmGrouping *values)
{
    g_autoptr(PmGrouping) by_level = pm_grouping_cross(design->series, values);
    g_autoptr(PmGrouping) by_cell = pm_grouping_cross(design->points, values);
    double n_series = (double)design->series->distinct, n_points = (double)design->points->distinct;
    PmKeyEvidence evidence = {.varies = by_level->distinct > design->series->distinct,
                              .collides = by_cell->distinct > design->points->distinct,
                              .is_balanced = (double)by_cell->distinct >=
                                             NEARLY_FULL * (double)by_level->distinct * n_points / n_series};
    g_autofree Cell *cells = fill_cells(design, by_level, by_cell);
    g_autofree Point *points = fill_points(cells, by_cell->distinct, design->points->distinct, &evidence);
    g_autofree Level *levels = fill_levels(cells, by_cell->distinct, points, by_level->distinct);
    bool one_count = n_points == n_series;
    double compared = 0, affected = 0;
    for (const Level *level = levels; level < levels + by_level->distinct; level++) {
        bool is_apart = level->least > log(EFFECT) / 2 || level->most < -log(EFFECT) / 2;
        evidence.recurring +=
            (one_count ? level->runs : level->cells) > 1 ? level->runs / (double)values->count : 0;
        compared += level->compared_runs;
        affected +=
            is_apart && (one_count ? level->runs : level->compared_cells) > 1 ? level->compared_runs : 0;
    }
    evidence.has_effect = 2 * affected >= compared && compared > 0;
    return evidence;
}

bool pm_key_shifts_history(const PmDesign *design, const PmGrouping *values)
{
    g_autoptr(PmGrouping) cells = pm_grouping_cross(design->points, values);
    /* Each holds one more than the index of the latest run. */
    g_autofree size_t *of_point = g_new0(size_t, design->points->distinct),
                      *of_cell = g_new0(size_t, cells->distinct);
    unsigned turns = 0, shifts = 0;
    for (size_t r = 0; r < cells->count; r++) {
        size_t previous = of_point[design->points->of[r]], own = of_cell[cells->of[r]];
        of_point[design->points->of[r]] = of_cell[cells->of[r]] = r + 1;
        if (!own || own == previous)
            continue;
        turns++;
        shifts += fabs(design->logs[r] - design->logs[previous - 1]) >
                  fmax(log(SHIFT), 2 * fabs(design->logs[r] - design->logs[own - 1]));
    }
    return RUNS_A_VALUE * cells->distinct <= cells->count && 2 * shifts > turns &&
           gsl_cdf_binomial_Q(shifts - 1, SHIFTS_BY_CHANCE, turns) < 0.01;
}

typedef struct {
    uint32_t series;
    const char *value;
    double count, runs, mean;
} CurvePoint;

static int along_curves(const void *a, const void *b)
{
    const CurvePoint *left = a, *right = b;
    return left->series != right->series ? (left->series > right->series) - (left->series < right->series)
                                         : (left->count > right->count) - (left->count < right->count);
}

static CurvePoint *points_along_curves(const PmDesign *design, const char **values)
{
    CurvePoint *points = g_new0(CurvePoint, design->points->distinct);
    for (size_t r = 0; r < design->points->count; r++) {
        CurvePoint *point = &points[design->points->of[r]];
        *point =
            (CurvePoint){design->series->of[r], values[r], design->counts[r], point->runs + 1, point->mean};
        point->mean += (design->logs[r] - point->mean) / point->runs;
    }
    qsort(points, design->points->distinct, sizeof *points, along_curves);
    return points;
}

bool pm_key_tears_curves(const PmDesign *design, const char **values)
{
    g_autofree CurvePoint *points = points_along_curves(design, values);
    for (const CurvePoint *point = points + 1; point < points + design->points->distinct; point++)
        if (point->series == point[-1].series && point->value != point[-1].value &&
            fabs(point->mean - point[-1].mean) > log(BEYOND_SCALING * point->count / point[-1].count))
            return true;
    return false;
}

bool pm_key_breaks_curves(const PmDesign *design, const char **values)
{
    size_t count = design->points->distinct;
    g_autofree CurvePoint *points = points_along_curves(design, values);
    double drift = 0, ideal = 0, least_jump = INFINITY, most_jump = -INFINITY;
    for (const CurvePoint *point = points + 1; point < points + count; point++) {
        double step = point->mean - point[-1].mean;
        if (point->series == point[-1].series && point->value == point[-1].value) {
            drift += step;
            ideal += log(point->count / point[-1].count);
        } else if (point->series == point[-1].series) {
            least_jump = fmin(least_jump, step);
            most_jump = fmax(most_jump, step);
        }
    }
    /* A time falls with the count, and a rate rises. */
    return isfinite(least_jump) && 2 * fabs(drift) > ideal &&
           (drift < 0 ? least_jump : -most_jump) > log(GAP);
}
