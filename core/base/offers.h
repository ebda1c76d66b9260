/* The commands that an error offers where the input can be read in several ways. Each is the user's own
 * command with further options, and is printed below the error. */
#pragma once

#include <glib.h>

/* `meaning` says which reading the options choose. They are quoted for a shell already. */
void pm_offer(const char *meaning, const char *options);

/* Returns a line for each offer, and forgets them. `command` is the user's, quoted for a shell. */
GPtrArray *pm_offers_take(const char *command);
