#include "loaders/io/naming.h"

#include <stdbool.h>
#include <string.h>

/* The components of the absolute path, last first. Links keep the names that the user knows them by. */
static GPtrArray *split_path(const char *path, const char *current)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    if (strcmp(path, "-") == 0) {
        g_ptr_array_add(parts, g_strdup("stdin"));
        return parts;
    }
    g_autofree char *absolute = g_build_filename(g_path_is_absolute(path) ? "/" : current, path, NULL);
    g_auto(GStrv) words = g_strsplit(absolute, "/", -1);
    size_t upward = 0;
    for (size_t i = g_strv_length(words); i > 0; i--) {
        const char *word = words[i - 1];
        if (!*word || strcmp(word, ".") == 0)
            continue;
        if (strcmp(word, "..") == 0)
            upward++;
        else if (upward)
            upward--;
        else
            g_ptr_array_add(parts, g_strdup(word));
    }
    return parts;
}

static GPtrArray *split_paths(const GPtrArray *paths)
{
    g_autofree char *current = g_get_current_dir();
    GPtrArray *split = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < paths->len; i++)
        g_ptr_array_add(split, split_path(paths->pdata[i], current));
    return split;
}

/* At most `count` components, which end `dropped` before the end of the path. */
static char *join_parts(const GPtrArray *parts, size_t dropped, size_t count)
{
    GString *name = g_string_new(NULL);
    for (size_t i = MIN(parts->len, dropped + count); i > dropped; i--)
        g_string_append(name->len ? g_string_append_c(name, '/') : name, parts->pdata[i - 1]);
    return g_string_free(name, false);
}

static size_t count_distinct(const GPtrArray *split, size_t dropped, size_t count)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < split->len; i++)
        g_hash_table_add(names, join_parts(split->pdata[i], dropped, count));
    return g_hash_table_size(names);
}

static char **shortest_endings(const GPtrArray *split, size_t dropped)
{
    size_t wanted = count_distinct(split, dropped, G_MAXINT), count = 1;
    while (count_distinct(split, dropped, count) < wanted)
        count++;
    char **names = g_new(char *, split->len + 1);
    for (size_t i = 0; i < split->len; i++)
        names[i] = join_parts(split->pdata[i], dropped, count);
    return names;
}

char **pm_distinct_names(const GPtrArray *paths)
{
    g_autoptr(GPtrArray) split = split_paths(paths);
    size_t shortest = G_MAXINT, common = 0;
    for (size_t i = 0; i < split->len; i++)
        shortest = MIN(shortest, ((GPtrArray *)split->pdata[i])->len);
    while (split->len > 1 && common + 1 < shortest && count_distinct(split, common, 1) == 1)
        common++;
    return shortest_endings(split, common);
}

char **pm_distinct_folders(const GPtrArray *paths)
{
    g_autoptr(GPtrArray) split = split_paths(paths);
    return shortest_endings(split, 1);
}

/* Counted from the root; NULL for the path's own name and beyond. */
static const char *folder_at(const GPtrArray *parts, size_t depth)
{
    return depth + 1 < parts->len ? parts->pdata[parts->len - 1 - depth] : NULL;
}

char *pm_common_folder(const GPtrArray *paths)
{
    g_autoptr(GPtrArray) split = split_paths(paths);
    const char *common = NULL, *next;
    for (size_t depth = 0; split->len && (next = folder_at(split->pdata[0], depth)); depth++) {
        for (size_t i = 1; i < split->len; i++)
            if (g_strcmp0(folder_at(split->pdata[i], depth), next) != 0)
                return g_strdup(common);
        common = next;
    }
    return g_strdup(common);
}

char *pm_absolute_path(const char *path)
{
    g_autofree char *current = g_get_current_dir();
    g_autoptr(GPtrArray) parts = split_path(path, current);
    g_autofree char *joined = join_parts(parts, 0, parts->len);
    return g_strconcat("/", joined, NULL);
}
