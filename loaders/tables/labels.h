/* Finds counts inside text: in headings such as "8 threads", in labels such as "BM_Blur/threads:4" or
 * "sim -t 4", and in the names of files and folders. */
#pragma once

#include "loaders/tables/grid.h"

/* All is interned. */
typedef struct {
    const char *noun;  /* what is counted; NULL if the text does not say */
    const char *count; /* NULL if there is none */
    const char *rest;  /* the text without the two */
} PmLabel;

/* The first count that has a noun, or with `allows_bare` a text that is just a whole number. */
PmLabel pm_label_with_count(const char *text, bool allows_bare);

/* The same for the number at `digits`, which is a place in the text. */
PmLabel pm_label_at(const char *text, const char *digits);

/* Moves the counts from a column of labels into columns of their own. Where no noun stands beside them, it
 * takes the one number that varies among commands. */
void pm_grid_take_counts_from_labels(PmGrid *grid, const char *by);

/* Adds a column for each count that the file's name, or that of a folder above it, gives with a noun. */
void pm_grid_take_counts_from_path(PmGrid *grid);
