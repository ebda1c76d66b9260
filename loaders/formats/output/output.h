/* The output of a program that perfmine has no description of, with any report of `time` or `perf stat`. */
#pragma once

#include "loaders/loader.h"

/* It reads all the outputs of a study at once, as the `rank_files` of its source, since only all together
 * show which time is meant and which number is the count. */
extern const PmLoader pm_loader_output;
