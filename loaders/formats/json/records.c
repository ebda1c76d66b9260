/* Timing tables in JSON and JSON Lines, whatever script wrote them. */
#include <string.h>

#include "core/base/regex.h"
#include "loaders/formats/json/flatten.h"
#include "loaders/parse/line_reader.h"
#include "loaders/tables/tables.h"

enum {
    PROBED_BYTES = 1 << 14
};

/* A log may start with "[INFO]" or "[0] ". */
static bool starts_as_json(const char *text)
{
    g_autofree char *start = g_strndup(text, 256);
    return pm_text_matches("^\\s*(\\[\\s*)*(\\{\\s*\"|\\[\\s*\\[\\s*[\"\\d])", start);
}

static PmMatch records_probe(PmStream *stream)
{
    if (!starts_as_json(pm_peek_text(stream, PROBED_BYTES)))
        return PM_MATCH_NO;
    g_autofree char *start = g_strndup(pm_peek_text(stream, PROBED_BYTES), PROBED_BYTES);
    /* A job's settings may have a time too, but as text. */
    g_autoptr(GRegex) key = g_regex_new("\"([^\"]{1,60})\"\\s*:\\s*[\\d[{]", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(key, start, 0, &match); g_match_info_matches(match) && names->len < 100;
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return pm_names_have_count_and_measure(names) ? PM_MATCH_LIKELY : PM_MATCH_POSSIBLE;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(GArray) values = pm_json_values_read(source, false, request->skip_damaged, error);
    return values && pm_json_flatten(source->path, values, grids, error);
}

static bool records_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_json_records = {
    .name = "json-records",
    .summary = "a timing table as JSON or JSON Lines",
    .probe = records_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = records_load,
};
