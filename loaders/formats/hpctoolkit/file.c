#include "loaders/formats/hpctoolkit/file.h"

#include <string.h>

#include "loaders/io/open.h"

enum {
    VERSION_AT = 14,
    HEADER_BYTES = 16,
    FOOTER_BYTES = 8,
    VERSION = 4,
};

static bool map_file(PmHpcFile *file, GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(file->path, error);
    g_auto(PmFile) content = stream ? pm_stream_to_file(stream, error) : -1;
    if (content < 0)
        return false;
    file->mapping = g_mapped_file_new_from_fd(content, false, NULL);
    if (!file->mapping)
        return pm_fail(
            error, "%s: cannot be mapped into memory; is it a plain file, and does ulimit -v allow its size?",
            file->path);
    file->bytes = g_mapped_file_get_contents(file->mapping);
    file->size = g_mapped_file_get_length(file->mapping);
    return true;
}

bool pm_hpc_open(PmHpcFile *file, const char *folder, const char *name, const char *kind, GError **error)
{
    file->path = g_build_filename(folder, name, NULL);
    if (!map_file(file, error))
        return false;
    g_autofree char *start = g_strconcat("HPCTOOLKIT", kind, NULL),
                    *end = g_strconcat("_", kind, ".db", NULL);
    if (file->size < HEADER_BYTES || memcmp(file->bytes, start, VERSION_AT) != 0)
        return pm_fail(error, "%s: is not HPCToolkit's %s; run hpcprof again", file->path, name);
    if (file->bytes[VERSION_AT] != VERSION)
        return pm_fail(error, "%s: is of HPCToolkit's format %u, and only format %d is read", file->path,
                       (unsigned char)file->bytes[VERSION_AT], VERSION);
    return memcmp(file->bytes + file->size - FOOTER_BYTES, end, FOOTER_BYTES) == 0 ||
           pm_fail(error, "%s: is cut off; copy it again, or run hpcprof to its end", file->path);
}

void pm_hpc_close(PmHpcFile *file)
{
    g_free(file->path);
    g_clear_pointer(&file->mapping, g_mapped_file_unref);
}

static bool require(PmHpcFile *file, bool condition)
{
    file->is_damaged |= !condition;
    return condition;
}

uint64_t pm_hpc_number(PmHpcFile *file, uint64_t at, size_t bytes)
{
    uint64_t number = 0;
    if (require(file, at <= file->size - bytes))
        memcpy(&number, file->bytes + at, bytes);
    return GUINT64_FROM_LE(number);
}

uint64_t pm_hpc_pointer(PmHpcFile *file, uint64_t at)
{
    uint64_t target = pm_hpc_number(file, at, sizeof target);
    return require(file, target < file->size) ? target : 0;
}

const char *pm_hpc_text(PmHpcFile *file, uint64_t at)
{
    uint64_t text = pm_hpc_pointer(file, at);
    return text && require(file, memchr(file->bytes + text, '\0', file->size - text)) ? file->bytes + text
                                                                                      : "";
}

uint64_t pm_hpc_section(PmHpcFile *file, unsigned index)
{
    uint64_t section = pm_hpc_pointer(file, HEADER_BYTES + 16 * (uint64_t)index + 8);
    require(file, section != 0);
    return section;
}

PmHpcArray pm_hpc_array(PmHpcFile *file, uint64_t at, uint64_t count, uint64_t stride, uint64_t least)
{
    uint64_t first = count ? pm_hpc_pointer(file, at) : 0;
    bool fits = count && require(file, first && stride >= least && count <= (file->size - first) / stride);
    return (PmHpcArray){first, fits ? count : 0, stride};
}

bool pm_hpc_check(const PmHpcFile *file, const char *part, GError **error)
{
    return !file->is_damaged ||
           pm_fail(error, "%s: is damaged in its %s; copy it again, or run hpcprof again", file->path, part);
}
