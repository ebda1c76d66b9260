#include "loaders/formats/tables/block_tables.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/parse/csv_dialect.h"
#include "loaders/tables/reshape.h"
#include "loaders/tables/tables.h"

#define PLACEHOLDERS "n/a|na|nan|oom|dnf|tbd|todo|failed|fail|timeout|crash|crashed|error|none|null"

enum {
    MOST_HEADER_ROWS = 5,
    FARTHEST_HEADER = 30, /* in rows above the numbers, unless markup shows it */
    ROWS_TO_SAMPLE = 2000,
};

static const char *cell_at(PmArea area, size_t row, size_t column)
{
    return pm_block_cell(area.block, row, column);
}

PmRowContent pm_area_content(PmArea area, size_t row)
{
    PmRowContent content = {.first = area.right};
    for (size_t i = area.left; row < area.bottom && i < area.right; i++) {
        const char *cell = cell_at(area, row, i);
        if (!*cell)
            continue;
        content.first = MIN(content.first, i);
        content.filled++;
        content.numbers += content.numbers < 3 && (pm_cell_is_amount(cell) || pm_cell_is_not_finite(cell));
    }
    return content;
}

static size_t next_filled(PmArea area, size_t row)
{
    while (row < area.bottom && !pm_area_content(area, row).filled)
        row++;
    return row;
}

/* Three or more whole numbers close the row, and rise as counts do. */
static bool ends_in_counts(PmArea area, size_t row, double most_factor)
{
    size_t met = 0;
    double before = 0, count, first = 0;
    for (size_t i = area.left; row < area.bottom && i < area.right; i++) {
        const char *cell = cell_at(area, row, i);
        if (!*cell || (!met && !pm_cell_is_amount(cell)))
            continue;
        if (pm_cell_count(cell, '.', &count) != PM_CELL_NUMBER || count != floor(count) || count < 1)
            return false;
        /* They start anew for each group of columns. */
        if (met && !(met > 1 && count == first) && (count <= before || count > most_factor * before))
            return false;
        first = met++ ? first : count;
        before = count;
    }
    return met >= 3;
}

/* As "Threads,1,2,4" and "size,1 GPU,2 GPUs" are. */
static bool is_header_of_numbers(PmArea area, size_t row)
{
    size_t below = next_filled(area, row + 1), with_noun = 0;
    PmRowContent content = pm_area_content(area, row);
    if (below == area.bottom || content.filled < 2)
        return false;
    for (size_t i = content.first; i < area.right && i < content.first + 100; i++) {
        const char *cell = cell_at(area, row, i);
        double number;
        if (*cell && !pm_cell_is_amount(cell) && pm_names_count_in(cell) && !pm_count_name_is_singular(cell))
            return content.numbers >= 2 || pm_cell_is_amount(cell_at(area, below, i));
        with_noun += pm_cell_is_amount(cell) && pm_cell_number(cell, '.', &number) == PM_CELL_TEXT &&
                     pm_cell_number(cell_at(area, below, i), '.', &number) != PM_CELL_TEXT;
    }
    return with_noun >= 2 || (ends_in_counts(area, row, 4) && !ends_in_counts(area, below, INFINITY));
}

static bool is_plain_number(const char *cell)
{
    double number;
    return pm_cell_number(cell, '.', &number) != PM_CELL_TEXT;
}

/* One cell that is no lone number: a title, or the name of the rows below. */
static bool is_lone_text(PmArea area, size_t row)
{
    PmRowContent content = pm_area_content(area, row);
    return content.filled == 1 && (!is_plain_number(cell_at(area, row, content.first)) ||
                                   cell_at(area, row, content.first + 1) == pm_spanned);
}

/* Such a row may stand even between those of a header. */
static bool is_note(PmArea area, size_t row)
{
    return is_lone_text(area, row) && *cell_at(area, row, area.left);
}

static bool starts_data(PmArea area, size_t row)
{
    PmRowContent content = pm_area_content(area, row);
    if (content.numbers == 1 && content.filled >= 2)
        return pm_area_content(area, row + 1).numbers > 0 && !is_header_of_numbers(area, row + 1);
    return content.numbers >= 2;
}

/* The cell that names the numbers to its right, as in "cores,1,2,4", or NULL. */
static const char *count_in_corner(PmArea area, size_t row)
{
    PmRowContent content = pm_area_content(area, row);
    const char *corner = cell_at(area, row, content.first);
    return content.numbers >= 2 && pm_key_counts_workers(pm_key_kind(corner)) && !pm_cell_is_amount(corner)
               ? corner
               : NULL;
}

/* Under the names of its columns, a data frame has a row that names only the labels of its rows. */
static bool names_labels_only(PmArea area, size_t row)
{
    PmRowContent content = pm_area_content(area, row);
    for (size_t i = area.left; i < area.left + content.filled; i++)
        if (!*cell_at(area, row, i) || strchr("([", *cell_at(area, row, i)))
            return false;
    return content.filled && area.left + content.filled < area.right;
}

/* One row of a header, as it is read from left to right. */
typedef struct {
    const char *held;   /* the cell that covers the current column */
    const char *corner; /* what its numbers count; may be NULL */
    bool names_labels;
    bool is_note;
    bool heads_variants; /* as "Time" does above "gcc" and, though it is not merged, "icc" */
} HeaderRow;

static void move_right(HeaderRow *row, const char *cell, const char *lowest, bool spreads)
{
    bool is_variant = *lowest && !strchr("([", *lowest) && pm_seconds_in_unit(lowest) == 0 &&
                      pm_measure_of(lowest).quantity == PM_QUANTITY_UNKNOWN && !pm_names_count_in(lowest);
    row->heads_variants = is_variant && (*cell ? pm_names_a_measure(cell) : row->heads_variants);
    if (cell != pm_spanned && (*cell || !*lowest || !(spreads || row->heads_variants)))
        row->held = cell;
}

static void add_to_name(GString *name, HeaderRow row)
{
    const char *cell = row.held;
    if (!*cell || row.is_note || cell == row.corner || (name->len && strcmp(cell, "-") == 0))
        return;
    if (row.names_labels && pm_key_kind(cell) != PM_KEY_OTHER)
        g_string_truncate(name, 0);
    if (row.corner && is_plain_number(cell))
        cell = pm_phrase("%s=%s", row.corner, cell);
    bool needs_brackets = name->len && pm_seconds_in_unit(cell) != 0 && strcmp(cell, "min") != 0;
    g_string_append_printf(name, needs_brackets ? "%s(%s)" : "%s%s", name->len ? " " : "", cell);
}

/* The names that these rows give together. A cell that spans columns is a part of each one's name. So is one
 * in an upper row that has only empty cells to its right, if `spreads`. */
static GPtrArray *join_names(PmArea area, size_t top, size_t bottom, bool spreads)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    HeaderRow rows[MOST_HEADER_ROWS + 1];
    size_t count = MIN(bottom - top, G_N_ELEMENTS(rows));
    for (size_t k = 0; k < count; k++)
        rows[k] = (HeaderRow){"", count > 1 ? count_in_corner(area, top + k) : NULL,
                              k && k + 1 == count && names_labels_only(area, top + k),
                              k && k + 1 < count && is_note(area, top + k), false};
    for (size_t i = area.left; i < area.right; i++) {
        GString *name = g_string_new(NULL);
        for (size_t k = 0; k < count; k++) {
            const char *cell = cell_at(area, top + k, i);
            move_right(&rows[k], cell, k + 1 < count ? cell_at(area, bottom - 1, i) : "", spreads);
            if (!k || rows[k].held != rows[k - 1].held)
                add_to_name(name, rows[k]);
        }
        g_ptr_array_add(names, g_string_free(name, false));
    }
    return names;
}

static bool are_units(PmArea area, size_t row)
{
    bool any = false;
    for (size_t i = area.left; i < area.right; i++) {
        const char *cell = cell_at(area, row, i);
        bool is_unit = (*cell && strchr("([", *cell)) ||
                       (pm_seconds_in_bracketed_unit(cell) != 0 && strcmp(cell, "min") != 0);
        if (!is_unit && strlen(cell) > strlen("count") && !strchr(cell, '/'))
            return false;
        any |= is_unit;
    }
    return any;
}

/* Some are the same, or are only numbers, and so leave open what their columns are. */
static bool need_groups(const GPtrArray *names)
{
    g_autoptr(GHashTable) met = g_hash_table_new(g_str_hash, g_str_equal);
    size_t numbers = 0, twins = 0;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool is_twin = *name && !g_hash_table_add(met, (void *)name);
        if (is_twin && pm_names_a_measure(name))
            return true;
        twins += is_twin;
        numbers += is_plain_number(name);
    }
    return numbers >= 2 || 4 * twins > g_hash_table_size(met);
}

typedef struct {
    size_t top, bottom;
} Header;

static GPtrArray *names_of(PmArea area, Header header)
{
    g_autoptr(GPtrArray) lowest = join_names(area, MAX(header.bottom, 1) - 1, header.bottom, false);
    return join_names(area, header.top, header.bottom, need_groups(lowest));
}

/* The row above or below adds what the header lacks. */
static bool completes(PmArea area, Header header, size_t row, size_t data)
{
    g_autoptr(GPtrArray) names = names_of(area, header);
    PmRowContent content = pm_area_content(area, row);
    if (!content.filled || header.bottom - header.top >= MOST_HEADER_ROWS)
        return false;
    bool is_above = row < header.top, names_the_unnamed = false, names_a_group = false;
    for (size_t i = area.left; i < area.right; i++) {
        const char *cell = cell_at(area, row, i), *name = names->pdata[i - area.left];
        names_the_unnamed |= *cell && !*name && *cell_at(area, data, i) &&
                             (pm_cell_is_amount(cell_at(area, data, i)) || (!is_above && content.filled > 1));
        names_a_group |= is_above && *cell &&
                         (cell_at(area, row, i + 1) == pm_spanned || cell_at(area, row, i + 1) == cell) &&
                         (pm_names_a_measure(cell) || pm_names_count_in(cell));
    }
    if (content.filled == 1 && content.first == area.left)
        return !is_above && cell_at(area, row, area.left + 1) != pm_spanned &&
               (names_the_unnamed || (pm_key_counts_workers(pm_key_kind(cell_at(area, row, area.left))) &&
                                      !strpbrk(cell_at(area, row, area.left), G_CSET_DIGITS)));
    if (content.filled == 1 && is_above && !names_the_unnamed) {
        const char *cell = cell_at(area, row, content.first);
        return names_a_group || (need_groups(names) && pm_names_count_in(cell));
    }
    return names_the_unnamed || names_a_group || need_groups(names) ||
           are_units(area, is_above ? header.top : row);
}

static bool is_evident(PmArea area, size_t row)
{
    g_autoptr(GPtrArray) names = join_names(area, row, row + 1, false);
    return pm_names_have_count_and_measure(names);
}

/* Among the rows between `top` and `data`. An empty header lies at `data`. */
static Header find_header(PmArea area, size_t top, size_t data)
{
    Header header = {data, data};
    size_t marked = top == 0 ? MIN(area.block->header_rows, data) : 0;
    for (size_t row = top; row < data; row++) {
        if ((row >= MIN(marked, MOST_HEADER_ROWS) && row + FARTHEST_HEADER < data) ||
            pm_area_content(area, row).filled < 2)
            continue;
        if (header.top == data || (row >= marked && header.top >= marked &&
                                   (is_evident(area, row) || !is_evident(area, header.top))))
            header = (Header){row, MAX(row + 1, MIN(marked, row + MOST_HEADER_ROWS))};
    }
    /* Markup says that all are the header, but one that starts at the margin is a title. */
    while (header.top > top && header.top < marked && pm_area_content(area, header.top - 1).first > area.left)
        header.top--;
    while (header.top < data && header.top > top && !pm_block_row(area.block, header.top)->follows_gap &&
           completes(area, header, header.top - 1, data))
        header.top--;
    for (size_t row = header.bottom; row < data && row <= header.top + MOST_HEADER_ROWS; row++)
        if (completes(area, header, row, data))
            header.bottom = row + 1;
        else if (!is_note(area, row))
            break;
    return header;
}

/* Words above numbers, and no run that failed. */
static bool is_header_of_words(PmArea area, size_t row)
{
    PmRowContent content = pm_area_content(area, row);
    if (content.numbers || content.filled < 2)
        return false;
    size_t data = row + 1, above_numbers = 0;
    while (data < area.bottom && data <= row + MOST_HEADER_ROWS && !pm_area_content(area, data).numbers)
        data++;
    for (size_t i = area.left; data < area.bottom && i < area.right; i++) {
        const char *cell = cell_at(area, row, i);
        if (*cell && pm_word_index(cell, PLACEHOLDERS) >= 0)
            return false;
        above_numbers += cell[strspn(cell, "-?")] && pm_cell_is_amount(cell_at(area, data, i));
    }
    return above_numbers >= 2 || (above_numbers && is_evident(area, row));
}

/* The end of the rows of the table whose first is `data`. Text that no row follows is not part of it. */
static size_t end_of_rows(PmArea area, size_t data)
{
    size_t end = data + 1;
    for (size_t row = end; row < area.bottom; row++) {
        PmRowContent content = pm_area_content(area, row);
        bool is_apart = row > end || pm_block_row(area.block, row)->follows_gap;
        const char *first = cell_at(area, row, content.first);
        if (content.numbers ? (is_apart || first == cell_at(area, data - (data > 0), content.first)) &&
                                  !pm_cell_is_amount(first) && is_header_of_numbers(area, row)
                            : is_header_of_words(area, row))
            break;
        if (content.filled && !is_lone_text(area, row) && (content.numbers || !is_apart))
            end = row + 1;
    }
    return end;
}

static void tell_prose(PmArea area, size_t top, size_t bottom)
{
    for (size_t row = top; row < bottom; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t i = area.left; i < area.right; i++)
            if (*cell_at(area, row, i))
                g_string_append_printf(line, "%s%s", line->len ? " " : "", cell_at(area, row, i));
        pm_outline_prose(area.block->outline, line->str + strspn(line->str, "# "));
    }
}

/* The numbers of a workbook are exact, whatever the country. */
static void settle_marks(const PmBlock *block, PmGrid *grid)
{
    PmMarks marks = {0};
    for (size_t i = 0; block->separator && i < grid->columns->len; i++)
        for (size_t row = 0; row < MIN(grid->rows->len, ROWS_TO_SAMPLE); row++)
            pm_marks_add(&marks, pm_grid_cell(pm_grid_column(grid, i), row), i);
    PmCsvLayout layout = {.separator = block->separator};
    pm_csv_layout_choose_mark(&layout, marks);
    const PmRequest *request = block->outline->request;
    if (request && !request->decimal_mark)
        pm_csv_layout_note_mark(&layout, grid->path);
    for (size_t i = 0; i < grid->columns->len; i++)
        pm_grid_column(grid, i)->mark = pm_csv_layout_mark(&layout, i);
    grid->has_marks = true;
}

/* "8 cores" alone, under "4 cores", is a run without a time. */
static bool is_section(PmArea area, size_t row)
{
    size_t first = pm_area_content(area, row).first;
    const char *above = row > area.top ? cell_at(area, row - 1, first) : "";
    return is_lone_text(area, row) &&
           (cell_at(area, row, first + 1) == pm_spanned || !pm_cell_is_amount(cell_at(area, row, first)) ||
            !pm_cell_is_amount(above) || is_plain_number(above));
}

static PmGrid *make_grid(PmArea area, Header header, size_t end)
{
    PmOutline *outline = area.block->outline;
    PmGrid *grid = pm_grid_new(outline->path, NULL, pm_block_row(area.block, header.top)->line);
    grid->has_header = header.bottom > header.top;
    g_autoptr(GPtrArray) names = names_of(area, header);
    for (size_t i = 0; i < names->len; i++)
        pm_grid_add_column(grid, names->pdata[i]);
    const char *section = NULL;
    for (size_t row = header.bottom; row < end && !outline->fault; row++) {
        size_t first = pm_area_content(area, row).first;
        if (first == area.right)
            continue;
        if (is_section(area, row))
            section = cell_at(area, row, first) + strspn(cell_at(area, row, first), "# ");
        else if (pm_grid_add_row(grid, pm_block_row(area.block, row)->line, section, &outline->fault))
            for (size_t i = area.left; i < area.right; i++)
                pm_grid_column(grid, i - area.left)->cells->pdata[grid->rows->len - 1] =
                    (void *)pm_intern(cell_at(area, row, i));
    }
    settle_marks(area.block, grid);
    return grid;
}

/* Markup may call a row the header that has numbers in the same places as the next, and numbers or a label
 * such as no header has. */
static bool is_like_next(PmArea area, size_t row)
{
    bool shows_data = pm_cell_is_amount(cell_at(area, row, area.left));
    for (size_t i = area.left; row + 1 < area.bottom && i < area.right; i++) {
        const char *cell = cell_at(area, row, i), *below = cell_at(area, row + 1, i);
        if (pm_cell_is_amount(cell) != pm_cell_is_amount(below) && *below)
            return false;
        shows_data |= pm_cell_is_amount(cell) ? strpbrk(cell, ".:") != NULL : *cell && cell == below;
    }
    return shows_data;
}

/* Only the first row of numbers may be a header, and not if a full one stands right above it. */
static size_t find_data(PmArea area, size_t top)
{
    size_t data = top, marked = top == 0 ? area.block->header_rows : 0;
    while (data < area.bottom && !starts_data(area, data))
        data++;
    if (data + 1 < marked && marked < area.bottom && marked <= MOST_HEADER_ROWS)
        data = marked - 1;
    if (data == area.bottom)
        return data;
    Header above = find_header(area, top, data);
    bool is_header = data < marked && !is_like_next(area, data);
    if (!is_header && is_header_of_numbers(area, data))
        is_header = above.bottom < data || above.top == data || completes(area, above, data, data + 1) ||
                    (!marked && !is_evident(area, above.top));
    for (data += is_header;
         data < area.bottom && (!pm_area_content(area, data).numbers || is_lone_text(area, data));)
        data++;
    return data;
}

void pm_area_add_tables(PmArea area, bool may_continue)
{
    PmOutline *outline = area.block->outline;
    for (size_t top = area.top; top < area.bottom && !outline->fault;) {
        size_t data = find_data(area, top);
        if (data == area.bottom) {
            tell_prose(area, top, data);
            return;
        }
        Header header = find_header(area, top, data);
        size_t end = end_of_rows(area, data);
        tell_prose(area, top, header.top);
        pm_outline_add(outline, make_grid(area, header, end),
                       may_continue || (top > area.top && area.block->separator));
        top = end;
    }
}
