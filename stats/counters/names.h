/* Classifies TAU's user events by their names: messages, I/O, leaks, and markers of extremes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PM_LEAK_PREFIX "MEMORY LEAK! "

/* True for a row that holds only those values of another that set a new extreme. */
bool pm_counter_is_marker(const char *name);

/* False for a level or a rate, such as heap in use or a bandwidth, whose total means nothing. */
bool pm_counter_adds_up(const char *name);

/* The rank in "Message size sent to node 7", or -1 if that is not the whole name. */
int pm_counter_receiver(const char *name);

/* True for the share of one peer or one file in a counter of messages or of I/O. */
bool pm_counter_is_share(const char *name);

typedef struct {
    const char *interface, *operation; /* "POSIX" or "MPI-IO"; "read" or "write" */
    const char *bytes, *bandwidth;     /* the names of its two counters */
} PmIoKind;

/* Ends with a NULL interface. */
extern const PmIoKind pm_io_kinds[];

/* For "STEM <file=PATH>" returns " <file=PATH>", for STEM alone "", and else NULL. */
const char *pm_counter_file_suffix(const char *name, const char *stem);
