/* Chooses, among all the times and rates that the outputs state, the one by which a run counts as finished.
 */
#pragma once

#include "loaders/formats/output/files.h"

typedef struct {
    const char *key;     /* NULL if no run states any */
    bool is_whole_time;  /* so it is the measure; otherwise the table's columns decide */
    bool is_ambiguous;   /* runs state it several times, and the values are too far apart for repeats */
    GHashTable *columns; /* the keys that are worth a column */
    GHashTable *others;  /* those that stand in for it in the runs of another program */
} PmOutputLead;

PmOutputLead pm_output_choose_lead(const GPtrArray *files, const PmRequest *request);
void pm_output_lead_clear(PmOutputLead *lead);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmOutputLead, pm_output_lead_clear)

/* The lead in this run, or what stands in for it; NULL if the run has neither. */
const PmOutputMeasure *pm_output_lead_of(const PmOutputLead *lead, const PmOutputRun *run);
