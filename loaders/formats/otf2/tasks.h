/* The OpenMP tasks that one thread has begun. They take turns in any order, so each has a stack of its own.
 */
#pragma once

#include "loaders/build/call_tree.h"

typedef struct {
    uint32_t team, creator, generation; /* generation 0 is a team's implicit task */
} PmOtf2TaskId;

typedef struct {
    PmOtf2TaskId id;
    GArray *stack;        /* of its open regions */
    uint32_t base;        /* the node that ran when it came to this thread; PM_NO_NODE for the thread's own */
    double ticks_outside; /* since then, in none of its regions */
} PmOtf2Task;

typedef struct {
    PmOtf2Task *current, *own;
    GHashTable *by_id;
    GHashTable *by_team; /* the id of the task in which each team's implicit task runs */
} PmOtf2Tasks;

/* Starts with the thread's own task. */
PmOtf2Tasks pm_otf2_tasks(size_t frame_size);
void pm_otf2_tasks_clear(PmOtf2Tasks *tasks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmOtf2Tasks, pm_otf2_tasks_clear)

/* Makes a task the current one. A new one counts as a call from the node that is `running`. */
void pm_otf2_tasks_switch(PmOtf2Tasks *tasks, PmOtf2TaskId id, uint32_t running);
