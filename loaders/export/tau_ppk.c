/* Writes ParaProf's packed profile, version 2. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/export/tau.h"

enum {
    LONGEST_STRING = 65535,
    BYTES_A_WRITE = 1 << 16,
};

/* Texts, numbered from 0 as they are added. */
typedef struct {
    GPtrArray *texts;
    GHashTable *numbers; /* from 1 */
} Table;

typedef struct {
    PmExport *export;
    GString *bytes;     /* not yet compressed */
    uint32_t *timer_of; /* by event */
    Table groups, counters;
    uint32_t *record_of; /* by event, from 1; 0 if the current thread has none */
    bool metrics_differ, count_changed;
} Writer;

static void put_integer(GString *bytes, size_t value)
{
    uint32_t big_endian = GUINT32_TO_BE((uint32_t)value);
    g_string_append_len(bytes, (const char *)&big_endian, sizeof big_endian);
}

static void put_double(GString *bytes, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    g_string_append_len(bytes, (const char *)&bits, sizeof bits);
}

/* Java's modified UTF-8 takes six bytes for a character past U+FFFF. */
static char *spell_in_java(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1), *at = valid;
    for (size_t length = 0; *at; at = g_utf8_next_char(at)) {
        size_t size = (size_t)(g_utf8_next_char(at) - at);
        if ((length += size == 4 ? 6 : size) > LONGEST_STRING)
            break;
    }
    *at = '\0';
    return valid;
}

static void put_string(Writer *writer, const char *text)
{
    g_autofree char *spelled = pm_export_text(writer->export, text, spell_in_java);
    GString *bytes = writer->bytes;
    size_t start = bytes->len;
    g_string_append_len(bytes, "\0", 2);
    for (const char *at = spelled; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c > 0xffff)
            g_string_append_unichar(bytes, 0xd800 + ((c - 0x10000) >> 10));
        g_string_append_unichar(bytes, c > 0xffff ? 0xdc00 + (c & 0x3ff) : c);
    }
    uint16_t length = GUINT16_TO_BE((uint16_t)(bytes->len - start - 2));
    memcpy(bytes->str + start, &length, sizeof length);
}

static Table new_table(void)
{
    return (Table){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
}

static void clear_table(Table *table)
{
    g_hash_table_unref(table->numbers);
    g_ptr_array_unref(table->texts);
}

static size_t number_in(Table *table, const char *text)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(table->numbers, text));
    if (!number) {
        g_ptr_array_add(table->texts, g_strdup(text));
        number = table->texts->len;
        g_hash_table_insert(table->numbers, table->texts->pdata[number - 1], GSIZE_TO_POINTER(number));
    }
    return number - 1;
}

static void put_table(Writer *writer, const Table *table)
{
    put_integer(writer->bytes, table->texts->len);
    for (size_t i = 0; i < table->texts->len; i++)
        put_string(writer, table->texts->pdata[i]);
}

static void put_pairs(Writer *writer, const PmMetadata *pairs)
{
    put_integer(writer->bytes, pairs->len);
    for (size_t i = 0; i < pairs->len; i++) {
        put_string(writer, pm_metadata_at(pairs, i).key);
        put_string(writer, pm_metadata_at(pairs, i).value);
    }
}

static void put_thread_id(GString *bytes, const PmThread *thread)
{
    put_integer(bytes, (size_t)thread->rank);
    put_integer(bytes, (size_t)thread->context);
    put_integer(bytes, (size_t)thread->thread);
}

static bool put_header(Writer *writer, GError **error)
{
    const PmTrial *trial = writer->export->trial;
    GString *bytes = g_string_append_len(writer->bytes, "\0P\0P\0K", 6);
    put_integer(bytes, 2); /* the version */
    put_integer(bytes, 1); /* that of the oldest reader */
    put_integer(bytes, 0); /* the block's size, set below */
    size_t start = bytes->len;
    put_integer(bytes, 0); /* reserved bytes */
    g_autoptr(PmMetadata) common = pm_tau_export_trial_pairs(trial);
    put_pairs(writer, common);
    put_integer(bytes, trial->threads->len);
    for (size_t t = 0; t < trial->threads->len; t++) {
        g_autoptr(PmMetadata) own = pm_tau_export_thread_pairs(writer->export, t);
        put_thread_id(bytes, pm_trial_thread(trial, t));
        put_pairs(writer, own);
    }
    uint32_t size = GUINT32_TO_BE((uint32_t)(bytes->len - start));
    memcpy(bytes->str + start - sizeof size, &size, sizeof size);
    return bytes->len <= G_MAXINT32 ||
           pm_fail(error, "%s: has more metadata than the 2 GB that .ppk holds; export to TAU text",
                   trial->origin);
}

/* Only groups that have a member are listed, as ParaProf fails on an empty TAU_PHASE. */
static void put_timers(Writer *writer)
{
    const PmExport *export = writer->export;
    g_autofree uint32_t *order = pm_events_by_name(export->trial->events);
    for (size_t i = 0; i < export->names->len; i++) {
        g_auto(GStrv) groups = g_strsplit(export->groups->pdata[order[i]], "|", -1);
        for (char **group = groups; *group; group++)
            number_in(&writer->groups, *group);
    }
    put_table(writer, &writer->groups);
    put_integer(writer->bytes, export->names->len);
    for (uint32_t i = 0; i < export->names->len; i++) {
        g_auto(GStrv) groups = g_strsplit(export->groups->pdata[order[i]], "|", -1);
        writer->timer_of[order[i]] = i;
        put_string(writer, export->names->pdata[order[i]]);
        put_integer(writer->bytes, g_strv_length(groups));
        for (char **group = groups; *group; group++)
            put_integer(writer->bytes, number_in(&writer->groups, *group));
    }
}

static void put_definitions(Writer *writer)
{
    const PmExport *export = writer->export;
    put_integer(writer->bytes, export->metrics->len);
    for (size_t m = 0; m < export->metrics->len; m++)
        put_string(writer, pm_export_metric(export, m)->name);
    put_timers(writer);
    for (size_t t = 0; t < export->trial->threads->len; t++) {
        const PmThreadExtras *extras = pm_trial_thread(export->trial, t)->extras;
        for (size_t i = 0; extras && i < extras->counters->len; i++)
            number_in(&writer->counters, g_array_index(extras->counters, PmCounter, i).name);
    }
    put_table(writer, &writer->counters);
}

/* A record has the values of all metrics, and the calls of the first that has its event. */
static void put_records(Writer *writer, size_t thread)
{
    size_t n_metrics = writer->export->metrics->len, width = 2 + 2 * n_metrics, cells = 0;
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) records = g_array_new(false, true, (unsigned)(width * sizeof(double)));
    for (size_t m = 0; m < n_metrics; m++) {
        const PmMetric *metric = pm_export_metric(writer->export, m);
        const PmRow *row = pm_values_row(metric->values, thread);
        g_autofree uint32_t *order = pm_export_row_order(writer->export, row);
        for (size_t k = 0; k < row->count; k++, cells++) {
            size_t i = order[k];
            PmCell cell = pm_tau_export_cell(writer->export, metric, row, i);
            uint32_t *position = &writer->record_of[row->events[i]];
            bool is_new = !*position;
            if (is_new)
                *position =
                    g_array_set_size(records, g_array_append_vals(events, &row->events[i], 1)->len)->len;
            double *record = (double *)records->data + (*position - 1) * width;
            if (is_new) {
                record[0] = cell.field[PM_CALLS];
                record[1] = cell.field[PM_CHILD_CALLS];
            }
            writer->metrics_differ |=
                record[0] != cell.field[PM_CALLS] || record[1] != cell.field[PM_CHILD_CALLS];
            record[2 + 2 * m] = cell.field[PM_EXCLUSIVE];
            record[3 + 2 * m] = cell.field[PM_INCLUSIVE];
        }
    }
    writer->metrics_differ |= cells != events->len * n_metrics;
    put_integer(writer->bytes, events->len);
    for (size_t r = 0; r < events->len; r++) {
        uint32_t event = g_array_index(events, uint32_t, r);
        writer->record_of[event] = 0;
        put_integer(writer->bytes, writer->timer_of[event]);
        for (size_t k = 0; k < width; k++)
            put_double(writer->bytes, g_array_index(records, double, r *width + k));
    }
}

static void put_counters(Writer *writer, const PmThreadExtras *extras)
{
    put_integer(writer->bytes, extras ? extras->counters->len : 0);
    for (size_t i = 0; extras && i < extras->counters->len; i++) {
        PmCounter counter = g_array_index(extras->counters, PmCounter, i);
        double count = round(fmin(fmax(counter.count, 0), G_MAXINT32));
        writer->count_changed |= count != counter.count;
        put_integer(writer->bytes, number_in(&writer->counters, counter.name));
        put_integer(writer->bytes, (size_t)count);
        put_double(writer->bytes, counter.min);
        put_double(writer->bytes, counter.max);
        put_double(writer->bytes, counter.mean);
        put_double(writer->bytes, counter.sum_of_squares);
    }
}

static bool flush(GString *bytes, gzFile packed)
{
    for (size_t at = 0; at < bytes->len; at += BYTES_A_WRITE)
        if (!gzwrite(packed, bytes->str + at, (unsigned)MIN(BYTES_A_WRITE, bytes->len - at)))
            return false;
    g_string_truncate(bytes, 0);
    return true;
}

static bool pack(Writer *writer, FILE *file, const char *shown, GError **error)
{
    const PmTrial *trial = writer->export->trial;
    put_definitions(writer);
    put_integer(writer->bytes, trial->threads->len);
    gzFile packed = gzdopen(dup(fileno(file)), "wb3"); /* higher levels gain little on doubles */
    bool ok = packed != NULL;
    for (size_t t = 0; ok && t < trial->threads->len; t++) {
        put_thread_id(writer->bytes, pm_trial_thread(trial, t));
        put_records(writer, t);
        put_counters(writer, pm_trial_thread(trial, t)->extras);
        ok = flush(writer->bytes, packed);
    }
    if (!ok)
        pm_export_refuse_write(shown, error);
    return gzclose(packed) == Z_OK ? ok : ok && pm_export_refuse_write(shown, error);
}

bool pm_export_tau_ppk(FILE *file, const char *shown, const PmTrial *trial, const char *metric,
                       GError **error)
{
    g_autoptr(PmExport) export = pm_export_new(trial, metric, ".ppk", spell_in_java, error);
    if (!export)
        return false;
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autofree uint32_t *timer_of = g_new(uint32_t, export->names->len + 1);
    g_autofree uint32_t *record_of = g_new0(uint32_t, export->names->len + 1);
    Writer writer = {.export = export,
                     .bytes = bytes,
                     .timer_of = timer_of,
                     .groups = new_table(),
                     .counters = new_table(),
                     .record_of = record_of};
    bool ok = put_header(&writer, error) && pack(&writer, file, shown, error);
    clear_table(&writer.groups);
    clear_table(&writer.counters);
    if (writer.metrics_differ)
        pm_warn("%s: its metrics differ in events or calls, which .ppk holds once; the first metric's calls "
                "are written, and 0 for missing values",
                trial->origin);
    if (writer.count_changed)
        pm_warn("%s: .ppk holds a counter's count as a whole number up to 2147483647, so some counts are "
                "changed; TAU text keeps them",
                trial->origin);
    pm_tau_export_warn_of_gaps(export);
    pm_export_report(export);
    return ok;
}
