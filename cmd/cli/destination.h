/* Parses the output options, which say where the tables and plots go and in what format. */
#pragma once

#include "cmd/cli/command.h"

typedef struct {
    const PmCommand *command;
    const PmTableKind *shown;
    const PmFormat *format;
    const char *file;      /* NULL for standard output */
    const char *directory; /* if set, every table goes there */
    const char *plot;      /* a file, "term" or NULL */
    const char *columns;   /* of the shown table, as typed; NULL for all */
    PmPlotOptions look;
    bool is_workbook; /* the file is, and every table goes there */
    bool shown_by_name, short_names, wide, decimal_comma;
} PmDestination;

extern const PmOptionGroup pm_output_options;

/* For a command whose table only reports what it did. */
extern const PmOptionGroup pm_listing_options;

PmDestination *pm_destination_new(const PmCommand *command, const PmArguments *arguments, GError **error);
void pm_destination_free(PmDestination *destination);

/* Shows this table of the command, unless --show named one. */
bool pm_destination_prefer(PmDestination *destination, const char *table, GError **error);

/* The chosen format as this table has it, or CSV if it has not. */
const PmFormat *pm_destination_format(const PmDestination *destination, const char *table);

/* What follows the last dot of a file's name, or "". */
const char *pm_extension_of(const char *path);
