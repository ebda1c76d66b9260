#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cmd/cli/output.h"
#include "cmd/cli/terminal.h"
#include "cmd/help.h"
#include "cmd/process/library_threads.h"
#include "cmd/process/out_of_memory.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"

static bool run_command(const PmCommand *command, int argc, char **argv, int *status, GError **error)
{
    PmOptionGroup own;
    const PmOptionGroup *groups[PM_MOST_OPTION_GROUPS + 1];
    pm_command_options(command, &own, groups);
    g_autoptr(PmArguments) arguments = pm_arguments_parse(argc, argv, groups, error);
    if (!arguments)
        return false;
    bool writes = pm_process_index() == 0, quiet = pm_option_given(arguments, "quiet");
    if (pm_option_given(arguments, "help")) {
        if (writes)
            pm_print_command_help(command, groups);
        return true;
    }
    pm_secrets_set_shown(pm_option_given(arguments, "show-secrets"));
    g_autoptr(PmInvocation) invocation = pm_invocation_new(command, arguments, error);
    if (!invocation)
        return false;
    if (writes && !quiet)
        pm_terminal_start_progress();
    bool ok = command->run(invocation, error) &&
              pm_processes_agree(!writes || !command->tables || pm_emit(invocation, error), error);
    *status = invocation->status;
    pm_terminal_stop_progress();
    pm_terminal_print_notes(quiet);
    return ok;
}

/* Options may come before the command, which is then the first word that names one and is no option's value.
 */
static int find_command(int argc, char **argv)
{
    const PmOptionGroup *const groups[] = {PM_ANALYSIS_OPTIONS, NULL};
    for (int i = 2; argv[1][0] == '-' && i < argc; i++)
        if (pm_command_named(argv[i], NULL) && !pm_option_awaits_value(argv[i - 1], groups))
            return i;
    return 1;
}

/* A path that is not there is told so, unless it could be a mistyped command. */
static bool is_input(const char *word)
{
    return g_file_test(word, G_FILE_TEST_EXISTS) || (*word != '-' && strpbrk(word, "/."));
}

static bool dispatch(int argc, char **argv, int *status, GError **error)
{
    if (argc < 2)
        return pm_fail_usage(error, "usage: perfmine COMMAND [OPTIONS] INPUT..., or perfmine INPUT... to see "
                                    "what to try; 'perfmine --help' lists the commands");
    bool wants_help = pm_word_index(argv[1], "help|--help|-h") >= 0,
         wants_version = strcmp(argv[1], "--version") == 0;
    if (wants_version || (wants_help && argc == 2)) {
        if (pm_process_index() == 0 && wants_version)
            pm_print_version();
        else if (pm_process_index() == 0)
            pm_print_overview();
        return true;
    }
    int position = wants_help ? 2 : find_command(argc, argv);
    if (!wants_help && !pm_command_named(argv[position], NULL) && is_input(argv[1]))
        return run_command(&pm_command_overview, argc, argv, status, error);
    const PmCommand *command = pm_command_named(argv[position], error);
    if (!command)
        return false;
    char *name = argv[position], help[] = "--help";
    memmove(argv + 2, argv + 1, (size_t)(position - 1) * sizeof *argv);
    argv[1] = name;
    if (wants_help)
        argv[2] = help;
    return run_command(command, argc - 1, argv + 1, status, error);
}

int main(int argc, char **argv)
{
    pm_catch_out_of_memory();
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends it quietly, even if the caller ignores that */
    signal(SIGXFSZ, SIG_IGN); /* a size limit fails the write, which is reported */
    pm_settle_library_threads();
    gsl_set_error_handler_off();
    pm_processes_start();
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!dispatch(argc, argv, &status, &error) || !pm_flush_output(&error)) {
        if (pm_process_index() == 0) {
            pm_terminal_say(error->message);
            pm_terminal_print_offers(argv + 1);
        }
        status = error->domain == PM_ERROR ? error->code : PM_ERROR_INPUT;
    }
    pm_processes_stop();
    return status;
}
