/* The patterns of a log description: regular expressions in which {name} stands for a number. They see a line
 * without its indentation, and with one blank for each run of them. */
#pragma once

#include "core/base/error.h"

typedef struct {
    char *expression;
    GPtrArray *groups; /* the names, each once */
    GPtrArray *clues;  /* a line that matches holds one of these texts; none if that cannot be told */
    GRegex *regex;     /* compiled on first use */
} PmLogPattern;

PmLogPattern *pm_log_pattern_new(const char *text);
void pm_log_pattern_free(PmLogPattern *pattern);

/* The error tells only the cause. */
bool pm_log_pattern_check(const PmLogPattern *pattern, GError **error);

/* NULL if the line does not match. Workers may call this at the same time. */
GMatchInfo *pm_log_pattern_match(PmLogPattern *pattern, const char *line);

bool pm_log_pattern_matches(PmLogPattern *pattern, const char *line);

/* The trimmed text of a group, or NULL if it took no part in the match or is empty. */
char *pm_log_group_text(const GMatchInfo *match, const char *group);

/* A number, or the seconds in a time such as "1h13m", "1m 2.30s", "250 ms" or "0:01:20". Otherwise NAN. */
double pm_log_number(const char *text);
