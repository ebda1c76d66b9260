#include "cmd/output/own_files.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/notes.h"

#define SEAL "# Once you edit this file, perfmine no longer replaces it. Checksum: "

enum {
    DIGITS = 64,
    SEAL_BYTES = sizeof SEAL - 1 + DIGITS + 1,
};

static char *checksum_of(const char *bytes, size_t length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
}

static char *seal_of(const char *script, size_t length)
{
    g_autofree char *checksum = checksum_of(script, length);
    return g_strconcat(SEAL, checksum, "\n", NULL);
}

char *pm_seal_script(const char *script)
{
    g_autofree char *seal = seal_of(script, strlen(script));
    return g_strconcat(script, seal, NULL);
}

static bool is_sealed(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || g_mapped_file_get_length(file) < SEAL_BYTES)
        return false;
    size_t length = g_mapped_file_get_length(file) - SEAL_BYTES;
    g_autofree char *seal = seal_of(g_mapped_file_get_contents(file), length);
    return memcmp(g_mapped_file_get_contents(file) + length, seal, SEAL_BYTES) == 0;
}

char *pm_checksum_of_file(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file ? checksum_of(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)) : NULL;
}

GHashTable *pm_checksums_read(const char *directory)
{
    GHashTable *checksums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = g_build_filename(directory, PM_CHECKSUM_LIST, NULL), *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (strlen(*line) > DIGITS + 2)
            g_hash_table_insert(checksums, g_strdup(*line + DIGITS + 2), g_strndup(*line, DIGITS));
    return checksums;
}

char *pm_checksums_format(GHashTable *checksums)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(checksums), (GCompareFunc)strcmp);
    for (GList *name = names; name; name = name->next)
        g_string_append_printf(text, "%s  %s\n", (char *)g_hash_table_lookup(checksums, name->data),
                               (char *)name->data);
    return g_string_free(text, false);
}

static bool is_listed(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autoptr(GHashTable) checksums = pm_checksums_read(directory);
    const char *listed = g_hash_table_lookup(checksums, name);
    g_autofree char *checksum = listed ? pm_checksum_of_file(path) : NULL;
    return checksum && strcmp(checksum, listed) == 0;
}

static bool is_users(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size && !is_listed(path) &&
           !is_sealed(path);
}

char *pm_spare_users_file(const char *path)
{
    if (!is_users(path))
        return g_strdup(path);
    const char *extension = strrchr(path, '.');
    int stem = (int)(extension - path);
    char *other = g_strdup_printf("%.*s.perfmine%s", stem, path, extension);
    for (unsigned copy = 2; is_users(other); copy++) {
        g_free(other);
        other = g_strdup_printf("%.*s.perfmine-%u%s", stem, path, copy, extension);
    }
    pm_warn("%s is kept, as you may have written or edited it; the new one is %s", path, other);
    return other;
}
