/* The SQLite file that rocprofv3 writes from ROCm 7 on. */
#include <stdlib.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/gpu/capture.h"
#include "loaders/parse/database.h"

#define SCHEMA_VERSION "3"

/* The tables that others refer to, each with the columns guid, id and up to two more. */
typedef enum {
    STRINGS,
    KERNELS,
    NODES,
    AGENTS,
    COUNTERS,
    EVENTS,
    LOOKUPS,
} Lookup;

static const struct {
    const char *name, *columns;
} LOOKUP_TABLES[] = {
    [STRINGS] = {"rocpd_string", "guid? id string ?"},
    [KERNELS] = {"rocpd_info_kernel_symbol", "guid? id display_name ?"},
    [NODES] = {"rocpd_info_node", "guid? id hostname? ?"},
    [AGENTS] = {"rocpd_info_agent", "guid? id type? type_index? product_name?"},
    [COUNTERS] = {"rocpd_info_pmc", "guid? id name ?"},
    [EVENTS] = {"rocpd_event", "guid? id stack_id? correlation_id? category_id?"},
};

typedef enum {
    KERNEL,
    COPY,
    REGION,
} Kind;

enum {
    GUID,
    NODE,
    PID,
    START,
    END,
    EVENT,
    NAME,
    PLACE, /* the thread, or the agent */
    STREAM,
    QUEUE,
    SOURCE,
    BYTES,
};

#define TIMED "guid? nid pid start end event_id? "
static const struct {
    const char *name, *columns;
} TABLES[] = {
    [KERNEL] = {"rocpd_kernel_dispatch", TIMED "kernel_id agent_id stream_id? queue_id?"},
    [COPY] = {"rocpd_memory_copy", TIMED "name_id dst_agent_id? stream_id? ? src_agent_id? size?"},
    [REGION] = {"rocpd_region", TIMED "name_id tid"},
};

/* The groups of calls, by the start of their category. All other regions are the program's own. */
static const struct {
    const char *start, *group;
} CATEGORIES[] = {{"HIP_", "HIP"}, {"HSA_", "HSA"}, {"RCCL_", "RCCL"}};

/* A row of such a table. Ids are unique only within the capture that a guid names. */
typedef struct {
    const char *guid; /* interned */
    int64_t id;
    union {
        char *text;
        int64_t category; /* of an event */
    };
    uint32_t number; /* an event's link, a GPU's index, or the name of a text plus 1 */
} Entry;

typedef struct {
    PmTrack *track;
    int64_t start;
    uint32_t name;
} Launch;

typedef struct {
    PmTracePiece *piece;
    PmDatabase *database;
    const char *guid; /* the latest */
    GArray *lookups[LOOKUPS];
    GHashTable *launches; /* by the Entry of their event; NULL if no counters were recorded */
} Reader;

static int by_guid_and_id(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    return left->guid != right->guid ? strcmp(left->guid, right->guid)
                                     : (left->id > right->id) - (left->id < right->id);
}

static bool next_row(Reader *reader)
{
    if (reader->piece->fault)
        pm_database_refuse(reader->database, reader->piece->fault);
    if (!pm_database_next(reader->database))
        return false;
    const char *guid = pm_database_text(reader->database, GUID);
    if (strcmp(guid, reader->guid) != 0)
        reader->guid = pm_intern(guid);
    return true;
}

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->text);
}

static void read_lookup(Reader *reader, Lookup lookup)
{
    PmDatabase *database = reader->database;
    GArray *entries = reader->lookups[lookup] = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, lookup == EVENTS ? NULL : clear_entry);
    bool is_sorted = true;
    pm_database_scan(database, LOOKUP_TABLES[lookup].name, LOOKUP_TABLES[lookup].columns);
    while (next_row(reader)) {
        Entry entry = {reader->guid, pm_database_integer(database, 1),
                       .number = (uint32_t)pm_database_integer(database, 3)};
        if (lookup != EVENTS) {
            entry.text = g_strdup(pm_database_text(database, 2));
        } else {
            entry.category = pm_database_integer(database, 4);
            entry.number =
                pm_database_integer(database, 2) ? (uint32_t)pm_database_integer(database, 2) : entry.number;
        }
        if (lookup == AGENTS && g_str_equal(entry.text, "GPU"))
            pm_metadata_set(reader->piece->metadata, "GPU name", pm_database_text(database, 4));
        is_sorted &=
            !entries->len || by_guid_and_id(&g_array_index(entries, Entry, entries->len - 1), &entry) <= 0;
        g_array_append_val(entries, entry);
    }
    if (!is_sorted)
        g_array_sort(entries, by_guid_and_id);
}

static Entry *find(const Reader *reader, Lookup lookup, int64_t id)
{
    const GArray *entries = reader->lookups[lookup];
    return entries->len ? bsearch(&(Entry){.guid = reader->guid, .id = id}, entries->data, entries->len,
                                  sizeof(Entry), by_guid_and_id)
                        : NULL;
}

static Entry *find_by_column(Reader *reader, Lookup lookup, int column)
{
    return pm_database_is_null(reader->database, column)
               ? NULL
               : find(reader, lookup, pm_database_integer(reader->database, column));
}

static uint32_t name_of_region(Reader *reader, const char *text, const Entry *event)
{
    const Entry *category = event ? find(reader, STRINGS, event->category) : NULL;
    for (size_t i = 0; category && i < G_N_ELEMENTS(CATEGORIES); i++)
        if (g_str_has_prefix(category->text, CATEGORIES[i].start))
            return pm_piece_name(reader->piece, text, CATEGORIES[i].group);
    return pm_name_of_range(reader->piece, text);
}

static uint32_t name_of_row(Reader *reader, Kind kind, const Entry *event)
{
    Entry *entry = find_by_column(reader, kind == KERNEL ? KERNELS : STRINGS, NAME);
    if (!entry && !pm_database_is_cut(reader->database))
        pm_database_refuse(reader->database, "its name is missing from the file; is the file damaged?");
    if (entry && entry->number)
        return entry->number - 1;
    const char *text = entry ? entry->text : "(name cut off)";
    uint32_t name =
        kind == REGION ? name_of_region(reader, text, event)
                       : pm_piece_name(reader->piece, text, kind == KERNEL ? PM_GROUP_KERNEL : PM_GROUP_COPY);
    if (entry)
        entry->number = name + 1;
    return name;
}

static PmTrack *track_of_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    int64_t pid = pm_database_integer(database, PID);
    const Entry *node = find_by_column(reader, NODES, NODE);
    /* A node's id is a hash of any size. */
    uint32_t machine = node ? g_str_hash(node->text) : 0;
    machine += (uint32_t)pm_database_integer(database, NODE);
    PmTraceProcess *process = pm_piece_process(reader->piece, (int64_t)(machine >> 1) << 32 | (uint32_t)pid);
    if (!process->host && node && *node->text)
        process->host = reader->piece->clock = pm_intern(node->text);
    if (kind == REGION)
        return pm_track_of_thread(reader->piece, process, pid, pm_database_integer(database, PLACE));
    const Entry *agent = find_by_column(reader, AGENTS, PLACE);
    if (kind == COPY && (!agent || g_str_equal(agent->text, "CPU")))
        agent = find_by_column(reader, AGENTS, SOURCE);
    return pm_track_of_stream(
        reader->piece, process, agent ? agent->number : pm_database_integer(database, PLACE),
        pm_database_integer(database, pm_database_is_null(database, STREAM) ? QUEUE : STREAM));
}

static void add_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    Entry *event = find_by_column(reader, EVENTS, EVENT);
    PmInterval interval = {pm_database_integer(database, START), pm_database_integer(database, END),
                           name_of_row(reader, kind, event), event ? event->number : 0};
    /* What had not ended when the program did has no times. */
    if (!interval.start && !interval.end)
        return;
    PmTrack *track = track_of_row(reader, kind);
    pm_track_add_interval(track, interval);
    if (kind == COPY && !pm_database_is_null(database, BYTES))
        pm_track_observe(track, interval.start,
                         pm_phrase(PM_BYTES_OF "%s", pm_piece_name_at(reader->piece, interval.name)->text),
                         (double)pm_database_integer(database, BYTES));
    if (kind == KERNEL && event && reader->launches) {
        Launch *launch = g_new(Launch, 1);
        *launch = (Launch){track, interval.start, interval.name};
        g_hash_table_insert(reader->launches, event, launch);
    }
}

static void read_counters(Reader *reader)
{
    pm_database_scan(reader->database, "rocpd_pmc_event", "guid? event_id pmc_id value");
    while (next_row(reader)) {
        const Launch *launch = g_hash_table_lookup(reader->launches, find_by_column(reader, EVENTS, 1));
        const Entry *counter = find_by_column(reader, COUNTERS, 2);
        if (launch && counter)
            pm_track_measure(launch->track, launch->start, launch->name, counter->text,
                             pm_database_number(reader->database, 3));
    }
}

static bool check_version(PmDatabase *database, const char *path, GError **error)
{
    if (!pm_database_has(database, TABLES[KERNEL].name))
        return pm_database_finish(database, error) &&
               pm_fail(error, "%s: is the SQLite file of another program; give rocprofv3's PID_results.db",
                       path);
    for (pm_database_scan(database, "rocpd_metadata", "tag value"); pm_database_next(database);) {
        const char *value = pm_database_text(database, 1);
        if (g_str_equal(pm_database_text(database, 0), "schema_version") &&
            !g_str_equal(value, SCHEMA_VERSION) && !g_str_has_prefix(value, SCHEMA_VERSION "."))
            return pm_fail(error,
                           "%s: has version %.20s of rocpd's tables, and perfmine knows " SCHEMA_VERSION
                           "; give the files that this writes: rocpd convert --output-format csv -i %s",
                           path, value, pm_quoted(path));
    }
    return true;
}

static bool read_database(PmTracePiece *piece, const PmSource *file, GError **error)
{
    g_autoptr(PmDatabase) database = pm_database_open(file, error);
    if (!database || !check_version(database, file->path, error))
        return false;
    Reader reader = {.piece = piece, .database = database, .guid = pm_intern("")};
    for (Lookup lookup = 0; lookup < LOOKUPS; lookup++)
        read_lookup(&reader, lookup);
    g_autoptr(GHashTable) launches = reader.launches =
        reader.lookups[COUNTERS]->len ? g_hash_table_new_full(NULL, NULL, NULL, g_free) : NULL;
    for (Kind kind = 0; kind < G_N_ELEMENTS(TABLES); kind++)
        for (pm_database_scan(database, TABLES[kind].name, TABLES[kind].columns); next_row(&reader);)
            add_row(&reader, kind);
    if (launches)
        read_counters(&reader);
    for (Lookup lookup = 0; lookup < LOOKUPS; lookup++)
        g_array_unref(reader.lookups[lookup]);
    if (pm_database_is_cut(database))
        pm_piece_warn(piece, "%s: " PM_DATABASE_IS_CUT, file->path);
    return pm_database_finish(database, error);
}

static PmMatch rocpd_probe(PmStream *stream)
{
    return pm_database_shows(stream, TABLES[KERNEL].name) ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static bool rocpd_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_database, source, request, trials, error);
}

const PmLoader pm_loader_rocpd = {
    .name = "rocpd",
    .summary = "the database of AMD's rocprofv3",
    .probe = rocpd_probe,
    .file_is_rank = true,
    .place = pm_capture_place,
    .load = rocpd_load,
};
