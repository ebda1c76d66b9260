#include "loaders/tables/grid.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "loaders/parse/csv_reader.h"

static void free_column(void *data)
{
    g_ptr_array_unref(((PmGridColumn *)data)->cells);
    g_free(data);
}

PmGrid *pm_grid_new(const char *path, const char *title, size_t line)
{
    PmGrid *grid = g_new(PmGrid, 1);
    *grid = (PmGrid){.path = path,
                     .title = title && *title ? pm_intern(title) : NULL,
                     .line = line,
                     .has_header = true,
                     .columns = g_ptr_array_new_with_free_func(free_column),
                     .rows = g_array_new(false, false, sizeof(PmGridRow)),
                     .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return grid;
}

PmGrid *pm_grid_of_records(const char *path, const char *title)
{
    PmGrid *grid = pm_grid_new(path, title, 1);
    grid->of_records = grid->has_marks = true;
    return grid;
}

void pm_grid_free(PmGrid *grid)
{
    g_ptr_array_unref(grid->columns);
    g_array_unref(grid->rows);
    g_hash_table_unref(grid->by_name);
    g_free(grid);
}

PmGridColumn *pm_grid_add_column(PmGrid *grid, const char *name)
{
    PmGridColumn *column = g_new(PmGridColumn, 1);
    *column = (PmGridColumn){.name = pm_intern(name),
                             .cells = g_ptr_array_sized_new(grid->rows->len),
                             .mark = grid->of_records && grid->has_marks ? '.' : PM_MARK_NO_COMMA_SEEN};
    void *empty = (void *)pm_intern("");
    for (size_t row = 0; row < grid->rows->len; row++)
        g_ptr_array_add(column->cells, empty);
    g_ptr_array_add(grid->columns, column);
    g_hash_table_insert(grid->by_name, (void *)column->name, column);
    return column;
}

bool pm_grid_has_room(PmGrid *grid, size_t more_rows, size_t more_columns)
{
    size_t rows = grid->rows->len + more_rows, columns = grid->columns->len + more_columns;
    grid->is_too_large |=
        rows > PM_MOST_TABLE_ROWS || columns > PM_MOST_KEYS || rows * columns > PM_MOST_TABLE_CELLS;
    return !grid->is_too_large;
}

bool pm_grid_add_row(PmGrid *grid, size_t line, const char *section, GError **error)
{
    if (!pm_grid_has_room(grid, 1, 0))
        return pm_fail(error,
                       "%s:%zu: the table is over the limit of %d rows, %d columns or %d cells; split it",
                       grid->path, line, PM_MOST_TABLE_ROWS, PM_MOST_KEYS, PM_MOST_TABLE_CELLS);
    g_array_append_vals(grid->rows, &(PmGridRow){line, pm_intern(section)}, 1);
    void *empty = (void *)pm_intern("");
    for (size_t i = 0; i < grid->columns->len; i++)
        g_ptr_array_add(pm_grid_column(grid, i)->cells, empty);
    return true;
}

void pm_grid_change(PmGridColumn *column, size_t row, const char *text)
{
    column->cells->pdata[row] = (void *)pm_intern(text ? text : "");
}

void pm_grid_set(PmGrid *grid, size_t column, const char *text)
{
    while (*text && column >= grid->columns->len && pm_grid_has_room(grid, 0, 1))
        pm_grid_add_column(grid, "");
    if (column < grid->columns->len)
        pm_grid_change(pm_grid_column(grid, column), grid->rows->len - 1, text);
}

PmGridColumn *pm_grid_put(PmGrid *grid, const char *name, const char *text)
{
    PmGridColumn *column = g_hash_table_lookup(grid->by_name, name);
    /* The grid is refused in the end, so any column will do. */
    if (!column)
        column = pm_grid_has_room(grid, 0, 1) || !grid->columns->len ? pm_grid_add_column(grid, name)
                                                                     : pm_grid_column(grid, 0);
    pm_grid_change(column, grid->rows->len - 1, text);
    return column;
}

void pm_grid_keep_rows(PmGrid *grid, const bool *keep)
{
    unsigned kept = 0;
    for (size_t row = 0; row < grid->rows->len; row++) {
        for (size_t i = 0; keep[row] && kept < row && i < grid->columns->len; i++)
            pm_grid_column(grid, i)->cells->pdata[kept] = pm_grid_column(grid, i)->cells->pdata[row];
        *pm_grid_row(grid, kept) = *pm_grid_row(grid, row);
        kept += keep[row];
    }
    g_array_set_size(grid->rows, kept);
    for (size_t i = 0; i < grid->columns->len; i++)
        g_ptr_array_set_size(pm_grid_column(grid, i)->cells, (int)kept);
}

static gboolean is_column(G_GNUC_UNUSED void *name, void *column, void *wanted)
{
    return column == wanted;
}

void pm_grid_remove_column(PmGrid *grid, const PmGridColumn *column)
{
    g_hash_table_foreach_remove(grid->by_name, is_column, (void *)column);
    g_ptr_array_remove(grid->columns, (void *)column);
}

PmGridColumn *pm_grid_find(const PmGrid *grid, const char *names)
{
    for (size_t i = 0; i < grid->columns->len; i++)
        if (*pm_grid_column(grid, i)->name && pm_word_index(pm_grid_column(grid, i)->name, names) >= 0)
            return pm_grid_column(grid, i);
    return NULL;
}
