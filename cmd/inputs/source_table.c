#include "cmd/inputs/source_table.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"

PmTable *pm_source_table(PmTable *events, PmSourceFiles *sources, size_t most_lines)
{
    PmTable *table = pm_table_new("source");
    table->plot_data = events;
    pm_table_columns(table, PM_TEXT, "trial");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "calls,exclusive,inclusive,percent");
    const char *unit = pm_table_column(events, pm_table_find(events, "exclusive"))->unit;
    pm_table_set_unit(table, "exclusive,inclusive", unit ? unit : "");
    pm_table_columns(table, PM_TEXT, "file");
    pm_table_columns(table, PM_NUMBER, "line");
    pm_table_columns(table, PM_TEXT, "status,detail,source");
    size_t failed = 0, shown = 0;
    for (size_t row = 0; row < pm_table_height(events); row++) {
        const char *event = pm_table_text_at(events, row, "event");
        g_autoptr(PmExcerpt) excerpt = pm_source_excerpt(sources, event, most_lines);
        shown += excerpt->lines->len > 0;
        failed += !excerpt->lines->len && (excerpt->file || excerpt->detail);
        g_ptr_array_add(excerpt->lines, NULL);
        g_autofree char *text = g_strjoinv("\n", (char **)excerpt->lines->pdata);
        pm_table_text(table, pm_table_text_at(events, row, "trial"));
        pm_table_text(table, event);
        pm_table_put(
            table, pm_table_number_at(events, row, "calls"), pm_table_number_at(events, row, "exclusive"),
            pm_table_number_at(events, row, "inclusive"), pm_table_number_at(events, row, "percent"));
        pm_table_text(table, excerpt->file);
        pm_table_put(table, excerpt->first ? (double)excerpt->first : NAN);
        pm_table_text(table, excerpt->status);
        pm_table_text(table, excerpt->detail);
        pm_table_text(table, text);
    }
    if (failed)
        pm_warn("for %zu event%s the source file is missing, ambiguous, unreadable or too short", failed,
                pm_plural(failed));
    else if (!shown)
        pm_warn("no event names a source line or a routine under --source; TAU records lines with "
                "TAU_SAMPLING=1, or when built in with tau_cc.sh");
    return table;
}
