/* The sentences on tables about the threads of one trial. */
#include <math.h>
#include <string.h>

#include "cmd/report/sentences.h"
#include "core/base/text.h"
#include "plots/gnuplot/axes.h"

enum {
    MOST_SIZES_TOLD = 6,
};

static const char *say_amount_at(const PmReport *report, const PmTable *table, size_t row, const char *column)
{
    return pm_amount(report->metric, pm_table_number_at(table, row, column));
}

static size_t count_clusters(const PmTable *table)
{
    return (size_t)pm_table_number_at(table, pm_row_of_largest(table, "cluster"), "cluster");
}

/* "27, 27, 9 and 1". */
static void append_sizes(GString *html, const PmTable *table)
{
    size_t count = pm_table_height(table), told = MIN(count, MOST_SIZES_TOLD);
    for (size_t row = 0; row < told; row++)
        pm_html(html,
                row + 1 == count ? " and %zu"
                : row            ? ", %zu"
                                 : "%zu",
                (size_t)pm_table_number_at(table, row, "size"));
    if (told < count)
        pm_html(html, " and others");
}

bool pm_tell_profile(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    if (g_str_equal(table->pivot.value, "inclusive")) {
        pm_html(part->sentence, "These timers overlap, so their times do not add up to the run.");
        return true;
    }
    size_t count = pm_table_height(table), needed = 0;
    for (double sum = 0; needed < count && sum < 90; needed++)
        sum += pm_table_number_at(table, needed, "percent");
    pm_html(part->sentence,
            "The largest event is <code>%s</code>, with %s or <b>%s</b> of the mean thread's total.",
            pm_say_event(table, 0, "event"), say_amount_at(report, table, 0, "exclusive"),
            pm_percent(pm_table_number_at(table, 0, "percent") / 100));
    if (needed > 1 && needed < count)
        pm_html(part->sentence, " Of the %zu events, %zu make up nine tenths.", count, needed);
    return true;
}

bool pm_tell_imbalance(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    size_t row = 0;
    while (row < pm_table_height(table) && strcmp(pm_table_text_at(table, row, "kind"), "work") != 0)
        row++;
    if (row == pm_table_height(table) || !(pm_table_number_at(table, row, "lost") > 0)) {
        pm_html(part->sentence, "<b>No work is uneven</b> across the threads.");
        return true;
    }
    g_autofree char *slowest = pm_brief_ranks(pm_table_text_at(table, row, "slowest"));
    pm_html(part->sentence,
            "The most uneven work is <code>%s</code>: the slowest thread spends <b>%s</b> more than the mean "
            "of %s. The slowest: %s.",
            pm_say_event(table, row, "event"), say_amount_at(report, table, row, "lost"),
            say_amount_at(report, table, row, "mean"), slowest);
    double within_role = pm_table_number_at(table, row, "role_lost");
    if (within_role < 0.9 * pm_table_number_at(table, row, "lost"))
        pm_html(part->sentence, " Among threads of the same role the excess is only %s.",
                pm_amount(report->metric, within_role));
    return true;
}

bool pm_tell_causes(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    if (!pm_table_height(table))
        return false;
    size_t row = pm_row_of_largest(table, "seconds");
    pm_html(
        part->sentence,
        "Uneven work in <code>%s</code> accounts for <b>%s</b> of the %s spent waiting in <code>%s</code>.",
        pm_say_event(table, row, "cause"), say_amount_at(report, table, row, "seconds"),
        say_amount_at(report, table, row, "waiting"), pm_say_event(table, row, "event"));
    return true;
}

bool pm_tell_roles(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    pm_html(part->sentence, "The threads have <b>%zu different jobs</b>, done by ",
            pm_table_height(part->table));
    append_sizes(part->sentence, part->table);
    pm_html(part->sentence, " of them.");
    return pm_table_height(part->table) > 1;
}

bool pm_tell_clusters(PmReportPart *part, const PmReport *report)
{
    size_t threads = report->focus->threads->len, count = pm_table_height(part->table);
    if (count == 1) {
        pm_html(part->sentence, "The %zu threads form <b>one cluster</b>: no group stands apart.", threads);
        return true;
    }
    pm_html(part->sentence, "The %zu threads fall into <b>%zu clusters</b>, of ", threads, count);
    append_sizes(part->sentence, part->table);
    pm_html(part->sentence, ". In the chart, threads that behave alike lie close together.");
    return true;
}

/* The table has the same events in the same order for each cluster. */
bool pm_tell_centroids(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    size_t clusters = count_clusters(table), events = pm_table_height(table) / MAX(clusters, 1), low = 0,
           high = 0;
    if (clusters < 2 || !events)
        return false;
    for (size_t event = 0; event < events; event++) {
        size_t least = event, most = event;
        for (size_t row = event; row < pm_table_height(table); row += events) {
            double mean = pm_table_number_at(table, row, "mean");
            least = mean < pm_table_number_at(table, least, "mean") ? row : least;
            most = mean > pm_table_number_at(table, most, "mean") ? row : most;
        }
        if (pm_table_number_at(table, most, "mean") - pm_table_number_at(table, least, "mean") >
            pm_table_number_at(table, high, "mean") - pm_table_number_at(table, low, "mean")) {
            low = least;
            high = most;
        }
    }
    pm_html(part->sentence,
            "The clusters differ most in <code>%s</code>: <b>%s</b> in cluster %s against %s in cluster %s.",
            pm_say_event(table, high, "event"), say_amount_at(report, table, high, "mean"),
            pm_say_number(table, high, "cluster"), say_amount_at(report, table, low, "mean"),
            pm_say_number(table, low, "cluster"));
    part->excerpt = pm_table_slice(table, table->name, 0, 0);
    part->excerpt_rule = "That event in each cluster";
    for (size_t row = high % events; row < pm_table_height(table); row += events)
        pm_table_copy_row(part->excerpt, table, row);
    return true;
}

bool pm_tell_topology(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    static const char *const axes[] = {"x", "y", "z"};
    const PmTable *table = part->table;
    pm_html(part->sentence, "Each thread's cluster at its place in a grid of <b>");
    for (size_t axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        PmExtent places = pm_column_extent(table, pm_table_find(table, axes[axis]));
        double size = fmax(pm_table_number_at(table->plot_data, axis, "size"), places.high - places.low + 1);
        if (axis < 2 || size > 1)
            pm_html(part->sentence, axis ? " × %zu" : "%zu", (size_t)size);
    }
    pm_html(part->sentence,
            "</b>. Borders and patches point to the division of the domain; stripes, to hosts or roles.");
    return count_clusters(table) > 1;
}

bool pm_tell_outliers(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    size_t count = pm_table_height(table), row = pm_row_of_largest(table, "distance");
    if (count)
        pm_html(part->sentence,
                "<b>%zu thread%s</b> far from the rest of the cluster. The farthest is on rank %s, and "
                "differs most in <code>%s</code>.",
                count, count == 1 ? " lies" : "s lie",
                pm_phrase("%.0f", pm_table_number_at(table, row, "rank")), pm_say_event(table, row, "event"));
    return count > 0;
}

bool pm_tell_variance(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    size_t last = 0;
    while (last + 1 < pm_table_height(table) && pm_table_number_at(table, last, "cumulative") < 0.9)
        last++;
    pm_html(part->sentence, "The first component explains <b>%s</b> of how the threads differ",
            pm_percent(pm_table_number_at(table, 0, "ratio")));
    if (last)
        pm_html(part->sentence, ", and the first %zu explain %s", last + 1,
                pm_percent(pm_table_number_at(table, last, "cumulative")));
    pm_html(part->sentence, ".");
    return true;
}

bool pm_tell_loadings(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(PmRankedRow));
    for (size_t row = 0; row < pm_table_height(table); row++)
        g_array_append_vals(ranked, &(PmRankedRow){row, fabs(pm_table_number_at(table, row, "pc1"))}, 1);
    pm_rank_rows(ranked);
    part->excerpt = pm_table_slice(table, table->name, 0, 0);
    part->excerpt_rule = "The largest in the first component";
    for (size_t i = 0; i < MIN(ranked->len, part->plan->most_rows); i++)
        pm_table_copy_row(part->excerpt, table, g_array_index(ranked, PmRankedRow, i).row);
    pm_html(part->sentence, "The first component is led by <code>%s</code>, with a loading of <b>%s</b>.",
            pm_say_event(part->excerpt, 0, "event"), pm_say_number(part->excerpt, 0, "pc1"));
    return true;
}

bool pm_tell_correlation(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    if (!pm_table_height(table))
        return false;
    double r = pm_table_number_at(table, 0, "r");
    g_autofree char *rounded = pm_rounded_text(r, 3);
    pm_html(part->sentence,
            "The clearest link is between <code>%s</code> and <code>%s</code>, with <b>r = %s</b>",
            pm_say_event(table, 0, "event_a"), pm_say_event(table, 0, "event_b"), rounded);
    if (pm_table_number_at(table, 0, "single_thread") > 0)
        pm_html(part->sentence, ", which rests on a single thread.");
    else if (fabs(r) < 0.5 || pm_table_number_at(table, 0, "p_value") * (double)pm_table_height(table) > 0.05)
        pm_html(part->sentence, ", which is too weak, or from too few threads, to mean much.");
    else
        pm_html(part->sentence, ": a thread that spends more in one spends %s in the other.",
                r < 0 ? "less" : "more");
    return true;
}
