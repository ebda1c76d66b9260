/* Finds the source lines of an event under one directory. Nothing outside it is read: links are not followed.
 */
#pragma once

#include "core/base/error.h"

typedef struct PmSourceFiles PmSourceFiles;

PmSourceFiles *pm_source_files_open(const char *directory, GError **error);
void pm_source_files_free(PmSourceFiles *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSourceFiles, pm_source_files_free)

typedef struct {
    const char *status; /* found, by name, ambiguous, missing, too short, unreadable or no location */
    char *detail;       /* NULL if there is nothing to add */
    char *file;         /* under the directory if it is there, and else as recorded; may be NULL */
    size_t first;       /* the number of the first line; 0 if it is not known */
    GPtrArray *lines;
} PmExcerpt;

/* At most `most` lines from the place in an event's name, or else from the definition of its routine. */
PmExcerpt *pm_source_excerpt(PmSourceFiles *sources, const char *event, size_t most);
void pm_excerpt_free(PmExcerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmExcerpt, pm_excerpt_free)
