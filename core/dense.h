/* From a view's sparse rows to the dense matrix that analyses work on. */
#pragma once

#include "core/matrix.h"
#include "core/view.h"

/* The selected value of the view's events, which must have been loaded by thread.
 *
 * The trial's rows are released as they are copied, so that the two are never whole at the same time.
 * The view's summaries and times stay valid.
 */
PmMatrix *pm_view_take_matrix(PmView *view, GError **error);
