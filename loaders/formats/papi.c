/* The JSON of PAPI's high-level API, a file for each process. The current layout has an entry for every
 * execution of a region; that of PAPI 6.0.0 has sums, and neither nesting nor real time. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/regions.h"
#include "loaders/parse/json_cursor.h"
#include "loaders/parse/line_reader.h"

/* Without MPI a file's number is random below a million, and so far above the number of files. */
enum {
    SPARSEST_RANKS = 100
};

typedef struct {
    PmTrialBuilder *builder;
    PmJsonCursor cursor;
    json_t *header; /* the members that come before the threads */
    json_t *entry;  /* the members so far of the one that is being read */
    PmBuilderThread *thread;
    GHashTable *region_of; /* by the ids of this thread's entries */
    bool has_negatives;
} Reader;

static PmMatch papi_probe(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 1 << 14);
    if (!text)
        return PM_MATCH_NO;
    /* PAPI's script for summaries puts the threads of all ranks in one file. */
    const char *ranks = strstr(text, "\"ranks\""), *threads = strstr(text, "\"threads\"");
    bool is_papi = strstr(text, "\"papi_version\"") || strstr(text, "\"cpu in mhz\"");
    return is_papi && threads && (!ranks || ranks > threads) ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

/* A value that has readings is an object, with the region's own under `whole`. */
static bool read_amount(Reader *reader, const json_t *entry, const char *key, const char *whole,
                        double *amount, GError **error)
{
    const json_t *value = json_object_get(entry, key);
    const char *text = json_is_object(value) ? pm_json_text(value, whole) : json_string_value(value);
    bool negative = text && *text == '-';
    if (!pm_word_to_amount(negative ? text + 1 : text, amount))
        return pm_fail(error, "a region has no number in quotes for '%s'; was the file edited?", key);
    reader->has_negatives |= negative;
    *amount = negative ? 0 : *amount;
    return true;
}

/* Such as power or temperature. */
static bool is_level(const json_t *definition)
{
    const char *type = pm_json_text(definition, "type");
    return type && !g_str_equal(type, "delta");
}

static bool add_counters(Reader *reader, json_t *entry, uint32_t region, double calls, const char *whole,
                         GError **error)
{
    const json_t *definitions = json_object_get(reader->header, "event_definitions");
    for (void *at = json_object_iter(entry); at; at = json_object_iter_next(entry, at)) {
        const char *key = json_object_iter_key(at);
        if (pm_word_index(key, "name|parent_region_id|real_time_nsec|region_count") >= 0 ||
            is_level(json_object_get(definitions, key)))
            continue;
        double amount;
        if (!read_amount(reader, entry, key, whole, &amount, error))
            return false;
        pm_regions_add(reader->thread, pm_regions_counter(reader->builder, key), region, amount, calls);
    }
    return true;
}

static bool add_entry(Reader *reader, const char *key, json_t *entry, GError **error)
{
    const char *name = pm_json_text(entry, "name"), *outer = pm_json_text(entry, "parent_region_id");
    int id, outer_id;
    if (!name || !outer || !pm_word_to_int(key, &id))
        return pm_fail(error,
                       "region '%s' lacks a number, a name or a parent_region_id; was the file edited?", key);
    void *parent = GUINT_TO_POINTER(PM_REGION_ROOT);
    if (!g_str_equal(outer, "-1") &&
        !(pm_word_to_int(outer, &outer_id) &&
          g_hash_table_lookup_extended(reader->region_of, GINT_TO_POINTER(outer_id), NULL, &parent)))
        return pm_fail(error, "region %d lies in region %s, which does not precede it; was the file edited?",
                       id, outer);
    uint32_t region = pm_regions_child(reader->builder, GPOINTER_TO_UINT(parent), name);
    if (!g_hash_table_insert(reader->region_of, GINT_TO_POINTER(id), GUINT_TO_POINTER(region)))
        return pm_fail(error, "region %d occurs twice; was the file edited?", id);
    double nanoseconds;
    if (!read_amount(reader, entry, "real_time_nsec", "region_value", &nanoseconds, error))
        return false;
    pm_regions_add(reader->thread, PM_REGION_TIME, region, nanoseconds / 1e9, 1);
    return add_counters(reader, entry, region, 1, "region_value", error);
}

/* PAPI does not escape the names of regions. */
static bool read_entry_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    json_t *value = g_str_equal(key, "name") ? pm_json_cursor_verbatim(&reader->cursor, error)
                                             : pm_json_cursor_value(&reader->cursor, error);
    return value && json_object_set_new(reader->entry, key, value) == 0;
}

static bool read_entry(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    g_autoptr(json_t) entry = json_object();
    reader->entry = entry;
    return pm_json_cursor_object(&reader->cursor, read_entry_member, reader, error) &&
           add_entry(reader, key, entry, error);
}

static bool read_thread_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    if (g_str_equal(key, "regions"))
        return pm_json_cursor_object(&reader->cursor, read_entry, reader, error);
    g_autoptr(json_t) other = pm_json_cursor_value(&reader->cursor, error);
    return other != NULL;
}

static bool read_thread(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    int number;
    if (!pm_word_to_int(key, &number))
        return pm_fail(error, "'%s' is no number of a thread; was the file edited?", key);
    reader->thread = pm_builder_add_thread(reader->builder, reader->builder->rank, number);
    g_hash_table_remove_all(reader->region_of);
    return pm_json_cursor_object(&reader->cursor, read_thread_member, reader, error);
}

static bool add_summed_region(Reader *reader, json_t *wrapper, double hertz, GError **error)
{
    void *only = json_object_iter(wrapper);
    json_t *entry = json_object_iter_value(only);
    double calls, cycles;
    if (!read_amount(reader, entry, "region_count", "total", &calls, error) ||
        !read_amount(reader, entry, "cycles", "total", &cycles, error))
        return false;
    uint32_t region = pm_regions_child(reader->builder, PM_REGION_ROOT, json_object_iter_key(only));
    pm_regions_add(reader->thread, PM_REGION_TIME, region, cycles / hertz, calls);
    return add_counters(reader, entry, region, calls, "total", error);
}

static bool add_summed_threads(Reader *reader, const json_t *threads, GError **error)
{
    double megahertz;
    if (!pm_word_to_amount(pm_json_text(reader->header, "cpu in mhz"), &megahertz) || megahertz < 1)
        return pm_fail(error, "has no 'cpu in mhz' to turn cycles into time; record with PAPI 7");
    for (size_t t = 0; t < json_array_size(threads); t++) {
        const json_t *regions = json_object_get(json_array_get(threads, t), "regions");
        if (!json_is_array(regions))
            return pm_fail(error, "a thread has no list of regions; was the file edited?");
        reader->thread = pm_builder_add_thread(reader->builder, reader->builder->rank, (int)t);
        for (size_t i = 0; i < json_array_size(regions); i++)
            if (!add_summed_region(reader, json_array_get(regions, i), megahertz * 1e6, error))
                return false;
    }
    pm_regions_lack_nesting(reader->builder);
    return true;
}

static bool read_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    if (g_str_equal(key, "threads") && pm_json_cursor_peek(&reader->cursor) == '{')
        return pm_json_cursor_object(&reader->cursor, read_thread, reader, error);
    if (g_str_equal(key, "event_definitions") && reader->thread)
        return pm_fail(error, "defines its events after using them; give the file as PAPI wrote it");
    json_t *value = pm_json_cursor_value(&reader->cursor, error);
    pm_builder_describe(reader->builder, key, json_string_value(value));
    return value && json_object_set_new(reader->header, key, value) == 0;
}

static void remark(const Reader *reader)
{
    const char *origin = reader->builder->trial->origin;
    json_t *definitions = json_object_get(reader->header, "event_definitions");
    for (void *at = json_object_iter(definitions); at; at = json_object_iter_next(definitions, at))
        if (is_level(json_object_iter_value(at)))
            pm_note("%s: %s is a level, which does not add up, and is left out", origin,
                    json_object_iter_key(at));
    if (reader->has_negatives)
        pm_warn("%s: some counts are negative, and are taken as 0; were they multiplexed?", origin);
}

static bool read_process(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    PmStream *stream = lines->source->stream;
    g_autoptr(GHashTable) region_of = g_hash_table_new(NULL, NULL);
    g_autoptr(json_t) header = json_object();
    Reader reader = {.builder = builder, .cursor = {stream, 1}, .header = header, .region_of = region_of};
    bool ok = pm_json_cursor_object(&reader.cursor, read_member, &reader, error);
    if (ok && pm_json_cursor_peek(&reader.cursor))
        ok = pm_fail(error, "goes on after its end; give each process a file of its own");
    lines->number = reader.cursor.line;
    const json_t *summed = json_object_get(header, "threads");
    if (!ok || (summed && !add_summed_threads(&reader, summed, error)))
        return false;
    remark(&reader);
    return true;
}

static bool has_random_numbers(const GArray *files)
{
    return files && g_array_index(files, PmRankFile, 0).rank != 0 &&
           (size_t)g_array_index(files, PmRankFile, files->len - 1).rank >=
               (size_t)SPARSEST_RANKS * files->len;
}

static bool papi_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    const GArray *files = source->rank_files;
    g_autoptr(GArray) in_order = g_array_new(false, false, sizeof(PmRankFile));
    const PmSource renumbered = {.path = source->path, .rank_files = in_order};
    if (has_random_numbers(files)) {
        pm_note("%s: the files' numbers are no MPI ranks, so the processes are numbered from 0",
                source->path);
        for (int i = 0; i < (int)files->len; i++)
            g_array_append_vals(in_order, &(PmRankFile){g_array_index(files, PmRankFile, i).path, i}, 1);
        source = &renumbered;
    }
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    return pm_builder_read(builder, read_process, error) &&
           pm_builder_finish(builder, pm_regions_subtract_children, error);
}

const PmLoader pm_loader_papi = {
    .name = "papi",
    .summary = "papi_hl_output of PAPI's high-level API",
    .probe = papi_probe,
    .file_is_rank = true,
    .load = papi_load,
};
