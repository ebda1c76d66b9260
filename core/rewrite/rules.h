/* The rules of --rename and --category, as they are typed or read from a file. */
#pragma once

#include "core/base/pattern.h"

typedef enum {
    PM_RULE_RENAME,   /* RE=NAME */
    PM_RULE_CATEGORY, /* NAME=RE */
} PmEventRuleKind;

typedef struct {
    PmEventRuleKind kind;
    PmPattern *pattern;
    char *name;
    const char *file; /* interned; NULL if it was typed */
    size_t line;
    bool tried; /* on some trial */
} PmEventRule;

/* An empty array of PmEventRule. */
GPtrArray *pm_event_rules_new(void);

/* Adds one value of the option: a rule, or @FILE for a file with a rule on each line. */
bool pm_event_rules_add(GPtrArray *rules, PmEventRuleKind kind, const char *value, GError **error);

/* The name that the first matching rule gives an event, or NULL. Interned. A rule that renames also takes in
 * the routines that have its name already. */
const char *pm_event_rules_find(const GPtrArray *rules, const char *event);

/* After a trial: keeps the nearest of its names for the rules that have not matched. */
void pm_event_rules_offer(const GPtrArray *rules, const GPtrArray *events);

/* After the last trial: fails for a typed rule that matched nothing, and for a file of such rules. */
bool pm_event_rules_check(const GPtrArray *rules, GError **error);
