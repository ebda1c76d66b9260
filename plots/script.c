#include "plots/script.h"

#include <math.h>
#include <string.h>

#include "core/cell_text.h"
#include "core/names.h"
#include "core/text.h"

PmScript *pm_script_new(bool for_terminal)
{
    PmScript *script = g_new(PmScript, 1);
    *script = (PmScript){.text = g_string_new(NULL),
                         .width = 800,
                         .height = 500,
                         .lines = 26,
                         .for_terminal = for_terminal,
                         .quoted = g_string_chunk_new(256)};
    pm_script_line(script, "set border 3 lc rgb '#404040'\nset tics out nomirror scale 0.6");
    pm_script_line(script, "set key outside right top vertical Left reverse samplen 2 spacing 1.2");
    if (!for_terminal)
        pm_script_line(script, "set grid back lt 1 lw 0.5 lc rgb '#e0e0e0'");
    return script;
}

void pm_script_free(PmScript *script)
{
    g_string_free(script->text, true);
    g_string_chunk_free(script->quoted);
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

/* gnuplot runs backquotes and expands @ before it reads a string, and octal escapes only after. */
const char *pm_script_quote(PmScript *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = pm_printable(raw);
    g_autoptr(GString) literal = g_string_new("\"");
    for (const char *c = text; *c; c++) {
        if (*c == '\\')
            g_string_append(literal,
                            "\xe2\x88\x96"); /* a look-alike: each terminal reads escapes its own way */
        else if (strchr("\"`@", *c))
            g_string_append_printf(literal, g_ascii_isdigit(c[1]) ? "\\%03o\".\"" : "\\%03o", (unsigned)*c);
        else
            g_string_append_c(literal, *c);
    }
    return g_string_chunk_insert(script->quoted, g_string_append_c(literal, '"')->str);
}

void pm_script_labels(PmScript *script, const char *x, const char *y)
{
    if (x)
        pm_script_line(script, "set xlabel %s", pm_script_quote(script, "%s", x));
    if (y)
        pm_script_line(script, "set %s %s", script->for_terminal ? "title" : "ylabel",
                       pm_script_quote(script, "%s", y));
}

void pm_script_tics(PmScript *script, const char *axis, const char *const *labels, const double *positions,
                    size_t count)
{
    g_string_append_printf(script->text, "set %stics (", axis);
    for (size_t i = 0; i < count; i++) {
        /* A tic's label is a format. */
        g_auto(GStrv) parts = g_strsplit(labels[i], "%", -1);
        g_autofree char *label = g_strjoinv("%%", parts);
        g_string_append_printf(script->text, "%s%s %.10g", i ? ", " : "",
                               pm_script_quote(script, "%s", label), positions ? positions[i] : (double)i);
    }
    pm_script_line(script, ")");
}

void pm_script_rows(PmScript *script, const char *const *labels, size_t count, size_t lines_each)
{
    double margin = script->for_terminal ? 0.5 + 0.5 / (double)lines_each : 0.5;
    if (script->for_terminal) {
        script->lines = count * lines_each + 9;
        pm_script_line(script, "set tmargin 3\nset bmargin 4");
    }
    pm_script_line(script, "set yrange [%g:%g]", (double)count - 1 + margin, -margin);
    pm_script_tics(script, "y", labels, NULL, count);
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

GStrv pm_short_events(const PmTable *table, const char *column)
{
    g_autofree const char **names = g_new(const char *, pm_table_height(table) + 1);
    for (size_t row = 0; row < pm_table_height(table); row++)
        names[row] = pm_table_text_at(table, row, column);
    return pm_names_shorten(names, pm_table_height(table), PM_NAME_WIDTH);
}

GStrv pm_short_columns(const PmTable *table, size_t first)
{
    size_t count = pm_table_width(table) - first;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = pm_table_column(table, first + i)->name;
    return pm_names_shorten(names, count, PM_NAME_WIDTH);
}
