/* Parses dates as people and programs write them. */
#pragma once

#include <stdbool.h>

/* Seconds since 1970 for an ISO date, or one with a month's name as `date` and git print it. The time of day
 * may be left out, and without an offset it is taken as UTC. */
bool pm_read_date(const char *text, double *seconds);
