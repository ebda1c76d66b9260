#include "cmd/cli/options.h"

#include <getopt.h>
#include <string.h>

#include "core/base/text.h"

enum {
    FIRST_LONG_CODE = 256,
    NO_OPTION = 1, /* what getopt returns for an input */
};

typedef struct {
    GPtrArray *options;
    GArray *long_options;
    GString *letters;
} Grammar;

static Grammar build_grammar(const PmOptionGroup *const *groups)
{
    /* "-" returns inputs in place, whatever POSIXLY_CORRECT says; ":" leaves the messages to us. */
    Grammar grammar = {g_ptr_array_new(), g_array_new(true, true, sizeof(struct option)), g_string_new("-:")};
    for (; *groups; groups++) {
        for (const PmOption *option = (*groups)->options; option->name; option++) {
            struct option entry = {option->name, option->value ? required_argument : no_argument, NULL,
                                   option->letter ? option->letter
                                                  : FIRST_LONG_CODE + (int)grammar.options->len};
            g_array_append_val(grammar.long_options, entry);
            g_ptr_array_add(grammar.options, (void *)option);
            if (option->letter)
                g_string_append_printf(grammar.letters, "%c%s", option->letter, option->value ? ":" : "");
        }
    }
    return grammar;
}

static void clear_grammar(Grammar *grammar)
{
    g_ptr_array_unref(grammar->options);
    g_array_unref(grammar->long_options);
    g_string_free(grammar->letters, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grammar, clear_grammar)

static const PmOption *option_with_code(const Grammar *grammar, int code)
{
    for (size_t i = 0; i < grammar->options->len; i++)
        if (g_array_index(grammar->long_options, struct option, i).val == code)
            return grammar->options->pdata[i];
    return NULL;
}

static bool refuse_unknown(const Grammar *grammar, const char *command, const char *word, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < grammar->options->len; i++)
        g_ptr_array_add(names,
                        g_strconcat("--", g_array_index(grammar->long_options, struct option, i).name, NULL));
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    g_autofree char *hint = pm_suggest(typed, names);
    if (g_str_has_suffix(command, "perfmine") || g_str_has_suffix(command, "perfmine-mpi"))
        return pm_fail_usage(error, "%s needs a command, as in 'perfmine speedup INPUT %s ...'", typed,
                             typed);
    if (g_str_has_suffix(hint, "?"))
        return pm_fail_usage(error, "%s has no option %s; %s", command, typed, hint);
    return pm_fail_usage(error, "%s has no option %s; see 'perfmine %s --help'", command, typed, command);
}

/* An abbreviation would stop working when a later version adds an option, so none is taken. */
static bool is_spelled_out(const char *word, const PmOption *option)
{
    if (g_str_has_prefix(word, "--"))
        return strcspn(word + 2, "=") == strlen(option->name);
    /* "-metric" is a slip, not -m with the value "etric". */
    return strlen(word) == 2 || strcmp(word + 1, option->name) != 0;
}

bool pm_option_awaits_value(const char *word, const PmOptionGroup *const *groups)
{
    for (; *groups; groups++) {
        for (const PmOption *option = (*groups)->options; option->name; option++) {
            const char letter[] = {'-', option->letter, '\0'};
            g_autofree char *spelled_out = g_strconcat("--", option->name, NULL);
            if (strcmp(word, spelled_out) == 0 || (option->letter && strcmp(word, letter) == 0))
                return option->value != NULL;
        }
    }
    return false;
}

/* In "-o --wide" the name was forgotten; nobody wants a file called --wide. */
static bool is_long_option(const Grammar *grammar, const char *word)
{
    for (size_t i = 0; g_str_has_prefix(word, "--") && i < grammar->options->len; i++)
        if (strcmp(word + 2, g_array_index(grammar->long_options, struct option, i).name) == 0)
            return true;
    return false;
}

static bool record(PmArguments *arguments, const PmOption *option, char *value, GError **error)
{
    GPtrArray *values = g_hash_table_lookup(arguments->values, option->name);
    if (!values) {
        values = g_ptr_array_new();
        g_hash_table_insert(arguments->values, (void *)option->name, values);
    } else if (option->value && !option->repeats && strcmp(values->pdata[0], value) != 0) {
        return pm_fail_usage(error, "--%s is given twice, as '%s' and '%s'; give one", option->name,
                             (char *)values->pdata[0], value);
    }
    g_ptr_array_add(values, value);
    return true;
}

PmArguments *pm_arguments_parse(int argc, char **argv, const PmOptionGroup *const *groups, GError **error)
{
    g_auto(Grammar) grammar = build_grammar(groups);
    g_autoptr(PmArguments) arguments = g_new(PmArguments, 1);
    *arguments =
        (PmArguments){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
                      g_ptr_array_new()};
    bool ok = true;
    for (optind = 0; ok;) {
        const char *word = argv[MAX(optind, 1)];
        int code = getopt_long(argc, argv, grammar.letters->str, (void *)grammar.long_options->data, NULL);
        if (code == -1)
            break;
        const PmOption *option = option_with_code(&grammar, code == '?' || code == ':' ? optopt : code);
        if (code == NO_OPTION)
            g_ptr_array_add(arguments->inputs, optarg);
        else if (!option || !is_spelled_out(word, option))
            ok = refuse_unknown(&grammar, argv[0], word, error);
        else if (code == ':' || (optarg == argv[optind - 1] && is_long_option(&grammar, optarg)))
            ok = pm_fail_usage(error, "%s needs a value: %s", word, option->value);
        else if (code == '?')
            ok = pm_fail_usage(error, "--%s takes no value", option->name);
        else
            ok = record(arguments, option, optarg, error);
    }
    for (int i = optind; ok && i < argc; i++)
        g_ptr_array_add(arguments->inputs, argv[i]);
    return ok ? g_steal_pointer(&arguments) : NULL;
}

void pm_arguments_free(PmArguments *arguments)
{
    g_hash_table_unref(arguments->values);
    g_ptr_array_unref(arguments->inputs);
    g_free(arguments);
}

const GPtrArray *pm_option_all(const PmArguments *arguments, const char *name)
{
    return g_hash_table_lookup(arguments->values, name);
}

const char *pm_option_text(const PmArguments *arguments, const char *name)
{
    const GPtrArray *values = pm_option_all(arguments, name);
    return values ? values->pdata[0] : NULL;
}

bool pm_option_given(const PmArguments *arguments, const char *name)
{
    return pm_option_all(arguments, name) != NULL;
}

bool pm_option_whole(const PmArguments *arguments, const char *name, size_t least, size_t most,
                     size_t *number, GError **error)
{
    const char *text = pm_option_text(arguments, name);
    guint64 parsed = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &parsed, NULL))
        return pm_fail_usage(error, "--%s takes a whole number from %zu to %zu, not '%s'", name, least, most,
                             text);
    *number = parsed;
    return true;
}

bool pm_option_number(const PmArguments *arguments, const char *name, double least, double most,
                      double *number, GError **error)
{
    const char *text = pm_option_text(arguments, name);
    if (text && !(pm_text_to_number(text, number) && *number >= least && *number <= most))
        return pm_fail_usage(error, "--%s takes a number from %g to %g, not '%s'", name, least, most, text);
    return true;
}

bool pm_option_choice(const PmArguments *arguments, const char *name, const char *choices, int *index,
                      GError **error)
{
    const char *text = pm_option_text(arguments, name);
    if (!text)
        return true;
    *index = pm_word_index(text, choices);
    if (*index >= 0)
        return true;
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(names, *word);
    g_autofree char *hint = pm_suggest(text, names);
    return pm_fail_usage(error, "--%s cannot be '%s'; %s", name, text, hint);
}
