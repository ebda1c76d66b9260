/* Writes a profile.N.C.T file for each thread, in a folder for each metric if there are several. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/notes.h"
#include "core/table/cell_text.h"
#include "loaders/export/tau.h"

static char *spell_in_line(const char *text)
{
    return g_strdelimit(g_strdup(text), "\r\n", ' ');
}

/* A row's last quotes are those around its groups. */
static char *spell_groups(const char *text)
{
    return g_strdelimit(g_strdup(text), "\"", '\'');
}

/* XML has no way to write the other control characters. */
static char *spell_in_xml(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c; c++)
        if ((unsigned char)*c < ' ' && !strchr("\t\r\n", *c))
            *c = ' ';
    return valid;
}

static void append_xml(GString *text, PmExport *export, const char *before, const char *content)
{
    g_autofree char *spelled = pm_export_text(export, content, spell_in_xml);
    g_string_append(text, before);
    for (const char *c = spelled; *c; c++) {
        if (strchr("&<>\"'\t\r\n", *c))
            g_string_append_printf(text, "&#x%x;", (unsigned)*c);
        else
            g_string_append_c(text, *c);
    }
}

static void append_attribute(GString *text, PmExport *export, PmPair pair)
{
    append_xml(text, export, "<attribute><name>", pair.key);
    append_xml(text, export, "</name><value>", pair.value);
    g_string_append(text, "</value></attribute>");
}

/* As in TAU's own files, only the first thread needs the trial's pairs. */
static void append_metadata(GString *text, PmExport *export, const PmMetric *metric, size_t thread)
{
    g_autoptr(PmMetadata) own = pm_tau_export_thread_pairs(export, thread);
    g_autoptr(PmMetadata) pairs = thread == 0 ? pm_tau_export_trial_pairs(export->trial) : pm_metadata_new();
    g_array_append_vals(pairs, own->data, own->len);
    if (thread == 0)
        pm_metadata_join_repeats(pairs);
    append_attribute(g_string_append(text, "<metadata>"), export, (PmPair){"Metric Name", metric->name});
    for (size_t i = 0; i < pairs->len; i++)
        append_attribute(text, export, pm_metadata_at(pairs, i));
    g_string_append(text, "</metadata>\n");
}

/* ParaProf reads only Java's words for what is not finite. */
static void append_number(GString *text, double number)
{
    char digits[PM_NUMBER_TEXT_SIZE];
    g_string_append_c(text, ' ');
    if (isfinite(number))
        g_string_append_len(text, digits, (gssize)pm_format_exact(digits, number));
    else
        g_string_append(text, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
}

static bool append_timers(GString *text, PmExport *export, const PmMetric *metric, const PmRow *row,
                          GError **error)
{
    static const PmField columns[] = {PM_CALLS, PM_CHILD_CALLS, PM_EXCLUSIVE, PM_INCLUSIVE};
    bool has_negative = false;
    g_autofree uint32_t *order = pm_export_row_order(export, row);
    for (size_t k = 0; k < row->count; k++) {
        size_t i = order[k];
        PmCell cell = pm_tau_export_cell(export, metric, row, i);
        const char *name = export->names->pdata[row->events[i]];
        if (fmax(fabs(cell.field[PM_EXCLUSIVE]), fabs(cell.field[PM_INCLUSIVE])) > PM_LARGEST_VALUE)
            return pm_fail(error, "%s: a value of %s is too large to read back from TAU text; export to CSV",
                           export->trial->origin, name);
        g_string_append_c(g_string_append(g_string_append_c(text, '"'), name), '"');
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            append_number(text, cell.field[columns[c]]);
            has_negative |= cell.field[columns[c]] < 0;
        }
        g_string_append(g_string_append(text, " 0 GROUP=\""), export->groups->pdata[row->events[i]]);
        g_string_append(text, "\" \n");
    }
    if (has_negative)
        pm_warn("%s: readers of TAU text take its negative values for 0; CSV and .ppk keep them",
                export->trial->origin);
    return true;
}

static void append_counters(GString *text, PmExport *export, const PmThreadExtras *extras)
{
    if (!extras || !extras->counters->len)
        return;
    g_string_append_printf(text, "%u userevents\n# eventname numevents max min mean sumsqr\n",
                           extras->counters->len);
    for (size_t i = 0; i < extras->counters->len; i++) {
        PmCounter counter = g_array_index(extras->counters, PmCounter, i);
        g_autofree char *name = pm_export_text(export, counter.name, spell_in_line);
        const double numbers[] = {counter.count, counter.max, counter.min, counter.mean,
                                  counter.sum_of_squares};
        g_string_append_printf(text, "\"%s\"", name);
        for (size_t k = 0; k < G_N_ELEMENTS(numbers); k++)
            append_number(text, numbers[k]);
        g_string_append_c(text, '\n');
    }
}

static bool write_new_file(const char *path, const GString *text)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    bool written = fwrite(text->str, 1, text->len, file) == text->len;
    return fclose(file) == 0 && written;
}

static bool write_metric(const char *folder, const char *shown, PmExport *export, const PmMetric *metric,
                         GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t t = 0; t < export->trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(export->trial, t);
        const PmRow *row = pm_values_row(metric->values, t);
        g_string_printf(text,
                        "%zu templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # ",
                        row->count, metric->name);
        append_metadata(text, export, metric, t);
        if (!append_timers(text, export, metric, row, error))
            return false;
        append_counters(g_string_append(text, "0 aggregates\n"), export, thread->extras);
        g_autofree char *path =
            g_strdup_printf("%s/profile.%d.%d.%d", folder, thread->rank, thread->context, thread->thread);
        if (!write_new_file(path, text))
            return pm_export_refuse_write(shown, error);
    }
    return true;
}

/* Readers take a metric's name from its files, so the folder's only has to be safe and distinct. */
static char *make_metric_folder(const char *folder, const char *metric)
{
    g_autofree char *name =
        g_strcanon(g_strndup(metric, 200), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-+.", '_');
    for (unsigned copy = 1;; copy++) {
        g_autofree char *path =
            g_strdup_printf(copy > 1 ? "%s/MULTI__%s_%u" : "%s/MULTI__%s", folder, name, copy);
        if (mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            return NULL;
    }
}

bool pm_export_tau_text(const char *folder, const char *shown, const PmTrial *trial, const char *metric,
                        GError **error)
{
    g_autoptr(PmExport) export = pm_export_new(trial, metric, "TAU text", spell_in_line, error);
    if (!export)
        return false;
    for (size_t i = 0; i < export->groups->len; i++) {
        g_autofree char *groups = export->groups->pdata[i];
        export->groups->pdata[i] = pm_export_text(export, groups, spell_groups);
    }
    for (size_t m = 0; m < export->metrics->len; m++) {
        const PmMetric *next = pm_export_metric(export, m);
        g_autofree char *place =
            export->metrics->len > 1 ? make_metric_folder(folder, next->name) : g_strdup(folder);
        if (!place)
            return pm_export_refuse_write(shown, error);
        if (!write_metric(place, shown, export, next, error))
            return false;
    }
    pm_tau_export_warn_of_gaps(export);
    pm_export_note_idle_events(export);
    pm_export_report(export);
    return true;
}
