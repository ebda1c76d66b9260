/* The descriptor of a subcommand: its help, options, tables and entry point. Each is one file in cmd/commands
 * and one line in cmd/commands.c. */
#pragma once

#include "cmd/cli/options.h"
#include "cmd/output/writers.h"
#include "plots/charts/plots.h"

typedef struct PmInvocation PmInvocation;

typedef struct {
    const char *name, *summary;
    PmPlotter plot; /* NULL if it has none */
} PmTableKind;

/* A format that only this table has, or the table's own way to write a general one. */
typedef struct {
    const char *table;
    PmFormat format;
} PmTableFormat;

typedef struct {
    const char *name, *summary;
    const char *description, *examples;
    const char *operands;               /* in its usage line; NULL for "INPUT..." */
    const PmOption *options;            /* its own; may be NULL */
    const PmOptionGroup *const *groups; /* those it shares, then NULL; if NULL, PM_ANALYSIS_OPTIONS */
    const PmTableKind *tables;    /* the default first; ends with a NULL name. NULL if it writes no table */
    const PmTableFormat *formats; /* ends with a NULL table; may be NULL */

    bool takes_parameters; /* --by may be given for each of several */

    /* Adds the tables that the invocation wants. It prints nothing. */
    bool (*run)(PmInvocation *invocation, GError **error);
} PmCommand;

/* Ends with NULL. */
extern const PmCommand *const pm_commands[];

/* What runs where none is named. */
extern const PmCommand pm_command_overview;

const PmCommand *pm_command_named(const char *name, GError **error);
const PmTableKind *pm_command_table(const PmCommand *command, const char *name, GError **error);

#define PM_MOST_OPTION_GROUPS 10

/* `groups` receives the command's own options, those it shares, and NULL. */
void pm_command_options(const PmCommand *command, PmOptionGroup *own, const PmOptionGroup **groups);
