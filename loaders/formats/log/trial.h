/* Makes a trial of a log's run: one with statistics over ranks if it has timers, or else only a run time. */
#pragma once

#include "loaders/formats/log/run.h"
#include "loaders/loader.h"

bool pm_log_add_trial(const PmLogRun *run, const PmSource *source, const PmRequest *request,
                      GPtrArray *trials, GError **error);
