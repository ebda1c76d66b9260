/* What the titles of a table and of its sections say about its cells. */
#pragma once

#include "loaders/tables/labels.h"

typedef enum {
    PM_ABOUT_NOTHING,
    PM_ABOUT_TIME,
    PM_ABOUT_UNIT,  /* it only mentions a unit of time */
    PM_ABOUT_SPEED, /* a rate, or a cost per unit of work */
    PM_ABOUT_OTHER, /* speedups, efficiencies or memory */
} PmSubject;

/* By the innermost part of the title that has one. For a speed, `name` receives a name for it; it may be
 * NULL. */
PmSubject pm_grid_subject(const PmGrid *grid, const char **name);

/* As pm_label_with_count, and also in "with two CPUs" or "serial run". `title` may be NULL. */
PmLabel pm_title_with_count(const char *title);

/* Where sections such as "2 nodes" and "4 nodes" divide the rows, their counts become a column. */
void pm_grid_take_counts_from_sections(PmGrid *grid);
