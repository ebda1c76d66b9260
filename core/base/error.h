/* The errors of perfmine. A failure travels up as a GError with a one-line message, and only main prints it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PM_ERROR (g_quark_from_static_string("perfmine"))

/* Each code is the exit status that it ends in. */
typedef enum {
    PM_ERROR_INPUT = 1,
    PM_ERROR_USAGE = 2,
} PmErrorCode;

static inline bool pm_failed(void)
{
    return false;
}

/* Both set the error and are false, so that a check can end in `return pm_fail(error, ...)`. */
#define pm_fail(error, ...) (g_set_error(error, PM_ERROR, PM_ERROR_INPUT, __VA_ARGS__), pm_failed())
#define pm_fail_usage(error, ...) (g_set_error(error, PM_ERROR, PM_ERROR_USAGE, __VA_ARGS__), pm_failed())
