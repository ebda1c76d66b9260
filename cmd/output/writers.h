/* Writes tables as CSV, TSV, JSON, aligned text and other formats. A write that fails shows in the stream's
 * error flag. */
#pragma once

#include <stdio.h>

#include "core/table/table.h"

typedef struct {
    bool decimal_comma;
    size_t width;            /* of the terminal; 0 if there is none */
    bool has_chosen_columns; /* so none is left out */
    bool is_saved;           /* to a file */
} PmWriteStyle;

typedef void (*PmWriter)(FILE *file, const PmTable *table, PmWriteStyle style);

typedef struct {
    const char *name, *extension;
    PmWriter write;
} PmFormat;

void pm_write_csv(FILE *file, const PmTable *table, PmWriteStyle style);
void pm_write_tsv(FILE *file, const PmTable *table, PmWriteStyle style);

/* An array with an object for each row; undefined is null. */
void pm_write_json(FILE *file, const PmTable *table, PmWriteStyle style);

/* Aligned for reading, with short names and fewer digits. */
void pm_write_aligned(FILE *file, const PmTable *table, PmWriteStyle style);

/* For a document; see presented.h. The second writes a tabular that needs no package. */
void pm_write_markdown(FILE *file, const PmTable *table, PmWriteStyle style);
void pm_write_latex(FILE *file, const PmTable *table, PmWriteStyle style);

/* How pm_write_aligned rounds a number. Undefined gives "". */
char *pm_rounded_text(double number, int decimals);

/* Wraps a text, set in by PM_PARAGRAPH_INDENT columns. On its first line, `lead` stands in those. Without a
 * `lead` it is not set in. */
#define PM_PARAGRAPH_INDENT 4
void pm_write_paragraph(FILE *file, const char *lead, const char *text, size_t width);

/* These read the columns of particular tables; see PmTableFormat. */
void pm_write_indented(FILE *file, const PmTable *tree, PmWriteStyle style);
void pm_write_findings(FILE *file, const PmTable *table, PmWriteStyle style);
void pm_write_folded(FILE *file, const PmTable *tree, PmWriteStyle style);
void pm_write_tree_dot(FILE *file, const PmTable *tree, PmWriteStyle style);
void pm_write_graph_dot(FILE *file, const PmTable *graph, PmWriteStyle style);
void pm_write_source(FILE *file, const PmTable *table, PmWriteStyle style);
