/* What the tests of the loaders of profilers' text reports share. */
#pragma once

#include "tests/support/expect.h"

/* The lasting text of a file in tests/inputs, such as "mpip/sample". */
const char *read_sample(const char *name);

/* Writes `text` with its first `old` replaced. */
void write_edited(const char *path, const char *text, const char *old, const char *replacement);

/* The length of `text` to the end of its first `part`. */
size_t length_through(const char *text, const char *part);

/* The profile of `input` is the same once it is in a store. */
void expect_store_keeps(const char *input, const char *options);
