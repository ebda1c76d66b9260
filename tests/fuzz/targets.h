/* Feeds any bytes to one parser, which must accept them or refuse them with a message. libFuzzer
 * (fuzz/entry.c) and the replay of tests/inputs (test_fuzz_inputs.c) share this.
 *
 * Each format is a target under its own name. An input that starts with a line "-- NAME --" is a folder: each
 * such line starts a file, and the newline before the next one is not part of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

GPtrArray *fuzz_target_names(void);

/* Works in the current directory, and aborts on a fault. Returns true if the input was accepted. */
bool fuzz_run(const char *target, const char *bytes, size_t length);

/* Loads a path as one of several kinds of command would, chosen by `way`, and checks its trials. A NULL
 * format leaves it to the content. */
bool fuzz_load(const char *path, const char *format, size_t way);

/* The first byte picks a chunk of tests/inputs/store-v1.db, and the others become its unpacked content. */
bool fuzz_store(const char *bytes, size_t length);
