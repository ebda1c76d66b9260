/* Tells from the name of a metric or a column what it measures: its quantity, its unit, and whether more is
 * better. */
#pragma once

#include <stdbool.h>

typedef enum {
    PM_QUANTITY_UNKNOWN,
    PM_QUANTITY_TIME,
    PM_QUANTITY_COUNT,
    PM_QUANTITY_BYTES,
    PM_QUANTITY_ENERGY,
    PM_QUANTITY_RATE,      /* work per time: ns/day, GFLOP/s */
    PM_QUANTITY_UNIT_COST, /* time or the like per work: s/step, hours/ns */
    PM_QUANTITY_RATIO,     /* worked out from other values: a speedup, a spread, a share */
} PmQuantity;

typedef enum {
    PM_NO_DIRECTION,
    PM_LOWER_IS_BETTER,
    PM_HIGHER_IS_BETTER,
} PmDirection;

/* What a value refers to, which decides what ideal scaling makes of it. */
typedef enum {
    PM_OF_PROBLEM,    /* the whole problem or a step of it, as a time and ns/day do */
    PM_OF_PIECE,      /* a cell or an operation, so that the size of the problem does not matter */
    PM_OF_WORKER,     /* the same on one core or GPU, so that their number does not matter either */
    PM_OF_ALLOCATION, /* what all workers together spend on the problem: core hours, energy, ns/day per node
                       */
} PmBasis;

static inline bool pm_basis_is_per_worker(PmBasis basis)
{
    return basis == PM_OF_WORKER || basis == PM_OF_ALLOCATION;
}

typedef struct {
    PmQuantity quantity;
    const char *unit; /* interned; "" if the name gives none, and for a time */
    PmDirection direction;
    PmBasis basis;
} PmMeasure;

PmMeasure pm_measure_of(const char *name);

/* How surely a column is the run time. */
typedef enum {
    PM_NO_TIME,
    PM_PART_OF_TIME,  /* "time_io", "min_s", "fast_ms" */
    PM_LIMIT_OR_TIME, /* "Walltime" is the job's limit where "Elapsed" stands beside it */
    PM_RUN_TIME,
} PmTimeRank;

PmTimeRank pm_time_rank(const char *name);

/* True for a rate or a cost per unit of work, which can stand in for the run time. */
static inline bool pm_measures_speed(PmQuantity quantity)
{
    return quantity == PM_QUANTITY_RATE || quantity == PM_QUANTITY_UNIT_COST;
}
