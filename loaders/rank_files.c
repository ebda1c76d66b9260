#include "loaders/rank_files.h"

static bool read_file(const PmRankFile *file, bool has_siblings, PmRankReader read, void *data,
                      GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(file->path, error);
    if (!stream)
        return false;
    size_t length;
    pm_stream_peek(stream, 1, &length);
    /* Beside the files of a process's threads, Valgrind leaves an empty one. */
    bool ok = length ? read(&(PmSource){.path = file->path, .stream = stream}, file->rank, data, error)
                     : has_siblings ||
                           pm_fail(error, "%s: is empty; did the run end before it was written?", file->path);
    return pm_stream_check(stream, error) && ok;
}

bool pm_read_rank_files(const PmSource *source, const PmRequest *request, PmRankReader read, void *data,
                        GArray *damaged, GError **error)
{
    const GArray *files = source->rank_files;
    if (!files)
        return read(source, 0, data, error);
    for (size_t i = 0; i < files->len; i++) {
        const PmRankFile *file = &g_array_index(files, PmRankFile, i);
        if (damaged->len && g_array_index(damaged, int, damaged->len - 1) == file->rank)
            continue;
        if (read_file(file, i + 1 < files->len && file[1].rank == file->rank, read, data, error))
            continue;
        if (!request->skip_damaged || files->len == 1)
            return false;
        g_clear_error(error);
        g_array_append_val(damaged, file->rank);
    }
    return true;
}
