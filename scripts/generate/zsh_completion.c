/* The lists of perfmine.zsh.in, in the notation of _describe and _arguments. */
#include <string.h>

#include "scripts/generate/generate.h"

static void append_escaped(GString *out, const char *text)
{
    for (; *text; text++)
        g_string_append_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void write_word(GString *out, const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append_printf(out, "    %s\n", quoted);
}

void write_zsh_commands(GString *out)
{
    for (const PmCommand *const *command = pm_commands; *command; command++) {
        g_autofree char *entry = g_strconcat((*command)->name, ":", (*command)->summary, NULL);
        write_word(out, entry);
    }
}

static void write_option(GString *out, const PmCommand *command, const PmOption *option, bool as_letter)
{
    g_autoptr(GString) spec = g_string_new(option->repeats ? "*" : "");
    if (option->letter && !option->repeats)
        g_string_append_printf(spec, "(-%c --%s)", option->letter, option->name);
    if (as_letter)
        g_string_append_printf(spec, "-%c%s[", option->letter, option->value ? "+" : "");
    else
        g_string_append_printf(spec, "--%s%s[", option->name, option->value ? "=" : "");
    append_escaped(spec, option->help);
    g_string_append_c(spec, ']');
    if (option->value) {
        g_autofree char *values = list_values(command, option);
        g_string_append_c(spec, ':');
        append_escaped(spec, option->value);
        if (values)
            g_string_append_printf(spec, ":(%s)", values);
        else
            g_string_append(spec, ":_files");
    }
    write_word(out, spec->str);
}

void write_zsh_cases(GString *out)
{
    for (const PmCommand *const *command = pm_commands; *command; command++) {
        g_autoptr(GPtrArray) options = list_options(*command);
        g_string_append_printf(out, "%s) specs=(\n", (*command)->name);
        for (size_t i = 0; i < options->len; i++) {
            const PmOption *option = options->pdata[i];
            write_option(out, *command, option, false);
            if (option->letter)
                write_option(out, *command, option, true);
        }
        g_string_append(out, ") ;;\n");
    }
}
