/* Change-point detection: splits a series of measurements into segments of constant level, by their
 * logarithms. docs/methods/changes.md gives the method and its measured error rates. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The noise cannot be told from fewer values. */
#define PM_FEWEST_FOR_CHANGE_POINTS 3

typedef struct {
    double tests;         /* how many series share the allowance for false alarms */
    double least_change;  /* a fraction; levels that are closer are one */
    size_t least_last;    /* how many values the last level needs */
    const bool *known;    /* for each position, whether a change is known to start there; may be NULL */
    const double *errors; /* each value's standard error as a fraction of it, or 0; may be NULL */
    bool higher_is_better;
} PmChangePointSearch;

typedef struct {
    size_t first, count;
    double mean;    /* without its isolated values */
    double p_value; /* of the change to it, allowing for all positions and tests; NAN for the first level */
    bool gradual;   /* a slope explains that change better than a step */
} PmSegment;

/* Returns the levels in order, at least one, as PmSegment. The values are finite, and 0 stands for absent.
 * `isolated` receives, for each value, whether it was set aside as belonging to no level.
 * Takes O(count log count) time. */
GArray *pm_find_change_points(const double *values, size_t count, const PmChangePointSearch *search,
                              bool *isolated);
