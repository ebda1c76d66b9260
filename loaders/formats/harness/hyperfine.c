/* hyperfine's JSON, its exports for documents, and its console output. Its CSV is a plain timing table. */
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/harness/benchmarks.h"
#include "loaders/parse/json_values.h"
#include "loaders/parse/line_reader.h"

#define PLUS_MINUS "\xc2\xb1"
#define EXPORT_HEADER "\\A(\\[cols=.*\\s+\\|===\\s+)?\\| Command\\s+\\|\\s+Mean \\[\\S+\\]\\s+\\|\\s+Min "
#define CONSOLE_START "^Benchmark #?\\d+: .*\\n +Time \\((mean|abs) "

static PmMatch hyperfine_probe(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 1 << 14);
    if (text)
        return strstr(text, "\"results\"") && strstr(text, "\"command\"") && strstr(text, "\"mean\"") &&
                       strstr(text, "\"times\"")
                   ? PM_MATCH_CERTAIN
                   : PM_MATCH_NO;
    text = pm_peek_text(stream, 1 << 14);
    if (strstr(text, "Mean [") && pm_start_matches(stream, EXPORT_HEADER))
        return PM_MATCH_CERTAIN;
    return strstr(text, "  Time (") && pm_start_matches(stream, CONSOLE_START) ? PM_MATCH_LIKELY
                                                                               : PM_MATCH_NO;
}

/* A command has its parameters filled in, so it is known by its place among those of one setting. */
static void read_parameters(PmBenchmark *benchmark, json_t *result, GHashTable *commands_of_setting)
{
    const char *key, *unnamed = pm_json_cell(json_object_get(result, "parameter"));
    json_t *value;
    json_object_foreach(json_object_get(result, "parameters"), key, value)
    {
        if (pm_json_cell(value))
            pm_benchmark_add_parameter(benchmark, (PmBenchmarkParameter){key, .value = pm_json_cell(value)});
    }
    if (unnamed && *unnamed)
        pm_benchmark_add_parameter(benchmark, (PmBenchmarkParameter){"parameter", .value = unnamed});
    if (!benchmark->parameters->len) {
        pm_benchmark_read_numbers(benchmark);
        return;
    }
    GString *setting = g_string_new(NULL);
    for (size_t i = 0; i < benchmark->parameters->len; i++)
        g_string_append_printf(
            setting, "%p,",
            (const void *)g_array_index(benchmark->parameters, PmBenchmarkParameter, i).value);
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(commands_of_setting, setting->str));
    g_hash_table_insert(commands_of_setting, g_string_free(setting, false), GSIZE_TO_POINTER(earlier + 1));
    benchmark->family = pm_phrase("%zu", earlier);
}

static void read_times(PmBenchmark *benchmark, const json_t *result, const char *metric)
{
    const json_t *times = json_object_get(result, "times"), *codes = json_object_get(result, "exit_codes");
    /* These are of all the runs together, so one row then stands for them. */
    if (metric && pm_word_index(metric, "mean|median|min|max|user|system") >= 0) {
        pm_metadata_set(benchmark->pairs, metric,
                        pm_phrase("%.15g s", json_number_value(json_object_get(result, metric))));
        times = NULL;
    }
    for (size_t i = 0; i < MAX(json_array_size(times), json_array_size(codes)); i++) {
        const json_t *code = json_array_get(codes, i), *time = json_array_get(times, i);
        bool failed = code && (!json_is_number(code) || json_number_value(code) != 0);
        if (failed)
            benchmark->fault =
                json_is_number(code) ? pm_phrase("exit code %s", pm_json_cell(code)) : "killed";
        if (time)
            pm_benchmark_add_time(benchmark, failed || !json_is_number(time) ? NAN : json_number_value(time));
    }
    if (!benchmark->seconds->len && !benchmark->fault && json_is_number(json_object_get(result, "mean")))
        pm_benchmark_add_time(benchmark, json_number_value(json_object_get(result, "mean")));
}

static bool read_json(const PmSource *source, const PmRequest *request, GPtrArray *benchmarks, GError **error)
{
    g_autoptr(GArray) values = pm_json_values_read(source, false, false, error);
    for (size_t v = 0; values && v < values->len; v++) {
        const json_t *results = json_object_get(g_array_index(values, PmJsonValue, v).value, "results");
        g_autoptr(GHashTable) commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = 0; i < json_array_size(results); i++) {
            json_t *result = json_array_get(results, i);
            if (!pm_json_text(result, "command"))
                return pm_fail(error, "%s: result %zu has no command; was the file edited?", source->path,
                               i + 1);
            PmBenchmark *benchmark =
                pm_benchmarks_add(benchmarks, pm_json_text(result, "command"), benchmarks->len + 1);
            read_parameters(benchmark, result, commands);
            read_times(benchmark, result, request->metric);
        }
    }
    return values != NULL;
}

static void set_mean(PmBenchmark *benchmark, const char *mean, const char *deviation, double unit,
                     double unit_of_deviation)
{
    double number;
    if (unit != 0 && pm_word_to_amount(mean, &number))
        pm_benchmark_add_time(benchmark, number * unit);
    if (pm_word_to_amount(deviation, &number))
        pm_metadata_set_number(benchmark->pairs, "stddev", number * unit_of_deviation);
}

/* Markdown and Org have a command and its mean on one line; AsciiDoc and the console give each its own. */
static void read_text(const PmSource *source, GPtrArray *benchmarks)
{
    g_autoptr(GRegex) heading =
        g_regex_new("^\\|(?: Command +\\|)? +Mean \\[(\\S+)\\]", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) command =
        g_regex_new("^(?|\\| ([`=])(.*)\\1 *(\\|.*)?|Benchmark #?\\d+: ()(.*))$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) mean =
        g_regex_new("^(?:\\|| +Time \\([^)]*\\):) +([\\d.]+)(?: ([^\\s|\xc2]+|\xc2\xb5s))?(?: " PLUS_MINUS
                    " +([\\d.]+)(?: ([^\\s|]+))?)?",
                    G_REGEX_RAW, 0, NULL);
    g_auto(PmLineReader) lines = pm_line_reader(source);
    PmBenchmark *open = NULL;
    double unit = 0;
    while (pm_line_reader_next(&lines) && benchmarks->len <= PM_MOST_TABLE_ROWS) {
        const char *line = lines.line->len < 4096 ? lines.line->str : "";
        g_auto(GStrv) of_heading = pm_match_groups(heading, line),
                      of_command = pm_match_groups(command, line);
        unit = of_heading ? pm_seconds_in_unit(of_heading[1]) : unit;
        if (of_command) {
            open = pm_benchmarks_add(benchmarks, of_command[2], lines.number);
            pm_benchmark_read_numbers(open);
        }
        if (open && strstr(line, "Warning: Ignoring non-zero exit code")) {
            g_array_set_size(open->seconds, 0);
            open->fault = "its exit code is not 0";
        }
        g_auto(GStrv) of_mean = open && !open->seconds->len && !open->fault
                                    ? pm_match_groups(mean, of_command ? of_command[3] : line)
                                    : NULL;
        if (of_mean)
            set_mean(open, of_mean[1], of_mean[3], *of_mean[2] ? pm_seconds_in_unit(of_mean[2]) : unit,
                     *of_mean[4] ? pm_seconds_in_unit(of_mean[4]) : unit);
    }
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(GPtrArray) benchmarks = pm_benchmarks_new();
    if (!pm_json_peek_object(source->stream, 4096))
        read_text(source, benchmarks);
    else if (!read_json(source, request, benchmarks, error))
        return false;
    return pm_benchmarks_to_grid(benchmarks, source->path, request, grids, error);
}

static bool hyperfine_load(const PmSource *source, const PmRequest *request, GPtrArray *trials,
                           GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_hyperfine = {
    .name = "hyperfine",
    .summary = "hyperfine's JSON, Markdown, AsciiDoc, Org or console output",
    .probe = hyperfine_probe,
    .tabular = true,
    .load = hyperfine_load,
};
