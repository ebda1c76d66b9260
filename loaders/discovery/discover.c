#include "loaders/discovery/discover.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/notes.h"
#include "core/base/numbering.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "loaders/discovery/companions.h"
#include "loaders/discovery/entries.h"
#include "loaders/discovery/logs.h"
#include "loaders/discovery/outputs.h"
#include "loaders/discovery/rank_names.h"
#include "loaders/discovery/trace_parts.h"
#include "loaders/formats/log/log.h"
#include "loaders/formats/output/output.h"
#include "loaders/io/archive.h"
#include "loaders/io/naming.h"
#include "loaders/io/open.h"

typedef struct {
    const PmLoader *forced;
    bool one_run;
    PmLister lister;
    GPtrArray *locations;
    PmNumbering *visited; /* by device and inode, which also ends link loops */
    GHashTable *partial;  /* the locations of directories whose files were named one by one */
    GPtrArray *unread;    /* the files of a study that hold no trial */
    GPtrArray *archives;  /* those of them that are tar files */
    GPtrArray *pipes;     /* and devices; kept apart, or one could be taken for a damaged rank's file */
    unsigned revisits;
} Search;

static void free_location(void *data)
{
    PmTrialLocation *location = data;
    g_clear_pointer(&location->listing, pm_listing_free);
    g_clear_pointer(&location->rank_files, g_array_unref);
    g_clear_pointer(&location->stream, pm_stream_free);
    g_clear_pointer(&location->log, pm_log_free);
    if (location->listed)
        location->listed->free(location->listed);
    g_free(location->path);
    g_free(location->name);
    g_free(location->folder);
    g_free(location);
}

static PmTrialLocation *add_location(Search *search, const char *path, const PmLoader *loader,
                                     bool is_directory)
{
    PmTrialLocation *location = g_new0(PmTrialLocation, 1);
    location->path = g_strdup(path);
    location->loader = loader;
    location->is_directory = is_directory;
    g_ptr_array_add(search->locations, location);
    return location;
}

static bool is_new(Search *search, const void *identity, size_t length)
{
    uint32_t known = search->visited->count;
    return pm_numbering_add(search->visited, identity, length) == known;
}

static bool first_visit(Search *search, const char *path, const void *identity, size_t length)
{
    if (is_new(search, identity, length))
        return true;
    search->revisits++;
    pm_note("%s is reached twice, and read once", path);
    return false;
}

static const PmLoader *owner_of(const Search *search, const char *name)
{
    const PmLoader *owner = pm_loader_for_entry(name);
    return search->forced && owner != search->forced ? NULL : owner;
}

/* Of two formats in one directory, the earlier in the registry wins, whatever the order of the entries. */
static const PmLoader *owner_of_any(const Search *search, const GPtrArray *names)
{
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++) {
        if (!(*loader)->owns_entry || (search->forced && *loader != search->forced))
            continue;
        for (size_t i = 0; i < names->len; i++)
            if ((*loader)->owns_entry(names->pdata[i]))
                return *loader;
    }
    return NULL;
}

/* A format of its own may be a tar file too. */
static bool is_archive(const char *path, PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, 512, &length);
    return pm_is_tar(start, length) && !pm_loader_for_file(path, stream, PM_MATCH_LIKELY);
}

static bool consider_file(Search *search, PmEntry *entry, GError **error)
{
    const char *path = entry->path, *slash = strrchr(path, '/');
    if (entry->fault) {
        g_propagate_error(error, g_steal_pointer(&entry->fault));
        return false;
    }
    if (entry->is_archive && !pm_archive_find(path))
        g_ptr_array_add(search->archives, g_strdup(path));
    const PmLoader *loader = entry->suits_forced ? search->forced
                             : search->forced    ? NULL
                                                 : pm_verdict_loader(entry->verdict, PM_MATCH_LIKELY);
    /* Its tables quote the runs beside it, or other people's. */
    loader = g_ascii_strncasecmp(slash ? slash + 1 : path, "readme", strlen("readme")) == 0 ? NULL : loader;
    /* A stray file of a directory format, such as profile.-1.0.0, is no run of its own. */
    if (!loader || loader->owns_entry || loader == &pm_loader_log || loader == &pm_loader_output) {
        g_ptr_array_add(search->unread, g_strdup(path));
        return true;
    }
    PmTrialLocation *location = add_location(search, path, loader, false);
    location->in_study = true;
    location->verdict = entry->verdict;
    return true;
}

/* Other profiles in a run's own directory are mostly copies of it, so they are only named. */
static void note_passed_over(const char *path, const PmLoader *owner, const GPtrArray *names)
{
    enum {
        MOST_PROBED = 256
    };
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    for (size_t i = 0, probed = 0; i < names->len && probed < MOST_PROBED; i++) {
        if (owner->owns_entry(names->pdata[i]))
            continue;
        probed++;
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        g_autoptr(PmStream) stream =
            pm_path_type(inner) == S_IFREG ? pm_stream_open_start(inner, NULL) : NULL;
        const PmLoader *loader = stream ? pm_loader_for_file(inner, stream, PM_MATCH_LIKELY) : NULL;
        if (loader && loader != owner && !loader->tabular)
            g_ptr_array_add(profiles, names->pdata[i]);
    }
    g_ptr_array_sort(profiles, pm_compare_natural_items);
    g_autofree char *list = pm_join_some(profiles, 3);
    if (profiles->len)
        pm_note("not read as profiles: %s, as %s is a %s run; name them to read them", list, path,
                owner->name);
}

/* Adds the directory if it is a trial, and returns the paths in it that may hold further ones. */
static GPtrArray *enter_directory(Search *search, const char *path, bool named, GError **error)
{
    g_autoptr(PmListing) listing = pm_listing_read(path, error);
    if (!listing)
        return NULL;
    const PmLoader *owner = owner_of_any(search, listing->names);

    if (owner && !owner->owns_folders)
        note_passed_over(path, owner, listing->names);
    const GPtrArray *names = owner ? listing->folders : listing->names;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < names->len; i++) {
        if (owner && (owner->owns_folders || owner->owns_entry(names->pdata[i])))
            continue;
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        if (!owner || pm_path_type(inner) == S_IFDIR)
            g_ptr_array_add(paths, g_steal_pointer(&inner));
    }
    g_ptr_array_sort(paths, pm_compare_natural_items);
    pm_drop_trace_parts(paths, search->forced != NULL);
    /* The listings of a whole study would add up, so those are read again when their turn comes. */
    if (owner)
        add_location(search, path, owner, true)->listing = named ? g_steal_pointer(&listing) : NULL;
    return paths;
}

static bool lies_within(const char *path, const char *folder)
{
    g_autofree char *inner = realpath(path, NULL), *outer = realpath(folder, NULL);
    if (!inner || !outer || !g_str_has_prefix(inner, outer))
        return false;
    return strcmp(outer, "/") == 0 || inner[strlen(outer)] == '/' || !inner[strlen(outer)];
}

/* Such a link would bring in whatever lies beside the study, up to the whole file system. */
static bool leads_upward(const char *path, const char *top)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK) && (lies_within(parent, path) || lies_within(top, path));
}

/* Adds what lies in the path to `pending`, the first last. */
static bool consider_entry(Search *search, PmEntry *entry, const char *top, GArray *pending, GError **error)
{
    const char *path = entry->path;
    bool named = strcmp(path, top) == 0;
    if (entry->type != S_IFDIR && entry->type != S_IFREG) {
        g_ptr_array_add(!entry->type || entry->type == S_IFLNK ? search->unread : search->pipes,
                        g_strdup(path));
        return true;
    }
    if (!named && entry->type == S_IFDIR && leads_upward(path, top)) {
        pm_note("%s is a link to a folder above it, and is not followed", path);
        return true;
    }
    if (!named && !first_visit(search, path, entry->identity, sizeof entry->identity))
        return true;
    if (entry->type == S_IFREG)
        return consider_file(search, entry, error);
    g_autoptr(GPtrArray) inner = enter_directory(search, path, named, error);
    if (inner)
        pm_entries_push(pending, inner, search->forced);
    return inner != NULL;
}

static bool walk_study(Search *search, const char *top, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(PmEntry));
    g_ptr_array_add(paths, g_strdup(top));
    pm_entries_push(pending, paths, search->forced);
    bool ok = true;
    while (pending->len) {
        g_auto(PmEntry) entry = g_array_index(pending, PmEntry, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        ok = ok && consider_entry(search, &entry, top, pending, error);
    }
    return ok;
}

static bool found_profiles(const Search *search, unsigned first)
{
    for (unsigned i = first; i < search->locations->len; i++)
        if (!((PmTrialLocation *)search->locations->pdata[i])->loader->tabular)
            return true;
    return false;
}

/* Archives beside profiles are mostly copies of them, so they count only where there are none. */
static bool walk_archives(Search *search, unsigned first, GError **error)
{
    unsigned tables_end = search->locations->len;
    if (found_profiles(search, first))
        return true;
    for (size_t i = 0; i < search->archives->len; i++) {
        const char *path = search->archives->pdata[i];
        unsigned position;
        if (g_ptr_array_find_with_equal_func(search->unread, path, g_str_equal, &position))
            g_ptr_array_remove_index_fast(search->unread, position);
        g_autoptr(PmStream) stream = pm_stream_open(path, error);
        if (!stream || !pm_archive_mount(path, stream, true, error) || !walk_study(search, path, error))
            return false;
    }
    /* The same goes for tables. */
    while (tables_end > first && search->locations->len > tables_end && !found_profiles(search, first)) {
        g_ptr_array_add(search->unread,
                        g_strdup(((PmTrialLocation *)search->locations->pdata[tables_end])->path));
        g_ptr_array_remove_index(search->locations, tables_end);
    }
    return true;
}

/* Logs beside profiles tell of the same runs, so they count only where there are none. A log may look like a
 * table, so those are tried too. */
static void add_logs(Search *search, unsigned first)
{
    if (found_profiles(search, first) || (search->forced && search->forced != &pm_loader_log))
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < search->unread->len; i++)
        g_ptr_array_add(paths, g_strdup(search->unread->pdata[i]));
    g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = first; i < search->locations->len; i++) {
        char *path = g_strdup(((PmTrialLocation *)search->locations->pdata[i])->path);
        g_ptr_array_add(paths, path);
        g_hash_table_add(tables, path);
    }
    g_ptr_array_sort(paths, pm_compare_natural_items);
    g_autoptr(GPtrArray) logs = pm_read_logs(paths, tables);
    if (search->locations->len > first && !pm_logs_displace_tables(logs, paths, search->unread))
        return;
    g_ptr_array_set_size(search->locations, (int)first);
    g_ptr_array_set_size(search->unread, 0);
    for (size_t i = 0; i < paths->len; i++) {
        if (!logs->pdata[i]) {
            g_ptr_array_add(search->unread, g_steal_pointer(&paths->pdata[i]));
            continue;
        }
        PmTrialLocation *location = add_location(search, paths->pdata[i], &pm_loader_log, false);
        location->in_study = true;
        location->log = g_steal_pointer(&logs->pdata[i]);
    }
}

/* Tables beside profiles are mostly results, and would count the same runs again. A lone file of timers
 * beside other tables is about one of their runs. */
static int preference_for(const PmTrialLocation *location)
{
    return !location->loader->tabular ? 2 : !location->loader->file_is_rank || location->rank_files;
}

/* The last resort. An output may look like a table, but then none of the study's tables is one. */
static void add_outputs(Search *search, unsigned first)
{
    GPtrArray *locations = search->locations;
    unsigned end = first;
    while (!search->forced && end < locations->len &&
           ((PmTrialLocation *)locations->pdata[end])->loader->tabular &&
           pm_table_is_output(locations->pdata[end]))
        end++;
    for (; end == locations->len && end > first; end--) {
        g_ptr_array_add(search->unread, g_strdup(((PmTrialLocation *)locations->pdata[end - 1])->path));
        g_ptr_array_remove_index(locations, end - 1);
    }
    if (search->locations->len > first || (search->forced && search->forced != &pm_loader_output))
        return;
    g_ptr_array_sort(search->unread, pm_compare_natural_items);
    g_autoptr(GPtrArray) paths = pm_take_outputs(search->unread, search->forced != NULL);
    for (size_t i = 0; i < paths->len; i++)
        add_location(search, paths->pdata[i], &pm_loader_output, false)->in_study = true;
}

/* Where nothing else was found. */
static void add_likely_tables(Search *search, unsigned first, const char *top, PmTableSign sign)
{
    if (search->locations->len > first || search->forced ||
        (sign == PM_ONLY_FILE && search->unread->len != 1))
        return;
    for (unsigned i = 0; i < search->unread->len; i++) {
        const char *path = search->unread->pdata[i];
        const PmLoader *loader =
            g_str_has_prefix(path, top) ? pm_loader_of_likely_table(path, path + strlen(top), sign) : NULL;
        if (loader) {
            add_location(search, path, loader, false)->in_study = true;
            g_ptr_array_remove_index(search->unread, i--);
        }
    }
}

/* Tables beside profiles are mostly results, and would count the same runs again. */
static void prefer_profiles(Search *search, unsigned first)
{
    int best = 0;
    for (unsigned i = first; i < search->locations->len; i++)
        best = MAX(best, preference_for(search->locations->pdata[i]));
    for (unsigned i = search->locations->len; i > first; i--) {
        PmTrialLocation *location = search->locations->pdata[i - 1];
        if (preference_for(location) < best) {
            g_ptr_array_add(search->unread, g_strdup(location->path));
            g_ptr_array_remove_index(search->locations, i - 1);
        }
    }
}

/* Fails if one of the files is a tool's other output, as its loader knows what to give instead. */
static bool check_none_unusable(const GPtrArray *paths, GError **error)
{
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(PmStream) stream = pm_path_type(path) == S_IFREG ? pm_stream_open_start(path, NULL) : NULL;
        if (stream && !pm_check_not_closed(path, stream, error))
            return false;
        const PmLoader *loader = stream ? pm_loader_for_file(path, stream, PM_MATCH_POSSIBLE) : NULL;
        g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
        if (loader && loader->probe(stream) == PM_MATCH_UNUSABLE)
            return loader->load(&(PmSource){.path = path, .stream = stream}, &(PmRequest){0}, trials, error);
    }
    return true;
}

static bool add_study(Search *search, const char *path, GError **error)
{
    unsigned first = search->locations->len, revisits = search->revisits;
    g_ptr_array_set_size(search->unread, 0);
    g_ptr_array_set_size(search->archives, 0);
    g_ptr_array_set_size(search->pipes, 0);
    if (!walk_study(search, path, error) || !walk_archives(search, first, error))
        return false;
    pm_drop_restatements(search->locations, first);
    pm_gather_ranks(search->locations, first, search->unread, search->one_run);
    prefer_profiles(search, first);
    pm_drop_unread_companions(search->unread, search->locations);
    add_logs(search, first);
    add_outputs(search, first);
    for (PmTableSign sign = 0; sign <= PM_ONLY_FILE; sign++)
        add_likely_tables(search, first, path, sign);
    for (size_t i = 0; i < search->pipes->len; i++)
        g_ptr_array_add(search->unread, g_steal_pointer(&search->pipes->pdata[i]));
    g_ptr_array_sort(search->unread, pm_compare_natural_items);
    g_autofree char *unread = pm_join_some(search->unread, 3);
    if (search->locations->len > first) {
        if (search->unread->len)
            pm_note("not read as profiles: %s", unread);
        return true;
    }
    if (!check_none_unusable(search->unread, error))
        return false;
    if (search->unread->len)
        return pm_fail(error,
                       "%s: holds no profiles, only %s; name a file to have it read as a table or a store, "
                       "or say where a time stands with --extract 'time=REGEX'",
                       path, unread);
    return search->revisits > revisits ||
           pm_fail(error, "%s: holds no profiles; did the run write them somewhere else?", path);
}

/* A path may end in slashes, as completion leaves it. */
static char *parent_of(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    g_autofree char *trimmed = g_strndup(path, length);
    return g_path_get_dirname(trimmed);
}

/* Tells a metric's folder from a study that only has a name like one. */
static bool holds_entries_of(const PmLoader *owner, const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!owner->owns_entry(name))
            continue;
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (g_file_test(inner, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

/* run/profile.* or run/MULTI__* as the shell expands it is one trial. */
static void add_part(Search *search, const char *path, const char *name, const PmLoader *owner,
                     bool is_folder)
{
    g_autofree char *directory = parent_of(path);
    PmTrialLocation *location = g_hash_table_lookup(search->partial, directory);
    if (!location) {
        location = add_location(search, directory, owner, true);
        location->listing = pm_listing_new();
        g_hash_table_insert(search->partial, location->path, location);
    }
    pm_listing_add(location->listing, name, is_folder);
}

static void add_listed(Search *search, const char *input, const GPtrArray *trials)
{
    if (!trials->len)
        pm_note("%s holds no trials", input);
    for (size_t i = 0; i < trials->len; i++) {
        PmCatalogEntry *listed = trials->pdata[i];
        if (first_visit(search, listed->origin, listed->identity, strlen(listed->identity)))
            add_location(search, listed->origin, NULL, false)->listed = listed;
        else
            listed->free(listed);
    }
}

static bool add_file(Search *search, const char *path, bool is_regular, GError **error)
{
    /* A named pipe is opened only in its turn, since its writer may wait for that. */
    bool is_open =
        strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 || g_str_has_prefix(path, "/dev/fd/");
    /* A failure is met again in loading, where --skip-damaged applies. */
    g_autoptr(PmStream) stream =
        is_regular || (is_open && pm_process_count() == 1) ? pm_stream_open(path, NULL) : NULL;
    if (stream && is_archive(path, stream)) {
        const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
        return pm_archive_mount(name, stream, is_regular, error) && add_study(search, name, error);
    }
    add_location(search, path, search->forced, false)->stream = is_regular ? NULL : g_steal_pointer(&stream);
    return true;
}

static bool add_input(Search *search, const char *path, GError **error)
{
    if (strcmp(path, "-") == 0) {
        if (!is_new(search, path, strlen(path)))
            return pm_fail_usage(error, "standard input can be read only once; give - once");
        return add_file(search, path, false, error);
    }
    GError *fault = NULL;
    g_autoptr(GPtrArray) listed = search->lister(path, &fault);
    if (listed)
        add_listed(search, path, listed);
    if (fault)
        g_propagate_error(error, fault);
    if (listed || fault)
        return !fault;
    struct stat status;
    if (stat(path, &status) != 0)
        return pm_fail(error, "%s: %s", path, g_strerror(errno));
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    if (!first_visit(search, path, identity, sizeof identity))
        return true;
    g_autofree char *name = g_path_get_basename(path);
    const PmLoader *owner = owner_of(search, name);
    bool is_folder = S_ISDIR(status.st_mode);
    if (is_folder && !(owner && holds_entries_of(owner, path)))
        return add_study(search, path, error);
    if (!owner)
        return add_file(search, path, S_ISREG(status.st_mode), error);
    add_part(search, path, name, owner, is_folder);
    return true;
}

static void name_files(const GPtrArray *locations)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (!location->listed) {
            g_ptr_array_add(files, location);
            bool is_of_folder = location->loader && location->loader->companion;
            g_ptr_array_add(paths,
                            is_of_folder ? g_path_get_dirname(location->path) : g_strdup(location->path));
        }
    }
    if (!files->len)
        return;
    g_autofree char **names = pm_distinct_names(paths);
    g_autofree char **folders = pm_distinct_folders(paths);
    for (size_t i = 0; i < files->len; i++) {
        PmTrialLocation *location = files->pdata[i];
        location->name = names[i];
        location->folder = folders[i];
    }
}

/* Gives each stored trial its own name, and before it this many of its experiment, app and file. Returns true
 * if that tells all locations apart. */
static bool name_listed(const GPtrArray *locations, int levels)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (location->listed) {
            PmAddress address = location->listed->address;
            g_free(location->name);
            location->name = levels > 2 ? g_strdup(location->path)
                                        : g_strconcat(levels > 1 ? address.app : "", levels > 1 ? "/" : "",
                                                      levels > 0 ? address.experiment : "",
                                                      levels > 0 ? "/" : "", address.name, NULL);
        }
        g_hash_table_add(names, location->name);
    }
    return levels > 2 || g_hash_table_size(names) == locations->len;
}

GPtrArray *pm_discover(const GPtrArray *inputs, const PmLoader *forced, bool one_run, PmLister lister,
                       GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new_with_free_func(free_location);
    g_auto(PmNumbering) visited = {0};
    g_autoptr(GHashTable) partial = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) archives = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) pipes = g_ptr_array_new_with_free_func(g_free);
    Search search = {forced, one_run, lister, locations, &visited, partial, unread, archives, pipes, 0};
    for (size_t i = 0; i < inputs->len; i++)
        if (!add_input(&search, inputs->pdata[i], error))
            return NULL;
    pm_drop_named_companions(locations);
    pm_gather_ranks(locations, 0, NULL, one_run);
    pm_settle_rank_locations(locations);
    pm_settle_logs(locations);
    pm_gather_outputs(locations);
    name_files(locations);
    for (int levels = 0; !name_listed(locations, levels);)
        levels++;
    return g_steal_pointer(&locations);
}
