/* Reads the file that an option names as @FILE, with one of the option's values on each line. */
#pragma once

#include "core/base/error.h"

/* Returns every line, trimmed and without its comment, so that an index tells the line's number. */
GStrv pm_rule_file_read(const char *option, const char *path, GError **error);
