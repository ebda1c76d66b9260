/* Recognises units of time in cells and in the names of columns. Each function returns the seconds in the
 * unit, or 0 if there is none. */
#pragma once

#include <stdbool.h>

/* "ms", in any letter case. */
double pm_seconds_in_unit(const char *unit);

/* The same, with or without brackets around it, or the pattern of a clock such as "hh:mm". */
double pm_seconds_in_bracketed_unit(const char *cell);

/* Anywhere in the name of a time: "Time [ms] avg", "time_ms_avg", "time in min", "time (1e-6 s)". */
double pm_time_unit(const char *name);

/* At the end of a name that may be anything, as in "solve (ms)"; `loosely` also as in "solve(ms)", "solve_ms"
 * and "solve in ms". Cuts that unit off. */
double pm_cut_unit(char *name, bool loosely);

/* "Timings in ms" and "Run times [ms]" give a unit; "dt = 5 ms" does not. `title` may be NULL. */
double pm_unit_in_title(const char *title);
