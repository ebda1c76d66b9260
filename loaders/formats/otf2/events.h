/* Folds the events of an OTF2 trace's locations into a call tree, as they stream by. */
#pragma once

#include "loaders/build/call_tree.h"
#include "loaders/formats/otf2/definitions.h"
#include "loaders/formats/otf2/wait_states.h"

typedef struct {
    PmOtf2Archive *archive;
    const PmOtf2Definitions *definitions;
    PmCallTree *tree;
    PmWaits *waits;    /* takes the records that its wanted kinds need */
    size_t unbalanced; /* regions that were only entered or only left */
    bool moved_counts; /* a task changed threads while counters were read */
    bool counter_fell;
} PmOtf2Folding;

/* Reads the location of this index. `nodes` has a set for each metric, and gets exclusive values: in the
 * first the ticks and the calls, and at a member's `metric` its counts. A failure adds nothing to the waits.
 */
bool pm_otf2_fold_location(PmOtf2Folding *folding, size_t index, PmCellSet *nodes, GError **error);
