/* The XML of PerfSuite's psrun and psprocess: the counts of a whole thread, or its samples by function. */
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/build/builder_files.h"
#include "loaders/parse/xml.h"

#define WHOLE_PROGRAM "Entire application"
#define RAW_SAMPLES "holds only the addresses of its samples; give what this prints: psprocess -x FILE"

enum {
    PROBED_BYTES = 1 << 14
};

/* A count, or the samples of one function. */
typedef struct {
    const char *metric; /* interned */
    uint32_t node;
    double value;
} Entry;

/* The elements of a report may come in any order, so its values wait for its end. */
typedef struct {
    PmTrialBuilder *builder;
    GHashTable *processes; /* by host and process id, their order */
    int first_rank, n_processes;
    double megahertz;
    int described, hidden; /* how many elements are open whose leaves are metadata, and are not */
    bool is_multiplexed, has_samples, lacks_time;

    const char *pid, *host, *counter, *function; /* interned */
    int thread;
    double wall_clock, period, total_samples;
    bool is_in_seconds, is_in_profile;
    GArray *entries, *samples;
    GArray *shares; /* of the wall clock */
} Reader;

static const char *attribute(const char **attributes, const char *name)
{
    const char *value = pm_xml_attribute(attributes, name);
    return pm_intern(value ? value : "");
}

static bool is_described(const char *name)
{
    return pm_word_index(name, "executioninfo|machineinfo") >= 0;
}

static bool is_hidden(const char *name)
{
    return g_str_has_prefix(name, "cache") || g_str_has_prefix(name, "env");
}

static void open_element(PmXml *xml, const char *name, const char **attributes, void *data)
{
    Reader *reader = data;
    reader->described += is_described(name);
    reader->hidden += is_hidden(name);
    if (g_str_equal(name, "hwpcprofiledata"))
        pm_xml_refuse(xml, RAW_SAMPLES);
    else if (g_str_equal(name, "hwpceventdata"))
        reader->is_multiplexed |= g_str_equal(attribute(attributes, "multiplexed"), "yes");
    else if (g_str_equal(name, "hwpcevent"))
        reader->counter = attribute(attributes, "name");
    else if (g_str_equal(name, "function"))
        reader->function = attribute(attributes, "name");
    else if (g_str_equal(name, "wallclock"))
        reader->is_in_seconds = g_str_has_prefix(attribute(attributes, "units"), "s");
    else if (g_str_equal(name, "hwpcprofile"))
        reader->is_in_profile = reader->has_samples = true;
}

static double amount_in(PmXml *xml, const char *name, const char *text)
{
    double amount;
    if (pm_word_to_amount(text, &amount))
        return amount;
    pm_xml_refuse(xml, "<%s> holds '%.40s', which is no amount; is the file damaged?", name, text);
    return 0;
}

static void add_entry(Reader *reader, GArray *entries, const char *metric, const char *event, double value)
{
    Entry entry = {metric, pm_call_tree_child(reader->builder->tree, PM_NO_NODE, *event ? event : "??", ""),
                   value};
    g_array_append_val(entries, entry);
}

static void close_profile(PmXml *xml, Reader *reader)
{
    bool is_timer = g_str_has_prefix(reader->counter, "ITIMER_") || g_str_equal(reader->counter, "profil");
    double listed = 0;
    for (size_t i = 0; i < reader->samples->len; i++)
        listed += g_array_index(reader->samples, Entry, i).value;
    if (!*reader->counter || (!is_timer && reader->period == 0))
        pm_xml_refuse(xml, "a profile lacks its <hwpcevent> or <period>; is the file damaged?");
    /* Samples that psprocess could not place still took their time. */
    if (reader->total_samples > listed)
        add_entry(reader, reader->samples, NULL, "", reader->total_samples - listed);
    if (is_timer)
        g_array_set_size(reader->shares, 0);
    for (size_t i = 0; i < reader->samples->len; i++) {
        Entry entry = g_array_index(reader->samples, Entry, i);
        entry.metric = reader->counter;
        entry.value = is_timer ? entry.value / MAX(MAX(listed, reader->total_samples), 1)
                               : entry.value * reader->period;
        g_array_append_val(is_timer ? reader->shares : reader->entries, entry);
    }
    g_array_set_size(reader->samples, 0);
    reader->period = reader->total_samples = 0;
    reader->is_in_profile = false;
    reader->counter = "";
}

static PmBuilderThread *thread_of_report(Reader *reader)
{
    const char *process = pm_phrase("%s\n%s", reader->host, reader->pid);
    if (!*reader->pid || !g_hash_table_contains(reader->processes, process))
        g_hash_table_insert(reader->processes, (void *)process, GINT_TO_POINTER(reader->n_processes++));
    int order = GPOINTER_TO_INT(g_hash_table_lookup(reader->processes, process));
    reader->builder->rank = reader->first_rank + order;
    PmBuilderThread *thread =
        pm_builder_thread_by_key(reader->builder, (int64_t)order << 32 | reader->thread);
    thread->id.host = *reader->host ? reader->host : NULL;
    return thread;
}

static void close_report(Reader *reader)
{
    PmTrialBuilder *builder = reader->builder;
    double seconds = reader->is_in_seconds    ? reader->wall_clock
                     : reader->megahertz >= 1 ? reader->wall_clock / (reader->megahertz * 1e6)
                                              : 0;
    if (!reader->has_samples && reader->entries->len)
        add_entry(reader, reader->shares, NULL, WHOLE_PROGRAM, 1);
    reader->lacks_time |= reader->shares->len && seconds == 0;
    PmBuilderThread *thread = reader->entries->len || reader->shares->len ? thread_of_report(reader) : NULL;
    for (size_t i = 0; seconds > 0 && i < reader->shares->len; i++) {
        Entry share = g_array_index(reader->shares, Entry, i);
        pm_builder_add(thread, pm_builder_metric(builder, "time", PM_METRIC_WALL_TIME, 1), share.node,
                       (PmCell){{share.value * seconds, share.value * seconds}});
    }
    for (size_t i = 0; i < reader->entries->len; i++) {
        Entry entry = g_array_index(reader->entries, Entry, i);
        pm_builder_add(thread, pm_builder_metric(builder, entry.metric, PM_METRIC_COUNTER, 1), entry.node,
                       (PmCell){{entry.value, entry.value}});
    }
    g_array_set_size(reader->entries, 0);
    g_array_set_size(reader->shares, 0);
    reader->pid = reader->host = "";
    reader->thread = 0;
    reader->wall_clock = 0;
    reader->has_samples = false;
}

static void close_leaf(PmXml *xml, Reader *reader, const char *name, const char *text)
{
    if (g_str_equal(name, "wallclock")) {
        reader->wall_clock = amount_in(xml, name, text);
        reader->is_in_seconds |=
            reader->wall_clock != (double)(uint64_t)MIN(reader->wall_clock, 0x1p63); /* ticks are whole */
    } else if (g_str_equal(name, "pid")) {
        reader->pid = pm_intern(text);
    } else if (g_str_equal(name, "thread")) {
        if (!pm_word_to_int(text, &reader->thread))
            reader->thread = (int)(g_str_hash(text) >> 1);
    } else if (g_str_equal(name, "period")) {
        reader->period = amount_in(xml, name, text);
    } else if (g_str_equal(name, "totalsamples")) {
        reader->total_samples = amount_in(xml, name, text);
    } else if (g_str_equal(name, "line") && reader->is_in_profile) {
        add_entry(reader, reader->samples, NULL, reader->function, amount_in(xml, name, text));
    } else if (g_str_equal(name, "hwpcevent") && !reader->is_in_profile && *reader->counter) {
        add_entry(reader, reader->entries, reader->counter, WHOLE_PROGRAM, amount_in(xml, name, text));
    } else if ((reader->described && !reader->hidden) || g_str_equal(name, "annotation")) {
        pm_builder_describe(reader->builder, name, text);
    }
    if (g_str_equal(name, "clockspeed"))
        reader->megahertz = amount_in(xml, name, text);
    if (g_str_equal(name, "host") || g_str_equal(name, "hostname"))
        reader->host = pm_intern(text);
}

static void close_element(PmXml *xml, const char *name, char *text, void *data)
{
    Reader *reader = data;
    if (g_str_equal(name, "hwpcprofile"))
        close_profile(xml, reader);
    else if (pm_word_index(name, "hwpcreport|hwpcprofilereport") >= 0)
        close_report(reader);
    else if (g_str_equal(name, "function"))
        reader->function = "";
    else if (*text)
        close_leaf(xml, reader, name, text);
    reader->described -= is_described(name);
    reader->hidden -= is_hidden(name);
}

static bool read_reports(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    static const PmXmlHandlers handlers = {open_element, close_element};
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry)),
                      samples = g_array_new(false, false, sizeof(Entry)),
                      shares = g_array_new(false, false, sizeof(Entry));
    Reader reader = {builder,       processes,      builder->rank,      .pid = "",          .host = "",
                     .counter = "", .function = "", .entries = entries, .samples = samples, .shares = shares};
    const char *path = lines->source->path;
    g_autoptr(PmXml) xml = pm_xml_new(NULL, &handlers, &reader);
    pm_xml_pass_over_dtd(xml);
    bool ok = pm_xml_read(xml, lines->source->stream, error);
    builder->rank = reader.first_rank;
    lines->number = pm_xml_line(xml);
    if (ok && reader.is_multiplexed)
        pm_note("%s: the counters were multiplexed, so their counts are estimates", builder->trial->origin);
    if (ok && reader.lacks_time)
        pm_warn("%s: has no <wallclock> or no <clockspeed>, and so no time", path);
    return ok;
}

/* True if the first element has a name that the pattern matches. */
static bool has_root(PmStream *stream, const char *pattern)
{
    const char *text = pm_peek_text(stream, PROBED_BYTES);
    if (!strstr(text, "hwpc"))
        return false;
    while ((text = strchr(text, '<')) && !g_ascii_isalpha(text[1]))
        text++;
    g_autofree char *name = text ? g_strndup(text + 1, strcspn(text + 1, " \t\r\n/>")) : NULL;
    return name && pm_word_index(name, pattern) >= 0;
}

#define JOINED "multihwpcreport|multihwpcprofilereport"

static PmMatch perfsuite_probe(PmStream *stream)
{
    if (!has_root(stream, "hwpcreport|hwpcprofilereport|" JOINED))
        return PM_MATCH_NO;
    return strstr(pm_peek_text(stream, PROBED_BYTES), "<hwpcprofiledata") ? PM_MATCH_UNUSABLE
                                                                          : PM_MATCH_CERTAIN;
}

/* psrun names a file PROGRAM.PID.HOST.xml, or for a thread PROGRAM.THREAD.PID.HOST.xml. */
static bool perfsuite_place(const char *path, PmStream *stream, PmFilePlace *place)
{
    if (has_root(stream, JOINED)) {
        *place = (PmFilePlace){.run = pm_intern(path), .rank = ""};
        return true;
    }
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GRegex) regex =
        g_regex_new("^(.+?)(?:\\.\\d+)?\\.(\\d+\\.[a-zA-Z].*)\\.xml", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(regex, name, 0);
    if (g_strv_length(parts) < 3)
        return false;
    *place = (PmFilePlace){.run = pm_phrase("%s %d", parts[1], has_root(stream, "hwpcreport")),
                           .rank = pm_intern(parts[2])};
    return true;
}

static bool perfsuite_load(const PmSource *source, const PmRequest *request, GPtrArray *trials,
                           GError **error)
{
    const GArray *files = source->rank_files;
    if (files &&
        g_array_index(files, PmRankFile, files->len - 1).rank != g_array_index(files, PmRankFile, 0).rank)
        pm_note("%s: its processes are read as the ranks of one run; if they are separate runs, give each a "
                "folder",
                source->path);
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    builder->trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    return pm_builder_read(builder, read_reports, error) && pm_builder_finish(builder, NULL, error);
}

const PmLoader pm_loader_perfsuite = {
    .name = "perfsuite",
    .summary = "the XML of PerfSuite's psrun and psprocess",
    .probe = perfsuite_probe,
    .file_is_rank = true,
    .place = perfsuite_place,
    .load = perfsuite_load,
};
