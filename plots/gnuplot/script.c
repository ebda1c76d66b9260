#include "plots/gnuplot/script.h"

#include <string.h>

#include "core/base/text.h"
#include "core/table/cell_text.h"

enum {
    WIDEST_TEXT = 100,
    /* Together they leave some of a terminal's 80 columns to the plot. */
    WIDEST_TERMINAL_TIC = 44,
    WIDEST_TERMINAL_ENTRY = 30,
};

PmScript *pm_script_new(bool for_terminal)
{
    PmScript *script = g_new(PmScript, 1);
    *script = (PmScript){.text = g_string_new(NULL),
                         .width = 800,
                         .height = 500,
                         .lines = 26,
                         .for_terminal = for_terminal,
                         .tics.list = g_string_new(NULL),
                         .texts = g_string_chunk_new(256)};
    pm_script_line(script, "set border 3 lc rgb '#404040'\nset tics out nomirror scale 0.6");
    pm_script_line(script, "set key outside right top vertical Left reverse samplen 2 spacing 1.2");
    if (!for_terminal)
        pm_script_line(script, "set grid back lt 1 lw 0.5 lc rgb '#e0e0e0'");
    return script;
}

void pm_script_free(PmScript *script)
{
    g_string_free(script->text, true);
    g_string_free(script->tics.list, true);
    g_string_chunk_free(script->texts);
    g_free(script);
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

void pm_script_set(PmScript *script, const char *option, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = pm_script_brief(script, keep_formatted(script, format, arguments), WIDEST_TEXT);
    va_end(arguments);
    bool lies_down = script->for_terminal && strcmp(option, "ylabel") == 0;
    pm_script_line(script, "set %s %s", lies_down ? "title" : option, pm_script_quote(script, text));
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
    if (title)
        pm_script_set(script, "key title", "%s", pm_script_brief(script, title, PM_NAME_WIDTH));
}

const char *pm_script_legend(PmScript *script, const char *entry)
{
    entry = pm_script_brief(script, entry, script->for_terminal ? WIDEST_TERMINAL_ENTRY : WIDEST_TEXT);
    return pm_script_text(script, "title %s", pm_script_quote(script, entry));
}

void pm_script_tic(PmScript *script, double position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *label = pm_script_brief(script, keep_formatted(script, format, arguments),
                                        script->for_terminal ? WIDEST_TERMINAL_TIC : WIDEST_TEXT);
    va_end(arguments);
    /* To gnuplot, the label is a format. */
    g_auto(GStrv) parts = g_strsplit(label, "%", -1);
    g_autofree char *escaped = g_strjoinv("%%", parts);
    g_string_append_printf(script->tics.list, "%s%s %.10g", script->tics.count++ ? ", " : "",
                           pm_script_quote(script, escaped), position);
    script->tics.widest = MAX(script->tics.widest, pm_text_width(label));
}

void pm_script_tics(PmScript *script, const char *axis)
{
    pm_script_line(script, "set %stics (%s)", axis, script->tics.list->str);
    script->tics = (PmTics){.list = g_string_truncate(script->tics.list, 0)};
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

void pm_script_layer(PmScript *script, const char *format, ...)
{
    g_string_append(script->text, script->layers++ ? ", \\\n     " : "plot ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(script->text, format, arguments);
    va_end(arguments);
}

void pm_script_end_panel(PmScript *script)
{
    g_string_append_c(script->text, '\n');
    script->layers = 0;
}

const char *pm_colour(size_t index)
{
    /* Okabe and Ito's colours, then three of Paul Tol's. */
    static const char *const colours[PM_COLOURS] = {
        "lc rgb '#0072B2'", "lc rgb '#E69F00'", "lc rgb '#009E73'", "lc rgb '#D55E00'", "lc rgb '#56B4E9'",
        "lc rgb '#CC79A7'", "lc rgb '#000000'", "lc rgb '#999933'", "lc rgb '#882255'", "lc rgb '#332288'",
    };
    return colours[index % PM_COLOURS];
}

int pm_symbol(size_t index)
{
    static const int symbols[] = {7, 5, 9, 13, 11, 15, 4, 8, 12};
    return symbols[index % G_N_ELEMENTS(symbols)];
}
