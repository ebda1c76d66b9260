/* A gnuplot script under construction. It carries its data inline, as numbers only; users' text reaches it
 * through pm_script_quote alone. Every text that these functions return lasts as long as the script. */
#pragma once

#include "core/table/table.h"

/* Colours in the palette; more things than that are told apart by their symbols. */
#define PM_COLOURS 10

/* gnuplot has seven characters to draw bars with in a terminal, and `other` takes one. */
#define PM_MOST_PARTS_IN_TERMINAL 6

#define PM_MOST_IN_LEGEND 18

/* Columns for an event's name, and for that of a series or trial, in a legend or on an axis. */
#define PM_NAME_WIDTH 30
#define PM_SERIES_WIDTH 44

typedef struct {
    GString *list;
    size_t count, widest;
} PmTics;

typedef struct {
    GString *text;
    int width, height; /* in pixels */
    bool for_terminal; /* it will be drawn in characters, without colour */
    size_t lines;      /* its height there */
    size_t layers;     /* of the plot command that is being written */
    PmTics tics;       /* those that wait for their axis */
    GStringChunk *texts;
} PmScript;

PmScript *pm_script_new(bool for_terminal);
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

/* Either may be NULL. */
void pm_script_labels(PmScript *script, const char *x, const char *y);

/* NULL for none. */
void pm_script_legend_title(PmScript *script, const char *title);

/* The clause that gives a layer its entry in the legend. */
const char *pm_script_legend(PmScript *script, const char *entry);

/* Collects a labelled tic. pm_script_tics makes those collected the only ones of an axis ("x", "y"). */
void pm_script_tic(PmScript *script, double position, const char *format, ...) G_GNUC_PRINTF(3, 4);
void pm_script_tics(PmScript *script, const char *axis);

/* A data block is $name followed by its number. */
void pm_script_begin_data(PmScript *script, const char *name, size_t number);
void pm_script_numbers(PmScript *script, const double *numbers, size_t count);
void pm_script_end_data(PmScript *script);

#define pm_script_row(script, ...) \
    pm_script_numbers(script, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* Adds to the plot command, which ends the script or, with pm_script_end_panel, one of its panels. */
void pm_script_layer(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pm_script_end_panel(PmScript *script);

/* "lc rgb ..." for the nth thing, from a palette that colour-blind readers can tell apart. */
const char *pm_colour(size_t index);

enum {
    PM_BLUE,
    PM_ORANGE,
    PM_GREEN,
    PM_RED,
    PM_SKY_BLUE,
};

#define PM_INK "lc rgb '#303030'"
#define PM_GREY "lc rgb '#808080'"
#define PM_LIGHT_GREY "lc rgb '#c8c8c8'"

/* A gnuplot point type for the nth thing. */
int pm_symbol(size_t index);
