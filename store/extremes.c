#include "store/extremes.h"

#include <math.h>

#include "core/trial/rank_summary.h"

#define EXTREMES_KEY(metric, kind) ((PmChunkKey){"extremes", 0, (int)(metric), pm_stored_event_kinds[kind]})

static const size_t members[] = {offsetof(PmExtremes, min), offsetof(PmExtremes, max),
                                 offsetof(PmExtremes, inclusive_max)};

void pm_pack_extremes(PmPacked *packed, size_t metric, unsigned kind)
{
    const PmValues *values = pm_trial_metric(packed->trial, metric)->values;
    size_t first = packed->starts[kind], count = packed->starts[kind + 1] - first;
    g_autofree double *numbers = g_new(double, count + 1);
    PmChunk *chunk = pm_chunk_start(packed->chunks, EXTREMES_KEY(metric, kind));
    pm_chunk_put_numbers(chunk, &(double){values->extremes ? values->slowest : NAN}, 1);
    for (size_t m = 0; m < G_N_ELEMENTS(members); m++) {
        for (size_t i = 0; i < count; i++) {
            PmExtremes extremes = pm_extremes_of(values, packed->order[first + i]);
            numbers[i] = G_STRUCT_MEMBER(double, &extremes, members[m]);
        }
        pm_chunk_put_numbers(chunk, numbers, count);
    }
    pm_chunk_seal(chunk);
}

bool pm_load_extremes(const PmLoading *loading, size_t metric, PmChunkReader *reader, GError **error)
{
    PmValues *values = pm_trial_metric(loading->trial, metric)->values;
    pm_values_open_extremes(values, pm_events_count(loading->trial->events));
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++) {
        if (!(loading->kinds & 1U << kind))
            continue;
        size_t first = loading->starts[kind], count = loading->starts[kind + 1] - first;
        if (!pm_fetch_chunk(loading->stored, EXTREMES_KEY(metric, kind), reader, error))
            return false;
        if (pm_chunk_take_numbers(reader, 1, numbers))
            values->slowest = g_array_index(numbers, double, 0);
        for (size_t m = 0; m < G_N_ELEMENTS(members) && pm_chunk_take_numbers(reader, count, numbers); m++)
            for (size_t i = 0; i < count; i++)
                G_STRUCT_MEMBER(double, &values->extremes[first + i], members[m]) =
                    g_array_index(numbers, double, i);
        if (!pm_check_chunk(loading->stored, EXTREMES_KEY(metric, kind), reader, error))
            return false;
    }
    return true;
}
