#include "loaders/formats/tau/xml_reader.h"

#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/formats/tau/metadata.h"
#include "loaders/parse/xml.h"

enum {
    PIECE_BYTES = 1 << 16
};

/* Where an element stands tells what it is. */
typedef enum {
    UNKNOWN,
    FILE_ROOT,
    BLOCK,
    THREAD,
    METADATA,
    PAIR,
    KEY,
    VALUE,
    DEFINITIONS,
    METRIC,
    EVENT,
    COUNTER,
    NAME,
    GROUP,
    PROFILE,
    PROFILE_NAME,
    TIMERS,
    COUNTERS,
    STATISTICS,
} Element;

static const struct {
    Element parent, element;
    const char *name;
} grammar[] = {
    {FILE_ROOT, BLOCK, "profile_xml"},
    {BLOCK, THREAD, "thread"},
    {BLOCK, DEFINITIONS, "definitions"},
    {BLOCK, PROFILE, "profile"},
    {BLOCK, STATISTICS, "derivedentity"},
    {THREAD, METADATA, "metadata"},
    {METADATA, PAIR, "attribute"},
    {PAIR, KEY, "name"},
    {PAIR, VALUE, "value"},
    {DEFINITIONS, METRIC, "metric"},
    {DEFINITIONS, EVENT, "event"},
    {DEFINITIONS, COUNTER, "userevent"},
    {METRIC, NAME, "name"},
    {EVENT, NAME, "name"},
    {COUNTER, NAME, "name"},
    {EVENT, GROUP, "group"},
    {PROFILE, PROFILE_NAME, "name"},
    {PROFILE, TIMERS, "interval_data"},
    {PROFILE, COUNTERS, "atomic_data"},
};

typedef struct {
    PmTauXml *run;
    GArray *open;      /* of Element */
    GHashTable *by_id; /* the file's threads */
    PmTauIds shared;
    bool is_unified;
    PmTauXmlThread *thread;
    PmTauIds *defining;
    int id;
    GString *name, *text; /* of the definition or pair that is open: its groups or its value */
    PmTauXmlProfile reading, whole;
    GError *fault; /* from `take` */
} Reader;

static PmTauIds new_ids(void)
{
    return (PmTauIds){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                      g_hash_table_new(NULL, NULL)};
}

static void clear_ids(PmTauIds *ids)
{
    g_clear_pointer(&ids->metrics, g_hash_table_unref);
    g_clear_pointer(&ids->events, g_hash_table_unref);
    g_clear_pointer(&ids->counters, g_hash_table_unref);
}

static void free_thread(void *data)
{
    PmTauXmlThread *thread = data;
    g_array_unref(thread->pairs);
    clear_ids(&thread->ids);
    g_free(thread);
}

void pm_tau_xml_init(PmTauXml *run)
{
    run->threads = g_ptr_array_new_with_free_func(free_thread);
    run->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void pm_tau_xml_clear(PmTauXml *run)
{
    g_ptr_array_unref(run->threads);
    g_hash_table_unref(run->by_identity);
}

bool pm_tau_xml_look_up(GHashTable *table, double id, uint32_t *number)
{
    void *found = id >= 0 && id <= G_MAXINT && id == floor(id)
                      ? g_hash_table_lookup(table, GINT_TO_POINTER((int)id))
                      : NULL;
    *number = GPOINTER_TO_UINT(found) - 2;
    return found;
}

static int read_id(PmXml *xml, const char **attributes, const char *name)
{
    const char *text = pm_xml_attribute(attributes, name);
    guint64 id = 0;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &id, NULL))
        pm_xml_refuse(xml, "expected a whole number for %s; was the file edited?", name);
    return (int)id;
}

/* A thread may be declared again, with more metadata. */
static void declare_thread(PmXml *xml, Reader *reader, const char **attributes)
{
    PmThread thread = {.rank = read_id(xml, attributes, "node")};
    thread.context = read_id(xml, attributes, "context");
    thread.thread = read_id(xml, attributes, "thread");
    g_autofree char *identity = g_strdup_printf("%d.%d.%d", thread.rank, thread.context, thread.thread);
    reader->thread = g_hash_table_lookup(reader->run->by_identity, identity);
    if (!reader->thread) {
        reader->thread = g_new(PmTauXmlThread, 1);
        *reader->thread =
            (PmTauXmlThread){.thread = thread, .pairs = pm_metadata_new(), .position = SIZE_MAX};
        g_ptr_array_add(reader->run->threads, reader->thread);
        g_hash_table_insert(reader->run->by_identity, g_steal_pointer(&identity), reader->thread);
    }
    const char *id = pm_xml_attribute(attributes, "id");
    g_hash_table_insert(reader->by_id, g_strdup(id ? id : ""), reader->thread);
}

/* Finds the thread that the element names, and returns the tables that hold for it. */
static PmTauIds *choose_ids(PmXml *xml, Reader *reader, const char **attributes, bool may_be_all)
{
    const char *id = pm_xml_attribute(attributes, "thread");
    bool is_all = may_be_all && g_strcmp0(id, "*") == 0;
    reader->is_unified |= is_all;
    reader->thread = id ? g_hash_table_lookup(reader->by_id, id) : NULL;
    if (!reader->thread && !is_all)
        pm_xml_refuse(xml, "the thread '%.40s' is not declared; was the file edited?", id ? id : "");
    if (reader->is_unified || !reader->thread)
        return &reader->shared;
    if (!reader->thread->ids.events)
        reader->thread->ids = new_ids();
    return &reader->thread->ids;
}

static Element innermost(const Reader *reader)
{
    return g_array_index(reader->open, Element, reader->open->len - 1);
}

static Element identify(const Reader *reader, const char *name)
{
    if (!reader->open->len)
        return FILE_ROOT;
    for (size_t i = 0; i < G_N_ELEMENTS(grammar); i++)
        if (grammar[i].parent == innermost(reader) && strcmp(grammar[i].name, name) == 0)
            return grammar[i].element;
    return innermost(reader) == VALUE ? VALUE : UNKNOWN; /* a value may have parts */
}

static void open_element(PmXml *xml, const char *name, const char **attributes, void *data)
{
    Reader *reader = data;
    Element element = identify(reader, name);
    g_array_append_val(reader->open, element);
    if (element == THREAD) {
        declare_thread(xml, reader, attributes);
    } else if (element == DEFINITIONS) {
        reader->defining = choose_ids(xml, reader, attributes, true);
    } else if (element == METRIC || element == EVENT || element == COUNTER || element == PAIR) {
        reader->id = element == PAIR ? 0 : read_id(xml, attributes, "id");
        g_string_truncate(reader->name, 0);
        g_string_truncate(reader->text, 0);
    } else if (element == PROFILE) {
        reader->reading.ids = choose_ids(xml, reader, attributes, false);
        reader->reading.owner = reader->thread;
        reader->reading.is_early = false;
        g_string_truncate(reader->reading.metrics, 0);
        g_string_truncate(reader->reading.timers, 0);
        g_string_truncate(reader->reading.counters, 0);
    } else if (element == TIMERS && pm_xml_attribute(attributes, "metrics")) {
        g_string_assign(reader->reading.metrics, pm_xml_attribute(attributes, "metrics"));
    }
    reader->run->has_statistics |= element == STATISTICS;
}

static void define_metric(PmXml *xml, Reader *reader, const char *name)
{
    PmTrial *trial = reader->run->trial;
    uint32_t index = 0;
    while (index < trial->metrics->len && strcmp(pm_trial_metric(trial, index)->name, name) != 0)
        index++;
    if (index == trial->metrics->len && trial->threads->len)
        pm_xml_refuse(
            xml, "measures %.60s, which earlier threads do not; keep each run in a place of its own", name);
    else if (index == PM_MOST_METRICS)
        pm_xml_refuse(xml, "defines over %d metrics, which is the limit; record fewer", PM_MOST_METRICS);
    else if (index == trial->metrics->len)
        pm_trial_add_metric(trial, name, pm_metric_kind(name));
    if (index < trial->metrics->len)
        g_hash_table_insert(reader->defining->metrics, GINT_TO_POINTER(reader->id),
                            GUINT_TO_POINTER(index + 2));
}

/* A thread that is declared again may repeat a key, and the last value holds. */
static void add_pair(PmXml *xml, Reader *reader)
{
    PmMetadata *pairs = reader->thread->pairs;
    g_array_append_vals(pairs, &(PmPair){pm_intern(reader->name->str), pm_intern(reader->text->str)}, 1);
    if (pairs->len % (2 * PM_MOST_PAIRS))
        return;
    pm_metadata_join_repeats(pairs);
    if (pairs->len > PM_MOST_PAIRS)
        pm_xml_refuse(xml, PM_TAU_TOO_MANY_PAIRS, PM_MOST_PAIRS);
}

static void define(PmXml *xml, Reader *reader, Element element)
{
    PmTrial *trial = reader->run->trial;
    const char *name = reader->name->str;
    void *id = GINT_TO_POINTER(reader->id);
    if (element == METRIC)
        define_metric(xml, reader, name);
    else if (element == EVENT)
        g_hash_table_insert(reader->defining->events, id,
                            GUINT_TO_POINTER(pm_events_intern(trial->events, name, reader->text->str) + 2));
    else
        g_hash_table_insert(reader->defining->counters, id, (void *)pm_counter_name(name));
}

static bool hand_over(Reader *reader, GError **error)
{
    PmTauXmlThread *owner = reader->whole.owner;
    bool ok = !owner || reader->run->take(&reader->whole, reader->run->data, error);
    if (owner)
        clear_ids(&owner->ids);
    reader->whole.owner = NULL;
    return ok;
}

/* Each profile holds the totals so far, and a thread's come one after another, so only the last counts. */
static void end_profile(PmXml *xml, Reader *reader)
{
    const PmTauXmlThread *owner = reader->reading.owner;
    if (owner->position != SIZE_MAX)
        pm_xml_refuse(xml, "rank %d, thread %d occurs twice; keep each run in a place of its own",
                      owner->thread.rank, owner->thread.thread);
    else if (owner != reader->whole.owner && !hand_over(reader, &reader->fault))
        pm_xml_refuse(xml, "stopped");
    else if (reader->run->pass)
        reader->run->pass(&reader->reading, reader->run->data);
    PmTauXmlProfile spare = reader->whole;
    reader->whole = reader->reading;
    reader->reading = spare;
}

static void close_element(PmXml *xml, G_GNUC_UNUSED const char *name, char *text, void *data)
{
    Reader *reader = data;
    Element element = innermost(reader);
    g_array_set_size(reader->open, reader->open->len - 1);
    if (element == KEY || element == NAME)
        g_string_assign(reader->name, text);
    else if ((element == VALUE || element == GROUP) && *text)
        g_string_append(reader->text->len ? g_string_append_c(reader->text, ' ') : reader->text, text);
    else if (element == PAIR)
        add_pair(xml, reader);
    else if (element == METRIC || element == EVENT || element == COUNTER)
        define(xml, reader, element);
    else if (element == PROFILE_NAME)
        reader->reading.is_early = strcmp(text, "final") != 0;
    else if (element == TIMERS || element == COUNTERS)
        g_string_assign(element == TIMERS ? reader->reading.timers : reader->reading.counters, text);
    else if (element == PROFILE)
        end_profile(xml, reader);
}

/* The file is no XML as it stands: it has several roots, NUL bytes between them, and names in any encoding.
 */
static bool feed(PmXml *xml, PmStream *stream, GError **error)
{
    size_t length;
    const char *bytes = pm_stream_peek(stream, PIECE_BYTES, &length);
    const char *declared =
        g_str_has_prefix(bytes + strspn(bytes, " \r\n"), "<?xml") ? strstr(bytes, "?>") : NULL;
    pm_stream_skip(stream, declared ? (size_t)(declared - bytes) + strlen("?>") : 0);
    bool ok = pm_xml_feed(xml, "<tau>", strlen("<tau>"), false, error);
    while (ok && (bytes = pm_stream_peek(stream, PIECE_BYTES + 4, &length), length)) {
        size_t count = MIN(length, PIECE_BYTES);
        while (count < MIN(length, PIECE_BYTES + 3) && (bytes[count] & 0xc0) == 0x80)
            count++;
        ok = pm_xml_feed_unescaped(xml, bytes, count, error);
        pm_stream_skip(stream, count);
    }
    return ok;
}

static PmTauXmlProfile new_profile(void)
{
    return (PmTauXmlProfile){
        .metrics = g_string_new(NULL), .timers = g_string_new(NULL), .counters = g_string_new(NULL)};
}

static void clear_reader(Reader *reader)
{
    GString *texts[] = {reader->name,
                        reader->text,
                        reader->reading.metrics,
                        reader->reading.timers,
                        reader->reading.counters,
                        reader->whole.metrics,
                        reader->whole.timers,
                        reader->whole.counters};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_free(texts[i], true);
    g_array_unref(reader->open);
    g_hash_table_unref(reader->by_id);
    clear_ids(&reader->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

bool pm_tau_xml_read(PmTauXml *run, const char *path, PmStream *stream, GError **error)
{
    static const PmXmlHandlers handlers = {open_element, close_element};
    g_auto(Reader) reader = {.run = run,
                             .open = g_array_new(false, false, sizeof(Element)),
                             .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .shared = new_ids(),
                             .name = g_string_new(NULL),
                             .text = g_string_new(NULL),
                             .reading = new_profile(),
                             .whole = new_profile()};
    g_autoptr(PmXml) xml = pm_xml_new(path, &handlers, &reader);
    g_autoptr(GError) fault = NULL;
    bool ok = feed(xml, stream, &fault);
    const char *end = reader.open->len > 1 ? "" : "</tau>";
    ok = ok && pm_xml_feed(xml, end, strlen(end), true, &fault);
    ok = pm_stream_check(stream, &fault) && ok;
    if (ok && !g_hash_table_size(reader.by_id) && !run->has_statistics)
        ok = pm_fail(&fault, "%s: declares no thread; did the run end before it was written?", path);
    if (reader.fault) {
        g_propagate_error(error, reader.fault);
        return false;
    }
    if (!ok && !run->skip_damaged)
        return pm_fail(error, "%s (--skip-damaged keeps the profiles before that)", fault->message);
    if (!ok)
        pm_warn("kept only the profiles before %s", fault->message);
    return hand_over(&reader, error);
}
