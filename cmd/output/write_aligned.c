#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    GAP = 2,
    WIDEST_NAME = 60,
    NARROWEST_TEXT = 8,
    NARROWEST_NAME = 20,
    NARROWEST_PATH = 38,
    SHORTEST_HEADER = 6,
};

typedef struct {
    size_t index, width;
    size_t least; /* the width below which its texts are no use */
    PmColumnType type;
    char *header;
    GStrv texts;  /* by row; NULL for numbers */
    int decimals; /* the same down a column of numbers, so that they line up */
} Column;

typedef struct {
    const PmTable *table;
    PmWriteStyle style;
    GArray *columns;
    GStrv prose_below; /* text that goes under its row, for lack of room beside it */
} Layout;

static Column *column_at(const Layout *layout, size_t position)
{
    return &g_array_index(layout->columns, Column, position);
}

static void clear_column(void *data)
{
    g_free(((Column *)data)->header);
    g_strfreev(((Column *)data)->texts);
}

static int column_decimals(const PmTable *table, size_t column)
{
    double largest = 0;
    bool whole = true;
    for (size_t row = 0; row < pm_table_height(table); row++) {
        double number = pm_table_cell(table, row, column).number;
        largest = fmax(largest, fabs(number));
        whole &= isnan(number) || number == floor(number);
    }
    largest *= 1 + 1e-9; /* a total of 100% may come out a little short */
    int wanted = whole ? 0 : (largest < 1 ? 3 : 4) - (int)floor(log10(largest));
    return CLAMP(wanted, 0, largest < 1 ? 6 : 3);
}

char *pm_rounded_text(double number, int decimals)
{
    if (isnan(number))
        return g_strdup("");
    bool too_small = number != 0 && fabs(number) < pow(10, -decimals);
    const char *rounded = fabs(number) < 0.01 ? "%.0e" : "%.2g";
    return too_small || fabs(number) >= 1e12 ? g_strdup_printf(too_small ? rounded : "%.3e", number)
                                             : g_strdup_printf("%.*f", decimals, number + 0.0);
}

static char *format_number(const Layout *layout, const Column *column, size_t row)
{
    char *text = pm_rounded_text(pm_table_cell(layout->table, row, column->index).number, column->decimals);
    return layout->style.decimal_comma ? g_strdelimit(text, ".", ',') : text;
}

static void measure_numbers(const Layout *layout, Column *column)
{
    column->decimals = column_decimals(layout->table, column->index);
    for (size_t row = 0; row < pm_table_height(layout->table); row++) {
        g_autofree char *text = format_number(layout, column, row);
        column->width = MAX(column->width, strlen(text));
    }
}

/* Fills in the texts, cut to `most` columns unless they are prose. */
static void measure_texts(const Layout *layout, Column *column, size_t most)
{
    size_t rows = pm_table_height(layout->table);
    g_autofree const char **full = g_new(const char *, rows + 1);
    for (size_t row = 0; row < rows; row++) {
        const char *text = pm_table_cell(layout->table, row, column->index).text;
        full[row] = text ? text : "";
    }
    g_strfreev(column->texts);
    column->texts = column->type == PM_EVENT ? pm_names_shorten(full, rows, MIN(most, WIDEST_NAME))
                                             : g_new0(char *, rows + 1);
    column->width = pm_text_width(column->header);
    column->least = column->type == PM_EVENT ? NARROWEST_NAME : NARROWEST_TEXT;
    for (size_t row = 0; row < rows; row++) {
        if (column->type == PM_EVENT && pm_name_leaf(full[row]) != full[row])
            column->least = NARROWEST_PATH;
        if (column->type != PM_EVENT) {
            g_autofree char *printable = pm_printable(full[row]);
            column->texts[row] = pm_elide(printable, column->type == PM_PROSE ? SIZE_MAX : most);
        }
        column->width = MAX(column->width, pm_text_width(column->texts[row]));
    }
}

static void lay_out_columns(Layout *layout)
{
    const PmTable *table = layout->table;
    g_auto(GStrv) brief = pm_short_headers(table, NARROWEST_NAME);
    for (size_t i = 0; i < pm_table_width(table); i++) {
        const PmColumn *source = pm_table_column(table, i);
        if (source->is_spare && layout->style.width && !layout->style.has_chosen_columns)
            continue;
        Column column = {.index = i,
                         .type = source->type,
                         .header =
                             source->named_after_event ? g_strdup(brief[i]) : pm_printable(source->name)};
        column.width = pm_text_width(column.header);
        if (column.type == PM_NUMBER)
            measure_numbers(layout, &column);
        else
            measure_texts(layout, &column, SIZE_MAX);
        g_array_append_val(layout->columns, column);
    }
}

static size_t total_width(const Layout *layout)
{
    size_t total = 0;
    for (size_t i = 0; i < layout->columns->len; i++)
        total += column_at(layout, i)->width + (i ? GAP : 0);
    return total;
}

static bool is_empty(const Layout *layout, const Column *column)
{
    for (size_t row = 0; row < pm_table_height(layout->table); row++)
        if (column->texts ? *column->texts[row]
                          : !isnan(pm_table_cell(layout->table, row, column->index).number))
            return false;
    return pm_table_height(layout->table) > 0;
}

/* Takes a column at a time from the text that has the most to spare. */
static void narrow_texts(Layout *layout)
{
    for (;;) {
        Column *roomiest = NULL;
        size_t most_spare = 0;
        for (size_t i = 0; i < layout->columns->len; i++) {
            Column *column = column_at(layout, i);
            size_t least = MAX(column->least, pm_text_width(column->header));
            if (column->texts && column->width > least + most_spare) {
                roomiest = column;
                most_spare = column->width - least;
            }
        }
        if (!roomiest || total_width(layout) <= layout->style.width)
            break;
        roomiest->width = MIN(roomiest->width - 1, layout->style.width);
    }
    for (size_t i = 0; i < layout->columns->len; i++)
        if (column_at(layout, i)->texts)
            measure_texts(layout, column_at(layout, i), column_at(layout, i)->width);
}

/* Such as the name of the only trial. */
static bool repeats_one_text(const Layout *layout, const Column *column)
{
    size_t rows = pm_table_height(layout->table);
    for (size_t row = 1; column->type == PM_TEXT && row < rows; row++)
        if (strcmp(column->texts[row], column->texts[0]) != 0)
            return false;
    return column->type == PM_TEXT && rows > 1;
}

static void drop_idle_columns(Layout *layout)
{
    for (unsigned i = layout->columns->len; i-- > 0 && layout->columns->len > 1;) {
        const Column *column = column_at(layout, i);
        if (is_empty(layout, column) || (i == 0 && repeats_one_text(layout, column)))
            g_array_remove_index(layout->columns, i);
    }
}

static void move_prose_below(Layout *layout)
{
    for (unsigned i = layout->columns->len; i-- > 1 && !layout->prose_below;) {
        if (column_at(layout, i)->type == PM_PROSE) {
            layout->prose_below = g_steal_pointer(&column_at(layout, i)->texts);
            g_array_remove_index(layout->columns, i);
        }
    }
}

/* Cuts long headers over short numbers, as "exclusive" to "exclu.", until the names have their least room. */
static void abbreviate_headers(Layout *layout)
{
    size_t needed = total_width(layout);
    for (size_t i = 0; i < layout->columns->len; i++)
        if (column_at(layout, i)->texts)
            needed -=
                column_at(layout, i)->width - MIN(column_at(layout, i)->width, column_at(layout, i)->least);
    for (size_t i = layout->columns->len; i-- > 0 && needed > layout->style.width;) {
        Column *column = column_at(layout, i);
        size_t full = column->width;
        if (column->texts || column->header[strspn(column->header, "abcdefghijklmnopqrstuvwxyz_")] ||
            pm_table_column(layout->table, column->index)->named_after_event ||
            strlen(column->header) <= SHORTEST_HEADER)
            continue;
        column->width = SHORTEST_HEADER;
        measure_numbers(layout, column);
        if (column->width < strlen(column->header))
            g_strlcpy(column->header + column->width - 1, ".", 2);
        needed -= full - column->width;
    }
}

static void fit_to_width(Layout *layout)
{
    if (total_width(layout) > layout->style.width)
        drop_idle_columns(layout);
    if (total_width(layout) > layout->style.width)
        move_prose_below(layout);
    abbreviate_headers(layout);
    narrow_texts(layout);
    g_autoptr(GPtrArray) hidden = g_ptr_array_new_with_free_func(g_free);
    size_t shown = 1;
    for (size_t i = 1, used = column_at(layout, 0)->width; i < layout->columns->len; i++) {
        used += GAP + column_at(layout, i)->width;
        if (used <= layout->style.width)
            shown++;
        else
            g_ptr_array_add(hidden, g_strdup(column_at(layout, i)->header));
    }
    g_array_set_size(layout->columns, (unsigned)shown);
    g_autofree char *list = pm_join_some(hidden, 3);
    if (hidden->len)
        pm_note("no room for %s; --format csv has every column", list);
}

void pm_write_paragraph(FILE *file, const char *lead, const char *text, size_t width)
{
    g_autofree char *printable = pm_printable(text);
    int indent = lead ? PM_PARAGRAPH_INDENT : 0;
    width = MAX(width, NARROWEST_TEXT + PM_PARAGRAPH_INDENT) - (size_t)indent;
    for (const char *rest = printable; *rest; lead = "") {
        size_t length = pm_text_fit(rest, width);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        length = space && space > rest ? (size_t)(space - rest) : length;
        fprintf(file, "%-*s%.*s\n", indent, lead ? lead : "", (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
}

/* The row SIZE_MAX is the header. */
static void write_line(FILE *file, const Layout *layout, size_t row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < layout->columns->len; i++) {
        const Column *column = column_at(layout, i);
        g_autofree char *number =
            row != SIZE_MAX && !column->texts ? format_number(layout, column, row) : NULL;
        const char *text = column->header;
        if (row != SIZE_MAX)
            text = column->texts ? column->texts[row] : number;
        int padding = (int)(column->width - pm_text_width(text));
        g_string_append_printf(line, "%*s%s%*s", column->texts ? 0 : padding, "", text,
                               GAP + (column->texts ? padding : 0), "");
    }
    fprintf(file, "%s\n", g_strchomp(line->str));
    if (row != SIZE_MAX && layout->prose_below)
        pm_write_paragraph(file, "", layout->prose_below[row], layout->style.width);
}

void pm_write_aligned(FILE *file, const PmTable *table, PmWriteStyle style)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(Column));
    g_array_set_clear_func(columns, clear_column);
    Layout layout = {table, style, columns, NULL};
    lay_out_columns(&layout);
    if (style.width)
        fit_to_width(&layout);
    write_line(file, &layout, SIZE_MAX);
    for (size_t row = 0; row < pm_table_height(table) && !ferror(file); row++)
        write_line(file, &layout, row);
    g_strfreev(layout.prose_below);
}
