#include "loaders/build/run_folder.h"

#include "loaders/io/naming.h"

#define NAME "[A-Za-z]++(?:_[A-Za-z]++)*+"
#define NUMBER "[0-9]++(?:[.,][0-9]++)?+"

static GMatchInfo *match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    GMatchInfo *found;
    g_regex_match(regex, text, 0, &found);
    return found;
}

void pm_add_folder_parameters(PmMetadata *metadata, const char *file)
{
    g_autofree char *absolute = pm_absolute_path(file);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *folder = g_path_get_basename(parent);
    g_autoptr(GMatchInfo) ending = match("^(.*)\\.r([0-9]+)$", folder);
    g_autofree char *stem = g_match_info_matches(ending) ? g_match_info_fetch(ending, 1) : g_strdup(folder);

    /* The prefix ends at the first dot that is no decimal point. */
    g_autoptr(GMatchInfo) whole = match("^(?>.*?\\.(?![0-9]))?+((?:" NAME NUMBER "[.,]?)++)$", stem);
    g_autofree char *pairs = g_match_info_matches(whole) ? g_match_info_fetch(whole, 1) : g_strdup("");
    g_autoptr(GMatchInfo) pair = match("(" NAME ")(" NUMBER ")", pairs);
    for (; g_match_info_matches(pair); g_match_info_next(pair, NULL)) {
        g_autofree char *name = g_match_info_fetch(pair, 1);
        g_autofree char *number = g_match_info_fetch(pair, 2);
        pm_metadata_set_number(metadata, name, g_ascii_strtod(g_strdelimit(number, ",", '.'), NULL));
    }
    if (g_match_info_matches(ending)) {
        g_autofree char *repetition = g_match_info_fetch(ending, 2);
        pm_metadata_set(metadata, "repetition", repetition);
    }
}
