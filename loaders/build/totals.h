/* Finds the timers that only sum up others, such as a column "Total" in a table that someone has typed. To
 * count them as events would count the same time twice. */
#pragma once

#include "core/base/error.h"
#include "core/trial/category.h"

/* A timer, and what pm_find_totals makes of it. */
typedef struct PmTimerColumn {
    const char *name; /* NULL for a column that is passed over */
    bool is_left_out;
    struct PmTimerColumn *total; /* the one that includes it, if that stays as an event for the rest */
} PmTimerColumn;

/* The first threads of a run. */
typedef struct {
    size_t n_rows, n_columns;
    PmTimerColumn *columns;
    double *values; /* row-major; NAN where a timer did not run */
} PmTimerSample;

/* Its columns have no names yet. */
PmTimerSample *pm_timer_sample_new(size_t n_columns);
void pm_timer_sample_free(PmTimerSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTimerSample, pm_timer_sample_free)

/* A new row, filled with NAN; NULL once there are enough. Earlier rows may move. */
double *pm_timer_sample_add_row(PmTimerSample *sample);

static inline double *pm_timer_sample_row(const PmTimerSample *sample, size_t row)
{
    return sample->values + row * sample->n_columns;
}

/* True for a name that stands for a thread's whole time: "Total", "elapsed_time", "run time". */
bool pm_names_whole_time(const char *name);

/* True for a profiler's own root. Beside it, all values are exclusive times, whatever their names. */
bool pm_names_profile_root(const char *name);

/* Leaves out each total, with a note, or keeps it for what its parts leave of it; the whole time is then
 * renamed to PM_UNTIMED_REST. Both names and values must agree. Fails if the parts exceed their total. */
bool pm_find_totals(PmTimerSample *sample, const char *origin, GError **error);

/* Makes the values of any thread exclusive. Those of the columns that are left out become NAN. */
void pm_subtract_parts(const PmTimerSample *sample, double *row);
