/* The SQLite file that Nsight Systems exports. */
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/gpu/capture.h"
#include "loaders/parse/database.h"
#include "loaders/parse/line_reader.h"

#define CUPTI "CUPTI_ACTIVITY_KIND_"

enum {
    ID_BITS = 24, /* of the thread, and above them of the process, in a global id */
    ID_MASK = (1 << ID_BITS) - 1,
    BACKTRACE = 67, /* the class of a second record of a call */
    THREAD_NAME = 39,
    PUSHED_RANGE = 59,
    FREE_RANGE = 60,
    PUSHED_RANGE_OF_FILE = 70,
};

typedef enum {
    KERNEL,
    COPY,
    FILL,
    GRAPH,
    MPI_CALL,
    CUDA_CALL,
    OPENACC_CALL,
    RANGE,
    SYSTEM_CALL,
} Kind;

/* The columns of every scan. DETAIL is the device of a stream, and else the row's class. */
enum {
    START,
    END,
    OWNER,
    NAME,
    LINK,
    DETAIL,
    STREAM,
    TEXT = STREAM,
    BYTES,
};

#define ON_STREAM(name) "start end globalPid " name " correlationId? deviceId streamId bytes?"
#define ON_THREAD(name) "start end globalTid " name " correlationId? eventClass?"

/* Kernels come first, as a name keeps its first group. Each kind of call builds on those above it. */
static const struct {
    const char *name, *columns;
    Kind kind;
} TABLES[] = {
    {CUPTI "KERNEL", ON_STREAM("demangledName"), KERNEL},
    {CUPTI "MEMCPY", ON_STREAM("copyKind"), COPY},
    {CUPTI "MEMSET", ON_STREAM("?"), FILL},
    {CUPTI "GRAPH_TRACE", ON_STREAM("graphId?"), GRAPH},
    {"MPI_P2P_EVENTS", ON_THREAD("textId") " ? size?", MPI_CALL},
    {"MPI_COLLECTIVES_EVENTS", ON_THREAD("textId") " ? size?", MPI_CALL},
    {"MPI_START_WAIT_EVENTS", ON_THREAD("textId") " ? ?", MPI_CALL},
    {"MPI_OTHER_EVENTS", ON_THREAD("textId") " ? ?", MPI_CALL},
    {CUPTI "RUNTIME", ON_THREAD("nameId"), CUDA_CALL},
    {"CUBLAS_EVENTS", ON_THREAD("nameId"), CUDA_CALL},
    {"CUDNN_EVENTS", ON_THREAD("nameId"), CUDA_CALL},
    {CUPTI "OPENACC_DATA", ON_THREAD("nameId"), OPENACC_CALL},
    {CUPTI "OPENACC_LAUNCH", ON_THREAD("nameId"), OPENACC_CALL},
    {CUPTI "OPENACC_OTHER", ON_THREAD("nameId"), OPENACC_CALL},
    {"NVTX_EVENTS", "start end globalTid textId? ? eventType text?", RANGE},
    {"OSRT_API", ON_THREAD("nameId"), SYSTEM_CALL},
};

/* By copyKind. */
static const char *const DIRECTIONS[] = {"Unknown",
                                         "Host-to-Device",
                                         "Device-to-Host",
                                         "Host-to-Array",
                                         "Array-to-Host",
                                         "Array-to-Array",
                                         "Array-to-Device",
                                         "Device-to-Array",
                                         "Device-to-Device",
                                         "Host-to-Host",
                                         "Peer-to-Peer",
                                         "Unified Host-to-Device",
                                         "Unified Device-to-Host",
                                         "Unified Device-to-Device"};

typedef struct {
    PmTrack *track;
    uint32_t name;
    int64_t start;
} OpenRange;

typedef struct {
    PmTracePiece *piece;
    PmDatabase *database;
    GHashTable *strings, *names; /* by id; the latter are those of the current table, plus 1 */
    GHashTable *busy;            /* by track, for each thread with events: when it was in a library */
    GArray *open_ranges;
    size_t free_ranges;
} Reader;

static PmTraceProcess *process_of(Reader *reader, int64_t id)
{
    return pm_piece_process(reader->piece, id >> ID_BITS);
}

static const char *string_of(Reader *reader, int64_t id)
{
    const char *text = g_hash_table_lookup(reader->strings, (void *)(intptr_t)id);
    if (!text && !pm_database_is_cut(reader->database))
        pm_database_refuse(reader->database, "its name is not in StringIds; is the file damaged?");
    return text ? text : "(name cut off)";
}

static uint32_t make_name(Reader *reader, Kind kind, int64_t id)
{
    PmTracePiece *piece = reader->piece;
    if (kind == COPY)
        return pm_piece_name(
            piece,
            pm_phrase("[CUDA memcpy %s]", DIRECTIONS[(uint64_t)id < G_N_ELEMENTS(DIRECTIONS) ? id : 0]),
            PM_GROUP_COPY);
    if (kind == FILL)
        return pm_piece_name(piece, "[CUDA memset]", PM_GROUP_COPY);
    if (kind == GRAPH)
        return pm_piece_name(piece, pm_phrase("[CUDA graph %" G_GINT64_FORMAT "]", id), PM_GROUP_KERNEL);
    const char *text = string_of(reader, id);
    if (kind == CUDA_CALL || kind == RANGE)
        return (kind == RANGE ? pm_name_of_range : pm_name_of_call)(piece, text);
    return pm_piece_name(piece, text,
                         kind == KERNEL         ? PM_GROUP_KERNEL
                         : kind == MPI_CALL     ? "MPI"
                         : kind == OPENACC_CALL ? "OpenACC"
                                                : "system");
}

static uint32_t name_of_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    if (kind == RANGE && (!pm_database_is_null(database, TEXT) || pm_database_is_null(database, NAME)))
        return pm_name_of_range(reader->piece, pm_database_text(database, TEXT));
    int64_t id = pm_database_integer(database, NAME);
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(reader->names, (void *)(intptr_t)id));
    if (!count) {
        count = make_name(reader, kind, id) + 1;
        g_hash_table_insert(reader->names, (void *)(intptr_t)id, GUINT_TO_POINTER(count));
    }
    return count - 1;
}

static PmInterval interval_of_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    return (PmInterval){pm_database_integer(database, START), pm_database_integer(database, END),
                        name_of_row(reader, kind), (uint32_t)pm_database_integer(database, LINK)};
}

static void observe_size(Reader *reader, PmTrack *track, const char *prefix, PmInterval call)
{
    if (reader->piece->request->thread_extras && !pm_database_is_null(reader->database, BYTES))
        pm_track_observe(track, call.start,
                         pm_phrase("%s%s", prefix, pm_piece_name_at(reader->piece, call.name)->text),
                         (double)pm_database_integer(reader->database, BYTES));
}

static void add_device_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    PmTrack *track =
        pm_track_of_stream(reader->piece, process_of(reader, pm_database_integer(database, OWNER)),
                           pm_database_integer(database, DETAIL), pm_database_integer(database, STREAM));
    PmInterval interval = interval_of_row(reader, kind);
    pm_track_add_interval(track, interval);
    observe_size(reader, track, PM_BYTES_OF, interval);
}

static PmTrack *thread_of(Reader *reader, int64_t id)
{
    return pm_track_of_thread(reader->piece, process_of(reader, id), id >> ID_BITS & ID_MASK, id & ID_MASK);
}

static int by_start(const void *a, const void *b)
{
    const PmInterval *left = a, *right = b;
    return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
                                       : (left->end > right->end) - (left->end < right->end);
}

static void for_each_thread(Reader *reader, void (*visit)(Reader *, PmTrack *))
{
    for (size_t p = 0; p < reader->piece->processes->len; p++) {
        const PmTraceProcess *process = reader->piece->processes->pdata[p];
        for (size_t t = 0; t < process->tracks->len; t++)
            if (((PmTrack *)process->tracks->pdata[t])->device == PM_HOST_TRACK)
                visit(reader, process->tracks->pdata[t]);
    }
}

/* An MPI call has a row for each of its requests or messages. */
static void drop_repeats(G_GNUC_UNUSED Reader *reader, PmTrack *track)
{
    g_array_sort(track->intervals, by_start);
    PmInterval *calls = (PmInterval *)(void *)track->intervals->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < track->intervals->len; i++)
        if (!kept || by_start(&calls[kept - 1], &calls[i]) != 0 || calls[kept - 1].name != calls[i].name)
            calls[kept++] = calls[i];
    g_array_set_size(track->intervals, kept);
}

/* Lists the outermost calls of CUDA and MPI. */
static void note_busy_times(Reader *reader, PmTrack *track)
{
    g_array_sort(track->intervals, by_start);
    GArray *busy = g_array_new(false, false, sizeof(PmInterval));
    const char *annotation = pm_intern("annotation");
    for (unsigned i = 0; i < track->intervals->len; i++) {
        const PmInterval *call = &g_array_index(track->intervals, PmInterval, i);
        if (pm_piece_name_at(reader->piece, call->name)->group != annotation &&
            (!busy->len || call->end > g_array_index(busy, PmInterval, busy->len - 1).end))
            g_array_append_vals(busy, call, 1);
    }
    g_hash_table_insert(reader->busy, track, busy);
}

static bool lies_within(const GArray *busy, int64_t start, int64_t end)
{
    unsigned low = 0, high = busy->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(busy, PmInterval, middle).start <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low && g_array_index(busy, PmInterval, low - 1).end >= end;
}

/* A poll inside cudaDeviceSynchronize is a wait for the GPU, and so stays that call's time. Threads with
 * nothing but system calls are those of runtimes and launchers. */
static bool wants_system_call(Reader *reader, int64_t id)
{
    int64_t pid = id >> ID_BITS & ID_MASK, tid = id & ID_MASK;
    if (!g_hash_table_size(reader->busy))
        return pid == tid;
    const PmTrack *track = pm_track_find_thread(reader->piece, id >> ID_BITS, pid, tid);
    return track && !lies_within(g_hash_table_lookup(reader->busy, track),
                                 pm_database_integer(reader->database, START),
                                 pm_database_integer(reader->database, END));
}

static void add_host_row(Reader *reader, Kind kind)
{
    PmDatabase *database = reader->database;
    int64_t id = pm_database_integer(database, OWNER), class = pm_database_integer(database, DETAIL);
    reader->free_ranges += kind == RANGE && class == FREE_RANGE;
    if (pm_database_is_null(database, OWNER) || (kind == CUDA_CALL && class == BACKTRACE) ||
        (kind == RANGE && class != PUSHED_RANGE && class != PUSHED_RANGE_OF_FILE) ||
        (kind == SYSTEM_CALL && !wants_system_call(reader, id)))
        return;
    PmTrack *track = thread_of(reader, id);
    PmInterval interval = interval_of_row(reader, kind);
    if (kind == RANGE && pm_database_is_null(database, END))
        g_array_append_vals(reader->open_ranges, &(OpenRange){track, interval.name, interval.start}, 1);
    else
        pm_track_add_interval(track, interval);
    if (kind == MPI_CALL)
        observe_size(reader, track, "Message size for ", interval);
}

static void read_events(Reader *reader)
{
    PmTracePiece *piece = reader->piece;
    for (size_t t = 0; t < G_N_ELEMENTS(TABLES); t++) {
        Kind kind = TABLES[t].kind;
        if (kind == CUDA_CALL && TABLES[t - 1].kind == MPI_CALL)
            for_each_thread(reader, drop_repeats);
        if (kind == SYSTEM_CALL && pm_database_has(reader->database, TABLES[t].name))
            for_each_thread(reader, note_busy_times);
        g_hash_table_remove_all(reader->names);
        pm_database_scan(reader->database, TABLES[t].name, TABLES[t].columns);
        while (pm_database_next(reader->database)) {
            (kind <= GRAPH ? add_device_row : add_host_row)(reader, kind);
            if (piece->fault)
                pm_database_refuse(reader->database, piece->fault);
        }
    }
    for (size_t i = 0; i < reader->open_ranges->len; i++)
        pm_piece_reach(piece, g_array_index(reader->open_ranges, OpenRange, i).start);
    for (size_t i = 0; i < reader->open_ranges->len; i++) {
        OpenRange range = g_array_index(reader->open_ranges, OpenRange, i);
        pm_track_add_interval(range.track, (PmInterval){range.start, piece->last, range.name, 0});
    }
}

static int rank_in_thread_name(const char *name)
{
    int rank;
    return g_str_has_prefix(name, "MPI Rank ") && pm_word_to_int(name + strlen("MPI Rank "), &rank)
               ? rank
               : PM_UNKNOWN_RANK;
}

/* The ranks that the file states, by the key of their process. A thread is named as MPI starts, so a quick
 * look needs only the first rows. */
static GHashTable *read_ranks(PmDatabase *database, size_t most_rows)
{
    GHashTable *ranks = g_hash_table_new(NULL, NULL);
    for (pm_database_scan(database, "MPI_RANKS", "globalTid rank"); pm_database_next(database);)
        g_hash_table_insert(ranks, (void *)(intptr_t)(pm_database_integer(database, 0) >> ID_BITS),
                            GINT_TO_POINTER(CLAMP(pm_database_integer(database, 1), -1, G_MAXINT - 1)));
    if (g_hash_table_size(ranks))
        return ranks;
    pm_database_scan(database, "NVTX_EVENTS", "globalTid eventType text?");
    for (size_t row = 0; row < most_rows && pm_database_next(database); row++) {
        int rank = pm_database_integer(database, 1) == THREAD_NAME
                       ? rank_in_thread_name(pm_database_text(database, 2))
                       : PM_UNKNOWN_RANK;
        if (rank != PM_UNKNOWN_RANK)
            g_hash_table_insert(ranks, (void *)(intptr_t)(pm_database_integer(database, 0) >> ID_BITS),
                                GINT_TO_POINTER(rank));
    }
    return ranks;
}

/* The rest of that table is the user's environment. */
static void describe(PmTracePiece *piece, PmDatabase *database)
{
    const char *host = NULL;
    for (pm_database_scan(database, "TARGET_INFO_SYSTEM_ENV", "name? value?"); pm_database_next(database);) {
        const char *key = pm_database_text(database, 0), *value = pm_database_text(database, 1);
        if (g_str_equal(key, "Hostname") && *value)
            host = piece->clock = pm_intern(value);
        else if (g_str_equal(key, "CpuCores"))
            pm_metadata_set(piece->metadata, "CPU Cores", value);
    }
    for (pm_database_scan(database, "TARGET_INFO_GPU", "name?"); pm_database_next(database);)
        pm_metadata_set(piece->metadata, "GPU name", pm_database_text(database, 0));
    pm_database_scan(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs?");
    if (pm_database_next(database))
        piece->epoch = pm_database_integer(database, 0);
    g_autoptr(GHashTable) ranks = read_ranks(database, SIZE_MAX);
    for (size_t p = 0; p < piece->processes->len; p++) {
        PmTraceProcess *process = piece->processes->pdata[p];
        void *rank;
        if (g_hash_table_lookup_extended(ranks, (void *)(intptr_t)process->key, NULL, &rank))
            process->rank = GPOINTER_TO_INT(rank);
        process->host = host;
    }
}

static bool read_export(PmTracePiece *piece, const PmSource *file, GError **error)
{
    g_autoptr(PmDatabase) database = pm_database_open(file, error);
    if (!database)
        return false;
    if (!pm_database_has(database, "StringIds"))
        return pm_database_finish(database, error) &&
               pm_fail(error,
                       "%s: is the SQLite file of another program; give that of 'nsys export --type sqlite'",
                       file->path);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          names = g_hash_table_new(NULL, NULL),
                          busy = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) open_ranges = g_array_new(false, false, sizeof(OpenRange));
    for (pm_database_scan(database, "StringIds", "id value"); pm_database_next(database);)
        g_hash_table_insert(strings, (void *)(intptr_t)pm_database_integer(database, 0),
                            g_strdup(pm_database_text(database, 1)));
    Reader reader = {piece, database, strings, names, busy, open_ranges, 0};
    read_events(&reader);
    describe(piece, database);
    if (reader.free_ranges)
        pm_piece_note(piece, "%s: left out %zu NVTX range%s of nvtxRangeStart, which need not nest",
                      file->path, reader.free_ranges, pm_plural(reader.free_ranges));
    if (pm_database_is_cut(database))
        pm_piece_warn(piece, "%s: " PM_DATABASE_IS_CUT, file->path);
    return pm_database_finish(database, error);
}

/* The tables of a gzipped file may be listed too late for a probe. */
static PmMatch nsys_probe(PmStream *stream)
{
    if (pm_database_shows(stream, "StringIds"))
        return PM_MATCH_CERTAIN;
    return pm_is_foreign_database(stream) && !pm_stream_is_plain_file(stream) ? PM_MATCH_POSSIBLE
                                                                              : PM_MATCH_NO;
}

/* The file of one rank mostly has that rank or a process id as the last number of its name. The word "rank"
 * there makes it join the others, and keeps it from the files of other runs. */
static const char *stem_for_rank(const char *stem, int rank)
{
    enum {
        SHORTEST_PID = 4
    };
    size_t end = strlen(stem), start;
    while (end && !g_ascii_isdigit(stem[end - 1]))
        end--;
    for (start = end; start && g_ascii_isdigit(stem[start - 1]);)
        start--;
    bool is_rank = start < end && g_ascii_strtoll(stem + start, NULL, 10) == rank;
    if (strstr(stem, "rank") || (!is_rank && end - start < SHORTEST_PID))
        return stem;
    return pm_phrase("%.*srank%d%s%s", (int)start, stem, rank, g_ascii_isalpha(stem[end]) ? "_" : "",
                     stem + end);
}

static bool nsys_place(const char *path, PmStream *stream, PmFilePlace *place)
{
    enum {
        QUICK_ROWS = 1000
    };
    pm_capture_place(path, stream, place);
    g_autoptr(PmDatabase) database = pm_stream_is_plain_file(stream)
                                         ? pm_database_open(&(PmSource){.path = path, .stream = stream}, NULL)
                                         : NULL;
    g_autoptr(GHashTable) ranks = database ? read_ranks(database, QUICK_ROWS) : NULL;
    g_autoptr(GList) stated = ranks ? g_hash_table_get_values(ranks) : NULL;
    const char *stem =
        stated && !stated->next ? stem_for_rank(place->stem, GPOINTER_TO_INT(stated->data)) : place->stem;
    /* By its whole name, an empty or damaged file can join the others as a rank. */
    bool is_changed = stem != place->stem;
    place->stem = stem;
    return is_changed;
}

static bool nsys_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_export, source, request, trials, error);
}

const PmLoader pm_loader_nsys = {
    .name = "nsys",
    .summary = "the SQLite export of Nsight Systems",
    .probe = nsys_probe,
    .file_is_rank = true,
    .place = nsys_place,
    .load = nsys_load,
};
