/* The outputs of a study, with the files of each run joined. */
#pragma once

#include "loaders/formats/output/file_name.h"
#include "loaders/formats/output/scan.h"
#include "loaders/loader.h"

/* All text is interned. */
typedef struct {
    const char *path, *trial_name, *folder;
    PmOutputName name;
    GPtrArray *runs;
    bool is_joined; /* its runs have gone into those of another file */
} PmOutputFile;

/* Returns an array of PmOutputFile, in the order of the source. */
GPtrArray *pm_output_files_read(const PmSource *source, const PmRequest *request, GError **error);
