/* Takes user names and home paths out of what a report shows. It changes only text, after the analyses, so no
 * number depends on it. Different users stay different, so that their series do too. */
#pragma once

#include "core/table/table.h"
#include "core/trial/trial.h"

typedef struct PmPrivacy PmPrivacy;

/* Under --show-secrets it hides nothing. */
PmPrivacy *pm_privacy_new(void);
void pm_privacy_free(PmPrivacy *privacy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPrivacy, pm_privacy_free)

/* Learns the users that a trial names, in its metadata and in home paths. Comes before any hiding. */
void pm_privacy_learn(PmPrivacy *privacy, const PmTrial *trial);

/* The results are interned. A command is a line for a shell, and still works if it has only the user's own
 * name and home. */
const char *pm_private_text(PmPrivacy *privacy, const char *text);
const char *pm_private_command(PmPrivacy *privacy, const char *command);

/* Changes the table in place, and the data of its plot. */
void pm_make_table_private(PmPrivacy *privacy, PmTable *table);
