/* The current stage of the work and how far it has come. Analyses report here, and the terminal's progress
 * line reads it. */
#pragma once

#include <glib.h>

void pm_progress_stage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The current stage has `steps` steps. */
void pm_progress_expect(size_t steps);

/* May be called from any thread. */
void pm_progress_advance(size_t steps);

char *pm_progress_describe(void);
