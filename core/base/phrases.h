/* Numbers, names and lists as they stand in a sentence for the user. All results are interned. */
#pragma once

#include <glib.h>

#define PM_MOST_LISTED 3

const char *pm_phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* pm_phrase("%.15g"), and quick for the counts that each row of a table has. */
const char *pm_number_phrase(double number);

/* "0.294", "1336", "143 million". */
const char *pm_figure(double number);

/* "12%" for 0.123, and "1.2%" for 0.0123. */
const char *pm_percent(double fraction);

/* "1 core", "64 cores", or "size = 30" for a label that is no such noun. */
const char *pm_counted(double count, const char *label);

/* "32.8 kB". */
const char *pm_bytes(double bytes);

/* An event as a terminal shows it. */
const char *pm_short(const char *event);

/* " and others" after an event that accounts for only this share of some seconds; else "". */
static inline const char *pm_and_others(double share)
{
    return share < 0.95 ? " and others" : "";
}

/* "a", "a and b", "a, b and c", "a, b, c and 4 more". */
const char *pm_listed(const GPtrArray *texts);

/* One word for a shell. */
const char *pm_quoted(const char *text);
