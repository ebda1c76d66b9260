/* The result of an analysis: named columns of text or numbers, filled a cell at a time, row by row. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PM_NUMBER,
    PM_TEXT,
    PM_EVENT, /* text that terminals and plots shorten */
    PM_PROSE, /* text that terminals wrap */
} PmColumnType;

typedef struct {
    const char *name;
    PmColumnType type;
    bool named_after_event;
    bool named_by_user; /* after a series or a key */
    bool is_spare;      /* it adds nothing here, so a terminal leaves it out */
    const char *unit;   /* interned; NULL if it has none, and "" if its rows differ in that */

    /* For paths in a tree, which may be too long to hold: the column with each row's parent, counted from 1.
     * A cell is given only its last frame, and is read as the whole path. */
    const char *parents;
} PmColumn;

/* Undefined is NAN or NULL, and is written as an empty cell. */
typedef union {
    double number;
    const char *text;
} PmTableCell;

/* How --wide turns a long table: a row for each `keys`, and a column of `value` for each `across`. */
typedef struct {
    const char *keys; /* joined by ','; NULL in a table that is turned already */
    const char *across, *value;
} PmPivot;

/* A comment opens each table that is saved as Markdown or LaTeX. */
#define PM_DOCUMENT_MARK "Written by perfmine"

typedef struct PmTable PmTable;
struct PmTable {
    const char *name;
    GArray *columns;
    PmTableCell *cells;
    size_t n_cells, capacity;
    GStringChunk *texts;
    PmPivot pivot;
    const char *summary; /* sentences that a person reads before the rows; may be NULL, and is not owned */

    const char *value_label, *count_label, *series_label; /* for its plot; not owned */
    bool of_ratios;     /* its events come by falling cost, and their values must not be stacked */
    PmTable *plot_data; /* what its plot draws besides its own rows; owned */
};

PmTable *pm_table_new(const char *name);
void pm_table_free(PmTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTable, pm_table_free)

/* An array that owns its tables. */
GPtrArray *pm_tables_new(void);

/* Adds columns of one type, named in a list such as "cores,runs,time". */
void pm_table_columns(PmTable *table, PmColumnType type, const char *names);
void pm_table_add_column(PmTable *table, PmColumn column);

/* For those of the columns "a,b" that it has. It may be called again for further rows. */
void pm_table_set_unit(PmTable *table, const char *columns, const char *unit);

void pm_table_text(PmTable *table, const char *text);
void pm_table_numbers(PmTable *table, const double *numbers, size_t count);

/* Appends the given numbers: pm_table_put(table, cores, time). */
#define pm_table_put(table, ...) \
    pm_table_numbers(table, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static inline size_t pm_table_width(const PmTable *table)
{
    return table->columns->len;
}

static inline size_t pm_table_height(const PmTable *table)
{
    return table->n_cells / table->columns->len;
}

static inline const PmColumn *pm_table_column(const PmTable *table, size_t column)
{
    return &g_array_index(table->columns, PmColumn, column);
}

/* Valid until this thread reads another path. */
const char *pm_table_path(const PmTable *table, size_t row, size_t column);

static inline PmTableCell pm_table_cell(const PmTable *table, size_t row, size_t column)
{
    if (pm_table_column(table, column)->parents)
        return (PmTableCell){.text = pm_table_path(table, row, column)};
    return table->cells[row * table->columns->len + column];
}

bool pm_table_has(const PmTable *table, const char *column);

/* The column must exist. */
size_t pm_table_find(const PmTable *table, const char *column);
double pm_table_number_at(const PmTable *table, size_t row, const char *column);

/* "" for an undefined cell. */
const char *pm_table_text_at(const PmTable *table, size_t row, const char *column);

/* Short, printable and distinct names for a column of events, one for each row. */
GStrv pm_short_cells(const PmTable *table, const char *column, size_t width);

/* The same for the names of all columns. */
GStrv pm_short_headers(const PmTable *table, size_t width);

/* A new table with the given columns, which the array lists as size_t, and with `name_width` other than 0,
 * short names of events. */
PmTable *pm_table_project(const PmTable *table, const GArray *columns, size_t name_width);

/* Both tables have the same columns. */
void pm_table_copy_row(PmTable *to, const PmTable *from, size_t row);

/* Orders the rows by a column, falling, and keeps `most` of them. Ties keep their order, and empty cells come
 * last. */
void pm_table_keep_largest(PmTable *table, const char *column, size_t most);

/* A new table with the same columns and some of the rows. */
PmTable *pm_table_slice(const PmTable *table, const char *name, size_t first, size_t count);

/* A new table, turned as `pivot` says. Rows and columns come in the order they are first met, except
 * that a last key that is a number ascends. */
PmTable *pm_table_pivot(const PmTable *table, PmPivot pivot);
