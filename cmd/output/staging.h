/* Output files that appear together and whole, or not at all. Each is written under a temporary name
 * beside its target, and renamed at the end. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"

typedef struct PmStaging PmStaging;

/* `inputs` are paths that no output may replace. One staging exists at a time. */
PmStaging *pm_staging_new(const GPtrArray *inputs);

/* Removes whatever was not committed. */
void pm_staging_free(PmStaging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStaging, pm_staging_free)

/* The staging closes the stream. */
FILE *pm_staging_open(PmStaging *staging, const char *path, GError **error);

/* Closes the stream that was opened last, and fails if any write to it did. */
bool pm_staging_close(PmStaging *staging, GError **error);

bool pm_staging_write(PmStaging *staging, const char *path, const char *bytes, size_t length, GError **error);

/* Returns a hidden folder to write in, whose content becomes that of `path`, which must be new or empty. */
const char *pm_staging_open_folder(PmStaging *staging, const char *path, GError **error);

bool pm_staging_commit(PmStaging *staging, GError **error);
