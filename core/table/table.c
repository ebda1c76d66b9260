#include "core/table/table.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"

PmTable *pm_table_new(const char *name)
{
    PmTable *table = g_new0(PmTable, 1);
    table->name = name;
    table->columns = g_array_new(false, false, sizeof(PmColumn));
    table->texts = g_string_chunk_new(4096);
    return table;
}

void pm_table_free(PmTable *table)
{
    for (PmTable *next; table; table = next) {
        next = table->plot_data;
        g_array_unref(table->columns);
        g_string_chunk_free(table->texts);
        g_free(table->cells);
        g_free(table);
    }
}

GPtrArray *pm_tables_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pm_table_free);
}

void pm_table_add_column(PmTable *table, PmColumn column)
{
    column.name = g_string_chunk_insert(table->texts, column.name);
    g_array_append_val(table->columns, column);
}

void pm_table_columns(PmTable *table, PmColumnType type, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++)
        pm_table_add_column(table, (PmColumn){.name = *name, .type = type});
}

void pm_table_set_unit(PmTable *table, const char *columns, const char *unit)
{
    g_auto(GStrv) list = g_strsplit(columns, ",", -1);
    for (char **name = list; *name; name++) {
        if (!pm_table_has(table, *name))
            continue;
        PmColumn *column = &g_array_index(table->columns, PmColumn, pm_table_find(table, *name));
        column->unit = pm_intern(!column->unit || g_str_equal(column->unit, unit) ? unit : "");
    }
}

static PmTableCell *append_cells(PmTable *table, size_t count)
{
    if (table->n_cells + count > table->capacity) {
        table->capacity = 2 * table->n_cells + count;
        table->cells = g_renew(PmTableCell, table->cells, table->capacity);
    }
    table->n_cells += count;
    return table->cells + table->n_cells - count;
}

void pm_table_text(PmTable *table, const char *text)
{
    g_assert(pm_table_column(table, table->n_cells % pm_table_width(table))->type != PM_NUMBER);
    append_cells(table, 1)->text = text ? g_string_chunk_insert_const(table->texts, text) : NULL;
}

void pm_table_numbers(PmTable *table, const double *numbers, size_t count)
{
    if (!count)
        return;
    g_assert(pm_table_column(table, table->n_cells % pm_table_width(table))->type == PM_NUMBER);
    PmTableCell *cells = append_cells(table, count);
    for (size_t i = 0; i < count; i++)
        cells[i].number = isfinite(numbers[i]) ? numbers[i] : NAN;
}

bool pm_table_has(const PmTable *table, const char *column)
{
    for (size_t i = 0; i < pm_table_width(table); i++)
        if (strcmp(pm_table_column(table, i)->name, column) == 0)
            return true;
    return false;
}

size_t pm_table_find(const PmTable *table, const char *column)
{
    for (size_t i = 0; i < pm_table_width(table); i++)
        if (strcmp(pm_table_column(table, i)->name, column) == 0)
            return i;
    g_error("the table %s has no column %s", table->name, column);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

const char *pm_table_path(const PmTable *table, size_t row, size_t column)
{
    static GPrivate scratch = G_PRIVATE_INIT(free_text);
    if (!g_private_get(&scratch))
        g_private_set(&scratch, g_string_new(NULL));
    size_t width = pm_table_width(table),
           parents = pm_table_find(table, pm_table_column(table, column)->parents);
    GString *path = g_private_get(&scratch);
    /* The first walk up measures it, and the second fills it from the end. */
    for (size_t walk = 0, length = 0; walk < 2; walk++) {
        char *at = walk ? g_string_set_size(path, length)->str + length : NULL;
        for (double above = (double)row + 1; above >= 1;) {
            const PmTableCell *cells = table->cells + ((size_t)above - 1) * width;
            above = cells[parents].number;
            size_t own = strlen(cells[column].text), joint = above >= 1 ? strlen(PM_ARROW) : 0;
            length += own + joint;
            if (at)
                memcpy(mempcpy(at -= own + joint, PM_ARROW, joint), cells[column].text, own);
        }
    }
    return path->str;
}

double pm_table_number_at(const PmTable *table, size_t row, const char *column)
{
    return pm_table_cell(table, row, pm_table_find(table, column)).number;
}

const char *pm_table_text_at(const PmTable *table, size_t row, const char *column)
{
    const char *text = pm_table_cell(table, row, pm_table_find(table, column)).text;
    return text ? text : "";
}

void pm_table_copy_row(PmTable *to, const PmTable *from, size_t row)
{
    for (size_t column = 0; column < pm_table_width(from); column++) {
        if (pm_table_column(from, column)->type == PM_NUMBER)
            pm_table_put(to, pm_table_cell(from, row, column).number);
        else
            pm_table_text(to, pm_table_cell(from, row, column).text);
    }
}

static PmTable *new_like(const PmTable *table, const char *name)
{
    PmTable *copy = pm_table_new(name);
    copy->summary = table->summary;
    copy->value_label = table->value_label;
    copy->count_label = table->count_label;
    copy->series_label = table->series_label;
    return copy;
}

PmTable *pm_table_project(const PmTable *table, const GArray *columns, size_t name_width)
{
    PmTable *copy = new_like(table, table->name);
    copy->pivot = table->pivot;
    g_auto(GStrv) headers = name_width ? pm_short_headers(table, name_width) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (size_t i = 0; i < columns->len; i++) {
        size_t index = g_array_index(columns, size_t, i);
        PmColumn column = *pm_table_column(table, index);
        g_ptr_array_add(names, name_width && column.type == PM_EVENT
                                   ? pm_short_cells(table, column.name, name_width)
                                   : NULL);
        column.name = headers && column.named_after_event ? headers[index] : column.name;
        column.parents = NULL;
        pm_table_add_column(copy, column);
    }
    for (size_t row = 0; columns->len && row < pm_table_height(table); row++) {
        for (size_t i = 0; i < columns->len; i++) {
            PmTableCell cell = pm_table_cell(table, row, g_array_index(columns, size_t, i));
            if (pm_table_column(copy, i)->type == PM_NUMBER)
                pm_table_put(copy, cell.number);
            else
                pm_table_text(copy, names->pdata[i] && cell.text ? ((GStrv)names->pdata[i])[row] : cell.text);
        }
    }
    return copy;
}

PmTable *pm_table_slice(const PmTable *table, const char *name, size_t first, size_t count)
{
    PmTable *slice = new_like(table, name);
    for (size_t column = 0; column < pm_table_width(table); column++) {
        PmColumn copy = *pm_table_column(table, column);
        copy.parents = NULL;
        pm_table_add_column(slice, copy);
    }
    for (size_t row = first; row < first + count; row++)
        pm_table_copy_row(slice, table, row);
    return slice;
}

static int by_falling_cell(const void *a, const void *b, void *column)
{
    double left = ((const PmTableCell *)a)[*(size_t *)column].number;
    double right = ((const PmTableCell *)b)[*(size_t *)column].number;
    if (isnan(left) || isnan(right))
        return !!isnan(left) - !!isnan(right);
    return (left < right) - (left > right);
}

void pm_table_keep_largest(PmTable *table, const char *column, size_t most)
{
    size_t index = pm_table_find(table, column), rows = pm_table_height(table), width = pm_table_width(table);
    if (rows)
        g_qsort_with_data(table->cells, (int)rows, width * sizeof *table->cells, by_falling_cell, &index);
    table->n_cells = MIN(rows, most) * width;
}

GStrv pm_short_cells(const PmTable *table, const char *column, size_t width)
{
    g_autofree const char **names = g_new(const char *, pm_table_height(table) + 1);
    for (size_t row = 0; row < pm_table_height(table); row++)
        names[row] = pm_table_text_at(table, row, column);
    return pm_names_shorten(names, pm_table_height(table), width);
}

GStrv pm_short_headers(const PmTable *table, size_t width)
{
    g_autofree const char **names = g_new(const char *, pm_table_width(table));
    for (size_t i = 0; i < pm_table_width(table); i++)
        names[i] = pm_table_column(table, i)->name;
    return pm_names_shorten(names, pm_table_width(table), width);
}
