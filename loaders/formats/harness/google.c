/* Google Benchmark's JSON, CSV and console output. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/harness/benchmarks.h"
#include "loaders/parse/csv_record.h"
#include "loaders/parse/json_values.h"
#include "loaders/parse/line_reader.h"

#define CSV_HEADER "name,iterations,real_time,cpu_time"
#define CONSOLE_HEADER "^Benchmark +Time(\\(ns\\))? +CPU(\\(ns\\))? +Iterations"
#define BOOKKEEPING "family_index|per_family_instance_index|repetitions|repetition_index|threads|iterations"

/* With its own threads, the harness once divided the time by the iterations of them all. */
typedef enum {
    TIME_OF_EITHER,
    TIME_OF_ALL_THREADS,
    TIME_OF_ONE_THREAD, /* from 1.9.0 */
} Timing;

typedef struct {
    const char *name;
    const char *aggregate; /* NULL for a run; "" if only the name can tell */
    size_t line;
    double seconds, cpu_seconds;
    const char *fault;
    PmMetadata *counters;
} Row;

typedef struct {
    const PmSource *source;
    const PmRequest *request;
    GArray *rows;
    Timing timing;
    bool has_rates_of_one_thread; /* 1.9.0 to 1.9.4 */
} Results;

static PmMatch google_probe(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 1 << 16);
    if (text)
        return strstr(text, "\"mhz_per_cpu\"") ||
                       (strstr(text, "\"benchmarks\"") && strstr(text, "\"real_time\"") &&
                        strstr(text, "\"cpu_time\""))
                   ? PM_MATCH_CERTAIN
                   : PM_MATCH_NO;
    /* A document may quote such output. */
    text = pm_peek_text(stream, 1 << 16);
    return strstr(text, CSV_HEADER) ||
                   (strstr(text, " Iterations") && pm_start_matches(stream, CONSOLE_HEADER))
               ? PM_MATCH_LIKELY
               : PM_MATCH_NO;
}

static void clear_row(void *data)
{
    g_array_unref(((Row *)data)->counters);
}

static Row *add_row(const Results *results, const char *name, size_t line)
{
    g_array_append_vals(results->rows, &(Row){pm_intern(name), "", line, NAN, NAN, NULL, pm_metadata_new()},
                        1);
    return &g_array_index(results->rows, Row, results->rows->len - 1);
}

/* The oldest versions have no unit. */
static double seconds_of(const char *amount, const char *unit)
{
    double number, size = unit && *unit ? pm_seconds_in_unit(unit) : 1e-9;
    return pm_word_to_amount(amount, &number) && size != 0 ? number * size : NAN;
}

static void read_json_row(const Results *results, json_t *entry, size_t number)
{
    const char *name = pm_json_text(entry, "name"), *unit = pm_json_text(entry, "time_unit"), *key;
    if (!name || json_is_true(json_object_get(entry, "skipped")))
        return;
    Row *row = add_row(results, name, number);
    const char *type = pm_json_text(entry, "run_type"), *aggregate = pm_json_text(entry, "aggregate_name");
    if (type)
        row->aggregate = aggregate && strcmp(type, "aggregate") == 0 ? pm_intern(aggregate) : NULL;
    if (json_is_true(json_object_get(entry, "error_occurred"))) {
        row->fault = pm_json_cell(json_object_get(entry, "error_message"));
        return;
    }
    row->seconds = seconds_of(pm_json_cell(json_object_get(entry, "real_time")), unit);
    row->cpu_seconds = seconds_of(pm_json_cell(json_object_get(entry, "cpu_time")), unit);
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        if (json_is_number(value) && row->counters->len < 100 &&
            pm_word_index(key, BOOKKEEPING "|real_time|cpu_time") < 0)
            pm_metadata_set(row->counters, key, pm_json_cell(value));
    }
}

static bool read_json(Results *results, GError **error)
{
    g_autoptr(GArray) values = pm_json_values_read(results->source, true, false, error);
    for (size_t v = 0; values && v < values->len; v++) {
        const json_t *root = g_array_index(values, PmJsonValue, v).value,
                     *entries = json_object_get(root, "benchmarks");
        const char *version = pm_json_text(json_object_get(root, "context"), "library_version");
        version = version ? version + (*version == 'v') : "1.8";
        /* A build outside a release may not know its version. */
        results->timing = !g_ascii_isdigit(*version) || *version == '0' ? TIME_OF_EITHER
                          : pm_compare_natural(version, "1.9") < 0      ? TIME_OF_ALL_THREADS
                                                                        : TIME_OF_ONE_THREAD;
        results->has_rates_of_one_thread =
            results->timing == TIME_OF_ONE_THREAD && pm_compare_natural(version, "1.9.5") < 0;
        for (size_t i = 0; i < json_array_size(entries); i++)
            read_json_row(results, json_array_get(entries, i), results->rows->len + 1);
    }
    return values != NULL;
}

static void read_csv_row(const Results *results, const PmCsvRecord *header, const PmCsvRecord *record,
                         size_t line)
{
    Row *row = add_row(results, pm_csv_record_cell(record, 0), line);
    const char *unit = NULL;
    for (size_t i = 4; i < MIN(header->cells->len, 100); i++) {
        const char *key = pm_csv_record_cell(header, i), *cell = pm_csv_record_cell(record, i);
        double number;
        if (strcmp(key, "time_unit") == 0)
            unit = cell;
        else if (strcmp(key, "error_message") == 0 && *cell)
            row->fault = pm_intern(cell);
        else if (pm_word_to_amount(cell, &number))
            pm_metadata_set(row->counters, key, cell);
    }
    row->seconds = seconds_of(pm_csv_record_cell(record, 2), unit);
    row->cpu_seconds = seconds_of(pm_csv_record_cell(record, 3), unit);
}

/* As in "items_per_second=1.5M/s" or "bytes_per_second=2Gi/s". */
static void read_console_counters(Row *row, char *text)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    pm_cut_into_words(text, words);
    for (size_t i = 0; i < MIN(words->len, 100); i++) {
        char *key = words->pdata[i], *equals = strchr(key, '='), *end;
        if (!equals)
            continue;
        *equals = '\0';
        double number = g_ascii_strtod(equals + 1, &end);
        const char *prefixes = "num kMGT", *prefix = *end ? strchr(prefixes, *end) : NULL;
        double base = prefix && (end[1] == 'i' || strcmp(key, "bytes_per_second") == 0) ? 1024 : 1000;
        if (end > equals + 1)
            pm_metadata_set_number(row->counters, key,
                                   number * pow(base, prefix ? (double)(prefix - prefixes - 3) : 0));
    }
}

static void read_text(Results *results)
{
    g_autoptr(GRegex) console = g_regex_new("^(\\S.*?) +(?:([\\d.]++(?:e[-+]\\d+)?)(?: ([num]?s))? "
                                            "++([\\d.]++(?:e[-+]\\d+)?)(?: ([num]?s))? ++\\d++( .*)?|"
                                            "ERROR OCCURRED: '(.+)')$",
                                            G_REGEX_RAW, 0, NULL);
    g_autoptr(PmCsvRecord) header = pm_csv_record_new(), record = pm_csv_record_new();
    g_auto(PmLineReader) lines = pm_line_reader(results->source);
    bool is_in_console = false, has_bare_times = false;
    while (pm_line_reader_next(&lines) && results->rows->len <= PM_MOST_TABLE_ROWS) {
        char *line = lines.line->str;
        /* The first line dates the run, and 1.9.0 came out in August 2024. */
        if (g_str_has_prefix(line, "20") && strspn(line, G_CSET_DIGITS "-") == 10 &&
            strcmp(line, "2024-08") < 0)
            results->timing = TIME_OF_ALL_THREADS;
        if (g_str_has_prefix(line, CSV_HEADER)) {
            pm_csv_record_split(header, line, lines.line->len, ',');
        } else if (g_str_has_prefix(line, "Benchmark ") && strstr(line, " Iterations")) {
            is_in_console = true;
            has_bare_times = strstr(line, "Time(ns)");
        } else if (header->cells->len) {
            pm_csv_record_split(record, line, lines.line->len, ',');
            if (record->cells->len > 4)
                read_csv_row(results, header, record, lines.number);
        } else if (is_in_console && lines.line->len < 4096) {
            g_auto(GStrv) groups = pm_match_groups(console, g_strchomp(line));
            if (!groups || !(*groups[3] || *groups[7] || has_bare_times))
                continue;
            Row *row = add_row(results, groups[1], lines.number);
            row->seconds = seconds_of(groups[2], groups[3]);
            row->cpu_seconds = seconds_of(groups[4], groups[5]);
            row->fault = pm_intern(groups[7]);
            read_console_counters(row, groups[6]);
        }
    }
}

/* Takes the ending off the name of an aggregate. A benchmark's own name may end in _mean, but then has no
 * _stddev beside it. */
static void find_aggregates(const GArray *rows)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rows->len; i++)
        g_hash_table_add(names, (void *)g_array_index(rows, Row, i).name);
    for (size_t i = 0; i < rows->len; i++) {
        Row *row = &g_array_index(rows, Row, i);
        const char *ending = row->aggregate ? strrchr(row->name, '_') : NULL;
        const char *stem = ending ? pm_phrase("%.*s", (int)(ending - row->name), row->name) : NULL;
        bool is_aggregate = stem && (*row->aggregate || pm_word_index(ending + 1, "BigO|RMS") >= 0 ||
                                     g_hash_table_contains(names, pm_phrase("%s_stddev", stem)));
        row->aggregate = is_aggregate ? ending + 1 : NULL;
        row->name = is_aggregate ? stem : row->name;
    }
}

static double threads_of(const Row *row)
{
    const char *part = strstr(row->name, "/threads:");
    int threads;
    return part && pm_word_to_int(part + strlen("/threads:"), &threads) && threads ? threads : 1;
}

/* Only the time of all threads can be shorter than the CPU time. */
static bool settle_timing(Results *results, GError **error)
{
    const PmRequest *request = results->request;
    bool has_threads = false;
    for (size_t i = 0; results->timing == TIME_OF_EITHER && i < results->rows->len; i++) {
        const Row *row = &g_array_index(results->rows, Row, i);
        if (threads_of(row) == 1 || (row->aggregate && pm_word_index(row->aggregate, "mean|median") < 0))
            continue;
        has_threads = true;
        if (row->cpu_seconds > 1.2 * row->seconds && !strstr(row->name, "/process_time"))
            results->timing = TIME_OF_ALL_THREADS;
    }
    if (results->timing != TIME_OF_EITHER || !has_threads)
        return true;
    if (request->metric || request->lists_failed || pm_request_compares_versions(request)) {
        results->timing = g_strcmp0(request->metric, "time") == 0 ? TIME_OF_ONE_THREAD : TIME_OF_ALL_THREADS;
        return true;
    }
    pm_offer("if it is 1.9.0 or later, whose times are divided by the threads", "--metric time");
    pm_offer("if it is older, and its times are taken as they are", "--metric real_time");
    return pm_fail(error,
                   "%s: does not tell the version of Google Benchmark, on which the meaning of a time with "
                   "threads depends; choose with --metric, or save the results as JSON",
                   results->source->path);
}

/* The counters would be taken for settings, or for the measure, so they are there only to be chosen. */
static void add_counters(const Results *results, const Row *row, PmBenchmark *benchmark)
{
    pm_metadata_set_number(benchmark->pairs, "cpu_time", row->cpu_seconds);
    if (g_ascii_strcasecmp(results->request->metric, "real_time") == 0)
        pm_metadata_set_number(benchmark->pairs, "real_time", row->seconds);
    for (size_t i = 0; i < row->counters->len; i++) {
        PmPair pair = pm_metadata_at(row->counters, i);
        bool is_share = results->has_rates_of_one_thread && g_str_has_suffix(pair.key, "_per_second");
        pm_metadata_set_number(benchmark->pairs, pair.key,
                               g_ascii_strtod(pair.value, NULL) * (is_share ? threads_of(row) : 1));
    }
}

static GPtrArray *list_benchmarks(const Results *results)
{
    GPtrArray *benchmarks = pm_benchmarks_new();
    g_autoptr(GHashTable) has_runs = g_hash_table_new(NULL, NULL), of_mean = g_hash_table_new(NULL, NULL);
    const char *metric = results->request->metric;
    for (size_t i = 0; i < results->rows->len; i++) {
        const Row *row = &g_array_index(results->rows, Row, i);
        double share = results->timing == TIME_OF_ONE_THREAD ? threads_of(row) : 1;
        PmBenchmark *mean = g_hash_table_lookup(of_mean, row->name);
        if (mean && !g_strcmp0(row->aggregate, "stddev"))
            pm_metadata_set_number(mean->pairs, "stddev", row->seconds / share);
        if (row->aggregate &&
            (strcmp(row->aggregate, "mean") != 0 || g_hash_table_contains(has_runs, row->name)))
            continue;
        PmBenchmark *benchmark = pm_benchmarks_add(benchmarks, row->name, row->line);
        g_hash_table_insert(row->aggregate ? of_mean : has_runs, (void *)row->name, benchmark);
        pm_benchmark_read_path(benchmark, strlen(row->name));
        pm_benchmark_add_time(benchmark, row->seconds / share);
        benchmark->fault = row->fault;
        if (metric && g_ascii_strcasecmp(metric, "time") != 0)
            add_counters(results, row, benchmark);
        if (share > 1 && !metric)
            pm_note(
                "%s: a time with threads is that of one thread's iteration, and is divided by the threads",
                results->source->path);
    }
    return benchmarks;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(rows, clear_row);
    Results results = {source, request, rows, TIME_OF_EITHER, false};
    if (!pm_json_peek_object(source->stream, 4096))
        read_text(&results);
    else if (!read_json(&results, error))
        return false;
    find_aggregates(rows);
    if (!settle_timing(&results, error))
        return false;
    g_autoptr(GPtrArray) benchmarks = list_benchmarks(&results);
    return pm_benchmarks_to_grid(benchmarks, source->path, request, grids, error);
}

static bool google_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_google_benchmark = {
    .name = "google-benchmark",
    .summary = "Google Benchmark's JSON, CSV or console output",
    .probe = google_probe,
    .tabular = true,
    .load = google_load,
};
