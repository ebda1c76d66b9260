/* Finds what looks like a password, a token or a key, and puts PM_MASK in its place. docs/limits.md has the
 * rules. Workers may call these at the same time. */
#pragma once

#include <stdbool.h>

#define PM_MASK "***"
#define PM_MASKED_NOTE "what looks like a secret is masked in %s; --show-secrets keeps it"

/* The user's choice of --show-secrets. */
void pm_secrets_set_shown(bool shown);
bool pm_secrets_are_shown(void);

/* The value of a metadata pair, masked as a whole for its key or in part for what it holds. Both arguments
 * and the result are interned, so the result is `value` itself if that has no secret. It ignores that choice.
 */
const char *pm_mask_value(const char *key, const char *value);

/* The same for any texts, unless the user shows secrets. The result is interned. */
const char *pm_shown_value(const char *key, const char *value);

/* Likewise for a message, a name or a command line, which may be NULL. "NAME: TEXT" is no assignment here, as
 * that is how a message names a file. */
const char *pm_shown_message(const char *message);
