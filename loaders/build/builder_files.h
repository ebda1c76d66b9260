/* Fills a builder from the files of a run's ranks, and shares those files, or the pieces of a large one,
 * among the workers. */
#pragma once

#include "loaders/build/trial_builder.h"

/* Reads one file. Its errors get the file put before them, and the line once one has been read. It may run on
 * any worker, and the builder may be a part. */
typedef bool (*PmBuilderReader)(PmTrialBuilder *builder, PmLineReader *lines, GError **error);

/* Calls `read` for each file of the source; a rank may have several. Under --skip-damaged, a rank with a file
 * that fails becomes one damaged thread. */
bool pm_builder_read(PmTrialBuilder *builder, PmBuilderReader read, GError **error);

/* For a format whose records are lines that mean the same wherever they stand. */
typedef struct {
    /* The line ends in a newline. */
    bool (*starts_record)(const char *line);

    /* Reads a piece, given what the file's reader knows. False unless it is sound and adds nothing to that.
     */
    bool (*read)(PmTrialBuilder *part, PmLineReader *lines, const void *known);
} PmRecordReader;

/* True if a record starts at the next line, and it is worth while to call pm_builder_read_pieces there. */
bool pm_pieces_start_here(const PmLineReader *lines, const PmRecordReader *reader);

/* Lets the workers read on as far as they can. */
void pm_builder_read_pieces(PmTrialBuilder *builder, PmLineReader *lines, const PmRecordReader *reader,
                            const void *known);
