/* Short labels for the events and threads of a table, for axes and legends. */
#pragma once

#include "core/table/table.h"

/* pm_short_cells at PM_NAME_WIDTH, for a column or for the headers of the columns from `first` on. */
GStrv pm_short_events(const PmTable *table, const char *column);
GStrv pm_short_columns(const PmTable *table, size_t first);

/* Whether the column thread is anything but 0, so that a rank does not name a row. */
bool pm_is_threaded(const PmTable *table);

/* "7", or "7,1" if `threaded`. Interned. */
const char *pm_thread_label(const PmTable *table, size_t row, bool threaded);

/* For an axis of those, on which `shown` of `total` have room. Interned. */
const char *pm_thread_axis_label(bool threaded, size_t shown, size_t total);
