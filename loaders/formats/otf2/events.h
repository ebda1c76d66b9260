/* Passes the events of an OTF2 trace's locations to their tracks, as they stream by. */
#pragma once

#include "loaders/formats/otf2/definitions.h"
#include "loaders/formats/otf2/wait_states.h"

typedef struct {
    PmOtf2Archive *archive;
    const PmOtf2Definitions *definitions;
    PmWaits *waits;    /* takes the records that its wanted kinds need */
    size_t unbalanced; /* regions that were only entered or only left */
    bool moved_counts; /* a task changed threads while counters were read */
    bool counter_fell;
} PmOtf2Folding;

/* Reads the location of this index. A failure adds nothing to the waits. */
bool pm_otf2_fold_location(PmOtf2Folding *folding, size_t index, PmTrack *track, GError **error);
