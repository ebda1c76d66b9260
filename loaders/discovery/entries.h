/* The entries of a study's folder, with what a first look at each tells. The workers share that look, since a
 * run may have a file for each of thousands of ranks. */
#pragma once

#include <sys/stat.h>

#include "loaders/loader.h"

typedef struct {
    char *path;
    mode_t type;          /* 0 if it is not there */
    uint64_t identity[2]; /* its device and inode */

    /* Of a regular file. */
    GError *fault; /* why it cannot be opened */
    PmFormatVerdict verdict;
    bool is_archive;
    bool suits_forced; /* the format that the user has named may be its own */
} PmEntry;

/* Takes the paths over, and appends an entry for each to `entries`, the first last. `forced` may be NULL. */
void pm_entries_push(GArray *entries, GPtrArray *paths, const PmLoader *forced);

void pm_entry_clear(PmEntry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmEntry, pm_entry_clear)
