/* The options that ask for a plot, and that change its texts, its size and its axes. */
#pragma once

#include "cmd/cli/options.h"
#include "plots/gnuplot/script.h"

extern const PmOptionGroup pm_plot_options;

/* Unless something `is_drawn`, any such option is a mistake. The texts point into the arguments. */
bool pm_read_plot_options(const PmArguments *arguments, bool is_drawn, PmPlotOptions *options,
                          GError **error);
