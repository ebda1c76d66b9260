/* ReFrame's performance logs. Each site chooses their fields, so these are read by name or by form. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/formats/harness/benchmarks.h"
#include "loaders/parse/line_reader.h"

#define NO_VALUE "|null|None|<undefined>"

enum {
    MOST_FIELDS = 1000,
    LONGEST_LINE = 1 << 16
};

/* What a line tells of its job, and the variables that the job measured, each named with its unit. */
typedef struct {
    PmMetadata *job, *variables;
} Entry;

typedef struct {
    PmGrid *grid;
    Entry last;       /* the row so far */
    GPtrArray *times; /* the columns of whole times, in the order of the log */
    GRegex *info;
} Log;

static bool is_header(const char *line)
{
    const char *key = strstr(line, "job_completion_time");
    return key && key[strlen("job_completion_time")] != '=' && strstr(line, "_value");
}

static PmMatch reframe_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, LONGEST_LINE);
    text += strspn(text, "\r\n");
    g_autofree char *line = g_strndup(text, MIN(strcspn(text, "\n"), LONGEST_LINE));
    return is_header(line) || (strstr(line, "|jobid=") && strstr(line, " on ")) ? PM_MATCH_CERTAIN
                                                                                : PM_MATCH_NO;
}

/* Cells are not quoted, though they may hold JSON. */
static void split_fields(char *line, char separator, GPtrArray *fields)
{
    g_ptr_array_set_size(fields, 0);
    int depth = 0;
    for (char *at = line, *start = line; fields->len < MOST_FIELDS; at++) {
        depth += (*at == '{' || *at == '[') - (depth && (*at == '}' || *at == ']'));
        bool is_last = !*at;
        if (!is_last && (*at != separator || depth))
            continue;
        *at = '\0';
        g_ptr_array_add(fields, g_strstrip(start));
        start = at + 1;
        if (is_last)
            break;
    }
}

static void set_variable(const Entry *entry, const char *name, const char *value, const char *unit)
{
    if (name && value && pm_word_index(value, NO_VALUE) < 0)
        pm_metadata_set(entry->variables,
                        unit && pm_word_index(unit, NO_VALUE) < 0 ? pm_phrase("%s (%s)", name, unit) : name,
                        value);
}

/* As in the tags "num_procs=128,num_nodes=4" and the name "Test %tasks=2". */
static void read_pairs(const Entry *entry, const char *text, const char *separators)
{
    g_auto(GStrv) pairs = g_strsplit_set(text, separators, 100);
    for (char **pair = pairs; *pair; pair++) {
        char *value = strchr(*pair, '=');
        if (!value || value == *pair)
            continue;
        *value++ = '\0';
        if (!pm_metadata_get(entry->job, *pair + (**pair == '%')) && pm_word_index(value, NO_VALUE) < 0)
            pm_metadata_set(entry->job, *pair + (**pair == '%'), value);
    }
}

/* "Test on system:partition using gnu", or from 4.0 "Test %a=1 /hash @system:partition+gnu". */
static void read_info(const Log *log, const Entry *entry, const char *text)
{
    static const char *const keys[] = {"test", "system", "environ"};
    g_auto(GStrv) groups = strlen(text) < 4096 ? pm_match_groups(log->info, text) : NULL;
    for (size_t i = 0; groups && i < G_N_ELEMENTS(keys); i++)
        if (*groups[i + 1])
            pm_metadata_set(entry->job, keys[i], groups[i + 1]);
}

/* Up to 3.x a line has one variable, and its unit is the field that has no other form. */
static void read_unnamed_fields(const Log *log, const GPtrArray *fields, const Entry *entry)
{
    const char *name = NULL, *value = NULL, *unit = NULL;
    pm_metadata_set(entry->job, "date", fields->pdata[0]);
    for (size_t i = 1; i < fields->len; i++) {
        const char *field = fields->pdata[i], *equals = strchr(field, '=');
        const char *key = pm_phrase("%.*s", (int)strcspn(field, "="), field);
        if (g_str_has_prefix(field, "ref=") || g_str_has_prefix(field, "reframe "))
            continue;
        if (strstr(field, " on ")) {
            read_info(log, entry, field);
        } else if (!equals) {
            unit = name && !unit ? field : unit;
        } else if (!name && !strchr(field, ',') && strcmp(key, "jobid") != 0 &&
                   !g_str_has_prefix(key, "num_")) {
            name = key;
            value = equals + 1;
        } else {
            read_pairs(entry, field, ",");
        }
    }
    set_variable(entry, name, value, unit);
}

static PmMetadata *name_fields(const GPtrArray *header, const GPtrArray *fields, const Entry *entry)
{
    PmMetadata *cells = pm_metadata_new();
    /* Where commas part the fields, those between the tags make more of them. */
    for (size_t i = 0, surplus = 0; i < header->len; i++) {
        pm_metadata_set(cells, header->pdata[i], fields->pdata[i + surplus]);
        for (; strcmp(header->pdata[i], "tags") == 0 && header->len + surplus < fields->len; surplus++)
            read_pairs(entry, fields->pdata[i + surplus + 1], ",");
    }
    return cells;
}

static void read_named_fields(const Log *log, const GPtrArray *header, const GPtrArray *fields,
                              const Entry *entry)
{
    g_autoptr(PmMetadata) cells = name_fields(header, fields, entry);
    for (size_t i = 0; i < cells->len; i++) {
        PmPair cell = pm_metadata_at(cells, i);
        const char *stem = g_str_has_suffix(cell.key, "_value")
                               ? pm_phrase("%.*s", (int)(strlen(cell.key) - strlen("_value")), cell.key)
                               : NULL;
        const char *own_name = stem ? pm_metadata_get(cells, pm_phrase("%s_var", stem)) : NULL;
        if (pm_word_index(cell.value, NO_VALUE) >= 0)
            continue;
        if (stem)
            set_variable(entry, own_name ? own_name : stem, cell.value,
                         pm_metadata_get(cells, pm_phrase("%s_unit", stem)));
        else if (strcmp(cell.key, "info") == 0)
            read_info(log, entry, cell.value);
        else if (strcmp(cell.key, "tags") == 0)
            read_pairs(entry, cell.value, ",");
        else if (strcmp(cell.key, "job_completion_time") == 0)
            pm_metadata_set(entry->job, "date", cell.value);
        else if (pm_word_index(cell.key, "display_name|name") >= 0)
            pm_metadata_set(entry->job, "test", cell.value);
        else if (strcmp(cell.key, "result") == 0 && strcmp(cell.value, "pass") != 0)
            pm_metadata_set(entry->job, PM_RUN_STATUS, pm_phrase("failed: result %s", cell.value));
        else if (g_str_has_prefix(cell.key, "num_") ||
                 pm_word_index(cell.key, "jobid|system|partition|environ|spack_spec") >= 0)
            pm_metadata_set(entry->job, cell.key, cell.value);
    }
    const char *system = pm_metadata_get(cells, "system"), *partition = pm_metadata_get(cells, "partition");
    if (system && partition)
        pm_metadata_set(entry->job, "system", pm_phrase("%s:%s", system, partition));
}

static bool is_count_of_job(const PmMetadata *job, const char *number)
{
    for (size_t i = 0; i < job->len; i++)
        if (strcmp(pm_metadata_at(job, i).value, number) == 0 &&
            pm_key_counts_workers(pm_key_kind(pm_metadata_at(job, i).key)))
            return true;
    return false;
}

/* A test's name holds its parameters, and those that count would make a series of each run. */
static void take_parameters_from_name(const Entry *entry)
{
    const char *full = pm_metadata_get(entry->job, "test");
    if (!full)
        return;
    g_autofree char *name = g_strndup(full, strcspn(full, " "));
    bool has_tasks = pm_metadata_get(entry->job, "num_tasks");
    g_auto(GStrv) words = g_strsplit(full, " %", 100);
    for (size_t i = 1; words[0] && words[i]; i++) {
        g_autofree char *key = g_strndup(words[i], strcspn(words[i], "="));
        if (!has_tasks || !pm_key_counts_workers(pm_key_kind(key)))
            read_pairs(entry, words[i], " ");
    }
    for (char *last; (last = strrchr(name, '_')) && is_count_of_job(entry->job, last + 1);)
        *last = '\0';
    pm_metadata_set(entry->job, "test", name);
}

/* Lines of one job follow each other. */
static bool continues_row(const Log *log, const Entry *entry)
{
    if (!log->grid->rows->len || entry->variables->len != 1 ||
        pm_metadata_get(log->last.variables, pm_metadata_at(entry->variables, 0).key))
        return false;
    for (size_t i = 0; i < entry->job->len; i++) {
        PmPair pair = pm_metadata_at(entry->job, i);
        if (strcmp(pair.key, "date") != 0 && pm_metadata_get(log->last.job, pair.key) != pair.value)
            return false;
    }
    return true;
}

static bool add_entry(Log *log, const Entry *entry, size_t line, GError **error)
{
    if (!continues_row(log, entry)) {
        if (!pm_grid_add_row(log->grid, line, NULL, error))
            return false;
        g_array_set_size(log->last.variables, 0);
        g_array_append_vals(g_array_set_size(log->last.job, 0), entry->job->data, entry->job->len);
    }
    pm_metadata_overlay(log->last.variables, entry->variables);
    for (size_t i = 0; i < entry->job->len; i++)
        pm_grid_put(log->grid, pm_metadata_at(entry->job, i).key, pm_metadata_at(entry->job, i).value);
    for (size_t i = 0; i < entry->variables->len; i++) {
        size_t had = log->grid->columns->len;
        PmGridColumn *column = pm_grid_put(log->grid, pm_metadata_at(entry->variables, i).key,
                                           pm_metadata_at(entry->variables, i).value);
        if (log->grid->columns->len > had && pm_time_rank(column->name) == PM_RUN_TIME)
            g_ptr_array_add(log->times, column);
    }
    return !log->grid->is_too_large || pm_grid_add_row(log->grid, line, NULL, error);
}

static bool read_lines(Log *log, const PmSource *source, const PmRequest *request, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(source);
    g_autoptr(GPtrArray) header = g_ptr_array_new(), fields = g_ptr_array_new();
    g_autofree char *header_line = NULL;
    char separator = '|';
    while (pm_line_reader_next(&lines)) {
        if (is_header(lines.line->str)) {
            g_free(header_line);
            header_line = g_strdup(lines.line->str);
            separator = strchr(header_line, '|') ? '|' : ',';
            split_fields(header_line, separator, header);
            continue;
        }
        split_fields(lines.line->str, separator, fields);
        if (fields->len < (header->len ? header->len : 4)) {
            if (!request->skip_damaged)
                return pm_fail(
                    error,
                    "%s:%zu: the line has too few fields; is it cut off? --skip-damaged passes over it",
                    source->path, lines.number);
            pm_warn("%s:%zu: skipped a line that has too few fields", source->path, lines.number);
            continue;
        }
        g_autoptr(PmMetadata) job = pm_metadata_new(), variables = pm_metadata_new();
        Entry entry = {job, variables};
        if (header->len)
            read_named_fields(log, header, fields, &entry);
        else
            read_unnamed_fields(log, fields, &entry);
        take_parameters_from_name(&entry);
        if (!add_entry(log, &entry, lines.number, error))
            return false;
    }
    return true;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(PmMetadata) job = pm_metadata_new(), variables = pm_metadata_new();
    g_autoptr(GPtrArray) times = g_ptr_array_new();
    g_autoptr(GRegex) info =
        g_regex_new("^(.+?)(?: on | @)([^\\s+]+)(?:(?: using |\\+)(\\S+))?", G_REGEX_RAW, 0, NULL);
    Log log = {pm_grid_of_records(source->path, NULL), {job, variables}, times, info};
    g_ptr_array_add(grids, log.grid);
    if (!read_lines(&log, source, request, error))
        return false;
    if (times->len > 1 && !request->metric) {
        PmGridColumn *first = times->pdata[0];
        first->hint = PM_HINT_MEASURE;
        pm_note("of ReFrame's times, the first is taken; --metric chooses another, such as %s",
                pm_quoted(((PmGridColumn *)times->pdata[1])->name));
    }
    return true;
}

static bool reframe_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_reframe = {
    .name = "reframe",
    .summary = "ReFrame's performance logs",
    .probe = reframe_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = reframe_load,
};
