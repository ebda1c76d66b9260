/* Matches event names against the patterns of --events, --exclude, --region and --pair. */
#pragma once

#include "core/base/error.h"

typedef struct {
    const char *option;
    char *text;
    GRegex *regex; /* NULL if the text can only be a full name */
    char *fault;   /* why it is no regular expression */
    char *hint;    /* the nearest names, from a trial in which nothing matched */
    bool matched;
} PmPattern;

PmPattern *pm_pattern_new(const char *option, const char *text);
void pm_pattern_free(PmPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPattern, pm_pattern_free)

/* Warns if PCRE gives up, as it does after too much backtracking. */
bool pm_regex_matches(const GRegex *regex, const char *text);

/* True if the pattern matches all of `routine`, or is `full_name` to the letter, which tells overloads
 * apart. */
bool pm_pattern_matches(PmPattern *pattern, const char *full_name, const char *routine);

/* Remembers the nearest of `names`, unless the pattern has matched. */
void pm_pattern_offer(PmPattern *pattern, const GPtrArray *names);

/* Fails unless the pattern has matched. */
bool pm_pattern_check(const PmPattern *pattern, GError **error);

/* The index of the one name that matches. `where` names the trial in messages. */
bool pm_pattern_pick(PmPattern *pattern, const GPtrArray *full_names, const char *where, size_t *index,
                     GError **error);
