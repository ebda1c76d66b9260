#include "loaders/formats/log/log.h"

#include <fcntl.h>
#include <unistd.h>

#include "loaders/formats/log/catalog.h"
#include "loaders/formats/log/kokkos_data.h"
#include "loaders/formats/log/trial.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

enum {
    TEXT_BYTES = 512,
    PROBED_BYTES = 16 << 10,
};

static bool is_readable(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, TEXT_BYTES, &length);
    return (length && !memchr(start, '\0', MIN(length, TEXT_BYTES))) || pm_is_kokkos_data(stream);
}

static bool starts_as_log(PmStream *stream, size_t bytes)
{
    size_t length;
    const char *start = pm_stream_peek(stream, bytes, &length);
    return pm_log_is_recognised(start, MIN(length, bytes), pm_log_descriptions()) ||
           pm_is_kokkos_data(stream);
}

static bool ends_as_log(const char *path, size_t bytes)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        lseek(file, -(off_t)bytes, SEEK_END);
    g_autoptr(PmStream) stream = pm_stream_adopt(file, path, NULL);
    return stream && starts_as_log(stream, bytes);
}

PmLog *pm_log_read_file(const char *path, size_t searched)
{
    g_autoptr(PmStream) start = pm_stream_open_start(path, NULL);
    struct stat status;
    if (!start || !is_readable(start) || !pm_path_status(path, &status))
        return NULL;
    bool is_member = pm_archive_find(path) != NULL;
    /* Trajectories and meshes lie beside logs, and are far larger. */
    if ((size_t)status.st_size / 2 > searched && !is_member && !pm_stream_is_gzipped(start) &&
        !starts_as_log(start, searched) && !ends_as_log(path, searched))
        return NULL;
    g_autoptr(PmStream) stream = is_member ? pm_stream_open(path, NULL) : g_steal_pointer(&start);
    g_autoptr(PmLog) log = stream ? pm_log_scan(stream, pm_log_descriptions()) : NULL;
    if (!log || !log->recognised)
        return NULL;
    log->is_damaged = !pm_stream_check(stream, NULL);
    return g_steal_pointer(&log);
}

bool pm_log_may_be_in(PmStream *stream)
{
    size_t length;
    pm_stream_peek(stream, PM_LOG_SEARCH, &length);
    return is_readable(stream) && (length >= PM_LOG_SEARCH || starts_as_log(stream, PM_LOG_SEARCH));
}

static PmMatch log_probe(PmStream *stream)
{
    return is_readable(stream) && starts_as_log(stream, PROBED_BYTES) ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
}

static void list_applications(GPtrArray *names)
{
    const GPtrArray *descriptions = pm_log_descriptions();
    for (size_t i = 0; i < descriptions->len; i++)
        g_ptr_array_add(names, (void *)((PmLogDescription *)descriptions->pdata[i])->name);
}

static bool log_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    const PmLog *log = source->parsed;
    /* Reading a damaged file again puts its fault into the stream. */
    g_autoptr(PmLog) scanned = NULL;
    if (!log || log->is_damaged)
        log = scanned = pm_log_scan(source->stream, pm_log_descriptions());
    if (!log->recognised)
        return pm_fail(error,
                       "%s: holds no timing report of a known application; describe it with --format-file",
                       source->path);
    if (!log->runs->len)
        return pm_fail(error, "%s: is output of %s, but has no run time; %s", source->path,
                       log->recognised->name,
                       log->recognised->hint ? log->recognised->hint : "is it the log of the main run?");
    for (size_t i = 0; i < log->runs->len; i++)
        if (!pm_log_add_trial(log->runs->pdata[i], source, request, trials, error))
            return false;
    return true;
}

const PmLoader pm_loader_log = {
    .name = "app-log",
    .summary = "the timing reports of LAMMPS, GROMACS, VASP, PETSc and other applications",
    .probe = log_probe,
    .list_variants = list_applications,
    .remedy = "a log tells no more, so record a profile with a tool such as TAU or Score-P",
    .load = log_load,
};
