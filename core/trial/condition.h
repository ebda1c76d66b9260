/* Parses and evaluates the conditions of --where, which filter trials by their metadata: KEY OP VALUE. */
#pragma once

#include "core/trial/metadata.h"

typedef struct {
    char *key, *value;
    const char *relation;
    GRegex *pattern; /* for ~ */
} PmCondition;

PmCondition *pm_condition_parse(const char *text, GError **error);
void pm_condition_free(PmCondition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCondition, pm_condition_free)

/* The text of the condition that `key` has this value. */
char *pm_condition_equal(const char *key, const char *value);

/* Two numbers compare as numbers, all else in natural order. A missing key satisfies only !=. */
bool pm_condition_holds(const PmCondition *condition, const PmMetadata *metadata);
