/* Reads the metadata that a user keeps in a file, for all trials or trial by trial (docs/metadata-files.md).
 */
#pragma once

#include "core/trial/metadata.h"

typedef struct PmMetadataFile PmMetadataFile;

/* "-" is standard input. */
PmMetadataFile *pm_metadata_file_read(const char *path, GError **error);
void pm_metadata_file_free(PmMetadataFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMetadataFile, pm_metadata_file_free)

/* Sets the pairs that the file has for this trial. Warns if it is a table by trial with no row for it. */
void pm_metadata_file_apply(PmMetadataFile *file, const char *trial_name, PmMetadata *metadata);

bool pm_metadata_file_has_row(const PmMetadataFile *file, const char *trial_name);

/* Warns of rows that named none of the trials that the file was applied to. */
void pm_metadata_file_warn_of_unused(const PmMetadataFile *file);
