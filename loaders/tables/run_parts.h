/* Joins the rows that are parts of one run: a row for each rank, or for each phase. */
#pragma once

#include "core/base/grouping.h"
#include "core/trial/metadata.h"
#include "core/trial/metric.h"
#include "core/trial/request.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/tables/measure_unit.h"

typedef struct {
    const char *name; /* interned */
    double seconds;
} PmPhase;

/* A row that has been read. */
typedef struct {
    size_t line;
    double count, value;
    PmMetadata *metadata;
    GArray *phases; /* of PmPhase; NULL if it has none */
    PmMeasureColumn measure;
} PmTableRun;

void pm_table_run_free(PmTableRun *run);

/* Finds which rows belong to one run, given the part that each row is. It borrows `parts`. */
typedef struct {
    const PmGrouping *parts;
    PmGrouping *settings, *runs;
} PmRunFinder;

PmRunFinder *pm_run_finder_new(const PmGrouping *parts, const PmGrouping *settings);
void pm_run_finder_free(PmRunFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmRunFinder, pm_run_finder_free)

/* Offers a column. Returns whether it describes whole runs, as a rank's own host or load does not. */
bool pm_run_finder_try(PmRunFinder *finder, const PmGrouping *values, PmKeyKind kind);

void pm_join_parts_of_runs(GPtrArray *runs, const PmMetric *metric, const PmRequest *request);
