#include "loaders/formats/gpu/capture.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"

#define NSYS_REPORTS \
    "cuda_(api|gpu)_.*|nvtx_(sum|pushpop|startend).*|osrt_?sum.*|mpi_event_.*|gpu(kern|mem\\w+)?sum.*|" \
    "(gpu|cudaapi|nvtxpp)trace.*|(cudaapi|nvtx(pp|se)?)sum.*"
#define ROCPROF_TABLES \
    "(kernel|memory_copy|(hip|hsa|marker|rccl)(_api)?|memory_allocation|scratch_memory|domain)_(trace|" \
    "stats)|" \
    "counter_collection|agent_info"
#define SUFFIXES \
    "csv|tsv|txt|json|sqlite3?|db|nsys-rep|qdrep|qdstrm|pftrace|otf2|prv|pcf|row|[cs]log2|xplane\\.pb|" \
    "trace\\.json|sysinfo\\.txt|(\\w+_)?stats\\.csv"

/* The text before the first match. */
static char *before(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = (int)strlen(text);
    if (g_regex_match(regex, text, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    return g_strndup(text, (size_t)start);
}

const char *pm_capture_name(const char *path)
{
    g_autofree char *file = g_path_get_basename(path),
                    *name = before(pm_regex("(?s)"
                                            "(_results|(^|_)(" NSYS_REPORTS "|" ROCPROF_TABLES "))?"
                                            "\\.(" SUFFIXES ")(\\.gz)?$"),
                                   file);
    return pm_intern(name);
}

bool pm_capture_place(const char *path, G_GNUC_UNUSED PmStream *stream, PmFilePlace *place)
{
    *place = (PmFilePlace){.stem = pm_capture_name(path)};
    return true;
}

uint32_t pm_name_of_call(PmTracePiece *piece, const char *text)
{
    /* The driver's own versions, as in cuMemAlloc_v2, are a part of its names. */
    const char *version = strrchr(text, '_');
    size_t digits = version && version[1] == 'v' ? strspn(version + 2, G_CSET_DIGITS) : 0;
    g_autofree char *bare =
        digits >= 4 && !version[2 + digits] ? g_strndup(text, (size_t)(version - text)) : NULL;
    return pm_piece_name(piece, bare ? bare : text, "CUDA");
}

uint32_t pm_name_of_range(PmTracePiece *piece, const char *text)
{
    static const char *const numberings[] = {", seq = ", ", stashed seq = ", ", op_id = "};
    size_t length = g_str_has_prefix(text, "ProfilerStep#") ? strlen("ProfilerStep") : strlen(text);
    for (size_t i = 0; i < G_N_ELEMENTS(numberings); i++) {
        const char *found = strstr(text, numberings[i]);
        length = found ? MIN(length, (size_t)(found - text)) : length;
    }
    g_autofree char *bare = length ? g_strndup(text, length) : g_strdup("(range without a name)");
    return pm_piece_name(piece, bare, g_str_has_prefix(bare, "MPI_") ? "MPI" : "annotation");
}

PmTrack *pm_track_of_thread(PmTracePiece *piece, PmTraceProcess *process, int64_t pid, int64_t tid)
{
    return pm_piece_track(piece, process, PM_HOST_TRACK, tid == pid ? INT64_MIN : tid);
}

PmTrack *pm_track_find_thread(const PmTracePiece *piece, int64_t process, int64_t pid, int64_t tid)
{
    const PmTraceProcess *found = g_hash_table_lookup(piece->by_key, &process);
    PmTrack wanted = {.key = tid == pid ? INT64_MIN : tid, .device = PM_HOST_TRACK};
    return found ? g_hash_table_lookup(found->by_key, &wanted) : NULL;
}

PmTrack *pm_track_of_stream(PmTracePiece *piece, PmTraceProcess *process, int64_t device, int64_t stream)
{
    PmTrack *track = pm_piece_track(piece, process, (int)CLAMP(device, 0, G_MAXINT), stream);
    if (!track->label)
        track->label = stream < 0 ? pm_phrase("GPU %d", track->device)
                                  : pm_phrase("GPU %d, stream %" G_GINT64_FORMAT, track->device, stream);
    return track;
}

/* AMD's counts have names in capitals, such as SQ_WAVES and TCC_HIT_sum. Nearly all the others are
 * percentages, or means over wavefronts. */
static bool adds_up(const char *counter)
{
    return g_regex_match(
        pm_regex("(?s)"
                 "^(?!.*(UTIL|PERCENT|RATE|RATIO|LATENCY|BANDWIDTH|_BW))([A-Z][A-Z0-9]*(_\\w+)?"
                 "(?<!_avr|_min|_max)(\\[\\d+\\])?|Wavefronts|FetchSize|WriteSize|MemWrites32B)$"),
        counter, 0, NULL);
}

void pm_track_measure(PmTrack *track, int64_t time, uint32_t kernel, const char *counter, double value)
{
    PmTracePiece *piece = track->piece;
    if (!isfinite(value))
        return;
    if (adds_up(counter))
        pm_track_count(track, time, pm_piece_metric(piece, counter, PM_METRIC_COUNTER),
                       pm_piece_node(piece, PM_NO_NODE, kernel), value);
    else
        pm_track_observe(track, time, pm_phrase("%s of %s", counter, pm_piece_name_at(piece, kernel)->text),
                         value);
}
