#include "loaders/formats/paraver/thread.h"

enum {
    IDLE = 0,
    RUNNING = 1,
    NOT_CREATED = 2,
};

typedef struct {
    const PmPrvType *type;
    uint32_t name, node;
    int64_t start;
} Frame;

void pm_prv_thread_free(PmPrvThread *thread)
{
    g_clear_pointer(&thread->stack, g_array_unref);
    g_free(thread);
}

static bool is_stream(const PmPrvThread *thread)
{
    return thread->device != PM_HOST_TRACK;
}

static void start(PmPrvThread *thread, int64_t time)
{
    if (thread->track)
        return;
    PmTracePiece *piece = thread->piece;
    PmTraceProcess *process = pm_piece_process(piece, thread->task);
    process->rank = (int)thread->task;
    process->host = thread->host;
    thread->track = pm_piece_track(piece, process, thread->device, thread->number);
    thread->track->label = thread->label;
    thread->stack = g_array_new(false, false, sizeof(Frame));
    thread->now = time;
    thread->busiest = PM_NO_NODE;
    if (is_stream(thread))
        return;
    thread->root = pm_piece_node(piece, PM_NO_NODE, pm_piece_name(piece, ".application", ""));
    pm_track_run(thread->track, time, thread->root, true);
}

static Frame *frame_at(const PmPrvThread *thread, size_t depth)
{
    return &g_array_index(thread->stack, Frame, depth);
}

/* The node that a region at this depth is called from. */
static uint32_t caller_at(const PmPrvThread *thread, size_t depth)
{
    return depth ? frame_at(thread, depth - 1)->node : thread->root;
}

static void run_until(PmPrvThread *thread, int64_t time, int64_t state)
{
    if (time <= thread->now)
        return;
    size_t depth = thread->stack->len;
    uint32_t node = caller_at(thread, depth);
    bool shows_state =
        state != RUNNING && (!depth || frame_at(thread, depth - 1)->type->role == PM_PRV_FUNCTION);
    if (shows_state)
        node = pm_piece_node(thread->piece, node, pm_prv_state(thread->piece, thread->labels, state));
    if (node != pm_track_running(thread->track) || (shows_state && thread->is_new_state))
        pm_track_run(thread->track, thread->now, node, shows_state);
    thread->is_new_state = false;
    if (time - thread->now > thread->longest) {
        thread->longest = time - thread->now;
        thread->busiest = node;
    }
    thread->now = time;
}

/* The records of one instant come in any order, so what runs is settled only as time moves on. Between its
 * states a thread is idle. */
static void advance(PmPrvThread *thread, int64_t time)
{
    if (time < thread->now)
        thread->piece->fault = "time runs backwards on a thread; is the trace not sorted, or damaged?";
    if (is_stream(thread)) {
        thread->now = time;
        return;
    }
    if (thread->has_states)
        run_until(thread, MIN(time, thread->state_end), thread->state);
    run_until(thread, time, thread->has_states ? IDLE : RUNNING);
}

void pm_prv_thread_state(PmPrvThread *thread, int64_t begin, int64_t end, int64_t state)
{
    if (state == NOT_CREATED && !thread->track)
        thread->state = state;
    if (is_stream(thread) || (state == NOT_CREATED && !thread->track))
        return;
    start(thread, begin);
    advance(thread, begin);
    /* A state without a length may follow the one that starts with it. */
    if (begin == end && thread->has_states)
        return;
    thread->has_states = thread->is_new_state = true;
    thread->state = state == NOT_CREATED ? IDLE : state;
    thread->state_end = end;
}

/* The regions within it go on, unless they are calls within a call. */
static void leave(PmPrvThread *thread, size_t depth)
{
    Frame left = *frame_at(thread, depth);
    if (is_stream(thread))
        pm_track_add_interval(thread->track, (PmInterval){left.start, thread->now, left.name, 0});
    g_array_remove_index(thread->stack, (unsigned)depth);
    while (!is_stream(thread) && depth < thread->stack->len) {
        Frame *inner = frame_at(thread, depth);
        if (left.type->role == PM_PRV_MPI_CALL && inner->type->role == PM_PRV_MPI_CALL)
            g_array_remove_index(thread->stack, (unsigned)depth);
        else
            inner->node = pm_piece_node(thread->piece, caller_at(thread, depth++), inner->name);
    }
}

static void leave_latest(PmPrvThread *thread, const PmPrvType *type)
{
    for (size_t depth = thread->stack->len; depth > 0; depth--)
        if (frame_at(thread, depth - 1)->type == type) {
            leave(thread, depth - 1);
            return;
        }
}

/* NULL for what only restates the other side: a stream also shows the launches, and the host the kernels. */
static const char *group_of(const PmPrvThread *thread, const PmPrvType *type, int64_t value)
{
    if (!is_stream(thread))
        return type->role == PM_PRV_MPI_CALL    ? "MPI"
               : type->role == PM_PRV_CUDA_CALL ? "CUDA"
               : type->role == PM_PRV_KERNEL    ? NULL
                                                : "";
    if (type->role == PM_PRV_KERNEL)
        return PM_GROUP_KERNEL;
    const char *label = type->role == PM_PRV_CUDA_CALL ? pm_prv_label(type, value) : NULL;
    return label && (strstr(label, "Memcpy") || strstr(label, "Memset")) ? PM_GROUP_COPY : NULL;
}

static uint32_t name_of(const PmPrvThread *thread, PmPrvType *type, int64_t value, const char *group)
{
    if (!g_str_equal(group, PM_GROUP_COPY))
        return pm_prv_region(thread->piece, type, value, group);
    /* The host's call has the same label. */
    g_autofree char *name = g_strdup_printf("[%s]", pm_prv_label(type, value));
    return pm_piece_name(thread->piece, name, group);
}

void pm_prv_thread_region(PmPrvThread *thread, int64_t time, PmPrvType *type, int64_t value)
{
    const char *group = value ? group_of(thread, type, value) : NULL;
    if (!thread->track && !group)
        return;
    /* Without states, a thread runs from its first record on. */
    start(thread, thread->state == NOT_CREATED ? time : thread->first_seen);
    advance(thread, time);
    if (!value || type->role != PM_PRV_FUNCTION)
        leave_latest(thread, type);
    if (!group)
        return;
    Frame frame = {type, name_of(thread, type, value, group), PM_NO_NODE, time};
    if (!is_stream(thread)) {
        frame.node = pm_piece_node(thread->piece, caller_at(thread, thread->stack->len), frame.name);
        pm_track_run(thread->track, time, frame.node, true);
    }
    g_array_append_val(thread->stack, frame);
}

/* A reading tells of the time before it. */
void pm_prv_thread_count(PmPrvThread *thread, int64_t time, PmPrvType *type, double increase)
{
    if (!thread->track || is_stream(thread))
        return;
    advance(thread, thread->has_states ? MIN(time, MAX(thread->state_end, thread->now)) : time);
    thread->longest = 0;
    if (thread->busiest != PM_NO_NODE)
        pm_track_count(thread->track, time - 1, pm_prv_metric(thread->piece, type), thread->busiest,
                       increase);
}

void pm_prv_thread_finish(PmPrvThread *thread)
{
    if (!thread->track)
        return;
    advance(thread, MAX(thread->now, thread->has_states ? thread->state_end : thread->last_seen));
    if (!is_stream(thread))
        pm_track_run(thread->track, thread->now, PM_NO_NODE, false);
    while (is_stream(thread) && thread->stack->len)
        leave(thread, thread->stack->len - 1);
}
