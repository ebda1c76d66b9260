/* Turns a view's sparse rows into the dense matrix of threads by events that the analyses work on. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/view/view.h"

/* The selected value of the view's events, which must have been loaded by thread.
 *
 * The trial's rows are released as they are copied, so that the two are never whole at the same time.
 * The view's summaries and times stay valid.
 * Events that a formula leaves undefined on some thread are dropped from the view, with a warning.
 */
PmMatrix *pm_view_take_matrix(PmView *view, GError **error);

/* The same, but it keeps those events, with NAN in the gaps. */
PmMatrix *pm_view_take_matrix_with_gaps(PmView *view, GError **error);
