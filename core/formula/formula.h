/* Compiles and evaluates a derived metric: a formula over one trial's metrics and `calls`. */
#pragma once

#include "core/formula/formula_text.h"

typedef struct {
    PmMetric metric; /* what the result is called, and what it measures; it has no values */
    PmFormulaText *text;
    size_t n_operands;
    const size_t *operands; /* each a metric's index, or PM_CALLS_OPERAND */
    bool uses_calls;
    size_t main;    /* the metric that gives the calls and, if values do not add up, what an event costs */
    double *inputs; /* a value for each operand */
    void *parser;
} PmFormula;

/* Borrows `typed`, which may also be the name of a built-in formula. Workers may call this at the same time.
 */
PmFormula *pm_formula_new(const PmTrial *trial, const char *typed, GError **error);
void pm_formula_free(PmFormula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmFormula, pm_formula_free)

/* The value for `inputs`. NAN if one of them is, or if any step on the way is undefined. */
double pm_formula_evaluate(PmFormula *formula);
