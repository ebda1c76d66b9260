/* A block is rows of cells as they lie on a page or a sheet, some of which span others. It does not say where
 * its tables and their headers are; block_tables.h finds that out. */
#pragma once

#include "loaders/formats/tables/outline.h"

typedef struct {
    size_t line;
    bool follows_gap; /* an empty row stands above it */
    GPtrArray *cells; /* interned; NULL where there is none */
} PmBlockRow;

typedef struct {
    PmOutline *outline;
    GArray *rows;
    size_t width;
    size_t header_rows; /* as the markup says; 0 if it does not */
    char separator;     /* of the text that it came from, which bears on the decimal mark; 0 for a workbook */
    GArray *hanging;    /* by column, the rows that a cell from above is yet to cover */
} PmBlock;

/* Stands in the cells that one to their left spans. */
extern const char pm_spanned[];

PmBlock *pm_block_new(PmOutline *outline, char separator);
void pm_block_free(PmBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmBlock, pm_block_free)

/* These do nothing once the outline has a fault, and give it one past the limits on a table. */
void pm_block_add_row(PmBlock *block, size_t line);
void pm_block_put(PmBlock *block, size_t row, size_t column, const char *text);

/* A cell in the last row, which spans so many columns and rows. Returns the next column that is free. */
size_t pm_block_span(PmBlock *block, size_t column, const char *text, size_t columns, size_t rows);

/* The first column of the last row, from this one on, that no cell from above covers. */
size_t pm_block_free_column(const PmBlock *block, size_t column);

static inline PmBlockRow *pm_block_row(const PmBlock *block, size_t row)
{
    return &g_array_index(block->rows, PmBlockRow, row);
}

/* "" where there is none. */
static inline const char *pm_block_cell(const PmBlock *block, size_t row, size_t column)
{
    const GPtrArray *cells = pm_block_row(block, row)->cells;
    return column < cells->len && cells->pdata[column] ? cells->pdata[column] : "";
}
