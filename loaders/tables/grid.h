/* A grid is a table of text cells as a source found it: in delimited text, a document, a sheet or a list of
 * records. A source knows nothing of scaling; tables.h turns its grids into runs. */
#pragma once

#include "core/base/error.h"
#include "loaders/parse/cell_number.h"

/* The key of a run's status, for a source that knows of a failure. Its value then starts with "failed". */
#define PM_RUN_STATUS "run status"

/* The names of a column whose meaning other columns tell. */
#define PM_VALUE_WORDS "value|val|result|measurement|perf_value|score"

/* What a source knows of a column for certain, as a harness does. The user's options come first. */
typedef enum {
    PM_HINT_NONE,
    PM_HINT_COUNT,
    PM_HINT_MEASURE,
    PM_HINT_PHASE,
} PmColumnHint;

/* All text is interned, and "" where there is none. */
typedef struct {
    const char *name;
    GPtrArray *cells; /* by row */
    char mark;        /* the decimal mark, as for pm_cell_number */
    PmColumnHint hint;
    double seconds_a_unit; /* for times whose name does not give their unit; otherwise 0 */
} PmGridColumn;

typedef struct {
    size_t line;         /* or the row of a sheet, or the number of a record */
    const char *section; /* the title or comment above it, where such lines divide the table; may be NULL */
} PmGridRow;

typedef struct {
    const char *path;
    const char *title;   /* its caption, the heading above it, or the name of its sheet; may be NULL */
    const char *remarks; /* the text around it, which may state a unit; may be NULL */
    size_t line;         /* of its header, or else of its first row */
    bool has_header;
    bool of_records;  /* a program wrote each row, so none is a title or a summary, and no cell is merged */
    bool is_in_shape; /* a row is a run, and the source has taken any counts from labels and paths */
    bool has_marks;   /* the source has set each column's `mark` */
    GPtrArray *columns;
    GArray *rows;
    GHashTable *by_name; /* for pm_grid_put */
    bool is_too_large;
} PmGrid;

/* `path` must outlive it. It has a header until the source says otherwise. */
PmGrid *pm_grid_new(const char *path, const char *title, size_t line);
void pm_grid_free(PmGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmGrid, pm_grid_free)

/* The same for the records of a program, whose numbers have a decimal point. */
PmGrid *pm_grid_of_records(const char *path, const char *title);

/* Its cells are empty so far. */
PmGridColumn *pm_grid_add_column(PmGrid *grid, const char *name);

/* False, now and from then on, if so many more would pass the limits. */
bool pm_grid_has_room(PmGrid *grid, size_t more_rows, size_t more_columns);

/* A row of empty cells. Fails once the grid is over the limits. */
bool pm_grid_add_row(PmGrid *grid, size_t line, const char *section, GError **error);

/* Both set a cell of the last row, and add any columns that are missing. Text that is not UTF-8 is kept. */
void pm_grid_set(PmGrid *grid, size_t column, const char *text);
PmGridColumn *pm_grid_put(PmGrid *grid, const char *name, const char *text);

/* `keep` has a flag for each row. */
void pm_grid_keep_rows(PmGrid *grid, const bool *keep);
void pm_grid_remove_column(PmGrid *grid, const PmGridColumn *column);

/* The first column that is one of `names` ("a|b") in any letter case, or NULL. */
PmGridColumn *pm_grid_find(const PmGrid *grid, const char *names);

static inline PmGridColumn *pm_grid_column(const PmGrid *grid, size_t column)
{
    return grid->columns->pdata[column];
}

static inline PmGridRow *pm_grid_row(const PmGrid *grid, size_t row)
{
    return &g_array_index(grid->rows, PmGridRow, row);
}

/* "" for a NULL column. */
static inline const char *pm_grid_cell(const PmGridColumn *column, size_t row)
{
    return column ? column->cells->pdata[row] : "";
}

void pm_grid_change(PmGridColumn *column, size_t row, const char *text);
