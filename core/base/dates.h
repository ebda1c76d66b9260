/* Parses dates as people and programs write them. */
#pragma once

#include <stdbool.h>

/* Seconds since 1970 for an ISO date, or one with a month's name as `date` and git print it. The time of day
 * may be left out, and without an offset it is taken as UTC. */
bool pm_read_date(const char *text, double *seconds);

/* The same for "31/01/2025 14:00" or "1/31/2025". */
bool pm_read_year_last(const char *text, bool day_first, double *seconds);
