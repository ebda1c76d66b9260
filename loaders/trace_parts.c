#include "loaders/trace_parts.h"

#include <string.h>

#include "core/notes.h"

/* `anchors` holds the directory's paths that end in .otf2. */
static bool is_part(GHashTable *anchors, const char *path)
{
    static const char *const suffixes[] = {"", ".def", ".marker"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (!g_str_has_suffix(path, suffixes[i]))
            continue;
        g_autofree char *anchor =
            g_strdup_printf("%.*s.otf2", (int)(strlen(path) - strlen(suffixes[i])), path);
        if (g_hash_table_contains(anchors, anchor))
            return true;
    }
    return false;
}

void pm_drop_trace_parts(GPtrArray *paths, bool prefer_profile)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_profile = false;
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        has_profile |= g_str_has_suffix(path, ".cubex");
        if (g_str_has_suffix(path, ".otf2") && !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_hash_table_add(anchors, g_strdup(path));
    }
    for (unsigned i = paths->len; g_hash_table_size(anchors) && i > 0; i--) {
        const char *path = paths->pdata[i - 1];
        bool is_repeat = prefer_profile && has_profile && g_str_has_suffix(path, "/traces.otf2");
        if (is_repeat)
            pm_note("%s is passed over for the profile beside it; --from otf2 reads the trace instead", path);
        if (is_repeat || is_part(anchors, path))
            g_ptr_array_remove_index(paths, i - 1);
    }
}
