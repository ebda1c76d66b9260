/* The reports of the tools that time a program from outside: `time` in its many forms, and `perf stat`. */
#pragma once

#include "loaders/formats/output/statements.h"

typedef struct {
    bool is_in_report;  /* the indented lines of `time -v`, or the counters of `perf stat` */
    const char *metric; /* the counter that the user wants; may be NULL */
} PmTimerReader;

/* True if the line belongs to such a report. */
bool pm_timer_read(PmTimerReader *reader, const char *line, PmStatements *statements);

/* States the counts in a command, as in "mpirun -np 4 sim -t 2". */
void pm_state_counts_of_command(const char *command, PmStatements *statements);
