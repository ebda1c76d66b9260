/* A gnuplot script under construction. It carries its data inline, as numbers only; users' text reaches it
 * through pm_script_quote alone. */
#pragma once

#include "core/table.h"

/* Colours in the palette; more things than that are told apart by their symbols. */
#define PM_COLOURS 10

/* Columns for an event's name in a legend or on an axis. */
#define PM_NAME_WIDTH 30

typedef struct {
    GString *text;
    int width, height; /* in pixels */
    bool for_terminal; /* it will be drawn in characters, without colour */
    size_t lines;      /* its height there */
    size_t layers;
    GStringChunk *quoted;
} PmScript;

PmScript *pm_script_new(bool for_terminal);
void pm_script_free(PmScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmScript, pm_script_free)

void pm_script_line(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A string literal in which nothing is run or expanded. The script owns it. */
const char *pm_script_quote(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

void pm_script_labels(PmScript *script, const char *x, const char *y);

/* Replaces the tics of an axis ("x", "y") by labels at these positions; NULL means 0, 1, 2... */
void pm_script_tics(PmScript *script, const char *axis, const char *const *labels, const double *positions,
                    size_t count);

/* The y axis as `count` labelled rows from the top down. In a terminal, each takes `lines_each` lines. */
void pm_script_rows(PmScript *script, const char *const *labels, size_t count, size_t lines_each);

/* A data block is $name followed by its number. */
void pm_script_begin_data(PmScript *script, const char *name, size_t number);
void pm_script_numbers(PmScript *script, const double *numbers, size_t count);
void pm_script_end_data(PmScript *script);

#define pm_script_row(script, ...) \
    pm_script_numbers(script, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* Adds to the plot command, which is the script's last. */
void pm_script_layer(PmScript *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "lc rgb ..." for the nth thing, from a palette that colour-blind readers can tell apart. */
const char *pm_colour(size_t index);
#define PM_GREY "lc rgb '#808080'"

/* A gnuplot point type for the nth thing. */
int pm_symbol(size_t index);

/* Short names for a column of events, one for each row, or for the columns from `first` on. */
GStrv pm_short_events(const PmTable *table, const char *column);
GStrv pm_short_columns(const PmTable *table, size_t first);
