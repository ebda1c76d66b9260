/* The binary file that Kokkos's simple kernel timer writes for each process. No pattern can read it, so it is
 * put into the words of kp_reader, which descriptions/kokkos.ini describes. */
#pragma once

#include "loaders/io/stream.h"

/* The file has no magic number, but the two lengths of its first record must agree. */
bool pm_is_kokkos_data(PmStream *stream);

/* Consumes the stream. The text of a file that is cut off lacks its summary. */
char *pm_kokkos_data_as_text(PmStream *stream);
