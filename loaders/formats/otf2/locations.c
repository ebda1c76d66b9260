#include "loaders/formats/otf2/locations.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "loaders/formats/otf2/events.h"

static const char *const wait_names[PM_WAIT_KINDS] = {"late_sender", "wait_barrier", "wait_nxn"};

/* The metrics are time, the wait states if there is MPI, and the counters. */
static void add_metrics(PmTracePiece *piece, const PmOtf2Folding *folding, const char *path)
{
    const PmOtf2Definitions *definitions = folding->definitions;
    for (size_t kind = 0; definitions->world && kind < PM_WAIT_KINDS; kind++)
        pm_piece_metric(piece, wait_names[kind], PM_METRIC_OTHER_TIME);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    for (size_t i = 0; i < definitions->members->len; i++) {
        PmOtf2Member *member = definitions->members->pdata[i];
        const char *name = pm_otf2_string(definitions, member->name);
        bool is_time = pm_word_index(pm_otf2_string(definitions, member->unit), "s|sec|seconds") >= 0;
        uint32_t next = piece->metrics->len;
        if (member->is_counter && *name &&
            pm_piece_metric(piece, name, is_time ? PM_METRIC_OTHER_TIME : PM_METRIC_COUNTER) == next)
            member->metric = next;
        else
            g_ptr_array_add(left_out, (void *)name);
        member->scale *= is_time ? definitions->ticks_per_second : 1;
    }
    if (left_out->len && piece->request->all_metrics) {
        g_autofree char *list = pm_join_some(left_out, 3);
        pm_piece_note(piece, "%s: metrics that are no counters of a thread are left out: %s", path, list);
    }
    g_autofree bool *wanted = pm_piece_wanted_metrics(piece);
    for (size_t kind = 0; definitions->world && kind < PM_WAIT_KINDS; kind++)
        folding->waits->wanted[kind] = wanted[1 + kind];
    for (size_t i = 0; i < definitions->members->len; i++) {
        PmOtf2Member *member = definitions->members->pdata[i];
        member->metric = wanted[member->metric] ? member->metric : 0;
    }
}

static GPtrArray *add_tracks(PmTracePiece *piece, const PmOtf2Folding *folding)
{
    GPtrArray *tracks = g_ptr_array_new();
    for (size_t i = 0; i < folding->definitions->locations->len; i++) {
        const PmOtf2Location *location = folding->definitions->locations->pdata[i];
        PmTraceProcess *process = pm_piece_process(piece, location->thread.rank);
        process->rank = location->thread.rank;
        process->host = process->host ? process->host : location->thread.host;
        const char *name = pm_otf2_string(folding->definitions, location->name);
        int device = location->thread.kind == PM_THREAD_DEVICE ? MAX(pm_name_device(name), 0) : PM_HOST_TRACK;
        PmTrack *track = pm_piece_track(piece, process, device, location->thread.thread);
        track->label = pm_intern(name);
        g_ptr_array_add(tracks, track);
        pm_otf2_select(folding->archive, location->id);
    }
    return tracks;
}

static bool read_locations(PmTracePiece *piece, PmOtf2Folding *folding, const GPtrArray *tracks,
                           GError **error)
{
    /* A thread that is not selected may still be the one that others wait for. */
    bool reads_all = false;
    for (size_t kind = 0; kind < PM_WAIT_KINDS; kind++)
        reads_all |= folding->waits->wanted[kind];
    for (size_t i = 0; i < tracks->len && !piece->fault; i++) {
        const PmOtf2Location *location = folding->definitions->locations->pdata[i];
        PmTrack *track = tracks->pdata[i];
        g_autoptr(GError) fault = NULL;
        if (!reads_all && !pm_request_selects(piece->request, &location->thread))
            continue;
        track->is_damaged = !pm_otf2_fold_location(folding, i, track, &fault);
        if (track->is_damaged && !piece->fault && !piece->request->skip_damaged)
            return pm_fail(error, "%s (--skip-damaged goes on without that thread)", fault->message);
    }
    return true;
}

static void add_waits(const PmWaits *waits, const GPtrArray *tracks)
{
    for (size_t i = 0; i < waits->calls->len; i++) {
        const PmMpiCall *call = pm_waits_call(waits, i);
        PmTrack *track = tracks->pdata[call->thread];
        int64_t start = pm_piece_clip(track->piece, (int64_t)call->enter);
        for (uint32_t kind = 0; kind < PM_WAIT_KINDS; kind++) {
            int64_t end = pm_piece_clip(track->piece, (int64_t)(call->enter + call->wait[kind]));
            if (end > start && waits->wanted[kind])
                pm_track_count(track, start, 1 + kind, call->node, (double)(end - start));
        }
    }
}

static void remark_on(PmTracePiece *piece, const PmOtf2Folding *folding, const char *path)
{
    if (piece->is_sampled)
        pm_piece_note(
            piece,
            "%s: is sampled; a stack is charged until its thread's next event, even if the thread sleeps",
            path);
    if (folding->unbalanced)
        pm_piece_note(piece,
                      "%s: entries and exits of regions do not pair up (%zu in all); an open region ends "
                      "with its caller or its thread",
                      path, folding->unbalanced);
    if (folding->moved_counts)
        pm_piece_warn(
            piece,
            "%s: some tasks changed threads; their counters up to the next region go to the place where they "
            "were resumed",
            path);
    if (folding->counter_fell)
        pm_piece_warn(piece, "%s: a counter runs backwards at times; those steps count as 0", path);
}

bool pm_otf2_read(PmTracePiece *piece, const PmSource *anchor, GError **error)
{
    g_autoptr(PmOtf2Archive) archive = pm_otf2_open(anchor->path, piece->metadata, error);
    g_autoptr(PmOtf2Definitions) definitions =
        archive ? pm_otf2_definitions_read(archive, anchor->path, error) : NULL;
    if (!definitions)
        return false;
    piece->ticks_per_second = definitions->ticks_per_second;
    piece->is_sampled = piece->lacks_calls = g_hash_table_size(definitions->contexts) > 0;
    bool has_extent = definitions->length && (definitions->start | definitions->length) < UINT64_C(1) << 62;
    if (has_extent && pm_time_request_is_made(&piece->request->time))
        pm_piece_set_extent(piece, (int64_t)definitions->start,
                            (int64_t)(definitions->start + definitions->length));
    g_autoptr(PmWaits) waits = pm_waits_new();
    PmOtf2Folding folding = {.archive = archive, .definitions = definitions, .waits = waits};
    add_metrics(piece, &folding, anchor->path);
    g_autoptr(GPtrArray) tracks = add_tracks(piece, &folding);
    if (!read_locations(piece, &folding, tracks, error))
        return false;
    pm_waits_match(waits, piece, anchor->path);
    add_waits(waits, tracks);
    remark_on(piece, &folding, anchor->path);
    return true;
}
