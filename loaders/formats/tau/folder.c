#include "loaders/formats/tau/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "loaders/io/gunzip.h"
#include "loaders/io/open.h"

bool pm_tau_parse_name(const char *name, const char *stem, PmThread *thread)
{
    if (!g_str_has_prefix(name, stem))
        return false;
    const char *at = name + strlen(stem);
    int *ids[] = {&thread->rank, &thread->context, &thread->thread};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        if (*at++ != '.' || !g_ascii_isdigit(*at))
            return false;
        int64_t id = 0;
        for (; g_ascii_isdigit(*at); at++)
            if ((id = 10 * id + (*at - '0')) > G_MAXINT)
                return false;
        *ids[i] = (int)id;
    }
    return !*at || strcmp(at, ".gz") == 0;
}

bool pm_tau_is_thread_file(const char *name)
{
    PmThread thread;
    return pm_tau_parse_name(name, "profile", &thread) || pm_tau_parse_name(name, "dump", &thread);
}

static void collect(PmTauFolder *folder, const GPtrArray *names, const char *stem)
{
    for (size_t i = 0; i < names->len; i++) {
        PmTauEntry entry = {0};
        if (pm_tau_parse_name(names->pdata[i], stem, &entry.thread)) {
            entry.name = g_string_chunk_insert(folder->names, names->pdata[i]);
            g_array_append_val(folder->entries, entry);
        } else if (g_str_has_prefix(names->pdata[i], "profile.-1.") && strcmp(stem, "profile") == 0) {
            pm_note("%s: left out profile.-1.*, written by a process that never got a rank", folder->path);
        }
    }
}

/* The folders of a run's metrics are matched entry by entry. */
static bool check_distinct(const PmTauFolder *folder, GError **error)
{
    for (size_t i = 1; i < folder->entries->len; i++) {
        const PmTauEntry *entry = pm_tau_folder_entry(folder, i);
        if (pm_thread_compare(entry - 1, entry) == 0)
            return pm_fail(error, "%s: a thread occurs twice, as %s and %s; move one away", folder->path,
                           entry[-1].name, entry->name);
    }
    return true;
}

PmTauFolder *pm_tau_folder_open(const char *path, const GPtrArray *names, GError **error)
{
    g_autoptr(PmTauFolder) folder = g_new(PmTauFolder, 1);
    *folder = (PmTauFolder){g_strdup(path), -1, g_array_new(false, false, sizeof(PmTauEntry)),
                            g_string_chunk_new(4096), pm_archive_find(path)};
    if (!folder->member)
        folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!folder->member && folder->descriptor < 0) {
        pm_fail(error, "%s: cannot be read: %s", path, g_strerror(errno));
        return NULL;
    }
    collect(folder, names, "profile");
    if (!folder->entries->len) {
        collect(folder, names, "dump");
        if (!folder->entries->len) {
            pm_fail(error, "%s: holds no profile.N.C.T files; did the run end before it wrote them?", path);
            return NULL;
        }
        pm_note("%s: has no profile.* files; reading dump.*, written while the program still ran", path);
    }
    g_array_sort(folder->entries, pm_thread_compare);
    return check_distinct(folder, error) ? g_steal_pointer(&folder) : NULL;
}

void pm_tau_folder_free(PmTauFolder *folder)
{
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    g_array_unref(folder->entries);
    g_string_chunk_free(folder->names);
    g_free(folder->path);
    g_free(folder);
}

void pm_tau_folder_expect(PmTauFolder *folder, const PmTauFolder *other)
{
    size_t own = folder->entries->len;
    for (size_t i = 0; i < other->entries->len; i++) {
        PmTauEntry entry = *pm_tau_folder_entry(other, i);
        if (bsearch(&entry, folder->entries->data, own, sizeof entry, pm_thread_compare))
            continue;
        entry.name = g_string_chunk_insert(folder->names, entry.name);
        g_array_append_val(folder->entries, entry);
    }
    if (folder->entries->len > own)
        g_array_sort(folder->entries, pm_thread_compare);
}

char *pm_tau_folder_path(const PmTauFolder *folder, size_t index)
{
    return g_build_filename(folder->path, pm_tau_folder_entry(folder, index)->name, NULL);
}

static int by_offset(const void *a, const void *b, void *offsets)
{
    uint64_t left = ((uint64_t *)offsets)[*(const size_t *)a],
             right = ((uint64_t *)offsets)[*(const size_t *)b];
    return (left > right) - (left < right);
}

size_t *pm_tau_folder_order(const PmTauFolder *folder, size_t first, size_t count)
{
    if (!folder->member || !pm_member_is_gzipped(folder->member))
        return NULL;
    g_autofree uint64_t *offsets = g_new(uint64_t, first + count + 1);
    size_t *order = g_new(size_t, count + 1);
    for (size_t i = first; i < first + count; i++) {
        const PmMember *file = pm_member_in(folder->member, pm_tau_folder_entry(folder, i)->name);
        offsets[i] = file ? file->offset : 0;
        order[i - first] = i;
    }
    g_qsort_with_data(order, (int)count, sizeof *order, by_offset, offsets);
    return order;
}

/* This and the next are the quick ways, for a file too small to pass any limit. They are false for all else,
 * and a stream then reads the file or tells why it cannot. */
static bool read_member(const PmTauFolder *folder, const char *name, GString *content)
{
    const PmMember *file = pm_member_in(folder->member, name);
    return file && file->type == S_IFREG && file->size <= PM_LONGEST_LINE &&
           pm_member_read(file, 0, g_string_set_size(content, file->size)->str, file->size, NULL);
}

static bool read_plain(const PmTauFolder *folder, const char *name, GString *content)
{
    enum {
        LEAST_ROOM = 1 << 14
    };
    /* Non-blocking, so that a pipe of that name cannot hang the program. */
    int file = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    size_t length = 0;
    ssize_t got;
    do {
        if (content->allocated_len < length + LEAST_ROOM)
            g_string_set_size(content, length + LEAST_ROOM);
        got = read(file, content->str + length, content->allocated_len - 1 - length);
        length += (size_t)MAX(got, 0);
    } while (got > 0 && length < PM_LONGEST_LINE - LEAST_ROOM);
    close(file);
    g_string_set_size(content, length);
    return got == 0 && length;
}

bool pm_tau_read_whole(PmStream *stream, GString *content, GError **error)
{
    size_t length;
    const char *text = pm_stream_peek(stream, SIZE_MAX, &length);
    if (!pm_stream_check(stream, error))
        return false;
    g_string_append_len(g_string_truncate(content, 0), text, (gssize)length);
    return true;
}

bool pm_tau_folder_read(const PmTauFolder *folder, size_t index, GString *content, GError **error)
{
    const char *name = pm_tau_folder_entry(folder, index)->name;
    /* What does not start as a plain profile does may be gzipped, or have a byte-order mark. */
    if ((folder->member ? read_member(folder, name, content) : read_plain(folder, name, content)) &&
        g_ascii_isdigit(*content->str))
        return true;
    g_autofree char *path = pm_tau_folder_path(folder, index);
    if (folder->member && !pm_member_in(folder->member, name))
        return pm_fail(error, "%s: cannot be read: %s", path, g_strerror(ENOENT));
    g_autoptr(PmStream) stream = pm_path_check_plain(path, error) ? pm_stream_open(path, error) : NULL;
    return stream && pm_tau_read_whole(stream, content, error);
}
