/* TAU overwrites its files one by one, so a run in the folder of a larger one leaves the rest of that in
 * place. The times in the files' metadata tell them apart. */
#pragma once

#include "core/trial/request.h"
#include "loaders/formats/tau/folder.h"

/* Takes the files of an earlier run out of the folders of a trial's metrics, with a warning. The first folder
 * decides. Fails if the files are of two runs and it is not clear which is meant. A trial of one run costs at
 * most three files' reading. */
bool pm_tau_drop_leftovers(const GPtrArray *folders, const PmRequest *request, GError **error);
