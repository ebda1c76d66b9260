/* Which columns of a timing table hold the count and the time. */
#pragma once

#include "core/request.h"
#include "loaders/sheet.h"

typedef struct {
    int count;
    int factor; /* the threads that multiply a count of ranks, or -1 */
    int time;
    double seconds_a_unit;
    int ranks, nodes; /* -1 if the table has none */
} PmTimingColumns;

/* The header's text, or the position from 1 where there is none. "" for a spacer. */
GPtrArray *pm_timing_column_names(const PmSheet *sheet);

/* True if the header has names for a count and a time. */
bool pm_timing_header_is_evident(const GPtrArray *names);

/* Goes by the request, then the names, then the cells of `first_row`. If the choice is not evident, the
 * error names the candidates and the option that chooses. */
bool pm_timing_choose_columns(const PmSheet *sheet, const GPtrArray *names, const PmRecord *first_row,
                              const PmRequest *request, PmTimingColumns *columns, GError **error);
