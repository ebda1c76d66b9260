/* The table that an allocation proposal asks for: what each count gains and costs, and which to choose. */
#pragma once

#include "core/table/table.h"
#include "stats/study/study.h"

typedef struct {
    double floor;         /* the least efficiency of a recommended count */
    double runs, steps;   /* that are planned, the second for each run; NAN if they are not given */
    const char *measured; /* the steps of a measured run, as for pm_steps_at; NULL to find their key */
} PmPlan;

PmTable *pm_proposal_table(const PmStudy *study, PmPlan plan, GError **error);
