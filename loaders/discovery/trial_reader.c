#include "loaders/discovery/trial_reader.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/rewrite/rewrite.h"
#include "core/trial/condition.h"
#include "core/trial/masking.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/discovery/companions.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"
#include "loaders/parse/database.h"

enum {
    /* Places up to this size are read side by side; a larger one has all the workers to itself. */
    SMALL_FILE_BYTES = 4 << 20,
    SMALL_DIRECTORY_ENTRIES = 128,
    MOST_SIDE_BY_SIDE = 16,
};

typedef struct {
    bool done;
    GPtrArray *trials;
    GError *error;
} Loaded;

typedef struct {
    const PmTrialReader *reader;
    const PmRequest *asked; /* the reader's request is wider */
    PmVisitor visit;
    void *data;
    size_t kept;
    const char *failed; /* the last run that was left out as such, with its status */
    GPtrArray *keys;    /* of all trials, if there are conditions */
    PmMasker *masker;
} Walk;

static bool meets_conditions(const PmTrialReader *reader, const PmMetadata *metadata, bool only_known_keys)
{
    for (size_t i = 0; reader->conditions && i < reader->conditions->len; i++) {
        const PmCondition *condition = reader->conditions->pdata[i];
        if (only_known_keys && !pm_metadata_get(metadata, condition->key))
            continue;
        if (!pm_condition_holds(condition, metadata))
            return false;
    }
    return true;
}

static bool has_conditions(const PmTrialReader *reader)
{
    return reader->conditions && reader->conditions->len;
}

/* Otherwise cores, ranks and nodes may be counted again. */
static bool has_final_metadata(const PmTrialReader *reader, const PmTrialLocation *location)
{
    return location->listed && !location->listed->is_damaged && location->listed->has_plain_counts &&
           !reader->request->ranks && !reader->request->threads;
}

/* Conditions on a stored trial, or on `trial` and `folder`, can spare the reading. */
static bool is_ruled_out(const PmTrialReader *reader, const PmTrialLocation *location)
{
    if (has_final_metadata(reader, location))
        return !meets_conditions(reader, location->listed->metadata, false);
    if (!has_conditions(reader) || !location->loader || location->loader->tabular || location->log)
        return false;
    g_autoptr(PmMetadata) known = pm_metadata_new();
    pm_metadata_set(known, "trial", location->name);
    pm_metadata_set(known, "folder", location->folder);
    return !meets_conditions(reader, known, true);
}

#define NOT_GZIP "is compressed, but not by gzip; pipe it in through "

static const struct {
    const char *start, *advice;
} foreign_files[] = {
    {"\xff\xfe", "is UTF-16 text; save it as CSV in UTF-8"},
    {"\xfe\xff", "is UTF-16 text; save it as CSV in UTF-8"},
    {"SQLite format 3", "a store cannot be piped or gzipped; give its unpacked file"},
    {"gmon\1", "is gprof's raw data; give the report that 'gprof PROGRAM gmon.out' prints"},
    {"PK\3\4", "is a zip file, or a workbook such as .ods; unpack it, or save it as .xlsx or CSV"},
    {"\xd0\xcf\x11\xe0",
     "is an .xls workbook, or one with a password; save it as .xlsx without one, or as CSV"},
    {"\3757zXZ", NOT_GZIP "xzcat"},
    {"\x28\xb5\x2f\xfd", NOT_GZIP "zstdcat"},
    {"BZh9", NOT_GZIP "bzcat"},
};

static bool refuse_foreign(const PmSource *source, GError **error)
{
    size_t length;
    const char *start = pm_stream_peek(source->stream, 1, &length);
    if (!length)
        return pm_fail(error, "%s: is empty; did the run end before it was written?", source->path);
    if (pm_is_foreign_database(source->stream))
        return pm_fail(
            error,
            "%s: is the SQLite file of another program; give a store, or a database of nsys or rocprofv3",
            source->path);
    start = pm_stream_peek(source->stream, 1, &length);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_files); i++)
        if (strncmp(start, foreign_files[i].start, strlen(foreign_files[i].start)) == 0)
            return pm_fail(error, "%s: %s", source->path, foreign_files[i].advice);
    if (pm_is_tar(start, length))
        return pm_fail(error, "%s: a tar file cannot come through this pipe; give its file, or -",
                       source->path);
    g_autofree char *formats = pm_loader_names();
    return pm_fail(error, "%s: %sis neither a profile nor a table with a count and a time; perfmine reads %s",
                   source->path, memchr(start, '\0', length) ? "holds NUL bytes, and " : "", formats);
}

static const PmLoader *load_file(PmTrialLocation *location, const PmRequest *request, GPtrArray *trials,
                                 GError **error)
{
    if (location->rank_files) {
        PmSource files = {.path = location->path, .rank_files = location->rank_files};
        return location->loader->load(&files, request, trials, error) ? location->loader : NULL;
    }
    bool piped = strcmp(location->path, "-") == 0;
    if (piped && pm_process_count() > 1) {
        pm_fail_usage(error, "standard input reaches only one MPI rank; give a file");
        return NULL;
    }
    g_autoptr(PmStream) opened = location->stream ? NULL : pm_stream_open(location->path, error);
    PmStream *stream = location->stream ? location->stream : opened;
    if (!stream)
        return NULL;
    PmSource source = {
        .path = piped ? "standard input" : location->path, .stream = stream, .parsed = location->log};
    if (!location->in_study && !pm_check_not_closed(source.path, stream, error))
        return NULL;
    const PmLoader *loader =
        location->loader ? location->loader : pm_location_format(location, stream, PM_MATCH_POSSIBLE);
    bool ok = loader ? loader->load(&source, request, trials, error) : refuse_foreign(&source, error);
    return pm_stream_check(stream, error) && ok ? loader : NULL;
}

static void label_trial(PmTrial *trial, const PmTrialLocation *location, const PmLoader *loader,
                        bool only_location)
{
    g_autofree char *within = g_steal_pointer(&trial->name);
    if (!within)
        trial->name = g_strdup(location->name);
    else if (loader->names_trials || (only_location && trial->detail > PM_DETAIL_RUN_TIME))
        trial->name = g_strdup(within);
    else
        trial->name = g_strconcat(location->name, ":", within, NULL);
    trial->format = trial->format ? trial->format : loader->name;
    /* A table's own column of that name comes first. */
    if (!loader->tabular || !pm_metadata_get(trial->metadata, "trial"))
        pm_metadata_set(trial->metadata, "trial", trial->name);
    if (!loader->tabular || !pm_metadata_get(trial->metadata, "folder"))
        pm_metadata_set(trial->metadata, "folder", location->folder);
}

static Loaded load_listed(const PmTrialReader *reader, const PmTrialLocation *location)
{
    Loaded loaded = {.done = true};
    g_autoptr(PmTrial) trial = location->listed->load(location->listed, reader->request, &loaded.error);
    if (pm_processes_agree(trial != NULL, &loaded.error) && trial) {
        trial->name = g_strdup(location->name);
        loaded.trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
        g_ptr_array_add(loaded.trials, g_steal_pointer(&trial));
    }
    return loaded;
}

static bool load_directory(const PmTrialLocation *location, const PmListing *listing,
                           const PmRequest *request, GPtrArray *trials, GError **error)
{
    for (size_t i = 0; location->loader->owns_folders && i < listing->folders->len; i++) {
        g_autofree char *path = g_build_filename(location->path, listing->folders->pdata[i], NULL);
        if (pm_path_type(path) != S_IFLNK && !pm_path_check_plain(path, error))
            return false;
    }
    return location->loader->load(&(PmSource){.path = location->path, .entries = listing->names}, request,
                                  trials, error);
}

/* With `only_if_small`, a large place is left undone. */
static Loaded load_location(const PmTrialReader *reader, size_t index, bool only_if_small)
{
    PmTrialLocation *location = reader->locations->pdata[index];
    Loaded loaded = {.done = true};
    if (is_ruled_out(reader, location))
        return loaded;
    pm_notes_set_position(index + 1);
    if (location->listed)
        return only_if_small && !location->listed->is_small ? (Loaded){0} : load_listed(reader, location);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    const PmLoader *loader = location->loader;
    if (location->is_directory) {
        g_autoptr(PmListing) fresh =
            location->listing ? NULL : pm_listing_read(location->path, &loaded.error);
        const PmListing *listing = location->listing ? location->listing : fresh;
        if (listing && only_if_small &&
            (listing->names->len > SMALL_DIRECTORY_ENTRIES || listing->folders->len))
            return (Loaded){0};
        if (pm_processes_agree(listing != NULL, &loaded.error) && listing)
            load_directory(location, listing, reader->request, trials, &loaded.error);
    } else {
        struct stat status;
        if (only_if_small && (location->rank_files || !pm_path_status(location->path, &status) ||
                              status.st_size > SMALL_FILE_BYTES))
            return (Loaded){0};
        loader = load_file(location, reader->request, trials, &loaded.error);
    }
    if (!pm_processes_agree(!loaded.error, &loaded.error) || !loader)
        return loaded;
    for (size_t i = 0; i < trials->len; i++)
        label_trial(trials->pdata[i], location, loader, reader->locations->len == 1);
    loaded.trials = g_steal_pointer(&trials);
    return loaded;
}

static bool check_detail(PmTrial *trial, const PmRequest *request, GError **error)
{
    if (request->side == PM_SIDE_DEVICE && !trial->counts.gpus)
        return pm_fail(error, "%s: has no GPU streams%s; leave out --side", trial->origin,
                       request->ranks || request->threads ? " among the chosen threads" : "");
    if (request->time.has_window && !trial->timeline)
        return pm_fail(error, "%s: is no trace, so no part of its time can be cut out; leave out --between",
                       trial->origin);
    if (trial->detail != PM_DETAIL_STATISTICS)
        return true;
    const PmLoader *loader = trial->format ? pm_loader_named(trial->format, NULL) : NULL;
    trial->remedy = loader && loader->remedy ? loader->remedy : "record a profile of each rank";
    if (!request->statistics_suffice)
        return pm_trial_require_threads(trial, "this command", error);
    return !(request->ranks || request->threads) ||
           pm_trial_require_threads(trial, request->ranks ? "--ranks" : "--threads", error);
}

/* The study judges the status of other runs. One that ended before its report has nothing to give but a part
 * of its time, and would stop a command that needs events. */
static bool leave_out_if_failed(Walk *walk, const PmTrial *trial)
{
    const PmRequest *request = walk->reader->request;
    const char *status = pm_metadata_get(trial->metadata, "status");
    if (request->lists_failed || request->keeps_failed || trial->detail != PM_DETAIL_RUN_TIME ||
        pm_timing_only_is_row(trial->metadata) || !status || !pm_status_is_failure("status", status) ||
        (trial->run_time > 0 && pm_request_event_use(request) == PM_EVENTS_UNUSED))
        return false;
    walk->failed = pm_phrase("%s (status %.40s)", trial->name, status);
    pm_warn("left out as failed: %s", walk->failed);
    return true;
}

static bool deliver(Walk *walk, size_t index, Loaded *loaded, GError **error)
{
    const PmTrialReader *reader = walk->reader;
    pm_notes_set_position(index + 1);
    if (loaded->error) {
        if (!reader->request->skip_damaged || reader->locations->len == 1 ||
            loaded->error->code != PM_ERROR_INPUT) {
            pm_notes_keep_warnings_of(index + 1);
            g_propagate_error(error, g_steal_pointer(&loaded->error));
            return false;
        }
        pm_warn("skipped a trial: %s", loaded->error->message);
        return true;
    }
    size_t kept_before = walk->kept;
    bool has_warned = false;
    const PmTrialLocation *location = reader->locations->pdata[index];
    if (location->listed && has_conditions(reader))
        pm_metadata_collect_keys(location->listed->metadata, walk->keys);
    for (size_t i = 0; loaded->trials && i < loaded->trials->len; i++) {
        PmTrial *trial = loaded->trials->pdata[i];
        if (has_conditions(reader))
            pm_metadata_collect_keys(trial->metadata, walk->keys);
        if (!meets_conditions(reader, trial->metadata, false))
            continue;
        if (leave_out_if_failed(walk, trial)) {
            has_warned = true;
            continue;
        }
        walk->kept++;
        /* Only now, so that --where sees what was recorded. */
        pm_masker_apply(walk->masker, trial);
        bool ok = check_detail(trial, reader->request, error) &&
                  pm_rewrite_trial(trial, walk->asked, error) && walk->visit(&trial, walk->data, error);
        pm_trial_free(trial);
        loaded->trials->pdata[i] = NULL;
        if (!ok)
            return false;
    }
    if (walk->kept == kept_before && !has_warned)
        pm_notes_withdraw(index + 1);
    return true;
}

static void clear_loaded(Loaded *loaded)
{
    g_clear_pointer(&loaded->trials, g_ptr_array_unref);
    g_clear_error(&loaded->error);
}

/* A mistyped key would keep nothing or, with !=, everything. */
static bool check_outcome(const Walk *walk, GError **error)
{
    const GPtrArray *conditions = walk->reader->conditions;
    if (!walk->reader->locations->len)
        return true;
    if (!walk->kept && walk->failed)
        return pm_fail(error,
                       "no run has reached its timing report; 'perfmine info' shows what the logs hold");
    if (!has_conditions(walk->reader))
        return walk->kept || pm_fail(error, "every trial is damaged; leave out --skip-damaged to see why");
    for (size_t i = 0; walk->keys->len && i < conditions->len; i++) {
        const PmCondition *condition = conditions->pdata[i];
        bool known = false;
        for (size_t k = 0; k < walk->keys->len; k++)
            known |= g_ascii_strcasecmp(walk->keys->pdata[k], condition->key) == 0;
        if (!known) {
            g_autofree char *hint = pm_suggest(condition->key, walk->keys);
            return pm_fail(error, "--where: no trial has the key '%s'; %s", condition->key, hint);
        }
    }
    return walk->kept ||
           pm_fail(error, "--where keeps no trial; 'perfmine info --show metadata' lists the values");
}

bool pm_trial_reader_visit(const PmTrialReader *reader, PmVisitor visit, void *data, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    PmRequest request = pm_rewrite_widen(*reader->request);
    PmTrialReader widened = *reader;
    widened.request = &request;
    g_autoptr(PmMasker) masker = pm_masker_new(reader->request);
    Walk walk = {.masker = masker,
                 .reader = &widened,
                 .asked = reader->request,
                 .visit = visit,
                 .data = data,
                 .keys = keys};
    size_t total = reader->locations->len;
    bool ok = true;
    for (size_t first = 0; ok && first < total; first += MOST_SIDE_BY_SIDE) {
        size_t count = MIN(MOST_SIDE_BY_SIDE, total - first);
        Loaded loaded[MOST_SIDE_BY_SIDE] = {0};
        /* Waking the workers takes longer than that, above all on a busy login node. */
        bool is_at_hand =
            reader->request->totals_suffice && ((PmTrialLocation *)reader->locations->pdata[first])->listed;
        if (count > 1 && !is_at_hand && pm_workers() > 1 && pm_process_count() == 1) {
            pm_progress_stage("reading trial %zu of %zu", first + 1, total);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers())
            for (size_t i = 0; i < count; i++)
                loaded[i] = load_location(&widened, first + i, true);
        }
        for (size_t i = 0; i < count; i++) {
            if (ok && !loaded[i].done) {
                pm_progress_stage("reading trial %zu of %zu", first + i + 1, total);
                loaded[i] = load_location(&widened, first + i, false);
            }
            if (!ok) /* one worker would not have read this far */
                pm_notes_withdraw(first + i + 1);
            ok = ok && deliver(&walk, first + i, &loaded[i], error);
            clear_loaded(&loaded[i]);
        }
    }
    pm_notes_set_position(total + 1);
    return ok && check_outcome(&walk, error);
}

GPtrArray *pm_trial_reader_entries(const PmTrialReader *reader, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (size_t i = 0; i < reader->locations->len; i++) {
        PmCatalogEntry *listed = ((PmTrialLocation *)reader->locations->pdata[i])->listed;
        pm_metadata_collect_keys(listed->metadata, keys);
        if (meets_conditions(reader, listed->metadata, false))
            g_ptr_array_add(kept, listed);
    }
    return check_outcome(&(Walk){.reader = reader, .kept = kept->len, .keys = keys}, error)
               ? g_steal_pointer(&kept)
               : NULL;
}

typedef struct {
    PmTrial *first;
    GPtrArray *names;
    const char *last_address; /* of the last, if it is stored; interned */
} Candidates;

static bool keep_first(PmTrial **trial, void *data, G_GNUC_UNUSED GError **error)
{
    Candidates *candidates = data;
    g_ptr_array_add(candidates->names, g_strdup((*trial)->name));
    candidates->last_address = (*trial)->address.name ? pm_intern((*trial)->origin) : NULL;
    if (!candidates->first)
        candidates->first = g_steal_pointer(trial);
    return true;
}

PmTrial *pm_trial_reader_only_trial(const PmTrialReader *reader, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Candidates candidates = {.names = names};
    bool ok = true;
    if (reader->locations->len > 1 && !has_conditions(reader)) {
        for (size_t i = 0; i < reader->locations->len; i++) {
            const PmTrialLocation *location = reader->locations->pdata[i];
            g_ptr_array_add(names, g_strdup(location->name));
            candidates.last_address = location->listed ? location->path : NULL;
        }
    } else {
        ok = pm_trial_reader_visit(reader, keep_first, &candidates, error);
    }
    g_autoptr(PmTrial) trial = candidates.first;
    /* Choosing a row of a timing table would not help; the caller says what it lacks. */
    if (ok && names->len > 1 && !(trial && trial->detail == PM_DETAIL_RUN_TIME)) {
        g_autofree char *list = pm_join_some(names, 12);
        const char *address = candidates.last_address;
        ok = pm_fail_usage(error, "this command needs one trial, but the input holds %u: %s; name one, %s%s'",
                           names->len, list, address ? "such as '" : "or add --where 'trial=",
                           address ? address : (char *)names->pdata[names->len - 1]);
    }
    return ok ? g_steal_pointer(&trial) : NULL;
}
