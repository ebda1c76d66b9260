#include "plots/gnuplot/labels.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "plots/gnuplot/script.h"

GStrv pm_short_events(const PmTable *table, const char *column)
{
    return pm_short_cells(table, column, PM_NAME_WIDTH);
}

GStrv pm_short_columns(const PmTable *table, size_t first)
{
    size_t count = pm_table_width(table) - first;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = pm_table_column(table, first + i)->name;
    return pm_names_shorten(names, count, PM_NAME_WIDTH);
}

bool pm_is_threaded(const PmTable *table)
{
    for (size_t row = 0, column = pm_table_find(table, "thread"); row < pm_table_height(table); row++)
        if (pm_table_cell(table, row, column).number != 0)
            return true;
    return false;
}

const char *pm_thread_label(const PmTable *table, size_t row, bool threaded)
{
    g_autofree char *label =
        g_strdup_printf(threaded ? "%.0f,%.0f" : "%.0f", pm_table_number_at(table, row, "rank"),
                        pm_table_number_at(table, row, "thread"));
    return pm_intern(label);
}

const char *pm_thread_axis_label(bool threaded, size_t shown, size_t total)
{
    const char *name = threaded ? "rank,thread" : "rank";
    g_autofree char *thinned =
        g_strdup_printf("%s (%zu of %zu; arrows mark unusual ones)", name, shown, total);
    return shown < total ? pm_intern(thinned) : name;
}
