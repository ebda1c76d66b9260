/* --help, made from the tables of commands, options and formats. */
#pragma once

#include "cmd/command.h"

void pm_print_overview(void);
void pm_print_command_help(const PmCommand *command, const PmOptionGroup *const *groups);
