#include "loaders/formats/tables/sheet.h"

#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/parse/csv_record.h"
#include "loaders/tables/tables.h"

/* How often an area is cut across and down in turn. */
#define DEEPEST_CUT 6

/* A cell with no neighbour in its row is a title or a note, which may lie in the gap between two tables. */
static bool is_in_table(PmArea area, size_t row, size_t column)
{
    const char *cell = pm_block_cell(area.block, row, column);
    return *cell && ((column > area.left && *pm_block_cell(area.block, row, column - 1)) ||
                     (column + 1 < area.right && *pm_block_cell(area.block, row, column + 1)) ||
                     pm_cell_is_amount(cell));
}

static bool is_gap(PmArea area, size_t column)
{
    for (size_t row = area.top; row < area.bottom; row++)
        if (is_in_table(area, row, column))
            return false;
    return true;
}

static size_t first_row_in(PmArea area, size_t column, bool of_numbers)
{
    size_t row = area.top;
    while (row < area.bottom && !(is_in_table(area, row, column) &&
                                  (!of_numbers || pm_cell_is_amount(pm_block_cell(area.block, row, column)))))
        row++;
    return row;
}

static bool names_count_and_measure(PmArea area, size_t row)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = area.left; i < area.right; i++)
        g_ptr_array_add(names, (void *)pm_block_cell(area.block, row, i));
    return pm_names_have_count_and_measure(names);
}

/* Else a gap only spaces the columns of one table, and each side needs the other. Tables that touch are known
 * by the name of their count. */
static bool starts_own_table(PmArea area, size_t leftmost, size_t column, bool follows_gap)
{
    PmArea left = {area.block, area.top, area.bottom, leftmost, column};
    size_t header = first_row_in(area, column, false), numbers = first_row_in(area, column, true);
    for (size_t row = header; row < MIN(MIN(numbers, area.bottom), header + 10); row++) {
        const char *name = pm_block_cell(area.block, row, column);
        bool recurs = *name && name == pm_block_cell(area.block, row, leftmost);
        if (follows_gap
                ? recurs || (pm_names_count_in(name) && names_count_and_measure(left, row))
                : recurs && pm_names_count_in(name) && name != pm_block_cell(area.block, row, column - 1))
            return true;
    }
    if (!follows_gap)
        return false;
    /* Its first row is not beside the header on the left, or its numbers are not beside numbers. */
    PmRowContent beside = pm_area_content(left, header);
    return !beside.filled ||
           (beside.numbers && numbers > header && header > first_row_in(area, leftmost, false)) ||
           (numbers < area.bottom && !pm_area_content(left, numbers).filled);
}

typedef struct {
    PmArea area;
    int depth;
    bool may_cut_down;
} Part;

static void add_part(GArray *parts, PmArea area, int depth, bool may_cut_down)
{
    g_array_append_vals(parts, &(Part){area, depth, may_cut_down}, 1);
}

/* False if there is only one part. */
static bool cut_across(PmArea area, int depth, GArray *parts)
{
    PmArea part = area;
    size_t leftmost = area.right;
    bool follows_gap = false;
    for (size_t column = area.left; column < area.right; column++) {
        bool is_empty = is_gap(area, column);
        if (!is_empty && leftmost < column && starts_own_table(area, leftmost, column, follows_gap)) {
            area.block->outline->has_neighbours = true;
            part.right = column;
            add_part(parts, part, depth + 1, true);
            part.left = leftmost = column;
        }
        leftmost = is_empty ? leftmost : MIN(leftmost, column);
        follows_gap = is_empty;
    }
    part.right = area.right;
    if (part.left > area.left)
        add_part(parts, part, depth + 1, true);
    return part.left > area.left;
}

/* A band ends at an empty row between numbers and the header of other numbers. */
static void cut_down(PmArea area, int depth, GArray *parts)
{
    PmArea band = area;
    size_t gap = 0;
    bool has_numbers = false;
    for (size_t row = area.top; row < area.bottom; row++) {
        PmRowContent content = pm_area_content(area, row);
        if (has_numbers && !gap && (!content.filled || pm_block_row(area.block, row)->follows_gap))
            gap = row;
        if (gap && !content.numbers && content.filled >= 2) {
            band.bottom = gap;
            add_part(parts, band, depth + 1, false);
            band.top = gap;
        }
        if (content.filled >= 2) {
            has_numbers = content.numbers || (has_numbers && !gap);
            gap = 0;
        }
    }
    band.bottom = area.bottom;
    add_part(parts, band, depth + 1, false);
}

/* Without the empty columns at its sides, unless a title stands there. */
static PmArea trimmed(PmArea area)
{
    size_t left = area.right, right = area.left;
    for (size_t row = area.top; row < area.bottom; row++)
        for (size_t i = area.left; i < area.right; i++)
            if (*pm_block_cell(area.block, row, i)) {
                left = MIN(left, i);
                right = MAX(right, i + 1);
            }
    return (PmArea){area.block, area.top, area.bottom, left, MAX(left, right)};
}

void pm_sheet_add_tables(const PmBlock *sheet)
{
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Part)),
                      parts = g_array_new(false, false, sizeof(Part));
    add_part(pending, pm_block_area(sheet), 0, true);
    while (pending->len && !sheet->outline->fault) {
        Part part = g_array_index(pending, Part, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        PmArea area = trimmed(part.area);
        bool is_cut = part.depth < DEEPEST_CUT && cut_across(area, part.depth, parts);
        if (!is_cut && part.may_cut_down)
            cut_down(area, part.depth, parts);
        else if (!is_cut)
            pm_area_add_tables(area, sheet->separator && !sheet->outline->has_neighbours);
        for (; parts->len; g_array_set_size(parts, parts->len - 1))
            g_array_append_val(pending, g_array_index(parts, Part, parts->len - 1));
    }
}

void pm_sheet_read_text(PmOutline *outline, const char *text, size_t length, char separator, size_t line)
{
    g_autoptr(PmBlock) sheet = pm_block_new(outline, separator);
    g_autoptr(PmCsvRecord) record = pm_csv_record_new();
    bool follows_gap = false;
    for (size_t at = 0; at < length && !outline->fault; line += record->lines) {
        at += pm_bom_length(text + at);
        at += pm_csv_record_split(record, text + at, length - at, separator);
        if (pm_csv_record_is_blank(record)) {
            follows_gap |= !record->filled;
            continue;
        }
        pm_block_add_row(sheet, line);
        if (outline->fault)
            return;
        pm_block_row(sheet, sheet->rows->len - 1)->follows_gap = follows_gap;
        follows_gap = false;
        for (size_t i = 0; i < record->cells->len; i++)
            if (*pm_csv_record_cell(record, i))
                pm_block_put(sheet, sheet->rows->len - 1, i, pm_csv_record_cell(record, i));
    }
    pm_sheet_add_tables(sheet);
}
