/* Looks in the metadata of a scaling study for runs that are compared or averaged but are not alike. */
#pragma once

#include "stats/study/key_kinds.h"
#include "stats/study/series.h"

/* The texts are NULL where there is nothing to say. */
typedef struct {
    GPtrArray *keys;             /* the settings in which repeats differ */
    char *differences, *options; /* those with their values, and the --series that part them */
    char *growth;                /* says which problem size changes with the count */
} PmMixedSettings;

PmMixedSettings pm_mixed_settings(const GPtrArray *all_series, const char *by);
void pm_mixed_settings_clear(PmMixedSettings *mixed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmMixedSettings, pm_mixed_settings_clear)

/* Warns if repeats differ in a setting, and names the --series that parts them. Under strong scaling, also
 * warns if a problem size changes with the count. `by` may be NULL. */
void pm_warn_of_mixed_settings(const GPtrArray *all_series, const char *by, bool weak);
