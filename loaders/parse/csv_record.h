/* Splits one record of delimited text into its cells. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "core/base/limits.h"

/* Room for a matrix with the most events. */
#define PM_MOST_CELLS (PM_MOST_EVENTS + 2)

typedef struct {
    GPtrArray *cells; /* trimmed and unquoted; they point into `storage` */
    size_t room;      /* the most cells that the array has held */
    GString *storage;
    const char *text; /* the record as it is written, for as long as the caller keeps those bytes */
    size_t length;
    size_t filled;   /* the cells that are not empty */
    size_t lines;    /* the line ends that the record took */
    bool terminated; /* a line end closed it */
    bool open_quote; /* the text ended inside quotes */
    bool has_nul;
    bool too_long; /* it passes PM_LONGEST_LINE or PM_MOST_CELLS, and only its start was read */
} PmCsvRecord;

PmCsvRecord *pm_csv_record_new(void);
void pm_csv_record_free(PmCsvRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCsvRecord, pm_csv_record_free)

/* Reads one record by RFC 4180 and returns the bytes it took. A line ends in LF, CRLF or CR. The
 * separator ' ' stands for any run of blanks, and with '|' a stray quote is text, as sacct quotes nothing. */
size_t pm_csv_record_split(PmCsvRecord *record, const char *text, size_t length, char separator);

/* True if the record is empty or only draws a line, as "----", "|:--|--:|" and "```" do. */
bool pm_csv_record_is_blank(const PmCsvRecord *record);

/* The record as a line of text, without a leading '#' or trailing separators. */
char *pm_csv_record_text(const PmCsvRecord *record);

/* "" past the last cell. */
static inline const char *pm_csv_record_cell(const PmCsvRecord *record, size_t column)
{
    return column < record->cells->len ? record->cells->pdata[column] : "";
}
