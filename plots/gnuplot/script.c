#include "plots/gnuplot/script.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"

enum {
    WIDEST_TEXT = 100,
    MOST_HINTS = 600,
    FIRST_HINT_LABEL = 100000,
    /* Together they leave some of a terminal's 80 columns to the plot. */
    WIDEST_TERMINAL_TIC = 44,
    WIDEST_TERMINAL_ENTRY = 30,
};

typedef struct {
    double position;
    const char *label;
} Tic;

/* Okabe and Ito's colours, then three of Paul Tol's. gnuplot's terminal takes a pure black for text. */
static const int PALETTE[PM_COLOURS] = {0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0x56B4E9,
                                        0xCC79A7, 0x010101, 0x999933, 0x882255, 0x332288};

/* The pixels across a picture whose letters suit its size: 8 points at 8.5 cm, 9 at 17 cm, and in step with
 * the width from 25 cm on. */
static int room_at(double inches)
{
    double points = CLAMP(8 * pow(inches / 3.35, 0.17), 7, 9.6) * fmax(inches / 9.8, 1);
    return (int)round(inches * PM_PIXELS_AN_INCH * PM_FONT_POINTS / points);
}

PmScript *pm_script_new(const PmPlotOptions *options, const PmScreen *screen)
{
    PmScript *script = g_new(PmScript, 1);
    *script = (PmScript){.text = g_string_new(NULL),
                         .options = *options,
                         .width = 800,
                         .height = 500,
                         .room = screen ? 0 : room_at(options->width),
                         .lines = 26,
                         .for_terminal = screen != NULL,
                         .screen = screen ? *screen : (PmScreen){0},
                         .tics.list = g_array_new(false, false, sizeof(Tic)),
                         .hints = g_ptr_array_new(),
                         .waiting_hints = g_string_new(NULL),
                         .texts = g_string_chunk_new(256)};
    script->screen.colour &= !options->grey;
    pm_script_line(script,
                   "set border 3 lc rgb '#404040'\nset tics out nomirror scale 0.6 textcolor rgb '#000000'");
    if (!screen)
        pm_script_line(script, "set grid back lt 1 lw 0.5 lc rgb '#e0e0e0'");
    pm_script_labels(script, options->labels[0], options->labels[1]);
    return script;
}

void pm_script_free(PmScript *script)
{
    g_string_free(script->text, true);
    g_array_unref(script->tics.list);
    g_string_free(script->waiting_hints, true);
    g_ptr_array_unref(script->hints);
    g_string_chunk_free(script->texts);
    g_free(script);
}

void pm_script_explain(const PmScript *script)
{
    for (size_t i = 0; i < 2; i++)
        if (script->options.scales[i] == PM_AXIS_LOG && !script->heeds_scale[i])
            pm_note("the %c axis stays linear, as it holds names, shares of a whole, or values of 0 or less",
                    "xy"[i]);
    if (script->for_terminal && script->options.width > 0)
        pm_note("--plot-size applies to pictures; this plot follows the width of the terminal");
}

void pm_script_line(PmScript *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(script->text, format, arguments);
    va_end(arguments);
    g_string_append_c(script->text, '\n');
}

G_GNUC_PRINTF(2, 0) static const char *keep_formatted(PmScript *script, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert(script->texts, text);
}

const char *pm_script_text(PmScript *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(script, format, arguments);
    va_end(arguments);
    return text;
}

const char *pm_script_brief(PmScript *script, const char *text, size_t width)
{
    g_autofree char *printable = pm_printable(text);
    g_autofree char *brief = pm_elide(printable, width);
    return g_string_chunk_insert(script->texts, brief);
}

/* gnuplot runs backquotes and expands @ before it reads a string, and octal escapes only after. */
const char *pm_script_quote(PmScript *script, const char *text)
{
    g_autofree char *printable = pm_printable(text);
    g_autoptr(GString) literal = g_string_new("\"");
    for (const char *c = printable; *c; c++) {
        if (*c == '\\') /* a look-alike: each terminal reads escapes its own way */
            g_string_append(literal, "\xe2\x88\x96");
        else if (strchr("\"`@", *c))
            g_string_append_printf(literal, g_ascii_isdigit(c[1]) ? "\\%03o\".\"" : "\\%03o", (unsigned)*c);
        else
            g_string_append_c(literal, *c);
        /* gnuplot copies these into an SVG as they are, and it is then no XML. */
        if (g_str_has_prefix(c, "]]>") || g_str_has_prefix(c, "&#"))
            g_string_append_c(literal, ' ');
    }
    return g_string_chunk_insert(script->texts, g_string_append_c(literal, '"')->str);
}

/* The bytes that go into the first line, which ends at a space if it can. */
static size_t first_line(const char *printable, size_t width)
{
    size_t length = pm_text_fit(printable, width);
    const char *space = printable[length] ? memrchr(printable, ' ', length + 1) : NULL;
    return space && space > printable ? (size_t)(space - printable) : length;
}

/* A literal, in lines of about `width` columns. */
static const char *quote_in_lines(PmScript *script, const char *text, size_t width)
{
    g_autofree char *printable = pm_printable(text);
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *rest = printable; *rest || !literal->len;) {
        size_t length = first_line(rest, width);
        g_string_append_printf(literal, "%s%s", literal->len ? ".\"\\n\"." : "",
                               pm_script_quote(script, pm_script_text(script, "%.*s", (int)length, rest)));
        rest += length + (rest[length] == ' ');
    }
    return g_string_chunk_insert(script->texts, literal->str);
}

static size_t columns_across(const PmScript *script)
{
    return script->room ? (size_t)script->room / 10 : WIDEST_TEXT;
}

void pm_script_set(PmScript *script, const char *option, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = pm_script_brief(script, keep_formatted(script, format, arguments), WIDEST_TEXT);
    va_end(arguments);
    int axis = pm_word_index(option, "xlabel|ylabel");
    if (axis >= 0 && script->options.labels[axis])
        text = script->options.labels[axis];
    size_t width = columns_across(script);
    if (axis == 0 && script->room && script->has_rows)
        width = 3 * width / 5;
    if (axis == 1 && script->room)
        width = script->options.height > 0
                    ? (size_t)((double)width * script->options.height / script->options.width)
                    : 2 * width / 3;
    pm_script_line(script, "set %s %s", script->for_terminal && axis == 1 ? "title" : option,
                   quote_in_lines(script, text, MAX(width, 16)));
}

void pm_script_panels(PmScript *script, const char *layout, const char *title)
{
    if (script->options.title && !script->for_terminal)
        title = script->options.title;
    script->has_panels = true;
    pm_script_line(script, "set multiplot %s%s%s", layout, title && *title ? " title " : "",
                   title && *title ? quote_in_lines(script, title, columns_across(script)) : "");
}

void pm_script_hint(PmScript *script, double x, double y, const char *format, ...)
{
    if (!script->options.has_hints || script->hints->len >= MOST_HINTS || !isfinite(x + y))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(script->hints,
                    (void *)pm_script_brief(script, keep_formatted(script, format, arguments), WIDEST_TEXT));
    va_end(arguments);
    g_string_append_printf(script->waiting_hints,
                           "set label %u '" PM_HINT_MARK "%u' at %.10g, %.10g center front\n",
                           FIRST_HINT_LABEL + script->hints->len, script->hints->len - 1, x, y);
}

void pm_script_labels(PmScript *script, const char *x, const char *y)
{
    if (x)
        pm_script_set(script, "xlabel", "%s", x);
    if (y)
        pm_script_set(script, "ylabel", "%s", y);
}

void pm_script_legend_title(PmScript *script, const char *title)
{
    /* In a small picture it stands below the x label, and must not read as more of that. */
    if (title)
        pm_script_set(script, "key title", "%s%s", pm_script_brief(script, title, PM_NAME_WIDTH),
                      script->room ? ":" : "");
}

const char *pm_script_legend(PmScript *script, const char *entry)
{
    entry = pm_script_brief(script, entry,
                            script->for_terminal ? WIDEST_TERMINAL_ENTRY
                            : script->room       ? columns_across(script)
                                                 : WIDEST_TEXT);
    return pm_script_text(script, "title %s", pm_script_quote(script, entry));
}

size_t pm_script_tic_width(const PmScript *script)
{
    return script->for_terminal ? WIDEST_TERMINAL_TIC
           : script->room       ? (size_t)script->room / 20
                                : WIDEST_TEXT;
}

void pm_script_tic(PmScript *script, double position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Tic tic = {position, pm_script_brief(script, keep_formatted(script, format, arguments),
                                         script->for_terminal ? WIDEST_TERMINAL_TIC : WIDEST_TEXT)};
    va_end(arguments);
    script->tics.count = g_array_append_val(script->tics.list, tic)->len;
    script->tics.widest = MAX(script->tics.widest, pm_text_width(tic.label));
}

/* To gnuplot, the label is a format. */
static const char *quote_tic(PmScript *script, const char *label, size_t width)
{
    g_auto(GStrv) parts = g_strsplit(pm_script_brief(script, label, width), "%", -1);
    g_autofree char *escaped = g_strjoinv("%%", parts);
    return pm_script_quote(script, escaped);
}

void pm_script_tics(PmScript *script, const char *axis)
{
    size_t width = pm_script_tic_width(script);
    g_string_append_printf(script->text, "set %stics (", axis);
    for (size_t i = 0; i < script->tics.count; i++) {
        Tic tic = g_array_index(script->tics.list, Tic, i);
        size_t first = script->tics.wraps ? first_line(tic.label, width) : strlen(tic.label);
        g_string_append_printf(
            script->text, "%s%s", i ? ", " : "",
            quote_tic(script, pm_script_text(script, "%.*s", (int)first, tic.label), width));
        if (tic.label[first])
            g_string_append_printf(script->text, ".\"\\n\".%s",
                                   quote_tic(script, tic.label + first + (tic.label[first] == ' '), width));
        g_string_append_printf(script->text, " %.10g", tic.position);
    }
    pm_script_line(script, ")%s", script->tics.wraps ? " offset 0,0.35" : "");
    script->tics = (PmTics){.list = g_array_set_size(script->tics.list, 0)};
}

void pm_script_begin_data(PmScript *script, const char *name, size_t number)
{
    pm_script_line(script, "$%s%zu << END", name, number);
}

void pm_script_numbers(PmScript *script, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char text[PM_NUMBER_TEXT_SIZE];
        g_string_append(script->text, pm_format_number(text, numbers[i]) ? text : "NaN");
        g_string_append_c(script->text, i + 1 < count ? ' ' : '\n');
    }
}

void pm_script_end_data(PmScript *script)
{
    pm_script_line(script, "END");
}

/* The user's title comes last, so that it replaces the chart's own. */
static void begin_plot(PmScript *script)
{
    const char *title = script->options.title;
    if (!script->plots++ && title && !script->has_panels && !script->for_terminal)
        pm_script_line(script, "set title %s", quote_in_lines(script, title, columns_across(script)));
    if (script->least_bar > 0 && script->heeds_scale[0])
        pm_script_line(script, "set xrange [%.10g:]", script->least_bar / 3);
    g_string_append(script->text, script->waiting_hints->str);
    g_string_truncate(script->waiting_hints, 0);
}

/* In grey, a bar's pattern stands for its colour. */
static const char *with_pattern(PmScript *script, const char *layer)
{
    static const char *const fills[PM_COLOURS] = {"solid 0.7",  "pattern 4", "solid 0.35", "pattern 1",
                                                  "solid 0.12", "pattern 5", "solid 1",    "pattern 2",
                                                  "pattern 6",  "pattern 7"};
    const char *style = "boxxyerror lc ", *found = g_strstr_len(layer, (gssize)strcspn(layer, "\""), style);
    char *end;
    size_t colour = found ? g_ascii_strtoull(found + strlen(style), &end, 10) : 0;
    return colour ? pm_script_text(script, "%.*s fs %s border%s", (int)(end - layer), layer,
                                   fills[(colour - 1) % PM_COLOURS], end)
                  : layer;
}

void pm_script_layer(PmScript *script, const char *format, ...)
{
    if (!script->layers)
        begin_plot(script);
    va_list arguments;
    va_start(arguments, format);
    const char *layer = keep_formatted(script, format, arguments);
    va_end(arguments);
    const char *entry = strstr(layer, " title ");
    if (entry) {
        script->legend_entries++;
        script->widest_entry = MAX(script->widest_entry, pm_text_width(entry) - strlen(" title ''"));
    }
    g_string_append(script->text, script->layers++ ? ", \\\n     " : "plot ");
    g_string_append(script->text,
                    script->options.grey && !script->for_terminal ? with_pattern(script, layer) : layer);
}

void pm_script_end_panel(PmScript *script)
{
    g_string_append_c(script->text, '\n');
    script->layers = 0;
    if (script->hints->len)
        pm_script_line(script, "unset for [i=%d:%u] label i", FIRST_HINT_LABEL,
                       FIRST_HINT_LABEL + script->hints->len);
}

const char *pm_colour(size_t index)
{
    static const char *const colours[PM_COLOURS] = {"lc 1", "lc 2", "lc 3", "lc 4", "lc 5",
                                                    "lc 6", "lc 7", "lc 8", "lc 9", "lc 10"};
    return colours[index % PM_COLOURS];
}

size_t pm_colour_index(int rgb)
{
    size_t index = 0;
    while (index < PM_COLOURS && PALETTE[index] != rgb)
        index++;
    return index;
}

void pm_script_append_palette(const PmScript *script, GString *text)
{
    bool is_grey = script->options.grey && !script->for_terminal;
    for (size_t i = 0; i < PM_COLOURS; i++)
        g_string_append_printf(text, "set linetype %zu lc rgb '#%06X'\n", i + 1,
                               !is_grey ? PALETTE[i]
                               : i % 2  ? 0x686868
                                        : 0);
}

int pm_symbol(size_t index)
{
    static const int symbols[] = {7, 5, 9, 13, 11, 15, 4, 8, 12};
    return symbols[index % G_N_ELEMENTS(symbols)];
}
