/* Tells the ranks of one run from runs that followed each other and left their files in one folder. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* When a piece was recorded. */
typedef struct {
    int64_t first, last;
    unsigned clock; /* only times of the same clock are compared; 0 for none */
} PmTraceSpan;

/* Takes this process's spans over. Fails on all processes if some pieces had ended before others began. */
bool pm_check_overlap(PmTraceSpan *spans, size_t count, const char *origin, GError **error);
