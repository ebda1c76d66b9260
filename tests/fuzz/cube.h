/* A change of length breaks a tar file, so the fuzzer would seldom get into the members of a .cubex. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Takes members that each follow a line "-- NAME --", packs them, and loads the result as CUBE. */
bool fuzz_cube_members(const char *bytes, size_t length);
