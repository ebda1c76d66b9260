/* One thing that a program's output states. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PM_STATES_COUNT,
    PM_STATES_SETTING, /* a size, a variant, a command or the number of a repeat */
    PM_STATES_VALUE,   /* of unknown meaning */
    PM_STATES_TIME,
    PM_STATES_RATE,
    PM_STATES_STEP,        /* the line reports progress */
    PM_STATES_WORKER,      /* the line is that of one rank or thread */
    PM_STATES_FAILURE,     /* the value says how the run ended */
    PM_STATES_NEXT_FAILED, /* the same, ahead of the report of a timer */
    PM_STATES_NOTHING,
} PmStatementKind;

/* Who made a statement; of two times, that of the later here counts. */
typedef enum {
    PM_BY_HINT, /* a number with a unit of time, under a label that does not speak of time */
    PM_BY_PROGRAM,
    PM_BY_TIMER, /* `time` or `perf stat` around the program */
    PM_BY_USER,  /* --extract */
} PmStatementOrigin;

typedef struct {
    PmStatementKind kind;
    PmStatementOrigin origin;
    const char *key, *value; /* a value is the text of a table's cell */
} PmStatement;
