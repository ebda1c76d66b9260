/* Reads the rows of a table that has been understood, and makes a trial of each run. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/trial/rank_summary.h"
#include "loaders/build/trial_builder.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/tables/run_parts.h"
#include "loaders/tables/table_runs.h"
#include "loaders/tables/tidy.h"

#define SERIAL_WORDS "serial|sequential|seq"

/* What scripts write for a run that gave no time. */
#define NO_RESULT "-1|-1.0"

typedef struct {
    PmTableRuns *table;
    const PmGrid *grid;
    const PmRequest *request;
    const char **keys;   /* by column: its name, made distinct; NULL if it is no metadata */
    GPtrArray *statuses; /* the columns that may say that a run failed */
    GPtrArray *runs, *failed;
    bool any_serial;
    size_t bare_line, suffixed_line; /* of a time without a unit, and of one such as "400 ms" */
} Reader;

typedef struct {
    const PmGridColumn *column;
    PmCellKind kind;
    double number;
} Quantity;

static const PmGridColumn *column_at(const Reader *reader, int column)
{
    return pm_grid_column(reader->grid, (size_t)column);
}

/* A column that shares its name may still hold a problem size, so it gets a key of its own. */
static void find_keys(Reader *reader)
{
    const char *spread = pm_phrase(PM_SPREAD_OF "%s", column_at(reader, reader->table->measure.column)->name);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < reader->grid->columns->len; i++) {
        const PmGridColumn *column = pm_grid_column(reader->grid, i);
        const char *key = (int)i == reader->table->measure.column ? reader->table->measure.name
                          : column->name == spread                ? pm_intern("stddev")
                                                                  : column->name;
        reader->keys[i] = g_hash_table_add(seen, (void *)key) ? key : pm_phrase("%s %zu", key, i + 1);
        if (pm_key_kind(key) == PM_KEY_STATUS && !pm_request_names_key(reader->request, key))
            g_ptr_array_add(reader->statuses, (void *)column);
    }
}

static bool has_cell(const Reader *reader, size_t row, bool (*matches)(const char *cell))
{
    for (size_t i = 0; i < reader->grid->columns->len; i++)
        if (matches(pm_grid_cell(pm_grid_column(reader->grid, i), row)))
            return true;
    return false;
}

static bool is_serial_label(const char *cell)
{
    return pm_word_index(cell, SERIAL_WORDS) >= 0;
}

/* A serial run has one core, whether its count is written as the word, a dash, 0 or nothing. */
static Quantity read_count(const Reader *reader, size_t factor, size_t row)
{
    Quantity count = {column_at(reader, reader->table->count.factors[factor]), PM_CELL_NUMBER, 1};
    const char *cell = pm_grid_cell(count.column, row);
    if (*cell != '0' && pm_cell_number(cell, count.column->mark, &count.number) == PM_CELL_NUMBER)
        return count;
    count.number = 1;
    bool left_out = pm_word_index(cell, "|0|-|null|none") >= 0;
    if (!is_serial_label(cell) && !(left_out && (factor || has_cell(reader, row, is_serial_label))))
        count.kind = pm_cell_count(cell, count.column->mark, &count.number);
    return count;
}

static const char *closing_word(const char *cell)
{
    const char *start = cell + strlen(cell);
    while (start > cell && !g_ascii_isdigit(start[-1]) && start[-1] != ' ')
        start--;
    return start;
}

/* A column `value` holds whatever each row's unit says, and a rate must not pass for a time. */
static PmMeasureColumn measure_of_row(const Reader *reader, size_t row)
{
    PmMeasureColumn measure = reader->table->measure;
    const PmGridColumn *units = reader->table->survey->units;
    const char *unit = pm_grid_cell(units, row), *name = column_at(reader, measure.column)->name;
    if (!*unit || unit == pm_grid_cell(units, 0) || pm_word_index(name, PM_VALUE_WORDS) < 0)
        return measure;
    return pm_seconds_in_unit(unit) != 0
               ? (PmMeasureColumn){measure.column, name, PM_METRIC_WALL_TIME, 0}
               : (PmMeasureColumn){measure.column, pm_phrase("%s (%s)", name, unit), PM_METRIC_COUNTER, 0};
}

static Quantity read_measure(Reader *reader, int column, size_t row)
{
    Quantity time = {.column = column_at(reader, column)};
    const char *cell = pm_cell_after_label(pm_grid_cell(time.column, row));
    char mark = time.column->mark;
    double unit = reader->table->measure.seconds_a_unit, number;
    if (measure_of_row(reader, row).kind == PM_METRIC_COUNTER) {
        time.kind = pm_cell_number(cell, mark, &time.number);
        /* "12 min" under "time per epoch" */
        if (time.kind == PM_CELL_TEXT &&
            g_str_has_prefix(pm_measure_of(reader->table->measure.name).unit, "s/"))
            time.kind = pm_cell_seconds(cell, mark, 1, &time.number);
        return time;
    }
    if (unit == 0)
        unit = pm_seconds_in_unit(pm_grid_cell(reader->table->survey->units, row));
    time.kind = pm_cell_seconds(cell, mark, unit == 0 ? 1 : unit, &time.number);
    if (unit != 0 || time.kind != PM_CELL_NUMBER || column != reader->table->measure.column)
        return time;
    if (pm_cell_number(cell, mark, &number) == PM_CELL_NUMBER)
        reader->bare_line = pm_grid_row(reader->grid, row)->line;
    else if (!strchr(cell, ':') && pm_seconds_in_unit(closing_word(cell)) != 1)
        reader->suffixed_line = pm_grid_row(reader->grid, row)->line;
    return time;
}

/* A count of 1.024 is a thousand in some countries, so only --by allows a fraction, or a part of one node. */
static bool check_quantity(const Reader *reader, Quantity quantity, size_t row, GError **error)
{
    const PmGridColumn *column = quantity.column;
    g_assert(column);
    bool is_measure = column == column_at(reader, reader->table->measure.column);
    bool may_be_fraction = is_measure || reader->request->count_column ||
                           (reader->table->count.nodes >= 0 &&
                            column == column_at(reader, reader->table->count.nodes) && quantity.number < 1);
    if (quantity.kind == PM_CELL_NUMBER && quantity.number > 0 &&
        (may_be_fraction || quantity.number == floor(quantity.number)))
        return true;
    guint position = 0;
    g_ptr_array_find(reader->grid->columns, column, &position);
    const char *wanted = !is_measure ? "a whole count above 0 (for thousands, see --decimal-mark)"
                         : reader->table->measure.kind == PM_METRIC_COUNTER ? "a finite number above 0"
                                                                            : "a finite time above 0";
    return pm_refuse_cell((PmCellPlace){reader->grid->path, pm_grid_row(reader->grid, row)->line, position,
                                        reader->grid->has_header ? column->name : ""},
                          pm_grid_cell(column, row), quantity.kind, wanted, error);
}

static PmTableRun *make_run(Reader *reader, size_t row, double count, double value)
{
    PmTableRun *run = g_new(PmTableRun, 1);
    *run = (PmTableRun){pm_grid_row(reader->grid, row)->line,
                        count,
                        value,
                        g_array_sized_new(false, false, sizeof(PmPair), reader->grid->columns->len + 4),
                        NULL,
                        measure_of_row(reader, row)};
    for (size_t i = 0; i < reader->grid->columns->len; i++) {
        const PmGridColumn *column = pm_grid_column(reader->grid, i);
        const char *cell = pm_grid_cell(column, row);
        bool is_plain = !cell[strspn(cell, column->mark == '.' || column->mark == PM_MARK_NO_COMMA_SEEN
                                               ? G_CSET_DIGITS "."
                                               : G_CSET_DIGITS)];
        g_autofree char *plain =
            !is_plain && !g_ascii_isalpha(*cell) ? pm_cell_plain(cell, column->mark) : NULL;
        if (*cell && (column != reader->table->survey->units || pm_seconds_in_unit(cell) == 0))
            pm_metadata_put(run->metadata, (PmPair){reader->keys[i], plain ? pm_intern(plain) : cell});
    }
    const GArray *phases = reader->table->phases;
    for (size_t i = 0; phases && i < phases->len; i++) {
        Quantity phase = read_measure(reader, g_array_index(phases, int, i), row);
        run->phases = run->phases ? run->phases : g_array_new(false, false, sizeof(PmPhase));
        if (phase.kind == PM_CELL_NUMBER && phase.number >= 0)
            g_array_append_vals(run->phases, &(PmPhase){phase.column->name, phase.number}, 1);
    }
    return run;
}

static const char *row_as_text(const Reader *reader, size_t row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < reader->grid->columns->len && text->len < 60; i++) {
        const PmGridColumn *column = pm_grid_column(reader->grid, i);
        if (*pm_grid_cell(column, row))
            g_string_append_printf(text, "%s%s", text->len ? "," : "",
                                   pm_shown_value(column->name, pm_grid_cell(column, row)));
    }
    return pm_phrase("'%.60s'", text->str);
}

/* `why` starts with "failed". */
static bool lose_run(Reader *reader, size_t row, double count, PmSkipReason reason, const char *example,
                     const char *why)
{
    if (count <= 0 || !reader->request->keeps_failed)
        pm_skips_add(&reader->table->skips, reason, pm_grid_row(reader->grid, row)->line, example);
    if (count > 0) {
        PmTableRun *run = make_run(reader, row, count, NAN);
        pm_metadata_set(run->metadata, PM_RUN_STATUS, why);
        g_ptr_array_add(reader->request->keeps_failed ? reader->runs : reader->failed, run);
    }
    return true;
}

static const char *failure_in(const Reader *reader, size_t row)
{
    for (size_t i = 0; i < reader->statuses->len; i++) {
        const PmGridColumn *column = reader->statuses->pdata[i];
        const char *cell = pm_grid_cell(column, row);
        if (pm_status_is_failure(column->name, cell))
            return strcmp(column->name, PM_RUN_STATUS) == 0
                       ? cell
                       : pm_phrase("failed: %s %.40s", column->name, cell);
    }
    return NULL;
}

static bool is_text(Quantity quantity, size_t row)
{
    const char *cell = pm_grid_cell(quantity.column, row);
    return quantity.kind == PM_CELL_TEXT && !(*cell && pm_cell_is_not_finite(cell));
}

static bool read_row(Reader *reader, size_t row, GError **error)
{
    const PmTableRuns *table = reader->table;
    Quantity used[1 + PM_MOST_FACTORS] = {read_measure(reader, table->measure.column, row)};
    size_t n_used = 1 + table->count.n_factors, line = pm_grid_row(reader->grid, row)->line;
    double count = 1;
    bool lacks_number = is_text(used[0], row), is_serial = false;
    for (size_t i = 1; i < n_used; i++) {
        used[i] = read_count(reader, i - 1, row);
        const char *cell = pm_grid_cell(used[i].column, row);
        /* sacct writes 1,040 CPUs as 1.02K. */
        if (used[i].kind == PM_CELL_TEXT && g_ascii_isdigit(*cell) &&
            g_ascii_strcasecmp(closing_word(cell), "K") == 0)
            return pm_fail(
                error, "%s:%zu: the count '%s' may be rounded; write it in full, as sacct --noconvert does",
                reader->grid->path, line, cell);
        count *= used[i].kind == PM_CELL_NUMBER ? used[i].number : 0;
        lacks_number |= is_text(used[i], row);
        is_serial |= !g_ascii_isdigit(*cell) && is_serial_label(cell);
    }
    const char *failure = failure_in(reader, row);
    if (failure)
        return lose_run(reader, row, count, PM_SKIP_FAILED,
                        pm_phrase("by %s", failure + strcspn(failure, " ") + !!strchr(failure, ' ')),
                        failure);
    bool is_sound = !lacks_number, is_zero = used[0].kind == PM_CELL_NUMBER && used[0].number == 0;
    for (size_t i = 0; is_sound && i < n_used; i++)
        is_sound = check_quantity(reader, used[i], row, NULL);
    if (!is_sound && has_cell(reader, row, pm_is_summary_label)) {
        pm_skips_add(&reader->table->skips, PM_SKIP_SUMMARY, line, NULL);
        return true;
    }
    if (lacks_number || pm_word_index(pm_grid_cell(used[0].column, row), NO_RESULT) >= 0)
        return lose_run(reader, row, count, PM_SKIP_UNREADABLE, row_as_text(reader, row),
                        "failed: it has no result");
    /* A phase may well take no time. */
    if (is_zero && !pm_grid_find(reader->grid, "phase|event"))
        return lose_run(reader, row, count, PM_SKIP_ZERO, NULL, "failed: its result is 0");
    for (size_t i = is_zero; i < n_used; i++)
        if (!check_quantity(reader, used[i], row, error))
            return pm_csv_forgive(reader->request->skip_damaged, error);
    PmTableRun *run = make_run(reader, row, count, used[0].number);
    if (is_serial && !pm_metadata_get(run->metadata, "variant"))
        pm_metadata_set(run->metadata, "variant", "serial");
    reader->any_serial |= is_serial;
    g_ptr_array_add(reader->runs, run);
    return true;
}

static void set_unless_column(PmMetadata *metadata, const char *key, const char *value)
{
    if (value && *value && !pm_metadata_get(metadata, key))
        pm_metadata_set(metadata, key, value);
}

static bool has_sections(const PmGrid *grid)
{
    for (size_t row = 1; row < grid->rows->len; row++)
        if (pm_grid_row(grid, row)->section != pm_grid_row(grid, 0)->section)
            return true;
    return false;
}

static bool read_rows(Reader *reader, GError **error)
{
    bool with_sections = has_sections(reader->grid);
    for (size_t row = 0; row < reader->grid->rows->len; row++) {
        size_t had = reader->runs->len;
        const char *section = pm_grid_row(reader->grid, row)->section;
        if (!read_row(reader, row, error))
            return false;
        if (with_sections && reader->runs->len > had)
            set_unless_column(((PmTableRun *)reader->runs->pdata[had])->metadata, "section",
                              section ? section : "untitled");
    }
    return !reader->bare_line || !reader->suffixed_line ||
           pm_fail(error, "%s:%zu: the time has no unit, but that on line %zu has; name one in the header",
                   reader->grid->path, reader->bare_line, reader->suffixed_line);
}

/* The phases become the events of its mean thread, and `other` is what they leave of the run. */
static PmTrial *trial_with_phases(const Reader *reader, const PmTableRun *run, const char *origin,
                                  GPtrArray *trials, GError **error)
{
    PmSource source = {.path = origin};
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(&source, reader->request, trials);
    uint32_t metric = pm_builder_metric(builder, reader->table->measure.name, PM_METRIC_WALL_TIME, 1);
    double rest = run->value;
    for (size_t i = 0; i <= run->phases->len; i++) {
        PmPhase phase =
            i < run->phases->len ? g_array_index(run->phases, PmPhase, i) : (PmPhase){"(rest)", rest};
        rest -= phase.seconds;
        if (phase.seconds > 1e-9 * run->value)
            pm_builder_add(pm_builder_thread_by_key(builder, 0), metric,
                           pm_call_tree_child(builder->tree, PM_NO_NODE, phase.name, ""),
                           (PmCell){{phase.seconds, phase.seconds, 0}});
    }
    PmTrial *trial = builder->trial;
    trial->fields &= ~PM_FIELD(PM_CALLS);
    if (!pm_builder_finish(builder, NULL, error))
        return NULL;
    trial->detail = PM_DETAIL_STATISTICS;
    PmValues *values = pm_trial_metric(trial, 0)->values;
    if (values) {
        pm_values_open_extremes(values, pm_events_count(trial->events));
        values->slowest = run->value;
    }
    return trial;
}

static PmTrial *trial_of_time(const Reader *reader, const PmTableRun *run, char *origin, GPtrArray *trials)
{
    const PmTrial *before = trials->len ? trials->pdata[trials->len - 1] : NULL;
    bool is_like = before && before->detail == PM_DETAIL_RUN_TIME &&
                   pm_trial_metric(before, 0)->name == run->measure.name &&
                   pm_trial_metric(before, 0)->kind == run->measure.kind;
    PmTrial *trial = is_like ? pm_trial_new_like(before, origin, g_array_ref(run->metadata))
                             : pm_trial_new(origin, reader->request);
    if (!is_like) {
        g_free(origin);
        trial->detail = PM_DETAIL_RUN_TIME;
        pm_trial_add_metric(trial, run->measure.name, run->measure.kind);
    }
    g_ptr_array_add(trials, trial);
    return trial;
}

static bool add_trial(const Reader *reader, const PmTableRun *run, const char *table, GPtrArray *trials,
                      GError **error)
{
    const PmRequest *request = reader->request;
    const PmTableRuns *runs = reader->table;
    char line[PM_WHOLE_TEXT_SIZE];
    pm_format_whole(line, run->line);
    g_autofree char *origin = g_strconcat(reader->grid->path, ":", line, NULL);
    /* What is stored or exported keeps its phases as metadata. */
    bool with_events = run->phases && run->value > 0 && pm_request_event_use(request) != PM_EVENTS_UNUSED &&
                       !request->all_metrics && request->statistics_suffice && !request->metric;
    PmTrial *trial = with_events ? trial_with_phases(reader, run, origin, trials, error)
                                 : trial_of_time(reader, run, g_steal_pointer(&origin), trials);
    if (!trial)
        return false;
    bool counts_by_name = !runs->count_name && request->count_column;
    trial->name = counts_by_name ? NULL : g_strdup(line);
    trial->cores = run->count;
    trial->run_time = run->value;
    trial->count_name = runs->count_name;
    g_array_unref(trial->metadata);
    PmMetadata *metadata = trial->metadata = g_array_ref(run->metadata);
    set_unless_column(metadata, "cores", pm_number_phrase(run->count));
    if (runs->count.nodes >= 0)
        set_unless_column(metadata, "nodes", pm_metadata_get(metadata, reader->keys[runs->count.nodes]));
    const char *ranks =
        runs->count.ranks >= 0 ? pm_metadata_get(metadata, reader->keys[runs->count.ranks]) : NULL;
    double number;
    trial->ranks =
        ranks && pm_cell_count(ranks, '.', &number) == PM_CELL_NUMBER && number >= 1 && number <= G_MAXINT
            ? (size_t)number
            : 0;
    set_unless_column(metadata, "ranks", trial->ranks ? pm_number_phrase((double)trial->ranks) : NULL);
    set_unless_column(metadata, "file", reader->grid->path);
    set_unless_column(metadata, "table", table);
    set_unless_column(metadata, "variant", reader->any_serial ? "parallel" : NULL);
    return true;
}

/* Several runs may come from one line. */
static void make_names_distinct(GPtrArray *trials)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < trials->len; i++) {
        PmTrial *trial = trials->pdata[i];
        if (!trial->name)
            continue;
        char *name = g_strndup(trial->name, strcspn(trial->name, "."));
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, name));
        if (earlier) {
            g_free(trial->name);
            trial->name = g_strdup_printf("%s.%zu", name, earlier + 1);
        }
        g_hash_table_insert(uses, name, GSIZE_TO_POINTER(earlier + 1));
    }
}

bool pm_table_runs_add_trials(PmTableRuns *runs, const char *table, GPtrArray *trials, GError **error)
{
    g_autofree const char **keys = g_new(const char *, runs->grid->columns->len);
    g_autoptr(GPtrArray) statuses = g_ptr_array_new();
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func((GDestroyNotify)pm_table_run_free);
    g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func((GDestroyNotify)pm_table_run_free);
    Reader reader = {runs, runs->grid, runs->request, keys, statuses, read, failed, .any_serial = false};
    find_keys(&reader);
    if (!read_rows(&reader, error))
        return false;
    PmMetric metric = runs->measure.kind == PM_METRIC_COUNTER
                          ? pm_metric_of_key(runs->measure.name)
                          : pm_metric_new(runs->measure.name, runs->measure.kind);
    pm_join_parts_of_runs(read, &metric, runs->request);
    /* The file of one job that failed must not end the study, which names it. */
    const GPtrArray *kept = read->len || runs->request->all_metrics ? read : failed;
    bool shares_lines = trials->len > 0;
    for (size_t i = 0, line = 0; i < kept->len; i++) {
        PmTableRun *run = kept->pdata[i];
        shares_lines |= run->line <= line;
        line = run->line;
        if (!add_trial(&reader, run, table, trials, error))
            return false;
        pm_table_run_free(g_steal_pointer(&kept->pdata[i]));
    }
    if (shares_lines)
        make_names_distinct(trials);
    if (runs->measure.kind != PM_METRIC_COUNTER && runs->measure.seconds_a_unit != 0 &&
        runs->measure.seconds_a_unit != 1 && runs->measure.seconds_a_unit == pm_unit_around(runs->grid) &&
        pm_time_unit(runs->measure.name) == 0)
        pm_note("%s: the unit of '%s' is taken from the text above the table", runs->grid->path,
                runs->measure.name);
    return (kept == failed && failed->len) ||
           pm_skips_report(&runs->skips, runs->grid->path, kept->len > 0, error);
}
