/* The sentences on the call tree and on the counters of one trial. */
#include <math.h>

#include "cmd/report/sentences.h"
#include "core/base/text.h"

bool pm_tell_tree(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    size_t end = 0, steps = 0;
    for (size_t row = 0; row < pm_table_height(table); row++) {
        steps += pm_table_number_at(table, row, "hot") > 0;
        end = pm_table_number_at(table, row, "hot") > 0 ? row : end;
    }
    if (steps > 1)
        pm_html(part->sentence,
                "The hot path, which always enters the largest callee, leads from <code>%s</code> to "
                "<code>%s</code>, "
                "with %s or <b>%s</b> of the run. ",
                pm_say_event(table, 0, "event"), pm_say_event(table, end, "event"),
                pm_amount(report->metric, pm_table_number_at(table, end, "inclusive")),
                pm_percent(pm_table_number_at(table, end, "percent") / 100));
    pm_html(part->sentence, "In the list, a click on a routine opens or closes what it calls.");
    return pm_table_height(table) > 1;
}

bool pm_tell_counters(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    size_t count = pm_table_height(part->table), row = pm_row_of_largest(part->table, "count");
    if (count)
        pm_html(part->sentence,
                "The run recorded <b>%zu counter%s</b>. <code>%s</code> has the most samples: %s, with a "
                "mean of %s.",
                count, pm_plural(count), pm_table_text_at(part->table, row, "counter"),
                pm_say_number(part->table, row, "count"), pm_say_number(part->table, row, "mean"));
    return count > 0;
}

static double sum_of(const PmTable *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < pm_table_height(table); row++)
        sum += fmax(pm_table_number_at(table, row, column), 0);
    return sum;
}

bool pm_tell_messages(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    size_t row = pm_row_of_largest(table, "bytes");
    if (pm_table_height(table))
        pm_html(part->sentence,
                "The ranks sent <b>%s</b> in %s messages. The most, %s, went from rank %zu to rank %zu.",
                pm_bytes(sum_of(table, "bytes")), pm_figure(sum_of(table, "messages")),
                pm_bytes(pm_table_number_at(table, row, "bytes")),
                (size_t)pm_table_number_at(table, row, "sender"),
                (size_t)pm_table_number_at(table, row, "receiver"));
    return pm_table_height(table) > 0;
}

bool pm_tell_io(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    pm_html(part->sentence, "The run read and wrote <b>%s</b> in %s calls.",
            pm_bytes(sum_of(part->table, "bytes")), pm_figure(sum_of(part->table, "calls")));
    return pm_table_height(part->table) > 0;
}

bool pm_tell_memory(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    bool of_heap = sum_of(table, "resident_peak") == 0;
    const char *column = of_heap ? "heap_peak" : "resident_peak";
    size_t row = pm_row_of_largest(table, column);
    if (sum_of(table, column) > 0)
        pm_html(part->sentence, "The %s peaks at <b>%s</b>, on rank %zu.",
                of_heap ? "heap" : "resident memory", pm_bytes(pm_table_number_at(table, row, column)),
                (size_t)pm_table_number_at(table, row, "rank"));
    return sum_of(table, column) > 0;
}
