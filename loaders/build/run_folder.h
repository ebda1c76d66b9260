/* Reads a run's parameters from the name of its folder, by Extra-P's convention: lulesh.p27.size30.r1. */
#pragma once

#include "core/trial/metadata.h"

/* Adds those of the folder that the file lies in: here p, size and repetition. A name of another shape adds
 * nothing. */
void pm_add_folder_parameters(PmMetadata *metadata, const char *file);
