#include "cmd/output/presented.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

enum {
    WIDEST_NAME = 44,
    WIDEST_TEXT = 70,
    WIDEST_PROSE = 400,
    WIDEST_REPEATED_UNIT = 7,
    DIGITS_OF_SMALLEST = 3,
    DIGITS_OF_LARGEST = 4,
    MOST_DECIMALS = 6,
};

static bool is_empty(const PmTable *table, size_t row, size_t column)
{
    PmTableCell cell = pm_table_cell(table, row, column);
    return pm_table_column(table, column)->type == PM_NUMBER ? isnan(cell.number) : !cell.text || !*cell.text;
}

/* An empty column does not, and nor does the name of the only trial or a count of runs that is always 1. */
static bool tells_anything(const PmTable *table, size_t column)
{
    const PmColumn *source = pm_table_column(table, column);
    bool names_trial = column == 0 && g_str_equal(source->name, "trial") && source->type == PM_TEXT &&
                       !g_str_equal(table->name, "trials");
    bool counts_runs = g_str_equal(source->name, "runs") && source->type == PM_NUMBER;
    for (size_t row = 0; !source->is_spare && row < pm_table_height(table); row++) {
        PmTableCell cell = pm_table_cell(table, row, column);
        if (names_trial ? cell.text != pm_table_cell(table, 0, column).text
                        : !is_empty(table, row, column) && (!counts_runs || cell.number != 1))
            return true;
    }
    return !source->is_spare && !pm_table_height(table);
}

static int decimals_for(double size, int digits)
{
    return digits - 1 - (int)floor(log10(size * (1 + 1e-9)));
}

static int column_decimals(const PmTable *table, size_t column)
{
    double largest = 0, smallest = INFINITY;
    bool whole = true;
    for (size_t row = 0; row < pm_table_height(table); row++) {
        double size = fabs(pm_table_cell(table, row, column).number);
        largest = fmax(largest, size);
        smallest = size > 0 ? fmin(smallest, size) : smallest;
        whole &= isnan(size) || fabs(size - round(size)) <= 1e-12 * size;
    }
    if (whole)
        return 0;
    int decimals = MIN(decimals_for(smallest, DIGITS_OF_SMALLEST), decimals_for(largest, DIGITS_OF_LARGEST));
    return CLAMP(decimals, 0, MOST_DECIMALS);
}

/* Of "size=" if the series are all named like size=100, or else 0. */
static size_t length_of_key(const PmTable *table, size_t column)
{
    if (!table->series_label || !pm_table_height(table) ||
        !g_str_equal(pm_table_column(table, column)->name, "series"))
        return 0;
    const char *first = pm_table_cell(table, 0, column).text, *sign = first ? strchr(first, '=') : NULL;
    size_t length = sign && g_str_has_prefix(first, table->series_label) ? (size_t)(sign + 1 - first) : 0;
    for (size_t row = 0; length && row < pm_table_height(table); row++) {
        const char *name = pm_table_cell(table, row, column).text;
        length = name && strncmp(name, first, length) == 0 && !strchr(name, ';') ? length : 0;
    }
    return length;
}

static char *key_as_heading(const PmTable *table, size_t column, size_t key_length)
{
    g_autofree char *key = g_strndup(pm_table_cell(table, 0, column).text, key_length - 1);
    return pm_printable(key);
}

static char *heading_of(const PmTable *table, const PmColumn *column, const char *short_name,
                        const char *unit_before)
{
    const char *name = column->name;
    /* The column `cores` holds whatever was counted. */
    if (table->count_label && g_str_equal(name, "cores"))
        name = table->count_label;
    else if (table->series_label && table->count_label && g_str_equal(name, "series"))
        name = table->series_label;
    g_autofree char *text = pm_printable(column->named_after_event ? short_name : name);
    if (name == column->name && !column->named_after_event && !column->named_by_user)
        g_strdelimit(text, "_", ' ');
    g_autofree char *unit = pm_printable(column->unit ? column->unit : "");
    /* The name of a counter is long, and once is enough. */
    bool is_known = column->unit == unit_before && strlen(unit) > WIDEST_REPEATED_UNIT && !strchr(unit, ' ');
    return *unit && !is_known ? g_strdup_printf("%s (%s)", text, unit) : g_steal_pointer(&text);
}

static void clear_column(void *data)
{
    g_free(((PmShownColumn *)data)->heading);
    g_strfreev(((PmShownColumn *)data)->short_names);
}

GArray *pm_shown_columns(const PmTable *table, bool all)
{
    GArray *columns = g_array_new(false, false, sizeof(PmShownColumn));
    g_array_set_clear_func(columns, clear_column);
    g_auto(GStrv) names = pm_short_headers(table, WIDEST_NAME);
    const char *unit = NULL;
    for (size_t i = 0; i < pm_table_width(table); i++) {
        const PmColumn *source = pm_table_column(table, i);
        if (!all && !tells_anything(table, i) && (columns->len || i + 1 < pm_table_width(table)))
            continue;
        size_t key_length = length_of_key(table, i);
        PmShownColumn column = {
            i,
            source->type,
            key_length ? key_as_heading(table, i, key_length) : heading_of(table, source, names[i], unit),
            source->type == PM_NUMBER ? column_decimals(table, i) : 0,
            source->type == PM_EVENT ? pm_short_cells(table, source->name, WIDEST_NAME) : NULL,
            key_length};
        g_array_append_val(columns, column);
        unit = source->unit ? source->unit : unit;
    }
    return columns;
}

/* A small number gets decimals of its own, so that it does not read as 0. */
static char *round_number(double number, int decimals)
{
    double size = fabs(number);
    if (isnan(number))
        return g_strdup("");
    if (size >= 1e9 || (size > 0 && size < 1e-4 && size < pow(10, -decimals)))
        return g_strdup_printf("%.*e", size < 1 ? 1 : 3, number);
    if (size != round(size))
        decimals = MAX(decimals, decimals_for(size, decimals ? 1 : 2));
    return g_strdup_printf("%.*f", decimals, number + 0.0);
}

char *pm_shown_cell(const PmTable *table, size_t row, const PmShownColumn *column)
{
    PmTableCell cell = pm_table_cell(table, row, column->index);
    if (column->type == PM_NUMBER)
        return round_number(cell.number, column->decimals);
    if (column->short_names)
        return g_strdup(column->short_names[row]);
    g_autofree char *whole = pm_printable(cell.text ? cell.text + column->key_length : "");
    return pm_elide(whole, column->type == PM_PROSE ? WIDEST_PROSE : WIDEST_TEXT);
}
