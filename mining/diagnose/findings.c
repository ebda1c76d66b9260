#include "mining/diagnose/findings.h"

#include <math.h>
#include <string.h>

#include "core/base/rounding.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

enum {
    MOST_SERIES_APART = 4 /* with more, a finding that several share is listed once */
};

typedef struct {
    const PmFinding *finding;
    const PmTimeBudget *budget;
    const PmSeriesContext *context; /* NULL if the run does not stand for one */
    bool of_every_run;
    PmSeverity severity;
    GPtrArray *others; /* the names of further runs with this finding; may be NULL */
} Entry;

static bool is_of_every_run(const PmFinding *finding)
{
    const PmRule *rule = pm_rules;
    while (rule->name != finding->rule)
        rule++;
    return rule->of_every_run;
}

static PmSeverity severity_of(const PmFinding *finding, const PmTimeBudget *budget)
{
    if (!(finding->won > 0))
        return finding->severity;
    double share = finding->won / budget->time * (1 + 1e-9);
    if (share < PM_WARNING_SHARE || pm_is_short_run(budget))
        return PM_NOTE;
    PmSeverity severity = share < PM_CRITICAL_SHARE ? PM_WARNING : PM_CRITICAL;
    return MIN(severity, finding->ceiling);
}

static int by_rank(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    double one = left->finding->won, other = right->finding->won;
    int order = pm_exceeds(other, one) - pm_exceeds(one, other);
    return order ? order : (int)right->severity - (int)left->severity;
}

static void clear_entry(void *entry)
{
    g_clear_pointer(&((Entry *)entry)->others, g_ptr_array_unref);
}

static GArray *rank_findings(const PmSeriesContexts *contexts)
{
    g_autoptr(GHashTable) context_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < contexts->list->len; i++)
        g_hash_table_insert(context_of, g_array_index(contexts->list, PmSeriesContext, i).budget,
                            &g_array_index(contexts->list, PmSeriesContext, i));
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    for (size_t r = 0; r < contexts->study->given->len; r++) {
        const PmTimeBudget *budget = g_hash_table_lookup(contexts->budgets, contexts->study->given->pdata[r]);
        for (size_t i = 0; i < budget->findings->len; i++) {
            const PmFinding *finding = budget->findings->pdata[i];
            Entry entry = {finding,
                           budget,
                           g_hash_table_lookup(context_of, budget),
                           is_of_every_run(finding),
                           severity_of(finding, budget),
                           NULL};
            if (entry.context || entry.of_every_run)
                g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, by_rank);
    return entries;
}

static const char *label_of(const PmSeriesContexts *contexts, const Entry *entry)
{
    bool by_series =
        entry->context && entry->context->baseline && contexts->list->len > 1 && !entry->of_every_run;
    return by_series ? entry->context->series->name : entry->budget->run->name;
}

static void fold_repeated(const PmSeriesContexts *contexts, GArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        for (guint k = i + 1;
             k < entries->len && (entry->of_every_run || contexts->list->len > MOST_SERIES_APART);) {
            const Entry *other = &g_array_index(entries, Entry, k);
            if (other->finding->rule != entry->finding->rule ||
                other->finding->event != entry->finding->event || other->budget == entry->budget) {
                k++;
                continue;
            }
            entry->others = entry->others ? entry->others : g_ptr_array_new();
            g_ptr_array_add(entry->others, (void *)label_of(contexts, other));
            g_array_remove_index(entries, k);
        }
    }
}

/* Each command gets those of the user's options that it takes. */
static char *command_line(const PmSeriesContexts *contexts, const Entry *entry,
                          const PmDiagnosisOptions *options)
{
    const char *command = entry->finding->command, *own = command + strcspn(command, " ");
    g_autofree char *name = g_strndup(command, (size_t)(own - command));
    const GPtrArray *runs = contexts->study->given;
    bool compares = pm_word_index(name, "speedup|efficiency|breakdown|diagnose|regress|diff") >= 0;
    GString *line = g_string_new("perfmine ");
    g_string_append(line, name);
    for (size_t i = 0; i < options->inputs->len; i++) {
        const char *input = options->inputs->pdata[i];
        g_string_append_printf(line, " %s%s", *input == '-' && input[1] ? "./" : "", pm_quoted(input));
    }
    if (runs->len > 1 && !compares && (strcmp(name, "info") != 0 || entry->of_every_run))
        g_string_append_printf(line, " --where %s", pm_run_condition(runs, entry->budget->run));
    const char *withheld = g_str_has_prefix(own, " --metric ") ? "metric"
                           : strcmp(name, "info") == 0         ? "exclude"
                                                               : "";
    options->add_options(options->data, name, withheld, line);
    return g_string_free(g_string_append(line, own), false);
}

static const char *advice_of(const Entry *entry, const PmDiagnosisOptions *options)
{
    const PmFinding *finding = entry->finding;
    const char *format = entry->budget->run->format;
    int rule = pm_word_index(finding->rule,
                             "imbalance|serial|growth|poor_scaling|communication|io|overlapping_timers");
    const char *own = rule >= 0 && format && finding->event && options->advise
                          ? options->advise(format, finding->event, rule == 0)
                          : NULL;
    return own ? own : finding->advice;
}

PmTable *pm_findings_table(const PmSeriesContexts *contexts, const PmDiagnosisOptions *options)
{
    static const char *const severities[] = {"note", "warning", "critical"};
    PmTable *table = pm_table_new("findings");
    pm_table_columns(table, PM_TEXT, "trial,rule,severity");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "seconds");
    pm_table_columns(table, PM_PROSE, "evidence,advice");
    pm_table_columns(table, PM_TEXT, "command");
    pm_table_columns(table, PM_NUMBER, "percent");
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_NUMBER, "event_share");
    g_autoptr(GArray) entries = rank_findings(contexts);
    fold_repeated(contexts, entries);
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const PmFinding *finding = entry->finding;
        double won = finding->won > 0 ? finding->won : NAN;
        g_autofree char *command = command_line(contexts, entry, options);
        pm_table_text(table, entry->budget->run->name);
        pm_table_text(table, finding->rule);
        pm_table_text(table, severities[entry->severity]);
        pm_table_text(table, finding->event);
        pm_table_put(table, pm_time_budget_in_seconds(entry->budget) ? won : NAN);
        pm_table_text(table, entry->others ? pm_phrase("%s Also found in %s.", finding->evidence->str,
                                                       pm_listed(entry->others))
                                           : finding->evidence->str);
        pm_table_text(table, advice_of(entry, options));
        pm_table_text(table, pm_shown_message(command));
        pm_table_put(table, 100 * won / entry->budget->time);
        pm_table_text(table,
                      entry->context && *entry->context->series->name ? entry->context->series->name : NULL);
        pm_table_put(table, finding->event ? fmax(won - finding->elsewhere, 0) / won : NAN);
    }
    return table;
}
