/* Classifies metadata keys by their names: incidental ones, results, problem sizes and amounts of work. */
#pragma once

#include <stdbool.h>

/* True if the key says where, when or by whom a run was made, and not what was run. */
bool pm_key_is_incidental(const char *key);

/* True if it says which process ran or when, so that it only correlates by accident. */
bool pm_key_is_noise(const char *key);

/* True for an incidental key such as "id" or "host", which a table may yet use for its series. */
bool pm_key_is_label(const char *key);

typedef enum {
    PM_HINT_RESULT, /* or a moment: "stddev", "date" */
    PM_HINT_SIZE,
    PM_HINT_WORK, /* its amount, even in "max_iter" or "time steps" */
} PmKeyHint;

/* True if one of the key's words suggests this. */
bool pm_key_hints(const char *key, PmKeyHint hint);

/* These weigh the hints against one another: "cache size" is no problem's, and "time steps" no result. */
bool pm_key_names_problem_size(const char *key);
bool pm_key_names_result(const char *key);
