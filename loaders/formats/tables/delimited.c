/* Timing tables in delimited or aligned text: those kept by hand, hyperfine's CSV and the output of sacct. */
#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/quantities.h"
#include "loaders/formats/tables/known_writers.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/tables/tables.h"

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

/* With one number in a row, only the header shows where it starts. Any sentence splits at blanks. */
static PmCsvReader *find_history(const char *path, PmStream *stream)
{
    enum {
        LAST_HEADER_LINE = 10
    };
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers(path, stream, names_a_history);
    if (csv)
        return g_steal_pointer(&csv);
    csv = pm_csv_find(path, stream, is_plain_history_header);
    return csv && csv->layout.separator != ' ' && csv->layout.line <= LAST_HEADER_LINE ? g_steal_pointer(&csv)
                                                                                       : NULL;
}

static PmMatch timings_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers("", stream, pm_names_have_count_and_measure);
    if (!csv) {
        csv = find_history("", stream);
        return csv ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
    }
    bool evident = csv->layout.regular && csv->header && pm_names_have_count_and_measure(csv->header);
    return evident && !pm_csv_is_result(csv) ? PM_MATCH_LIKELY : PM_MATCH_POSSIBLE;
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
    bool is_aligned = csv->layout.separator == ' ', has_numbers = pm_count_numeric(csv->row) > 1;
    /* Any sentence splits at blanks. */
    if (is_aligned && csv->row->cells->len != csv->width && !g_ascii_isdigit(*pm_csv_cell(csv, 0)) &&
        !pm_is_summary_label(pm_csv_cell(csv, 0)) && !has_numbers) {
        pm_csv_take_title(csv);
        return true;
    }
    if (!check_is_not_late_header(csv, grid, error))
        return false;
    /* In aligned text a missing cell moves the others. */
    if (has_numbers && !pm_is_summary_label(pm_csv_cell(csv, 0)) &&
        !pm_csv_check_width(csv, is_aligned, error))
        return pm_csv_forgive(request->skip_damaged, error);
    if (!pm_grid_add_row(grid, csv->line, csv->title, error))
        return false;
    for (size_t i = 0; i < csv->width; i++)
        pm_grid_set(grid, i, pm_csv_cell(csv, (int)i));
    return true;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(PmCsvReader) csv =
        pm_csv_find_numbers(source->path, source->stream, pm_names_have_count_and_measure);
    PmCsvReader *history = csv && csv->header ? NULL : find_history(source->path, source->stream);
    if (history) {
        g_clear_pointer(&csv, pm_csv_free);
        csv = history;
    }
    if (!csv)
        return true;
    csv->reads_titles = true;
    if (!pm_csv_first(csv, request->decimal_mark, error) || !pm_csv_check_key_count(csv, error))
        return false;
    PmGrid *grid = pm_grid_new(source->path, csv->header ? csv->layout.title : NULL,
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
    return !*error && pm_grid_know_writer(grid, csv->layout.separator, request, error);
}

static bool timings_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_csv_timings = {
    .name = "csv-timings",
    .summary = "a run a row, with a count and a time or a rate; also hyperfine and sacct -P",
    .probe = timings_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = timings_load,
};
