/* Writes small synthetic .ppk files, without the gzip around them. */
#pragma once

#include <glib.h>

/* Packs the values as `layout` says: i an int, d a double, s a string; spaces are for the eye. */
void pack(GString *bytes, const char *layout, ...);

/* The magic, the versions and, unless it is NULL, the header block. */
GString *pack_start(int version, int oldest_reader, const GString *header);

/* Version 2, with metadata, groups, a user event, and the metrics PAPI_FP_INS and TIME.
 * Rank 1 is stored first and spends 3 s in main; rank 0 spends 1 s there and `send_seconds` in MPI_Send(). */
GString *pack_two_ranks(double send_seconds);
