/* A timing table: each row is a run, with a count, a time or a rate, and other columns that become its
 * metadata. Hand-kept tables, hyperfine's CSV and the output of `sacct -P` are all of this kind. */
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "loaders/formats/csv/timing_measure.h"
#include "loaders/formats/csv/timing_parts.h"
#include "loaders/formats/csv/timing_rows.h"
#include "loaders/loader.h"

#define SERIAL_WORDS "serial|sequential|seq"

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    PmSkips *skips;
    PmSurvey *survey;
    GPtrArray *names; /* the survey's, made distinct */
    PmCountColumns count;
    PmMeasureColumn measure;
    const char *count_name;
    int unit_column;
    bool is_history; /* its rows need no count */
    GPtrArray *trials;
    GArray *contexts;                /* one for each trial */
    size_t bare_line, suffixed_line; /* of a time without a unit, and of one such as "400 ms" */
} Reader;

/* Which columns count is known only once all rows are seen, so they are read twice. */
typedef struct {
    const char *text, *title;
    size_t line;
    bool terminated;
} SavedRow;

static bool names_a_measure(const char *name)
{
    return pm_time_rank(name) != PM_NO_TIME ||
           (!strchr(name, ':') && pm_measures_speed(pm_measure_of(name).quantity));
}

static bool is_evident_header(const GPtrArray *names)
{
    bool count = false, measure = false;
    for (size_t i = 0; i < names->len && !(count && measure); i++) {
        count = count || (pm_key_counts_workers(pm_key_kind(names->pdata[i])) &&
                          !pm_count_name_is_singular(names->pdata[i]));
        measure = measure || names_a_measure(names->pdata[i]);
    }
    return count && measure;
}

/* A history such as commit,time has no count. */
static bool names_a_time(const GPtrArray *names)
{
    for (size_t i = 0; names->len > 1 && i < names->len; i++)
        if (names_a_measure(names->pdata[i]))
            return true;
    return false;
}

/* Not a sentence or a line of code. */
static bool is_plain_history_header(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++) {
        g_auto(GStrv) words = pm_split_words(names->pdata[i]);
        if (g_strv_length(words) > 3 || pm_cell_is_numeric(names->pdata[i]))
            return false;
    }
    return names_a_time(names);
}

/* With one number in a row, only the header shows where it starts. Any sentence splits at blanks. */
static PmCsvReader *find_history(const char *path, PmStream *stream)
{
    enum {
        LAST_HEADER_LINE = 10
    };
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers(path, stream, names_a_time);
    if (csv)
        return g_steal_pointer(&csv);
    csv = pm_csv_find(path, stream, is_plain_history_header);
    return csv && csv->layout.separator != ' ' && csv->layout.line <= LAST_HEADER_LINE ? g_steal_pointer(&csv)
                                                                                       : NULL;
}

static PmMatch timings_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers("", stream, is_evident_header);
    if (!csv) {
        csv = find_history("", stream);
        return csv ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
    }
    bool evident = csv->layout.regular && csv->header && is_evident_header(csv->header);
    return evident && !pm_csv_is_result(csv) ? PM_MATCH_LIKELY : PM_MATCH_POSSIBLE;
}

static const char *cell_in(const Reader *reader, int column)
{
    return pm_csv_cell(reader->csv, column);
}

static bool skip_row(Reader *reader, PmSkipReason reason)
{
    pm_skips_add(reader->skips, reason, reader->csv->line);
    return true;
}

static void set_cell(const Reader *reader, PmTrial *trial, const char *key, int column)
{
    g_autofree char *value =
        pm_cell_plain(pm_cell_unguard(cell_in(reader, column)), pm_csv_mark(reader->csv, column));
    if (*value)
        pm_metadata_set(trial->metadata, key, value);
}

static void set_resources(const Reader *reader, PmTrial *trial)
{
    if (!pm_metadata_get(trial->metadata, "cores"))
        pm_metadata_set_number(trial->metadata, "cores", trial->cores);
    if (!pm_metadata_get(trial->metadata, "nodes"))
        set_cell(reader, trial, "nodes", reader->count.nodes);
    double ranks;
    const char *cell = cell_in(reader, reader->count.ranks);
    if (pm_cell_count(cell, pm_csv_mark(reader->csv, reader->count.ranks), &ranks) != PM_CELL_NUMBER ||
        ranks < 1 || ranks > G_MAXINT)
        return;
    trial->ranks = (size_t)ranks;
    if (!pm_metadata_get(trial->metadata, "ranks"))
        pm_metadata_set_number(trial->metadata, "ranks", ranks);
}

static PmTrial *make_trial(const Reader *reader, double cores, double value)
{
    g_autofree char *origin = g_strdup_printf("%s:%zu", reader->csv->path, reader->csv->line);
    PmTrial *trial = pm_trial_new(origin, reader->request);
    trial->name = g_strdup_printf("%zu", reader->csv->line);
    trial->detail = PM_DETAIL_RUN_TIME;
    trial->cores = cores;
    trial->run_time = value;
    trial->count_name = reader->count_name;
    pm_trial_add_metric(trial, reader->measure.name, reader->measure.kind);
    for (int i = 0; i < (int)reader->names->len; i++)
        if (i != reader->unit_column || pm_seconds_in_unit(cell_in(reader, i)) == 0)
            set_cell(reader, trial, reader->names->pdata[i], i);
    set_resources(reader, trial);
    if (!pm_metadata_get(trial->metadata, "file"))
        pm_metadata_set(trial->metadata, "file", reader->csv->path);
    return trial;
}

static bool is_serial_label(const char *cell)
{
    return pm_word_index(cell, SERIAL_WORDS) >= 0;
}

static const char *find_cell(const Reader *reader, bool (*matches)(const char *cell))
{
    for (int i = 0; i < (int)reader->csv->row->cells->len; i++)
        if (matches(cell_in(reader, i)))
            return cell_in(reader, i);
    return NULL;
}

typedef struct {
    int column;
    PmCellKind kind;
    double number;
} Quantity;

/* A serial run has one core, whether its count is written as the word, a dash, 0 or nothing. */
static Quantity read_count(const Reader *reader, int column, PmRunContext *context)
{
    Quantity count = {column, PM_CELL_NUMBER, 1};
    const char *cell = cell_in(reader, column);
    bool left_out = !*cell || pm_word_index(cell, "0|-") >= 0;
    context->serial |= is_serial_label(cell);
    bool is_unused_factor = left_out && column != reader->count.factors[0];
    if (!is_serial_label(cell) && !is_unused_factor && !(left_out && find_cell(reader, is_serial_label)))
        count.kind = pm_cell_count(cell, pm_csv_mark(reader->csv, column), &count.number);
    return count;
}

static const char *closing_word(const char *cell)
{
    const char *start = cell + strlen(cell);
    while (start > cell && !g_ascii_isdigit(start[-1]) && start[-1] != ' ')
        start--;
    return start;
}

static Quantity read_measure(Reader *reader)
{
    Quantity time = {.column = reader->measure.column};
    const char *cell = pm_cell_after_label(cell_in(reader, time.column));
    char mark = pm_csv_mark(reader->csv, time.column);
    double unit = reader->measure.seconds_a_unit, number;
    if (reader->measure.kind == PM_METRIC_COUNTER) {
        time.kind = pm_cell_number(cell, mark, &time.number);
        return time;
    }
    if (unit == 0)
        unit = pm_seconds_in_unit(cell_in(reader, reader->unit_column));
    time.kind = pm_cell_seconds(cell, mark, unit == 0 ? 1 : unit, &time.number);
    if (unit != 0 || time.kind != PM_CELL_NUMBER)
        return time;
    if (pm_cell_number(cell, mark, &number) == PM_CELL_NUMBER)
        reader->bare_line = reader->csv->line;
    else if (!strchr(cell, ':') && pm_seconds_in_unit(closing_word(cell)) != 1)
        reader->suffixed_line = reader->csv->line;
    return time;
}

/* A line of text among the rows, such as "large mesh", may start a table of other runs. */
static bool is_title(const Reader *reader)
{
    const PmCsvReader *csv = reader->csv;
    const char *first = cell_in(reader, 0);
    if (!*first || g_ascii_isdigit(*first) || !csv->row->terminated)
        return false;
    /* In a table without counts, it is a run whose time is missing. */
    if (reader->trials->len && !reader->count.n_factors)
        return false;
    bool lacks_count =
        reader->count.n_factors && !pm_cell_is_numeric(cell_in(reader, reader->count.factors[0]));
    return csv->row->filled == 1 || (csv->layout.separator == ' ' && lacks_count);
}

static bool skip_text(Reader *reader)
{
    if (find_cell(reader, pm_is_summary_label))
        return skip_row(reader, PM_SKIP_SUMMARY);
    if (!is_title(reader))
        return skip_row(reader, PM_SKIP_UNREADABLE);
    pm_csv_take_title(reader->csv);
    return skip_row(reader, PM_SKIP_TITLE);
}

/* A count of 1.024 is a thousand in some countries, so only --by allows a fraction, or a part of one node. */
static bool check_quantity(const Reader *reader, Quantity quantity, GError **error)
{
    bool is_time = quantity.column == reader->measure.column;
    bool may_be_fraction = is_time || reader->request->count_column ||
                           (quantity.column == reader->count.nodes && quantity.number < 1);
    return (quantity.kind == PM_CELL_NUMBER && quantity.number > 0 &&
            (may_be_fraction || quantity.number == floor(quantity.number))) ||
           pm_csv_refuse_cell(reader->csv, quantity.column, quantity.kind,
                              is_time ? (reader->measure.kind == PM_METRIC_COUNTER ? "a finite number above 0"
                                                                                   : "a finite time above 0")
                                      : "a whole count above 0 (for thousands, see --decimal-mark)",
                              error);
}

/* sacct writes 1,040 CPUs as 1.02K. */
static bool check_not_rounded(const Reader *reader, Quantity count, GError **error)
{
    const char *cell = cell_in(reader, count.column);
    return count.kind != PM_CELL_TEXT || !g_ascii_isdigit(*cell) ||
           g_ascii_strcasecmp(closing_word(cell), "K") != 0 ||
           pm_fail(error,
                   "%s:%zu: the count '%s' may be rounded; write it in full, as sacct --noconvert does",
                   reader->csv->path, reader->csv->line, cell);
}

static bool read_run(Reader *reader, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    PmRunContext context = {.line = csv->line,
                            .section = csv->title,
                            .summary_label = pm_intern(find_cell(reader, pm_is_summary_label))};
    Quantity used[1 + PM_MOST_FACTORS] = {read_measure(reader)};
    size_t n_used = 1;
    for (; n_used <= reader->count.n_factors; n_used++) {
        used[n_used] = read_count(reader, reader->count.factors[n_used - 1], &context);
        if (!check_not_rounded(reader, used[n_used], error))
            return false;
    }
    for (size_t i = 0; i < n_used; i++)
        if (used[i].kind == PM_CELL_TEXT && !pm_cell_is_not_finite(cell_in(reader, used[i].column)))
            return skip_text(reader);
    if (used[0].kind == PM_CELL_NUMBER && used[0].number == 0 && !context.summary_label)
        return skip_row(reader, PM_SKIP_ZERO);
    /* In aligned text a missing cell moves the others. */
    bool sound = pm_csv_check_width(csv, csv->layout.separator == ' ', error);
    double count = 1;
    for (size_t i = 0; sound && i < n_used; i++) {
        sound = check_quantity(reader, used[i], error);
        count *= i ? used[i].number : 1;
    }
    if (!sound && !context.summary_label)
        return pm_csv_forgive(reader->request->skip_damaged, error);
    g_clear_error(error);
    if (!sound)
        return skip_row(reader, PM_SKIP_SUMMARY);
    g_ptr_array_add(reader->trials, make_trial(reader, count, used[0].number));
    g_array_append_val(reader->contexts, context);
    return true;
}

/* A column that shares its name may still hold a problem size, so it gets a key of its own. */
static void make_names_distinct(GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < names->len; i++) {
        if (g_hash_table_contains(seen, names->pdata[i])) {
            g_autofree char *shared = names->pdata[i];
            names->pdata[i] = g_strdup_printf("%s %zu", shared, i + 1);
        }
        g_hash_table_add(seen, names->pdata[i]);
    }
}

/* The rows above it may be runs, or a title such as "grid,512,512". */
static bool check_is_not_late_header(const Reader *reader, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    return csv->header || !reader->survey->rows || csv->row->cells->len != csv->width ||
           pm_count_numeric(csv->row) || !is_evident_header(csv->row->cells) ||
           pm_fail(error,
                   "%s:%zu: the header follows a row of numbers; move it up, or start such a title with #",
                   csv->path, csv->line);
}

static bool survey_rows(Reader *reader, GArray *saved, GStringChunk *texts, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    do {
        if (!check_is_not_late_header(reader, error))
            return false;
        if (pm_skips_take_row(reader->skips))
            continue;
        SavedRow row = {g_string_chunk_insert_len(texts, csv->row->text, (gssize)csv->row->length),
                        csv->title, csv->line, csv->row->terminated};
        g_array_append_val(saved, row);
        size_t numbers = pm_count_numeric(csv->row) + (find_cell(reader, is_serial_label) != NULL);
        /* A last row of totals would make a constant column vary. */
        if (numbers >= (reader->is_history ? 1 : 2) &&
            !(reader->survey->rows && pm_is_summary_label(cell_in(reader, 0)) &&
              reader->survey->columns[0].numeric))
            pm_survey_add_row(reader->survey);
    } while (pm_csv_next(reader->csv, error));
    return !*error;
}

static bool check_name_is_unique(const Reader *reader, int chosen, GError **error)
{
    const PmSurveyColumn *columns = reader->survey->columns;
    for (int i = 0; i < reader->survey->width; i++)
        if (i != chosen && columns[i].name == columns[chosen].name)
            return pm_csv_refuse_repeated_name(reader->csv, columns[i].name, error);
    return true;
}

static bool choose_columns(Reader *reader, const SavedRow *first, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    const PmSurvey *survey = reader->survey;
    if (!reader->request->metric && pm_counts_run_across(survey))
        return pm_fail(error,
                       "%s:%zu: the counts seem to run across this line; write a row for each count and its "
                       "time, or name the columns with --by and --metric",
                       csv->path, csv->header ? csv->layout.line : first->line);
    if (!pm_timing_choose_count(survey, reader->request, &reader->count, error) ||
        !pm_timing_choose_measure(survey, reader->request, &reader->count, first->title, &reader->measure,
                                  error) ||
        !check_name_is_unique(reader, reader->measure.column, error))
        return false;
    for (size_t i = 0; i < reader->count.n_factors; i++) {
        const char *name = survey->columns[reader->count.factors[i]].name;
        reader->count_name = i ? pm_phrase("%s*%s", reader->count_name, name) : name;
        if (!check_name_is_unique(reader, reader->count.factors[i], error))
            return false;
    }
    make_names_distinct(reader->names);
    return true;
}

static void restore_row(PmCsvReader *csv, const SavedRow *row, bool is_first)
{
    pm_csv_record_split(csv->row, row->text, strlen(row->text), csv->layout.separator);
    csv->row->terminated = row->terminated;
    csv->line = row->line;
    if (is_first || row->title != row[-1].title)
        csv->title = row->title;
}

static void join_parts(const Reader *reader)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t t = 0; t < reader->trials->len; t++)
        pm_metadata_collect_keys(((PmTrial *)reader->trials->pdata[t])->metadata, keys);
    pm_join_parts_of_runs(reader->trials, keys, reader->request);
}

static bool read_rows(Reader *reader, GError **error)
{
    g_autoptr(GArray) saved = g_array_new(false, false, sizeof(SavedRow));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    if (!survey_rows(reader, saved, texts, error))
        return false;
    const SavedRow *rows = (const void *)saved->data;
    bool has_runs = reader->survey->rows;
    if (has_runs)
        restore_row(reader->csv, rows, true);
    if (has_runs && !choose_columns(reader, rows, error))
        return false;
    for (size_t i = 0; i < saved->len; i++) {
        restore_row(reader->csv, &rows[i], i == 0);
        if (!(has_runs ? read_run(reader, error) : skip_text(reader)))
            return false;
    }
    if (reader->bare_line && reader->suffixed_line)
        return pm_fail(error,
                       "%s:%zu: the time has no unit, but that on line %zu has; name one in the header",
                       reader->csv->path, reader->bare_line, reader->suffixed_line);
    pm_drop_lone_summaries(reader->trials, reader->contexts, reader->skips);
    pm_name_sections_and_serial_runs(reader->trials, reader->contexts);
    if (pm_timing_is_hyperfine(reader->csv))
        pm_name_hyperfine_variants(reader->trials, reader->names);
    join_parts(reader);
    return pm_skips_report(reader->skips, reader->trials->len > 0, error);
}

static bool timings_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find_numbers(source->path, source->stream, is_evident_header);
    /* What is stored or exported may be a history, with no column that could be a count. */
    PmRequest adjusted = *request;
    adjusted.count_optional |= request->all_metrics && !csv;
    request = &adjusted;
    if (request->count_optional && !(csv && csv->header)) {
        g_clear_pointer(&csv, pm_csv_free);
        csv = find_history(source->path, source->stream);
    }
    if (!csv)
        return pm_fail(error, "%s: has no rows with a count and a time, as a timing table must",
                       source->path);
    if (request->ranks || request->threads)
        return pm_fail_usage(error,
                             "%s: a timing table has no threads for --ranks or --threads to keep; choose "
                             "rows with --where",
                             source->path);
    if (!pm_csv_first(csv, request->decimal_mark, error) || !pm_csv_check_key_count(csv, error))
        return false;
    g_autoptr(PmSkips) skips = pm_skips_new(csv, request);
    g_autoptr(PmSurvey) survey = pm_survey_new(csv);
    g_autoptr(GArray) contexts = g_array_new(false, false, sizeof(PmRunContext));
    Reader reader = {.csv = csv,
                     .request = request,
                     .skips = skips,
                     .survey = survey,
                     .names = survey->names,
                     .unit_column = pm_timing_unit_column(csv),
                     .is_history = request->count_optional && csv->header && !is_evident_header(csv->header),
                     .trials = trials,
                     .contexts = contexts};
    return read_rows(&reader, error);
}

const PmLoader pm_loader_csv_timings = {
    .name = "csv-timings",
    .summary = "a run a row, with a count and a time or a rate; also hyperfine and sacct -P",
    .probe = timings_probe,
    .tabular = true,
    .load = timings_load,
};
