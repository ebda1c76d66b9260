/* The interface that each input format implements, and the lookup of formats by name or content. registry.c
 * lists them. */
#pragma once

#include "core/trial/trial.h"
#include "loaders/io/stream.h"

#define PM_NEGATIVE_VALUES "%s: holds negative values, which are used as they are"

typedef enum {
    PM_MATCH_NO,
    PM_MATCH_POSSIBLE, /* enough for a file that the user names, not for one met in a study */
    PM_MATCH_LIKELY,
    PM_MATCH_CERTAIN,
    PM_MATCH_UNUSABLE, /* other output of the same tool: `load` says why, and a study passes over it */
} PmMatch;

typedef struct {
    char *path;
    int rank;
} PmRankFile;

/* A file, a directory, or the files of a run's ranks. */
typedef struct {
    const char *path;   /* for messages; a directory's can be opened */
    PmStream *stream;   /* of a file */
    GPtrArray *entries; /* of a directory: the names in it, in no order */
    GArray *rank_files; /* of PmRankFile, by rank; see builder_files.h */
    const void *parsed; /* what the search has read of the file already, in its loader's own form; or NULL */
} PmSource;

/* The files of a folder that have the same `run` are one trial, and those of one `rank` are read together. */
typedef struct {
    const char *run, *rank; /* interned */
    const char *stem;       /* or else: what the names of a process's files share, which may hold its rank */
} PmFilePlace;

typedef struct {
    const char *name, *summary;

    /* Peeks at a file's content, and consumes none of it. */
    PmMatch (*probe)(PmStream *stream);

    /* For a format that is a directory: true if an entry of this name makes one a trial. */
    bool (*owns_entry)(const char *name);

    /* The folders in such a directory are its own, and hold no further trials. */
    bool owns_folders;

    /* A file holds one process, and those whose names differ only in a rank make one trial. `load` reads them
     * with pm_builder_read. */
    bool file_is_rank;

    /* For such a file: true if it tells its place by more than a number in its name. Consumes nothing. */
    bool (*place)(const char *path, PmStream *stream, PmFilePlace *place);

    /* What starts the line of such a file's header that gives the command, if it has one. */
    const char *command_label;

    /* The name of a file beside it that `load` reads too, perhaps gzipped. Their folder names the trial. */
    const char *companion;

    /* A file so named is taken for a damaged one of this format, not for a foreign one. */
    const char *suffix;

    /* The format is a table, often made from profiles, and may hold many trials. In a study it counts
     * only where there are no profiles. */
    bool tabular;

    /* Its probe goes by the look of plain text, which a program's output may share. */
    bool probes_loosely;

    /* It reads several files at once, and gives its trials their whole names. */
    bool names_trials;

    /* For a loader of several formats: adds their names, which --from takes too. */
    void (*list_variants)(GPtrArray *names);

    /* If its trials may have PM_DETAIL_STATISTICS: how to get single threads, as the end of a message. */
    const char *remedy;

    /* Appends finished trials. One of several gets a name that tells it from the others in the file.
     * `trials` starts empty and is discarded on failure; `error` is never NULL. */
    bool (*load)(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error);
} PmLoader;

/* Ends with NULL. Of two equal matches, the earlier wins. */
extern const PmLoader *const pm_loaders[];

const PmLoader *pm_loader_named(const char *name, GError **error);

/* The format that a file matches best. */
typedef struct {
    const PmLoader *loader;
    PmMatch match;
    bool is_reached; /* the file has been probed */
} PmFormatVerdict;

PmFormatVerdict pm_probe_file(const char *path, PmStream *stream);

/* NULL if the match is less than `least`. */
static inline const PmLoader *pm_verdict_loader(PmFormatVerdict verdict, PmMatch least)
{
    return verdict.match >= least ? verdict.loader : NULL;
}

static inline const PmLoader *pm_loader_for_file(const char *path, PmStream *stream, PmMatch least)
{
    return pm_verdict_loader(pm_probe_file(path, stream), least);
}

const PmLoader *pm_loader_for_entry(const char *name);

/* "tau-text, tau-ppk, ...". */
char *pm_loader_names(void);
