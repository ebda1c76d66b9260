/* The view of a formula. Each operand gets a view of its own, and the formula comes last: a value over
 * several threads or events is worked out from the operands' means there, never from other results. */
#pragma once

#include "core/formula/formula.h"
#include "core/view/event_map.h"
#include "core/view/view.h"

struct PmDerivation {
    PmFormula *formula;
    GPtrArray *parts;     /* the views of the metrics involved, the main one first */
    size_t *part_of;      /* for each operand */
    double *thread_calls; /* like thread_times, if the formula uses calls */
    PmValues *values;
};

/* Takes the formula. */
PmDerivation *pm_derivation_new(PmFormula *formula);
void pm_derivation_free(PmDerivation *derivation);

/* Fills a view that has a derivation. */
void pm_derive_view(PmView *view, const PmEventMap *map);

/* The formula over groups of threads, or with `of_others` over all threads outside each group.
 * `labels` gives every thread of the trial a group below n_groups. Returns a row for each group: the selected
 * value of the view's events, and then that of the whole thread. */
double *pm_derive_groups(const PmView *view, const uint32_t *labels, size_t n_groups, bool of_others);
