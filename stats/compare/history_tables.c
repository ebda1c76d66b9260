#include "stats/compare/history_tables.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    FEW_RUNS = 6,
    MOST_NAMED = 4,
};

static const char *kind_of(const PmCourse *course, size_t level)
{
    if (pm_course_step(course, level - 1)->mean == 0)
        return "new";
    if (pm_course_step(course, level)->mean == 0)
        return "gone";
    return pm_course_step(course, level)->gradual ? "drift" : "step";
}

/* A row of a timing table is known better by its date or version than by its line. */
static const char *order_value(const PmHistory *history, const PmRun *run)
{
    return history->options.order ? pm_metadata_get(run->metadata, history->options.order) : NULL;
}

PmTable *pm_history_changes_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("changes");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "trial");
    pm_table_columns(table, PM_NUMBER, "before,after,change_percent,p_value,runs");
    pm_table_columns(table, PM_TEXT, "kind,gate,series");
    pm_table_columns(table, PM_PROSE, "metadata");
    for (size_t c = 0; c < history->courses->len; c++) {
        const PmCourse *course = history->courses->pdata[c];
        for (size_t level = 1; level < course->steps->len; level++) {
            const PmStep *step = pm_course_step(course, level);
            double percent = pm_course_percent(course, level);
            g_autoptr(GArray) differences = pm_course_differences(course, level);
            g_autofree char *metadata = pm_differences_text(differences);
            pm_table_text(table, course->track->name);
            pm_table_text(table, pm_course_run(course, step->first)->name);
            pm_table_put(table, pm_course_step(course, level - 1)->mean, step->mean,
                         isfinite(percent) ? percent : NAN, step->p_value, (double)step->count);
            pm_table_text(table, kind_of(course, level));
            pm_table_text(table, course->regressed && level + 1 == course->steps->len ? "fail" : NULL);
            pm_table_text(table, course->timeline->name);
            pm_table_text(table, metadata);
        }
    }
    return table;
}

PmTable *pm_history_metadata_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("metadata");
    pm_table_columns(table, PM_TEXT, "trial,key");
    pm_table_columns(table, PM_PROSE, "before,after");
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t c = 0; c < history->courses->len; c++) {
        const PmCourse *course = history->courses->pdata[c];
        for (size_t level = 1; level < course->steps->len; level++) {
            const PmRun *run = pm_course_run(course, pm_course_step(course, level)->first);
            if (!g_hash_table_add(listed, (void *)run))
                continue;
            g_autoptr(GArray) differences = pm_course_differences(course, level);
            for (size_t i = 0; i < differences->len; i++) {
                const PmDifference *difference = &g_array_index(differences, PmDifference, i);
                pm_table_text(table, run->name);
                pm_table_text(table, difference->key);
                pm_table_text(table, difference->before);
                pm_table_text(table, difference->after);
            }
        }
    }
    return table;
}

PmTable *pm_history_levels_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("levels");
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "trial,order");
    pm_table_columns(table, PM_NUMBER, "value,level,isolated");
    table->pivot = (PmPivot){"series,trial", "event", "value"};
    const PmRun *model = pm_course_run(history->courses->pdata[0], 0);
    table->value_label = pm_track_label(model, history->options.selection, false);
    table->series_label = pm_track_label(model, history->options.selection, true);
    table->count_label = history->options.order ? history->options.order : "trial";
    for (size_t c = 0; c < history->courses->len; c++) {
        const PmCourse *course = history->courses->pdata[c];
        for (size_t level = 0; level < course->steps->len; level++) {
            const PmStep *step = pm_course_step(course, level);
            for (size_t r = step->first; r < step->first + step->count; r++) {
                pm_table_text(table, course->timeline->name);
                pm_table_text(table, course->track->name);
                pm_table_text(table, pm_course_run(course, r)->name);
                pm_table_text(table, order_value(history, pm_course_run(course, r)));
                pm_table_put(table, course->track->values[r], step->mean, course->isolated[r]);
            }
        }
    }
    return table;
}

static char *subject_of(const PmCourse *course)
{
    const char *series = course->timeline->name;
    const PmMetric *metric = &pm_course_run(course, 0)->metric;
    const char *total = metric->kind == PM_METRIC_COUNTER ? metric->name : "the run time";
    return g_strdup_printf("%s%s%s%s", course->is_total ? total : course->track->name, *series ? " (" : "",
                           series, *series ? ")" : "");
}

static void warn_of_regression(const PmHistory *history, const PmCourse *course)
{
    size_t level = course->steps->len - 1;
    const PmStep *step = pm_course_step(course, level);
    const PmRun *run = pm_course_run(course, step->first);
    double percent = pm_course_percent(course, level);
    g_autofree char *subject = subject_of(course);
    g_autoptr(GString) text = g_string_new(subject);
    if (isfinite(percent))
        g_string_append_printf(text, " rose by %.1f%% %s %s", percent,
                               step->gradual ? "in a drift around" : "at", run->name);
    else
        g_string_append_printf(text, " is new at %s", run->name);
    if (order_value(history, run))
        g_string_append_printf(text, " (%s %s)", history->options.order, order_value(history, run));
    if (isfinite(percent))
        g_string_append_printf(text, ", which is over the threshold of %g%%", history->options.threshold);
    pm_warn("regression: %s%s", text->str, step->count == 1 ? "; only this run shows it so far" : "");
}

/* The ways in which a history can pass the gate and still end slow. */
static void remark_on_pass(const PmHistory *history, const PmCourse *total)
{
    size_t count = total->timeline->runs->len, last = total->steps->len - 1, fastest = 0;
    double level = pm_course_step(total, last)->mean, threshold = history->options.threshold;
    g_autofree char *subject = subject_of(total);
    if (last)
        pm_note("no regression: %s last changed at %s, by %+.1f%%", subject,
                pm_course_run(total, pm_course_step(total, last)->first)->name,
                pm_course_percent(total, last));
    else
        pm_note("no lasting change in %s over %zu runs%s", subject, count,
                count < FEW_RUNS ? "; so few show only a change far above their noise" : "");

    for (size_t i = 1; i < last; i++)
        if (pm_course_step(total, i)->mean < pm_course_step(total, fastest)->mean)
            fastest = i;
    double crept = 100 * (level / pm_course_step(total, fastest)->mean - 1);
    if (fastest + 1 < last && crept > threshold)
        pm_warn("%s is %.1f%% above the level it had from %s, though its latest change passes", subject,
                crept, pm_course_run(total, pm_course_step(total, fastest)->first)->name);

    double sum = 0, others = 0;
    for (size_t r = pm_course_step(total, last)->first; r + 1 < count; r++) {
        sum += total->isolated[r] ? 0 : total->track->values[r];
        others += !total->isolated[r];
    }
    double above = others > 0 ? 100 * (total->track->values[count - 1] * others / sum - 1) : 0;
    if (above > threshold + 1e-9)
        pm_warn("the last run, %s, is %.1f%% above those before it; more runs will tell a change from noise",
                pm_course_run(total, count - 1)->name, above);
}

static void note_isolated(const PmCourse *total)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t r = 0; r < total->timeline->runs->len; r++)
        if (total->isolated[r])
            g_ptr_array_add(names, pm_course_run(total, r)->name);
    g_autofree char *list = pm_join_some(names, MOST_NAMED);
    if (names->len)
        pm_note("unusual run times that make no lasting level are set aside: %s", list);
}

void pm_history_remark(const PmHistory *history)
{
    for (size_t c = 0; c < history->courses->len; c++) {
        const PmCourse *course = history->courses->pdata[c];
        if (course->is_total)
            note_isolated(course);
        if (course->regressed)
            warn_of_regression(history, course);
        else if (course->is_total)
            remark_on_pass(history, course);
    }
}
