#include "loaders/formats/output/extraction.h"

#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"

static void clear_extraction(void *data)
{
    g_regex_unref(((PmExtraction *)data)->pattern);
}

static PmStatementKind kind_of(const char *key)
{
    if (pm_key_counts_workers(pm_key_kind(key)))
        return PM_STATES_COUNT;
    if (pm_measures_speed(pm_measure_of(key).quantity))
        return PM_STATES_RATE;
    return pm_time_rank(key) != PM_NO_TIME ? PM_STATES_TIME : PM_STATES_SETTING;
}

GArray *pm_extractions_new(const GPtrArray *texts, GError **error)
{
    g_autoptr(GArray) extractions = g_array_new(false, false, sizeof(PmExtraction));
    g_array_set_clear_func(extractions, clear_extraction);
    for (size_t i = 0; texts && i < texts->len; i++) {
        const char *text = texts->pdata[i], *equals = strchr(text, '=');
        g_autoptr(GError) fault = NULL;
        GRegex *pattern = equals && equals > text && equals[1]
                              ? g_regex_new(equals + 1, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, &fault)
                              : NULL;
        if (!pattern) {
            pm_fail_usage(error, "--extract '%s': %s; write it as in 'time=done after ([0-9.]+)'", text,
                          fault ? fault->message : "is not KEY=REGEX");
            return NULL;
        }
        const char *key = pm_phrase("%.*s", (int)(equals - text), text);
        g_array_append_vals(extractions, &(PmExtraction){key, kind_of(key), pattern}, 1);
    }
    return g_steal_pointer(&extractions);
}

char *pm_extraction_find(const PmExtraction *extraction, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(extraction->pattern, text, 0, &match))
        return NULL;
    return g_match_info_fetch(match, g_match_info_get_match_count(match) > 1);
}

bool pm_extractions_replace(const GArray *extractions, PmStatementKind kind, const char *key)
{
    for (size_t i = 0; i < extractions->len; i++) {
        const PmExtraction *own = &g_array_index(extractions, PmExtraction, i);
        bool measures = own->kind == PM_STATES_TIME || own->kind == PM_STATES_RATE;
        if (g_ascii_strcasecmp(own->key, key) == 0 || (own->kind == PM_STATES_COUNT && kind == own->kind) ||
            (measures && (kind == PM_STATES_TIME || kind == PM_STATES_RATE)))
            return true;
    }
    return false;
}
