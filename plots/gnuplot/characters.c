/* gnuplot colours all that it draws and none of its text, so the colours tell the two apart. Curves come a
 * second time at a finer size, from which the dots of braille characters are taken. */
#include "plots/gnuplot/characters.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define TEXT (-1)
#define BORDER 0x404040
#define STROKES "-|+/\\X#$%@&=*." /* the later ones stand for dashes */

typedef struct {
    gunichar letter;
    int colour; /* as RGB, or TEXT */
} Cell;

/* Reads the parameters of an escape code, and returns its last byte. */
static const char *read_colour(const char *code, int *colour)
{
    *colour = g_str_has_prefix(code, "38;2;") ? 0 : TEXT;
    for (char *part = (char *)code + 4; *colour != TEXT && *part == ';';)
        *colour = (*colour << 8 | (int)(strtol(part + 1, &part, 10) & 0xff)) & 0xffffff;
    return code + strspn(code, "0123456789;");
}

/* An array of cells for each line. */
static GPtrArray *read_cells(const char *drawing)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    int colour = TEXT;
    for (const char *c = drawing; *c; c = *c ? g_utf8_next_char(c) : c) {
        if (!lines->len || *c == '\n')
            g_ptr_array_add(lines, g_array_new(false, false, sizeof(Cell)));
        if (g_str_has_prefix(c, "\033["))
            c = read_colour(c + 2, &colour);
        else if ((unsigned char)*c >= ' ')
            g_array_append_vals(lines->pdata[lines->len - 1],
                                &(Cell){g_utf8_get_char(c), colour ? colour : TEXT}, 1);
    }
    return lines;
}

static Cell cell_at(const GPtrArray *lines, size_t row, size_t column)
{
    const GArray *line = row < lines->len ? lines->pdata[row] : NULL;
    Cell cell = line && column < line->len ? g_array_index(line, Cell, column) : (Cell){' ', TEXT};
    return cell.letter == ' ' ? (Cell){' ', TEXT} : cell;
}

static bool is_stroke(Cell cell)
{
    return cell.colour != TEXT && cell.letter < 128 && strchr(STROKES, (int)cell.letter);
}

static gunichar nth_letter(const char *letters, size_t index)
{
    return g_utf8_get_char(
        g_utf8_offset_to_pointer(letters, (glong)(index % (size_t)g_utf8_strlen(letters, -1))));
}

static gunichar junction(const GPtrArray *lines, size_t row, size_t column)
{
    const Cell around[] = {cell_at(lines, row - 1, column), cell_at(lines, row + 1, column),
                           cell_at(lines, row, column - 1), cell_at(lines, row, column + 1)};
    size_t ways = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(around); i++)
        if (is_stroke(around[i]) && around[i].colour == cell_at(lines, row, column).colour)
            ways |= 1U << i;
    return nth_letter("·│││─┘┐┤─└┌├─┴┬┼", ways);
}

/* Without colours, the fill tells bars apart. */
static gunichar bar_letter(const PmScript *script, int colour)
{
    const PmScreen *screen = &script->screen;
    size_t index = pm_colour_index(colour);
    if (index == PM_COLOURS)
        return screen->unicode ? 0x2591 : '.';
    return nth_letter(!screen->unicode ? "#" : screen->colour || script->layers == 1 ? "▇" : "█▒▓▄▀▚", index);
}

static Cell dots_at(const PmScript *script, const GPtrArray *lines, size_t row, size_t column)
{
    static const unsigned bits[4][2] = {{0x1, 0x8}, {0x2, 0x10}, {0x4, 0x20}, {0x40, 0x80}};
    Cell dots = {' ', TEXT};
    for (size_t i = 0; i < 8; i++) {
        size_t x = 2 * column + i % 2;
        Cell dot = cell_at(lines, script->lines + 4 * row + i / 2, x);
        bool is_grey = pm_colour_index(dot.colour) == PM_COLOURS;
        if (dot.letter == ' ' || (is_grey && x % 3))
            continue;
        dots = (Cell){MAX(dots.letter, 0x2800U) | bits[i / 2][i % 2],
                      is_grey && dots.colour != TEXT ? dots.colour : dot.colour};
    }
    return dots;
}

static Cell restyle(const PmScript *script, const GPtrArray *lines, size_t row, size_t column,
                    size_t plot_end)
{
    Cell cell = cell_at(lines, row, column);
    bool is_line = is_stroke(cell) && cell.colour != BORDER;
    if (pm_script_has_dots(script) && column <= plot_end && (is_line || cell.letter == ' '))
        return dots_at(script, lines, row, column);
    if (is_line && script->has_bars)
        return (Cell){bar_letter(script, cell.colour), cell.colour};
    if (cell.colour == TEXT || cell.letter > 127 || !script->screen.unicode)
        return cell;
    /* gnuplot's letters for its point types follow the strokes. */
    static const char plain[] = STROKES "DEFGHIKLMOo";
    const char *known = strchr(plain, (int)cell.letter);
    if (cell.letter == '+')
        cell.letter = junction(lines, row, column);
    else if (known)
        cell.letter = nth_letter("─│┼╱╲╳········□■○●△▲▼◇◆★●", (size_t)(known - plain));
    return cell;
}

/* The terminal's own colours suit its background, whichever that is. */
static const char *colour_code(int colour)
{
    static const char *const codes[PM_COLOURS + 1] = {"34", "33", "32", "31", "36", "35",
                                                      "39", "92", "95", "94", "90"};
    return colour == TEXT ? "39" : codes[pm_colour_index(colour)];
}

/* The last column of the x axis. The legend lies beyond it. */
static size_t find_plot_end(const GPtrArray *lines, size_t rows)
{
    size_t end = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = end; column < ((GArray *)lines->pdata[row])->len; column++)
            end = cell_at(lines, row, column).colour == BORDER ? column : end;
    return end;
}

char *pm_restyle_characters(const PmScript *script, const char *drawing)
{
    g_autofree char *valid = g_utf8_make_valid(drawing, -1),
                    *title = pm_printable(script->options.title ? script->options.title : "");
    g_autoptr(GPtrArray) lines = read_cells(valid);
    GString *text = g_string_new(title);
    g_string_append(text, *title ? "\n" : "");
    size_t rows = pm_script_has_dots(script) ? MIN(script->lines, lines->len) : lines->len,
           plot_end = find_plot_end(lines, rows);
    for (size_t row = 0; row < rows; row++) {
        size_t start = text->len, end = start;
        const char *code = colour_code(TEXT);
        for (size_t column = 0; column < ((GArray *)lines->pdata[row])->len; column++) {
            Cell cell = restyle(script, lines, row, column, plot_end);
            if (script->screen.colour && cell.letter != ' ' && !g_str_equal(code, colour_code(cell.colour)))
                g_string_append_printf(text, "\033[%sm", code = colour_code(cell.colour));
            g_string_append_unichar(text, cell.letter);
            end = cell.letter == ' ' ? end : text->len;
        }
        g_string_truncate(text, end);
        if (end > start)
            g_string_append(text, g_str_equal(code, colour_code(TEXT)) ? "\n" : "\033[39m\n");
    }
    return g_string_free(text, false);
}
