#include "loaders/formats/gptl/timers.h"

#include <math.h>

#include "core/base/text.h"

enum {
    LONGEST_LISTED_NAME = 63,
    MOST_PATHS = 32, /* of one timer; they would otherwise multiply with each level */
    MOST_DEPTH = 200,
};

typedef struct {
    PmGptlTimer *timer;
    double calls, seconds;
} Caller;

/* A place in the call tree, with its parts of the timer's calls and time. */
typedef struct {
    uint32_t region;
    double calls, time;
} Path;

static void free_timer(void *timer)
{
    g_array_unref(((PmGptlTimer *)timer)->callers);
    g_clear_pointer(&((PmGptlTimer *)timer)->paths, g_array_unref);
    g_free(timer);
}

PmGptlTimers *pm_gptl_timers_new(PmBuilderThread *thread)
{
    PmGptlTimers *timers = g_new(PmGptlTimers, 1);
    *timers = (PmGptlTimers){thread, g_ptr_array_new_with_free_func(free_timer),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    /* Its room for children has no end. */
    pm_gptl_timers_add(timers, "GPTL_ROOT", (PmGptlTimer){.calls = 1, .exclusive = INFINITY});
    return timers;
}

void pm_gptl_timers_free(void *timers)
{
    g_ptr_array_unref(((PmGptlTimers *)timers)->list);
    g_hash_table_unref(((PmGptlTimers *)timers)->by_name);
    g_free(timers);
}

PmGptlTimer *pm_gptl_timers_add(PmGptlTimers *timers, const char *name, PmGptlTimer timer)
{
    PmGptlTimer *added = g_new(PmGptlTimer, 1);
    *added = timer;
    added->name = pm_intern(name);
    added->callers = g_array_new(false, false, sizeof(Caller));
    g_ptr_array_add(timers->list, added);
    g_hash_table_insert(timers->by_name, (void *)added->name, added);
    return added;
}

PmGptlTimer *pm_gptl_timers_find(const PmGptlTimers *timers, const char *name)
{
    PmGptlTimer *timer = g_hash_table_lookup(timers->by_name, name);
    g_autofree char *cut = g_strndup(name, LONGEST_LISTED_NAME);
    return timer ? timer : g_hash_table_lookup(timers->by_name, g_strchomp(cut));
}

void pm_gptl_timers_rename(PmGptlTimers *timers, const char *listed, const char *full)
{
    PmGptlTimer *timer = g_hash_table_lookup(timers->by_name, listed);
    if (!timer)
        return;
    timer->name = pm_intern(full);
    g_hash_table_insert(timers->by_name, (void *)timer->name, timer);
}

void pm_gptl_add_caller(PmGptlTimer *timer, PmGptlTimer *caller, double calls)
{
    if (calls > 0 && caller != timer)
        g_array_append_vals(timer->callers, &(Caller){caller, calls, 0}, 1);
}

static int by_room_for_each_call(const void *a, const void *b)
{
    const Caller *left = a, *right = b;
    double first = left->timer->exclusive / left->calls, second = right->timer->exclusive / right->calls;
    return (first > second) - (first < second);
}

/* Takes a timer's time from its callers by their calls. What one has no room for falls to the others, or
 * a caller of a few quick calls would go below zero and the thread's time would come out too long. */
static void charge_callers(const PmGptlTimer *timer, PmGptlTimer *root)
{
    g_array_sort(timer->callers, by_room_for_each_call);
    double seconds = timer->inclusive, calls = 0;
    for (size_t i = 0; i < timer->callers->len; i++)
        calls += g_array_index(timer->callers, Caller, i).calls;
    for (size_t i = 0; i < timer->callers->len; i++) {
        Caller caller = g_array_index(timer->callers, Caller, i);
        double share = calls > caller.calls ? seconds * caller.calls / calls : seconds;
        share = fmin(share, caller.timer->exclusive);
        caller.timer->exclusive -= share;
        g_array_index(timer->callers, Caller, i).seconds = share;
        if (caller.timer == root)
            root->inclusive += share;
        seconds -= share;
        calls -= caller.calls;
    }
}

static int by_falling_time(const void *a, const void *b)
{
    const Path *left = a, *right = b;
    return (left->time < right->time) - (left->time > right->time);
}

static void add_paths_below(GArray *paths, Caller caller)
{
    for (size_t i = 0; i < caller.timer->paths->len; i++) {
        Path above = g_array_index(caller.timer->paths, Path, i);
        g_array_append_vals(
            paths, &(Path){above.region, above.calls * caller.calls, above.time * caller.seconds}, 1);
    }
}

/* Spreads a timer over its callers' paths as it was charged to them. A caller that it calls itself has no
 * paths yet, and is passed over. */
/* NOLINTNEXTLINE(misc-no-recursion): up to MOST_DEPTH */
static void place(PmTrialBuilder *builder, PmGptlTimer *timer, int depth)
{
    if (timer->paths || depth > MOST_DEPTH)
        return;
    timer->paths = g_array_new(false, false, sizeof(Path));
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(Path));
    for (size_t i = 0; i < timer->callers->len; i++) {
        Caller caller = g_array_index(timer->callers, Caller, i);
        place(builder, caller.timer, depth + 1);
        if (caller.timer->paths)
            add_paths_below(paths, caller);
    }
    if (!paths->len)
        g_array_append_vals(paths, &(Path){PM_REGION_ROOT, 1, 1}, 1);
    g_array_sort(paths, by_falling_time);
    Path *kept = (Path *)paths->data, sum = {0};
    size_t count = MIN(paths->len, MOST_PATHS);
    for (size_t i = 0; i < count; i++)
        sum = (Path){0, sum.calls + kept[i].calls, sum.time + kept[i].time};
    for (size_t i = 0; i < count; i++) {
        double calls = sum.calls > 0 ? kept[i].calls / sum.calls : i == 0;
        Path path = {pm_regions_child(builder, kept[i].region, timer->name), calls,
                     sum.time > 0 ? kept[i].time / sum.time : calls};
        g_array_append_val(timer->paths, path);
    }
}

static void add_values(PmBuilderThread *thread, const PmGptlTimer *timer)
{
    for (size_t i = 0; i < timer->paths->len; i++) {
        Path path = g_array_index(timer->paths, Path, i);
        pm_builder_add(thread, PM_REGION_TIME, path.region,
                       (PmCell){{timer->exclusive * path.time, timer->inclusive * path.time,
                                 timer->calls * path.calls}});
    }
}

void pm_gptl_timers_settle(PmTrialBuilder *builder, const PmGptlTimers *timers, bool nested)
{
    PmGptlTimer **list = (PmGptlTimer **)timers->list->pdata, *root = list[0];
    size_t count = timers->list->len;
    for (size_t i = 1; !nested && i < count; i++)
        root->inclusive = fmax(root->inclusive, list[i]->inclusive);
    /* What is certain comes first. */
    for (size_t i = 1; nested && i < count; i++)
        if (list[i]->callers->len == 1)
            charge_callers(list[i], root);
    for (size_t i = 1; nested && i < count; i++)
        if (list[i]->callers->len > 1)
            charge_callers(list[i], root);
    root->exclusive = 0;
    root->paths = g_array_new(false, false, sizeof(Path));
    g_array_append_vals(root->paths, &(Path){PM_REGION_ROOT, 1, 1}, 1);
    for (size_t i = 1; i < count; i++)
        if (!list[i]->callers->len)
            pm_gptl_add_caller(list[i], list[i]->parent, 1);
    for (size_t i = 1; i < count; i++)
        place(builder, list[i], 0);
    /* GPTL writes a table for every thread that OpenMP might have started. */
    if (count == 1 && timers->thread->id.thread > 0)
        timers->thread->id.kind = PM_THREAD_HELPER;
    for (size_t i = 0; i < count; i++)
        add_values(timers->thread, list[i]);
}
