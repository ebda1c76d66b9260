/* Prints --version, and --help, which is made from the tables of commands, options and formats. */
#pragma once

#include "cmd/cli/command.h"

/* In version.c, which is compiled for each program. */
void pm_print_version(void);

void pm_print_overview(void);
void pm_print_command_help(const PmCommand *command, const PmOptionGroup *const *groups);
