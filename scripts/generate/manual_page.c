/* The lists of perfmine.1.in, in the notation of man(7). */
#include <string.h>

#include "cmd/cli/invocation.h"
#include "loaders/loader.h"
#include "scripts/generate/generate.h"

/* These are described once, and not with each command. */
static const PmOptionGroup *const COMMON[] = {PM_ANALYSIS_OPTIONS, NULL};

/* Left alone, roff would obey some characters, and turn others into ones that a shell does not know. */
static void append_escaped(GString *out, const char *text)
{
    static const char *const escapes[G_MAXUINT8 + 1] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    for (; *text; text++) {
        if (*text == '.' && g_str_has_suffix(out->str, "\n"))
            g_string_append(out, "\\&");
        if (escapes[(guint8)*text])
            g_string_append(out, escapes[(guint8)*text]);
        else
            g_string_append_c(out, *text);
    }
}

static void write_between(GString *out, const char *before, const char *text, const char *after)
{
    g_string_append(out, before);
    append_escaped(out, text);
    g_string_append(out, after);
}

static void write_entry(GString *out, const char *kind, const char *name, const char *text)
{
    write_between(out, ".TP\n\\fB", kind, "");
    write_between(out, "", name, "\\fR\n");
    write_between(out, "", text, "\n");
}

static void write_option(GString *out, const PmOption *option)
{
    g_string_append(out, ".TP\n");
    if (option->letter)
        g_string_append_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    write_between(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        write_between(out, " \\fI", option->value, "\\fR");
    write_between(out, "\n", option->help, option->repeats ? " (repeatable)\n" : "\n");
}

static bool is_common_group(const PmOptionGroup *group)
{
    for (const PmOptionGroup *const *common = COMMON; *common; common++)
        if (*common == group)
            return true;
    return false;
}

static bool is_common_option(const PmOption *option)
{
    for (const PmOptionGroup *const *group = COMMON; *group; group++)
        for (const PmOption *common = (*group)->options; common->name; common++)
            if (strcmp(common->name, option->name) == 0 && strcmp(common->help, option->help) == 0)
                return true;
    return false;
}

static void write_command_options(GString *out, const PmCommand *command)
{
    PmOptionGroup own;
    const PmOptionGroup *groups[PM_MOST_OPTION_GROUPS + 1];
    pm_command_options(command, &own, groups);
    g_autoptr(GString) common = g_string_new(NULL);
    for (const PmOptionGroup **group = groups; *group; group++) {
        if (is_common_group(*group)) {
            write_between(common, ", ", (*group)->title, "");
            continue;
        }
        for (const PmOption *option = (*group)->options; option->name; option++) {
            if (is_common_option(option))
                write_between(common, ", \\fB\\-\\-", option->name, "\\fR");
            else
                write_option(out, option);
        }
    }
    if (common->len)
        g_string_append_printf(out, ".PP\nCommon options: %s.\n", common->str + strlen(", "));
}

void write_manual_commands(GString *out)
{
    for (const PmCommand *const *each = pm_commands; *each; each++) {
        const PmCommand *command = *each;
        write_between(out, ".SS ", command->name, " \\- ");
        write_between(out, "", command->summary, "\n");
        write_between(out, "\\fBperfmine ", command->name, "\\fR [\\fIOPTIONS\\fR] ");
        write_between(out, "\\fI", command->operands ? command->operands : "INPUT...", "\\fR\n");
        write_between(out, ".PP\n", command->description, "\n");
        write_between(out, ".PP\n.EX\n", command->examples, ".EE\n");
        for (const PmTableKind *table = command->tables; table && table->name; table++)
            write_entry(out, "table ", table->name, table->summary);
        write_command_options(out, command);
    }
}

void write_manual_options(GString *out)
{
    for (const PmOptionGroup *const *group = COMMON; *group; group++) {
        write_between(out, ".SS ", (*group)->title, "\n");
        for (const PmOption *option = (*group)->options; option->name; option++)
            write_option(out, option);
    }
}

void write_manual_formats(GString *out)
{
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        write_entry(out, "", (*loader)->name, (*loader)->summary);
}
