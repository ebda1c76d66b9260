/* The one output layer: writes an invocation's tables and plots where its options say. */
#pragma once

#include "cmd/cli/invocation.h"
#include "cmd/output/atomic_output.h"

/* If only a picture fails, the tables and scripts are still written, and the error says so. */
bool pm_emit(const PmInvocation *invocation, GError **error);

/* Writes the script that draws `picture_path`, sealed so that a later run can tell if it was edited. */
bool pm_stage_script(PmAtomicOutput *outputs, const char *path, const PmScript *script,
                     const char *picture_path, GError **error);

/* Runs gnuplot, unless `fault` is set already. `written` is the script that the user can run later, or NULL.
 */
GString *pm_draw(const char *script, const char *written, GError **fault);

/* Fails if anything printed to standard output was lost. */
bool pm_flush_output(GError **error);
