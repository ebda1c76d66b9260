/* Reads the reports of a GPU profiler: tables in which a row is one event, or the total of one name. A format
 * only lists its columns and its kinds of table. */
#pragma once

#include "loaders/formats/gpu/ledger.h"
#include "loaders/parse/csv_dialect.h"

typedef enum {
    PM_REPORT_NAME,
    PM_REPORT_KIND,
    PM_REPORT_TOTAL,
    PM_REPORT_CALLS,
    PM_REPORT_START,
    PM_REPORT_END,
    PM_REPORT_DURATION,
    PM_REPORT_PROCESS,
    PM_REPORT_THREAD,
    PM_REPORT_DEVICE,
    PM_REPORT_SOURCE, /* the device from which a copy comes */
    PM_REPORT_STREAM,
    PM_REPORT_LINK,
    PM_REPORT_BYTES,
    PM_REPORT_LEAST,
    PM_REPORT_MOST,
    PM_REPORT_DEVIATION,
    PM_REPORT_LAUNCH, /* the same in all rows of a launch */
    PM_REPORT_COUNTER,
    PM_REPORT_VALUE,
    PM_REPORT_FIELDS,
} PmReportField;

typedef struct {
    const char *columns; /* that it must have, as "a,b|c" for a and either b or c */
    PmDomain domain;     /* PM_DOMAIN_UNKNOWN if that differs by file or by row */
    bool is_summary;
    const char *counters_follow; /* the column after which those that the format does not know are counters */
    const char *key;             /* for a table that only gives its last name as metadata */
} PmReportKind;

typedef struct {
    const char *header_word;
    PmHeaderTest is_header; /* must call pm_report_kind */
    bool has_prose;
    const char *columns[PM_REPORT_FIELDS]; /* each as "a|b", the best first; without the unit in brackets */
    const char *other_columns;
    const PmReportKind
        *kinds; /* ends with {0}. The first that fits holds, and is the better of two for a domain. */

    /* Tells a table's domain from its file's name, if it can. May be NULL. */
    PmDomain (*domain_of_file)(const char *path);

    /* May change a row's domain, and move the start of its name. `kind` is the cell of PM_REPORT_KIND. */
    PmDomain (*domain_of_row)(PmDomain domain, const char *kind, const char **name);
    const char *wanted; /* what a file of this format holds, for a message */
} PmReportFormat;

/* NULL if these are the columns of none of the format's tables. */
const PmReportKind *pm_report_kind(const PmReportFormat *format, const GPtrArray *header);

PmMatch pm_reports_probe(const PmReportFormat *format, PmStream *stream);
bool pm_reports_read(const PmReportFormat *format, PmTracePiece *piece, const PmSource *file, GError **error);
