/* The results of a harness, which times many named benchmarks. This finds the count among their parameters,
 * and makes a grid in which each benchmark is a series. */
#pragma once

#include "core/base/limits.h"
#include "loaders/tables/tables.h"

/* All text is interned. */
typedef struct {
    const char *key, *value;
    size_t start, length; /* of its part of the benchmark's name; the length is 0 if that is not known */
    bool is_own_count;    /* it counts the harness's own threads */
} PmBenchmarkParameter;

typedef struct {
    const char *name;
    const char
        *family; /* with the parameters, it tells the benchmark from all others; NULL to go by the name */
    size_t line;
    GArray *parameters;
    GArray *seconds;   /* of each repeat; NAN for one that failed */
    const char *fault; /* why it failed; may be NULL */
    PmMetadata *pairs; /* further columns */
} PmBenchmark;

GPtrArray *pm_benchmarks_new(void);
PmBenchmark *pm_benchmarks_add(GPtrArray *benchmarks, const char *name, size_t line);

void pm_benchmark_add_time(PmBenchmark *benchmark, double seconds);
void pm_benchmark_add_parameter(PmBenchmark *benchmark, PmBenchmarkParameter parameter);

/* Takes the parameters from the first `length` bytes of a name such as "sort/1024/threads:4". */
void pm_benchmark_read_path(PmBenchmark *benchmark, size_t length);

/* Takes each whole number in the name as a parameter, as for the command "sim -t 4". */
void pm_benchmark_read_numbers(PmBenchmark *benchmark);

/* True for the request of `diff` or `regress`, which need no speedups. */
static inline bool pm_request_compares_versions(const PmRequest *request)
{
    return request->keeps_failed && !request->all_metrics;
}

/* Appends their grid, unless there are none. */
bool pm_benchmarks_to_grid(const GPtrArray *benchmarks, const char *path, const PmRequest *request,
                           GPtrArray *grids, GError **error);

/* For a probe: true if the pattern matches at about the start of the stream. */
bool pm_start_matches(PmStream *stream, const char *pattern);

/* The groups of a match, from 0 to the last of the pattern, with "" for those that took no part; or NULL. */
GStrv pm_match_groups(const GRegex *pattern, const char *text);
