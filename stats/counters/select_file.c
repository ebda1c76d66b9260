/* TAU's exclude list: a routine's name on each line, in which # matches any text. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/counters/overhead.h"

static char *without_location(const char *name)
{
    const char *location = strstr(name, "[{");
    return g_strchomp(location ? g_strndup(name, (size_t)(location - name)) : g_strdup(name));
}

static bool names_a_routine(const char *line)
{
    for (const char *c = line; *c; c++)
        if (g_ascii_iscntrl(*c))
            return false;
    return *line && *line != '"' && !g_str_has_prefix(line, "Loop: ") && !strstr(line, "[OpenMP") &&
           !g_str_has_prefix(line, "OpenMP_") && !strstr(line, "_EXCLUDE_LIST");
}

/* The first of the `others` that the line would exclude too, or NULL. */
static const char *find_bystander(const char *line, const GPtrArray *others)
{
    g_autoptr(GRegex) regex = NULL;
    if (strchr(line, '#')) {
        g_autofree char *escaped = g_regex_escape_string(line, -1);
        g_auto(GStrv) pieces = g_strsplit(escaped, "#", -1);
        g_autofree char *body = g_strjoinv(".*", pieces), *whole = g_strconcat(body, "$", NULL);
        regex = g_regex_new(whole, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    }
    for (size_t i = 0; i < others->len; i++)
        if (regex ? g_regex_match(regex, others->pdata[i], 0, NULL) : strcmp(line, others->pdata[i]) == 0)
            return others->pdata[i];
    return NULL;
}

/* The routines that the table does not list, as the file would name them. */
static GPtrArray *list_others(const PmTable *overhead, const PmTrial *trial)
{
    g_autofree bool *listed = g_new0(bool, pm_events_count(trial->events) + 1);
    for (size_t row = 0; row < pm_table_height(overhead); row++)
        listed[pm_events_find(trial->events, pm_table_text_at(overhead, row, "event"))] = true;
    g_autofree uint32_t *order = pm_events_by_name(trial->events);
    GPtrArray *others = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < pm_events_count(trial->events); i++)
        if (!listed[order[i]] && pm_events_at(trial->events, order[i])->kind == PM_KIND_FLAT)
            g_ptr_array_add(others, without_location(pm_events_at(trial->events, order[i])->name));
    return others;
}

char *pm_select_file_text(const PmTable *overhead, const PmTrial *trial)
{
    g_autoptr(GPtrArray) others = list_others(overhead, trial);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *text = g_string_new("BEGIN_EXCLUDE_LIST\n");
    for (size_t row = 0; row < pm_table_height(overhead); row++) {
        const char *name = pm_table_text_at(overhead, row, "event");
        g_autofree char *line = without_location(name);
        const char *bystander = find_bystander(line, others);
        if (!names_a_routine(line))
            pm_warn("the select file leaves out %s, which is no routine that it can name", name);
        else if (bystander)
            pm_warn("the select file leaves out %s, as its line would also exclude another routine, %s", name,
                    bystander);
        else if (g_hash_table_add(written, g_strdup(line)))
            g_string_append_printf(text, *line == '#' ? "\"%s\"\n" : "%s\n", line); /* or it is a comment */
    }
    return g_string_free(g_string_append(text, "END_EXCLUDE_LIST\n"), false);
}
