/* What the names of a thread's events tell of who started it, and of whether it worked for the program. */
#pragma once

#include <stdbool.h>

/* Flags. A thread has those of all its events together. */
typedef enum {
    PM_SIGN_RAN = 1 << 0,     /* every event has it; alone for a nameless root, a system call or a sleep */
    PM_SIGN_WORK = 1 << 1,    /* the program's own, or called by it */
    PM_SIGN_SERVICE = 1 << 2, /* the insides of a runtime, which the program's threads pass through too */
    PM_SIGN_LOOP = 1 << 3,    /* the main loop of a runtime's own thread, whatever is seen below it */
} PmSign;

/* Workers may call these at the same time. The first tells of PM_SIGN_LOOP, and the second of all others. */
bool pm_is_runtime_loop(const char *name);
unsigned pm_signs_of_name(const char *name);

/* The thread is the program's, whatever the rest of the run looks like. */
static inline bool pm_signs_show_work(unsigned signs)
{
    return (signs & (PM_SIGN_WORK | PM_SIGN_LOOP)) == PM_SIGN_WORK;
}
