/* The threads of a profiled run, and lists of them such as [0-15,32]. */
#pragma once

#include "core/trial/counters.h"
#include "core/trial/metadata.h"

typedef enum {
    PM_THREAD_KEPT,
    PM_THREAD_UNSELECTED,
    PM_THREAD_DAMAGED,
} PmThreadState;

typedef enum {
    PM_THREAD_HOST,
    PM_THREAD_HELPER, /* a runtime's own thread, or an unused one: it did none of the program's work */
    PM_THREAD_DEVICE, /* a GPU stream; in a finished trial of the device's side, a whole GPU */
} PmThreadKind;

#define PM_THREAD_KINDS (PM_THREAD_DEVICE + 1)

/* Which kinds of thread are analysed. */
typedef enum {
    PM_SIDE_HOST,
    PM_SIDE_DEVICE,
    PM_SIDE_ALL, /* every thread in the input, helpers too */
} PmSide;

/* What a thread has besides its timers. */
typedef struct {
    PmMetadata *metadata; /* the pairs that its input gives it and that are not the whole trial's */
    GArray *counters;     /* of PmCounter */
} PmThreadExtras;

typedef struct {
    int rank, context, thread;
    int device; /* of a stream; not below 0 */
    PmThreadState state : 8;
    PmThreadKind kind : 8;
    unsigned signs : 8;     /* of PmSign, from its rows */
    const char *host;       /* interned; NULL if unknown */
    PmThreadExtras *extras; /* the trial owns them; NULL unless they were asked for and the input has some */
} PmThread;

/* By rank, context and thread. */
int pm_thread_compare(const void *a, const void *b);

typedef struct {
    int first, last;
} PmRange;

/* Reads "0-15,32", with or without brackets, into an array of PmRange. */
GArray *pm_ranges_parse(const char *text, GError **error);

/* NULL holds every number. */
bool pm_ranges_contain(const GArray *ranges, int number);

/* Adds a number that is no lower than those before it. */
void pm_ranges_append(GArray *ranges, int number);

/* "[0-15,32]", ending in ",...]" where it would pass about `most_bytes`. */
char *pm_ranges_format(const GArray *ranges, size_t most_bytes);

/* Names ascending threads: "[0-15,32]", or with `with_threads` "[0] threads [0]; [1-3] threads [0-2]". */
char *pm_threads_format(const PmThread *threads, size_t count, bool with_threads, size_t most_bytes);
