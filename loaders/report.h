/* What the summary reports of mpiP, IPM, GPTL, PAPI and LIKWID share: totals of regions under an added root,
 * with metrics and threads that turn up only as the files are read. */
#pragma once

#include "loaders/loader.h"

enum {
    PM_REPORT_TIME = 0, /* the metric that every report has, in seconds */
    PM_REPORT_ROOT = 0, /* the region .application */
};

typedef struct PmReport PmReport;

typedef struct {
    PmThread id;
    bool has_exclusive; /* the loader gives exclusive values and the root; otherwise they are worked out */
    GArray *totals;
    size_t merged; /* how many totals were left when they were last added up */
} PmReportThread;

/* Reads one file. `rank` is what its name says, or -1 if it is a run by itself. */
typedef bool (*PmReportReader)(PmReport *report, const PmSource *file, int rank, GError **error);

/* A loader's `load`. A reader may instead give the trial PM_DETAIL_RUN_TIME, and no threads. */
bool pm_report_load(const PmSource *source, const PmRequest *request, PmReportReader read, GPtrArray *trials,
                    GError **error);

PmTrial *pm_report_trial(const PmReport *report);

/* Sets the trial's metadata, unless the value is empty or NULL, or the key has one. */
void pm_report_describe(PmReport *report, const char *key, const char *value);

/* The number of a metric that counts something, added on first use. */
uint32_t pm_report_counter(PmReport *report, const char *name);

/* The number of the region of this name inside another, added on first use. */
uint32_t pm_report_region(PmReport *report, uint32_t parent, const char *name);

/* Adds a thread, which the report owns. */
PmReportThread *pm_report_thread(PmReport *report, int rank, int thread);

/* NULL unless the command wants them. */
PmThreadFacts *pm_report_facts(PmReport *report, PmReportThread *thread);

/* Adds an inclusive value. A root that is given none has the sum of its regions. */
void pm_report_add(PmReportThread *thread, uint32_t metric, uint32_t region, double value, double calls);

/* The same for a thread that `has_exclusive`. */
void pm_report_add_cell(PmReportThread *thread, uint32_t metric, uint32_t region, PmCell cell);

/* For a format that does not tell which regions lie inside others: says so, if there are several. */
void pm_report_note_flat(const PmReport *report);

/* True if all of `text`, which may be NULL, is a plausible amount: a number that is not negative. */
bool pm_report_amount(const char *text, double *amount);

/* The same for the number of a rank, a thread or the like. */
bool pm_report_index(const char *text, int *index);

/* Cuts a line at its blanks, in place, and lists its words. */
void pm_report_split(char *line, GPtrArray *words);

/* For a probe: about the first `bytes` of a file, past a byte-order mark. */
const char *pm_report_peek(PmStream *stream, size_t bytes);
