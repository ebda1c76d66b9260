/* Writes progress, notes and the error to standard error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* 0 if the descriptor is no terminal. */
size_t pm_terminal_width(int descriptor);

/* By the locale, and by TERM and NO_COLOR. False if it is no terminal. */
bool pm_terminal_has_unicode(int descriptor);
bool pm_terminal_has_colour(int descriptor);

/* On a terminal, shows the current stage once the work has taken a second. */
void pm_terminal_start_progress(void);
void pm_terminal_stop_progress(void);

/* One line, with no secret in it and nothing that a terminal would act on. */
void pm_terminal_say(const char *message);

void pm_terminal_print_notes(bool warnings_only);

/* Prints the commands of core/base/offers.h. `arguments` end with NULL, and lack the program's name. */
void pm_terminal_print_offers(char *const *arguments);
