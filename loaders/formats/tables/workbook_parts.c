#include "loaders/formats/tables/workbook_parts.h"

#include <archive.h>
#include <archive_entry.h>

#include "core/base/limits.h"

typedef struct archive Zip;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zip, archive_read_free)

/* NULL for pictures, charts and the like. */
static char *name_if_needed(struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    g_autofree char *name = g_strdelimit(g_ascii_strdown(path ? path : "", -1), "\\", '/');
    bool is_needed =
        g_str_has_prefix(name, "xl/") && (strstr(name, "/sheet") || strstr(name, "/work") ||
                                          strstr(name, "/sharedstrings") || strstr(name, "/styles"));
    return is_needed ? g_steal_pointer(&name) : NULL;
}

static bool refuse_size(const char *path, GError **error)
{
    return pm_fail(error,
                   "%s: the workbook is over the limit of %d MB, or %d MB unpacked; save its table as CSV",
                   path, PM_LARGEST_DOCUMENT >> 20, PM_LARGEST_UNPACKED_WORKBOOK >> 20);
}

/* Without `parts`, it only adds up the sizes that the zip file states. They may be untrue. */
static bool walk(const char *path, const char *bytes, size_t length, GHashTable *parts, GError **error)
{
    g_autoptr(Zip) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    int code = archive_read_open_memory(zip, bytes, length);
    struct archive_entry *entry;
    la_int64_t room = PM_LARGEST_UNPACKED_WORKBOOK;
    while (code >= ARCHIVE_WARN && (code = archive_read_next_header(zip, &entry)) != ARCHIVE_EOF &&
           code >= ARCHIVE_WARN) {
        g_autofree char *name = name_if_needed(entry);
        la_int64_t size = name ? archive_entry_size(entry) : 0;
        if (size < 0 || size > room)
            return refuse_size(path, error);
        room -= size;
        if (!name || !parts)
            continue;
        char *content = g_malloc((size_t)size + 1);
        g_hash_table_insert(parts, g_steal_pointer(&name), g_bytes_new_take(content, (size_t)size));
        code = archive_read_data(zip, content, (size_t)size + 1) == size ? ARCHIVE_OK : ARCHIVE_FATAL;
    }
    return code == ARCHIVE_EOF ||
           pm_fail(error, "%s: the workbook is damaged or cut off; copy or save it again", path);
}

GHashTable *pm_workbook_unpack(const PmSource *source, GError **error)
{
    size_t length;
    const char *bytes = pm_stream_peek(source->stream, PM_LARGEST_DOCUMENT + 1, &length);
    g_autoptr(GHashTable) parts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    bool ok = (length <= PM_LARGEST_DOCUMENT || refuse_size(source->path, error)) &&
              walk(source->path, bytes, length, NULL, error) &&
              walk(source->path, bytes, length, parts, error);
    return ok ? g_steal_pointer(&parts) : NULL;
}

bool pm_workbook_parse(GHashTable *parts, const char *path, const char *part, const PmXmlHandlers *handlers,
                       void *data, GError **error)
{
    GBytes *content = g_hash_table_lookup(parts, part);
    if (!content)
        return true;
    g_autofree char *place = g_strdup_printf("%s/%s", path, part);
    g_autoptr(PmXml) xml = pm_xml_new(place, handlers, data);
    return pm_xml_feed(xml, g_bytes_get_data(content, NULL), g_bytes_get_size(content), true, error);
}
