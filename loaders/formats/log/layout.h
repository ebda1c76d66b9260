/* Counts the ranks and cores of a coupled model, whose components may share ranks or run side by side. No
 * formula can do that, so a description's section [layout] calls on this. */
#pragma once

#include "loaders/formats/log/run.h"

/* A component runs on the ranks first + i * stride. `threads_by_rank` holds guint16 and grows with zeros; it
 * keeps the most threads that any component has on each rank. Sets the run's ranks and cores. */
void pm_log_add_component(GArray *threads_by_rank, const GMatchInfo *match, PmLogRun *run);
