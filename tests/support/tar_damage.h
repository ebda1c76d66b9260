/* Loads damaged copies of a file in this process, where the sanitizers watch. */
#pragma once

#include "core/trial/trial.h"

PmTrial *load_whole_trial(const char *input, GError **error);

/* With a byte changed, the file loads or is refused as bad input. */
void expect_flips_survived(const char *file);

/* Cut to many lengths, the file is refused, or the exclusive times of all its threads still add up to
 * `seconds`. */
void expect_cuts_noticed(const char *file, double seconds);
