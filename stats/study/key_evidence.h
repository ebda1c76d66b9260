/* Measures how a key's values behave among the runs of a study, which tells a setting from a result. */
#pragma once

#include <stdbool.h>

#include "core/base/grouping.h"

/* The runs as they are grouped so far. A point is a series at one count. */
typedef struct {
    PmGrouping *series, *points;
    double *logs;   /* of each run's value */
    double *counts; /* by run */
} PmDesign;

typedef struct {
    bool varies;      /* within some series */
    bool collides;    /* within some point, whose runs would be averaged */
    double recurring; /* the part of the runs whose value is met at several counts or, with one count, in
                         several runs */
    bool is_balanced; /* each value has as many runs at a point as the others, at most points */
    bool has_effect;  /* most values make the runs slower, or faster, at every point where they meet others */
    bool has_gap;     /* at some point, the runs of one value take far longer than those of another */
} PmKeyEvidence;

/* Takes linear time. */
PmKeyEvidence pm_key_evidence(const PmDesign *design, const PmGrouping *values);

/* For the runs of a history, in order: true if a few values take turns, and a run is like the last one with
 * its own value rather than like the one just before it. */
bool pm_key_shifts_history(const PmDesign *design, const PmGrouping *values);

/* For a key with one value at each point, as interned texts by run: true if the runs gain with the count
 * while it stays the same, and fall far back wherever it changes, as they do when a larger problem takes
 * over. */
bool pm_key_breaks_curves(const PmDesign *design, const char **values);

/* For such a key too: true if, where it changes, the result moves far more than the count could explain. */
bool pm_key_tears_curves(const PmDesign *design, const char **values);
