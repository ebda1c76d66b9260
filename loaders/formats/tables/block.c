#include "loaders/formats/tables/block.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "loaders/parse/csv_reader.h"

const char pm_spanned[] = "";

static void clear_row(void *row)
{
    g_ptr_array_unref(((PmBlockRow *)row)->cells);
}

PmBlock *pm_block_new(PmOutline *outline, char separator)
{
    PmBlock *block = g_new(PmBlock, 1);
    *block = (PmBlock){outline, g_array_new(false, false, sizeof(PmBlockRow)), .separator = separator,
                       .hanging = g_array_new(false, true, sizeof(size_t))};
    g_array_set_clear_func(block->rows, clear_row);
    return block;
}

void pm_block_free(PmBlock *block)
{
    g_array_unref(block->rows);
    g_array_unref(block->hanging);
    g_free(block);
}

/* Every row counts as wide as the widest, as the search for tables may visit each place. */
static bool grow(PmBlock *block, size_t rows, size_t width, size_t line)
{
    PmOutline *outline = block->outline;
    if (outline->fault)
        return false;
    outline->cells += rows * width - block->rows->len * block->width;
    if (rows > PM_MOST_TABLE_ROWS || width > PM_MOST_KEYS || outline->cells > PM_MOST_TABLE_CELLS)
        return pm_fail(&outline->fault,
                       "%s:%zu: the tables are over the limit of %d rows, %d columns or %d cells; split them",
                       outline->path, line, PM_MOST_TABLE_ROWS, PM_MOST_KEYS, PM_MOST_TABLE_CELLS);
    block->width = width;
    return true;
}

static void set_cell(const PmBlock *block, size_t row, size_t column, const char *interned)
{
    GPtrArray *cells = pm_block_row(block, row)->cells;
    if (column >= cells->len)
        g_ptr_array_set_size(cells, (int)column + 1);
    cells->pdata[column] = (void *)interned;
}

void pm_block_add_row(PmBlock *block, size_t line)
{
    size_t row = block->rows->len;
    if (!grow(block, row + 1, block->width, line))
        return;
    g_array_append_vals(block->rows, &(PmBlockRow){line, false, g_ptr_array_new()}, 1);
    for (size_t column = 0; column < block->hanging->len; column++) {
        size_t *left = &g_array_index(block->hanging, size_t, column);
        if (*left)
            set_cell(block, row, column, pm_block_cell(block, row - 1, column));
        *left -= *left > 0;
    }
}

void pm_block_put(PmBlock *block, size_t row, size_t column, const char *text)
{
    if (row < block->rows->len &&
        grow(block, block->rows->len, MAX(block->width, column + 1), pm_block_row(block, row)->line))
        set_cell(block, row, column, text == pm_spanned ? text : pm_intern(text));
}

size_t pm_block_free_column(const PmBlock *block, size_t column)
{
    const GPtrArray *cells = block->rows->len ? pm_block_row(block, block->rows->len - 1)->cells : NULL;
    while (cells && column < cells->len && cells->pdata[column])
        column++;
    return column;
}

size_t pm_block_span(PmBlock *block, size_t column, const char *text, size_t columns, size_t rows)
{
    for (size_t i = column; i < column + MAX(columns, 1) && block->rows->len && !block->outline->fault; i++) {
        pm_block_put(block, block->rows->len - 1, i, i == column ? text : pm_spanned);
        if (rows < 2 || block->outline->fault)
            continue;
        g_array_set_size(block->hanging, MAX(block->hanging->len, (unsigned)i + 1));
        g_array_index(block->hanging, size_t, i) = rows - 1;
    }
    return pm_block_free_column(block, column);
}
