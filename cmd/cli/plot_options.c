#include "cmd/cli/plot_options.h"

#include <string.h>

#include "core/base/text.h"

#define CM_AN_INCH 2.54
#define SHORTEST_CM 4.0
#define LONGEST_CM 100.0

const PmOptionGroup pm_plot_options = {
    "Plot",
    (const PmOption[]){
        {"plot", .value = "FILE|term",
         .help = "draw the table: .svg .png .pdf .eps, .gp for the script alone"},
        {"title", .value = "TEXT", .help = "the plot's title; '' for none"},
        {"xlabel", .value = "TEXT", .help = "the label of its x axis"},
        {"ylabel", .value = "TEXT", .help = "the label of its y axis"},
        {"plot-size", .value = "SIZE", .help = "its width, or width and height: 8.5cm, 8.5x6cm or 3.3x2.2in"},
        {"xscale", .value = "linear|log", .help = "the kind of x axis (default: what suits the values)"},
        {"yscale", .value = "linear|log", .help = "the same for the y axis"},
        {"no-intervals", .help = "draw no error bars or bands"},
        {"grey", .help = "draw in black and grey, with patterns in the bars"},
        {0},
    },
};

static bool read_size(const char *text, PmPlotOptions *options, GError **error)
{
    static const char *const units[] = {"cm", "mm", "in"};
    static const double inches[] = {1 / CM_AN_INCH, 0.1 / CM_AN_INCH, 1};
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(text, -1), ",", '.');
    g_auto(GStrv) sides = g_strsplit(lower, "x", 2);
    double unit = 0, lengths[2] = {0};
    bool ok = *sides;
    /* The unit of the height holds for a width that has none. */
    for (size_t i = g_strv_length(sides); ok && i-- > 0;) {
        for (size_t u = 0; u < G_N_ELEMENTS(units); u++) {
            if (g_str_has_suffix(g_strstrip(sides[i]), units[u])) {
                unit = inches[u];
                sides[i][strlen(sides[i]) - 2] = '\0';
            }
        }
        ok = pm_text_to_number(g_strstrip(sides[i]), &lengths[i]);
        lengths[i] *= unit;
        ok = ok && lengths[i] * CM_AN_INCH >= 0.999 * SHORTEST_CM && lengths[i] * CM_AN_INCH <= LONGEST_CM;
    }
    options->width = lengths[0];
    options->height = lengths[1];
    return ok || pm_fail_usage(error,
                               "--plot-size takes sides of %g to %g cm with their unit, as in 8.5cm, 8.5x6cm "
                               "or 3.3x2.2in, not '%s'",
                               SHORTEST_CM, LONGEST_CM, text);
}

bool pm_read_plot_options(const PmArguments *arguments, bool is_drawn, PmPlotOptions *options, GError **error)
{
    for (const PmOption *option = pm_plot_options.options; !is_drawn && option->name; option++)
        if (pm_option_given(arguments, option->name))
            return pm_fail_usage(error, "--%s changes a plot; add --plot FILE or --plot term", option->name);
    int x = -1, y = -1;
    if (!pm_option_choice(arguments, "xscale", "linear|log", &x, error) ||
        !pm_option_choice(arguments, "yscale", "linear|log", &y, error))
        return false;
    *options =
        (PmPlotOptions){.title = pm_option_text(arguments, "title"),
                        .labels = {pm_option_text(arguments, "xlabel"), pm_option_text(arguments, "ylabel")},
                        .scales = {(PmAxisScale)(x + 1), (PmAxisScale)(y + 1)},
                        .no_intervals = pm_option_given(arguments, "no-intervals"),
                        .grey = pm_option_given(arguments, "grey")};
    const char *size = pm_option_text(arguments, "plot-size");
    return !size || read_size(size, options, error);
}
