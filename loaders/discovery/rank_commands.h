/* Tells from the commands in their headers which files can be the ranks of one run. */
#pragma once

#include "loaders/loader.h"

/* `files` are PmRankFile in the order of their numbers. Returns a label for each, counted from 0 as commands
 * are met, and sets how many labels there are. A number whose files name no command goes with the first
 * command. */
unsigned *pm_label_by_command(const GArray *files, const PmLoader *loader, unsigned *count);
