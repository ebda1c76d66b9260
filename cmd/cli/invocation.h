/* One invocation of a command: its arguments, its inputs, and the tables it has made. */
#pragma once

#include "cmd/cli/command.h"
#include "cmd/cli/destination.h"
#include "cmd/cli/plot_options.h"
#include "core/view/view.h"
#include "loaders/discovery/trial_reader.h"

/* What an invocation works on in place of its inputs, when another command has read them already. Borrowed.
 */
typedef struct {
    PmTrial *trial;        /* for a command that reads threads; it keeps its rows */
    const GPtrArray *runs; /* of PmRunSummary with their events, for one that compares runs */
    const char *tables;    /* those that count as shown, as "a|b" */
} PmPreloaded;

struct PmInvocation {
    const PmCommand *command;
    const PmArguments *arguments;
    PmSelection *selection;
    PmDestination *destination; /* NULL for a command without tables */
    unsigned long seed;

    const PmLoader *forced;
    GPtrArray *conditions;
    PmMetadata *roles; /* of keys in a study, once its options are read */
    char decimal_mark;
    double time_unit;
    PmTimeRequest time;
    bool may_find_nothing; /* an empty store is no error */
    bool keeps_failed;     /* see PmRequest */
    GPtrArray *read_files; /* the paths of the inputs found so far, which output must not overwrite */
    GPtrArray *tables;
    const char *extra_path; /* a file that is written together with the tables; may be NULL */
    char *extra_text;       /* its content; owned */
    int status;             /* the exit status, if the command is carried out */
    PmPreloaded preloaded;
};

/* The options that choose threads, for a command that has a selection of its own. */
/* clang-format off */
#define PM_THREAD_OPTIONS \
    {"ranks", .value = "LIST", .help = "keep these ranks, such as 0-15,32"}, \
    {"threads", .value = "LIST", .help = "keep these threads of each rank"}, \
    {"side", .value = "host|device", .help = "analyse the threads of the host (default) or the GPUs"}, \
    {"all-threads", .help = "count every thread in the input, idle helpers and GPU streams too"}
/* clang-format on */

#define PM_WHERE_OPTION \
    { \
        "where", .value = "'KEY OP VALUE'", .repeats = true, \
                 .help = "keep trials by metadata; OP is one of = != < <= > >= ~" \
    }

#define PM_RENAME_OPTION \
    { \
        "rename", .value = "'RE=NAME'", .repeats = true, \
                  .help = "give matching routines this name, and merge them; @FILE has a rule a line" \
    }
#define PM_CATEGORY_OPTION \
    { \
        "category", .value = "'NAME=RE'", .repeats = true, \
                    .help = "put matching routines in a category, such as MPI or your own; or @FILE" \
    }
#define PM_REGION_OPTION \
    { \
        "region", .value = "RE", .help = "keep only what runs inside this one routine" \
    }

extern const PmOptionGroup pm_input_options, pm_selection_options, pm_general_options;
extern const PmOptionGroup pm_selection_options_but_metric; /* for a command with a --metric of its own */
#define PM_ANALYSIS_OPTIONS \
    &pm_input_options, &pm_selection_options, &pm_output_options, &pm_plot_options, &pm_general_options

PmInvocation *pm_invocation_new(const PmCommand *command, const PmArguments *arguments, GError **error);
void pm_invocation_free(PmInvocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmInvocation, pm_invocation_free)

/* A request for the selected metric, with the input options filled in. */
PmRequest pm_invocation_request(const PmInvocation *invocation, PmFields by_thread, PmFields summed);

/* The locations that hold the trials of some inputs. */
GPtrArray *pm_invocation_discover(PmInvocation *invocation, const GPtrArray *inputs, GError **error);

/* Visits the trials of the command's inputs that --where keeps. */
bool pm_invocation_visit(PmInvocation *invocation, const PmRequest *request, PmVisitor visit, void *data,
                         GError **error);

/* Visits every trial of one further input. */
bool pm_invocation_visit_path(PmInvocation *invocation, const char *path, const PmRequest *request,
                              PmVisitor visit, void *data, GError **error);

/* Appends, as words that `words` owns, the user's options that another command has too. `withheld` names some
 * as "a|b". */
void pm_invocation_pass_on(const PmInvocation *invocation, const PmCommand *command, const char *withheld,
                           GPtrArray *words);

/* Appends "--NAME" and any value. */
void pm_add_option_words(GPtrArray *words, const char *name, const char *value);

bool pm_invocation_shows(const PmInvocation *invocation, const char *table);
bool pm_invocation_wants(const PmInvocation *invocation, const char *table);
bool pm_invocation_wants_plot(const PmInvocation *invocation, const char *table);

/* Takes the table over, and returns it. */
PmTable *pm_invocation_add(PmInvocation *invocation, PmTable *table);
