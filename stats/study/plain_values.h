/* Takes out of a key's value what changes with the count anyway, so that what is left can be compared. The
 * results are interned. */
#pragma once

#include "stats/study/runs.h"

typedef const char *(*PmSimplifier)(const char *text, const PmRunSummary *run);

/* The text with # for each number that is the run's count, ranks or threads: app_16 and "-n 16". */
const char *pm_without_counts(const char *text, const PmRunSummary *run);

/* The same for the name of the program in a path or a command line. */
const char *pm_program_in(const char *text, const PmRunSummary *run);

const char *pm_without_digits(const char *text, const PmRunSummary *run);
