#include "cmd/output/workbook.h"

#ifndef PM_HAVE_XLSX

bool pm_workbook_check_available(GError **error)
{
    return pm_fail_usage(error,
                         "this build writes no .xlsx, as libxlsxwriter was missing; install it and build "
                         "again, or use .csv, which a spreadsheet opens too");
}

bool pm_write_workbook(G_GNUC_UNUSED FILE *file, G_GNUC_UNUSED const GPtrArray *tables, GError **error)
{
    return pm_workbook_check_available(error);
}

#else

#include <math.h>
#include <string.h>
#include <unistd.h>
#include <xlsxwriter.h>

#include "cmd/output/presented.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"

enum {
    MOST_CELLS_IN_MEMORY = 1 << 20,
    MOST_SERIES = 40,
    NARROWEST = 9,
    WIDEST = 50,
};

typedef struct {
    lxw_workbook *book;
    lxw_worksheet *sheet;
    const PmTable *table;
    lxw_error fault;
} Sheet;

bool pm_workbook_check_available(G_GNUC_UNUSED GError **error)
{
    return true;
}

/* Returns its width. */
static size_t write_text(Sheet *sheet, size_t row, size_t column, const char *text, lxw_format *format)
{
    g_autofree char *printable = pm_printable(text), *cut = pm_elide(printable, PM_MOST_CELL_BYTES);
    g_autoptr(GString) cell = g_string_new(NULL);
    /* To a spreadsheet, _x0041_ is an A. */
    for (const char *c = cut; *c; c++)
        if (g_str_has_prefix(c, "_x") && strspn(c + 2, "0123456789abcdefABCDEF") == 4 && c[6] == '_')
            g_string_append(cell, "_x005F_");
        else
            g_string_append_c(cell, *c);
    lxw_error fault =
        worksheet_write_string(sheet->sheet, (lxw_row_t)row, (lxw_col_t)column, cell->str, format);
    sheet->fault = sheet->fault ? sheet->fault : fault;
    return pm_text_width(cut);
}

/* A number keeps all its digits, and is shown with fewer. */
static lxw_format *column_format(const Sheet *sheet, const PmShownColumn *column)
{
    lxw_format *format = workbook_add_format(sheet->book);
    g_autofree char *digits = g_strdup_printf("0.%0*d", column->decimals, 0);
    format_set_num_format(format, column->type != PM_NUMBER ? "@" : column->decimals ? digits : "General");
    return format;
}

static lxw_format *heading_format(const Sheet *sheet, const PmShownColumn *column)
{
    lxw_format *format = workbook_add_format(sheet->book);
    format_set_bold(format);
    format_set_bottom(format, LXW_BORDER_THIN);
    format_set_align(format, column->type == PM_NUMBER ? LXW_ALIGN_RIGHT : LXW_ALIGN_LEFT);
    return format;
}

static void write_cells(Sheet *sheet)
{
    const PmTable *table = sheet->table;
    g_autoptr(GArray) columns = pm_shown_columns(table, true);
    g_autofree size_t *widths = g_new(size_t, columns->len);
    g_autofree lxw_format **formats = g_new(lxw_format *, columns->len);
    for (size_t i = 0; i < columns->len; i++) {
        const PmShownColumn *column = &g_array_index(columns, PmShownColumn, i);
        const PmColumn *source = pm_table_column(table, i);
        formats[i] = column_format(sheet, column);
        widths[i] = write_text(sheet, 0, i, source->named_after_event ? source->name : column->heading,
                               heading_format(sheet, column));
    }
    for (size_t row = 0; row < pm_table_height(table) && !sheet->fault; row++) {
        for (size_t i = 0; i < columns->len; i++) {
            PmTableCell cell = pm_table_cell(table, row, i);
            bool is_number = pm_table_column(table, i)->type == PM_NUMBER;
            size_t width = !is_number && cell.text && *cell.text
                               ? write_text(sheet, row + 1, i, cell.text, formats[i])
                               : 0;
            if (is_number && !isnan(cell.number)) {
                worksheet_write_number(sheet->sheet, (lxw_row_t)row + 1, (lxw_col_t)i, cell.number,
                                       formats[i]);
                width = (size_t)log10(fabs(cell.number) + 1) + 2 +
                        (size_t)g_array_index(columns, PmShownColumn, i).decimals;
            }
            widths[i] = MAX(widths[i], width);
        }
    }
    for (size_t i = 0; i < columns->len; i++)
        worksheet_set_column(sheet->sheet, (lxw_col_t)i, (lxw_col_t)i,
                             (double)CLAMP(widths[i] + 2, NARROWEST, WIDEST), NULL);
    worksheet_freeze_panes(sheet->sheet, 1, 0);
    worksheet_set_landscape(sheet->sheet);
    worksheet_fit_to_pages(sheet->sheet, 1, 0);
}

static lxw_col_t column_named(const Sheet *sheet, const char *name)
{
    return (lxw_col_t)pm_table_find(sheet->table, name);
}

typedef struct {
    size_t first, end; /* of its rows */
    lxw_col_t column;
} Curve;

static const char *series_at(const PmTable *table, size_t row)
{
    return table->pivot.keys && pm_table_has(table, "series") ? pm_table_text_at(table, row, "series") : "";
}

/* A wide table has a column for each series, and a long one a stretch of rows. None if --columns has left too
 * little. */
static size_t find_curves(const Sheet *sheet, Curve curves[MOST_SERIES])
{
    const PmTable *table = sheet->table;
    size_t rows = pm_table_height(table), count = 0;
    if (g_strcmp0(table->pivot.across, "series") != 0 || rows < 2 || !pm_table_has(table, "cores"))
        return 0;
    for (size_t i = 0; !table->pivot.keys && i < pm_table_width(table) && count < MOST_SERIES; i++)
        if (i != column_named(sheet, "cores"))
            curves[count++] = (Curve){0, rows, (lxw_col_t)i};
    if (!table->pivot.keys || !pm_table_has(table, table->pivot.value) ||
        (table->series_label && !pm_table_has(table, "series")))
        return count;
    for (size_t first = 0, end = 0; first < rows && count < MOST_SERIES; first = end) {
        while (end < rows && g_str_equal(series_at(table, end), series_at(table, first)))
            end++;
        curves[count++] = (Curve){first, end, column_named(sheet, table->pivot.value)};
    }
    return count;
}

/* Names are given as cells, since the library takes a text that starts with = for a formula. */
static lxw_chart_series *add_curve(const Sheet *sheet, lxw_chart *chart, Curve curve, bool is_measured)
{
    const char *name = sheet->table->name;
    lxw_row_t first = (lxw_row_t)curve.first + 1, last = (lxw_row_t)curve.end;
    lxw_col_t x = column_named(sheet, "cores");
    lxw_chart_series *series = chart_add_series(chart, NULL, NULL);
    chart_series_set_categories(series, name, first, x, last, x);
    chart_series_set_values(series, name, first, curve.column, last, curve.column);
    if (is_measured && *series_at(sheet->table, curve.first))
        chart_series_set_name_range(series, name, first, column_named(sheet, "series"));
    else
        chart_series_set_name_range(series, name, 0, curve.column);
    return series;
}

/* True if the axis is logarithmic. */
static bool set_axis(const Sheet *sheet, lxw_chart_axis *axis, const Curve *curves, size_t count,
                     double log_ratio, uint16_t base)
{
    double low = INFINITY, high = 0;
    for (const Curve *curve = curves; curve < curves + count; curve++) {
        for (size_t row = curve->first; row < curve->end; row++) {
            low = fmin(low, pm_table_cell(sheet->table, row, curve->column).number);
            high = fmax(high, pm_table_cell(sheet->table, row, curve->column).number);
        }
    }
    if (curves[0].column == curves[count - 1].column)
        chart_axis_set_name_range(axis, sheet->table->name, 0, curves->column);
    else
        chart_axis_set_name(axis, sheet->table->pivot.value);
    chart_axis_set_num_format(axis, "General");
    chart_axis_set_label_position(axis, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    chart_axis_major_gridlines_set_line(axis, &(lxw_chart_line){.color = 0xe0e0e0});
    if (!(low > 0 && high >= log_ratio * low))
        return false;
    chart_axis_set_log_base(axis, base);
    chart_axis_set_min(axis, pow(base, floor(log(low) / log(base) + 1e-9)));
    return true;
}

static void add_chart(const Sheet *sheet)
{
    static const lxw_color_t colours[] = {0x0072b2, 0xe69f00, 0x009e73, 0xd55e00,
                                          0x56b4e9, 0xcc79a7, 0x303030};
    static const uint8_t markers[] = {LXW_CHART_MARKER_CIRCLE, LXW_CHART_MARKER_SQUARE,
                                      LXW_CHART_MARKER_TRIANGLE, LXW_CHART_MARKER_DIAMOND};
    const PmTable *table = sheet->table;
    Curve curves[MOST_SERIES];
    size_t rows = pm_table_height(table), count = find_curves(sheet, curves);
    if (!count)
        return;
    lxw_chart *chart = workbook_add_chart(sheet->book, LXW_CHART_SCATTER_STRAIGHT_WITH_MARKERS);
    for (size_t i = 0; i < count; i++) {
        lxw_chart_series *series = add_curve(sheet, chart, curves[i], true);
        lxw_color_t colour = colours[i % G_N_ELEMENTS(colours)];
        chart_series_set_line(series, &(lxw_chart_line){.color = colour, .width = 1.75F});
        chart_series_set_marker_type(series, markers[i % G_N_ELEMENTS(markers)]);
        chart_series_set_marker_fill(series, &(lxw_chart_fill){.color = colour});
        chart_series_set_marker_line(series, &(lxw_chart_line){.color = colour});
    }
    bool of_speedup = g_str_equal(table->pivot.value, "speedup");
    if (table->pivot.keys && pm_table_has(table, "ideal") && (count == 1 || of_speedup)) {
        lxw_chart_series *ideal =
            add_curve(sheet, chart, (Curve){0, curves[0].end, column_named(sheet, "ideal")}, false);
        chart_series_set_line(
            ideal, &(lxw_chart_line){.color = 0x808080, .width = 1, .dash_type = LXW_CHART_LINE_DASH_DASH});
        chart_series_set_marker_type(ideal, LXW_CHART_MARKER_NONE);
    }
    bool is_log = set_axis(sheet, chart->x_axis, &(Curve){0, rows, column_named(sheet, "cores")}, 1, 16, 2);
    /* The ideal speedup is a straight line only if both axes are of one kind. */
    set_axis(sheet, chart->y_axis, curves, count,
             !is_log || g_str_equal(table->pivot.value, "efficiency") ? INFINITY
             : of_speedup                                             ? 1
                                                                      : 10,
             of_speedup ? 2 : 10);
    chart_title_off(chart);
    chart_show_blanks_as(chart, LXW_CHART_BLANKS_AS_CONNECTED);
    /* Below a short table, where it is seen at once. */
    bool is_short = rows <= 24;
    worksheet_insert_chart_opt(sheet->sheet, is_short ? (lxw_row_t)rows + 2 : 1,
                               is_short ? 0 : (lxw_col_t)(pm_table_width(table) + 1), chart,
                               &(lxw_chart_options){.x_scale = 1.3, .y_scale = 1.3});
}

static bool fits_sheet(const PmTable *table)
{
    return pm_table_height(table) < LXW_ROW_MAX && pm_table_width(table) <= LXW_COL_MAX;
}

static lxw_error write_book(const char *path, const GPtrArray *tables)
{
    size_t cells = 0;
    for (size_t i = 0; i < tables->len; i++)
        cells += ((const PmTable *)tables->pdata[i])->n_cells;
    lxw_workbook_options options = {.constant_memory = cells > MOST_CELLS_IN_MEMORY,
                                    .tmpdir = (char *)g_get_tmp_dir()};
    Sheet sheet = {.book = workbook_new_opt(path, &options)};
    if (!sheet.book)
        return LXW_ERROR_MEMORY_MALLOC_FAILED;
    for (size_t i = 0; i < tables->len && !sheet.fault; i++) {
        const PmTable *table = sheet.table = tables->pdata[i];
        if (!fits_sheet(table)) {
            pm_warn("the table %s is too large for a sheet, and is left out; write it as CSV", table->name);
        } else if (!(sheet.sheet = workbook_add_worksheet(sheet.book, table->name))) {
            sheet.fault = LXW_ERROR_CREATING_TMPFILE;
        } else {
            write_cells(&sheet);
            add_chart(&sheet);
        }
    }
    lxw_error closing = workbook_close(sheet.book);
    return sheet.fault ? sheet.fault : closing;
}

bool pm_write_workbook(FILE *file, const GPtrArray *tables, GError **error)
{
    const PmTable *first = tables->pdata[0];
    if (!fits_sheet(first))
        return pm_fail(error,
                       "the table %s has %zu rows and %zu columns, which no sheet holds; use .csv, or --top",
                       first->name, pm_table_height(first), pm_table_width(first));
    /* The library writes only to a file that it opens itself. */
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("perfmine-XXXXXX.xlsx", &path, NULL);
    lxw_error fault = descriptor < 0 ? LXW_ERROR_CREATING_TMPFILE : write_book(path, tables);
    if (descriptor >= 0) {
        unlink(path);
        char bytes[1 << 14];
        for (ssize_t got; !fault && (got = read(descriptor, bytes, sizeof bytes)) != 0;)
            if (got < 0)
                fault = LXW_ERROR_READING_TMPFILE;
            else
                fwrite(bytes, 1, (size_t)got, file);
        close(descriptor);
    }
    return !fault ||
           pm_fail(error, "the workbook cannot be made in %s (%s); set TMPDIR to a folder with room",
                   g_get_tmp_dir(), lxw_strerror(fault));
}

#endif
