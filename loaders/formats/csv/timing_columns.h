/* Chooses the columns of a timing table that hold the count and the time. */
#pragma once

#include "core/trial/request.h"
#include "loaders/parse/csv_reader.h"

/* Each is -1 if the table has none. */
typedef struct {
    int count;
    int factor; /* the threads that multiply a count of ranks */
    int time;
    double seconds_a_unit; /* 0 if the time's name gives no unit */
    int ranks, nodes;
} PmTimingColumns;

/* The header's text, or the position from 1 where there is none. */
GPtrArray *pm_timing_column_names(const PmCsvReader *csv);

/* Goes by the request, then the names, then the cells of the current row. If the choice is not evident,
 * the error names the candidates and the option that chooses. */
bool pm_timing_choose_columns(const PmCsvReader *csv, const GPtrArray *names, const PmRequest *request,
                              PmTimingColumns *columns, GError **error);

bool pm_timing_is_hyperfine(const PmCsvReader *csv);

/* Goes by the header or, without one, by the current row. */
bool pm_timing_is_sacct(const PmCsvReader *csv);
