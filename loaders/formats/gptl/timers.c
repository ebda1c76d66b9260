#include "loaders/formats/gptl/timers.h"

#include <math.h>

#include "core/base/text.h"

enum {
    LONGEST_LISTED_NAME = 63
};

typedef struct {
    PmGptlTimer *timer;
    double calls;
} Caller;

static void free_timer(void *timer)
{
    g_array_unref(((PmGptlTimer *)timer)->callers);
    g_free(timer);
}

PmGptlTimers *pm_gptl_timers_new(PmBuilderThread *thread)
{
    PmGptlTimers *timers = g_new(PmGptlTimers, 1);
    *timers = (PmGptlTimers){thread, g_ptr_array_new_with_free_func(free_timer),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    /* Its room for children has no end. */
    pm_gptl_timers_add(timers, "GPTL_ROOT",
                       (PmGptlTimer){.region = PM_REGION_ROOT, .calls = 1, .exclusive = INFINITY});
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
        g_array_append_vals(timer->callers, &(Caller){caller, calls}, 1);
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
        if (caller.timer == root)
            root->inclusive += share;
        seconds -= share;
        calls -= caller.calls;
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
    for (size_t i = 1; i < count; i++)
        list[i]->region = pm_regions_child(builder, list[i]->parent->region, list[i]->name);
    /* GPTL writes a table for every thread that OpenMP might have started. */
    if (count == 1 && timers->thread->id.thread > 0)
        timers->thread->id.kind = PM_THREAD_HELPER;
    for (size_t i = 0; i < count; i++)
        pm_builder_add(timers->thread, PM_REGION_TIME, list[i]->region,
                       (PmCell){{list[i]->exclusive, list[i]->inclusive, list[i]->calls}});
}
