/* An HPCToolkit database of format 4: its threads and their values, from profile.db. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/formats/hpctoolkit/meta.h"
#include "loaders/loader.h"

enum {
    PROFILE_BYTES = 44,
    VALUE_BYTES = 10,
    INDEX_BYTES = 12,
    IDENTIFIER_BYTES = 16,
    VALUE_IDS = 1 << 16,
};

/* The kinds of identifier, in the order that threads are sorted by. */
#define KIND_NAMES "RANK|GPUDEVICE|GPUCONTEXT|GPUSTREAM|THREAD|NODE"
enum {
    RANK,
    DEVICE,
    GPU_CONTEXT,
    STREAM,
    THREAD,
    NODE,
    KIND_COUNT,
};

typedef struct {
    uint64_t at;
    int64_t ids[KIND_COUNT]; /* -1 if absent */
    PmThread thread;
} Profile;

typedef struct {
    PmHpcFile *file;
    const PmCallTree *tree;
    GHashTable *frames;
    uint32_t *use_of;            /* by value id: 1 + 2 * metric + field, or 0 if it is not wanted */
    PmCellSet *nodes, *measured; /* by metric: one thread's nodes, and the events of all so far */
    uint64_t unread;             /* bytes; profiles that overlap would use up more than there are */
} Reader;

static bool hpctoolkit_owns_entry(const char *name)
{
    return g_str_equal(name, "meta.db");
}

/* What to say of a single file that HPCToolkit wrote; NULL for any other. */
static const char *advice_for(PmStream *stream)
{
    size_t length;
    const char *text = pm_stream_peek(stream, 256, &length);
    if (g_str_has_prefix(text, "HPCTOOLKIT"))
        return "is only a part of an HPCToolkit database; give the folder with meta.db and profile.db";
    if (g_str_has_prefix(text, "HPCRUN-"))
        return "is a raw measurement of hpcrun; run 'hpcprof -o DATABASE' on its folder, and give DATABASE";
    if (*text == '<' && g_strstr_len(text, 256, "HPCToolkitExperiment"))
        return "belongs to an HPCToolkit database of the old format; make it again with an hpcprof that "
               "writes meta.db";
    return NULL;
}

static PmMatch hpctoolkit_probe(PmStream *stream)
{
    return advice_for(stream) ? PM_MATCH_UNUSABLE : PM_MATCH_NO;
}

static Profile identify(PmHpcFile *meta, PmHpcFile *file, uint64_t at)
{
    uint64_t section = pm_hpc_section(meta, 1), tuple = pm_hpc_pointer(file, at + 32);
    PmHpcArray names = pm_hpc_array(meta, section, pm_hpc_number(meta, section + 8, 1), 8, 8);
    Profile profile = {at, {-1, -1, -1, -1, -1, -1}, {0}};
    uint64_t count = pm_hpc_number(file, tuple, 2);
    file->is_damaged |= !tuple || count > UINT8_MAX;
    for (uint64_t i = 0; i < count && !file->is_damaged; i++) {
        uint64_t identifier = tuple + 8 + i * IDENTIFIER_BYTES, name = pm_hpc_number(file, identifier, 1);
        int kind = name < names.count
                       ? pm_word_index(pm_hpc_text(meta, pm_hpc_element(names, name)), KIND_NAMES)
                       : -1;
        if (kind >= 0)
            profile.ids[kind] = (int64_t)pm_hpc_number(file, identifier + 4, 4);
        if (kind == NODE) {
            g_autofree char *host = g_strdup_printf("%08" PRIx64, pm_hpc_number(file, identifier + 8, 8));
            profile.thread.host = pm_intern(host);
        }
    }
    file->is_damaged |= profile.ids[RANK] > INT_MAX / 2 || profile.ids[THREAD] > INT_MAX / 2;
    profile.thread.rank = (int)(profile.ids[RANK] = MAX(profile.ids[RANK], 0));
    profile.thread.kind =
        profile.ids[STREAM] >= 0 ||
                (profile.ids[THREAD] < 0 && MAX(profile.ids[DEVICE], profile.ids[GPU_CONTEXT]) >= 0)
            ? PM_THREAD_DEVICE
            : PM_THREAD_HOST;
    if (profile.thread.kind == PM_THREAD_DEVICE)
        profile.thread.device = (int)CLAMP(profile.ids[DEVICE], 0, INT_MAX);
    return profile;
}

static int by_ids(const void *a, const void *b)
{
    const Profile *left = a, *right = b;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        if (left->ids[kind] != right->ids[kind])
            return left->ids[kind] < right->ids[kind] ? -1 : 1;
    return 0;
}

/* GPU streams follow their rank's threads, and so does a thread whose number is taken. */
static void number_threads(const PmTrial *trial, GArray *profiles)
{
    g_array_sort(profiles, by_ids);
    PmThread previous = {.rank = -1};
    for (size_t i = 0; i < profiles->len; i++) {
        Profile *profile = &g_array_index(profiles, Profile, i);
        int next = profile->thread.rank == previous.rank ? previous.thread + 1 : 0;
        if (profile->thread.kind != PM_THREAD_DEVICE && profile->ids[THREAD] >= 0 &&
            profile->ids[THREAD] < next)
            pm_note("%s: some threads share a rank and a number, and are numbered anew", trial->origin);
        profile->thread.thread =
            profile->thread.kind == PM_THREAD_DEVICE ? next : (int)MAX(profile->ids[THREAD], next);
        previous = profile->thread;
    }
}

static GArray *list_profiles(PmHpcFile *meta, PmHpcFile *file)
{
    uint64_t section = pm_hpc_section(file, 0);
    PmHpcArray all = pm_hpc_array(file, section, pm_hpc_number(file, section + 8, 4),
                                  pm_hpc_number(file, section + 12, 1), PROFILE_BYTES);
    GArray *profiles = g_array_new(false, false, sizeof(Profile));
    /* The first, and any with the lowest flag, is a summary of the others. */
    for (uint64_t i = 1; i < all.count && !file->is_damaged; i++) {
        if (pm_hpc_number(file, pm_hpc_element(all, i) + 40, 4) & 1)
            continue;
        Profile profile = identify(meta, file, pm_hpc_element(all, i));
        g_array_append_val(profiles, profile);
    }
    return profiles;
}

static void read_value(const Reader *reader, uint64_t at, uint32_t node)
{
    uint32_t use = reader->use_of[pm_hpc_number(reader->file, at, 2)];
    if (!use--)
        return;
    uint64_t bits = pm_hpc_number(reader->file, at + 2, sizeof bits);
    PmCell cell = {0};
    memcpy(&cell.field[use % 2], &bits, sizeof bits);
    reader->file->is_damaged |= !(fabs(cell.field[use % 2]) <= PM_LARGEST_VALUE);
    pm_cell_set_add(&reader->nodes[use / 2], node, &cell);
}

/* The values of contexts that are no frames are in those of the frames already. */
static void read_profile(Reader *reader, uint64_t at)
{
    PmHpcFile *file = reader->file;
    PmHpcArray values = pm_hpc_array(file, at + 8, pm_hpc_number(file, at, 8), VALUE_BYTES, VALUE_BYTES);
    PmHpcArray index = pm_hpc_array(file, at + 24, pm_hpc_number(file, at + 16, 4), INDEX_BYTES, INDEX_BYTES);
    uint64_t bytes = values.count * VALUE_BYTES + index.count * INDEX_BYTES;
    file->is_damaged |= bytes > reader->unread;
    reader->unread -= bytes;
    for (uint64_t i = 0; i < index.count && !file->is_damaged; i++) {
        uint64_t entry = pm_hpc_element(index, i), first = pm_hpc_number(file, entry + 4, 8);
        uint64_t end = i + 1 < index.count ? pm_hpc_number(file, entry + INDEX_BYTES + 4, 8) : values.count;
        file->is_damaged |= first > end || end > values.count;
        uint32_t frame = GPOINTER_TO_UINT(
            g_hash_table_lookup(reader->frames, GUINT_TO_POINTER(pm_hpc_number(file, entry, 4))));
        for (uint64_t v = first; frame && v < end && !file->is_damaged; v++)
            read_value(reader, pm_hpc_element(values, v), frame - 1);
    }
}

/* Like HPCToolkit, every metric lists every routine: the last thread has a 0 for those that no thread has. */
static void fold_metric(const Reader *reader, const PmEvents *events, size_t metric, bool is_last,
                        PmCellSet *row)
{
    PmCellSet *measured = &reader->measured[metric];
    pm_call_tree_fold(reader->tree, &reader->nodes[metric], row);
    for (uint32_t i = 0; i < row->count; i++)
        pm_cell_set_put(measured, row->events[i], 0, 0, 0, 0);
    for (uint32_t event = 0; is_last && event < pm_events_count(events); event++)
        if (pm_events_at(events, event)->kind == PM_KIND_FLAT && !pm_cell_set_has(measured, event))
            pm_cell_set_put(row, event, 0, 0, 0, 0);
}

static void read_threads(Reader *reader, PmTrial *trial, const PmRequest *request, const GArray *metrics,
                         const GArray *profiles)
{
    reader->use_of = g_new0(uint32_t, VALUE_IDS);
    reader->nodes = g_new0(PmCellSet, 2 * (size_t)metrics->len);
    reader->measured = reader->nodes + metrics->len;
    for (uint32_t m = 0; m < metrics->len; m++) {
        PmValues *values = pm_trial_metric(trial, m)->values;
        for (PmField field = PM_EXCLUSIVE; values && field <= PM_INCLUSIVE; field++)
            reader->use_of[g_array_index(metrics, PmHpcMetric, m).id[field]] = 1 + 2 * m + field;
        if (values)
            values->divisor = g_array_index(metrics, PmHpcMetric, m).divisor;
    }
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    for (size_t i = 0; i < profiles->len && !reader->file->is_damaged; i++) {
        const Profile *profile = &g_array_index(profiles, Profile, i);
        bool selected = pm_request_selects(request, &profile->thread);
        if (selected)
            read_profile(reader, profile->at);
        for (size_t m = 0; m < metrics->len; m++)
            if (writers->pdata[m])
                fold_metric(reader, trial->events, m,
                            i + 1 == profiles->len && !request->ranks && !request->threads,
                            &((PmRowWriter *)writers->pdata[m])->row);
        pm_trial_add_thread(trial, profile->thread, writers, selected);
    }
    for (size_t m = 0; m < 2 * (size_t)metrics->len; m++)
        pm_cell_set_clear(&reader->nodes[m]);
    g_free(reader->nodes);
    g_free(reader->use_of);
}

static bool hpctoolkit_load(const PmSource *source, const PmRequest *request, GPtrArray *trials,
                            GError **error)
{
    if (source->stream) {
        const char *advice = advice_for(source->stream);
        return pm_fail(error, "%s: %s", source->path,
                       advice ? advice
                              : "is no HPCToolkit database; give the folder with meta.db that hpcprof makes");
    }
    g_auto(PmHpcFile) meta = {0};
    g_auto(PmHpcFile) file = {0};
    if (!pm_hpc_open(&meta, source->path, "meta.db", "meta", error) ||
        !pm_hpc_open(&file, source->path, "profile.db", "prof", error))
        return false;
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    pm_metadata_set(trial->metadata, "title", pm_hpc_text(&meta, pm_hpc_section(&meta, 0)));
    pm_metadata_set(trial->metadata, "description", pm_hpc_text(&meta, pm_hpc_section(&meta, 0) + 8));
    g_autoptr(GArray) profiles = list_profiles(&meta, &file);
    if (!pm_hpc_check(&meta, "names", error) || !pm_hpc_check(&file, "list of threads", error))
        return false;
    number_threads(trial, profiles);

    g_autoptr(PmCallTree) tree = pm_call_tree_new(trial->events);
    pm_call_tree_set_sampled(tree);
    g_autoptr(GArray) metrics = pm_hpc_read_metrics(&meta, trial, error);
    g_autoptr(GHashTable) frames = metrics ? pm_hpc_read_contexts(&meta, tree, error) : NULL;
    if (!frames)
        return false;
    for (size_t i = 0; i < profiles->len; i++)
        trial->metrics_are_sparse |= g_array_index(profiles, Profile, i).thread.thread != 0;
    pm_trial_open_values(trial, request);
    read_threads(&(Reader){.file = &file, .tree = tree, .frames = frames, .unread = file.size}, trial,
                 request, metrics, profiles);
    return pm_hpc_check(&file, "values", error) && pm_trial_finish(trial, request, error);
}

const PmLoader pm_loader_hpctoolkit = {
    .name = "hpctoolkit",
    .summary = "an HPCToolkit database: a folder with meta.db and profile.db",
    .probe = hpctoolkit_probe,
    .owns_entry = hpctoolkit_owns_entry,
    .owns_folders = true,
    .load = hpctoolkit_load,
};
