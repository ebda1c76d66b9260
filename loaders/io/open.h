/* Opens a path as a stream, whether it names a file, standard input or a member of a tar file. */
#pragma once

#include "loaders/io/stream.h"

/* "-" is standard input. The path may lead into a mounted archive. */
PmStream *pm_stream_open(const char *path, GError **error);

/* The same for a probe: a large member of an archive ends after its start. */
PmStream *pm_stream_open_start(const char *path, GError **error);
