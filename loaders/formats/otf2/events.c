#include "loaders/formats/otf2/events.h"

#include <math.h>

#include "loaders/formats/otf2/tasks.h"

#define NO_CALL UINT32_MAX

#define EVENT_PARAMETERS \
    UNUSED OTF2_LocationRef location, OTF2_TimeStamp time, UNUSED uint64_t position, void *data, \
        UNUSED OTF2_AttributeList *attributes

typedef struct {
    OTF2_RegionRef region;
    uint32_t node, call;
    uint64_t enter;
} Frame;

/* A non-blocking operation that has begun. */
typedef struct {
    uint64_t id, time, position;
    size_t send; /* its index among the sends; SIZE_MAX for a receive */
} Request;

typedef struct {
    PmOtf2Folding *folding;
    const PmOtf2Definitions *definitions;
    PmWaits *waits;
    uint32_t index;
    int rank;
    PmTrack *track;
    PmOtf2Tasks *tasks;
    GArray *stack; /* the current task's */
    uint32_t
        running; /* the node that is charged until the next event; a sample moves it off the stack's top */
    uint64_t now;
    GHashTable *readings; /* the latest OTF2_MetricValue, by member */
    GHashTable *requests;
    const char *fault;
} Thread;

static int64_t ticks(uint64_t time)
{
    return (int64_t)MIN(time, INT64_MAX);
}

static OTF2_CallbackCode outcome(const Thread *thread)
{
    return thread->fault || thread->track->piece->fault ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static Thread *advance(Thread *thread, uint64_t time)
{
    if (time < thread->now)
        thread->fault = "time runs backwards";
    if (!thread->stack->len && thread->tasks->current != thread->tasks->own &&
        thread->running == thread->tasks->current->base)
        thread->tasks->current->ticks_outside +=
            (double)(pm_piece_clip(thread->track->piece, ticks(time)) -
                     pm_piece_clip(thread->track->piece, ticks(thread->now)));
    thread->now = time;
    return thread;
}

static void run(Thread *thread, uint32_t node, bool is_call)
{
    thread->running = node;
    if (!thread->fault)
        pm_track_run(thread->track, ticks(thread->now), node, is_call);
}

static Frame *top_frame(const Thread *thread)
{
    return thread->stack->len ? &g_array_index(thread->stack, Frame, thread->stack->len - 1) : NULL;
}

static uint32_t node_below(Thread *thread, uint32_t parent, OTF2_RegionRef id)
{
    PmOtf2Region *region = pm_otf2_find(thread->definitions->regions, id);
    if (!region) {
        thread->fault = "a region is not defined";
        return PM_NO_NODE;
    }
    PmTracePiece *piece = thread->track->piece;
    if (!region->is_named)
        region->number =
            pm_piece_name(piece, pm_otf2_string(thread->definitions, region->name), region->group);
    region->is_named = true;
    return pm_piece_node(piece, parent, region->number);
}

/* Gives the context its node, or fails and returns NULL. */
static const PmOtf2Context *resolve_context(Thread *thread, OTF2_CallingContextRef id)
{
    GHashTable *contexts = thread->definitions->contexts;
    PmOtf2Context *wanted = pm_otf2_find(contexts, id), *context = wanted;
    if (wanted && wanted->node != PM_NO_NODE)
        return wanted;
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    while (context && context->node == PM_NO_NODE && chain->len <= g_hash_table_size(contexts)) {
        g_ptr_array_add(chain, context);
        id = context->parent;
        context = pm_otf2_find(contexts, id);
    }
    if (context ? context->node == PM_NO_NODE : !wanted || id != OTF2_UNDEFINED_CALLING_CONTEXT)
        thread->fault = "a calling context is not defined, or is its own caller";
    uint32_t node = context ? context->node : PM_NO_NODE;
    for (size_t i = chain->len; i > 0 && !thread->fault; i--) {
        context = chain->pdata[i - 1];
        node = context->node = node_below(thread, node, context->region);
    }
    return thread->fault ? NULL : wanted;
}

static void push(Thread *thread, OTF2_RegionRef region, uint32_t node)
{
    if (thread->fault)
        return;
    g_array_append_vals(thread->stack, &(Frame){region, node, NO_CALL, thread->now}, 1);
    run(thread, node, true);
}

static void pop_to_depth(Thread *thread, unsigned depth)
{
    for (size_t i = depth; i < thread->stack->len; i++) {
        uint32_t call = g_array_index(thread->stack, Frame, i).call;
        if (call != NO_CALL)
            pm_waits_call(thread->waits, call)->leave = thread->now;
    }
    g_array_set_size(thread->stack, depth);
    run(thread, depth ? top_frame(thread)->node : thread->tasks->current->base, false);
}

/* A task that came from another thread shows in which region it was only as it leaves that. */
static void leave_region_of_moved_task(Thread *thread, OTF2_RegionRef region)
{
    PmOtf2Task *task = thread->tasks->current;
    uint32_t node = node_below(thread, task->base, region);
    if (thread->fault)
        return;
    /* Those ticks lie in the part that is read, even if this moment does not. */
    const PmTimeAxis *axis = thread->track->piece->axis;
    int64_t start = axis ? axis->from : ticks(thread->now);
    pm_track_count(thread->track, start, PM_TRACE_TIME, node, task->ticks_outside);
    pm_track_count(thread->track, start, PM_TRACE_TIME, task->base, -task->ticks_outside);
    task->ticks_outside = 0;
    thread->folding->moved_counts |= g_hash_table_size(thread->readings) > 0;
}

/* Regions that were entered after this one end with it. */
static void pop(Thread *thread, OTF2_RegionRef region)
{
    unsigned depth = thread->stack->len;
    if (!depth && thread->tasks->current != thread->tasks->own) {
        leave_region_of_moved_task(thread, region);
        return;
    }
    while (depth && g_array_index(thread->stack, Frame, depth - 1).region != region)
        depth--;
    thread->folding->unbalanced += depth ? thread->stack->len - depth : 1;
    if (depth)
        pop_to_depth(thread, depth - 1);
    else if (!pm_otf2_find(thread->definitions->regions, region))
        thread->fault = "a region is not defined";
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    Thread *thread = advance(data, time);
    push(thread, region, node_below(thread, thread->running, region));
    return outcome(thread);
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    pop(advance(data, time), region);
    return outcome(data);
}

static OTF2_CallbackCode on_context_enter(EVENT_PARAMETERS, OTF2_CallingContextRef id,
                                          UNUSED uint32_t unwind_distance)
{
    const PmOtf2Context *context = resolve_context(advance(data, time), id);
    if (context)
        push(data, context->region, context->node);
    return outcome(data);
}

static OTF2_CallbackCode on_context_leave(EVENT_PARAMETERS, OTF2_CallingContextRef id)
{
    Thread *thread = advance(data, time);
    const PmOtf2Context *context = resolve_context(thread, id);
    if (context) {
        pop(thread, context->region);
        run(thread, pm_piece_node_at(thread->track->piece, context->node)->parent, false);
    }
    return outcome(thread);
}

static OTF2_CallbackCode on_sample(EVENT_PARAMETERS, OTF2_CallingContextRef id,
                                   UNUSED uint32_t unwind_distance, UNUSED OTF2_InterruptGeneratorRef source)
{
    Thread *thread = advance(data, time);
    const PmOtf2Context *context = id == OTF2_UNDEFINED_CALLING_CONTEXT ? NULL : resolve_context(thread, id);
    if (context)
        run(thread, context->node, false);
    return outcome(thread);
}

/* Integers are subtracted as such, since a double cannot hold every large count. */
static double growth(OTF2_Type type, OTF2_MetricValue from, OTF2_MetricValue to)
{
    if (type == OTF2_TYPE_DOUBLE)
        return to.floating_point - from.floating_point;
    return (double)(int64_t)(to.unsigned_int - from.unsigned_int);
}

static void count(Thread *thread, PmOtf2Member *member, OTF2_Type type, OTF2_MetricValue value)
{
    OTF2_MetricValue *latest = g_hash_table_lookup(thread->readings, member);
    if (!latest) {
        latest = g_new(OTF2_MetricValue, 1);
        g_hash_table_insert(thread->readings, member, latest);
    } else if (thread->running != PM_NO_NODE) {
        double amount = growth(type, *latest, value) * member->scale;
        thread->folding->counter_fell |= amount < 0;
        pm_track_count(thread->track, ticks(thread->now), member->metric, thread->running,
                       amount < 0 && isfinite(amount) ? 0 : amount);
    }
    *latest = value;
}

/* A reading comes just before the event that it belongs to, so its growth is the running node's. */
// NOLINTNEXTLINE(readability-function-size)
static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef class, uint8_t length,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    Thread *thread = advance(data, time);
    const GPtrArray *members = pm_otf2_find(thread->definitions->classes, class);
    if (members && members->len != length)
        thread->fault = "a reading has the wrong number of counters";
    for (size_t i = 0; members && i < length && !thread->fault; i++) {
        PmOtf2Member *member = members->pdata[i];
        if (member && member->metric)
            count(thread, member, types[i], values[i]);
    }
    return outcome(thread);
}

static OTF2_CallbackCode on_task_switch(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                        uint32_t generation)
{
    Thread *thread = advance(data, time);
    pm_otf2_tasks_switch(thread->tasks, (PmOtf2TaskId){team, creator, generation}, thread->running);
    thread->stack = thread->tasks->current->stack;
    pop_to_depth(thread, thread->stack->len);
    return outcome(thread);
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, UNUSED int64_t status)
{
    return outcome(advance(data, time));
}

/* Outside all regions, it is a call without a node that takes no time. */
static uint32_t current_call(Thread *thread)
{
    Frame outside = {.node = PM_NO_NODE, .call = NO_CALL, .enter = thread->now};
    Frame *frame = thread->stack->len ? top_frame(thread) : &outside;
    if (frame->call == NO_CALL) {
        frame->call = thread->waits->calls->len;
        PmMpiCall call = {thread->index, frame->node, frame->enter, thread->now, {0}};
        g_array_append_val(thread->waits->calls, call);
    }
    return frame->call;
}

static bool wants_messages(const Thread *thread)
{
    return thread->waits->wanted[PM_LATE_SENDER];
}

static void begin_request(Thread *thread, uint64_t id, uint64_t position, size_t send)
{
    Request *request = g_new(Request, 1);
    *request = (Request){id, thread->now, position, send};
    g_hash_table_add(thread->requests, request);
}

// NOLINTBEGIN(readability-function-size)
static OTF2_CallbackCode on_send(EVENT_PARAMETERS, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                 UNUSED uint64_t bytes)
{
    Thread *thread = advance(data, time);
    if (wants_messages(thread)) {
        PmMessageEnd send = {.communicator = communicator,
                             .tag = tag,
                             .sender = thread->rank,
                             .receiver =
                                 pm_otf2_peer(thread->definitions, communicator, thread->rank, receiver),
                             .posted = time,
                             .serial = position,
                             .enter = thread->stack->len ? top_frame(thread)->enter : time};
        g_array_append_val(thread->waits->sends, send);
    }
    return outcome(thread);
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, uint32_t receiver, OTF2_CommRef communicator,
                                  uint32_t tag, uint64_t bytes, uint64_t request)
{
    Thread *thread = data;
    if (wants_messages(thread))
        begin_request(thread, request, position, thread->waits->sends->len);
    return on_send(location, time, position, data, attributes, receiver, communicator, tag, bytes);
}

static void add_receive(Thread *thread, uint32_t sender, OTF2_CommRef communicator, uint32_t tag,
                        uint64_t posted, uint64_t position)
{
    if (!wants_messages(thread))
        return;
    PmMessageEnd receive = {.communicator = communicator,
                            .tag = tag,
                            .sender = pm_otf2_peer(thread->definitions, communicator, thread->rank, sender),
                            .receiver = thread->rank,
                            .posted = posted,
                            .serial = position,
                            .call = current_call(thread)};
    g_array_append_val(thread->waits->receives, receive);
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, uint32_t sender, OTF2_CommRef communicator,
                                    uint32_t tag, UNUSED uint64_t bytes)
{
    add_receive(advance(data, time), sender, communicator, tag, time, position);
    return outcome(data);
}

static OTF2_CallbackCode on_irecv_end(EVENT_PARAMETERS, uint32_t sender, OTF2_CommRef communicator,
                                      uint32_t tag, UNUSED uint64_t bytes, uint64_t id)
{
    Thread *thread = advance(data, time);
    const Request *request = g_hash_table_lookup(thread->requests, &id);
    add_receive(thread, sender, communicator, tag, request ? request->time : time,
                request ? request->position : position);
    g_hash_table_remove(thread->requests, &id);
    return outcome(thread);
}

static PmWaitKind wait_in(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return PM_WAIT_BARRIER;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return PM_WAIT_NXN;
    default:
        return PM_WAIT_KINDS;
    }
}

static OTF2_CallbackCode on_collective_end(EVENT_PARAMETERS, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, UNUSED uint32_t root,
                                           UNUSED uint64_t sent, UNUSED uint64_t received)
{
    Thread *thread = advance(data, time);
    PmWaitKind kind = wait_in(operation);
    uint32_t members = pm_otf2_communicator_size(thread->definitions, communicator);
    /* Both kinds are matched for either, so that each is the same whatever else is asked for. */
    bool wanted = thread->waits->wanted[PM_WAIT_BARRIER] || thread->waits->wanted[PM_WAIT_NXN];
    if (wanted && kind != PM_WAIT_KINDS && members != 1) {
        PmCollectivePart part = {communicator, members,      current_call(thread), thread->rank, time, 0,
                                 operation,    (uint8_t)kind};
        g_array_append_val(thread->waits->collectives, part);
    }
    return outcome(thread);
}
// NOLINTEND(readability-function-size)

static OTF2_CallbackCode on_irecv_begin(EVENT_PARAMETERS, uint64_t request)
{
    if (wants_messages(advance(data, time)))
        begin_request(data, request, position, SIZE_MAX);
    return outcome(data);
}

static OTF2_CallbackCode on_isend_end(EVENT_PARAMETERS, uint64_t request)
{
    g_hash_table_remove(advance(data, time)->requests, &request);
    return outcome(data);
}

static OTF2_CallbackCode on_cancel(EVENT_PARAMETERS, uint64_t id)
{
    Thread *thread = advance(data, time);
    const Request *request = g_hash_table_lookup(thread->requests, &id);
    if (request && request->send != SIZE_MAX)
        g_array_index(thread->waits->sends, PmMessageEnd, request->send).cancelled = true;
    g_hash_table_remove(thread->requests, &id);
    return outcome(thread);
}

static OTF2_EvtReaderCallbacks *make_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(callbacks, on_task_switch);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_isend_end);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_begin);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv_end);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancel);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    return callbacks;
}

bool pm_otf2_fold_location(PmOtf2Folding *folding, size_t index, PmTrack *track, GError **error)
{
    const PmOtf2Location *location = folding->definitions->locations->pdata[index];
    PmWaits *waits = folding->waits;
    g_auto(PmOtf2Tasks) tasks = pm_otf2_tasks(sizeof(Frame));
    g_autoptr(GHashTable) readings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) requests = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Thread thread = {.folding = folding,
                     .definitions = folding->definitions,
                     .waits = waits,
                     .index = (uint32_t)index,
                     .rank = location->thread.rank,
                     .track = track,
                     .tasks = &tasks,
                     .stack = tasks.own->stack,
                     .running = PM_NO_NODE,
                     .readings = readings,
                     .requests = requests};
    GArray *const records[] = {waits->calls, waits->sends, waits->receives, waits->collectives};
    unsigned lengths[G_N_ELEMENTS(records)];
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        lengths[i] = records[i]->len;

    OTF2_EvtReaderCallbacks *callbacks = make_callbacks();
    bool ok = pm_otf2_read_events(folding->archive, location->id, location->events, callbacks, &thread,
                                  &thread.fault, error);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    thread.stack = tasks.own->stack;
    tasks.current = tasks.own;
    folding->unbalanced += ok ? thread.stack->len : 0;
    pop_to_depth(&thread, 0);
    for (size_t i = 0; !ok && i < G_N_ELEMENTS(records); i++)
        g_array_set_size(records[i], lengths[i]);
    return ok;
}
