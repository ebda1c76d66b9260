/* What can follow a command, and what can follow an option. */
#include <string.h>

#include "core/base/text.h"
#include "loaders/loader.h"
#include "scripts/generate/generate.h"

GPtrArray *list_options(const PmCommand *command)
{
    PmOptionGroup own;
    const PmOptionGroup *groups[PM_MOST_OPTION_GROUPS + 1];
    pm_command_options(command, &own, groups);
    GPtrArray *options = g_ptr_array_new();
    for (const PmOptionGroup **group = groups; *group; group++)
        for (const PmOption *option = (*group)->options; option->name; option++)
            g_ptr_array_add(options, (void *)option);
    return options;
}

static void add_value(GString *values, const char *value)
{
    if (pm_word_index(value, values->str) < 0)
        g_string_append_printf(values, "%s%s", values->len ? "|" : "", value);
}

char *list_values(const PmCommand *command, const PmOption *option)
{
    /* Capitals, as in FILE|term, stand for something else. */
    bool spelled_out = g_regex_match_simple("^[^A-Z]+\\|[^A-Z]+$", option->value, 0, 0);
    GString *values = g_string_new(spelled_out ? option->value : option->choices);
    if (strcmp(option->name, "show") == 0)
        for (const PmTableKind *table = command->tables; table->name; table++)
            add_value(values, table->name);
    if (strcmp(option->name, "format") == 0)
        for (const PmTableFormat *own = command->formats; own && own->table; own++)
            add_value(values, own->format.name);
    if (strcmp(option->name, "from") == 0)
        for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
            add_value(values, (*loader)->name);
    g_strdelimit(values->str, "|", ' ');
    return g_string_free(values, values->len == 0);
}
