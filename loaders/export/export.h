/* Writers of the exchange formats (docs/export.md). Each tells the user what its format cannot hold. */
#pragma once

#include <stdio.h>

#include "core/table/cell_text.h"
#include "core/trial/trial.h"

/* Returns the text as a format can hold it. */
typedef char *(*PmSpelling)(const char *text);

/* A trial, with its names as one format will have them. */
typedef struct {
    const PmTrial *trial;
    const char *format;        /* for messages */
    GArray *metrics;           /* of PmMetric: those to write, with names that tell their kinds */
    GPtrArray *names, *groups; /* by event; a name says if the event was throttled */
    GHashTable *metadata;      /* an index of the trial's */
    PmPair first_host;         /* once a TAU format has looked for it */
    GHashTable *respelled;     /* the texts that had to change */
    size_t rounded;            /* the times that no number of microseconds gives exactly */
} PmExport;

/* The trial has all its fields by thread. `metric` is the only one to write, as typed, or NULL for all. */
PmExport *pm_export_new(const PmTrial *trial, const char *metric, const char *format, PmSpelling spell,
                        GError **error);
void pm_export_free(PmExport *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmExport, pm_export_free)

static inline const PmMetric *pm_export_metric(const PmExport *export, size_t index)
{
    return &g_array_index(export->metrics, PmMetric, index);
}

/* Spells a text, and remembers it if that changed it. */
char *pm_export_text(PmExport *export, const char *text, PmSpelling spell);

/* The positions of a row's cells as they are written: kind by kind, as a store has them, and within a kind as
 * they came, so that they add up to the same bits. */
uint32_t *pm_export_row_order(const PmExport *export, const PmRow *row);

/* Fails with errno's text. */
bool pm_export_refuse_write(const char *shown, GError **error);

/* For a format that knows events only by their rows. */
void pm_export_note_idle_events(const PmExport *export);

/* Tells of the texts and times that had to change. */
void pm_export_report(const PmExport *export);

/* True for a key that a loader works out again. */
bool pm_export_is_derived(const PmTrial *trial, const char *key);

typedef struct {
    FILE *file; /* the caller checks it for errors */
    PmDialect dialect;
    bool has_header;
} PmCsvOutput;

/* Appends a trial's rows to long CSV. */
bool pm_export_csv_long(PmCsvOutput *output, const PmTrial *trial, const char *metric, GError **error);

/* Writes trials that have only a run time as a timing table. */
void pm_export_csv_timings(PmCsvOutput *output, const GPtrArray *trials);

/* Writes trials that have only statistics over ranks, or only a run time, with their metadata. */
bool pm_export_csv_statistics(PmCsvOutput *output, const GPtrArray *trials, const char *metric,
                              GError **error);

/* These write into an empty folder or file, which messages call `shown`. */
bool pm_export_tau_text(const char *folder, const char *shown, const PmTrial *trial, const char *metric,
                        GError **error);
bool pm_export_tau_ppk(FILE *file, const char *shown, const PmTrial *trial, const char *metric,
                       GError **error);
