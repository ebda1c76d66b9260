/* Blocks of memory that can move into nameless temporary files, for data that is written once and needed only
 * later. A block keeps its address, and stays in memory if $TMPDIR has no room. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void *pm_spillable_new(size_t bytes);
void pm_spillable_free(void *block, size_t bytes);

/* True if the block has moved. Reading it brings its pages back, and so would writing. */
bool pm_spill(void *block, size_t bytes);

/* For a block that has moved and was only read since: lets those pages go again. */
void pm_spill_again(void *block, size_t bytes);
