/* The files of an OTF2 trace, read through libotf2. Different archives may be read at the same time. */
#pragma once

#include <otf2/otf2.h>

#include "core/trial/metadata.h"

/* The library fixes the parameters of its callbacks. */
#define UNUSED G_GNUC_UNUSED

typedef struct PmOtf2Archive PmOtf2Archive;

/* `anchor` ends in .otf2. What it says of the run goes to `metadata`. */
PmOtf2Archive *pm_otf2_open(const char *anchor, PmMetadata *metadata, GError **error);
void pm_otf2_close(PmOtf2Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmOtf2Archive, pm_otf2_close)

bool pm_otf2_read_definitions(PmOtf2Archive *archive, const OTF2_GlobalDefReaderCallbacks *callbacks,
                              void *data, GError **error);

/* Call this for every location before the first events are read. */
void pm_otf2_select(PmOtf2Archive *archive, OTF2_LocationRef location);

/* Fails if there are fewer events than `declared`. A callback that interrupts leaves its reason in `*cause`.
 */
bool pm_otf2_read_events(PmOtf2Archive *archive, OTF2_LocationRef location, uint64_t declared,
                         const OTF2_EvtReaderCallbacks *callbacks, void *data, const char *const *cause,
                         GError **error);
