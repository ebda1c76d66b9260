/* Tables for a document, in Markdown and in LaTeX. Both are laid out so that their source lines up. */
#include <stdlib.h>
#include <string.h>

#include "cmd/output/presented.h"
#include "cmd/output/writers.h"
#include "core/base/notes.h"
#include "core/base/regex.h"
#include "core/base/text.h"

enum {
    NARROWEST = 3,
    WIDEST_PADDED = 48,
    TEXT_WIDTH = 345,   /* in points, of LaTeX's class `article` */
    PROSE_LETTERS = 28, /* in its column of 5 cm */
};

typedef struct {
    void (*escape)(GString *out, const char *printable);
    void (*write_number)(GString *out, const char *number);
    const char *start, *between, *end; /* of a row */
} Markup;

typedef struct {
    GArray *columns;
    GPtrArray *cells;         /* the headings, and then row by row */
    size_t *widths, *printed; /* of the source, and of the cells below the heading as they are read */
} Grid;

static void clear_grid(Grid *grid)
{
    g_array_unref(grid->columns);
    g_ptr_array_unref(grid->cells);
    g_free(grid->widths);
    g_free(grid->printed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, clear_grid)

static PmColumnType type_at(const Grid *grid, size_t column)
{
    return g_array_index(grid->columns, PmShownColumn, column).type;
}

/* In the widths of a digit. A capital takes half as much again. */
static size_t printed_width(const char *text)
{
    size_t capitals = 0;
    for (const char *c = text; *c; c++)
        capitals += g_ascii_isupper(*c) || strchr("mw=+%", *c);
    return pm_text_width(text) + (capitals + 1) / 2;
}

static Grid fill_grid(const PmTable *table, PmWriteStyle style, const Markup *markup)
{
    Grid grid = {pm_shown_columns(table, style.has_chosen_columns), g_ptr_array_new_with_free_func(g_free),
                 g_new0(size_t, pm_table_width(table)), g_new0(size_t, pm_table_width(table))};
    for (size_t row = 0; row <= pm_table_height(table); row++) {
        for (size_t i = 0; i < grid.columns->len; i++) {
            const PmShownColumn *column = &g_array_index(grid.columns, PmShownColumn, i);
            g_autofree char *text = row ? pm_shown_cell(table, row - 1, column) : g_strdup(column->heading);
            grid.printed[i] = MAX(grid.printed[i], row ? printed_width(text) : 0);
            GString *cell = g_string_new(NULL);
            if (row && column->type == PM_NUMBER)
                markup->write_number(cell, style.decimal_comma ? g_strdelimit(text, ".", ',') : text);
            else
                markup->escape(cell, text);
            grid.widths[i] = CLAMP(MAX(grid.widths[i], pm_text_width(cell->str)), NARROWEST, WIDEST_PADDED);
            g_ptr_array_add(grid.cells, g_string_free(cell, false));
        }
    }
    return grid;
}

/* The headings are row 0. */
static void write_rows(FILE *file, const Grid *grid, const Markup *markup, size_t first, size_t end)
{
    size_t width = grid->columns->len;
    for (size_t at = first * width; at < end * width; at++) {
        const char *cell = grid->cells->pdata[at];
        size_t column = at % width;
        int padding = (int)(grid->widths[column] - MIN(grid->widths[column], pm_text_width(cell)));
        bool is_number = type_at(grid, column) == PM_NUMBER;
        fprintf(file, "%s%*s%s%*s%s", column ? markup->between : markup->start, is_number ? padding : 0, "",
                cell, is_number ? 0 : padding, "", column + 1 == width ? markup->end : "");
    }
}

static void escape_markdown(GString *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        /* Within a word, an underscore is no emphasis. */
        bool is_inside = *c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        if (strchr("\\`*_[]<>|&~$", *c) && !is_inside)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
}

static void write_plain_number(GString *out, const char *number)
{
    g_string_append(out, number);
}

void pm_write_markdown(FILE *file, const PmTable *table, PmWriteStyle style)
{
    static const Markup markup = {escape_markdown, write_plain_number, "| ", " | ", " |\n"};
    g_auto(Grid) grid = fill_grid(table, style, &markup);
    fputs(style.is_saved ? "<!-- " PM_DOCUMENT_MARK " -->\n\n" : "", file);
    write_rows(file, &grid, &markup, 0, 1);
    for (size_t i = 0; i < grid.columns->len; i++) {
        g_autofree char *dashes = g_strnfill(grid.widths[i] + 1, '-');
        fprintf(file, type_at(&grid, i) == PM_NUMBER ? "|%s:" : "|%s-", dashes);
    }
    fputs("|\n", file);
    write_rows(file, &grid, &markup, 1, pm_table_height(table) + 1);
}

/* What LaTeX's default font has, in any engine and with no package. */
static bool is_in_latex_font(gunichar letter)
{
    gunichar base, accent;
    if (letter < 0x180 && g_unichar_decompose(letter, &base, &accent))
        return accent != 0x328; /* the ogonek */
    return letter < 0x80 || g_utf8_strchr("ßæÆøØœŒłŁ°±µ×·…–—‘’“”", -1, letter);
}

static void escape_latex(GString *out, const char *text)
{
    static const char *const spellings[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['"'] = "\\texttt{\\char34}",
        ['`'] = "\\`{}",
        /* At the start of a row, these would belong to the \\ before them. */
        ['['] = "{[}",
        ['*'] = "{*}",
    };
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (!is_in_latex_font(letter)) {
            pm_note("LaTeX's font lacks some characters, which are written as their code, such as [U+03B1]");
            g_string_append_printf(out, "{[}U+%04X]", letter);
        } else if (letter < G_N_ELEMENTS(spellings) && spellings[letter]) {
            g_string_append(out, spellings[letter]);
        } else {
            g_string_append_unichar(g_string_append(out, strchr("{}$&#%_", *c) ? "\\" : ""), letter);
            g_string_append(out, c[1] == *c && strchr("-',", *c) ? "{}" : ""); /* two would become one */
        }
    }
}

static void write_latex_number(GString *out, const char *number)
{
    const char *exponent = strchr(number, 'e');
    if (*number == '-')
        g_string_append(out, "$-$");
    number += *number == '-';
    if (exponent)
        g_string_append_printf(out, "%.*s$\\times10^{%ld}$", (int)(exponent - number), number,
                               strtol(exponent + 1, NULL, 10));
    else
        g_string_append(out, number);
}

/* A line for each word, and one for the unit. */
static GStrv heading_lines(const Grid *grid, size_t column)
{
    return g_regex_split(pm_regex(" (?![^(]*\\))"),
                         g_array_index(grid->columns, PmShownColumn, column).heading, 0);
}

static size_t letters_across(const Grid *grid, bool is_stacked)
{
    size_t sum = 0;
    for (size_t i = 0; i < grid->columns->len; i++) {
        size_t width = type_at(grid, i) == PM_PROSE ? PROSE_LETTERS : grid->printed[i];
        g_auto(GStrv) lines = heading_lines(grid, i);
        for (char **line = lines; *line; line++)
            width = MAX(
                width,
                printed_width(is_stacked ? *line : g_array_index(grid->columns, PmShownColumn, i).heading));
        sum += width;
    }
    return sum;
}

static void stack_headings(Grid *grid)
{
    for (size_t i = 0; i < grid->columns->len; i++) {
        g_auto(GStrv) lines = heading_lines(grid, i);
        if (g_strv_length(lines) < 2 || pm_text_width(grid->cells->pdata[i]) <= grid->printed[i])
            continue;
        GString *cell = g_string_new(type_at(grid, i) == PM_NUMBER ? "\\shortstack[r]{\\strut "
                                                                   : "\\shortstack[l]{\\strut ");
        for (char **line = lines; *line; line++)
            escape_latex(g_string_append(cell, line > lines ? "\\\\" : ""), *line);
        g_free(grid->cells->pdata[i]);
        grid->cells->pdata[i] = g_string_free(g_string_append(cell, "}"), false);
    }
}

/* Stacks the headings of a table that would stick out of the page, and returns a smaller font if it needs
 * one. */
static const char *fit_to_page(Grid *grid)
{
    static const struct {
        const char *font;
        bool is_stacked;
        double letter, gap; /* in points */
    } steps[] = {{NULL, false, 4.9, 12},
                 {NULL, true, 4.9, 12},
                 {"small", true, 4.5, 6},
                 {"footnotesize", true, 4.3, 6},
                 {"scriptsize", true, 3.9, 6}};
    size_t i = 0;
    double width;
    while ((width = steps[i].letter * (double)letters_across(grid, steps[i].is_stacked) +
                    steps[i].gap * grid->columns->len) > TEXT_WIDTH &&
           i + 1 < G_N_ELEMENTS(steps))
        i++;
    if (width > TEXT_WIDTH)
        pm_note("the LaTeX table is about %.0f cm wide, even in a small font; choose fewer columns with "
                "--columns",
                width * 2.54 / 72);
    if (steps[i].is_stacked)
        stack_headings(grid);
    return steps[i].font;
}

void pm_write_latex(FILE *file, const PmTable *table, PmWriteStyle style)
{
    static const Markup markup = {escape_latex, write_latex_number, "  ", " & ", " \\\\\n"};
    g_auto(Grid) grid = fill_grid(table, style, &markup);
    const char *font = fit_to_page(&grid);
    fputs(style.is_saved ? "% " PM_DOCUMENT_MARK "\n" : "", file);
    if (font)
        fprintf(file, "{\\%s\\setlength{\\tabcolsep}{3pt}%%\n", font);
    fputs("\\begin{tabular}{", file);
    for (size_t i = 0; i < grid.columns->len; i++)
        fputs(type_at(&grid, i) == PM_NUMBER ? "r" : type_at(&grid, i) == PM_PROSE ? "p{5cm}" : "l", file);
    fputs("}\n  \\hline\n", file);
    write_rows(file, &grid, &markup, 0, 1);
    fputs("  \\hline\n", file);
    write_rows(file, &grid, &markup, 1, pm_table_height(table) + 1);
    fprintf(file, "  \\hline\n\\end{tabular}%s\n", font ? "}" : "");
}
