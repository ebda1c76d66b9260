/* The timers of one GPTL thread, and their exclusive times. GPTL gives a timer's total over all its callers.
 */
#pragma once

#include "loaders/build/regions.h"

typedef struct {
    uint32_t region; /* where it was first listed */
    double calls, inclusive, exclusive;
    GArray *callers;
    bool is_starred, callers_are_counted;
} PmGptlTimer;

typedef struct {
    PmBuilderThread *thread;
    GPtrArray *list; /* the root first */
    GHashTable *by_name;
} PmGptlTimers;

PmGptlTimers *pm_gptl_timers_new(PmBuilderThread *thread);
void pm_gptl_timers_free(void *timers);

PmGptlTimer *pm_gptl_timers_add(PmGptlTimers *timers, const char *name, PmGptlTimer timer);

void pm_gptl_add_caller(PmGptlTimer *timer, PmGptlTimer *caller, double calls);

/* Gives the thread its values. Unless `nested`, the timers overlap in unknown ways. */
void pm_gptl_timers_settle(const PmGptlTimers *timers, bool nested);
