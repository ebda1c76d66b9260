/* Why some threads take longer than others: what their calls, counters, metadata and places say. */
#pragma once

#include "mining/diagnose/context/trial_context.h"

typedef enum {
    PM_CAUSE_UNKNOWN,
    PM_CAUSE_MORE_WORK,
    PM_CAUSE_MEMORY,    /* the same work goes further down the caches */
    PM_CAUSE_CLOCK,     /* it gets fewer cycles a second */
    PM_CAUSE_SAME_WORK, /* and nothing tells why it is slower */
} PmSlowCause;

/* A counter, and the cause that it points to. */
typedef struct {
    const char *name;
    PmSlowCause cause;
} PmTellingCounter;

/* Ends with a NULL name. */
extern const PmTellingCounter pm_telling_counters[];

/* Two sets of threads, neither of them empty. */
typedef struct {
    bool *slow, *usual;
} PmContrast;

void pm_contrast_clear(PmContrast *contrast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmContrast, pm_contrast_clear)

/* Parts the threads that have the role of the event's slowest in two, by their time in it. Both sets are NULL
 * if all take the same. */
PmContrast pm_contrast_in(const PmTrialContext *context, size_t event);

typedef struct {
    PmSlowCause cause;
    const char *evidence; /* sentences that each begin with a space; may be empty */
} PmSlowness;

/* By the event's calls and counters, and by the threads' metadata. */
PmSlowness pm_explain_slowness(const PmTrialContext *context, size_t event, PmContrast contrast);

/* placement.c: such a sentence if the slow threads fill certain hosts, or have the same places on each host;
 * else "". */
const char *pm_explain_placement(const PmTrialContext *context, PmContrast contrast);
