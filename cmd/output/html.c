#include "cmd/output/html.h"

#include <math.h>
#include <string.h>

#include "cmd/output/presented.h"
#include "core/base/text.h"

enum {
    WIDEST_TIP = 400,
    DEEPEST_FOLD = 100, /* a browser nests a few hundred elements at most */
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

static void append_cell(GString *html, const PmTable *table, size_t row, const PmShownColumn *column)
{
    const char *name = pm_table_column(table, column->index)->name;
    g_autofree char *shown = pm_shown_cell(table, row, column);
    if (column->type == PM_NUMBER) {
        pm_html(html, "<td class=\"n\">%s</td>", shown);
    } else if (pm_word_index(name, "members|slowest") >= 0) {
        append_ranks(html, pm_table_text_at(table, row, name));
    } else if (column->short_names) {
        g_autofree char *whole = pm_printable(pm_table_text_at(table, row, name)),
                        *longest = pm_elide(whole, WIDEST_TIP);
        pm_html(html, "<td class=\"event\" title=\"%s\">%s</td>", longest, shown);
    } else {
        pm_html(html, pm_text_width(shown) > WIDEST_UNBROKEN ? "<td class=\"long\">%s</td>" : "<td>%s</td>",
                shown);
    }
}

void pm_html_table(GString *html, const PmTable *whole, size_t shown, size_t most_rows)
{
    size_t rows = MIN(pm_table_height(whole), most_rows);
    g_autoptr(PmTable) table = pm_table_slice(whole, whole->name, 0, rows);
    g_autoptr(GArray) columns = pm_shown_columns(table, false);
    const PmShownColumn *first = &g_array_index(columns, PmShownColumn, 0), *end = first + columns->len;
    pm_html(html, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (const PmShownColumn *column = first; column < end; column++)
        pm_html(html, column->type == PM_NUMBER ? "<th class=\"n\">%s</th>" : "<th>%s</th>", column->heading);
    pm_html(html, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < rows; row++) {
        pm_html(html, row < shown ? "<tr>" : "<tr hidden=\"\">");
        for (const PmShownColumn *column = first; column < end; column++)
            append_cell(html, table, row, column);
        pm_html(html, "</tr>\n");
    }
    pm_html(html, "</tbody></table></div>\n");
}

static size_t depth_of(const PmTable *tree, size_t row)
{
    return row < pm_table_height(tree) ? (size_t)fmin(pm_table_number_at(tree, row, "depth"), DEEPEST_FOLD)
                                       : 0;
}

void pm_html_tree(GString *html, const PmTable *whole, size_t most_rows)
{
    static const char *const numbers[] = {"percent", "inclusive", "exclusive"};
    g_autoptr(PmTable) tree = pm_table_slice(whole, whole->name, 0, MIN(pm_table_height(whole), most_rows));
    g_autoptr(GArray) columns = pm_shown_columns(tree, true);
    const PmShownColumn *all = &g_array_index(columns, PmShownColumn, 0);
    pm_html(html, "<div class=\"tree\"><p class=\"head\"><span>routine</span>");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        pm_html(html, "<span class=\"n\">%s</span>", all[pm_table_find(tree, numbers[i])].heading);
    pm_html(html, "</p>\n");
    for (size_t row = 0; row < pm_table_height(tree); row++) {
        bool is_hot = pm_table_number_at(tree, row, "hot") > 0,
             calls = depth_of(tree, row + 1) > depth_of(tree, row);
        pm_html(html, !calls ? "<p" : is_hot ? "<details open=\"\"><summary" : "<details><summary");
        pm_html(html, " class=\"%s\" style=\"--depth:%zu\"><span>%s</span>", is_hot ? "hot" : "",
                depth_of(tree, row), all[pm_table_find(tree, "event")].short_names[row]);
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            g_autofree char *number = pm_shown_cell(tree, row, &all[pm_table_find(tree, numbers[i])]);
            pm_html(html, "<span class=\"n\">%s</span>", number);
        }
        pm_html(html, calls ? "</summary>\n" : "</p>\n");
        for (size_t depth = depth_of(tree, row); depth > depth_of(tree, row + 1); depth--)
            pm_html(html, "</details>");
    }
    pm_html(html, "</div>\n");
}
