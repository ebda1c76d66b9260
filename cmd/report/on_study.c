/* The sentences on tables that compare runs. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "cmd/report/sentences.h"
#include "core/base/text.h"

enum {
    MOST_SERIES_TOLD = 4,
    MOST_EVENTS_TOLD = 3,
    MOST_SETTINGS_TOLD = 4,
};

/* The rows of one series. */
typedef struct {
    const PmReport *report;
    const PmTable *table;
    size_t first, last;
} Rows;

static Rows series_from(const PmReport *report, const PmTable *table, size_t first)
{
    Rows rows = {report, table, first, first};
    const char *name = pm_table_text_at(table, first, "series");
    while (rows.last + 1 < pm_table_height(table) &&
           strcmp(pm_table_text_at(table, rows.last + 1, "series"), name) == 0)
        rows.last++;
    return rows;
}

static bool tell_each_series(PmReportPart *part, const PmReport *report, void (*tell)(GString *, Rows))
{
    size_t count = 0;
    for (size_t first = 0; first < pm_table_height(part->table); count++) {
        Rows rows = series_from(report, part->table, first);
        const char *name = pm_table_text_at(part->table, first, "series");
        if (count < MOST_SERIES_TOLD && *name)
            pm_html(part->sentence, "<br><i>%s:</i>", name);
        if (count < MOST_SERIES_TOLD) {
            pm_html(part->sentence, " ");
            tell(part->sentence, rows);
        }
        first = rows.last + 1;
    }
    if (count > MOST_SERIES_TOLD)
        pm_html(part->sentence, "<br>The table has %zu more series.", count - MOST_SERIES_TOLD);
    return count > 0;
}

static double number_in(Rows rows, size_t row, const char *column)
{
    return pm_table_number_at(rows.table, row, column);
}

/* "64 cores". Interned. */
static const char *say_count(Rows rows, size_t row)
{
    return pm_counted(number_in(rows, row, "cores"),
                      rows.table->count_label ? rows.table->count_label : "cores");
}

/* A value of the study's measure. */
static const char *say_value(const PmReport *report, double value)
{
    return pm_amount(&report->study->compared->measure, value);
}

static const char *say_measure(const PmReport *report)
{
    return pm_study_subject(report->study->compared);
}

static void tell_speedup(GString *html, Rows rows)
{
    size_t best = rows.first;
    for (size_t row = rows.first; row <= rows.last; row++)
        best = number_in(rows, row, "speedup") >= number_in(rows, best, "speedup") ? row : best;
    if (rows.first == rows.last) {
        pm_html(html, "Only %s was measured.", say_count(rows, rows.last));
        return;
    }
    pm_html(html, "From %s to %s the run goes from %s to %s, a %sspeedup of <b>%s</b> where %s is ideal.",
            say_count(rows, rows.first), say_count(rows, rows.last),
            say_value(rows.report, number_in(rows, rows.first, "value")),
            say_value(rows.report, number_in(rows, rows.last, "value")),
            strcmp(pm_table_text_at(rows.table, rows.last, "scaling"), "weak") == 0 ? "scaled " : "",
            pm_say_number(rows.table, rows.last, "speedup"), pm_say_number(rows.table, rows.last, "ideal"));
    if (number_in(rows, rows.first, "speedup") != 1)
        pm_html(html, " That is against the best layout, at %s.",
                pm_counted(number_in(rows, rows.first, "cores") / number_in(rows, rows.first, "ideal"),
                           rows.report->study->compared->count_label));
    if (best == rows.first)
        pm_html(html, " No larger count does better than the first.");
    else if (best != rows.last)
        pm_html(html, " The best is <b>%s, at %s</b>.", pm_say_number(rows.table, best, "speedup"),
                say_count(rows, best));
}

bool pm_tell_speedup(PmReportPart *part, const PmReport *report)
{
    return tell_each_series(part, report, tell_speedup);
}

static void tell_efficiency(GString *html, Rows rows)
{
    const double fair = 0.7;
    if (rows.first == rows.last && number_in(rows, rows.first, "efficiency") == 1) {
        pm_html(html, "Only %s was measured.", say_count(rows, rows.last));
        return;
    }
    size_t end = rows.first;
    while (end < rows.last && number_in(rows, end + 1, "efficiency") >= fair)
        end++;
    pm_html(html, "At %s the efficiency is <b>%s</b>.", say_count(rows, rows.last),
            pm_percent(number_in(rows, rows.last, "efficiency")));
    if (end < rows.last)
        pm_html(html, " It first falls below %s at %s.", pm_percent(fair), say_count(rows, end + 1));
}

bool pm_tell_efficiency(PmReportPart *part, const PmReport *report)
{
    return tell_each_series(part, report, tell_efficiency);
}

static void tell_pop(GString *html, Rows rows)
{
    static const char *const factors[] = {"load_balance", "communication_efficiency", "computation_scaling"};
    const char *weakest = factors[0];
    for (size_t i = 1; i < G_N_ELEMENTS(factors); i++)
        if (number_in(rows, rows.last, factors[i]) < number_in(rows, rows.last, weakest))
            weakest = factors[i];
    g_autofree char *name = g_strdelimit(g_strdup(weakest), "_", ' ');
    pm_html(html, "At %s it is %s, and the weakest factor is <b>%s, at %s</b>.", say_count(rows, rows.last),
            pm_percent(number_in(rows, rows.last, "global_efficiency")), name,
            pm_percent(number_in(rows, rows.last, weakest)));
    if (number_in(rows, rows.last, "thread_efficiency") != 1)
        pm_html(html, " Over all threads the parallel efficiency is %s: %s from MPI × %s from the threads.",
                pm_percent(number_in(rows, rows.last, "parallel_efficiency")),
                pm_percent(number_in(rows, rows.last, "mpi_efficiency")),
                pm_percent(number_in(rows, rows.last, "thread_efficiency")));
}

bool pm_tell_pop(PmReportPart *part, const PmReport *report)
{
    pm_html(part->sentence,
            "The global efficiency is load balance × communication efficiency × computation scaling.");
    return tell_each_series(part, report, tell_pop);
}

/* The rows at a series' largest count, by a column from the largest down. */
static GArray *rank_events(Rows rows, const char *column)
{
    GArray *ranked = g_array_new(false, false, sizeof(PmRankedRow));
    for (size_t row = rows.first; row <= rows.last; row++) {
        PmRankedRow event = {row, fmax(number_in(rows, row, column), -INFINITY)};
        if (number_in(rows, row, "cores") == number_in(rows, rows.last, "cores"))
            g_array_append_val(ranked, event);
    }
    pm_rank_rows(ranked);
    return ranked;
}

/* The first rows of such a table are those of the baseline, where nothing has happened yet. */
static void excerpt_largest_count(PmReportPart *part, const PmReport *report, const char *column)
{
    size_t each = MAX(part->plan->most_rows / report->study->compared->all_series->len, 1);
    part->excerpt = pm_table_slice(part->table, part->table->name, 0, 0);
    part->excerpt_rule = "The largest at the highest count";
    for (size_t first = 0; first < pm_table_height(part->table);) {
        Rows rows = series_from(report, part->table, first);
        g_autoptr(GArray) ranked = rank_events(rows, column);
        for (size_t i = 0; i < MIN(ranked->len, each); i++)
            pm_table_copy_row(part->excerpt, part->table, g_array_index(ranked, PmRankedRow, i).row);
        first = rows.last + 1;
    }
}

static void tell_breakdown(GString *html, Rows rows)
{
    g_autoptr(GArray) ranked = rank_events(rows, "fraction");
    size_t top = g_array_index(ranked, PmRankedRow, 0).row, start = rows.first;
    if (ranked->len > 1 && strcmp(pm_table_text_at(rows.table, top, "event"), "other") == 0)
        top = g_array_index(ranked, PmRankedRow, 1).row;
    while (strcmp(pm_table_text_at(rows.table, start, "event"), pm_table_text_at(rows.table, top, "event")) !=
           0)
        start++;
    pm_html(html, "At %s the largest event is <code>%s</code>, with a share of <b>%s</b>",
            say_count(rows, top), pm_say_event(rows.table, top, "event"),
            pm_percent(number_in(rows, top, "fraction")));
    if (start != top)
        pm_html(html, "; at %s it has %s", say_count(rows, start),
                pm_percent(number_in(rows, start, "fraction")));
    pm_html(html, ".");
}

bool pm_tell_breakdown(PmReportPart *part, const PmReport *report)
{
    excerpt_largest_count(part, report, "fraction");
    return tell_each_series(part, report, tell_breakdown);
}

static void tell_losses(GString *html, Rows rows)
{
    g_autoptr(GArray) ranked = rank_events(rows, "loss");
    size_t told = 0;
    pm_html(html, "At %s ", say_count(rows, rows.last));
    for (; told < MIN(ranked->len, MOST_EVENTS_TOLD) && g_array_index(ranked, PmRankedRow, told).value > 0;
         told++) {
        PmRankedRow event = g_array_index(ranked, PmRankedRow, told);
        pm_html(html, told ? ", <code>%s</code> %s" : "<code>%s</code> loses <b>%s</b>",
                pm_say_event(rows.table, event.row, "event"), pm_percent(event.value));
    }
    pm_html(html, told ? "." : "no event loses anything.");
}

bool pm_tell_losses(PmReportPart *part, const PmReport *report)
{
    pm_html(part->sentence, "An event's loss is the part of the run that it takes beyond ideal scaling.");
    excerpt_largest_count(part, report, "loss");
    return tell_each_series(part, report, tell_losses);
}

/* The run time comes first in each series. */
static void tell_model(GString *html, Rows rows)
{
    const char *formula = pm_table_text_at(rows.table, rows.first, "formula");
    if (!*formula) {
        pm_html(html, "No law fits %s.", say_measure(rows.report));
        return;
    }
    pm_html(html, "The best fit to %s is <b>%s</b> (%s), with an error of %s.", say_measure(rows.report),
            formula, pm_table_text_at(rows.table, rows.first, "model"),
            pm_percent(number_in(rows, rows.first, "error")));
    if (number_in(rows, rows.first, "serial_fraction") > 0)
        pm_html(html, " Its serial fraction is %s%%.",
                pm_figure(100 * number_in(rows, rows.first, "serial_fraction")));
    if (number_in(rows, rows.first, "peak") > 0)
        pm_html(html, " Its speedup peaks at a count of %s.", pm_say_number(rows.table, rows.first, "peak"));
}

bool pm_tell_model(PmReportPart *part, const PmReport *report)
{
    return tell_each_series(part, report, tell_model);
}

static void tell_prediction(GString *html, Rows rows)
{
    if (strcmp(pm_table_text_at(rows.table, rows.first, "event"), "total") != 0 ||
        isnan(number_in(rows, rows.first, "value"))) {
        pm_html(html, "There is no law to predict %s by.", say_measure(rows.report));
        return;
    }
    pm_html(html, "At %s the model predicts <b>%s</b>", say_count(rows, rows.first),
            say_value(rows.report, number_in(rows, rows.first, "value")));
    if (isfinite(number_in(rows, rows.first, "high")))
        pm_html(html, ", with a 95%% interval from %s to %s", pm_say_number(rows.table, rows.first, "low"),
                say_value(rows.report, number_in(rows, rows.first, "high")));
    pm_html(html, ".");
}

bool pm_tell_predictions(PmReportPart *part, const PmReport *report)
{
    return tell_each_series(part, report, tell_prediction);
}

bool pm_tell_gate(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    size_t worst = 0, failing = 0;
    for (size_t row = 0; row < pm_table_height(table); row++) {
        failing += strcmp(pm_table_text_at(table, row, "gate"), "fail") == 0;
        if (pm_table_number_at(table, row, "slowdown_percent") >
            pm_table_number_at(table, worst, "slowdown_percent"))
            worst = row;
    }
    const char *series = pm_table_text_at(table, worst, "series");
    double slowdown = pm_table_number_at(table, worst, "slowdown_percent") / 100;
    pm_html(part->sentence, "The history <b>%s</b> the gate", failing ? "fails" : "passes");
    if (failing && pm_table_height(table) > 1)
        pm_html(part->sentence, " in %zu of %zu series", failing, pm_table_height(table));
    if (slowdown > 0)
        pm_html(part->sentence, ": %s%s%s is %s worse than its best lasting level", say_measure(report),
                *series ? " of " : "", series, pm_percent(slowdown));
    pm_html(part->sentence, ".");
    return true;
}

bool pm_tell_history(PmReportPart *part, const PmReport *report)
{
    const PmTable *table = part->table;
    size_t latest = SIZE_MAX, changes = 0;
    for (size_t row = 0; row < pm_table_height(table); row++) {
        if (strcmp(pm_table_text_at(table, row, "event"), "total") == 0) {
            latest = row;
            changes++;
        }
    }
    if (!changes) {
        pm_html(part->sentence, "There is <b>no lasting change</b> in %s over %zu runs.", say_measure(report),
                (size_t)report->study->runs->len);
        return true;
    }
    const char *trial = pm_table_text_at(table, latest, "trial");
    double change = pm_table_number_at(table, latest, "change_percent") / 100;
    if (changes > 1)
        pm_html(part->sentence, "There are %zu changes of level. ", changes);
    if (*pm_table_text_at(table, latest, "series"))
        pm_html(part->sentence, "<i>%s:</i> ", pm_table_text_at(table, latest, "series"));
    pm_html(part->sentence, "At <b>%s</b> %s %s by <b>%s</b>, from %s to %s.", trial, say_measure(report),
            change > 0 ? "rose" : "fell", pm_percent(fabs(change)),
            say_value(report, pm_table_number_at(table, latest, "before")),
            say_value(report, pm_table_number_at(table, latest, "after")));
    for (size_t row = latest + 1; row < pm_table_height(table); row++) {
        if (strcmp(pm_table_text_at(table, row, "trial"), trial) != 0)
            continue;
        pm_html(part->sentence, " With it <code>%s</code> went from %s to %s.",
                pm_say_event(table, row, "event"),
                pm_amount(report->metric, pm_table_number_at(table, row, "before")),
                pm_amount(report->metric, pm_table_number_at(table, row, "after")));
        break;
    }
    return true;
}

bool pm_tell_changed_settings(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t row = 0; row < pm_table_height(part->table); row++) {
        const char *key = pm_intern(pm_table_text_at(part->table, row, "key"));
        if (!g_ptr_array_find(keys, key, NULL))
            g_ptr_array_add(keys, (void *)key);
    }
    g_autofree char *names = pm_join_some(keys, MOST_SETTINGS_TOLD);
    pm_html(part->sentence, "<b>%zu key%s</b> changed where a new level began: %s.", (size_t)keys->len,
            pm_plural(keys->len), names);
    return keys->len > 0;
}

static void tell_repeats(GString *html, Rows rows)
{
    g_autofree double *times = g_new(double, rows.last - rows.first + 1);
    size_t count = 0;
    for (size_t row = rows.first; row <= rows.last; row++)
        if (strcmp(pm_table_text_at(rows.table, row, "event"), "total") == 0)
            times[count++] = number_in(rows, row, "value");
    double mean = gsl_stats_mean(times, 1, count);
    if (count < 2) {
        pm_html(html, "The one run takes %s.", say_value(rows.report, mean));
        return;
    }
    pm_html(html, "The %zu runs take %s on average, from %s to %s, with a standard deviation of <b>%s</b>.",
            count, say_value(rows.report, mean), pm_figure(gsl_stats_min(times, 1, count)),
            say_value(rows.report, gsl_stats_max(times, 1, count)),
            pm_percent(gsl_stats_sd(times, 1, count) / mean));
}

bool pm_tell_repeats(PmReportPart *part, const PmReport *report)
{
    part->excerpt = pm_table_slice(part->table, part->table->name, 0, 0);
    part->excerpt_rule = "The run times";
    for (size_t row = 0; row < pm_table_height(part->table); row++)
        if (strcmp(pm_table_text_at(part->table, row, "event"), "total") == 0)
            pm_table_copy_row(part->excerpt, part->table, row);
    return tell_each_series(part, report, tell_repeats);
}
