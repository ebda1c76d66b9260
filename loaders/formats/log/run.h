/* One execution of a program, as its log tells it. */
#pragma once

#include "loaders/formats/log/description.h"

#define PM_LOG_NO_TIMER UINT32_MAX

typedef struct {
    char *name;
    const char *parent_name; /* its table's */
    uint32_t parent;         /* by indentation; an earlier timer */
    double field[PM_LOG_FIELD_COUNT];
} PmLogTimer;

typedef enum {
    PM_LOG_FINISHED,
    PM_LOG_UNFINISHED,
    PM_LOG_FAILED,
} PmLogStatus;

typedef struct {
    PmLogDescription *description;
    double *numbers;   /* by variable; NAN where unknown, or only text */
    char **texts;      /* as printed; NULL where unknown, or worked out */
    GPtrArray *timers; /* what is unknown of them is NAN */
    PmLogStatus status;
    bool is_cut;   /* the file ends inside its report */
    size_t number; /* among several in a file, from 1; otherwise 0 */
} PmLogRun;

PmLogRun *pm_log_run_new(PmLogDescription *description);
void pm_log_run_free(PmLogRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmLogRun, pm_log_run_free)

/* The same values, and no timers. */
PmLogRun *pm_log_run_copy_values(const PmLogRun *run);

PmLogTimer *pm_log_run_add_timer(PmLogRun *run, const char *name);

/* Takes the text over, which is NULL for a number that was worked out. */
void pm_log_run_set(PmLogRun *run, size_t variable, double number, char *text);

/* The name of the largest timer, if the description makes that the run time; otherwise NULL. */
const char *pm_log_run_timed_by(const PmLogRun *run);

/* Applies the formulas, and sets the counts of workers and the status. False if it is no run after all. */
bool pm_log_run_complete(PmLogRun *run);

/* True if the two tell of one execution, as a program's log file and its screen output do. */
bool pm_log_runs_are_one(const PmLogRun *a, const PmLogRun *b);

/* Grows with what the run tells. */
size_t pm_log_run_detail(const PmLogRun *run);

static inline bool pm_log_run_has_time(const PmLogRun *run)
{
    return run->numbers[PM_LOG_TIME] > 0;
}
