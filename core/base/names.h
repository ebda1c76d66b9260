/* Parses event names to find the routine in them, and shortens them for plots and terminals. */
#pragma once

#include <glib.h>

#define PM_ARROW " => "

/* The last element of a call path, or the whole of another name. Points into `name`. */
const char *pm_name_leaf(const char *name);

/* The first element of a call path. */
char *pm_name_root(const char *name);

/* The elements of a call path, interned, and the name that such elements make. */
GPtrArray *pm_name_frames(const char *name);
char *pm_name_of_frames(const char *const *frames, size_t count);

/* The leaf's routine, without type, arguments or location: "void a::f(int) [{a.c} {3}]" gives "a::f". */
char *pm_name_routine(const char *name);

/* The two parts of that, within `name`. A label, as in "Loop: void f(int)", tells a loop from its routine. */
typedef struct {
    const char *label, *name;
    size_t label_length, length;
} PmRoutineSpan;

PmRoutineSpan pm_name_routine_span(const char *name);

/* The device in Score-P's name of a stream: 1 for "CUDA[1:7]". -1 for any other name. */
int pm_name_device(const char *location);

/* Printable forms of at most about `width` columns. Different names stay different; equal ones, equal. */
GStrv pm_names_shorten(const char *const *names, size_t count, size_t width);
