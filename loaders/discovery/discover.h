/* Searches the paths of a command line for trials: files, folders, tar files and stores. */
#pragma once

#include "loaders/discovery/location.h"

/* Returns PmTrialLocation pointers in the order of `inputs`, and within a study in natural order.
 * `forced` is the format of --from, or NULL, and `one_run` is --one-run. `lister` is asked first about each
 * input. There are no locations only if the inputs are empty stores. */
GPtrArray *pm_discover(const GPtrArray *inputs, const PmLoader *forced, bool one_run, PmLister lister,
                       GError **error);
