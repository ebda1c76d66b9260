/* Findings as numbered paragraphs. */
#include <math.h>

#include "cmd/output/writers.h"
#include "core/base/text.h"
#include "mining/diagnose/context/wording.h"

enum {
    NARROWEST = 30,
    WIDEST = 100,
};

static char *heading(const PmTable *table, size_t row)
{
    const char *event = pm_table_text_at(table, row, "event"),
               *series = pm_table_text_at(table, row, "series");
    double seconds = pm_table_number_at(table, row, "seconds"),
           percent = pm_table_number_at(table, row, "percent");
    g_autofree char *severity = g_ascii_strup(pm_table_text_at(table, row, "severity"), -1);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", severity, pm_table_text_at(table, row, "rule"));
    if (*event)
        g_string_append_printf(text, " in %s%s", pm_short(event),
                               pm_and_others(pm_table_number_at(table, row, "event_share")));
    if (!isnan(percent))
        g_string_append_printf(text, ": %s%s of",
                               isnan(seconds) ? "" : pm_phrase("%s s, ", pm_figure(seconds)),
                               percent < 0.1 ? "under 0.1%" : pm_percent(percent / 100));
    g_string_append_printf(text, isnan(percent) ? " (%s)" : " %s", pm_table_text_at(table, row, "trial"));
    if (*series)
        g_string_append_printf(text, ", series %s", series);
    return g_string_free(text, false);
}

void pm_write_findings(FILE *file, const PmTable *table, PmWriteStyle style)
{
    size_t width = style.width ? CLAMP(style.width, NARROWEST, WIDEST) : WIDEST;
    if (table->summary) {
        pm_write_paragraph(file, NULL, table->summary, width);
        fputc('\n', file);
    }
    if (!pm_table_height(table))
        fputs("No findings.\n", file);
    for (size_t row = 0; row < pm_table_height(table); row++) {
        g_autofree char *title = heading(table, row);
        g_autofree char *command = pm_printable(pm_table_text_at(table, row, "command"));
        fputs(row ? "\n" : "", file);
        pm_write_paragraph(file, pm_phrase("%2zu. ", row + 1), title, width);
        pm_write_paragraph(file, "", pm_table_text_at(table, row, "evidence"), width);
        pm_write_paragraph(file, "", pm_phrase("Advice: %s", pm_table_text_at(table, row, "advice")), width);
        fprintf(file, "%*s$ %s\n", PM_PARAGRAPH_INDENT, "", command); /* on one line, to be copied */
    }
}
