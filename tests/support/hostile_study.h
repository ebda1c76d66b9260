/* Synthetic inputs in which every name tries to be more than text. If one succeeds, it makes the file `ran`.
 */
#pragma once

/* For a shell or gnuplot; for XML; for printf, a data block and a spreadsheet; for a terminal; and no UTF-8.
 */
#define RUNS "`>ran`\"$x@a'\\"
#define MARKS_UP "]]><script>&#x1b;"
#define FORMATS "=%n%s EOD,;"
#define CONTROLS "\033[2J\033]0;x\a\xc2\x9b\x7f\xe2\x80\xae\r."
#define NO_UTF8 "\xff\xc3"

/* It starts and ends with the worst, because long names lose their middle. */
#define HOSTILE "=`>ran`]]>\nEND\n" FORMATS CONTROLS MARKS_UP RUNS "&#x\033"

/* The events of the TAU study, which cannot hold a line end; then NULL. */
extern const char *const hostile_events[];

/* Writes the inputs, and names them in the environment, for use in a shell line:
 *   NAME           HOSTILE, which is also the table's metric and a folder of source files
 *   KEY            a metadata key whose value changes once through the study
 *   STUDY          TAU trials on 2, 4 and 8 ranks, with call paths, groups, hosts and counters
 *   TRIAL, EARLIER the last and the first on 8 ranks
 *   TABLE          a long CSV of three trials, with HOSTILE in its events, groups and trials */
void write_hostile_study(void);
