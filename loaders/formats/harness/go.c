/* The lines that `go test -bench` prints. */
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/harness/benchmarks.h"
#include "loaders/parse/line_reader.h"

#define RESULT "^Benchmark\\S*[ \t]+\\d+[ \t]+[\\d.]+ ns/op"

static PmMatch go_probe(PmStream *stream)
{
    return strstr(pm_peek_text(stream, 1 << 16), " ns/op") && pm_start_matches(stream, RESULT)
               ? PM_MATCH_LIKELY
               : PM_MATCH_NO;
}

/* The name ends in the number of processors, unless that is 1. */
static PmBenchmark *add_benchmark(GPtrArray *benchmarks, const char *name, size_t line)
{
    PmBenchmark *benchmark = pm_benchmarks_add(benchmarks, name, line);
    const char *dash = strrchr(name, '-');
    int processors;
    size_t length = dash && pm_word_to_int(dash + 1, &processors) ? (size_t)(dash - name) : strlen(name);
    pm_benchmark_read_path(benchmark, length);
    pm_benchmark_add_parameter(benchmark,
                               (PmBenchmarkParameter){"cpus", name[length] ? name + length + 1 : "1", length,
                                                      strlen(name + length), .is_own_count = true});
    return benchmark;
}

/* After the name and the iterations come pairs of a value and its unit. */
static void read_values(PmBenchmark *benchmark, const GPtrArray *words, const char *metric)
{
    double value;
    for (size_t i = 2; i + 1 < MIN(words->len, 100) && pm_word_to_amount(words->pdata[i], &value); i += 2) {
        if (strcmp(words->pdata[i + 1], "ns/op") == 0)
            pm_benchmark_add_time(benchmark, 1e-9 * value);
        if (metric && g_ascii_strcasecmp(metric, "time") != 0)
            pm_metadata_set(benchmark->pairs, words->pdata[i + 1], words->pdata[i]);
    }
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    static const char *const settings[][2] = {
        {"pkg: ", "module"}, {"cpu: ", "cpu model"}, {"commit: ", "commit"}};
    g_autoptr(GPtrArray) benchmarks = pm_benchmarks_new(), words = g_ptr_array_new();
    g_autoptr(PmMetadata) pairs = pm_metadata_new();
    g_auto(PmLineReader) lines = pm_line_reader(source);
    while (pm_line_reader_next(&lines) && benchmarks->len <= PM_MOST_TABLE_ROWS) {
        char *line = lines.line->str;
        for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
            if (g_str_has_prefix(line, settings[i][0]))
                pm_metadata_set(pairs, settings[i][1], g_strstrip(line + strlen(settings[i][0])));
        bool has_failed = g_str_has_prefix(line, "--- FAIL: Benchmark");
        if (!has_failed && !(g_str_has_prefix(line, "Benchmark") && strstr(line, " ns/op")))
            continue;
        pm_cut_into_words(line + (has_failed ? strlen("--- FAIL: ") : 0), words);
        PmBenchmark *benchmark = add_benchmark(benchmarks, words->pdata[0], lines.number);
        pm_metadata_overlay(benchmark->pairs, pairs);
        if (has_failed)
            benchmark->fault = "FAIL";
        else
            read_values(benchmark, words, request->metric);
    }
    return pm_benchmarks_to_grid(benchmarks, source->path, request, grids, error);
}

static bool go_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_go_benchmark = {
    .name = "go-benchmark",
    .summary = "the output of go test -bench",
    .probe = go_probe,
    .tabular = true,
    .load = go_load,
};
