/* Output files that appear together and whole, or not at all. Each is written under a temporary name
 * beside its target, and renamed at the end. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"

typedef struct PmAtomicOutput PmAtomicOutput;

/* `inputs` are paths that no output may replace. One set exists at a time. */
PmAtomicOutput *pm_atomic_output_new(const GPtrArray *inputs);

/* Removes whatever was not committed. */
void pm_atomic_output_free(PmAtomicOutput *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmAtomicOutput, pm_atomic_output_free)

/* The set closes the stream. */
FILE *pm_atomic_output_open(PmAtomicOutput *outputs, const char *path, GError **error);

/* Closes the stream that was opened last, and fails if any write to it did. */
bool pm_atomic_output_close(PmAtomicOutput *outputs, GError **error);

bool pm_atomic_output_write(PmAtomicOutput *outputs, const char *path, const char *bytes, size_t length,
                            GError **error);

/* Where to write a file that the user did not name: `path`, unless a file of the user's would be lost. */
char *pm_atomic_output_place(const PmAtomicOutput *outputs, const char *path);

/* Records the files written so far, which all lie in `directory`, as ones that a later run may replace. */
bool pm_atomic_output_list(PmAtomicOutput *outputs, const char *directory, GError **error);

/* Returns a hidden folder to write in, whose content becomes that of `path`, which must be new or empty. */
const char *pm_atomic_output_open_folder(PmAtomicOutput *outputs, const char *path, GError **error);

bool pm_atomic_output_commit(PmAtomicOutput *outputs, GError **error);
