/* The syntax of one TAU text profile, held in memory. Error messages start with the line number. */
#pragma once

#include "core/base/error.h"
#include "core/trial/events.h"
#include "core/trial/values.h"

typedef struct {
    const char *text, *end; /* a NUL and some padding follow the end */
    size_t timers;
    const char *tag, *tag_end; /* templated_functions... */
    const char *metadata, *metadata_end;
    bool has_squares; /* the old column SumExclSqr */
    const char *rows;
} PmTauFile;

/* Reads the first two lines. The file points into `content`, which may be moved to pad it. */
bool pm_tau_file_open(PmTauFile *file, GString *content, GError **error);

/* The metric that the tag names. */
char *pm_tau_file_metric(const PmTauFile *file);

/* Remembers the rows it has met, so each worker keeps one for all its files. */
typedef struct PmTauParser PmTauParser;

PmTauParser *pm_tau_parser_new(PmEvents *events);
void pm_tau_parser_free(PmTauParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTauParser, pm_tau_parser_free)

/* Adds the timers to `row`, and checks that the rest of the file is whole. The user events go to `counters`
 * unless that is NULL. A negative value becomes 0, and *negative_line is the line of the first, or 0. */
bool pm_tau_parse_rows(PmTauParser *parser, const PmTauFile *file, PmCellSet *row, GArray *counters,
                       size_t *negative_line, GError **error);
