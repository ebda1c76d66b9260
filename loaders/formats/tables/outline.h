/* Collects the tables of a document or a sheet, and gives each a title and remarks from the text around it.
 * A source tells it headings, prose and tables in the order in which they stand. */
#pragma once

#include "core/trial/request.h"
#include "loaders/tables/grid.h"

#define PM_HEADING_LEVELS 8

typedef struct {
    const char *path;
    const PmRequest *request; /* NULL for a probe, which makes no remarks to the user */
    GPtrArray *grids;
    GError *fault;       /* the first; a source stops once there is one */
    bool has_neighbours; /* some tables stand side by side */
    size_t cells;        /* that its blocks have held */

    const char *headings[PM_HEADING_LEVELS];
    GString *label;      /* the latest line of prose, if it may name a table */
    bool has_caption;    /* the label is one, and prose does not replace it */
    GString *prose;      /* since the last heading or table */
    const char *general; /* a sentence such as "All times are in ms" */
    PmGrid *latest;      /* under the current heading */
} PmOutline;

PmOutline *pm_outline_new(const char *path, const PmRequest *request);
void pm_outline_free(PmOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmOutline, pm_outline_free)

/* Level 0 is the outermost. */
void pm_outline_heading(PmOutline *outline, size_t level, const char *text);
void pm_outline_prose(PmOutline *outline, const char *line);

/* Of the next table. */
void pm_outline_caption(PmOutline *outline, const char *text);

/* Takes the grid over. One that `may_continue` adds its rows to the table before, if that has the same header
 * and its title cannot change what the numbers mean. */
void pm_outline_add(PmOutline *outline, PmGrid *grid, bool may_continue);

/* Moves the grids to `grids`, or fails with the fault. */
bool pm_outline_finish(PmOutline *outline, GPtrArray *grids, GError **error);

/* Where a source is to report an error. */
static inline GError **pm_outline_fault(PmOutline *outline)
{
    return outline->fault ? NULL : &outline->fault;
}
