/* The parts of the manual page and of shell completion that come from the tables of commands and formats. */
#pragma once

#include "cmd/cli/command.h"

void write_manual_commands(GString *out);
void write_manual_options(GString *out);
void write_manual_formats(GString *out);
void write_bash_cases(GString *out);
void write_zsh_commands(GString *out);
void write_zsh_cases(GString *out);

/* All that the command takes, of PmOption. */
GPtrArray *list_options(const PmCommand *command);

/* The option's possible values with spaces between them, or NULL if they are not a fixed list. */
char *list_values(const PmCommand *command, const PmOption *option);
