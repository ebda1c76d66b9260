#include "loaders/discovery/trace_parts.h"

#include <string.h>

#include "core/base/notes.h"

char *pm_trace_anchor(const char *path)
{
    size_t length = strlen(path);
    if (g_str_has_suffix(path, ".def") || g_str_has_suffix(path, ".marker"))
        length = (size_t)(strrchr(path, '.') - path);
    return g_strdup_printf("%.*s.otf2", (int)length, path);
}

/* What Score-P and Scalasca write of one run, the most useful first. */
static const char *const results[] = {"/profile.cubex", "/summary.cubex", "/trace.cubex", "/scout.cubex",
                                      "/traces.otf2"};

static size_t preference(const char *path)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(results) && !g_str_has_suffix(path, results[i]))
        i++;
    return i;
}

void pm_drop_trace_parts(GPtrArray *paths, bool keep_trace)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t best = G_N_ELEMENTS(results);
    const char *best_path = NULL;
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        best_path = preference(path) < best ? path : best_path;
        best = MIN(best, preference(path));
        if (g_str_has_suffix(path, ".otf2") && !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_hash_table_add(anchors, g_strdup(path));
    }
    for (unsigned i = paths->len; (g_hash_table_size(anchors) || best_path) && i > 0; i--) {
        const char *path = paths->pdata[i - 1];
        bool is_trace = g_str_has_suffix(path, ".otf2");
        bool is_repeat =
            preference(path) > best && preference(path) < G_N_ELEMENTS(results) && !(is_trace && keep_trace);
        if (is_repeat)
            pm_note("%s is passed over for %s; %s", path, best_path,
                    is_trace ? "--from otf2 reads the trace instead" : "name it to read it");
        g_autofree char *anchor = pm_trace_anchor(path);
        if (is_repeat || g_hash_table_contains(anchors, anchor))
            g_ptr_array_remove_index(paths, i - 1);
    }
}
