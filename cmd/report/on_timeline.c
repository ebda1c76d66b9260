/* The sentences on the tables of timeline. */
#include "cmd/report/sentences.h"

static double length_of(const PmTable *table, size_t row)
{
    return pm_table_number_at(table, row, "end") - pm_table_number_at(table, row, "start");
}

bool pm_tell_phases(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    size_t count = pm_table_height(table), longest = 0;
    for (size_t row = 1; row < count; row++)
        longest = length_of(table, row) > length_of(table, longest) ? row : longest;
    if (count == 1)
        pm_html(part->sentence, "The run behaves alike from start to end: ");
    else
        pm_html(part->sentence, "The run has <b>%s phases</b>. The longest lasts from %s s to %s s: ",
                pm_figure((double)count), pm_figure(pm_table_number_at(table, longest, "start")),
                pm_figure(pm_table_number_at(table, longest, "end")));
    pm_html(part->sentence, "%s.", pm_table_text_at(table, longest, "description"));
    return true;
}

bool pm_tell_ranks_in_time(PmReportPart *part, const PmReport *report)
{
    pm_html(part->sentence,
            "The map gives each rank's %s. A row that stands out is a rank that differs, and a column a "
            "moment at which all do.",
            part->table->value_label);
    return report->focus->ranks > 1;
}
