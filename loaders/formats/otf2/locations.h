/* Makes a track of each location of an OTF2 trace. All files of this folder but otf2.c are built only where
 * there is libotf2. */
#pragma once

#include "loaders/trace/trace.h"

/* The PmTraceReader. The library opens the anchor file again. */
bool pm_otf2_read(PmTracePiece *piece, const PmSource *anchor, GError **error);
