/* The timers of one GPTL thread, and their exclusive times. GPTL gives a timer's total over all its callers.
 */
#pragma once

#include "loaders/build/regions.h"

typedef struct {
    struct PmGptlTimer *timer;
    double calls, seconds;
} PmGptlCaller;

typedef struct PmGptlTimer {
    uint32_t name;              /* its number among the thread's names */
    struct PmGptlTimer *parent; /* under which it was first listed */
    double calls, inclusive, exclusive;
    PmGptlCaller *callers, only_caller;
    uint32_t n_callers;
    uint32_t first_path, n_paths; /* in the call tree */
    bool is_starred, callers_are_counted, is_being_placed;
} PmGptlTimer;

typedef struct {
    PmBuilderThread *thread;
    GPtrArray *list; /* the root first */
    PmNumbering names;
    GPtrArray *by_name;
} PmGptlTimers;

PmGptlTimers *pm_gptl_timers_new(PmBuilderThread *thread);
void pm_gptl_timers_free(void *data);

/* Returns the timer of that name if there is one already. */
PmGptlTimer *pm_gptl_timers_add(PmGptlTimers *timers, const char *name, PmGptlTimer timer);

void pm_gptl_add_caller(PmGptlTimer *timer, PmGptlTimer *caller, double calls);

/* By the name in the table or by the full one; NULL if there is none. */
PmGptlTimer *pm_gptl_timers_find(const PmGptlTimers *timers, const char *name);

/* Gives a timer the full name that its name in the table stands for. */
void pm_gptl_timers_rename(PmGptlTimers *timers, const char *listed, const char *full);

/* Gives the thread its values. Unless `nested`, the timers overlap in unknown ways. */
void pm_gptl_timers_settle(PmTrialBuilder *builder, const PmGptlTimers *timers, bool nested);
