/* Parses the command line. Options are data, and --help, the manual page and shell completion come from the
 * same tables. */
#pragma once

#include "core/base/error.h"

typedef struct {
    const char *name;
    char letter;       /* 0 if it has none */
    const char *value; /* what help calls its value; NULL for a flag */
    const char *help;
    bool repeats;
    const char *choices; /* "a|b|c" for completion, unless `value` spells them out like that */
} PmOption;

typedef struct {
    const char *title;
    const PmOption *options; /* ends with a NULL name */
} PmOptionGroup;

typedef struct {
    GHashTable *values; /* by option name, arrays of text that point into argv */
    GPtrArray *inputs;
} PmArguments;

/* argv[0] is the command's name. `groups` ends with NULL. */
PmArguments *pm_arguments_parse(int argc, char **argv, const PmOptionGroup *const *groups, GError **error);
void pm_arguments_free(PmArguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmArguments, pm_arguments_free)

/* These are NULL or false for an option that was not given. */
const GPtrArray *pm_option_all(const PmArguments *arguments, const char *name);
const char *pm_option_text(const PmArguments *arguments, const char *name);
bool pm_option_given(const PmArguments *arguments, const char *name);

/* These leave the result alone for an option that was not given. */
bool pm_option_whole(const PmArguments *arguments, const char *name, size_t least, size_t most,
                     size_t *number, GError **error);
bool pm_option_number(const PmArguments *arguments, const char *name, double least, double most,
                      double *number, GError **error);

/* `choices` is a list such as "a|b|c". */
bool pm_option_choice(const PmArguments *arguments, const char *name, const char *choices, int *index,
                      GError **error);

/* True if the word is one of these options, and the word after it is its value. */
bool pm_option_awaits_value(const char *word, const PmOptionGroup *const *groups);
