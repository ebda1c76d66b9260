/* The patterns of --extract, which say where an output states a key. */
#pragma once

#include "core/base/error.h"
#include "loaders/formats/output/statement.h"

typedef struct {
    const char *key; /* interned */
    PmStatementKind kind;
    GRegex *pattern;
} PmExtraction;

/* From texts of the form KEY=REGEX, which may be NULL. Returns an array of PmExtraction. */
GArray *pm_extractions_new(const GPtrArray *texts, GError **error);

/* The first group of the first match, or all of it; NULL if there is none. */
char *pm_extraction_find(const PmExtraction *extraction, const char *text);

/* True if the user has taken over the statements of this kind, or of this key. */
bool pm_extractions_replace(const GArray *extractions, PmStatementKind kind, const char *key);
