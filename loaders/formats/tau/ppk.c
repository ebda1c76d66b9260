/* ParaProf's packed profile: one trial as big-endian records in a gzip stream. */
#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/formats/tau/metadata.h"
#include "loaders/loader.h"

enum {
    MAGIC_BYTES = 6,
    NEWEST_VERSION = 2,
    USER_EVENT_BYTES = 40,
    LONGEST_STRING = 65535,
};

static const char magic[MAGIC_BYTES] = {0, 'P', 0, 'P', 0, 'K'};

/* After the first fault every read gives 0, so loops only need to stop. Nothing is allocated by a count
 * from the file: arrays grow as their records arrive. */
typedef struct {
    PmStream *stream;
    const PmRequest *request;
    PmTrial *trial;
    GError *fault;
    PmTauMetadata *metadata;
    GTree *listed;    /* the PmThreads of the header block that have had no records yet */
    GArray *event_of; /* by timer index */
    GPtrArray *counter_names;
    PmMetadata *common; /* the header's pairs for all threads */
    bool saw_negative;
} Reader;

static void fail(Reader *reader, const char *cause)
{
    if (!reader->fault)
        pm_fail(&reader->fault, "%s: at byte %zu of its content, %s; pack or copy it again",
                reader->trial->origin, pm_stream_offset(reader->stream), cause);
}

static const char *take(Reader *reader, size_t count)
{
    const char *bytes = reader->fault ? NULL : pm_stream_take(reader->stream, count);
    if (!bytes)
        fail(reader, "the data ends early");
    return bytes;
}

static void skip(Reader *reader, size_t count)
{
    for (size_t step; count && !reader->fault; count -= step) {
        step = MIN(count, 1 << 16);
        take(reader, step);
    }
}

static uint64_t big_endian(const char *bytes, size_t count)
{
    uint64_t value = 0;
    memcpy((char *)&value + sizeof value - count, bytes, count);
    return GUINT64_FROM_BE(value);
}

static double double_at(const char *bytes)
{
    uint64_t bits = big_endian(bytes, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Every integer that is used is a count, an id or an index, so none may be negative. */
static size_t read_count(Reader *reader)
{
    const char *bytes = take(reader, 4);
    size_t value = bytes ? big_endian(bytes, 4) : 0;
    if (value <= G_MAXINT32)
        return value;
    fail(reader, "a count is negative");
    return 0;
}

/* The length of a list. */
static size_t read_length(Reader *reader, size_t most, const char *items)
{
    size_t length = read_count(reader);
    if (length <= most)
        return length;
    g_autofree char *cause =
        g_strdup_printf("%zu %s are announced, and the limit is %zu", length, items, most);
    fail(reader, cause);
    return 0;
}

static bool is_surrogate(const unsigned char *at, unsigned char lowest_second)
{
    return at[0] == 0xed && (at[1] & 0xf0) == lowest_second;
}

/* Java's modified UTF-8 writes NUL as two bytes, and a character past U+FFFF as two surrogates. */
static char *read_string(Reader *reader)
{
    const char *prefix = take(reader, 2);
    size_t length = prefix ? big_endian(prefix, 2) : 0;
    const unsigned char *at = (const unsigned char *)take(reader, length);
    GString *text = g_string_sized_new(length);
    for (size_t i = 0; at && i < length; i++) {
        if (i + 6 <= length && is_surrogate(at + i, 0xa0) && is_surrogate(at + i + 3, 0xb0)) {
            gunichar high = (at[i + 1] & 0x0fU) << 6 | (at[i + 2] & 0x3fU);
            gunichar low = (at[i + 4] & 0x0fU) << 6 | (at[i + 5] & 0x3fU);
            g_string_append_unichar(text, 0x10000 + (high << 10 | low));
            i += 5;
        } else if (i + 2 <= length && at[i] == 0xc0 && at[i + 1] == 0x80) {
            g_string_append_c(text, ' ');
            i++;
        } else {
            g_string_append_c(text, (char)(at[i] ? at[i] : ' '));
        }
    }
    return g_strstrip(g_string_free(text, false));
}

/* They are interned. */
static GPtrArray *read_strings(Reader *reader, size_t most, const char *items)
{
    GPtrArray *strings = g_ptr_array_new();
    for (size_t left = read_length(reader, most, items); left && !reader->fault; left--) {
        g_autofree char *text = read_string(reader);
        g_ptr_array_add(strings, (void *)pm_intern(text));
    }
    return strings;
}

static PmThread read_thread_id(Reader *reader)
{
    PmThread thread = {.rank = (int)read_count(reader)};
    thread.context = (int)read_count(reader);
    thread.thread = (int)read_count(reader);
    return thread;
}

/* `thread` is NULL for the trial's own pairs. */
static void read_pairs(Reader *reader, PmThread *thread, bool sets_trial_pairs)
{
    for (size_t left = read_length(reader, PM_MOST_PAIRS, "pairs of metadata"); left && !reader->fault;
         left--) {
        g_autofree char *key = read_string(reader);
        g_autofree char *value = read_string(reader);
        if (sets_trial_pairs && (!thread || !pm_tau_metadata_get(reader->metadata, key)))
            pm_tau_metadata_add(reader->metadata, key, value);
        if (thread)
            pm_tau_metadata_compare(reader->metadata, key, value, thread);
        else
            g_array_append_vals(reader->common, &(PmPair){pm_intern(key), pm_intern(value)}, 1);
    }
}

static void read_header(Reader *reader)
{
    const char *start = pm_stream_take(reader->stream, MAGIC_BYTES);
    if (!start || memcmp(start, magic, MAGIC_BYTES) != 0)
        pm_fail(&reader->fault, "%s: is not a packed TAU profile; make one with 'paraprof --pack'",
                reader->trial->origin);
    size_t version = read_count(reader), oldest_reader = read_count(reader);
    if (oldest_reader > NEWEST_VERSION)
        pm_fail(&reader->fault,
                "%s: is a version %zu .ppk, and perfmine reads up to %d; use the text profiles",
                reader->trial->origin, version, NEWEST_VERSION);
    size_t size = read_count(reader), end = pm_stream_offset(reader->stream) + size;
    if (version >= 2 && size) {
        skip(reader, read_count(reader));
        read_pairs(reader, NULL, true);
        size_t count = read_length(reader, PM_MOST_THREADS, "threads");
        for (size_t i = 0; i < count && !reader->fault; i++) {
            PmThread *thread = g_new(PmThread, 1);
            *thread = read_thread_id(reader);
            if (g_tree_lookup(reader->listed, thread))
                fail(reader, "a thread occurs twice");
            if (reader->request->thread_extras)
                pm_trial_extras(reader->trial, thread);
            read_pairs(reader, thread, i == 0);
            g_tree_replace(reader->listed, thread, thread);
        }
    }
    /* The pairs say where they end; a size that is too small does no harm. */
    skip(reader, end - MIN(end, pm_stream_offset(reader->stream)));
}

static void read_timer_definition(Reader *reader, const GPtrArray *groups)
{
    g_autofree char *name = read_string(reader);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t left = read_count(reader); left && !reader->fault; left--) {
        size_t group = read_count(reader);
        if (group >= groups->len)
            fail(reader, "a timer names a group that does not exist");
        else if (joined->len > LONGEST_STRING)
            fail(reader, "a timer's groups pass the limit of 64 kB");
        else
            g_string_append(joined->len ? g_string_append_c(joined, '|') : joined, groups->pdata[group]);
    }
    uint32_t event = pm_events_intern(reader->trial->events, name, joined->str);
    g_array_append_val(reader->event_of, event);
}

static void read_definitions(Reader *reader)
{
    g_autoptr(GPtrArray) metrics = read_strings(reader, PM_MOST_METRICS, "metrics");
    for (size_t i = 0; i < metrics->len; i++)
        pm_trial_add_metric(reader->trial, metrics->pdata[i], pm_metric_kind(metrics->pdata[i]));
    if (!metrics->len)
        fail(reader, "no metric is defined");

    g_autoptr(GPtrArray) groups = read_strings(reader, PM_MOST_EVENTS, "groups");
    for (size_t left = read_length(reader, PM_MOST_EVENTS, "timers"); left && !reader->fault; left--)
        read_timer_definition(reader, groups);
    g_autoptr(GPtrArray) counters = read_strings(reader, PM_MOST_EVENTS, "user events");
    for (size_t i = 0; reader->request->thread_extras && i < counters->len; i++)
        g_ptr_array_add(reader->counter_names, (void *)pm_counter_name(counters->pdata[i]));
}

/* Returns false if a value is unusable. */
static bool add_cell(Reader *reader, const char *record, size_t metric, uint32_t event, PmRowWriter *writer)
{
    double divisor = pm_tau_divisor(pm_trial_metric(reader->trial, metric));
    const char *values = record + 20 + 16 * metric;
    PmCell cell = {{[PM_CALLS] = double_at(record + 4),
                    [PM_CHILD_CALLS] = double_at(record + 12),
                    [PM_EXCLUSIVE] = double_at(values) / divisor,
                    [PM_INCLUSIVE] = double_at(values + 8) / divisor}};
    bool usable = true;
    for (size_t field = 0; field < PM_FIELD_COUNT; field++) {
        usable &= fabs(cell.field[field]) <= PM_LARGEST_VALUE;
        reader->saw_negative |= cell.field[field] < 0;
    }
    pm_cell_set_add(&writer->row, event, &cell);
    return usable;
}

/* Returns the event of an unusable value, or PM_NO_EVENT. */
static uint32_t read_timers(Reader *reader, const GPtrArray *writers)
{
    size_t record_bytes = 20 + (size_t)16 * writers->len;
    uint32_t unusable = PM_NO_EVENT;
    for (size_t left = read_length(reader, PM_MOST_EVENTS, "timers"); left; left--) {
        const char *record = take(reader, record_bytes);
        size_t timer = record ? big_endian(record, 4) : SIZE_MAX;
        if (timer >= reader->event_of->len) {
            fail(reader, "a record names a timer that does not exist");
            break;
        }
        uint32_t event = g_array_index(reader->event_of, uint32_t, timer);
        for (size_t m = 0; event != PM_NO_EVENT && m < writers->len; m++)
            if (writers->pdata[m] && !add_cell(reader, record, m, event, writers->pdata[m]))
                unusable = event;
    }
    return unusable;
}

static void read_counters(Reader *reader, PmThread *thread)
{
    size_t count = read_length(reader, PM_MOST_EVENTS, "user events");
    if (!reader->request->thread_extras) {
        skip(reader, count * USER_EVENT_BYTES);
        return;
    }
    GArray *counters = pm_trial_extras(reader->trial, thread)->counters;
    for (; count; count--) {
        const char *record = take(reader, USER_EVENT_BYTES);
        size_t name = record ? big_endian(record, 4) : SIZE_MAX;
        if (name >= reader->counter_names->len) {
            fail(reader, "a record names a user event that does not exist");
            break;
        }
        PmCounter counter = {.name = reader->counter_names->pdata[name],
                             .count = (double)big_endian(record + 4, 4),
                             .min = double_at(record + 8),
                             .max = double_at(record + 16),
                             .mean = double_at(record + 24),
                             .sum_of_squares = double_at(record + 32)};
        g_array_append_val(counters, counter);
    }
    pm_counters_merge(counters);
}

static void read_thread(Reader *reader, const GPtrArray *writers)
{
    PmTrial *trial = reader->trial;
    PmThread thread = read_thread_id(reader);
    /* Zeros read as one thread again and again, which would fill the memory before the threads are sorted. */
    if (trial->threads->len &&
        pm_thread_compare(&thread, pm_trial_thread(trial, trial->threads->len - 1)) == 0)
        fail(reader, "a thread occurs twice");
    const PmThread *listed = g_tree_lookup(reader->listed, &thread);
    if (listed) {
        thread = *listed;
        g_tree_remove(reader->listed, &thread);
    }
    uint32_t unusable = read_timers(reader, writers);
    read_counters(reader, &thread);

    bool selected = pm_ranges_contain(reader->request->ranks, thread.rank);
    if (selected && unusable != PM_NO_EVENT && !reader->fault) {
        thread.state = PM_THREAD_DAMAGED;
        if (!reader->request->skip_damaged)
            pm_fail(&reader->fault,
                    "%s: rank %d, thread %d: a value of %s is not a finite number of a plausible "
                    "size (--skip-damaged goes on without that thread)",
                    trial->origin, thread.rank, thread.thread, pm_events_at(trial->events, unusable)->name);
    }
    pm_trial_add_thread(trial, thread, writers, selected);
}

static gboolean add_idle_thread(void *thread, G_GNUC_UNUSED void *same, void *threads)
{
    g_array_append_vals(threads, thread, 1);
    return false;
}

static void read_threads(Reader *reader)
{
    pm_trial_open_values(reader->trial, reader->request);
    g_autoptr(GPtrArray) writers = pm_trial_writers(reader->trial);
    for (size_t left = read_length(reader, PM_MOST_THREADS, "threads"); left && !reader->fault; left--)
        read_thread(reader, writers);
    g_tree_foreach(reader->listed, add_idle_thread, reader->trial->threads);

    /* Reading on to the end also has zlib verify its checksum. */
    if (!reader->fault && pm_stream_take(reader->stream, 1))
        fail(reader, "more follows the last thread");
}

/* A common pair that one thread overrides is not the trial's, but still that of the other threads. */
static void hand_down_overridden_pairs(PmMetadata *common, PmTrial *trial)
{
    pm_metadata_join_repeats(common);
    g_autoptr(GHashTable) shared = pm_metadata_index(trial->metadata);
    g_autoptr(PmMetadata) overridden = pm_metadata_new();
    for (size_t i = 0; i < common->len; i++) {
        PmPair pair = pm_metadata_at(common, i);
        if (!g_hash_table_contains(shared, pair.key) && pm_tau_is_worth_keeping(pair.key))
            g_array_append_val(overridden, pair);
    }
    for (size_t t = 0; overridden->len && t < trial->threads->len; t++) {
        PmMetadata *own = pm_trial_extras(trial, pm_trial_thread(trial, t))->metadata;
        g_autoptr(GHashTable) known = pm_metadata_index(own);
        for (size_t i = 0; i < overridden->len; i++)
            if (!g_hash_table_contains(known, pm_metadata_at(overridden, i).key))
                g_array_append_vals(own, &g_array_index(overridden, PmPair, i), 1);
    }
}

static int compare_threads(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return pm_thread_compare(a, b);
}

static bool ppk_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    g_autoptr(PmTauMetadata) metadata = pm_tau_metadata_new();
    g_autoptr(GTree) listed = g_tree_new_full(compare_threads, NULL, g_free, NULL);
    g_autoptr(GArray) event_of = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GPtrArray) counter_names = g_ptr_array_new();
    g_autoptr(PmMetadata) common = pm_metadata_new();
    Reader reader = {.stream = source->stream,
                     .request = request,
                     .trial = trial,
                     .metadata = metadata,
                     .listed = listed,
                     .event_of = event_of,
                     .counter_names = counter_names,
                     .common = common};
    read_header(&reader);
    read_definitions(&reader);
    if (!reader.fault)
        read_threads(&reader);
    if (reader.fault) {
        g_propagate_error(error, reader.fault);
        return false;
    }
    if (reader.saw_negative)
        pm_warn(PM_NEGATIVE_VALUES, source->path);
    if (!pm_trial_order_threads(trial, request, error) || !pm_tau_metadata_apply(metadata, trial, error))
        return false;
    if (request->thread_extras)
        hand_down_overridden_pairs(common, trial);
    return pm_trial_finish(trial, request, error);
}

static PmMatch ppk_probe(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, MAGIC_BYTES, &length);
    return length >= MAGIC_BYTES && memcmp(start, magic, MAGIC_BYTES) == 0 ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

const PmLoader pm_loader_tau_ppk = {
    .name = "tau-ppk",
    .summary = "ParaProf's packed profile",
    .probe = ppk_probe,
    .suffix = ".ppk",
    .load = ppk_load,
};
