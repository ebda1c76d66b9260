/* Tells what a JSON value stands for in a table of runs: a column, a map by count, or further records. */
#pragma once

#include "loaders/parse/json_values.h"

/* What a key's name says. Working it out is slow, and keys recur. */
typedef enum {
    PM_JSON_COUNT = 1,
    PM_JSON_MEASURE = 2,
    PM_JSON_RUN_TIME = 4,
} PmJsonKeySense;

typedef struct {
    GHashTable *of_key, *of_value;
} PmJsonSenses;

PmJsonSenses pm_json_senses(void);
void pm_json_senses_clear(PmJsonSenses *senses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmJsonSenses, pm_json_senses_clear)

unsigned pm_json_sense_of_key(PmJsonSenses *senses, const char *key);

/* The senses of all keys in a value, at any depth, that lead to numbers. A map by number counts as a count.
 */
unsigned pm_json_sense_within(PmJsonSenses *senses, json_t *value);

/* True for an object whose keys are all numbers, or counts such as "np4". */
bool pm_json_is_map(json_t *value);

/* The number in such a key. `noun` receives what it counts, or NULL. */
const char *pm_json_map_number(const char *key, const char **noun);

/* True for an array that has elements, of which the first is no object. */
bool pm_json_is_list(const json_t *value);
