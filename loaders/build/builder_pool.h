/* Under MPI, joins the parts of a trial that the processes have read. */
#pragma once

#include "loaders/build/trial_builder.h"

/* `whole` is alike on all processes and has no threads; `part` is a part of it, or NULL if reading failed.
 * All then have the same metrics and call tree, and each keeps its own threads. Returns false, and changes
 * nothing, unless every part is there and they hold ascending ranks. */
bool pm_builder_pool(PmTrialBuilder *whole, PmTrialBuilder *part);
