/* Timing tables in delimited or aligned text: those kept by hand, hyperfine's CSV and the output of sacct. */
#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/formats/tables/known_writers.h"
#include "loaders/formats/tables/sheet.h"
#include "loaders/formats/tables/text_tables.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/parse/line_reader.h"

#define LARGEST_SHEET (1 << 20)

/* A history such as commit,time has no count. It may follow any measure, such as memory. */
static bool names_a_history(const GPtrArray *names)
{
    bool has_commit = false, has_benchmark = false, has_value = false;
    for (size_t i = 0; i < names->len; i++) {
        has_commit |= pm_word_index(names->pdata[i], "commit|revision|rev|sha|commit_id|git_sha") >= 0;
        has_benchmark |= pm_word_index(names->pdata[i], "benchmark|date") >= 0;
        has_value |= pm_word_index(names->pdata[i], "value|score") >= 0 ||
                     pm_measure_of(names->pdata[i]).direction != PM_NO_DIRECTION;
    }
    return names->len > 1 && (pm_names_have_measure(names) || ((has_commit || has_benchmark) && has_value));
}

/* Not a sentence or a line of code. */
static bool is_plain_history_header(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++) {
        g_auto(GStrv) words = pm_split_words(names->pdata[i]);
        if (g_strv_length(words) > 3 || pm_cell_is_numeric(names->pdata[i]))
            return false;
    }
    return names_a_history(names);
}

static bool names_a_date(const GPtrArray *names)
{
    for (size_t i = 0; names && i < names->len; i++)
        if (!strchr(names->pdata[i], ' ') && pm_key_kind(names->pdata[i]) == PM_KEY_MOMENT)
            return true;
    return false;
}

/* The blanks in dates may have passed for separators. */
static bool has_sure_header(const PmCsvReader *csv)
{
    return csv && csv->header &&
           !(csv->layout.separator == ' ' && names_a_date(csv->header) && csv->width != csv->layout.width);
}

/* With one number in a row, only the header shows where it starts. Any sentence splits at blanks. */
static PmCsvReader *find_history(const char *path, PmStream *stream)
{
    enum {
        LAST_HEADER_LINE = 10
    };
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers(path, stream, names_a_history);
    if (has_sure_header(csv) || (csv && csv->layout.separator != ' '))
        return g_steal_pointer(&csv);
    g_autoptr(PmCsvReader) named = pm_csv_find(path, stream, is_plain_history_header);
    return named && named->layout.separator != ' ' && named->layout.line <= LAST_HEADER_LINE
               ? g_steal_pointer(&named)
               : g_steal_pointer(&csv);
}

/* NULL if the text is aligned, or no table. Several tabs in a row align cells, and do not skip any. */
static PmCsvReader *find_delimited(const char *path, PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers(path, stream, pm_names_have_count_and_measure);
    PmCsvReader *history = has_sure_header(csv) ? NULL : find_history(path, stream);
    if (history) {
        g_clear_pointer(&csv, pm_csv_free);
        csv = history;
    }
    bool is_aligned = csv && (csv->layout.separator == ' ' ||
                              (csv->layout.separator == '\t' && strstr(pm_peek_text(stream, 4096), "\t\t") &&
                               (!csv->header || csv->width != csv->layout.width)));
    /* A sentence above aligned text may hold a comma, but the blanks in dates align nothing. */
    is_aligned |= csv && !csv->layout.regular && !names_a_date(csv->header) &&
                  pm_aligned_tables_match(stream) != PM_MATCH_NO &&
                  (!csv->header || !pm_names_have_count_and_measure(csv->header) || !csv->layout.width);
    return is_aligned ? NULL : g_steal_pointer(&csv);
}

static PmMatch timings_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = find_delimited("", stream);
    PmMatch match = !csv ? pm_aligned_tables_match(stream)
                    : csv->layout.regular && csv->header && pm_names_have_count_and_measure(csv->header) &&
                            !pm_csv_is_result(csv)
                        ? PM_MATCH_LIKELY
                        : PM_MATCH_POSSIBLE;
    /* The bars of a document are no separators. */
    return match != PM_MATCH_NO && pm_marked_tables_match(stream) != PM_MATCH_NO ? PM_MATCH_NO : match;
}

/* The rows above it may be runs, or a title such as "grid,512,512". */
static bool check_is_not_late_header(const PmCsvReader *csv, const PmGrid *grid, GError **error)
{
    return csv->header || !grid->rows->len || csv->row->cells->len != csv->width ||
           pm_count_numeric(csv->row) || !pm_names_have_count_and_measure(csv->row->cells) ||
           pm_fail(error,
                   "%s:%zu: the header follows a row of numbers; move it up, or start such a title with #",
                   csv->path, csv->line);
}

static bool add_row(PmCsvReader *csv, const PmRequest *request, PmGrid *grid, GError **error)
{
    if (!check_is_not_late_header(csv, grid, error))
        return false;
    if (pm_count_numeric(csv->row) > 1 && !pm_is_summary_label(pm_csv_cell(csv, 0)) &&
        !pm_csv_check_width(csv, false, error))
        return pm_csv_forgive(request->skip_damaged, error);
    if (!pm_grid_add_row(grid, csv->line, csv->title, error))
        return false;
    for (size_t i = 0; i < csv->width; i++)
        pm_grid_set(grid, i, pm_csv_cell(csv, (int)i));
    return true;
}

/* The tables stand side by side, or their headers differ, or one has several rows. */
static bool is_more_than_one_table(const PmOutline *outline, const PmCsvReader *csv)
{
    const GPtrArray *grids = outline->grids;
    size_t tables = 0;
    for (size_t i = 0; i < grids->len; i++)
        tables += ((PmGrid *)grids->pdata[i])->has_header && ((PmGrid *)grids->pdata[i])->rows->len;
    const PmGrid *first = grids->len ? grids->pdata[0] : NULL;
    if (tables && outline->has_neighbours)
        return true;
    if (tables != 1 || grids->len > 1 || csv->layout.has_units)
        return tables > 1;
    for (size_t i = 0; i < first->columns->len; i++) {
        const char *name = pm_grid_column(first, i)->name;
        if ((strchr(name, ' ') || (csv->header && pm_names_count_in(name))) &&
            !(csv->header && g_ptr_array_find_with_equal_func(csv->header, name, g_str_equal, NULL)))
            return true;
    }
    return csv->header && first->line < csv->layout.line && pm_grid_row(first, 0)->line > csv->layout.line;
}

/* A sheet that was saved as text is small. A plain table is read row by row, which shows any damage. */
static bool find_tables_of_sheet(const PmCsvReader *csv, const PmRequest *request, GPtrArray *grids)
{
    size_t length;
    const char *text = pm_stream_peek(csv->stream, LARGEST_SHEET, &length);
    for (int pass = 0; pass < 2 && length < LARGEST_SHEET && strlen(text) == length; pass++) {
        g_autoptr(PmOutline) outline = pm_outline_new(csv->path, pass ? request : NULL);
        pm_sheet_read_text(outline, text, length, csv->layout.separator, 1);
        if (pass)
            return pm_outline_finish(outline, grids, NULL);
        if (outline->fault || !is_more_than_one_table(outline, csv))
            break;
    }
    return false;
}

static bool read_table(PmCsvReader *csv, const PmRequest *request, GPtrArray *grids, GError **error)
{
    csv->reads_titles = true;
    if (!pm_csv_first(csv, request->decimal_mark, error) || !pm_csv_check_key_count(csv, error))
        return false;
    PmGrid *grid = pm_grid_new(csv->path, csv->header ? csv->layout.title : NULL,
                               csv->header ? csv->layout.line : csv->line);
    g_ptr_array_add(grids, grid);
    grid->has_header = csv->header != NULL;
    grid->has_marks = true;
    for (size_t i = 0; i < csv->width; i++)
        pm_grid_add_column(grid, csv->header ? csv->header->pdata[i] : "")->mark = pm_csv_mark(csv, (int)i);
    do {
        if (!add_row(csv, request, grid, error))
            return false;
    } while (pm_csv_next(csv, error));
    return !*error;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(PmCsvReader) csv = find_delimited(source->path, source->stream);
    bool ok = csv ? find_tables_of_sheet(csv, request, grids) || read_table(csv, request, grids, error)
                  : pm_find_text_tables(source, request, grids, error);
    for (size_t i = 0; ok && i < grids->len; i++)
        ok = pm_grid_know_writer(grids->pdata[i], (char)(csv ? csv->layout.separator : ' '), request, error);
    return ok;
}

static bool timings_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_csv_timings = {
    .name = "csv-timings",
    .probes_loosely = true,
    .summary = "a run a row, with a count and a time or a rate; also hyperfine and sacct -P",
    .probe = timings_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = timings_load,
};
