/* Finds what a regular expression matches in a file or an output. */
#pragma once

#include <glib.h>

/* The first group of every match in any bytes. ^ and $ match at each line. */
GPtrArray *find_all(const char *pattern, const char *text);
