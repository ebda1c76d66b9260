/* The files of one metric of a TAU run: profile.RANK.CONTEXT.THREAD, or dump.* where there are none. */
#pragma once

#include "core/trial/threads.h"
#include "loaders/io/archive.h"

typedef struct {
    PmThread thread;
    const char *name;
} PmTauEntry;

typedef struct {
    char *path;
    int descriptor;
    GArray *entries; /* in the order of their threads */
    GStringChunk *names;
    const PmMember *member; /* in place of the descriptor, if it lies in an archive */
} PmTauFolder;

/* True for the name of a thread's profile or dump, gzipped or not. */
bool pm_tau_is_thread_file(const char *name);

/* Reads STEM.RANK.CONTEXT.THREAD, gzipped or not. */
bool pm_tau_parse_name(const char *name, const char *stem, PmThread *thread);

/* `names` are the directory's entries. */
PmTauFolder *pm_tau_folder_open(const char *path, const GPtrArray *names, GError **error);
void pm_tau_folder_free(PmTauFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTauFolder, pm_tau_folder_free)

/* Adds an entry for each thread that only `other` has; reading one then reports the missing file. */
void pm_tau_folder_expect(PmTauFolder *folder, const PmTauFolder *other);

static inline const PmTauEntry *pm_tau_folder_entry(const PmTauFolder *folder, size_t index)
{
    return &g_array_index(folder->entries, PmTauEntry, index);
}

char *pm_tau_folder_path(const PmTauFolder *folder, size_t index);

/* The `count` indices from `first` in the order in which they are quickest to read, or NULL if any will do.
 */
size_t *pm_tau_folder_order(const PmTauFolder *folder, size_t first, size_t count);

/* Replaces `content` with that of one file. A worker reuses it, and so allocates next to nothing. */
bool pm_tau_folder_read(const PmTauFolder *folder, size_t index, GString *content, GError **error);

/* The same for a file that is open. */
bool pm_tau_read_whole(PmStream *stream, GString *content, GError **error);
