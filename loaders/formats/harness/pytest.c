/* The JSON of pytest-benchmark. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/harness/benchmarks.h"
#include "loaders/parse/json_values.h"

static PmMatch pytest_probe(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 1 << 16);
    return text && ((strstr(text, "\"machine_info\"") && strstr(text, "\"python_version\"")) ||
                    (strstr(text, "\"benchmarks\"") && strstr(text, "\"fullname\"") &&
                     strstr(text, "\"stats\"")))
               ? PM_MATCH_CERTAIN
               : PM_MATCH_NO;
}

static void read_parameters(PmBenchmark *benchmark, json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(entry, "params"), key, value)
    {
        char *dumped = pm_json_cell(value) ? NULL : json_dumps(value, JSON_COMPACT);
        pm_benchmark_add_parameter(
            benchmark, (PmBenchmarkParameter){key, .value = dumped ? dumped : pm_json_cell(value)});
        free(dumped);
    }
    if (benchmark->parameters->len)
        benchmark->family = pm_phrase("%.*s", (int)strcspn(benchmark->name, "["), benchmark->name);
    else if (strchr(benchmark->name, '['))
        pm_benchmark_read_numbers(benchmark);
    json_object_foreach(json_object_get(entry, "extra_info"), key, value)
    {
        if (pm_json_cell(value) && benchmark->pairs->len < 100)
            pm_metadata_set(benchmark->pairs, key, pm_json_cell(value));
    }
}

static void copy_member(PmBenchmark *benchmark, const char *name, const json_t *object, const char *key)
{
    const char *cell = pm_json_cell(json_object_get(object, key));
    if (cell)
        pm_metadata_set(benchmark->pairs, name, cell);
}

static bool read_entry(const PmSource *source, const PmRequest *request, const json_t *root, json_t *entry,
                       GPtrArray *benchmarks, GError **error)
{
    const char *name = pm_json_text(entry, json_object_get(entry, "fullname") ? "fullname" : "name");
    const json_t *stats = json_object_get(entry, "stats"), *median = json_object_get(stats, "median");
    if (!name || !json_is_number(median))
        return pm_fail(error, "%s: benchmark %u has no name or no median; was the file edited?", source->path,
                       benchmarks->len + 1);
    PmBenchmark *benchmark = pm_benchmarks_add(benchmarks, name, benchmarks->len + 1);
    read_parameters(benchmark, entry);
    pm_benchmark_add_time(benchmark, json_number_value(median));
    copy_member(benchmark, "stddev", stats, "stddev");
    copy_member(benchmark, "commit", json_object_get(root, "commit_info"), "id");
    copy_member(benchmark, "date", root, "datetime");
    if (request->metric && pm_word_index(request->metric, "mean|median|min|max") >= 0)
        pm_metadata_set(benchmark->pairs, request->metric,
                        pm_phrase("%.15g s", json_number_value(json_object_get(stats, request->metric))));
    const char *timer = pm_json_text(json_object_get(entry, "options"), "timer");
    if (timer && pm_has_word(timer, "process|thread"))
        pm_warn("%s: its timer %s gives CPU time, which does not fall with more threads", source->path,
                timer);
    return true;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(GArray) values = pm_json_values_read(source, false, false, error);
    g_autoptr(GPtrArray) benchmarks = pm_benchmarks_new();
    for (size_t v = 0; values && v < values->len; v++) {
        const json_t *root = g_array_index(values, PmJsonValue, v).value,
                     *entries = json_object_get(root, "benchmarks");
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (!read_entry(source, request, root, json_array_get(entries, i), benchmarks, error))
                return false;
    }
    return values && pm_benchmarks_to_grid(benchmarks, source->path, request, grids, error);
}

static bool pytest_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_pytest_benchmark = {
    .name = "pytest-benchmark",
    .summary = "the JSON of pytest-benchmark",
    .probe = pytest_probe,
    .tabular = true,
    .load = pytest_load,
};
