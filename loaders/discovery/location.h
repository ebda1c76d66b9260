/* Where the files of a trial are, as far as that is known before they are read. */
#pragma once

#include "core/trial/catalog.h"
#include "loaders/formats/log/scan.h"
#include "loaders/io/listing.h"
#include "loaders/loader.h"

typedef struct {
    char *path;
    char *name;   /* the shortest part of the path that tells it from the others */
    char *folder; /* the same for the directory it lies in */
    bool is_directory, in_study;
    const PmLoader *loader; /* NULL for a file whose content is yet to decide */
    PmListing *listing;     /* a directory's, if it is at hand or only some of its files were named */
    GArray *rank_files;     /* of PmRankFile; the path is then their folder, or a pattern with a star */
    PmStream *stream;       /* of a pipe, which cannot be opened again after a look at its start */
    PmLog *log;             /* the runs of an application's log, if it has been read */
    PmCatalogEntry *listed; /* for a trial of a store; it then has no folder or loader */
} PmTrialLocation;
