/* Parses numbers as people type them and spreadsheets save them: either decimal mark, thousands in groups,
 * units of time, and clock times. */
#pragma once

#include "core/vocabulary/time_unit.h"

typedef enum {
    PM_CELL_NUMBER,
    PM_CELL_TEXT,
    PM_CELL_AMBIGUOUS, /* 1,234 in a file that does not show its decimal mark */
} PmCellKind;

/* What stands for a file's decimal mark where it is neither '.' nor ','. */
enum {
    PM_MARK_UNKNOWN,       /* 1.234 and 1,234 are both ambiguous */
    PM_MARK_NO_COMMA_SEEN, /* only 1,234 is */
};

/* The decimal mark that this cell proves, as in 1,5 or 1,234.5, or else 0. */
char pm_cell_decimal_mark(const char *cell);

/* `mark` is the file's decimal mark. It only decides cells that can be read in two ways. */
PmCellKind pm_cell_number(const char *cell, char mark, double *number);

/* A setting as metadata holds it: a number has a decimal point and no groups, so that it compares as one.
 * All else stays as it is written, even 007, 1.10, the grid 128,128,128, and 0,1 unless the mark is a comma.
 */
char *pm_cell_plain(const char *cell, char mark);

/* A number in units of `seconds_a_unit`, a number with its own unit ("12 ms", "1m3.5s"), or
 * [D-]HH:MM:SS, "D days, HH:MM:SS" or MM:SS[.fff]. Where the unit is hours, two fields are HH:MM. */
PmCellKind pm_cell_seconds(const char *cell, char mark, double seconds_a_unit, double *seconds);

/* What follows the '=' in a cell such as threads=8, or else all of it. */
const char *pm_cell_after_label(const char *cell);

/* A number, or the one in "threads=8" or "8 threads". */
PmCellKind pm_cell_count(const char *cell, char mark, double *count);

/* The cell without what is there for the eye: emphasis, backquotes, a footnote's mark, "(1.8x)", and "± 0.2",
 * which goes to `spread` unless that is NULL. Fortran's 0.8D+02 and GNU time's 1:23elapsed become plain. */
char *pm_cell_bare(const char *cell, char **spread);

/* A quick test for the commonest cells, such as 8, 0.25 and 1e-3. */
bool pm_cell_is_bare_number(const char *cell);

/* True if the cell is a count or a time. */
bool pm_cell_is_numeric(const char *cell);

/* The unit that closes a number and is no time, as in "120 ns/day", "3.2x" and "95%", or NULL. */
const char *pm_cell_other_unit(const char *cell);

/* True if the cell is numeric, or has such a unit. */
static inline bool pm_cell_is_amount(const char *cell)
{
    return pm_cell_is_numeric(cell) || pm_cell_other_unit(cell);
}

/* True for "nan", "inf" and numbers too large to work with. */
bool pm_cell_is_not_finite(const char *cell);
