/* Gives a loaded trial other events, each a weighted sum of the old ones, in every metric. */
#pragma once

#include "core/rewrite/nesting.h"

typedef struct {
    PmTrial *trial;
    PmEvents *events; /* the new ones */
    GArray *terms;
} PmRemap;

/* Only events of these kinds are kept. */
PmRemap *pm_remap_new(PmTrial *trial, unsigned kinds);
void pm_remap_free(PmRemap *remap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmRemap, pm_remap_free)

/* The number of the new event with this name, made like the old event `model` if it is not there yet, and
 * else joined with that. PM_NO_EVENT if its kind is not kept, which the functions below then ignore. */
uint32_t pm_remap_event(PmRemap *remap, const char *name, uint32_t model);

/* Adds the old event's inclusive value times `inclusive`, and its other values times `others`. */
void pm_remap_add(PmRemap *remap, uint32_t from, uint32_t to, double inclusive, double others);

/* Both steps, for an event that is added whole. */
uint32_t pm_remap_copy(PmRemap *remap, uint32_t from, const char *name);

/* Adds a path's values to its routine, and to that routine's part below MPI if the path lies there.
 * `recursion` is where its calls run with respect to the routine's other calls. */
void pm_remap_add_path(PmRemap *remap, const PmNestedPath *path, PmWhere recursion);

/* The inclusive values of this new event will be NAN. */
void pm_remap_forget_inclusive(PmRemap *remap, uint32_t to);

/* Replaces the trial's events and values. */
void pm_remap_apply(PmRemap *remap);
