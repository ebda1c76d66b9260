/* Events beside their source, for reading: a heading for each, and its numbered lines. */
#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/text.h"

enum {
    WIDEST_NAME = 50,
    TAB = 8,
};

static void write_fitted(FILE *file, const char *text, size_t width)
{
    g_autofree char *printable = pm_printable(text);
    bool cut = width > 3 && pm_text_width(printable) > width;
    fprintf(file, "%.*s%s\n", (int)(cut ? pm_text_fit(printable, width - 3) : strlen(printable)), printable,
            cut ? "..." : "");
}

static void write_code(FILE *file, const char *source, double first, size_t width)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%12.0f | ", first + (double)i);
        size_t margin = line->len;
        for (const char *c = lines[i]; *c; c++) {
            if (*c == '\t')
                g_string_append_printf(line, "%*s", (int)(TAB - (line->len - margin) % TAB), "");
            else
                g_string_append_c(line, *c);
        }
        write_fitted(file, g_strchomp(line->str), width);
    }
}

static void append_number(GString *line, const char *format, double number, PmWriteStyle style)
{
    g_autofree char *text = isnan(number) ? g_strdup("") : g_strdup_printf(format, number);
    g_string_append(line, style.decimal_comma ? g_strdelimit(text, ".", ',') : text);
}

static void write_heading(FILE *file, const PmTable *table, size_t row, const char *name, PmWriteStyle style)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_number(line, "%5.1f%%  ", pm_table_number_at(table, row, "percent"), style);
    g_string_append(line, name);
    if (g_str_has_prefix(pm_table_text_at(table, row, "event"), "[SAMPLE] "))
        g_string_append(line, " (sampled)");
    append_number(line, "  exclusive %.4g", pm_table_number_at(table, row, "exclusive"), style);
    append_number(line, "  inclusive %.4g", pm_table_number_at(table, row, "inclusive"), style);
    write_fitted(file, line->str, 0);

    const char *status = pm_table_text_at(table, row, "status"),
               *detail = pm_table_text_at(table, row, "detail");
    const char *path = pm_table_text_at(table, row, "file");
    g_string_printf(line, "%*s%s", TAB, "", path);
    append_number(line, ":%.0f", pm_table_number_at(table, row, "line"), style);
    if (strcmp(status, "found") != 0)
        g_string_append_printf(line, "%s(%s%s%s)", *path ? " " : "", status, *detail ? ": " : "", detail);
    write_fitted(file, line->str, 0);
}

void pm_write_source(FILE *file, const PmTable *table, PmWriteStyle style)
{
    size_t rows = pm_table_height(table);
    bool several_trials = false;
    for (size_t row = 1; row < rows; row++)
        several_trials |=
            strcmp(pm_table_text_at(table, row, "trial"), pm_table_text_at(table, 0, "trial")) != 0;
    g_auto(GStrv) names = pm_short_cells(table, "event", WIDEST_NAME);
    for (size_t row = 0; row < rows; row++) {
        const char *trial = pm_table_text_at(table, row, "trial");
        fputs(row ? "\n" : "", file);
        if (several_trials && (!row || strcmp(trial, pm_table_text_at(table, row - 1, "trial")) != 0))
            write_fitted(file, trial, style.width);
        write_heading(file, table, row, names[row], style);
        write_code(file, pm_table_text_at(table, row, "source"), pm_table_number_at(table, row, "line"),
                   style.width);
    }
}
