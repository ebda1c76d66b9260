#include "loaders/discovery/logs.h"

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/parallel/parallel.h"
#include "loaders/formats/log/log.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

typedef struct {
    PmLogRun *run;
    PmTrialLocation *location;
    size_t position;
    bool is_repeated;
} Telling;

static void free_log(void *log)
{
    if (log)
        pm_log_free(log);
}

/* A library may announce itself and never report, in a program that prints a time of its own. */
static bool are_only_announcements(const GPtrArray *logs)
{
    for (size_t i = 0; i < logs->len; i++) {
        const PmLog *log = logs->pdata[i];
        for (size_t r = 0; log && r < log->runs->len; r++) {
            const PmLogRun *run = log->runs->pdata[r];
            if (!run->description->is_library || pm_log_run_has_time(run))
                return false;
        }
    }
    return true;
}

GPtrArray *pm_read_logs(const GPtrArray *paths, GHashTable *tables)
{
    GPtrArray *logs = g_ptr_array_new_with_free_func(free_log);
    g_ptr_array_set_size(logs, (int)paths->len);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (paths->len > 8)
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(PmLog) log =
            pm_path_type(path) == S_IFREG
                ? pm_log_read_file(path, g_hash_table_contains(tables, path) ? PM_LOG_SEARCH_OF_TABLE
                                                                             : PM_LOG_SEARCH)
                : NULL;
        if (log && log->runs->len)
            logs->pdata[i] = g_steal_pointer(&log);
    }
    if (are_only_announcements(logs)) {
        g_ptr_array_set_size(logs, 0);
        g_ptr_array_set_size(logs, (int)paths->len);
    }
    return logs;
}

static bool hold_two_runs(const GPtrArray *logs)
{
    const PmLogRun *first = NULL;
    for (size_t i = 0; i < logs->len; i++) {
        const PmLog *log = logs->pdata[i];
        for (size_t r = 0; log && r < log->runs->len; r++) {
            const PmLogRun *run = log->runs->pdata[r];
            if (run->status != PM_LOG_FINISHED)
                continue;
            if (first && !pm_log_runs_are_one(first, run))
                return true;
            first = run;
        }
    }
    return false;
}

bool pm_logs_displace_tables(const GPtrArray *logs, const GPtrArray *paths, GPtrArray *unread)
{
    if (hold_two_runs(logs))
        return true;
    size_t taken_for_tables = 0;
    for (size_t i = 0; i < logs->len; i++)
        taken_for_tables +=
            logs->pdata[i] && !g_ptr_array_find_with_equal_func(unread, paths->pdata[i], g_str_equal, NULL);
    return taken_for_tables == paths->len - unread->len;
}

/* Returns true for a regular file that no format is likely to read. */
static bool examine_named(PmTrialLocation *location)
{
    bool is_forced = location->loader == &pm_loader_log;
    if ((location->loader && !is_forced) || location->log || location->listed)
        return false;
    g_autoptr(PmStream) opened = !location->stream && pm_path_type(location->path) == S_IFREG
                                     ? pm_stream_open_start(location->path, NULL)
                                     : NULL;
    PmStream *stream = location->stream ? location->stream : opened;
    if (!stream)
        return false;
    const PmLoader *other = is_forced ? NULL : pm_location_format(location, stream, PM_MATCH_LIKELY);
    if (other && (!other->tabular || location->verdict.match == PM_MATCH_CERTAIN))
        return false;
    if (location->stream) {
        if (other ? pm_loader_log.probe(stream) != PM_MATCH_NO : pm_log_may_be_in(stream))
            location->loader = &pm_loader_log;
        return false;
    }
    g_autoptr(PmLog) log = pm_log_read_file(location->path, other ? PM_LOG_SEARCH_OF_TABLE : SIZE_MAX);
    if (log && log->runs->len) {
        location->loader = &pm_loader_log;
        location->log = g_steal_pointer(&log);
    }
    return !location->log && !other;
}

/* A pattern such as *.out also names the outputs of jobs that died at once, and scripts. */
static void examine_all_named(GPtrArray *locations)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new(), paths = g_ptr_array_new();
    size_t logs = 0;
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (examine_named(location))
            g_ptr_array_add(others, location);
        logs += location->log && !location->in_study;
    }
    for (size_t i = 0; logs > 1 && i < others->len; i++) {
        g_ptr_array_add(paths, (void *)pm_phrase("%s", ((PmTrialLocation *)others->pdata[i])->path));
        g_ptr_array_remove(locations, others->pdata[i]);
    }
    if (paths->len)
        pm_warn("left out, with no timing report: %s", pm_listed(paths));
}

/* Runs of equal time come together, the best told first. */
static int by_time_and_detail(const void *a, const void *b)
{
    const Telling *left = a, *right = b;
    double times[] = {left->run->numbers[PM_LOG_TIME], right->run->numbers[PM_LOG_TIME]};
    size_t details[] = {pm_log_run_detail(left->run), pm_log_run_detail(right->run)};
    if (times[0] != times[1])
        return times[0] < times[1] ? -1 : 1;
    if (details[0] != details[1])
        return details[0] > details[1] ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

static GArray *list_tellings(const GPtrArray *locations)
{
    GArray *tellings = g_array_new(false, false, sizeof(Telling));
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        for (size_t r = 0; location->log && r < location->log->runs->len; r++) {
            Telling telling = {.run = location->log->runs->pdata[r], location, tellings->len};
            if (pm_log_run_has_time(telling.run))
                g_array_append_val(tellings, telling);
        }
    }
    g_array_sort(tellings, by_time_and_detail);
    return tellings;
}

static void drop_repeated_runs(GPtrArray *locations)
{
    g_autoptr(GArray) list = list_tellings(locations);
    Telling *tellings = (Telling *)(void *)list->data;
    for (size_t i = 0, first = 0; i < list->len; i++) {
        if (tellings[i].run->numbers[PM_LOG_TIME] != tellings[first].run->numbers[PM_LOG_TIME])
            first = i;
        for (size_t better = first; better < i && !tellings[i].is_repeated; better++)
            tellings[i].is_repeated = !tellings[better].is_repeated &&
                                      tellings[better].location != tellings[i].location &&
                                      pm_log_runs_are_one(tellings[better].run, tellings[i].run);
    }
    g_autoptr(GHashTable) repeating = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < list->len; i++) {
        if (tellings[i].is_repeated) {
            g_ptr_array_remove(tellings[i].location->log->runs, tellings[i].run);
            g_hash_table_add(repeating, tellings[i].location);
        }
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (unsigned i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (!g_hash_table_contains(repeating, location))
            continue;
        g_ptr_array_add(paths, (void *)pm_phrase("%s", location->path));
        if (!location->log->runs->len)
            g_ptr_array_remove_index(locations, i--);
    }
    if (paths->len)
        pm_note("counted once, as another file tells of the same run: %s", pm_listed(paths));
}

void pm_settle_logs(GPtrArray *locations)
{
    examine_all_named(locations);
    drop_repeated_runs(locations);
}
