/* An Extra-P experiment in memory: repeated values for each point, call path and metric. The parsers of its
 * text and JSON syntaxes fill it. */
#pragma once

#include "loaders/loader.h"

typedef struct {
    const char *path, *metric; /* interned */
    GArray *values;
} PmExtrapSeries;

typedef struct {
    char *name; /* p8.size30 */
    GArray *coordinates;
    GPtrArray *series;
    GHashTable *known; /* those, by path and metric */
} PmExtrapPoint;

typedef struct {
    GPtrArray *parameters; /* interned */
    GPtrArray *points;     /* as they are met */
    GHashTable *by_name;
} PmExtrap;

PmExtrap *pm_extrap_new(void);
void pm_extrap_free(PmExtrap *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmExtrap, pm_extrap_free)

/* The errors of these do not say where. */
bool pm_extrap_add_parameter(PmExtrap *experiment, const char *name, GError **error);

/* Made on first use. There must be a coordinate for each parameter. */
PmExtrapPoint *pm_extrap_point(PmExtrap *experiment, const GArray *coordinates, GError **error);

/* Made on first use. `path` and `metric` are NULL or empty where the file names none. */
PmExtrapSeries *pm_extrap_series(PmExtrapPoint *point, const char *path, const char *metric);

/* The syntaxes. */
bool pm_extrap_read_text(PmExtrap *experiment, const PmSource *source, GError **error);
bool pm_extrap_read_json(PmExtrap *experiment, const PmSource *source, GError **error);
bool pm_extrap_read_json_lines(PmExtrap *experiment, const PmSource *source, GError **error);
