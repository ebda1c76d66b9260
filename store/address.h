/* Parses, matches and formats the addresses of stored trials: runs.db:APP/EXPERIMENT/TRIAL. */
#pragma once

#include "core/trial/trial.h"

/* Returns the file, and the parts that are given; the others are NULL. A file of that very name wins. Else
 * the file ends at the first colon before which there is one, or a name that ends in .db. */
char *pm_address_split(const char *input, PmAddress *address);

/* Its parts are shell patterns, or with `literally` names. */
bool pm_address_matches(PmAddress pattern, PmAddress address, bool literally);

/* APP/EXPERIMENT/TRIAL, after "FILE:" unless that is NULL. */
char *pm_address_format(const char *file, PmAddress address);

/* The parts that are given must make an address that can be typed. */
bool pm_address_check(PmAddress address, GError **error);

/* Parts that `given` leaves out come from `fallback`. */
PmAddress pm_address_complete(PmAddress given, PmAddress fallback);

/* In natural order. */
int pm_address_compare(PmAddress a, PmAddress b);
