/* The timers of one GPTL thread, and their exclusive times. GPTL gives a timer's total over all its callers.
 */
#pragma once

#include "loaders/build/regions.h"

typedef struct PmGptlTimer {
    const char *name;           /* interned */
    struct PmGptlTimer *parent; /* under which it was first listed */
    double calls, inclusive, exclusive;
    GArray *callers;
    GArray *paths; /* NULL until it is being placed in the call tree */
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

/* By the name in the table or by the full one; NULL if there is none. */
PmGptlTimer *pm_gptl_timers_find(const PmGptlTimers *timers, const char *name);

/* Gives a timer the full name that its name in the table stands for. */
void pm_gptl_timers_rename(PmGptlTimers *timers, const char *listed, const char *full);

/* Gives the thread its values. Unless `nested`, the timers overlap in unknown ways. */
void pm_gptl_timers_settle(PmTrialBuilder *builder, const PmGptlTimers *timers, bool nested);
