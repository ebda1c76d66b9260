/* Finds what a line of a program's output states: "Total time : 80.0 seconds", "Running on 4 ranks". */
#pragma once

#include "loaders/formats/output/statement.h"

/* The statements of one line. Their text lasts until the next is begun. */
typedef struct {
    GArray *list;
    GStringChunk *storage;
    GHashTable *senses;   /* of labels and words, which recur and are slow to work out */
    bool numbers_workers; /* the file has had "thread: 0", so "thread: 4" is no count */
} PmStatements;

PmStatements *pm_statements_new(void);
void pm_statements_free(PmStatements *statements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStatements, pm_statements_free)

void pm_statements_begin(PmStatements *statements);

/* Copies the text. */
void pm_statements_add(PmStatements *statements, PmStatement statement);

void pm_statements_read(PmStatements *statements, const char *line);
