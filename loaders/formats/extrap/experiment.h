/* An Extra-P experiment in memory: repeated values for each point, call path and metric. The parsers of its
 * text and JSON syntaxes fill it. */
#pragma once

#include "core/base/numbering.h"
#include "loaders/loader.h"

#define PM_EXTRAP_MOST_PARAMETERS 64

typedef struct {
    unsigned count;
    double values[PM_EXTRAP_MOST_PARAMETERS];
} PmExtrapCoordinates;

/* Some values of a series; a file may give it several entries. */
typedef struct {
    uint32_t point, path, metric;
    uint32_t end; /* of its values, which start where those of the entry before it end */
} PmExtrapEntry;

typedef struct {
    GPtrArray *parameters;              /* interned */
    PmNumbering points, paths, metrics; /* a point's key is the values of its coordinates */
    GArray *entries, *values;
} PmExtrap;

PmExtrap *pm_extrap_new(void);
void pm_extrap_free(PmExtrap *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmExtrap, pm_extrap_free)

/* The errors of these do not say where. */
bool pm_extrap_add_parameter(PmExtrap *experiment, const char *name, GError **error);

/* Fails unless a point with so many coordinates has one for each parameter. */
bool pm_extrap_check_coordinates(const PmExtrap *experiment, size_t count, GError **error);

/* These number what they are given. A name is NULL or empty where the file has none. */
uint32_t pm_extrap_point(PmExtrap *experiment, const PmExtrapCoordinates *coordinates);
uint32_t pm_extrap_path(PmExtrap *experiment, const char *name);
uint32_t pm_extrap_metric(PmExtrap *experiment, const char *name);

PmExtrapCoordinates pm_extrap_coordinates(const PmExtrap *experiment, uint32_t point);

/* Makes an entry of the values that were appended since the last. */
void pm_extrap_end_entry(PmExtrap *experiment, uint32_t point, uint32_t path, uint32_t metric);

/* The syntaxes. */
bool pm_extrap_read_text(PmExtrap *experiment, const PmSource *source, GError **error);
bool pm_extrap_read_json(PmExtrap *experiment, const PmSource *source, GError **error);
bool pm_extrap_read_json_lines(PmExtrap *experiment, const PmSource *source, GError **error);
