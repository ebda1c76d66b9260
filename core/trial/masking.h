/* Masks the secrets of a trial's metadata (core/base/secrets.h). */
#pragma once

#include "core/trial/trial.h"

/* Masks the pairs of the trial and of its threads, and returns true if that changed any. Unless the user
 * shows secrets, a note names their keys. */
bool pm_trial_mask_secrets(PmTrial *trial);

/* Masks the trials of one input in turn: their names and, as the request says, their metadata. Names, and the
 * values of the request's series keys, that differ only in a secret get a number, so they stay distinct. */
typedef struct PmMasker PmMasker;

PmMasker *pm_masker_new(const PmRequest *request);
void pm_masker_free(PmMasker *masker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMasker, pm_masker_free)

/* Does nothing if the user shows secrets. */
void pm_masker_apply(PmMasker *masker, PmTrial *trial);
