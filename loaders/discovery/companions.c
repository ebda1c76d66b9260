#include "loaders/discovery/companions.h"

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/gpu/capture.h"
#include "loaders/parse/database.h"

#define NSYS_EXPORT \
    "is Nsight Systems' closed format; give the file that this writes: nsys export --type sqlite "
#define GIVE_PRV "holds only the names for a Paraver trace; give the .prv file"
#define NCU_EXPORT \
    "is Nsight Compute's closed format, whose kernels ran many times over; record the run with 'nsys " \
    "profile " \
    "--export sqlite'"

/* A file is known by its suffix, by bytes near its start, or by a table. Advice that ends in a blank is
 * followed by the file's path. */
static const struct {
    const char *suffix, *magic, *table, *advice;
} CLOSED[] = {
    {".nsys-rep", "NVIDIA Tegra Profiler Report", .advice = NSYS_EXPORT},
    {".qdrep", .advice = NSYS_EXPORT},
    {".qdstrm", .advice = "is an unfinished report of Nsight Systems; run 'nsys export --type sqlite' on the "
                          "report that this writes: QdstrmImporter -i "},
    {".ncu-rep", .advice = NCU_EXPORT},
    {".nsight-cuprof-report", .advice = NCU_EXPORT},
    {".nvvp", .table = "StringTable",
     .advice = "is nvprof's database; record the run with 'nsys profile --export sqlite' instead"},
    {".pftrace", .advice = "is Perfetto's binary format; give the file that this writes: traceconv json "},
    {".perfetto-trace", .advice = "is Perfetto's binary format; give what this prints: traceconv json "},
    {".xplane.pb",
     .advice = "is TensorFlow's binary profile; give the .trace.json.gz beside it, which JAX writes with "
               "jax.profiler.trace(..., create_perfetto_trace=True)"},
    {".slog2", "SLOG 2.0",
     .advice = "is Jumpshot's drawing of a log; give the .clog2 file that it was made from"},
    {".clog", .advice = "is a log of MPE 1; link the program with MPE 2, which writes CLOG2"},
    {".mpit",
     .advice = "is one thread's raw trace from Extrae; give the file that 'mpi2prv -f TRACE.mpits' writes"},
    {".rpd", .table = "rocpd_op",
     .advice = "is rocmProfileData's database; give the JSON of: rpd2tracing.py "},
    {"results.db", .table = "A",
     .advice = "is rocprof 1's own database; give the results.csv or results.json of 'rocprof --stats "
               "--hip-trace'"},
    {.table = "OPS",
     .advice = "is rocprof 1's own database; give the results.csv or results.json of 'rocprof --stats "
               "--hip-trace'"},
    {".sysinfo.txt", .advice = "only describes the machine; give rocprof's CSV files"},
    {".pcf", .advice = GIVE_PRV},
    {".row", .advice = GIVE_PRV},
};

enum {
    MAGIC_WITHIN = 2 /* bytes of the start */
};

/* Of two formats that tell of one capture, the first is read. Without `by_name`, that holds for a folder even
 * if the files have been renamed. */
static const struct {
    const char *kept, *dropped;
    bool by_name;
} RESTATEMENTS[] = {
    {"nsys", "nsys-stats", false},     {"rocpd", "rocprof", false}, {"rocpd", "chrome-trace", true},
    {"rocprof", "chrome-trace", true}, {"rocpd", "otf2", true},     {"rocprof", "otf2", true},
};

static bool has_suffix(const char *path, const char *suffix)
{
    g_autofree char *gzipped = g_strconcat(suffix, ".gz", NULL);
    return suffix && (g_str_has_suffix(path, suffix) || g_str_has_suffix(path, gzipped));
}

static bool has_magic(PmStream *stream, const char *magic)
{
    size_t length, wanted = magic ? strlen(magic) + MAGIC_WITHIN : 0;
    const char *start = pm_stream_peek(stream, wanted, &length);
    return magic && memmem(start, MIN(length, wanted), magic, strlen(magic));
}

bool pm_check_not_closed(const char *path, PmStream *stream, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CLOSED); i++) {
        bool matches = CLOSED[i].table
                           ? pm_database_shows(stream, CLOSED[i].table)
                           : has_suffix(path, CLOSED[i].suffix) || has_magic(stream, CLOSED[i].magic);
        if (matches && !pm_loader_for_file(path, stream, PM_MATCH_LIKELY))
            return pm_fail(error, "%s: %s%s", path, CLOSED[i].advice,
                           g_str_has_suffix(CLOSED[i].advice, " ") ? pm_quoted(path) : "");
    }
    return true;
}

/* Both are interned. */
static const char *folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return pm_intern(folder);
}

static const char *capture_of(const char *path)
{
    return pm_phrase("%s/%s", folder_of(path), pm_capture_name(path));
}

static bool is_of(const PmTrialLocation *location, const char *format)
{
    return location->loader && g_str_equal(location->loader->name, format);
}

static void drop_restatements_of(GPtrArray *locations, unsigned first, size_t row)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL), named_alike = g_hash_table_new(NULL, NULL);
    PmTrialLocation **all = (PmTrialLocation **)locations->pdata;
    for (unsigned i = first; i < locations->len; i++)
        if (is_of(all[i], RESTATEMENTS[row].kept)) {
            g_hash_table_insert(kept, (void *)capture_of(all[i]->path), all[i]->path);
            g_hash_table_insert(kept, (void *)folder_of(all[i]->path), all[i]->path);
        }
    if (!g_hash_table_size(kept))
        return;
    /* Where some names match, the others are of runs whose traces are gone. */
    for (unsigned i = first; i < locations->len; i++)
        if (is_of(all[i], RESTATEMENTS[row].dropped) && g_hash_table_contains(kept, capture_of(all[i]->path)))
            g_hash_table_add(named_alike, (void *)folder_of(all[i]->path));
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    for (unsigned i = locations->len; i > first; i--) {
        const char *path = all[i - 1]->path;
        if (!is_of(all[i - 1], RESTATEMENTS[row].dropped))
            continue;
        bool by_name = RESTATEMENTS[row].by_name ||
                       (g_hash_table_contains(named_alike, folder_of(path)) && has_suffix(path, ".csv"));
        if (g_hash_table_contains(kept, by_name ? capture_of(path) : folder_of(path))) {
            g_ptr_array_add(dropped, (void *)pm_intern(path));
            g_ptr_array_remove_index(locations, i - 1);
        }
    }
    g_ptr_array_sort(dropped, pm_compare_natural_items);
    if (dropped->len)
        pm_note(
            "passed over, as %s's file in the same folder tells of the same run: %s; name a file to read it",
            RESTATEMENTS[row].kept, pm_listed(dropped));
}

void pm_drop_restatements(GPtrArray *locations, unsigned first)
{
    for (size_t row = 0; row < G_N_ELEMENTS(RESTATEMENTS); row++)
        drop_restatements_of(locations, first, row);
}

static bool may_accompany(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CLOSED); i++)
        if (has_suffix(path, CLOSED[i].suffix) && !CLOSED[i].table)
            return true;
    return false;
}

static GHashTable *list_captures(const GPtrArray *locations)
{
    GHashTable *captures = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < locations->len; i++) {
        const PmTrialLocation *location = locations->pdata[i];
        for (size_t k = 0; location->rank_files && k < location->rank_files->len; k++)
            g_hash_table_add(captures,
                             (void *)capture_of(g_array_index(location->rank_files, PmRankFile, k).path));
        if (!location->rank_files && !location->listed && !may_accompany(location->path))
            g_hash_table_add(captures, (void *)capture_of(location->path));
    }
    return captures;
}

static GHashTable *list_read_too(const GPtrArray *locations)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < locations->len; i++) {
        const PmTrialLocation *location = locations->pdata[i];
        if (!location->loader || !location->loader->companion)
            continue;
        char *path = g_build_filename(folder_of(location->path), location->loader->companion, NULL);
        g_hash_table_add(paths, g_strconcat(path, ".gz", NULL));
        g_hash_table_add(paths, path);
    }
    return paths;
}

void pm_drop_unread_companions(GPtrArray *unread, const GPtrArray *locations)
{
    g_autoptr(GHashTable) captures = NULL, read_too = list_read_too(locations);
    for (unsigned i = unread->len; i > 0; i--) {
        if (g_hash_table_contains(read_too, unread->pdata[i - 1])) {
            g_ptr_array_remove_index_fast(unread, i - 1);
            continue;
        }
        if (!may_accompany(unread->pdata[i - 1]))
            continue;
        captures = captures ? captures : list_captures(locations);
        if (g_hash_table_contains(captures, capture_of(unread->pdata[i - 1])))
            g_ptr_array_remove_index_fast(unread, i - 1);
    }
}

void pm_drop_named_companions(GPtrArray *locations)
{
    g_autoptr(GHashTable) captures = NULL;
    for (unsigned i = locations->len; i > 0; i--) {
        const PmTrialLocation *location = locations->pdata[i - 1];
        if (location->in_study || location->is_directory || location->listed ||
            !may_accompany(location->path))
            continue;
        captures = captures ? captures : list_captures(locations);
        if (g_hash_table_contains(captures, capture_of(location->path)))
            g_ptr_array_remove_index(locations, i - 1);
    }
}
