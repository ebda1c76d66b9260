/* Finds tables in a text that may hold several, with other output between them. A table is delimited, or its
 * columns are aligned above and below a line of dashes. */
#pragma once

#include "loaders/loader.h"
#include "loaders/parse/csv_dialect.h"

typedef struct {
    const PmSource *file;
    const char *header_word; /* "a|b": in every header, in any letter case */
    PmHeaderTest is_header;
    bool has_prose; /* other lines and tables are expected */

    GPtrArray *header; /* NULL outside a table */
    bool is_new_table; /* the row is its table's first */
    PmCsvRecord *row;
    size_t line;
    bool is_cut; /* the text ended within a row, which was dropped */

    char separator; /* 0 for aligned columns */
    GArray *ends;   /* of those, in characters */
    size_t next_line;
    bool follows_gap;
} PmReportText;

PmReportText pm_report_text(const PmSource *file, const char *header_word, PmHeaderTest is_header,
                            bool has_prose);
void pm_report_text_clear(PmReportText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmReportText, pm_report_text_clear)

/* For a probe: true if a header lies within the first `bytes`. Consumes nothing. */
bool pm_report_text_has_header(PmReportText *text, size_t bytes);

/* Moves to the next row of a table. False at the end, and on an error. */
bool pm_report_text_next(PmReportText *text, GError **error);
