/* A measurement a row, in any order:
 * [trial,]rank[,thread],event[,metric],exclusive[,inclusive,calls,child_calls,group,side,device] */
#include <omp.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/notes.h"
#include "core/table/cell_text.h"
#include "loaders/formats/csv/long_columns.h"
#include "loaders/formats/csv/long_rows.h"
#include "loaders/loader.h"
#include "loaders/parse/csv_rows.h"

enum {
    SMALLEST_BLOCK = 1 << 12
};

/* The cells that say what a row measures. Each of their combinations is worked out once, as a label. */
enum {
    TRIAL,
    EVENT,
    METRIC,
    GROUP,
    UNIT,
    N_NAMES,
};

typedef struct {
    PmNumbering keys;   /* those cells, with a NUL after each */
    GArray *time_units; /* the seconds in a time whose header names no unit; 0 for a count, -1 for no unit of
                           time */
} Labels;

/* Rows of one trial and thread on consecutive lines, before they are given to that thread. */
typedef struct {
    PmThread thread;
    char *rows;
    size_t line;
    uint32_t count;
} Stretch;

/* Where rows are held. Each worker has its own, so that it also does the costly first touch of the pages. */
typedef struct {
    GSList *blocks;
    char *free;
    size_t room, block_size;
    char apart[96]; /* keeps the next one out of its cache lines */
} Arena;

/* What a worker has read, or the one row that the whole has. */
typedef struct {
    struct File *file;
    PmCsvReader *csv;
    bool is_part;
    GString *key, *trial; /* of the latest row */
    uint32_t latest_label;
    uint32_t first_label; /* a part goes on with the file's numbers */
    Labels labels;
    GArray *stretches;
    Arena *arena;
} Reader;

typedef struct File {
    const PmRequest *request;
    PmLongColumns columns;
    int name_columns[N_NAMES];
    int key_columns[N_NAMES + 1]; /* those that are there, and then -1 */
    double default_unit;          /* from the title or the user; 0 if there is none */
    Labels labels;
    PmLongRows rows;
    GPtrArray *trials;
    PmNumbering trial_names;
    GArray *owners; /* a PmLongTrial for each trial */
    Arena *arenas;  /* by worker */
} File;

static PmMatch long_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", stream, pm_is_long_header);
    if (!csv)
        return PM_MATCH_NO;
    bool has_rank = pm_csv_column(csv, "rank") >= 0;
    /* Any line of prose or code may hold the words. */
    bool leads = csv->layout.line == 1 && csv->layout.separator != ' ';
    bool has_rows = csv->layout.width && csv->layout.width + 1 >= csv->width;
    if (has_rank)
        return leads || has_rows ? PM_MATCH_CERTAIN : PM_MATCH_NO;
    return leads ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
}

static const char *text_in(const PmCsvReader *csv, int column)
{
    return pm_cell_unguard(pm_csv_cell(csv, column));
}

static PmLongTrial *find_trial(File *file, const char *name)
{
    uint32_t number = pm_numbering_add(&file->trial_names, name, strlen(name));
    if (number == file->owners->len) {
        g_autofree char *origin = g_strdup_printf(*name ? "%s, trial %s" : "%s%s", file->rows.path, name);
        PmLongTrial owner = {pm_trial_new(origin, file->request),
                             .threads = g_array_new(false, false, sizeof(PmLongThread)),
                             .labels = g_array_new(false, false, sizeof(uint32_t)), .in_all = PM_ALL_FIELDS};
        owner.trial->name = *name ? g_strdup(name) : NULL;
        g_ptr_array_add(file->trials, owner.trial);
        g_array_append_val(file->owners, owner);
    }
    return &g_array_index(file->owners, PmLongTrial, number);
}

static void clear_owner(void *data)
{
    PmLongTrial *owner = data;
    pm_numbering_clear(&owner->metrics);
    pm_numbering_clear(&owner->thread_numbers);
    g_array_unref(owner->threads);
    g_array_unref(owner->labels);
}

static PmLongThread *find_thread(PmLongTrial *owner, PmThread id)
{
    const int key[] = {id.rank, id.thread};
    uint32_t number = pm_numbering_add(&owner->thread_numbers, key, sizeof key);
    if (number == owner->threads->len)
        g_array_append_vals(owner->threads, &(PmLongThread){id, PM_NO_NUMBER, PM_NO_NUMBER}, 1);
    return &g_array_index(owner->threads, PmLongThread, number);
}

static void split_key(const File *file, const char *key, const char **names)
{
    for (size_t i = 0; i < N_NAMES; i++) {
        names[i] = file->name_columns[i] < 0 ? "" : pm_cell_unguard(key);
        key += file->name_columns[i] < 0 ? 0 : strlen(key) + 1;
    }
    names[METRIC] = *names[METRIC] ? names[METRIC] : "time";
}

/* A name such as "elapsed" says nothing to pm_metric_kind, but a unit of time does. */
static PmMetricKind kind_of_metric(const char *const *names)
{
    PmMetricKind kind = pm_metric_kind(names[METRIC]);
    return kind == PM_METRIC_COUNTER && pm_seconds_in_bracketed_unit(names[UNIT]) != 0 ? PM_METRIC_OTHER_TIME
                                                                                       : kind;
}

/* It is the row's, or else its metric's. */
static double time_unit_of(const File *file, const char *const *names, PmMetricKind kind)
{
    if (kind == PM_METRIC_COUNTER)
        return 0;
    double unit = *names[UNIT] ? pm_seconds_in_bracketed_unit(names[UNIT]) : pm_time_unit(names[METRIC]);
    return unit != 0 ? unit : *names[UNIT] ? -1 : file->default_unit != 0 ? file->default_unit : 1;
}

/* PM_NO_NUMBER past the limits. */
static uint32_t add_label(File *file, const char *key, size_t length, GError **error)
{
    uint32_t number = pm_numbering_find(&file->labels.keys, key, length);
    if (number != PM_NO_NUMBER)
        return number;
    const char *names[N_NAMES];
    split_key(file, key, names);
    PmLongTrial *owner = find_trial(file, names[TRIAL]);
    PmTrial *trial = owner->trial;
    g_autofree char *lower = g_ascii_strdown(names[METRIC], -1);
    PmLongLabel label = {(uint32_t)(owner - &g_array_index(file->owners, PmLongTrial, 0)),
                         pm_numbering_add(&owner->metrics, lower, strlen(lower)),
                         pm_events_intern(trial->events, names[EVENT], names[GROUP])};
    if (label.metric >= PM_MOST_METRICS) {
        pm_fail(error, "%s: has more than %d metrics, which is the limit; is 'metric' the right column?",
                trial->origin, PM_MOST_METRICS);
        return PM_NO_NUMBER;
    }
    if (label.metric == trial->metrics->len)
        pm_trial_add_metric(trial, names[METRIC], kind_of_metric(names));
    if (!pm_trial_check_limits(trial, error))
        return PM_NO_NUMBER;
    double unit = time_unit_of(file, names, pm_trial_metric(trial, label.metric)->kind);
    if (unit != 0 && unit != 1 && unit == pm_time_unit(names[METRIC]) && !*names[UNIT] &&
        file->columns.seconds_a_unit[PM_EXCLUSIVE] == 0)
        pm_note("%s: the metric '%s' is converted to seconds", file->rows.path,
                pm_trial_metric(trial, label.metric)->name);
    number = pm_numbering_append(&file->labels.keys, key, length);
    g_array_append_val(file->labels.time_units, unit);
    g_array_append_val(file->rows.labels, label);
    g_array_append_val(owner->labels, number);
    return number;
}

static bool has_label(const Reader *reader, uint32_t number)
{
    const File *file = reader->file;
    if (number >= file->labels.keys.count)
        return false;
    const char *key = pm_numbering_key(&file->labels.keys, number);
    for (const int *column = file->key_columns; *column >= 0; column++) {
        const char *cell = pm_csv_cell(reader->csv, *column);
        if (strcmp(cell, key) != 0)
            return false;
        key += column[1] < 0 ? 0 : strlen(key) + 1;
    }
    return true;
}

static uint32_t find_label(Reader *reader, double *time_unit, GError **error)
{
    File *file = reader->file;
    /* Each thread mostly lists the same events in the same order. */
    if (has_label(reader, ++reader->latest_label)) {
        *time_unit = g_array_index(file->labels.time_units, double, reader->latest_label);
        return reader->latest_label;
    }
    char *key = reader->key->len > reader->csv->row->length + N_NAMES
                    ? reader->key->str
                    : g_string_set_size(reader->key, 2 * (reader->csv->row->length + N_NAMES))->str;
    size_t length = 0;
    for (const int *column = file->key_columns; *column >= 0; column++)
        length = (size_t)(stpcpy(key + length, pm_csv_cell(reader->csv, *column)) + 1 - key);
    uint32_t number = reader->is_part ? pm_numbering_find(&file->labels.keys, key, length)
                                      : add_label(file, key, length, error);
    reader->latest_label = number;
    if (number != PM_NO_NUMBER)
        *time_unit = g_array_index(file->labels.time_units, double, number);
    if (number != PM_NO_NUMBER || !reader->is_part)
        return number;
    number = pm_numbering_add(&reader->labels.keys, key, length);
    if (number == reader->labels.time_units->len) {
        const char *names[N_NAMES];
        split_key(file, key, names);
        g_array_append_vals(reader->labels.time_units,
                            &(double){time_unit_of(file, names, kind_of_metric(names))}, 1);
    }
    *time_unit = g_array_index(reader->labels.time_units, double, number);
    return reader->first_label + number;
}

static bool read_fields(Reader *reader, PmLongRow *row, GError **error)
{
    PmCsvReader *csv = reader->csv;
    const PmLongColumns *columns = &reader->file->columns;
    if (csv->row->cells->len != csv->width && !pm_csv_check_width(csv, true, error))
        return false;
    if (!*pm_csv_cell(csv, columns->event))
        return pm_csv_refuse_cell(csv, columns->event, PM_CELL_TEXT, "the name of an event", error);
    double time_unit = 0, *value = row->values;
    *row = (PmLongRow){find_label(reader, &time_unit, error), 0};
    for (PmField field = 0; row->label != PM_NO_NUMBER && field < PM_FIELD_COUNT; field++) {
        if (columns->fields[field] < 0)
            continue;
        *value++ = 0;
        if (field != PM_EXCLUSIVE && !*pm_csv_cell(csv, columns->fields[field]))
            continue;
        double unit = time_unit == 0 || field > PM_INCLUSIVE ? 0
                      : columns->seconds_a_unit[field] != 0  ? columns->seconds_a_unit[field]
                                                             : time_unit;
        if (unit < 0)
            return pm_csv_refuse_cell(csv, columns->unit, PM_CELL_TEXT, "a unit of time", error);
        if (!pm_csv_read_value(csv, columns->fields[field], unit, value - 1, error))
            return false;
        row->given |= PM_FIELD(field);
    }
    return row->label != PM_NO_NUMBER;
}

static bool read_owner(const Reader *reader, PmThread *thread, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    const File *file = reader->file;
    if (!pm_csv_read_thread(csv, file->columns.rank, file->columns.thread, thread, error))
        return false;
    if (file->columns.side >= 0 && g_ascii_strcasecmp(text_in(csv, file->columns.side), "device") == 0) {
        thread->kind = PM_THREAD_DEVICE;
        thread->device = (int)MIN(g_ascii_strtoull(text_in(csv, file->columns.device), NULL, 10), G_MAXINT);
    }
    /* As under merged cells, where the rest of a trial would pass for another. */
    bool others_are_named = file->trials->len && ((PmTrial *)file->trials->pdata[0])->name;
    return !others_are_named || *pm_csv_cell(csv, file->columns.trial) ||
           pm_csv_refuse_cell(csv, file->columns.trial, PM_CELL_TEXT, "the name of a trial", error);
}

/* Blocks grow with the file, up to large pages. */
static PmLongRow *space_for_row(Arena *arena, size_t size)
{
    if (arena->room < size) {
        arena->room = arena->block_size = CLAMP(2 * arena->block_size, SMALLEST_BLOCK, 16 * PM_LARGE_PAGE);
        arena->free = g_malloc(arena->room);
        arena->blocks = g_slist_prepend(arena->blocks, arena->free);
        pm_prefer_large_pages(arena->free, arena->room);
    }
    return (void *)arena->free;
}

static void add_stretch(File *file, PmLongThread *thread, PmLongStretch stretch)
{
    GArray *stretches = file->rows.stretches;
    PmLongStretch *last =
        thread->last == PM_NO_NUMBER ? NULL : &g_array_index(stretches, PmLongStretch, thread->last);
    if (last && last->line + last->count == stretch.line &&
        last->rows + last->count * file->rows.row_size == stretch.rows) {
        last->count += stretch.count;
        return;
    }
    *(last ? &last->next : &thread->first) = thread->last = stretches->len;
    g_array_append_val(stretches, stretch);
}

/* `numbers` are what the reader's own labels are in the file. */
static void take_rows(File *file, const Reader *reader, const uint32_t *numbers, size_t first_line)
{
    size_t size = file->rows.row_size;
    for (size_t s = 0; s < reader->stretches->len; s++) {
        Stretch stretch = g_array_index(reader->stretches, Stretch, s);
        PmLongTrial *owner = &g_array_index(file->owners, PmLongTrial, 0);
        for (size_t r = 0; r < stretch.count; r++) {
            PmLongRow *row = (void *)(stretch.rows + r * size);
            row->label = !numbers || row->label < reader->first_label
                             ? row->label
                             : numbers[row->label - reader->first_label];
            PmLongLabel label = g_array_index(file->rows.labels, PmLongLabel, row->label);
            owner = &g_array_index(file->owners, PmLongTrial, label.trial);
            if (label.event != PM_NO_EVENT) {
                owner->in_some |= row->given;
                owner->in_all &= row->given;
            }
            owner->tells_inclusive_apart |=
                row->given & PM_FIELD(PM_INCLUSIVE) && row->values[0] != row->values[1];
        }
        add_stretch(file, find_thread(owner, stretch.thread),
                    (PmLongStretch){stretch.rows, first_line + stretch.line, stretch.count, PM_NO_NUMBER});
    }
}

static void extend_stretches(Reader *reader, PmThread thread)
{
    GArray *stretches = reader->stretches;
    Stretch *last = stretches->len ? &g_array_index(stretches, Stretch, stretches->len - 1) : NULL;
    const char *trial = pm_csv_cell(reader->csv, reader->file->columns.trial);
    bool is_same_trial = !*trial ? !reader->trial->len : strcmp(trial, reader->trial->str) == 0;
    if (last && is_same_trial && last->thread.rank == thread.rank && last->thread.thread == thread.thread &&
        last->line + last->count == reader->csv->line &&
        last->rows + last->count * reader->file->rows.row_size == reader->arena->free)
        last->count++;
    else
        g_array_append_vals(stretches, &(Stretch){thread, reader->arena->free, reader->csv->line, 1}, 1);
    if (!is_same_trial)
        g_string_assign(reader->trial, trial);
}

static bool read_row(void *data, GError **error)
{
    Reader *reader = data;
    File *file = reader->file;
    const PmCsvReader *csv = reader->csv;
    if (pm_csv_skips_summary(csv, file->columns.rank, file->columns.event) ||
        pm_csv_skips_summary(csv, file->columns.thread, file->columns.rank))
        return true;
    PmThread thread = {0};
    if (!read_owner(reader, &thread, error))
        return pm_csv_forgive(file->request->skip_damaged, error);
    size_t size = file->rows.row_size;
    if (!read_fields(reader, space_for_row(reader->arena, size), error)) {
        if (reader->is_part || !pm_csv_forgive(file->request->skip_damaged, error))
            return false;
        find_thread(find_trial(file, text_in(csv, file->columns.trial)), thread)->id.state =
            PM_THREAD_DAMAGED;
        return true;
    }
    extend_stretches(reader, thread);
    reader->arena->free += size;
    reader->arena->room -= size;
    if (!reader->is_part) {
        take_rows(file, reader, NULL, 0);
        reader->stretches->len = 0;
    }
    return true;
}

static Reader *new_reader(File *file, PmCsvReader *csv, bool is_part)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){file,
                       csv,
                       is_part,
                       g_string_new(NULL),
                       g_string_new(NULL),
                       0,
                       is_part ? file->labels.keys.count : PM_NO_NUMBER,
                       .labels.time_units = g_array_new(false, false, sizeof(double)),
                       .stretches = g_array_new(false, false, sizeof(Stretch)),
                       .arena = &file->arenas[is_part ? omp_get_thread_num() : 0]};
    return reader;
}

static void *new_part(const void *whole, PmCsvReader *csv)
{
    return new_reader(((const Reader *)whole)->file, csv, true);
}

static void clear_labels(Labels *labels)
{
    pm_numbering_clear(&labels->keys);
    g_array_unref(labels->time_units);
}

static void free_reader(void *data)
{
    Reader *reader = data;
    g_string_free(reader->key, true);
    g_string_free(reader->trial, true);
    clear_labels(&reader->labels);
    g_array_unref(reader->stretches);
    g_free(reader);
}

/* A metric's first row tells whether it is a time, which a part could only guess. */
static bool merge_part(void *whole, void *data, size_t first_line)
{
    File *file = ((Reader *)whole)->file;
    const Reader *part = data;
    const Labels *labels = &part->labels;
    g_autofree uint32_t *numbers = g_new0(uint32_t, labels->keys.count + 1);
    for (uint32_t i = 0; i < labels->keys.count; i++) {
        numbers[i] =
            add_label(file, pm_numbering_key(&labels->keys, i), pm_numbering_length(&labels->keys, i), NULL);
        if (numbers[i] == PM_NO_NUMBER || g_array_index(file->labels.time_units, double, numbers[i]) !=
                                              g_array_index(labels->time_units, double, i))
            return false;
    }
    take_rows(file, part, numbers, first_line);
    return true;
}

static bool read_file(File *file, PmCsvReader *csv, GError **error)
{
    static const PmCsvRowReader row_reader = {read_row, new_part, merge_part, free_reader};
    const PmLongColumns *columns = &file->columns;
    if (!pm_csv_first(csv, file->request->decimal_mark, error) ||
        !pm_long_columns_find(csv, &file->columns, error))
        return false;
    memcpy(file->name_columns,
           (int[]){columns->trial, columns->event, columns->metric, columns->group, columns->unit},
           sizeof file->name_columns);
    for (size_t i = 0, count = 0; i < N_NAMES; i++) {
        count += (file->key_columns[count] = file->name_columns[i]) >= 0;
        file->key_columns[count] = -1;
    }
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        file->rows.fields |= columns->fields[field] < 0 ? 0 : PM_FIELD(field);
    file->rows.row_size = sizeof(PmLongRow) + sizeof(double) * (size_t)__builtin_popcount(file->rows.fields);
    Reader *reader = new_reader(file, csv, false);
    bool ok = pm_csv_read_rows(csv, &row_reader, reader, error);
    free_reader(reader);
    for (size_t i = 0; ok && i < file->owners->len; i++)
        ok = pm_long_build_trial(&file->rows, &g_array_index(file->owners, PmLongTrial, i), file->request,
                                 error);
    return ok;
}

static bool long_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find(source->path, source->stream, pm_is_long_header);
    if (!csv)
        return pm_fail(error, "%s: has no header with rank, event and exclusive, as long CSV must",
                       source->path);
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(PmLongLabel)),
                      stretches = g_array_new(false, false, sizeof(PmLongStretch)),
                      owners = g_array_new(false, false, sizeof(PmLongTrial));
    g_array_set_clear_func(owners, clear_owner);
    g_autofree Arena *arenas = g_new0(Arena, (size_t)pm_workers());
    File file = {request,
                 .default_unit = pm_csv_take_time_unit(csv, request->time_unit),
                 .labels.time_units = g_array_new(false, false, sizeof(double)),
                 .rows = {source->path, .labels = labels, .stretches = stretches},
                 .trials = trials,
                 .owners = owners,
                 .arenas = arenas};
    bool ok = read_file(&file, csv, error);
    for (int i = 0; i < pm_workers(); i++)
        g_slist_free_full(arenas[i].blocks, g_free);
    clear_labels(&file.labels);
    pm_numbering_clear(&file.trial_names);
    return ok && (trials->len ||
                  pm_fail(error, "%s: no row is a measurement; each needs a rank, an event and a value",
                          source->path));
}

const PmLoader pm_loader_csv_long = {
    .name = "csv-long",
    .summary = "[trial,]rank[,thread],event[,metric],exclusive[,inclusive,...]",
    .probe = long_probe,
    .tabular = true,
    .load = long_load,
};
