/* Checks the points that plain `speedup` makes of a text. */
#pragma once

#include <stddef.h>

#define ONE_CURVE "1:80.5|2:44|4:25.25"
#define TWO_CURVES ONE_CURVE "|1:40|2:22|4:13.5"

typedef struct {
    const char *points; /* "cores:value|...", in any order; all or none of them start with "series/" */
    const char *text;
} Curves;

void expect_curves(const Curves *cases, size_t count);

/* The same for what `speedup` gives with these arguments. */
void expect_points(const char *points, const char *arguments);
