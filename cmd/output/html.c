#include "cmd/output/html.h"

#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/text.h"

enum {
    WIDEST_NAME = 44,
    WIDEST_TEXT = 70,
    WIDEST_PROSE = 400,
    WIDEST_UNBROKEN = 24,
    WIDEST_RANK_LIST = 44,
};

void pm_html(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + (mark[1] == 'z' ? 3 : 2)) {
        g_string_append_len(html, format, mark - format);
        if (mark[1] == 'z') {
            g_string_append_printf(html, "%zu", va_arg(arguments, size_t));
            continue;
        }
        g_assert(mark[1] == 's' || mark[1] == '%');
        g_autofree char *printable = pm_printable(mark[1] == 's' ? va_arg(arguments, const char *) : "%");
        g_autofree char *escaped = g_markup_escape_text(printable, -1);
        g_string_append(html, escaped);
    }
    g_string_append(html, format);
    va_end(arguments);
}

char *pm_brief_ranks(const char *list)
{
    const char *comma = strlen(list) > WIDEST_RANK_LIST ? g_strrstr_len(list, WIDEST_RANK_LIST, ",") : NULL;
    return comma ? g_strdup_printf("%.*s,…]", (int)(comma - list), list) : g_strdup(list);
}

/* A line breaks between ranges, and never inside one. */
static void append_ranks(GString *html, const char *list)
{
    g_autofree char *brief = pm_brief_ranks(list);
    g_auto(GStrv) ranges = g_strsplit(brief, ",", -1);
    pm_html(html, "<td class=\"ranks\">");
    for (char **range = ranges; *range; range++)
        pm_html(html, "<span>%s%s</span>", *range, range[1] ? "," : "");
    pm_html(html, "</td>");
}

typedef struct {
    size_t index;
    PmColumnType type;
    int decimals;
    GStrv short_names; /* of events */
} Column;

static const char *text_in(const PmTable *table, size_t row, size_t column)
{
    const char *text = pm_table_cell(table, row, column).text;
    return text ? text : "";
}

/* An empty column does not, and nor does the name of the only trial. */
static bool tells_anything(const PmTable *table, size_t column)
{
    bool of_numbers = pm_table_column(table, column)->type == PM_NUMBER;
    bool names_trial = strcmp(pm_table_column(table, column)->name, "trial") == 0 && column == 0 &&
                       pm_word_index(table->name, "events|causes|roles") >= 0;
    for (size_t row = 0; !names_trial && row < pm_table_height(table); row++)
        if (of_numbers ? !isnan(pm_table_cell(table, row, column).number) : *text_in(table, row, column))
            return true;
    return false;
}

static Column describe_column(const PmTable *table, size_t index)
{
    Column column = {.index = index, .type = pm_table_column(table, index)->type};
    if (column.type == PM_NUMBER)
        column.decimals = pm_column_decimals(table, index);
    if (column.type == PM_EVENT)
        column.short_names = pm_short_cells(table, pm_table_column(table, index)->name, WIDEST_NAME);
    return column;
}

static void clear_column(void *data)
{
    g_strfreev(((Column *)data)->short_names);
}

static void append_cell(GString *html, const PmTable *table, size_t row, const Column *column)
{
    if (column->type == PM_NUMBER) {
        g_autofree char *number =
            pm_rounded_text(pm_table_cell(table, row, column->index).number, column->decimals);
        pm_html(html, "<td class=\"n\">%s</td>", number);
        return;
    }
    if (pm_word_index(pm_table_column(table, column->index)->name, "members|slowest") >= 0) {
        append_ranks(html, text_in(table, row, column->index));
        return;
    }
    g_autofree char *whole = pm_printable(text_in(table, row, column->index));
    g_autofree char *longest = pm_elide(whole, WIDEST_PROSE);
    if (column->short_names) {
        pm_html(html, "<td class=\"event\" title=\"%s\">%s</td>", longest, column->short_names[row]);
        return;
    }
    g_autofree char *shown = pm_elide(whole, column->type == PM_PROSE ? WIDEST_PROSE : WIDEST_TEXT);
    pm_html(html, pm_text_width(shown) > WIDEST_UNBROKEN ? "<td class=\"long\">%s</td>" : "<td>%s</td>",
            shown);
}

void pm_html_table(GString *html, const PmTable *whole, size_t most_rows)
{
    size_t rows = MIN(pm_table_height(whole), most_rows);
    g_autoptr(PmTable) table = pm_table_slice(whole, whole->name, 0, rows);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(Column));
    g_array_set_clear_func(columns, clear_column);
    pm_html(html, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (size_t i = 0; i < pm_table_width(table); i++) {
        if (!tells_anything(table, i))
            continue;
        Column column = describe_column(table, i);
        g_array_append_val(columns, column);
        g_autofree char *header = g_strdelimit(g_strdup(pm_table_column(table, i)->name), "_", ' ');
        pm_html(html, column.type == PM_NUMBER ? "<th class=\"n\">%s</th>" : "<th>%s</th>", header);
    }
    pm_html(html, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < rows; row++) {
        pm_html(html, "<tr>");
        for (size_t i = 0; i < columns->len; i++)
            append_cell(html, table, row, &g_array_index(columns, Column, i));
        pm_html(html, "</tr>\n");
    }
    pm_html(html, "</tbody></table></div>\n");
}
