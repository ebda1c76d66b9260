#include "loaders/formats/json/shapes.h"

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/tables/labels.h"
#include "loaders/tables/reshape.h"

/* Keeps a sense of 0 apart from one that is not known yet. */
#define KNOWN 0x100U

PmJsonSenses pm_json_senses(void)
{
    return (PmJsonSenses){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new(NULL, NULL)};
}

void pm_json_senses_clear(PmJsonSenses *senses)
{
    g_hash_table_unref(senses->of_key);
    g_hash_table_unref(senses->of_value);
}

unsigned pm_json_sense_of_key(PmJsonSenses *senses, const char *key)
{
    unsigned sense = GPOINTER_TO_UINT(g_hash_table_lookup(senses->of_key, key));
    if (!sense) {
        bool counts = pm_key_counts_workers(pm_key_kind(key)) && !pm_count_name_is_singular(key);
        sense = KNOWN | (counts ? PM_JSON_COUNT : 0) | (pm_names_a_measure(key) ? PM_JSON_MEASURE : 0) |
                (pm_time_rank(key) == PM_RUN_TIME ? PM_JSON_RUN_TIME : 0);
        g_hash_table_insert(senses->of_key, g_strdup(key), GUINT_TO_POINTER(sense));
    }
    return sense & ~KNOWN;
}

/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth. */
unsigned pm_json_sense_within(PmJsonSenses *senses, json_t *value)
{
    if (!json_is_object(value) && !json_is_array(value))
        return 0;
    unsigned sense = GPOINTER_TO_UINT(g_hash_table_lookup(senses->of_value, value));
    if (sense)
        return sense & ~KNOWN;
    bool is_map = pm_json_is_map(value);
    sense = is_map ? PM_JSON_COUNT : 0;
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        bool is_word = json_is_string(member) && !pm_cell_is_numeric(json_string_value(member));
        if (!is_map && !is_word && !json_is_null(member) && !json_is_boolean(member))
            sense |= pm_json_sense_of_key(senses, key);
        sense |= pm_json_sense_within(senses, member);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        sense |= pm_json_sense_within(senses, json_array_get(value, i));
    g_hash_table_insert(senses->of_value, value, GUINT_TO_POINTER(sense | KNOWN));
    return sense;
}

const char *pm_json_map_number(const char *key, const char **noun)
{
    double number;
    *noun = NULL;
    if (pm_text_to_number(key, &number))
        return key;
    if (pm_word_index(key, "serial|sequential") >= 0)
        return "serial";
    PmLabel label = pm_label_with_count(key, false);
    *noun = label.noun;
    return label.count && !*label.rest ? label.count : NULL;
}

bool pm_json_is_map(json_t *value)
{
    const char *key, *noun;
    json_t *member;
    size_t numbered = 0, percentiles = 0;
    json_object_foreach(value, key, member)
    {
        if (!pm_json_map_number(key, &noun))
            return false;
        numbered += !g_ascii_isalpha(*key) || noun;
        percentiles += pm_word_index(key, "p25|p50|p75|p90|p95|p99") >= 0;
    }
    return numbered > percentiles;
}

bool pm_json_is_list(const json_t *value)
{
    return json_array_size(value) && !json_is_object(json_array_get(value, 0));
}
