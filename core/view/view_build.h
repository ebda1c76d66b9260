/* Makes the view of a trial: finds its metric or formula, applies the selection, and works out the
 * statistics. */
#pragma once

#include "core/view/view.h"

/* The view borrows the trial. It holds every event that the patterns keep; see pm_view_limit. */
PmView *pm_view_new(PmTrial *trial, PmSelection *selection, GError **error);
void pm_view_free(PmView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmView, pm_view_free)
