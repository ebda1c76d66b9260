#include "cmd/help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loaders/loader.h"

enum {
    NAME_COLUMN = 16,
    OPTION_COLUMN = 26,
    PAGE_WIDTH = 80,
};

/* Text that starts at `column` after a term, and is wrapped to stay there. */
static void print_entry(const char *term, int column, const char *text)
{
    int at = printf(*term ? "  %s" : "%s", term);
    if (*term && at + 2 > column) {
        putchar('\n');
        at = 0;
    }
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (at > column && at + 1 + (int)strlen(*word) > PAGE_WIDTH) {
            putchar('\n');
            at = 0;
        }
        at += printf("%*s%s", at <= column ? column - at : 1, "", *word);
    }
    putchar('\n');
}

/* They are found from the program's own place, so that an installation can be moved. */
static void print_way_to_samples(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "");
    g_autofree char *path = g_build_filename(folder, PM_SAMPLES_FROM_PROGRAM, NULL);
    g_autofree char *samples = realpath(path, NULL);
    if (!samples)
        return;
    g_autofree char *quoted = g_shell_quote(samples);
    printf("To have the sample profiles in the current folder as data/:\n  ln -s %s .\n", quoted);
}

static void print_options(const PmOptionGroup *group)
{
    if (group->options->name)
        printf("\n%s:\n", group->title);
    for (const PmOption *option = group->options; option->name; option++) {
        g_autofree char *letter = option->letter ? g_strdup_printf("-%c, ", option->letter) : g_strdup("");
        g_autofree char *term =
            g_strconcat(letter, "--", option->name, option->value ? " " : NULL, option->value, NULL);
        g_autofree char *help = g_strconcat(option->help, option->repeats ? " (repeatable)" : "", NULL);
        print_entry(term, OPTION_COLUMN, help);
    }
}

void pm_print_overview(void)
{
    puts("perfmine mines the performance data of parallel programs.\n\n"
         "Usage: perfmine COMMAND [OPTIONS] INPUT...\n"
         "       perfmine INPUT...   says what is there, and which commands to try\n");
    print_entry(
        "", 0,
        "An INPUT is a table of timings, a job's output, a profile, or a folder that holds them at any "
        "depth. It may also be - for standard input, or a store: runs.db or runs.db:APP/EXPERIMENT/TRIAL. "
        "Files may be gzipped.");
    puts("\nCommands:");
    for (const PmCommand *const *command = pm_commands; *command; command++)
        print_entry((*command)->name, NAME_COLUMN, (*command)->summary);
    puts("\nFormats, told apart by content:");
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        print_entry((*loader)->name, NAME_COLUMN, (*loader)->summary);
    puts("\nExample:\n  perfmine speedup data/scaling --plot speedup.svg");
    print_way_to_samples();
    puts("\n'perfmine COMMAND --help' describes a command.\n'perfmine --version' gives the version and the "
         "optional parts.");
}

void pm_print_command_help(const PmCommand *command, const PmOptionGroup *const *groups)
{
    printf("Usage: perfmine %s%s[OPTIONS] %s\n\n", command->name, *command->name ? " " : "",
           command->operands ? command->operands : "INPUT...");
    print_entry("", 0, command->description);
    printf("\nExamples:\n%s", command->examples);
    print_way_to_samples();
    if (command->tables)
        puts(command->tables[1].name ? "\nTables (--show; the first is the default):" : "\nTable:");
    for (const PmTableKind *table = command->tables; table && table->name; table++)
        print_entry(table->name, NAME_COLUMN, table->summary);
    for (; *groups; groups++)
        print_options(*groups);
}
