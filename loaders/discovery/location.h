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
    const PmLoader *loader;  /* NULL for a file whose content is yet to decide */
    PmFormatVerdict verdict; /* on a file's content; see pm_location_format */
    PmListing *listing;      /* a directory's, if it is at hand or only some of its files were named */
    GArray *rank_files;      /* of PmRankFile; the path is then their folder, or a pattern with a star */
    PmStream *stream;        /* of a pipe, which cannot be opened again after a look at its start */
    PmLog *log;              /* the runs of an application's log, if it has been read */
    PmCatalogEntry *listed;  /* for a trial of a store; it then has no folder or loader */
} PmTrialLocation;

/* The file's format if it matches at least so well, or NULL. Only the first call looks at the stream. */
static inline const PmLoader *pm_location_format(PmTrialLocation *location, PmStream *stream, PmMatch least)
{
    if (!location->verdict.is_reached)
        location->verdict = pm_probe_file(location->path, stream);
    return pm_verdict_loader(location->verdict, least);
}
