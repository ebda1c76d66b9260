/* A gnuplot script under construction. It carries its data inline, as numbers only; users' text reaches it
 * through pm_script_quote alone. Every text that these functions return lasts as long as the script. */
#pragma once

#include "core/table/table.h"

/* Colours in the palette; more things than that are told apart by their symbols. */
#define PM_COLOURS 10

/* gnuplot has seven characters to draw bars with in a terminal, and `other` takes one. */
#define PM_MOST_PARTS_IN_TERMINAL 6

#define PM_MOST_IN_LEGEND 18

/* The scale of a printed picture for which the user has set no size, and its letters there. */
#define PM_PIXELS_AN_INCH 140.0
#define PM_FONT_POINTS 8.67

/* Columns for an event's name, and for that of a series or trial, in a legend or on an axis. */
#define PM_NAME_WIDTH 30
#define PM_SERIES_WIDTH 44

typedef struct {
    GArray *list;
    size_t count, widest;
    bool wraps; /* a label may take two lines */
} PmTics;

typedef enum {
    PM_AXIS_SUITED,
    PM_AXIS_LINEAR,
    PM_AXIS_LOG,
} PmAxisScale;

/* The user's choices, all of which may be 0. Pairs are for the x and the y axis. */
typedef struct {
    const char *title, *labels[2]; /* borrowed */
    PmAxisScale scales[2];
    double width, height; /* in inches */
    bool no_intervals, grey;
    bool has_hints; /* see pm_script_hint */
} PmPlotOptions;

typedef struct {
    size_t columns;
    bool unicode, colour;
} PmScreen;

typedef struct {
    GString *text;
    PmPlotOptions options;
    int width, height; /* that the chart would like, in pixels; a letter takes about 8 */
    int room;          /* the width that it gets, if the user has set a size; else 0 */
    bool for_terminal; /* it will be drawn in characters */
    PmScreen screen;
    size_t lines; /* its height there */
    bool has_rows, has_bars, has_curves, has_panels;
    bool heeds_scale[2];
    double least_bar; /* if the user wants a logarithmic x axis; else 0 */
    size_t layers;    /* of the plot command that is being written */
    size_t plots;     /* such commands that were begun */
    PmTics tics;      /* those that wait for their axis */
    size_t legend_entries, widest_entry;
    GPtrArray *hints;
    GString *waiting_hints;
    GStringChunk *texts;
} PmScript;

/* `screen` is NULL for a picture. */
PmScript *pm_script_new(const PmPlotOptions *options, const PmScreen *screen);

/* Leaves a note on each of the user's choices that the chart could not follow. */
void pm_script_explain(const PmScript *script);

/* As in one column of a paper, or on a phone. */
static inline bool pm_script_is_narrow(const PmScript *script)
{
    return script->room && script->room < 700;
}

static inline bool pm_script_has_intervals(const PmScript *script)
{
    return !script->for_terminal && !script->options.no_intervals;
}

/* See characters.c. */
static inline bool pm_script_has_dots(const PmScript *script)
{
    return script->screen.unicode && script->has_curves && script->plots == 1;
}

void pm_script_free(PmScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmScript, pm_script_free)

void pm_script_line(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *pm_script_text(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Printable, and at most `width` columns wide. */
const char *pm_script_brief(PmScript *script, const char *text, size_t width);

/* A string literal in which nothing is run or expanded. */
const char *pm_script_quote(PmScript *script, const char *text);

/* Gives a text to an option such as "title" or "xlabel". A terminal has its "ylabel" as the title. */
void pm_script_set(PmScript *script, const char *option, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Starts a plot of several panels, each with a title of its own. `title` may be NULL. */
void pm_script_panels(PmScript *script, const char *layout, const char *title);

/* Says what a point of the next plot command shows, for a web page in which one can point at it. The picture
 * then has the text PM_HINT_MARK and the hint's index there. */
#define PM_HINT_MARK "\xee\x80\x80"
void pm_script_hint(PmScript *script, double x, double y, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Either may be NULL. */
void pm_script_labels(PmScript *script, const char *x, const char *y);

/* NULL for none. */
void pm_script_legend_title(PmScript *script, const char *title);

/* The clause that gives a layer its entry in the legend. */
const char *pm_script_legend(PmScript *script, const char *entry);

/* Collects a labelled tic. pm_script_tics makes those collected the only ones of an axis ("x", "y"). */
void pm_script_tic(PmScript *script, double position, const char *format, ...) G_GNUC_PRINTF(3, 4);
void pm_script_tics(PmScript *script, const char *axis);

/* The columns that a line of a tic's label has. */
size_t pm_script_tic_width(const PmScript *script);

/* A data block is $name followed by its number. */
void pm_script_begin_data(PmScript *script, const char *name, size_t number);
void pm_script_numbers(PmScript *script, const double *numbers, size_t count);
void pm_script_end_data(PmScript *script);

#define pm_script_row(script, ...) \
    pm_script_numbers(script, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* Adds to the plot command, which ends the script or, with pm_script_end_panel, one of its panels. */
void pm_script_layer(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pm_script_end_panel(PmScript *script);

/* "lc ..." for the nth thing, from a palette that colour-blind readers can tell apart. */
const char *pm_colour(size_t index);

/* The place of an RGB colour in that palette, or PM_COLOURS. */
size_t pm_colour_index(int rgb);

/* The lines that define the palette. */
void pm_script_append_palette(const PmScript *script, GString *text);

enum {
    PM_BLUE,
    PM_ORANGE,
    PM_GREEN,
    PM_RED,
    PM_SKY_BLUE,
};

/* For `using`: a column, in the rows where another is a number. gnuplot would draw a missing error bar's ends
 * on the axis. */
#define PM_IF_KNOWN(other, column) "(valid(" #other ") ? $" #column " : NaN)"

#define PM_INK "lc rgb '#303030'"
#define PM_GREY "lc rgb '#808080'"
#define PM_LIGHT_GREY "lc rgb '#c8c8c8'"

/* A gnuplot point type for the nth thing. */
int pm_symbol(size_t index);
