#include "loaders/tables/tidy.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/tables/reshape.h"

#define RUN_WORDS "run|try|repeat|rep|repetition|trial|epoch|iteration"

static void clean_cells(PmGrid *grid)
{
    for (size_t i = 0, width = grid->columns->len; i < width; i++) {
        PmGridColumn *column = pm_grid_column(grid, i), *spreads = NULL;
        g_autofree char *name = pm_cell_bare(column->name, NULL);
        column->name = pm_intern(name + (i == 0 && *name == '#' && g_ascii_isalpha(name[1])));
        for (size_t row = 0; row < grid->rows->len; row++) {
            const char *cell = pm_grid_cell(column, row);
            if (!cell[strspn(cell, "0123456789.")] || (g_ascii_isalpha(*cell) && !strchr(cell, '=')))
                continue;
            g_autofree char *spread = NULL;
            g_autofree char *bare = pm_cell_bare(pm_cell_unguard(cell), &spread);
            pm_grid_change(column, row, bare);
            if (spread && !spreads && width < PM_MOST_KEYS)
                spreads = pm_grid_add_column(grid, pm_phrase(PM_SPREAD_OF "%s", column->name));
            if (spread && spreads)
                pm_grid_change(spreads, row, spread);
        }
    }
}

/* The two numbers on either side of the joint, or NULL. */
static GStrv split_pair(const char *cell, const char *joint)
{
    g_auto(GStrv) sides = g_strsplit(cell, joint, 3);
    bool is_pair = g_strv_length(sides) == 2 && pm_cell_is_amount(g_strstrip(sides[0])) &&
                   pm_cell_is_amount(g_strstrip(sides[1]));
    return is_pair ? g_steal_pointer(&sides) : NULL;
}

/* "4 x 2" under "MPI x OpenMP", and "44 / 1.8" under "Time / Speedup", are two columns. */
static void split_column(PmGrid *grid, PmGridColumn *column, const char *in_name, const char *in_cell)
{
    g_auto(GStrv) names = g_strsplit(column->name, in_name, 3);
    if (g_strv_length(names) != 2 || !grid->rows->len || grid->columns->len >= PM_MOST_KEYS)
        return;
    for (size_t row = 0; row < grid->rows->len; row++) {
        g_auto(GStrv) sides = split_pair(pm_grid_cell(column, row), in_cell);
        if (!sides)
            return;
    }
    PmKeyKind first = pm_key_kind(g_strstrip(names[0]));
    if (first > PM_KEY_GPUS && !pm_names_a_measure(names[0]))
        return;
    bool is_share = first == PM_KEY_NODES && *in_cell != '/' && pm_key_kind(names[1]) <= PM_KEY_GPUS;
    PmGridColumn *second =
        pm_grid_add_column(grid, pm_phrase(is_share ? "%s per node" : "%s", g_strstrip(names[1])));
    second->mark = column->mark;
    column->name = pm_intern(names[0]);
    for (size_t row = 0; row < grid->rows->len; row++) {
        g_auto(GStrv) sides = split_pair(pm_grid_cell(column, row), in_cell);
        pm_grid_change(column, row, sides[0]);
        pm_grid_change(second, row, sides[1]);
    }
}

/* "120 ns/day" in every cell makes the column one of ns/day. */
static void move_rate_to_name(PmGridColumn *column)
{
    const char *unit = NULL;
    for (size_t row = 0; row < column->cells->len; row++) {
        const char *cell = pm_grid_cell(column, row), *own = pm_cell_other_unit(cell);
        if (own ? unit && strcmp(own, unit) != 0 : g_ascii_isdigit(*cell))
            return;
        unit = own ? own : unit;
    }
    if (!unit || !pm_measures_speed(pm_measure_of(unit).quantity))
        return;
    column->name = strstr(column->name, unit) ? column->name : pm_phrase("%s (%s)", column->name, unit);
    for (size_t row = 0; row < column->cells->len; row++) {
        const char *cell = pm_grid_cell(column, row), *own = pm_cell_other_unit(cell);
        g_autofree char *number = own ? g_strchomp(g_strndup(cell, (size_t)(own - cell))) : NULL;
        if (own)
            pm_grid_change(column, row, number);
    }
}

static char *folded_spelling(const char *label)
{
    g_autofree char *normal = g_utf8_normalize(label, -1, G_NORMALIZE_ALL);
    char *folded = normal ? g_utf8_casefold(normal, -1) : g_strdup(label);
    if (g_str_has_suffix(folded, "."))
        folded[strlen(folded) - 1] = '\0';
    return folded;
}

/* One "CG" or "cg." among several "cg" is a slip, and no series of its own. */
static void mend_spellings(const PmGrid *grid, PmGridColumn *column)
{
    enum {
        MOST_LABELS = 100
    };
    g_autoptr(GHashTable) rows_with = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) usual = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *cell = pm_grid_cell(column, row);
        size_t rows = GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, cell)) + 1;
        g_hash_table_insert(rows_with, (void *)cell, GSIZE_TO_POINTER(rows));
        if (g_hash_table_size(rows_with) > MOST_LABELS)
            return;
        if (rows == 2 && strlen(cell) > 1 && !g_ascii_isdigit(*cell))
            g_hash_table_insert(usual, folded_spelling(cell), (void *)cell);
    }
    for (size_t row = 0; g_hash_table_size(usual) && row < grid->rows->len; row++) {
        const char *cell = pm_grid_cell(column, row);
        g_autofree char *folded =
            GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, cell)) == 1 ? folded_spelling(cell) : NULL;
        const char *meant = folded ? g_hash_table_lookup(usual, folded) : NULL;
        if (!meant)
            continue;
        pm_note("%s:%zu: '%.40s' is taken for '%.40s'", grid->path, pm_grid_row(grid, row)->line,
                pm_shown_value(column->name, cell), pm_shown_value(column->name, meant));
        pm_grid_change(column, row, meant);
    }
}

/* A column's own cells prove its mark, or else those of the others do. */
static void settle_marks(const PmGrid *grid, char given_mark)
{
    char of_grid = PM_MARK_NO_COMMA_SEEN;
    for (size_t i = 0; !grid->has_marks && i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        for (size_t row = 0; row < grid->rows->len && column->mark == PM_MARK_NO_COMMA_SEEN; row++) {
            char proven = pm_cell_decimal_mark(pm_grid_cell(column, row));
            column->mark = (char)(proven ? proven : column->mark);
        }
        if (column->mark != PM_MARK_NO_COMMA_SEEN)
            of_grid = (char)(of_grid == PM_MARK_NO_COMMA_SEEN || of_grid == column->mark ? column->mark
                                                                                         : PM_MARK_UNKNOWN);
    }
    for (size_t i = 0; i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        if (given_mark || (!grid->has_marks && column->mark == PM_MARK_NO_COMMA_SEEN))
            column->mark = (char)(given_mark ? given_mark : of_grid);
    }
}

/* A whole number, or 0. */
static double whole_number(const char *cell)
{
    double number;
    return pm_cell_count(cell, '.', &number) == PM_CELL_NUMBER && number == floor(number) ? number : 0;
}

static bool rises_along_row(const PmGrid *grid, size_t row, size_t first, double most_factor)
{
    for (size_t i = first; i < grid->columns->len; i++) {
        double number = whole_number(pm_grid_cell(pm_grid_column(grid, i), row));
        double before = i > first ? whole_number(pm_grid_cell(pm_grid_column(grid, i - 1), row)) : number / 2;
        if (!(number > before) || number > most_factor * before)
            return false;
    }
    return true;
}

/* A header such as "threads,1,2,4" or "1,2,4,8" has passed for a row of numbers. */
static void find_header_of_numbers(PmGrid *grid)
{
    if (grid->has_header || grid->rows->len < 2 || grid->columns->len < 3)
        return;
    size_t labels = 0;
    while (labels < grid->columns->len && !pm_cell_is_numeric(pm_grid_cell(pm_grid_column(grid, labels), 0)))
        labels++;
    bool says_so = labels && pm_names_count_in(pm_grid_cell(pm_grid_column(grid, labels - 1), 0));
    if (grid->columns->len < labels + (says_so ? 2 : 3) ||
        !rises_along_row(grid, 0, labels, says_so ? INFINITY : 4) ||
        (!says_so && rises_along_row(grid, 1, labels, INFINITY)))
        return;
    for (size_t i = 0; i < grid->columns->len; i++)
        pm_grid_column(grid, i)->name = pm_grid_cell(pm_grid_column(grid, i), 0);
    g_autofree bool *keep = g_new(bool, grid->rows->len);
    for (size_t row = 0; row < grid->rows->len; row++)
        keep[row] = row > 0;
    grid->has_header = true;
    pm_grid_keep_rows(grid, keep);
}

static bool is_empty(const PmGridColumn *column)
{
    for (size_t row = 0; row < column->cells->len; row++)
        if (*pm_grid_cell(column, row))
            return false;
    return true;
}

static bool has_count_column(const PmGrid *grid)
{
    for (size_t i = 0; i < grid->columns->len; i++)
        if (pm_names_count_in(pm_grid_column(grid, i)->name))
            return true;
    return !grid->has_header;
}

/* Its numbers go up by one. Beside a column of counts they may have gaps, as after a filter. */
static bool numbers_rows(const PmGrid *grid, const PmGridColumn *column)
{
    bool has_counts = has_count_column(grid);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *cell = pm_grid_cell(column, row);
        double step =
            row ? whole_number(cell) - whole_number(pm_grid_cell(column, row - 1)) : whole_number(cell);
        bool is_new = g_hash_table_add(met, (void *)cell), starts = whole_number(cell) <= 1;
        if (*cell && (!g_ascii_isdigit(*cell) || !(starts || step == 1 || (has_counts && is_new))))
            return false;
    }
    return grid->rows->len > 0;
}

/* A column without a name is known by its position. pandas and R number the rows in a first one. */
static void name_columns(PmGrid *grid)
{
    for (size_t i = grid->columns->len; i-- > 0;) {
        PmGridColumn *column = pm_grid_column(grid, i);
        bool is_index = grid->has_header && i == 0 && strlen(column->name) <= 1 && numbers_rows(grid, column);
        if (!*column->name && is_empty(column))
            pm_grid_remove_column(grid, column);
        else if (!*column->name || strcmp(column->name, "#") == 0)
            column->name = is_index ? pm_intern("index") : pm_phrase("%zu", i + 1);
    }
}

typedef struct {
    size_t filled, numbers;
    const char *summary_label; /* such as "Total"; may be NULL */
} RowContent;

static RowContent content_of(const PmGrid *grid, size_t row)
{
    RowContent content = {0};
    for (size_t i = 0; i < grid->columns->len; i++) {
        const char *cell = pm_grid_cell(pm_grid_column(grid, i), row);
        content.filled += *cell != '\0';
        content.numbers +=
            content.numbers < 2 && (pm_cell_is_numeric(cell) || (*cell && pm_cell_is_not_finite(cell)));
        content.summary_label =
            !content.summary_label && pm_is_summary_label(cell) ? cell : content.summary_label;
    }
    return content;
}

/* For each label such as "sum", how many rows have it. Only a lone one, or one in place of a number, sums up
 * others; the rest may name a kernel or a phase. */
static GHashTable *count_summary_labels(const PmGrid *grid, const RowContent *contents)
{
    GHashTable *rows_with = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < grid->rows->len; row++) {
        void *label = (void *)contents[row].summary_label;
        g_hash_table_insert(rows_with, label,
                            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, label)) + 1));
    }
    return rows_with;
}

static bool is_lone_label(const PmGrid *grid, size_t row, RowContent content)
{
    return content.filled == 1 && *pm_grid_cell(pm_grid_column(grid, 0), row) && !content.numbers &&
           !content.summary_label;
}

/* In a table without counts, a lone label is mostly a run whose time is missing, which a gate must not miss.
 * They are titles only if the first row is one, all differ, and their sections list the same things. */
static bool has_sections(const PmGrid *grid, const RowContent *contents)
{
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal),
                          title_of = g_hash_table_new(g_str_hash, g_str_equal);
    const char *title = NULL;
    bool shares_label = false;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *label = pm_grid_cell(pm_grid_column(grid, 0), row),
                   *before = g_hash_table_lookup(title_of, label);
        if (!contents[row].filled || *label == '#')
            continue;
        if (!is_lone_label(grid, row, contents[row])) {
            if (!title || g_hash_table_contains(titles, label))
                return false;
            shares_label |= before && before != title;
            g_hash_table_insert(title_of, (void *)label, (void *)title);
        } else if (before || !g_hash_table_add(titles, (void *)(title = label))) {
            return false;
        }
    }
    return shares_label;
}

static void drop_other_rows(PmGrid *grid, PmSkips *skips)
{
    g_autofree RowContent *contents = g_new(RowContent, grid->rows->len + 1);
    g_autofree bool *keep = g_new(bool, grid->rows->len + 1);
    for (size_t row = 0; row < grid->rows->len; row++)
        contents[row] = content_of(grid, row);
    g_autoptr(GHashTable) rows_with = count_summary_labels(grid, contents);
    const PmGridColumn *leading = pm_grid_column(grid, 0), *run = pm_grid_find(grid, RUN_WORDS);
    const char *section = NULL, *replaced = NULL;
    bool may_have_titles = has_count_column(grid) || has_sections(grid, contents);
    for (size_t row = 0; row < grid->rows->len; row++) {
        RowContent content = contents[row];
        const char *first = pm_grid_cell(leading, row);
        bool is_error = g_str_has_suffix(first, "!") || strcmp(first, "#N/A") == 0;
        bool is_lone = g_hash_table_contains(rows_with, NULL) &&
                       GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, content.summary_label)) == 1;
        PmSkipReason reason = PM_SKIP_REASONS;
        if (*first == '#' && !is_error && !(run == leading && g_ascii_isdigit(first[1])))
            reason = PM_SKIP_COMMENTED;
        else if (content.summary_label && (is_lone || pm_is_summary_label(pm_grid_cell(run, row))))
            reason = PM_SKIP_SUMMARY;
        else if (may_have_titles && is_lone_label(grid, row, content))
            reason = PM_SKIP_TITLE;
        if (reason == PM_SKIP_TITLE) {
            section = first;
            replaced = pm_grid_row(grid, row)->section;
        }
        if (section && pm_grid_row(grid, row)->section == replaced)
            pm_grid_row(grid, row)->section = section;
        keep[row] = reason == PM_SKIP_REASONS && content.filled;
        if (reason != PM_SKIP_REASONS)
            pm_skips_add(skips, reason, pm_grid_row(grid, row)->line, NULL);
    }
    pm_grid_keep_rows(grid, keep);
}

/* A merged cell is saved in its first row alone. Such columns lead the table. A number that is missing now
 * and then was not merged. */
static void fill_merged_cells(const PmGrid *grid)
{
    size_t rows = grid->rows->len;
    g_autofree bool *led = g_new0(bool, rows + 1); /* a cell to the left is filled */
    for (size_t i = 0; rows && i + 2 < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        size_t gaps = 0;
        for (size_t row = 0; row < rows; row++)
            gaps += !*pm_grid_cell(column, row) && !led[row];
        if (!gaps || !*pm_grid_cell(column, 0) ||
            (pm_cell_is_numeric(pm_grid_cell(column, 0)) && 3 * gaps < rows))
            return;
        for (size_t row = 0; row < rows; row++) {
            led[row] |= *pm_grid_cell(column, row) != '\0';
            if (!led[row] && !content_of(grid, row).summary_label)
                column->cells->pdata[row] = column->cells->pdata[row - 1];
        }
    }
}

void pm_grid_tidy(PmGrid *grid, char given_mark, PmSkips *skips)
{
    static const char *const joints[][2] = {
        {" x ", "x"}, {"\xc3\x97", "\xc3\x97"}, {"\xc3\x97", "x"}, {"/", "/"}};
    for (size_t i = 0, width = grid->columns->len; i < width; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(joints); k++)
            split_column(grid, pm_grid_column(grid, i), joints[k][0], joints[k][1]);
    clean_cells(grid);
    for (size_t i = 0; i < grid->columns->len; i++) {
        move_rate_to_name(pm_grid_column(grid, i));
        mend_spellings(grid, pm_grid_column(grid, i));
    }
    settle_marks(grid, given_mark);
    find_header_of_numbers(grid);
    name_columns(grid);
    if (!grid->columns->len || grid->of_records)
        return;
    drop_other_rows(grid, skips);
    fill_merged_cells(grid);
}
