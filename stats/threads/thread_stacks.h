/* The table behind a stacked bar for each thread: its largest events and the rest. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/table/table.h"
#include "core/view/view.h"

/* `rank,thread`, the `most` largest events of the view's matrix, and `other`. That is the rest of the
 * thread's time, or of the matrix's row where the user chose events by name. Fails if the values do not add
 * up. */
PmTable *pm_thread_stacks_table(const PmView *view, const PmMatrix *matrix, size_t most, GError **error);
