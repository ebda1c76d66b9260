/* Tells from the header and the first rows what each column of a matrix holds: an event in some unit, a total
 * of events, or something that is no time. */
#pragma once

#include "core/trial/request.h"
#include "loaders/build/totals.h"
#include "loaders/parse/csv_reader.h"

typedef struct {
    int position;
    char *name;            /* without the unit of an event; "" under an empty header cell */
    double seconds_a_unit; /* 0 for what is no time */
    bool is_property;      /* of the thread, such as its cells or its memory, and so no event */
} PmMatrixColumn;

typedef struct {
    GArray *list;
    PmTimerSample *sample; /* has the same columns, and tells which are totals */
    const char *metric;    /* interned: what the events count if they are no times, and otherwise NULL */
} PmMatrixColumns;

/* All but rank and thread. Call it before the first row is read; it consumes nothing. */
PmMatrixColumns *pm_matrix_columns_find(PmCsvReader *csv, const PmRequest *request, GError **error);
void pm_matrix_columns_free(PmMatrixColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMatrixColumns, pm_matrix_columns_free)

static inline PmMatrixColumn *pm_matrix_column(const PmMatrixColumns *columns, size_t index)
{
    return &g_array_index(columns->list, PmMatrixColumn, index);
}

/* True for the name of a spreadsheet's margin, or of row numbers from pandas or R. */
static inline bool pm_matrix_is_margin(const char *name)
{
    return !*name || g_str_equal(name, "#");
}
