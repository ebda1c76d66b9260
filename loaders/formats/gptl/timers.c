#include "loaders/formats/gptl/timers.h"

#include <math.h>

enum {
    LONGEST_LISTED_NAME = 63,
    MOST_PATHS = 32, /* of one timer; they would otherwise multiply with each level */
    MOST_DEPTH = 200,
};

/* A place in the call tree, with its parts of the timer's calls and time. */
typedef struct {
    uint32_t region;
    double calls, time;
} Path;

static void free_timer(void *data)
{
    PmGptlTimer *timer = data;
    if (timer->callers != &timer->only_caller)
        g_free(timer->callers);
    g_free(timer);
}

PmGptlTimers *pm_gptl_timers_new(PmBuilderThread *thread)
{
    PmGptlTimers *timers = g_new(PmGptlTimers, 1);
    *timers =
        (PmGptlTimers){thread, g_ptr_array_new_with_free_func(free_timer), .by_name = g_ptr_array_new()};
    /* Its room for children has no end. */
    pm_gptl_timers_add(timers, "GPTL_ROOT", (PmGptlTimer){.calls = 1, .exclusive = INFINITY});
    return timers;
}

void pm_gptl_timers_free(void *data)
{
    PmGptlTimers *timers = data;
    g_ptr_array_unref(timers->list);
    pm_numbering_clear(&timers->names);
    g_ptr_array_unref(timers->by_name);
    g_free(timers);
}

PmGptlTimer *pm_gptl_timers_add(PmGptlTimers *timers, const char *name, PmGptlTimer timer)
{
    timer.name = pm_numbering_add(&timers->names, name, strlen(name));
    if (timer.name < timers->by_name->len)
        return timers->by_name->pdata[timer.name];
    PmGptlTimer *added = g_new(PmGptlTimer, 1);
    *added = timer;
    added->callers = &added->only_caller;
    g_ptr_array_add(timers->list, added);
    g_ptr_array_add(timers->by_name, added);
    return added;
}

static PmGptlTimer *timer_named(const PmGptlTimers *timers, const char *name)
{
    uint32_t number = pm_numbering_find(&timers->names, name, strlen(name));
    return number == PM_NO_NUMBER ? NULL : timers->by_name->pdata[number];
}

PmGptlTimer *pm_gptl_timers_find(const PmGptlTimers *timers, const char *name)
{
    PmGptlTimer *timer = timer_named(timers, name);
    g_autofree char *cut = g_strndup(name, LONGEST_LISTED_NAME);
    return timer ? timer : timer_named(timers, g_strchomp(cut));
}

void pm_gptl_timers_rename(PmGptlTimers *timers, const char *listed, const char *full)
{
    PmGptlTimer *timer = timer_named(timers, listed);
    if (!timer)
        return;
    timer->name = pm_numbering_add(&timers->names, full, strlen(full));
    g_ptr_array_set_size(timers->by_name, (int)timers->names.count);
    timers->by_name->pdata[timer->name] = timer;
}

void pm_gptl_add_caller(PmGptlTimer *timer, PmGptlTimer *caller, double calls)
{
    if (calls <= 0 || caller == timer)
        return;
    uint32_t count = timer->n_callers++;
    if (count && !(count & (count - 1))) {
        bool is_inside = timer->callers == &timer->only_caller;
        timer->callers = g_renew(PmGptlCaller, is_inside ? NULL : timer->callers, 2 * (size_t)count);
        if (is_inside)
            timer->callers[0] = timer->only_caller;
    }
    timer->callers[count] = (PmGptlCaller){caller, calls, 0};
}

static int by_room_for_each_call(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const PmGptlCaller *left = a, *right = b;
    double first = left->timer->exclusive / left->calls, second = right->timer->exclusive / right->calls;
    return (first > second) - (first < second);
}

/* Takes a timer's time from its callers by their calls. What one has no room for falls to the others, or
 * a caller of a few quick calls would go below zero and the thread's time would come out too long. */
static void charge_callers(const PmGptlTimer *timer, PmGptlTimer *root)
{
    if (timer->n_callers > 1)
        g_qsort_with_data(timer->callers, (int)timer->n_callers, sizeof *timer->callers,
                          by_room_for_each_call, NULL);
    double seconds = timer->inclusive, calls = 0;
    for (size_t i = 0; i < timer->n_callers; i++)
        calls += timer->callers[i].calls;
    for (size_t i = 0; i < timer->n_callers; i++) {
        PmGptlCaller caller = timer->callers[i];
        double share = calls > caller.calls ? seconds * caller.calls / calls : seconds;
        share = fmin(share, caller.timer->exclusive);
        caller.timer->exclusive -= share;
        timer->callers[i].seconds = share;
        if (caller.timer == root)
            root->inclusive += share;
        seconds -= share;
        calls -= caller.calls;
    }
}

static int by_falling_time(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const Path *left = a, *right = b;
    return (left->time < right->time) - (left->time > right->time);
}

typedef struct {
    PmTrialBuilder *builder;
    const PmGptlTimers *timers;
    GArray *paths; /* of all the timers */
} Placing;

static void add_paths_below(GArray *paths, PmGptlCaller caller)
{
    for (size_t i = 0; i < caller.timer->n_paths; i++) {
        Path above = g_array_index(paths, Path, caller.timer->first_path + i);
        g_array_append_vals(
            paths, &(Path){above.region, above.calls * caller.calls, above.time * caller.seconds}, 1);
    }
}

/* Spreads a timer over its callers' paths as it was charged to them. A caller that it calls itself has no
 * paths yet, and is passed over. */
/* NOLINTNEXTLINE(misc-no-recursion): up to MOST_DEPTH */
static void place(const Placing *placing, PmGptlTimer *timer, int depth)
{
    if (timer->is_being_placed || depth > MOST_DEPTH)
        return;
    timer->is_being_placed = true;
    for (size_t i = 0; i < timer->n_callers; i++)
        place(placing, timer->callers[i].timer, depth + 1);
    GArray *paths = placing->paths;
    uint32_t first = timer->first_path = paths->len;
    for (size_t i = 0; i < timer->n_callers; i++)
        add_paths_below(paths, timer->callers[i]);
    if (paths->len == first)
        g_array_append_vals(paths, &(Path){PM_REGION_ROOT, 1, 1}, 1);
    Path *kept = &g_array_index(paths, Path, first), sum = {0};
    if (paths->len > first + 1)
        g_qsort_with_data(kept, (int)(paths->len - first), sizeof *kept, by_falling_time, NULL);
    timer->n_paths = MIN(paths->len - first, MOST_PATHS);
    for (size_t i = 0; i < timer->n_paths; i++)
        sum = (Path){0, sum.calls + kept[i].calls, sum.time + kept[i].time};
    const char *name = pm_numbering_key(&placing->timers->names, timer->name);
    for (size_t i = 0; i < timer->n_paths; i++) {
        double calls = sum.calls > 0 ? kept[i].calls / sum.calls : i == 0;
        kept[i] = (Path){pm_regions_child(placing->builder, kept[i].region, name), calls,
                         sum.time > 0 ? kept[i].time / sum.time : calls};
    }
    g_array_set_size(paths, first + timer->n_paths);
}

static void add_values(const Placing *placing, const PmGptlTimer *timer)
{
    for (size_t i = 0; i < timer->n_paths; i++) {
        Path path = g_array_index(placing->paths, Path, timer->first_path + i);
        pm_builder_add(placing->timers->thread, PM_REGION_TIME, path.region,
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
        if (list[i]->n_callers == 1)
            charge_callers(list[i], root);
    for (size_t i = 1; nested && i < count; i++)
        if (list[i]->n_callers > 1)
            charge_callers(list[i], root);
    root->exclusive = 0;
    g_autoptr(GArray) paths = g_array_sized_new(false, false, sizeof(Path), (unsigned)count);
    Placing placing = {builder, timers, g_array_append_vals(paths, &(Path){PM_REGION_ROOT, 1, 1}, 1)};
    root->n_paths = 1;
    root->is_being_placed = true;
    for (size_t i = 1; i < count; i++)
        if (!list[i]->n_callers)
            pm_gptl_add_caller(list[i], list[i]->parent, 1);
    for (size_t i = 1; i < count; i++)
        place(&placing, list[i], 0);
    /* GPTL writes a table for every thread that OpenMP might have started. */
    if (count == 1 && timers->thread->id.thread > 0)
        timers->thread->id.kind = PM_THREAD_HELPER;
    for (size_t i = 0; i < count; i++)
        add_values(&placing, list[i]);
}
