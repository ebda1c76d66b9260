/* Finds the tables in a block: their titles, their headers of one or more rows, and their rows. */
#pragma once

#include "loaders/formats/tables/block.h"

/* A part of a block. The ends are not in it. */
typedef struct {
    const PmBlock *block;
    size_t top, bottom, left, right;
} PmArea;

static inline PmArea pm_block_area(const PmBlock *block)
{
    return (PmArea){block, 0, block->rows->len, 0, block->width};
}

/* Gives the outline the tables that stand below each other in the area, and the text between them.
 * `may_continue` is as for pm_outline_add. */
void pm_area_add_tables(PmArea area, bool may_continue);

/* What a row holds. A cell that spans others counts once. */
typedef struct {
    size_t filled, numbers;
    size_t first; /* the column of the first that is filled */
} PmRowContent;

PmRowContent pm_area_content(PmArea area, size_t row);
