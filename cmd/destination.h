/* Where the output options send the tables and plots. */
#pragma once

#include "cmd/command.h"
#include "cmd/writers.h"

typedef struct {
    const char *name, *extension;
    PmWriter write;
} PmFormat;

typedef struct {
    const PmTableKind *shown;
    const PmFormat *format;
    const char *file;      /* NULL for standard output */
    const char *directory; /* if set, every table goes there */
    const char *plot;      /* a file, "term" or NULL */
    bool wide, decimal_comma;
} PmDestination;

extern const PmOptionGroup pm_output_options;

/* For a command whose table only reports what it did. */
extern const PmOptionGroup pm_listing_options;

PmDestination *pm_destination_new(const PmCommand *command, const PmArguments *arguments, GError **error);
void pm_destination_free(PmDestination *destination);

/* What follows the last dot of a file's name, or "". */
const char *pm_extension_of(const char *path);
