/* Extra-P's way to record a run's parameters: in the name of its folder, as in lulesh.p27.size30.r1. */
#pragma once

#include "core/trial/metadata.h"

/* Adds those of the folder that the file lies in: here p, size and repetition. A name of another shape adds
 * nothing. */
void pm_add_folder_parameters(PmMetadata *metadata, const char *file);
