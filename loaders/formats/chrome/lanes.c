#include "loaders/formats/chrome/lanes.h"

#include "core/base/text.h"

/* Linux's ids wrap around to this one, so only above it can a main thread have a higher id than the others.
 * Lower ones are mostly a writer's own counts, in which thread 1 of rank 1 is nothing special. */
#define LOWEST_REUSED_ID 300

typedef enum {
    HOST,
    STREAM,
    REPEAT, /* of what another lane shows */
} Role;

/* The first row holds whose pattern matches "PROCESS\nTHREAD". Its group is the device. A file with any of
 * these labels is of one process. */
static const struct {
    const char *pattern;
    Role role;
} LABELS[] = {
    /* TensorFlow 1 */
    {"^/(?:device:)?gpu:\\d+/(?:stream:all|memcpy)", REPEAT},
    {"^/(?:device:)?gpu:(\\d+)/stream:", STREAM},
    {"^/job:.* Compute\\n", HOST},
    /* TensorFlow 2 and JAX */
    {"/device:gpu:(\\d+).*\\nStream", STREAM},
    {"/device:tpu:(\\d+).*\\nXLA Ops", STREAM},
    {"/device:[gt]pu:", REPEAT},
    {"/host:cpu", HOST},
    /* rocprof */
    {"^GPU ?(\\d+)\\n", STREAM},
    {"^COPY\\n", STREAM},
    {"^CPU (?:HIP|HSA) API\\n", HOST},
};

static void free_lane(void *data)
{
    PmLane *lane = data;
    g_clear_pointer(&lane->intervals, g_array_unref);
    g_array_unref(lane->marks);
    g_array_unref(lane->sizes);
    g_free(lane);
}

static guint hash_lane(const void *data)
{
    const PmLane *lane = data;
    return (g_str_hash(lane->pid) * 1000003 + g_str_hash(lane->tid)) * 1000003 + (guint)lane->device;
}

static gboolean is_same_lane(const void *first, const void *second)
{
    const PmLane *a = first, *b = second;
    return a->is_stream == b->is_stream && a->device == b->device && strcmp(a->tid, b->tid) == 0 &&
           strcmp(a->pid, b->pid) == 0;
}

PmLanes pm_lanes(void)
{
    return (PmLanes){g_ptr_array_new_with_free_func(free_lane), g_hash_table_new(hash_lane, is_same_lane),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), PM_UNKNOWN_RANK};
}

void pm_lanes_clear(PmLanes *lanes)
{
    g_ptr_array_unref(lanes->list);
    g_hash_table_unref(lanes->by_ids);
    g_hash_table_unref(lanes->labels);
}

PmLane *pm_lanes_find(PmLanes *lanes, const char *pid, const char *tid, bool is_stream, int device)
{
    PmLane *lane = g_hash_table_lookup(lanes->by_ids, &(PmLane){pid, tid, is_stream, .device = device});
    if (lane)
        return lane;
    lane = g_new(PmLane, 1);
    *lane = (PmLane){pm_intern(pid),
                     pm_intern(tid),
                     is_stream,
                     .device = device,
                     .rank = PM_UNKNOWN_RANK,
                     .intervals = g_array_new(false, false, sizeof(PmInterval)),
                     .marks = g_array_new(false, false, sizeof(PmLaneMark)),
                     .sizes = g_array_new(false, false, sizeof(PmTraceSample))};
    g_ptr_array_add(lanes->list, lane);
    g_hash_table_add(lanes->by_ids, lane);
    return lane;
}

void pm_lanes_label(PmLanes *lanes, const char *pid, const char *tid, const char *label)
{
    g_hash_table_insert(lanes->labels, g_strconcat(pid, tid ? "\n" : NULL, tid, NULL), g_strdup(label));
}

void pm_lanes_append(PmLanes *lanes, PmTracePiece *piece, PmLanes *later, const PmTracePiece *later_piece)
{
    g_autofree uint32_t *names = g_new(uint32_t, later_piece->names->len + 1);
    for (uint32_t i = 0; i < later_piece->names->len; i++)
        names[i] = pm_piece_name(piece, pm_piece_name_at(later_piece, i)->text,
                                 pm_piece_name_at(later_piece, i)->group);
    for (size_t i = 0; i < later->list->len; i++) {
        PmLane *more = later->list->pdata[i],
               *lane = pm_lanes_find(lanes, more->pid, more->tid, more->is_stream, more->device);
        PmInterval *intervals = (void *)more->intervals->data;
        PmLaneMark *marks = (void *)more->marks->data;
        for (size_t k = 0; k < more->intervals->len; k++)
            intervals[k].name = names[intervals[k].name];
        for (size_t k = 0; k < more->marks->len; k++)
            marks[k].name = marks[k].name == PM_LANE_END ? PM_LANE_END : names[marks[k].name];
        g_array_append_vals(lane->intervals, intervals, more->intervals->len);
        g_array_append_vals(lane->marks, marks, more->marks->len);
        g_array_append_vals(lane->sizes, more->sizes->data, more->sizes->len);
        lane->of_pytorch |= more->of_pytorch;
        lane->rank = more->rank == PM_UNKNOWN_RANK ? lane->rank : more->rank;
    }
    GHashTableIter labels;
    g_hash_table_iter_init(&labels, later->labels);
    for (void *key, *label; g_hash_table_iter_next(&labels, &key, &label);)
        g_hash_table_insert(lanes->labels, g_strdup(key), g_strdup(label));
}

static const char *label_of(const PmLanes *lanes, const char *pid, const char *tid)
{
    g_autofree char *key = g_strconcat(pid, tid ? "\n" : NULL, tid, NULL);
    const char *label = g_hash_table_lookup(lanes->labels, key);
    return label ? label : "";
}

static int by_time(const void *a, const void *b)
{
    const PmLaneMark *left = a, *right = b;
    return (left->time > right->time) - (left->time < right->time);
}

/* What is left open ends with the lane. */
static void pair_marks(PmLane *lane)
{
    g_array_sort(lane->marks, by_time);
    int64_t last = lane->marks->len ? g_array_index(lane->marks, PmLaneMark, lane->marks->len - 1).time : 0;
    for (size_t i = 0; lane->marks->len && i < lane->intervals->len; i++)
        last = MAX(last, g_array_index(lane->intervals, PmInterval, i).end);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(unsigned));
    for (size_t i = 0; i < lane->marks->len; i++) {
        PmLaneMark mark = g_array_index(lane->marks, PmLaneMark, i);
        if (mark.name != PM_LANE_END) {
            g_array_append_val(open, lane->intervals->len);
            g_array_append_vals(lane->intervals, &(PmInterval){mark.time, last, mark.name, 0}, 1);
        } else if (open->len) {
            g_array_index(lane->intervals, PmInterval, g_array_index(open, unsigned, open->len - 1)).end =
                mark.time;
            g_array_set_size(open, open->len - 1);
        }
    }
    g_array_set_size(lane->marks, 0);
}

/* -1 if the pattern does not match, and 0 if its group holds no number. */
static int number_in(const GRegex *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return -1;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return digits ? (int)MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : 0;
}

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
}

/* Their names were taken for those of calls. */
static void give_device_groups(const PmLane *lane, PmTracePiece *piece)
{
    for (size_t i = 0; i < lane->intervals->len; i++) {
        PmTraceName *name =
            &g_array_index(piece->names, PmTraceName, g_array_index(lane->intervals, PmInterval, i).name);
        if (*name->group)
            continue;
        bool is_copy = g_ascii_strncasecmp(name->text, "memcpy", 6) == 0 ||
                       g_ascii_strncasecmp(name->text, "memset", 6) == 0 ||
                       (g_str_has_prefix(name->text, "Copy") && strstr(name->text, "To"));
        name->group = is_copy ? pm_intern(PM_GROUP_COPY) : pm_group_of_kernel(name->text);
    }
}

/* Returns true if the labels are those of a writer whose file holds one process. */
static bool apply_labels(PmLanes *lanes, PmTracePiece *piece)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t row = 0; row < G_N_ELEMENTS(LABELS); row++)
        g_ptr_array_add(patterns, compile(LABELS[row].pattern));
    g_autoptr(GRegex) rank = compile("^(?:mpi )?rank[ _-]?(\\d+)");
    bool is_one_process = false;
    for (size_t i = 0; i < lanes->list->len; i++) {
        PmLane *lane = lanes->list->pdata[i];
        g_autofree char *labels =
            g_strconcat(label_of(lanes, lane->pid, NULL), "\n", label_of(lanes, lane->pid, lane->tid), NULL);
        int number = number_in(rank, labels);
        lane->rank = number >= 0 ? number : lane->rank;
        /* Horovod gives each tensor a `pid`, and has no `tid`. */
        is_one_process |= lane->of_pytorch || !*lane->tid;
        size_t row = lane->of_pytorch ? patterns->len : 0;
        while (row < patterns->len && (number = number_in(patterns->pdata[row], labels)) < 0)
            row++;
        if (row == patterns->len)
            continue;
        is_one_process = true;
        if (LABELS[row].role == REPEAT)
            g_array_set_size(lane->intervals, 0);
        if ((lane->is_stream = LABELS[row].role == STREAM))
            give_device_groups(lane, piece);
        lane->device = lane->device < 0 ? number : lane->device;
    }
    return is_one_process;
}

static int64_t number_of(const char *id)
{
    char *end;
    int64_t number =
        g_ascii_strtoll(id + (g_str_has_prefix(id, "stream ") ? strlen("stream ") : 0), &end, 10);
    return *end ? ((int64_t)1 << 32) + g_str_hash(id) : number;
}

static int by_ids(const void *a, const void *b)
{
    const PmLane *left = *(PmLane *const *)a, *right = *(PmLane *const *)b;
    int order = left->is_stream - right->is_stream;
    order = order ? order : pm_compare_natural(left->pid, right->pid);
    return order ? order : pm_compare_natural(left->tid, right->tid);
}

/* PyTorch's ids are the system's, and so stay the same in the next file of the process. */
static int64_t key_of(const PmLane *lane, size_t place)
{
    bool is_main = !lane->is_stream && lane->pid == lane->tid &&
                   (lane->of_pytorch || number_of(lane->pid) >= LOWEST_REUSED_ID);
    if (lane->of_pytorch)
        return is_main ? INT64_MIN : number_of(lane->tid);
    return (is_main ? INT64_MIN : 0) + (int64_t)place;
}

static void make_track(const PmLanes *lanes, size_t place, PmTracePiece *piece, int64_t process_key)
{
    PmLane *lane = lanes->list->pdata[place];
    bool is_merged = lanes->rank == PM_UNKNOWN_RANK && lane->rank != PM_UNKNOWN_RANK;
    PmTraceProcess *process = pm_piece_process(piece, is_merged ? -1 - (int64_t)lane->rank : process_key);
    process->rank = is_merged ? lane->rank : lanes->rank;
    PmTrack *track = pm_piece_track(piece, process, lane->is_stream ? MAX(lane->device, 0) : PM_HOST_TRACK,
                                    key_of(lane, place));
    const char *label = label_of(lanes, lane->pid, lane->tid);
    if (lane->of_pytorch)
        pm_metadata_set(piece->metadata, PM_COUNTED_BY, "ranks");
    track->label = pm_intern(*label ? label : label_of(lanes, lane->pid, NULL));
    for (size_t i = 0; i < lane->sizes->len; i++) {
        PmTraceSample size = g_array_index(lane->sizes, PmTraceSample, i);
        pm_track_observe(track, size.time, size.name, size.value);
    }
    pm_track_take_intervals(track, g_steal_pointer(&lane->intervals));
}

void pm_lanes_make_tracks(PmLanes *lanes, PmTracePiece *piece)
{
    g_ptr_array_sort(lanes->list, by_ids);
    for (size_t i = 0; i < lanes->list->len; i++)
        pair_marks(lanes->list->pdata[i]);
    bool is_one_process = apply_labels(lanes, piece) || !piece->is_alone;
    const char *pid = NULL;
    int64_t process_key = 0;
    for (size_t i = 0; i < lanes->list->len; i++) {
        const PmLane *lane = lanes->list->pdata[i];
        if (!lane->intervals->len)
            continue;
        if (is_one_process && !pid && !lane->is_stream)
            process_key = number_of(lane->pid);
        process_key += !is_one_process && lane->pid != pid;
        pid = lane->pid;
        make_track(lanes, i, piece, process_key);
    }
}
