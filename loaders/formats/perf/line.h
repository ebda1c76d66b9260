/* The lines of `perf script`. They have no header, so each field is known by its shape and its width. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The texts point into the line, which is cut up for them. What the line lacks is NULL. */
typedef struct {
    const char *address, *symbol, *module;
    bool is_inlined;
} PmPerfFrame;

typedef struct {
    const char *event;
    bool has_tid, has_time, has_period;
    int32_t pid, tid; /* 0 if absent */
    double period;
    PmPerfFrame frame; /* without a call graph */
} PmPerfSample;

/* "7f12 solve+0x1d (/bin/app)". False unless it starts with an address. */
bool pm_perf_read_frame(char *text, PmPerfFrame *frame);

/* True if the line can only be a frame of a stack, by how far it is indented. */
bool pm_perf_is_indented_frame(const char *line);

/* "app 12/13 [001] 5.25: 1000 cycles:u: " and perhaps a frame. Any of these may be absent. */
PmPerfSample pm_perf_read_sample(char *line);
