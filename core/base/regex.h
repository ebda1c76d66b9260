/* The program's own regular expressions, each compiled once. They match bytes, and give any flags inline. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `pattern` is valid, and a constant or interned. Workers may call this at the same time. */
const GRegex *pm_regex(const char *pattern);

static inline bool pm_text_matches(const char *pattern, const char *text)
{
    return g_regex_match(pm_regex(pattern), text, 0, NULL);
}
