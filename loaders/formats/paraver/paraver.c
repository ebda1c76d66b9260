/* Paraver's .prv trace, as Extrae writes it. Its records are in the order of time, and are folded as they
 * come. */
#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/paraver/thread.h"
#include "loaders/parse/line_reader.h"

#define SIGNATURE "#Paraver ("

/* Extrae sometimes gives the difference of two unrelated readings. */
#define LARGEST_INCREASE (INT64_C(1) << 53)

/* The fields of a record. */
enum {
    KIND,
    APPLICATION = 2,
    TASK,
    THREAD,
    TIME,
    STATE_END,
    STATE,
    FIRST_PAIR = TIME + 1,
    RECEIVER = 8, /* its application; the task and the thread follow */
    MESSAGE_BYTES = 13,
    MESSAGE_FIELDS = 15,
};

typedef struct {
    int64_t threads, node;
    int64_t first_thread; /* among those of all tasks */
} Task;

typedef struct {
    PmTracePiece *piece;
    PmPrvLabels labels;
    int64_t tick, end;            /* in nanoseconds */
    GArray *tasks, *applications; /* the latter holds the first task of each, and then the number of all */
    GPtrArray *threads;
    GHashTable *by_place;
    GArray *fields;
    size_t n_fields;
    int64_t latest;
    size_t absurd_readings;
    bool is_edited, is_from_cutter, is_multiplexed;
} Reader;

/* Reads digits, and then `next` unless that is NUL. Numbers beyond 63 bits become the largest. */
static bool take_number(const char **at, int64_t *number, char next)
{
    const char *start = *at, *end = start;
    int64_t sum = 0;
    for (unsigned digit; (digit = (unsigned char)*end - (unsigned)'0') < 10; end++)
        sum = sum > (INT64_MAX - 9) / 10 ? INT64_MAX : sum * 10 + digit;
    *number = sum;
    *at = end + (next && *end == next);
    return end > start && (!next || *end == next);
}

/* "4(1:1,1:1,2:2,2:2),5": the tasks, their threads and nodes, and the communicators. */
static bool read_application(Reader *reader, const char **at, int64_t *all_threads)
{
    int64_t tasks, communicators;
    if (!take_number(at, &tasks, '('))
        return false;
    for (int64_t i = 0; i < tasks; i++) {
        Task task = {.first_thread = *all_threads};
        if (!take_number(at, &task.threads, ':') || !take_number(at, &task.node, i + 1 < tasks ? ',' : ')') ||
            task.threads > PM_MOST_THREADS - *all_threads)
            return false;
        *all_threads += task.threads;
        g_array_append_val(reader->tasks, task);
    }
    g_array_append_val(reader->applications, reader->tasks->len);
    /* One writer parts applications by a comma, and another by a colon. */
    const char *after = *at + 1;
    if (**at == ',' && take_number(&after, &communicators, '\0') && *after != '(')
        *at = after;
    *at += **at == ',' || **at == ':';
    return true;
}

static bool read_header(Reader *reader, const char *line)
{
    const char *at = g_str_has_prefix(line, SIGNATURE) ? strstr(line, "):") : NULL;
    if (!at || (at += 2, !take_number(&at, &reader->end, '\0')))
        return false;
    g_autofree char *unit = g_strndup(at, strcspn(at, ":"));
    int power = *unit ? pm_word_index(unit, "_ns|_us|_ms") : 1;
    reader->tick = power == 0 ? 1 : power == 1 ? 1000 : 1000000;
    at += strlen(unit);
    int64_t applications, all_threads = 0;
    if (power < 0 || !*at || !(at = strchr(at + 1, ':')) || (at++, !take_number(&at, &applications, ':')) ||
        __builtin_mul_overflow(reader->end, reader->tick, &reader->end) ||
        !pm_trace_time_is_plausible(reader->end))
        return false;
    g_array_append_val(reader->applications, reader->tasks->len);
    for (int64_t i = 0; i < applications; i++)
        if (!read_application(reader, &at, &all_threads))
            return false;
    return true;
}

static bool split_record(Reader *reader, const GString *line)
{
    if (reader->fields->len <= line->len / 2 + 1)
        g_array_set_size(reader->fields, (unsigned)line->len / 2 + 2);
    int64_t *field = (int64_t *)(void *)reader->fields->data;
    const char *at = line->str;
    for (reader->n_fields = 0;; at++) {
        bool is_negative = *at == '-';
        at += is_negative;
        if (!take_number(&at, &field[reader->n_fields], '\0'))
            return false;
        field[reader->n_fields++] *= is_negative ? -1 : 1;
        if (*at != ':')
            return !at[strspn(at, " \t\r")];
    }
}

/* `place` is an application and a task, from 1. Returns -1 if the header has no such task. */
static int64_t task_at(const Reader *reader, const int64_t *place)
{
    if (place[0] < 1 || place[0] >= reader->applications->len)
        return -1;
    const unsigned *first = &g_array_index(reader->applications, unsigned, place[0] - 1);
    return place[1] >= 1 && place[1] <= first[1] - first[0] ? first[0] + place[1] - 1 : -1;
}

static const char *name_at(const GPtrArray *names, int64_t index)
{
    return index >= 0 && index < names->len ? names->pdata[index] : NULL;
}

/* Extrae names a stream "CUDA-D1.S2-host", and counts devices from 1. */
static int device_of(const char *label)
{
    if (!label || !g_str_has_prefix(label, "CUDA"))
        return PM_HOST_TRACK;
    int64_t number =
        g_str_has_prefix(label, "CUDA-D") ? g_ascii_strtoll(label + strlen("CUDA-D"), NULL, 10) : 1;
    return (int)CLAMP(number, 1, G_MAXINT) - 1;
}

static PmPrvThread *thread_of(Reader *reader, const int64_t *field, int64_t time)
{
    int64_t index = task_at(reader, &field[APPLICATION]);
    const Task *task = index < 0 ? NULL : &g_array_index(reader->tasks, Task, index);
    if (!task || field[THREAD] < 1 || field[THREAD] > task->threads)
        return NULL;
    int64_t place = task->first_thread + field[THREAD] - 1;
    PmPrvThread *thread = g_hash_table_lookup(reader->by_place, GINT_TO_POINTER(place));
    if (thread)
        return thread;
    const char *label = name_at(reader->labels.threads, place);
    thread = g_new(PmPrvThread, 1);
    *thread = (PmPrvThread){.piece = reader->piece,
                            .labels = &reader->labels,
                            .task = index,
                            .number = field[THREAD] - 1,
                            .device = device_of(label),
                            .host = name_at(reader->labels.nodes, MAX(task->node, 0) - 1),
                            .label = label,
                            .first_seen = time};
    g_ptr_array_add(reader->threads, thread);
    g_hash_table_insert(reader->by_place, GINT_TO_POINTER(place), thread);
    return thread;
}

static void add_events(Reader *reader, PmPrvThread *thread, int64_t time, const int64_t *field)
{
    /* The cutter ends all that is open with the trace, long after the thread's last state. */
    if (reader->is_from_cutter && time >= reader->end && thread->has_states && thread->state_end < time)
        return;
    thread->last_seen = time;
    for (size_t i = FIRST_PAIR; i < reader->n_fields; i += 2) {
        PmPrvType *type = pm_prv_type(&reader->labels, field[i]);
        int64_t value = field[i + 1];
        if (!type)
            continue;
        if (type->role == PM_PRV_COUNTER_SET) {
            reader->is_multiplexed |= value && thread->counter_set && value != thread->counter_set;
            thread->counter_set = value;
        } else if (type->role != PM_PRV_COUNTER) {
            pm_prv_thread_region(thread, time, type, value);
        } else if (value < 0 || value >= LARGEST_INCREASE) {
            reader->absurd_readings++;
        } else {
            pm_prv_thread_count(thread, time, type, (double)value);
        }
    }
}

static bool read_time(Reader *reader, int64_t ticks, int64_t *time)
{
    if (__builtin_mul_overflow(ticks, reader->tick, time) || *time < 0 || !pm_trace_time_is_plausible(*time))
        return false;
    reader->latest = MAX(reader->latest, *time);
    return true;
}

static bool read_record(Reader *reader, const GString *line, GError **error)
{
    bool is_numbers = split_record(reader, line);
    const int64_t *field = (const int64_t *)(void *)reader->fields->data;
    size_t count = reader->n_fields;
    int64_t kind = field[KIND], time, end = 0;
    if (is_numbers && kind == 4) /* the collectives of old traces, which their events repeat */
        return true;
    if (!is_numbers || !(kind == 1   ? count == STATE + 1
                         : kind == 2 ? count > FIRST_PAIR && count % 2 == 0
                                     : kind == 3 && count == MESSAGE_FIELDS))
        return pm_fail(error, "is no state, event or message; is the file damaged?");
    if (!read_time(reader, field[TIME], &time) ||
        (kind == 1 && (!read_time(reader, field[STATE_END], &end) || end < time)))
        return pm_fail(
            error,
            "a time is negative or beyond any clock, or a state ends before it begins; is the file damaged?");
    PmPrvThread *thread = thread_of(reader, field, time);
    if (!thread)
        return pm_fail(error, "is about a thread that the first line does not list; is the file damaged?");
    if (kind == 1)
        pm_prv_thread_state(thread, time, end, field[STATE]);
    else if (kind == 2)
        add_events(reader, thread, time, field);
    else if (thread->track)
        pm_track_send(thread->track, time, (int)task_at(reader, &field[RECEIVER]),
                      (double)MAX(field[MESSAGE_BYTES], 0));
    return !reader->piece->fault || pm_fail(error, "%s", reader->piece->fault);
}

static void rename_receivers(const PmTraceProcess *process, const int *rank_of)
{
    for (size_t t = 0; t < process->tracks->len; t++) {
        const GArray *counters = ((PmTrack *)process->tracks->pdata[t])->counters;
        for (size_t i = 0; i < counters->len; i++) {
            const char **name = &g_array_index(counters, PmCounter, i).name;
            if (g_str_has_prefix(*name, PM_SENT_TO))
                *name = pm_phrase(PM_SENT_TO "%d",
                                  rank_of[g_ascii_strtoll(*name + strlen(PM_SENT_TO), NULL, 10)]);
        }
    }
}

/* An application that only watches the others takes no ranks. */
static void number_ranks(const Reader *reader)
{
    const GPtrArray *processes = reader->piece->processes;
    g_autofree int *rank_of = g_new0(int, reader->tasks->len + 1);
    for (size_t p = 0; p < processes->len; p++)
        rank_of[((PmTraceProcess *)processes->pdata[p])->key] = true;
    int ranks = 0;
    for (size_t a = 0; a + 1 < reader->applications->len; a++) {
        const unsigned *first = &g_array_index(reader->applications, unsigned, a);
        bool takes_part = false;
        for (unsigned task = first[0]; task < first[1]; task++) {
            takes_part |= rank_of[task];
            rank_of[task] = ranks + (int)(task - first[0]);
        }
        ranks += takes_part ? (int)(first[1] - first[0]) : 0;
    }
    for (size_t p = 0; p < processes->len; p++) {
        PmTraceProcess *process = processes->pdata[p];
        process->rank = rank_of[process->key];
        rename_receivers(process, rank_of);
    }
}

static void remark(const Reader *reader, const char *path, bool ends_within_line)
{
    PmTracePiece *piece = reader->piece;
    bool wants_counters = piece->request->metric || piece->request->all_metrics;
    /* Paraver's tools leave a comment, and may drop the last records. */
    if (ends_within_line || (!reader->is_edited && reader->latest < reader->end - reader->end / 100))
        pm_piece_warn(piece, "%s: " PM_TRACE_IS_CUT, path);
    if (!reader->labels.has_pcf)
        pm_piece_warn(piece, "%s: has no .pcf file beside it, so its events have numbers for names", path);
    if (reader->labels.has_cuda && !reader->labels.threads->len)
        pm_piece_warn(
            piece, "%s: has no .row file beside it, so its GPU streams pass for threads of the host", path);
    if (reader->absurd_readings && wants_counters)
        pm_piece_warn(piece, "%s: left out %zu reading%s of counters, as negative or impossibly large", path,
                      reader->absurd_readings, pm_plural(reader->absurd_readings));
    if (reader->is_multiplexed && wants_counters)
        pm_piece_note(piece,
                      "%s: its sets of counters took turns, so a counter may cover only a part of the run",
                      path);
}

static bool read_records(Reader *reader, PmLineReader *lines, GError **error)
{
    if (!pm_line_reader_next(lines) || !read_header(reader, lines->line->str))
        return pm_fail(error, "is not the first line of a Paraver trace; is the file damaged?");
    pm_piece_set_extent(reader->piece, 0, reader->end);
    bool is_cut = false;
    while (pm_line_reader_next(lines)) {
        const char *line = lines->line->str;
        if (*line == '#') {
            reader->is_edited = true;
            reader->is_from_cutter |= strstr(line, "CUTTER") != NULL;
        } else if (!lines->is_whole) {
            is_cut = true; /* a number that is cut short looks like any other */
        } else if (*line != 'c' && *line != 'i' && !read_record(reader, lines->line, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < reader->threads->len; i++)
        pm_prv_thread_finish(reader->threads->pdata[i]);
    number_ranks(reader);
    remark(reader, lines->source->path, is_cut);
    return true;
}

static bool read_trace(PmTracePiece *piece, const PmSource *file, GError **error)
{
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(Task)),
                      applications = g_array_new(false, false, sizeof(unsigned)),
                      fields = g_array_new(false, true, sizeof(int64_t));
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func((GDestroyNotify)pm_prv_thread_free);
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    Reader reader = {.piece = piece,
                     .tasks = tasks,
                     .applications = applications,
                     .threads = threads,
                     .by_place = by_place,
                     .fields = fields};
    g_auto(PmLineReader) lines = pm_line_reader(file);
    bool ok = pm_prv_labels_read(&reader.labels, file->path, error) &&
              (read_records(&reader, &lines, error) || pm_line_reader_blame(&lines, error));
    pm_prv_labels_clear(&reader.labels);
    return ok;
}

static PmMatch paraver_probe(PmStream *stream)
{
    return g_str_has_prefix(pm_peek_text(stream, sizeof SIGNATURE), SIGNATURE) ? PM_MATCH_CERTAIN
                                                                               : PM_MATCH_NO;
}

static bool paraver_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_trace, source, request, trials, error);
}

const PmLoader pm_loader_paraver = {
    .name = "paraver",
    .summary = "Paraver traces, as Extrae writes them",
    .probe = paraver_probe,
    .suffix = ".prv",
    .load = paraver_load,
};
