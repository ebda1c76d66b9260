/* MPE's CLOG2 log. A state may be defined after its events, so the file is read twice. */
#include <math.h>
#include <sys/stat.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "loaders/parse/line_reader.h"
#include "loaders/trace/trace.h"

#define SIGNATURE "CLOG-02."

enum {
    PREAMBLE_BYTES = 1024,
    HEADER_BYTES = 24,
    STATE_NAME_AT = 40,
    STATE_NAME_BYTES = 32,
    SEND = -101,
    START_OF_FLUSH = 560,
};

typedef enum {
    END_OF_LOG,
    END_OF_BLOCK,
    STATE,
    BARE_EVENT = 5,
    EVENT,
    MESSAGE,
    COMMUNICATOR = 9,
} Kind;

/* After the header, by kind. */
static const uint8_t BODY_BYTES[] = {0, 0, 112, 104, 40, 8, 40, 24, 16, 48, 48, 8};

/* The integers of a record, counted from its start. */
enum {
    OWN_COMMUNICATOR = 2,
    OWN_RANK,
    OWN_THREAD,
    KIND,
    BODY,
};

typedef struct {
    int64_t time;
    uint32_t name;
} Start;

typedef struct {
    PmTracePiece *piece;
    PmFile file;
    uint64_t size;
    const char *path;
    bool is_big_endian, is_whole;
    int block_size;
    const uint8_t *record;
    GHashTable *starts, *ends; /* by event, the name of its state plus 1 */
    GHashTable *world_ranks;   /* by communicator and rank, plus 1 */
    GHashTable *open;          /* by track, its Start */
    size_t unended;
} Reader;

static uint64_t bytes_at(const Reader *reader, size_t offset, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | reader->record[offset + (reader->is_big_endian ? i : count - 1 - i)];
    return value;
}

static int32_t integer_at(const Reader *reader, size_t index)
{
    return (int32_t)(uint32_t)bytes_at(reader, 4 * index, 4);
}

/* `index` is that of a communicator, which a rank follows. */
static void *key_at(const Reader *reader, size_t index)
{
    return (void *)(uintptr_t)bytes_at(reader, 4 * index, 8);
}

static int world_rank_at(const Reader *reader, size_t index)
{
    return integer_at(reader, index) == 0
               ? MAX(integer_at(reader, index + 1), PM_UNKNOWN_RANK)
               : GPOINTER_TO_INT(g_hash_table_lookup(reader->world_ranks, key_at(reader, index))) - 1;
}

static void define_rank(Reader *reader)
{
    int rank = integer_at(reader, BODY + 3);
    if (rank >= 0 && rank < PM_MOST_THREADS)
        g_hash_table_insert(reader->world_ranks, key_at(reader, BODY + 1), GINT_TO_POINTER(rank + 1));
}

static void define(Reader *reader, Kind kind)
{
    /* The number of a communicator may be used again, so the second pass follows the changes. */
    if (kind == COMMUNICATOR && !g_hash_table_contains(reader->world_ranks, key_at(reader, BODY + 1)))
        define_rank(reader);
    if (kind != STATE)
        return;
    int start = integer_at(reader, BODY + 1);
    g_autofree char *text = g_strndup((const char *)reader->record + HEADER_BYTES + STATE_NAME_AT,
                                      STATE_NAME_BYTES),
                    *numbered = g_strdup_printf("state %d", start);
    const char *name = start == START_OF_FLUSH ? "Trace buffer flush" : *g_strstrip(text) ? text : numbered;
    void *count =
        GUINT_TO_POINTER(pm_piece_name(reader->piece, name, g_str_has_prefix(name, "MPI_") ? "MPI" : "") + 1);
    g_hash_table_insert(reader->starts, GINT_TO_POINTER(start), count);
    g_hash_table_insert(reader->ends, GINT_TO_POINTER(integer_at(reader, BODY + 2)), count);
}

static PmTrack *track_of_record(Reader *reader)
{
    int rank = world_rank_at(reader, OWN_COMMUNICATOR);
    if (rank < 0 || rank >= PM_MOST_THREADS) {
        reader->piece->fault = "a record is of a rank that no communicator has; is the file damaged?";
        return NULL;
    }
    PmTraceProcess *process = pm_piece_process(reader->piece, rank);
    process->rank = rank;
    return pm_piece_track(reader->piece, process, PM_HOST_TRACK, integer_at(reader, OWN_THREAD));
}

static int64_t time_of_record(Reader *reader)
{
    union {
        uint64_t bits;
        double seconds;
    } time = {bytes_at(reader, 0, 8)};
    int64_t nanoseconds = fabs(time.seconds) < 4e9 ? llround(time.seconds * 1e9) : INT64_MIN;
    return pm_trace_time_is_plausible(nanoseconds) || pm_piece_reach(reader->piece, nanoseconds) ? nanoseconds
                                                                                                 : 0;
}

/* An end belongs to the latest start of its state. */
static void pair(Reader *reader, PmTrack *track, uint32_t name, bool is_start)
{
    GArray *open = g_hash_table_lookup(reader->open, track);
    if (!open)
        g_hash_table_insert(reader->open, track, open = g_array_new(false, false, sizeof(Start)));
    int64_t time = time_of_record(reader);
    if (is_start) {
        /* So many are open only where ends are forgotten. */
        if (open->len == PM_DEEPEST_NESTING) {
            g_array_remove_range(open, 0, PM_DEEPEST_NESTING / 2);
            reader->unended += PM_DEEPEST_NESTING / 2;
        }
        g_array_append_vals(open, &(Start){time, name}, 1);
        pm_piece_reach(reader->piece, time);
        return;
    }
    for (unsigned i = open->len; i > 0; i--)
        if (g_array_index(open, Start, i - 1).name == name) {
            pm_track_add_interval(track, (PmInterval){g_array_index(open, Start, i - 1).time, time, name, 0});
            g_array_remove_index(open, i - 1);
            return;
        }
}

static void follow(Reader *reader, Kind kind)
{
    if (kind == COMMUNICATOR)
        define_rank(reader);
    if (kind != BARE_EVENT && kind != EVENT && kind != MESSAGE)
        return;
    int event = integer_at(reader, BODY);
    uint32_t entered = GPOINTER_TO_UINT(g_hash_table_lookup(reader->starts, GINT_TO_POINTER(event))),
             left = GPOINTER_TO_UINT(g_hash_table_lookup(reader->ends, GINT_TO_POINTER(event)));
    PmTrack *track = (kind == MESSAGE ? event == SEND : entered || left) ? track_of_record(reader) : NULL;
    if (track && kind == MESSAGE)
        pm_track_send(track, time_of_record(reader), world_rank_at(reader, BODY + 1),
                      MAX(integer_at(reader, BODY + 4), 0));
    else if (track)
        pair(reader, track, (entered ? entered : left) - 1, entered);
}

static bool walk_block(Reader *reader, const uint8_t *block, size_t length, uint64_t offset,
                       void (*visit)(Reader *, Kind), GError **error)
{
    for (size_t at = 0; at + HEADER_BYTES <= length;) {
        reader->record = block + at;
        uint32_t kind = (uint32_t)integer_at(reader, KIND);
        size_t end = at + HEADER_BYTES + (kind < sizeof BODY_BYTES ? BODY_BYTES[kind] : 0);
        if (kind >= sizeof BODY_BYTES || end > (size_t)reader->block_size)
            reader->piece->fault = "is no record of CLOG2; is the file damaged?";
        else if ((reader->is_whole = kind == END_OF_LOG) || kind == END_OF_BLOCK || end > length)
            break;
        else
            visit(reader, kind);
        if (reader->piece->fault)
            return pm_fail(error, "%s: at byte %" G_GUINT64_FORMAT ": %s", reader->path, offset + at,
                           reader->piece->fault);
        at = end;
    }
    return true;
}

static bool walk(Reader *reader, void (*visit)(Reader *, Kind), GError **error)
{
    g_autofree uint8_t *block = g_malloc(MIN((uint64_t)reader->block_size, reader->size));
    reader->is_whole = false;
    for (uint64_t offset = PREAMBLE_BYTES; offset < reader->size && !reader->is_whole;
         offset += (uint64_t)reader->block_size) {
        size_t length = MIN((uint64_t)reader->block_size, reader->size - offset);
        if (!pm_read_at(reader->file, offset, block, length, reader->path, error) ||
            !walk_block(reader, block, length, offset, visit, error))
            return false;
    }
    return true;
}

/* The preamble is texts, each ended by a NUL. A value follows its label. */
static const char *value_of(char *preamble, const char *label)
{
    char *found = memmem(preamble, PREAMBLE_BYTES, label, strlen(label) + 1);
    return found ? g_strstrip(found + strlen(label) + 1) : "";
}

static bool read_preamble(Reader *reader, GError **error)
{
    char preamble[PREAMBLE_BYTES + 1] = {0};
    if (reader->size < PREAMBLE_BYTES)
        return pm_fail(error, "%s: ends before its first record; did the job hit its time limit?",
                       reader->path);
    if (!pm_read_at(reader->file, 0, preamble, PREAMBLE_BYTES, reader->path, error))
        return false;
    int order = pm_word_index(value_of(preamble, "is_big_endian="), "FALSE|TRUE"), ranks;
    reader->is_big_endian = order == 1;
    if (pm_word_to_int(value_of(preamble, "max_comm_world_size="), &ranks) && ranks)
        pm_metadata_set_number(reader->piece->metadata, "mpi.world.size", ranks);
    return (g_str_has_prefix(preamble, SIGNATURE) && order >= 0 &&
            pm_word_to_int(value_of(preamble, "block_size="), &reader->block_size) &&
            reader->block_size >= HEADER_BYTES && reader->block_size <= PM_LONGEST_LINE) ||
           pm_fail(error,
                   "%s: does not start with the byte order and block size of a CLOG2 log; is it damaged?",
                   reader->path);
}

/* In a log that is cut off they may have been running. In any other, their ends were forgotten. */
static void settle_open_states(Reader *reader)
{
    GHashTableIter tracks;
    g_hash_table_iter_init(&tracks, reader->open);
    for (void *track, *starts; g_hash_table_iter_next(&tracks, &track, &starts);) {
        const GArray *open = starts;
        reader->unended += reader->is_whole ? open->len : 0;
        for (size_t i = 0; !reader->is_whole && i < open->len; i++) {
            Start start = g_array_index(open, Start, i);
            pm_track_add_interval(track, (PmInterval){start.time, reader->piece->last, start.name, 0});
        }
    }
    if (!reader->is_whole)
        pm_piece_warn(reader->piece, "%s: " PM_TRACE_IS_CUT, reader->path);
    if (reader->unended)
        pm_piece_warn(reader->piece,
                      "%s: left out %zu start%s of a state without an end; does the program log both?",
                      reader->path, reader->unended, pm_plural(reader->unended));
}

static bool read_log(PmTracePiece *piece, const PmSource *source, GError **error)
{
    g_auto(PmFile) file = pm_stream_salvage(source->stream, error);
    struct stat status = {0};
    if (file < 0)
        return false;
    fstat(file, &status);
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL), ends = g_hash_table_new(NULL, NULL),
                          world_ranks = g_hash_table_new(NULL, NULL),
                          open = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Reader reader = {piece,
                     file,
                     (uint64_t)status.st_size,
                     source->path,
                     .starts = starts,
                     .ends = ends,
                     .world_ranks = world_ranks,
                     .open = open};
    if (!read_preamble(&reader, error) || !walk(&reader, define, error))
        return false;
    if (!reader.is_whole && !g_hash_table_size(starts))
        return pm_fail(error,
                       "%s: is cut off before the names of its states; did the job hit its time limit?",
                       source->path);
    if (!walk(&reader, follow, error))
        return false;
    settle_open_states(&reader);
    return true;
}

static PmMatch clog2_probe(PmStream *stream)
{
    return g_str_has_prefix(pm_peek_text(stream, sizeof SIGNATURE), SIGNATURE) ? PM_MATCH_CERTAIN
                                                                               : PM_MATCH_NO;
}

static bool clog2_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_log, source, request, trials, error);
}

const PmLoader pm_loader_clog2 = {
    .name = "clog2",
    .summary = "the CLOG2 logs of MPE",
    .probe = clog2_probe,
    .suffix = ".clog2",
    .load = clog2_load,
};
