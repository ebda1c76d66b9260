/* Compares the curves of `perfmine speedup` with a short text. */
#pragma once

#include "tests/support/support.h"

/* `points` is "cores:speedup ...", each after "series/" if it has one, to three digits. Standard error must
 * hold `remark`, or no warning if that is NULL. */
void assert_speedups(const char *points, const char *remark, const char *arguments);

/* The same for the content of a file. */
void assert_speedups_of(const char *points, const char *remark, const char *content);
