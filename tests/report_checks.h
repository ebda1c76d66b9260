/* What the tests of the summary reports' loaders share. */
#pragma once

#include "tests/expect.h"

/* Writes `text` with its first `old` replaced. */
void write_edited(const char *path, const char *text, const char *old, const char *replacement);

/* Cut at each byte, and with each byte changed, the text is refused by name or gives a finite profile.
 * It must be refused, or get a warning, when it is cut anywhere before the end of its first `needed`. */
void expect_damage_is_safe(const char *format, const char *text, const char *needed);

/* The profile of `input` is the same once it is in a store. */
void expect_store_keeps(const char *input, const char *options);
