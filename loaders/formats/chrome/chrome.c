/* Chrome's trace-event JSON, as PyTorch, TensorFlow, rocprof, TAU and many others write it. */
#include <math.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "loaders/formats/chrome/lanes.h"
#include "loaders/parse/json_tokens.h"
#include "loaders/trace/trace.h"

enum {
    HEAD_BYTES = 1 << 17, /* PyTorch describes each GPU of the node before the events */
    LONGEST_WORD = 64,
};

/* The members that are read: of an event, of its `args`, and of the rest of the file. */
typedef enum {
    PHASE,
    CATEGORY,
    PID,
    TID,
    START,
    LENGTH,
    CPU_LENGTH,
    LINK,
    BYTES,
    DEVICE,
    RANK,
    STREAM,
    WORDS,
    NAME = WORDS,
    LABEL,
    ARGUMENTS,
    EVENTS,
    EPOCH,
    FILE_RANK,
    WORLD_SIZE,
    BACKEND,
    GPU_NAME,
    GPUS,
    DISTRIBUTION,
    IGNORED,
} Member;

typedef struct {
    const char *key;
    size_t length;
    Member member;
} Key;

#define KEY(text, member) \
    { \
        text, sizeof(text) - 1, member \
    }
static const Key EVENT_KEYS[] = {
    KEY("ph", PHASE), KEY("cat", CATEGORY), KEY("name", NAME),      KEY("pid", PID),         KEY("tid", TID),
    KEY("ts", START), KEY("dur", LENGTH),   KEY("args", ARGUMENTS), KEY("tdur", CPU_LENGTH), {0, 0, IGNORED}};
static const Key ARGUMENT_KEYS[] = {KEY("correlation", LINK), KEY("bytes", BYTES),   KEY("device", DEVICE),
                                    KEY("dev-id", DEVICE),    KEY("stream", STREAM), KEY("rank", RANK),
                                    KEY("name", LABEL),       {0, 0, IGNORED}};
/* No others become metadata, since they may hold the user's environment. */
static const Key FILE_KEYS[] = {KEY("traceEvents", EVENTS),
                                KEY("baseTimeNanoseconds", EPOCH),
                                KEY("deviceProperties", GPUS),
                                KEY("distributedInfo", DISTRIBUTION),
                                {0, 0, IGNORED}};
static const Key DISTRIBUTION_KEYS[] = {
    KEY("rank", FILE_RANK), KEY("world_size", WORLD_SIZE), KEY("backend", BACKEND), {0, 0, IGNORED}};
static const Key GPU_KEYS[] = {KEY("name", GPU_NAME), {0, 0, IGNORED}};
static const Key NO_KEYS[] = {{0, 0, IGNORED}};

/* PyTorch's categories. Those without a group draw again what other events show. */
static const struct {
    const char *name, *group;
    bool on_stream;
} CATEGORIES[] = {
    {"cpu_op", "operator", false},        {"cuda_runtime", "CUDA", false},
    {"kernel", PM_GROUP_KERNEL, true},    {"python_function", "Python", false},
    {"cuda_driver", "CUDA", false},       {"user_annotation", "annotation", false},
    {"gpu_memcpy", PM_GROUP_COPY, true},  {"gpu_memset", PM_GROUP_COPY, true},
    {"gpu_user_annotation", NULL, false}, {"cuda_sync", NULL, false},
    {"Operator", "operator", false},      {"Runtime", "CUDA", false},
    {"Kernel", PM_GROUP_KERNEL, true},    {"Memcpy", PM_GROUP_COPY, true},
    {"Memset", PM_GROUP_COPY, true},
};

typedef struct {
    PmJsonTokens tokens;
    PmTracePiece *piece;
    PmLanes lanes;
    size_t depth, event_depth; /* the latter is 0 outside the array of events */
    bool is_bare;              /* that array is the whole file */
    Member member, of_event, of_file;
    char words[WORDS][LONGEST_WORD];
    GString *name, *label;
} Reader;

/* A double cannot hold the nanoseconds since 1970. */
static bool read_microseconds(const char *text, int64_t *nanoseconds)
{
    const char *at = text + (*text == '-'), *digits = at;
    int64_t sum = 0;
    for (; g_ascii_isdigit(*at) && sum < INT64_C(400000000000000); at++)
        sum = sum * 10 + (*at - '0');
    bool is_plain = at > digits, has_point = *at == '.';
    at += has_point;
    for (int place = 0; place < 3; place++)
        sum = sum * 10 + (has_point && g_ascii_isdigit(*at) ? *at++ - '0' : 0);
    sum += has_point && *at >= '5' && *at <= '9';
    while (has_point && g_ascii_isdigit(*at))
        at++;
    *nanoseconds = *text == '-' ? -sum : sum;
    double number;
    if (is_plain && !*at)
        return pm_trace_time_is_plausible(*nanoseconds);
    if (!pm_text_to_number(text, &number) || !(fabs(number) < 1e15))
        return false;
    *nanoseconds = llround(number * 1e3);
    return true;
}

static int small_number(const char *word)
{
    return g_ascii_isdigit(*word) ? (int)MIN(g_ascii_strtoull(word, NULL, 10), G_MAXINT) : -1;
}

static PmLane *lane_of_event(Reader *reader, bool is_stream, bool of_pytorch)
{
    const char *pid = reader->words[PID], *tid = reader->words[TID];
    int device = of_pytorch && !is_stream ? -1 : small_number(reader->words[DEVICE]);
    PmLane *lane = pm_lanes_find(&reader->lanes, pid, tid, is_stream, device);
    lane->of_pytorch |= of_pytorch;
    if (of_pytorch && g_ascii_isdigit(*reader->words[RANK]))
        lane->rank = small_number(reader->words[RANK]);
    return lane;
}

static void add_timed_event(Reader *reader, char phase)
{
    char(*words)[LONGEST_WORD] = reader->words;
    size_t row = 0;
    while (row < G_N_ELEMENTS(CATEGORIES) && strcmp(CATEGORIES[row].name, words[CATEGORY]) != 0)
        row++;
    /* Other tools have such words too. */
    bool of_pytorch =
        row < G_N_ELEMENTS(CATEGORIES) && phase == 'X' &&
        (strchr(words[CATEGORY], '_') || *words[LINK] || *words[STREAM] || *words[CATEGORY] == 'O');
    bool is_whole_capture = g_str_equal(words[CATEGORY], "Trace") && !g_ascii_isdigit(*words[PID]);
    if ((of_pytorch && !CATEGORIES[row].group) || is_whole_capture)
        return;
    PmInterval interval = {0};
    int64_t length = 0;
    const char *duration = *words[LENGTH] ? words[LENGTH] : words[CPU_LENGTH];
    if (!read_microseconds(words[START], &interval.start) ||
        (*duration && !read_microseconds(duration, &length))) {
        reader->tokens.fault =
            "an event's ts or dur is missing, or is no time in microseconds; is the file damaged?";
        return;
    }
    PmLane *lane = lane_of_event(reader, of_pytorch && CATEGORIES[row].on_stream, of_pytorch);
    if (g_str_has_prefix(reader->name->str, "ProfilerStep#"))
        g_string_truncate(reader->name, strlen("ProfilerStep"));
    interval.name = phase == 'E' ? PM_LANE_END
                                 : pm_piece_name(reader->piece, reader->name->str,
                                                 of_pytorch ? CATEGORIES[row].group : "");
    if (phase != 'X') {
        g_array_append_vals(lane->marks, &(PmLaneMark){interval.start, interval.name}, 1);
        return;
    }
    interval.end = interval.start + length;
    interval.link = *words[LINK] ? (uint32_t)g_ascii_strtoull(words[LINK], NULL, 10) : 0;
    g_array_append_val(lane->intervals, interval);
    if (lane->is_stream && g_ascii_isdigit(*words[BYTES]) && reader->piece->request->thread_extras)
        g_array_append_vals(lane->sizes,
                            &(PmTraceSample){interval.start, pm_phrase(PM_BYTES_OF "%s", reader->name->str),
                                             g_ascii_strtod(words[BYTES], NULL)},
                            1);
}

static bool check_limits(Reader *reader)
{
    if (reader->lanes.list->len > PM_MOST_THREADS)
        reader->tokens.fault =
            pm_phrase("has more than %d threads, which is the limit; is it damaged?", PM_MOST_THREADS);
    if (!reader->tokens.fault)
        reader->tokens.fault = reader->piece->fault;
    return !reader->tokens.fault;
}

static void end_event(Reader *reader)
{
    const char *phase = reader->words[PHASE];
    if (*phase == 'X' || *phase == 'B' || *phase == 'E')
        add_timed_event(reader, *phase);
    else if (*phase == 'M' && g_str_equal(reader->name->str, "process_name"))
        pm_lanes_label(&reader->lanes, reader->words[PID], NULL, reader->label->str);
    else if (*phase == 'M' && g_str_equal(reader->name->str, "thread_name"))
        pm_lanes_label(&reader->lanes, reader->words[PID], reader->words[TID], reader->label->str);
    for (size_t i = 0; i < WORDS; i++)
        *reader->words[i] = '\0';
    g_string_truncate(reader->name, 0);
    g_string_truncate(reader->label, 0);
    reader->tokens.records++;
    check_limits(reader);
}

static void describe_file(Reader *reader, Member member, const char *bytes, size_t length)
{
    g_autofree char *text = g_strndup(bytes, length);
    const char *key = member == WORLD_SIZE ? "world_size" : member == BACKEND ? "backend" : "GPU name";
    if (member == EPOCH)
        reader->piece->epoch = g_ascii_strtoll(text, NULL, 10);
    else if (member == FILE_RANK)
        reader->lanes.rank = small_number(text);
    else
        pm_metadata_set(reader->piece->metadata, key, text);
}

static int on_scalar(void *data, const char *bytes, size_t length)
{
    Reader *reader = data;
    Member member = reader->member;
    reader->tokens.count++;
    reader->member = IGNORED;
    if (member < WORDS) {
        length = MIN(length, LONGEST_WORD - 1);
        memcpy(reader->words[member], bytes, length);
        reader->words[member][length] = '\0';
    } else if (member == NAME || member == LABEL) {
        g_string_append_len(g_string_truncate(member == NAME ? reader->name : reader->label, 0), bytes,
                            (gssize)length);
    } else if (member >= EPOCH && member <= GPU_NAME) {
        describe_file(reader, member, bytes, length);
    }
    return true;
}

static int on_text(void *data, const unsigned char *bytes, size_t length)
{
    return on_scalar(data, (const char *)bytes, length);
}

static const Key *keys_here(const Reader *reader)
{
    if (reader->event_depth)
        return reader->depth == reader->event_depth                                        ? EVENT_KEYS
               : reader->depth == reader->event_depth + 1 && reader->of_event == ARGUMENTS ? ARGUMENT_KEYS
                                                                                           : NO_KEYS;
    return reader->depth == 1                                      ? FILE_KEYS
           : reader->depth == 2 && reader->of_file == DISTRIBUTION ? DISTRIBUTION_KEYS
           : reader->depth == 3 && reader->of_file == GPUS         ? GPU_KEYS
                                                                   : NO_KEYS;
}

static int on_key(void *data, const unsigned char *bytes, size_t length)
{
    Reader *reader = data;
    const Key *keys = keys_here(reader), *key = keys;
    while (key->key &&
           (key->length != length || *key->key != (char)*bytes || memcmp(key->key, bytes, length) != 0))
        key++;
    reader->member = key->member;
    if (keys == EVENT_KEYS)
        reader->of_event = key->member;
    else if (keys == FILE_KEYS)
        reader->of_file = key->member;
    return true;
}

static int on_open(void *data)
{
    Reader *reader = data;
    reader->member = IGNORED;
    if (++reader->depth > PM_DEEPEST_NESTING)
        reader->tokens.fault =
            pm_phrase("its values are nested more than %d deep, which is the limit; is it damaged?",
                      PM_DEEPEST_NESTING);
    return !reader->tokens.fault;
}

static int on_open_array(void *data)
{
    Reader *reader = data;
    reader->is_bare |= !reader->depth;
    if (!reader->depth || reader->member == EVENTS)
        reader->event_depth = reader->depth + 2;
    return on_open(reader);
}

static int on_close_object(void *data)
{
    Reader *reader = data;
    reader->member = IGNORED;
    if (reader->depth-- == reader->event_depth)
        end_event(reader);
    return !reader->tokens.fault;
}

static int on_close_array(void *data)
{
    Reader *reader = data;
    if (reader->depth-- + 1 == reader->event_depth)
        reader->event_depth = 0;
    return true;
}

static const yajl_callbacks CALLBACKS = {.yajl_number = on_scalar,
                                         .yajl_string = on_text,
                                         .yajl_start_map = on_open,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_close_object,
                                         .yajl_start_array = on_open_array,
                                         .yajl_end_array = on_close_array};

static Reader new_reader(PmTracePiece *piece)
{
    return (Reader){.piece = piece,
                    .lanes = pm_lanes(),
                    .member = IGNORED,
                    .name = g_string_new(NULL),
                    .label = g_string_new(NULL)};
}

static void clear_reader(Reader *reader)
{
    pm_lanes_clear(&reader->lanes);
    g_string_free(reader->name, true);
    g_string_free(reader->label, true);
}

static void free_part(void *data)
{
    Reader *part = data;
    pm_piece_free(part->piece);
    clear_reader(part);
    g_free(part);
}

static void *read_part(const void *data, const char *bytes, size_t length)
{
    const Reader *whole = data;
    Reader *part = g_new(Reader, 1);
    *part = new_reader(pm_piece_new(whole->piece->request, false));
    part->depth = whole->depth - 1;
    part->member = EVENTS;
    if (!pm_json_read_part(bytes, length, &CALLBACKS, &part->tokens))
        g_clear_pointer(&part, free_part);
    return part;
}

static bool merge_part(void *whole_data, void *part_data)
{
    Reader *whole = whole_data, *part = part_data;
    if (!check_limits(whole))
        return false;
    pm_lanes_append(&whole->lanes, whole->piece, &part->lanes, part->piece);
    return true;
}

static bool read_trace(PmTracePiece *piece, const PmSource *file, GError **error)
{
    static const PmPieceReader parts = {pm_json_next_record, read_part, merge_part, free_part};
    Reader reader = new_reader(piece);
    reader.tokens.parts = &parts;
    bool ok = pm_json_read_tokens(file, &CALLBACKS, &reader.tokens, error);
    /* Writers append to a bare array until the program ends, and may leave a comma. */
    bool ends_between_events = reader.is_bare && reader.depth == 1;
    if (!ok && ends_between_events && reader.tokens.offender == ']') {
        g_clear_error(error);
        ok = true;
    }
    if (ok && reader.tokens.is_cut && !ends_between_events)
        pm_piece_warn(piece, "%s: " PM_TRACE_IS_CUT, file->path);
    if (ok)
        pm_lanes_make_tracks(&reader.lanes, piece);
    clear_reader(&reader);
    return ok;
}

static const char *head_of(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, 256, &length);
    start += strspn(start, " \t\r\n");
    if (*start != '{' && *start != '[')
        return "";
    start = pm_stream_peek(stream, HEAD_BYTES, &length);
    return start + strspn(start, " \t\r\n");
}

static PmMatch chrome_probe(PmStream *stream)
{
    const char *head = head_of(stream);
    if (*head == '[')
        return pm_text_matches(
                   "\\A\\[\\s*(\\{\\s*\\}\\s*,\\s*)?\\{(?s:.{0,4096}?)\"ph\"\\s*:\\s*\"[A-Za-z]\"", head)
                   ? PM_MATCH_CERTAIN
                   : PM_MATCH_NO;
    return strstr(head, "\"traceEvents\"") ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

/* The files of PyTorch's ranks may have any names. */
static bool chrome_place(const char *path, PmStream *stream, PmFilePlace *place)
{
    const char *start = strstr(head_of(stream), "\"distributedInfo\""),
               *size = start ? strstr(start, "\"world_size\"") : NULL;
    if (size)
        *place = (PmFilePlace){.run = pm_phrase("%d", small_number(size + strcspn(size, "0123456789"))),
                               .rank = pm_intern(path)};
    return size && !g_str_equal(place->run, "1");
}

static bool chrome_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_trace, source, request, trials, error);
}

const PmLoader pm_loader_chrome = {
    .name = "chrome-trace",
    .summary = "Chrome trace JSON, from PyTorch, TensorFlow, rocprof and others",
    .probe = chrome_probe,
    .file_is_rank = true,
    .place = chrome_place,
    .load = chrome_load,
};
