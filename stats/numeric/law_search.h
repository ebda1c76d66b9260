/* Finds the laws of two or three parameters that are worth fitting. */
#pragma once

#include "stats/numeric/law_fit.h"

/* Returns a few hundred PmLaw: sums of up to three terms, with a constant and without. There are up to 10^17
 * such sums, so this is a beam search that adds and replaces one term at a time. The points may lie
 * anywhere; they need not fill a grid. */
GArray *pm_search_laws(const PmMeasurements *measured);
