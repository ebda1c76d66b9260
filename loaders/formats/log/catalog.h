/* The descriptions of logs that are in use: the user's, and those built in from descriptions/. */
#pragma once

#include "loaders/formats/log/description.h"

/* The files' texts, which CMake embeds. Ends with NULL. */
extern const char *const pm_log_builtin_texts[];

/* Of PmLogDescription, the user's first. */
const GPtrArray *pm_log_descriptions(void);

/* In any letter case; or NULL. */
PmLogDescription *pm_log_description_named(const char *name);

/* What the description of this name advises where a timer is uneven, or else scales badly; or NULL. */
const char *pm_log_advice(const char *name, const char *timer, bool on_imbalance);

/* Parses a description with every check, and tries it on its own sample. */
PmLogDescription *pm_log_description_check(const char *text, const char *path, GError **error);

/* The rest are for the start of a command, before any log is read. */

/* Adds the files *.ini of the user's configuration directory, and then `paths`, which may be NULL. Each
 * replaces an earlier description of its name. */
bool pm_log_add_descriptions(const GPtrArray *paths, GError **error);

/* Leaves only the description of this name in use, if there is one. */
void pm_log_use_only(const char *name);
