/* Finds what looks like a password, a token or a key, and puts PM_MASK in its place. docs/limits.md has the
 * rules. Workers may call these at the same time. */
#pragma once

#include <stdbool.h>

#define PM_MASK "***"
#define PM_MASKED_NOTE "what looks like a secret is masked in %s; --show-secrets keeps it"

/* The user's choice of --show-secrets. The functions below mask whatever it is, so callers ask first. */
void pm_secrets_set_shown(bool shown);
bool pm_secrets_are_shown(void);

/* The value of a metadata pair, masked as a whole for its key or in part for what it holds. Both arguments
 * and the result are interned, so the result is `value` itself if that has no secret. */
const char *pm_mask_value(const char *key, const char *value);

/* A message or a command line with its secrets masked. "NAME: TEXT" is no assignment here, as that is how a
 * message names a file. */
char *pm_mask_message(const char *message);
