/* Completes a script for one kind of picture, and runs gnuplot on it. */
#pragma once

#include "core/base/error.h"
#include "plots/gnuplot/script.h"

#define PM_PICTURE_KINDS "svg|png|pdf|eps"

/* The whole script. `kind` is one of PM_PICTURE_KINDS; the picture goes to `file` in the directory where
 * gnuplot runs, or to standard output if that is NULL. */
char *pm_script_for_picture(const PmScript *script, const char *kind, const char *file);

char *pm_script_for_terminal(const PmScript *script);

bool pm_gnuplot_is_installed(void);

/* What gnuplot writes to standard output when it runs the script. */
GString *pm_gnuplot_run(const char *script, GError **error);
