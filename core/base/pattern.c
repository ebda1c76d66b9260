#include "core/base/pattern.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"

PmPattern *pm_pattern_new(const char *option, const char *text)
{
    PmPattern *pattern = g_new0(PmPattern, 1);
    pattern->option = option;
    pattern->text = g_strdup(text);
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", text);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GRegex) alone = g_regex_new(text, G_REGEX_RAW, 0, &fault);
    if (alone)
        pattern->regex = g_regex_new(whole, G_REGEX_RAW, 0, &fault);
    if (fault)
        pattern->fault = g_strdup(fault->message);
    return pattern;
}

void pm_pattern_free(PmPattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
    g_free(pattern->text);
    g_free(pattern->fault);
    g_free(pattern->hint);
    g_free(pattern);
}

bool pm_regex_matches(const GRegex *regex, const char *text)
{
    g_autoptr(GError) fault = NULL;
    bool matches = g_regex_match_full(regex, text, -1, 0, 0, NULL, &fault);
    if (fault)
        pm_warn("a pattern is too costly to try on '%.80s', and counts as not matching; simplify it", text);
    return matches;
}

bool pm_pattern_matches(PmPattern *pattern, const char *full_name, const char *routine)
{
    bool matches = strcmp(pattern->text, full_name) == 0 || strcmp(pattern->text, routine) == 0 ||
                   (pattern->regex && pm_regex_matches(pattern->regex, routine));
    pattern->matched |= matches;
    return matches;
}

/* MPI_* is a common slip for MPI_.*; NULL if the text matches nothing as a shell's pattern either. */
static char *hint_for_glob(const char *text, const GPtrArray *names)
{
    for (size_t i = 0; strchr(text, '*') && i < names->len; i++) {
        if (g_pattern_match_simple(text, names->pdata[i])) {
            g_auto(GStrv) parts = g_strsplit(text, "*", -1);
            g_autofree char *expression = g_strjoinv(".*", parts);
            return g_strdup_printf("did you mean '%s'?", expression);
        }
    }
    return NULL;
}

void pm_pattern_offer(PmPattern *pattern, const GPtrArray *names)
{
    if (pattern->matched || pattern->hint)
        return;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < names->len; i++)
        if (g_hash_table_add(seen, names->pdata[i]))
            g_ptr_array_add(sorted, names->pdata[i]);
    g_ptr_array_sort(sorted, pm_compare_natural_items);
    if (strcmp(pattern->option, "--group") != 0) /* a group is named, not matched */
        pattern->hint = hint_for_glob(pattern->text, sorted);
    if (!pattern->hint)
        pattern->hint = sorted->len ? pm_suggest(pattern->text, sorted) : g_strdup("the profile names none");
}

bool pm_pattern_check(const PmPattern *pattern, GError **error)
{
    if (pattern->matched)
        return true;
    if (pattern->fault)
        return pm_fail_usage(error, "%s: %s", pattern->option, pattern->fault);
    return pm_fail(error, "%s '%s' matches no whole name; %s", pattern->option, pattern->text,
                   pattern->hint ? pattern->hint : "the input has no events");
}

bool pm_pattern_pick(PmPattern *pattern, const GPtrArray *full_names, const char *where, size_t *index,
                     GError **error)
{
    g_autoptr(GPtrArray) routines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    pattern->matched = false;
    for (size_t i = 0; i < full_names->len; i++) {
        *index = i;
        if (strcmp(full_names->pdata[i], pattern->text) == 0)
            return true;
    }
    for (size_t i = 0; i < full_names->len; i++) {
        g_ptr_array_add(routines, pm_name_routine(full_names->pdata[i]));
        if (pm_pattern_matches(pattern, full_names->pdata[i], routines->pdata[i])) {
            g_ptr_array_add(matches, full_names->pdata[i]);
            *index = i;
        }
    }
    if (matches->len == 1)
        return true;
    if (matches->len == 0) {
        pm_pattern_offer(pattern, routines);
        pm_pattern_check(pattern, error);
    } else {
        g_ptr_array_sort(matches, pm_compare_natural_items);
        g_autofree char *list = pm_join_some(matches, 4);
        pm_fail(error, "%s '%s' must match one event but matches %s; give one full name", pattern->option,
                pattern->text, list);
    }
    g_prefix_error(error, "%s: ", where);
    return false;
}
