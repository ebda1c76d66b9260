#include "cmd/output/atomic_output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/output/own_files.h"
#include "loaders/discovery/trace_parts.h"
#include "loaders/io/listing.h"
#include "loaders/loader.h"
#include "store/schema.h"

enum {
    MOST_FILES = 256
};

typedef struct {
    char *path;        /* as the user knows it */
    char *target;      /* with links followed */
    char *temporary;   /* NULL for a device or a pipe, which is written directly */
    bool fills_folder; /* the target exists, and takes over what the temporary folder in it holds */
} Staged;

struct PmAtomicOutput {
    const GPtrArray *inputs;
    FILE *stream;
};

/* Static, so that a signal can clean up. */
static Staged files[MOST_FILES];
static volatile sig_atomic_t n_files, committing;

/* A signal handler calls this, and so it cannot use readdir or nftw, which allocate.
 * NOLINTNEXTLINE(misc-no-recursion) */
static bool remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return true;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return false;
    for (bool removed = true; removed && lseek(folder, 0, SEEK_SET) == 0;) {
        removed = false;
        struct dirent64 entries[16];
        for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
            for (long at = 0; at < size;) {
                const char *entry = (char *)entries + at, *inner = entry + offsetof(struct dirent64, d_name);
                removed |= strcmp(inner, ".") != 0 && strcmp(inner, "..") != 0 && remove_tree(folder, inner);
                at += ((const struct dirent64 *)entry)->d_reclen;
            }
        }
    }
    close(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

static void remove_temporaries(void)
{
    for (int i = 0; i < n_files; i++)
        if (files[i].temporary)
            remove_tree(AT_FDCWD, files[i].temporary);
}

static void end_by_signal(int number)
{
    if (committing) /* the command is as good as done, and stopping would leave half of its output */
        return;
    remove_temporaries();
    raise(number);
}

PmAtomicOutput *pm_atomic_output_new(const GPtrArray *inputs)
{
    static const int fatal[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal[i],
                      &(struct sigaction){.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND}, NULL);
    }
    at_quick_exit(remove_temporaries);
    atexit(remove_temporaries); /* OpenMP exits if it is denied a thread */
    PmAtomicOutput *outputs = g_new0(PmAtomicOutput, 1);
    outputs->inputs = inputs;
    return outputs;
}

static void forget_files(void)
{
    int count = n_files;
    n_files = 0;
    for (int i = 0; i < count; i++) {
        g_free(files[i].path);
        g_free(files[i].target);
        g_free(files[i].temporary);
    }
}

void pm_atomic_output_free(PmAtomicOutput *outputs)
{
    if (outputs->stream)
        fclose(outputs->stream);
    remove_temporaries();
    forget_files();
    g_free(outputs);
}

/* The path may lead into a tar file, which is then the input. */
static bool is_same_file(const char *path, const struct stat *file)
{
    g_autofree char *start = g_strdup(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    struct stat other;
    for (char *slash; stat(start, &other) != 0; *slash = '\0')
        if (errno != ENOTDIR || !(slash = strrchr(start, '/')))
            return false;
    return other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_listed(const PmAtomicOutput *outputs, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    for (size_t i = 0; i < outputs->inputs->len; i++)
        if (is_same_file(outputs->inputs->pdata[i], &status))
            return true;
    return false;
}

/* Also one thread's file of some run, and the parts of a trace. */
static bool is_input(const PmAtomicOutput *outputs, const char *path, const char *target)
{
    g_autofree char *name = g_path_get_basename(target), *folder = g_path_get_dirname(target);
    g_autofree char *anchor = pm_trace_anchor(target), *anchor_of_folder = pm_trace_anchor(folder);
    return pm_loader_for_entry(name) || is_listed(outputs, path) || is_listed(outputs, anchor) ||
           is_listed(outputs, anchor_of_folder);
}

/* A link is written through, also one whose target is yet to be made. */
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int hops = 0; hops < 40; hops++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *directory = g_path_get_dirname(target);
        g_free(target);
        target = g_build_filename(g_path_is_absolute(link) ? "/" : directory, link, NULL);
    }
    return target;
}

static bool refuse_write(const char *path, GError **error)
{
    return pm_fail(error, "%s: cannot be written: %s", path, g_strerror(errno));
}

/* `existing` is the file that will be replaced, or NULL. */
static FILE *open_temporary(Staged *file, const struct stat *existing)
{
    if (existing && access(file->target, W_OK) != 0)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(file->target);
    g_autofree char *temporary = g_build_filename(directory, ".perfmine-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    file->temporary = g_steal_pointer(&temporary);
    if (existing)
        fchmod(descriptor, existing->st_mode & 0777);
    return fdopen(descriptor, "w");
}

FILE *pm_atomic_output_open(PmAtomicOutput *outputs, const char *path, GError **error)
{
    g_assert(n_files < MOST_FILES && !outputs->stream);
    Staged *file = &files[n_files];
    *file = (Staged){.path = g_strdup(path), .target = follow_links(path)};
    n_files++;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool direct = exists && (!S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/std") ||
                             g_str_has_prefix(path, "/dev/fd/"));
    if (exists && S_ISREG(status.st_mode) && is_input(outputs, path, file->target)) {
        pm_fail_usage(error, "%s: is an input, and would be overwritten; choose another name", path);
        return NULL;
    }
    if (exists && !direct && status.st_size && pm_is_sqlite_file(path)) {
        pm_fail_usage(error, "%s: is a database, and would be overwritten; choose another name", path);
        return NULL;
    }
    outputs->stream = direct ? fopen(path, "ae") : open_temporary(file, exists ? &status : NULL);
    if (!outputs->stream)
        refuse_write(path, error);
    return outputs->stream;
}

bool pm_atomic_output_close(PmAtomicOutput *outputs, GError **error)
{
    FILE *stream = g_steal_pointer(&outputs->stream);
    const char *path = files[n_files - 1].path;
    bool ok = (!ferror(stream) && fflush(stream) == 0) || refuse_write(path, error);
    return fclose(stream) == 0 || !ok ? ok : refuse_write(path, error);
}

bool pm_atomic_output_write(PmAtomicOutput *outputs, const char *path, const char *bytes, size_t length,
                            GError **error)
{
    FILE *stream = pm_atomic_output_open(outputs, path, error);
    if (!stream)
        return false;
    fwrite(bytes, 1, length, stream);
    return pm_atomic_output_close(outputs, error);
}

char *pm_atomic_output_place(const PmAtomicOutput *outputs, const char *path)
{
    g_autofree char *target = follow_links(path);
    /* An input is refused when it is opened: a second table beside it would be read as a trial. */
    return is_input(outputs, path, target) ? g_strdup(path) : pm_spare_users_file(path);
}

bool pm_atomic_output_list(PmAtomicOutput *outputs, const char *directory, GError **error)
{
    g_autoptr(GHashTable) checksums = pm_checksums_read(directory);
    for (int i = 0; i < n_files; i++) {
        char *checksum = files[i].temporary ? pm_checksum_of_file(files[i].temporary) : NULL;
        if (checksum)
            g_hash_table_insert(checksums, g_path_get_basename(files[i].path), checksum);
    }
    g_autofree char *path = g_build_filename(directory, PM_CHECKSUM_LIST, NULL);
    g_autofree char *text = pm_checksums_format(checksums);
    return pm_atomic_output_write(outputs, path, text, strlen(text), error);
}

static bool check_empty(const char *path, GError **error)
{
    g_autoptr(PmListing) listing = pm_listing_read(path, error);
    return listing &&
           (!listing->names->len ||
            pm_fail_usage(error, "%s: is not empty, and runs must not mix; name a new or empty folder",
                          path));
}

const char *pm_atomic_output_open_folder(G_GNUC_UNUSED PmAtomicOutput *outputs, const char *path,
                                         GError **error)
{
    g_assert(n_files < MOST_FILES);
    g_autofree char *name = g_strdup(path);
    for (size_t length = strlen(name); length > 1 && name[length - 1] == '/';)
        name[--length] = '\0';
    Staged *folder = &files[n_files];
    *folder = (Staged){
        .path = g_strdup(path), .target = follow_links(name), .fills_folder = access(name, F_OK) == 0};
    n_files++;
    if (folder->fills_folder && !check_empty(path, error))
        return NULL;
    g_autofree char *home = folder->fills_folder ? g_strdup(name) : g_path_get_dirname(folder->target);
    g_autofree char *temporary = g_build_filename(home, ".perfmine-XXXXXX", NULL);
    if (g_mkdir_with_parents(home, 0777) != 0 || !g_mkdtemp_full(temporary, 0777)) {
        refuse_write(path, error);
        return NULL;
    }
    return folder->temporary = g_steal_pointer(&temporary);
}

static bool move_entry(const char *name, const char *from, const char *to)
{
    g_autofree char *old = g_build_filename(from, name, NULL), *new = g_build_filename(to, name, NULL);
    return rename(old, new) == 0;
}

/* A folder that exists is not replaced, as it may be someone's working directory or have its own striping. */
static bool fill_folder(const Staged *folder, GError **error)
{
    g_autoptr(PmListing) listing = pm_listing_read(folder->temporary, error);
    if (!listing || !check_empty(folder->path, error))
        return false;
    for (size_t i = 0; i < listing->names->len; i++) {
        if (move_entry(listing->names->pdata[i], folder->temporary, folder->target))
            continue;
        refuse_write(folder->path, error);
        while (i-- > 0)
            move_entry(listing->names->pdata[i], folder->target, folder->temporary);
        return false;
    }
    rmdir(folder->temporary);
    return true;
}

static bool publish(const Staged *file, GError **error)
{
    if (file->fills_folder)
        return fill_folder(file, error);
    return !file->temporary || rename(file->temporary, file->target) == 0 || refuse_write(file->path, error);
}

bool pm_atomic_output_commit(G_GNUC_UNUSED PmAtomicOutput *outputs, GError **error)
{
    bool ok = true;
    committing = true;
    for (int i = 0; ok && i < n_files; i++)
        ok = publish(&files[i], error);
    committing = false;
    if (!ok)
        return false;
    forget_files();
    return true;
}
