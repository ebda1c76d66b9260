/* The measurements of a long CSV file, held compactly until all are read, and the trials that they make. */
#pragma once

#include "core/base/numbering.h"
#include "core/trial/trial.h"

/* An event and a metric of a trial. */
typedef struct {
    uint32_t trial, metric, event; /* the event is PM_NO_EVENT if its kind is not wanted */
} PmLongLabel;

typedef struct {
    uint32_t label;
    PmFields given;
    double values[]; /* one for each field that the file has a column for */
} PmLongRow;

/* The rows of one thread on consecutive lines. */
typedef struct {
    const char *rows;
    size_t line;
    uint32_t count;
    uint32_t next; /* the thread's next stretch, or PM_NO_NUMBER */
} PmLongStretch;

typedef struct {
    PmThread id;
    uint32_t first, last; /* of its stretches; PM_NO_NUMBER if it has none */
} PmLongThread;

typedef struct {
    PmTrial *trial;
    PmNumbering metrics, thread_numbers; /* by name in lower case, and by rank and thread */
    GArray *threads;
    GArray *labels;           /* the numbers of its own */
    PmFields in_some, in_all; /* of its rows */
    bool tells_inclusive_apart;
} PmLongTrial;

typedef struct {
    const char *path;
    PmFields fields; /* that have a column */
    size_t row_size;
    GArray *labels, *stretches;
} PmLongRows;

/* Gives the trial its threads and their values, and finishes it. */
bool pm_long_build_trial(const PmLongRows *rows, PmLongTrial *owner, const PmRequest *request,
                         GError **error);
