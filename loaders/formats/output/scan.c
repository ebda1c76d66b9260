#include "loaders/formats/output/scan.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/output/extraction.h"
#include "loaders/formats/output/lines.h"
#include "loaders/formats/output/timers.h"
#include "loaders/parse/cell_number.h"

/* Leads the key of a measure in a report of progress, as the run's own may have the same name. */
#define IN_STEP '\n'

#define CLOCK_WORDS "elapsed|wall|walltime|wallclock|clock|runtime|execution"

enum {
    MOST_KEYS = 200, /* of a run; only counts and measures are taken beyond half of them */
    MOST_REPEATS = 1000,
    LONG_FILE = 10000,      /* in lines */
    RISING_IS_PROGRESS = 5, /* so many times in a row */
};

/* What the open run has stated under one key. Nothing is interned yet, as a log may have endless values. */
typedef struct {
    char *key;
    PmStatementKind kind;
    PmStatementOrigin origin;
    size_t line, statements;
    GPtrArray *cells;
    char *greatest, *first_worker;
    double greatest_value;
    bool varies, has_fallen;
    bool follows_step; /* it was stated between two reports of progress, or in one */
} Entry;

typedef struct {
    PmStatements *statements;
    PmTimerReader timer;
    GArray *extractions;
    GPtrArray *runs;
    GPtrArray *entries; /* of the open run, in the order of their first statement */
    GHashTable *by_key;
    size_t first_line, setting_line, measure_line, failure_line, step_line, steps, kept_cells;
    const char *failure, *next_failure;
    bool has_words; /* some line is more than a number */
} Scan;

double pm_output_value(const char *cell)
{
    double number;
    return pm_cell_seconds(cell, '.', 1, &number) == PM_CELL_NUMBER ? number : NAN;
}

static void free_measure(void *data)
{
    g_ptr_array_unref(((PmOutputMeasure *)data)->cells);
    g_free(data);
}

PmOutputRun *pm_output_run_new(size_t line)
{
    PmOutputRun *run = g_new(PmOutputRun, 1);
    *run = (PmOutputRun){line, pm_metadata_new(), pm_metadata_new(),
                         g_ptr_array_new_with_free_func(free_measure), NULL};
    return run;
}

void pm_output_run_free(PmOutputRun *run)
{
    g_array_unref(run->counts);
    g_array_unref(run->settings);
    g_ptr_array_unref(run->measures);
    g_free(run);
}

PmOutputMeasure *pm_output_run_find(const PmOutputRun *run, const char *key)
{
    for (size_t i = 0; i < run->measures->len; i++)
        if (((PmOutputMeasure *)run->measures->pdata[i])->key == key)
            return run->measures->pdata[i];
    return NULL;
}

static void add_missing(PmMetadata *pairs, const PmMetadata *others)
{
    for (size_t i = 0; i < others->len; i++)
        if (!pm_metadata_get(pairs, pm_metadata_at(others, i).key))
            pm_metadata_put(pairs, pm_metadata_at(others, i));
}

void pm_output_run_absorb(PmOutputRun *run, PmOutputRun *other)
{
    add_missing(run->counts, other->counts);
    add_missing(run->settings, other->settings);
    run->failure = run->failure ? run->failure : other->failure;
    for (size_t i = 0; i < other->measures->len; i++) {
        PmOutputMeasure *measure = other->measures->pdata[i];
        if (pm_output_run_find(run, measure->key))
            continue;
        PmOutputMeasure *copy = g_new(PmOutputMeasure, 1);
        *copy = *measure;
        g_ptr_array_ref(copy->cells);
        g_ptr_array_add(run->measures, copy);
    }
}

static void free_entry(void *data)
{
    Entry *entry = data;
    g_free(entry->key);
    g_ptr_array_unref(entry->cells);
    g_free(entry->greatest);
    g_free(entry->first_worker);
    g_free(entry);
}

static bool is_measure(PmStatementKind kind)
{
    return kind == PM_STATES_TIME || kind == PM_STATES_RATE;
}

static const char *last_cell(const Entry *entry)
{
    return entry->cells->pdata[entry->cells->len - 1];
}

static void add_measure(Scan *scan, PmOutputRun *run, const Entry *entry)
{
    double least = INFINITY;
    for (size_t i = 0; i < entry->cells->len; i++)
        least = fmin(least, pm_output_value(entry->cells->pdata[i]));
    bool rises = !entry->has_fallen && entry->greatest_value > 1.5 * least;
    bool is_progress = entry->statements > 1 && entry->origin != PM_BY_TIMER &&
                       (entry->follows_step || (rises && entry->statements >= RISING_IS_PROGRESS));
    /* The last reading of a clock is the time so far. */
    if (is_progress && entry->origin != PM_BY_USER && !(rises && pm_has_word(entry->key, CLOCK_WORDS)))
        return;
    const char *key = entry->key + (*entry->key == IN_STEP);
    if (key != entry->key && g_hash_table_contains(scan->by_key, key))
        return;
    PmOutputMeasure *measure = g_new(PmOutputMeasure, 1);
    *measure = (PmOutputMeasure){pm_intern(key),
                                 entry->origin,
                                 entry->kind == PM_STATES_RATE,
                                 g_ptr_array_new(),
                                 entry->statements,
                                 pm_intern(entry->greatest),
                                 least,
                                 entry->greatest_value};
    g_ptr_array_add(run->measures, measure);
    if (is_progress && rises) {
        g_ptr_array_add(measure->cells, (void *)measure->greatest);
        measure->statements = 1;
        measure->least_value = measure->greatest_value;
        measure->origin = entry->origin == PM_BY_USER ? PM_BY_USER : PM_BY_HINT;
        pm_metadata_set_number(run->settings, "reported steps", (double)entry->statements);
        return;
    }
    for (size_t i = 0; i < entry->cells->len; i++)
        g_ptr_array_add(measure->cells, (void *)pm_intern(entry->cells->pdata[i]));
    scan->kept_cells += entry->cells->len;
}

static bool agree(const PmMetadata *one, const PmMetadata *other)
{
    for (size_t i = 0; i < one->len; i++) {
        const char *value = pm_metadata_get(other, pm_metadata_at(one, i).key);
        if (value && value != pm_metadata_at(one, i).value)
            return false;
    }
    return true;
}

/* A program may state its count again between its times. */
static bool continues(const PmOutputRun *before, const PmOutputRun *run)
{
    for (size_t i = 0; i < run->measures->len; i++)
        if (pm_output_run_find(before, ((PmOutputMeasure *)run->measures->pdata[i])->key))
            return false;
    return !before->failure && !(run->failure && !run->measures->len) && agree(before->counts, run->counts) &&
           agree(before->settings, run->settings);
}

static void close_run(Scan *scan)
{
    PmOutputRun *run = pm_output_run_new(scan->first_line);
    for (size_t i = 0; i < scan->entries->len; i++) {
        const Entry *entry = scan->entries->pdata[i];
        if (is_measure(entry->kind))
            add_measure(scan, run, entry);
        else if (entry->kind == PM_STATES_COUNT || !entry->varies || entry->origin >= PM_BY_TIMER)
            pm_metadata_set(entry->kind == PM_STATES_COUNT ? run->counts : run->settings, entry->key,
                            last_cell(entry));
    }
    scan->kept_cells += scan->entries->len;
    run->failure = scan->failure;
    PmOutputRun *before = scan->runs->len ? scan->runs->pdata[scan->runs->len - 1] : NULL;
    /* Where a loop of runs is ended after a run's report, it is the next that is lost. */
    bool is_next_lost = before && run->failure && run->measures->len &&
                        scan->failure_line > scan->measure_line && scan->steps < 2;
    run->failure = is_next_lost ? NULL : run->failure;
    if (before && continues(before, run)) {
        pm_output_run_absorb(before, run);
        pm_output_run_free(run);
    } else {
        g_ptr_array_add(scan->runs, run);
    }
    if (is_next_lost) {
        g_ptr_array_add(scan->runs, run = pm_output_run_new(scan->failure_line));
        run->failure = scan->failure;
    }
}

/* What was stated before the line `kept_before` is of a loop further out, and holds for the next run too. */
static void start_run(Scan *scan, size_t kept_before, size_t line)
{
    close_run(scan);
    for (unsigned i = scan->entries->len; i-- > 0;) {
        const Entry *entry = scan->entries->pdata[i];
        if (entry->line < kept_before && !is_measure(entry->kind))
            continue;
        g_hash_table_remove(scan->by_key, entry->key);
        g_ptr_array_remove_index(scan->entries, i);
    }
    scan->first_line = line;
    scan->measure_line = scan->step_line = scan->steps = 0;
    scan->failure = NULL;
}

/* What a line is about, besides its values. */
typedef struct {
    const char *worker;
    bool is_step;
} Subject;

/* A key that recurs starts a run if a setting and a measure have both been stated since. So it does not
 * matter which of them a program prints first. */
static bool starts_run(const Scan *scan, const PmStatement *statement, const Entry *entry, Subject subject)
{
    bool is_same = strcmp(statement->value, last_cell(entry)) == 0;
    if (statement->kind == PM_STATES_COUNT && !is_same)
        return true;
    if (is_measure(statement->kind) && (scan->failure || scan->next_failure))
        return !subject.worker;
    bool is_in_loop = scan->steps > 1 && entry->line >= scan->step_line;
    return !subject.worker && !subject.is_step && !is_in_loop && scan->setting_line >= entry->line &&
           scan->measure_line >= entry->line;
}

static Entry *add_entry(Scan *scan, const PmStatement *statement, size_t line)
{
    bool matters = statement->kind != PM_STATES_VALUE && statement->origin != PM_BY_HINT;
    if (scan->entries->len >= (matters ? MOST_KEYS : MOST_KEYS / 2) && statement->origin < PM_BY_TIMER)
        return NULL;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_strdup(statement->key),
                     statement->kind,
                     statement->origin,
                     line,
                     .cells = g_ptr_array_new_with_free_func(g_free),
                     .greatest_value = -INFINITY};
    g_ptr_array_add(scan->entries, entry);
    g_hash_table_insert(scan->by_key, entry->key, entry);
    return entry;
}

/* The workers of a run take as long as the slowest, until the first of them reports again. */
static void record_measure(Scan *scan, Entry *entry, const char *cell, Subject subject)
{
    double value = pm_output_value(cell);
    bool is_further_worker =
        subject.worker && entry->first_worker && strcmp(subject.worker, entry->first_worker) != 0;
    if (subject.worker && !entry->first_worker)
        entry->first_worker = g_strdup(subject.worker);
    if (!entry->greatest || value > entry->greatest_value) {
        g_free(entry->greatest);
        entry->greatest = g_strdup(cell);
    }
    entry->has_fallen |= value < entry->greatest_value && !is_further_worker;
    entry->greatest_value = fmax(entry->greatest_value, value);
    if (is_further_worker) {
        if (value > pm_output_value(last_cell(entry))) {
            g_ptr_array_remove_index(entry->cells, entry->cells->len - 1);
            g_ptr_array_add(entry->cells, g_strdup(cell));
        }
        return;
    }

    /* A repeat has many steps, and a report of progress only one. */
    entry->follows_step =
        entry->statements && (subject.is_step || (scan->steps > 1 && scan->steps <= entry->statements + 2));
    if (entry->statements++ < MOST_REPEATS)
        g_ptr_array_add(entry->cells, g_strdup(cell));
}

static void record(Scan *scan, const PmStatement *statement, Subject subject, size_t line)
{
    Entry *entry = g_hash_table_lookup(scan->by_key, statement->key);
    bool is_share = subject.worker && statement->kind != PM_STATES_COUNT &&
                    statement->kind != PM_STATES_TIME && statement->origin != PM_BY_USER;
    if (is_share || !(entry = entry ? entry : add_entry(scan, statement, line)) ||
        is_measure(entry->kind) != is_measure(statement->kind))
        return;
    if (is_measure(statement->kind)) {
        record_measure(scan, entry, statement->value, subject);
        scan->measure_line = line;
        if (statement->origin == PM_BY_TIMER && scan->next_failure)
            scan->failure = g_steal_pointer(&scan->next_failure);
        return;
    }
    if (statement->kind == PM_STATES_COUNT || (statement->kind == PM_STATES_SETTING && !subject.is_step))
        scan->setting_line = line;
    if (entry->cells->len && strcmp(last_cell(entry), statement->value) == 0)
        return;
    entry->varies = entry->cells->len && (entry->kind == PM_STATES_VALUE || scan->steps);
    g_ptr_array_set_size(entry->cells, 0);
    g_ptr_array_add(entry->cells, g_strdup(statement->value));
}

static void find_statements(Scan *scan, const char *line)
{
    PmStatements *statements = scan->statements;
    pm_statements_begin(statements);
    const char *text = line + strspn(line, " \t");
    bool is_number = !text[strspn(text, G_CSET_DIGITS ".")];
    if (is_number && !scan->has_words && !isnan(pm_output_value(text)))
        pm_statements_add(statements, (PmStatement){PM_STATES_TIME, PM_BY_HINT, "value", text});
    scan->has_words |= !is_number;
    /* In a line of JSON, the unit stands apart from its number. */
    if (pm_timer_read(&scan->timer, line, statements) || strstr(line, "\"unit\""))
        return;
    if (strstr(line, "mpirun -") || strstr(line, "mpiexec -") || strstr(line, "srun -") ||
        strstr(line, "aprun -"))
        pm_state_counts_of_command(line, statements);
    else
        pm_statements_read(statements, line);
}

static void apply_extractions(const Scan *scan, const char *line)
{
    GArray *list = scan->statements->list;
    for (unsigned i = list->len; i-- > 0;)
        if (g_array_index(list, PmStatement, i).kind < PM_STATES_STEP &&
            pm_extractions_replace(scan->extractions, g_array_index(list, PmStatement, i).kind,
                                   g_array_index(list, PmStatement, i).key))
            g_array_index(list, PmStatement, i).kind = PM_STATES_NOTHING;
    for (size_t i = 0; i < scan->extractions->len; i++) {
        const PmExtraction *extraction = &g_array_index(scan->extractions, PmExtraction, i);
        g_autofree char *value = pm_extraction_find(extraction, line);
        if (value && *g_strstrip(value))
            pm_statements_add(scan->statements,
                              (PmStatement){extraction->kind, PM_BY_USER, extraction->key, value});
    }
}

static Subject find_subject(const GArray *list)
{
    Subject subject = {0};
    bool has_count = false;
    for (size_t i = 0; i < list->len; i++) {
        const PmStatement *statement = &g_array_index(list, PmStatement, i);
        subject.worker =
            !subject.worker && statement->kind == PM_STATES_WORKER ? statement->value : subject.worker;
        subject.is_step |= statement->kind == PM_STATES_STEP;
        has_count |= statement->kind == PM_STATES_COUNT;
    }
    /* "threads=4 iteration=2 time=3" is a repeat. */
    subject.is_step &= !has_count || subject.worker;
    return subject;
}

static bool has_room(const Scan *scan)
{
    return scan->runs->len <= PM_MOST_OUTPUT_RUNS && scan->kept_cells <= PM_MOST_TABLE_CELLS / 4;
}

static bool scan_line(const char *line, size_t number, void *data)
{
    Scan *scan = data;
    find_statements(scan, line);
    if (scan->extractions->len)
        apply_extractions(scan, line);
    const GArray *list = scan->statements->list;
    Subject subject = find_subject(list);
    size_t recurring = SIZE_MAX;
    for (size_t i = 0; i < list->len; i++) {
        PmStatement *statement = &g_array_index(list, PmStatement, i);
        if (subject.is_step && is_measure(statement->kind) && statement->origin != PM_BY_USER) {
            g_autofree char *key = g_strdup_printf("%c%s", IN_STEP, statement->key);
            statement->key = g_string_chunk_insert(scan->statements->storage, key);
        }
        const Entry *entry =
            statement->kind < PM_STATES_STEP ? g_hash_table_lookup(scan->by_key, statement->key) : NULL;
        if (entry && starts_run(scan, statement, entry, subject))
            recurring = MIN(recurring, entry->line);
    }
    if (recurring != SIZE_MAX)
        start_run(scan, recurring, number);
    if (subject.is_step && !scan->steps++)
        scan->step_line = number;
    for (size_t i = 0; i < list->len; i++) {
        const PmStatement *statement = &g_array_index(list, PmStatement, i);
        if (statement->kind == PM_STATES_NEXT_FAILED) {
            scan->next_failure = pm_intern(statement->value);
        } else if (statement->kind == PM_STATES_FAILURE && !scan->failure) {
            scan->failure = pm_intern(statement->value);
            scan->failure_line = number;
        } else if (statement->kind < PM_STATES_STEP) {
            record(scan, statement, subject, number);
        }
    }
    return has_room(scan);
}

GPtrArray *pm_output_scan(const char *path, PmStream *stream, const PmRequest *request, GError **error)
{
    g_autoptr(GArray) extractions = pm_extractions_new(request->extractions, error);
    if (!extractions)
        return NULL;
    g_autoptr(PmStatements) statements = pm_statements_new();
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)pm_output_run_free);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    Scan scan = {statements,     {.metric = request->metric}, extractions, runs, entries, by_key,
                 .first_line = 1};
    pm_output_lines(stream, false, scan_line, &scan);
    if (!has_room(&scan)) {
        pm_fail(
            error,
            "%s: is over the limit of %d runs or %d values in one output; split it, or narrow it with grep",
            path, PM_MOST_OUTPUT_RUNS, PM_MOST_TABLE_CELLS / 4);
        return NULL;
    }
    const Entry *bare = scan.has_words ? g_hash_table_lookup(by_key, "value") : NULL;
    if (bare && is_measure(bare->kind))
        g_ptr_array_remove(entries, (void *)bare);
    if (entries->len || scan.failure)
        close_run(&scan);
    return pm_stream_check(stream, error) ? g_steal_pointer(&runs) : NULL;
}

typedef struct {
    Scan scan;
    PmOutputSigns signs;
    bool has_number;
    guint dull_shapes[256]; /* of recent lines that stated no count and no measure */
} Look;

/* The same for lines that differ only in their digits. */
static guint shape_of(const char *line)
{
    guint shape = 5381;
    for (const char *at = line; *at; at++)
        shape = g_ascii_isdigit(*at) || *at == ' ' ? shape : shape * 33 + (guchar)*at;
    return shape;
}

static bool look_at_line(const char *line, size_t number, void *data)
{
    Look *look = data;
    guint shape = shape_of(line), *dull = &look->dull_shapes[shape % G_N_ELEMENTS(look->dull_shapes)];
    if (number > LONG_FILE && *dull == shape)
        return true;
    find_statements(&look->scan, line);
    const GArray *list = look->scan.statements->list;
    bool has_count = false, has_measure = false, is_named = false,
         is_remark = *line == '#' || find_subject(list).is_step;
    for (size_t i = 0; i < list->len; i++) {
        const PmStatement *statement = &g_array_index(list, PmStatement, i);
        look->has_number |= !look->scan.has_words;
        if (statement->kind == PM_STATES_COUNT && !is_remark)
            look->signs.greatest_count = fmax(look->signs.greatest_count, pm_output_value(statement->value));
        has_count |= statement->kind == PM_STATES_COUNT;
        look->signs.fraction |=
            statement->kind == PM_STATES_VALUE && !is_remark && strchr(statement->value, '.');
        has_measure |= is_measure(statement->kind) && !is_remark;
        look->signs.timer |= statement->origin == PM_BY_TIMER && statement->kind != PM_STATES_COUNT;
        look->signs.measure |= is_measure(statement->kind) && look->scan.has_words;
        is_named |= is_measure(statement->kind) && statement->origin != PM_BY_HINT && !is_remark;
    }
    *dull = has_count || has_measure ? *dull : shape;
    look->signs.starts_with_run |= has_measure && has_count && !look->signs.measures;
    look->signs.last_line = has_measure ? number : look->signs.last_line;
    look->signs.measures += has_measure;
    look->signs.named_measures += is_named;
    return number < LONG_FILE || !look->signs.named_measures;
}

PmOutputSigns pm_output_signs(PmStream *stream, bool only_start)
{
    g_autoptr(PmStatements) statements = pm_statements_new();
    Look look = {.scan.statements = statements};
    pm_output_lines(stream, only_start, look_at_line, &look);
    look.signs.measure |= look.signs.timer || (look.has_number && !look.scan.has_words);
    return look.signs;
}
