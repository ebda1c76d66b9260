/* The cases of _perfmine_words in perfmine.bash.in. */
#include "scripts/generate/generate.h"

static void write_values(GString *out, const PmCommand *command, const PmOption *option)
{
    g_autofree char *values = list_values(command, option);
    g_string_append_printf(out, "    '%s --%s'", command->name, option->name);
    if (option->letter)
        g_string_append_printf(out, " | '%s -%c'", command->name, option->letter);
    g_string_append_printf(out, ") words='%s' ;;\n", values ? values : "");
}

static void write_command(GString *out, const PmCommand *command)
{
    g_autoptr(GPtrArray) options = list_options(command);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < options->len; i++) {
        const PmOption *option = options->pdata[i];
        g_string_append_printf(names, " --%s", option->name);
        if (option->value)
            write_values(out, command, option);
    }
    g_string_append_printf(out, "    '%s') words='%s' ;;\n", command->name, names->str + 1);
}

void write_bash_cases(GString *out)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const PmCommand *const *command = pm_commands; *command; command++) {
        g_string_append_printf(names, " %s", (*command)->name);
        write_command(out, *command);
    }
    g_string_append_printf(out, "    '') words='%s' ;;\n", names->str + 1);
}
