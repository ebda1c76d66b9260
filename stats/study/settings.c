#include "stats/study/settings.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

typedef struct {
    const char *key;
    const char *one, *other;  /* two values met among repeats; NULL if they never differ */
    double count;             /* where they were met */
    size_t values, recurring; /* how many values it takes, and how many of them at several counts */
    bool fractional;
    const char *first, *last; /* two values met at different counts of a series */
} Variation;

static const char *value_of(const PmPoint *point, size_t run, const char *key)
{
    const char *value = pm_metadata_get(((PmRunSummary *)point->runs->pdata[run])->metadata, key);
    return value ? value : pm_intern("");
}

static void examine_series(const PmSeries *series, Variation *variation)
{
    g_autoptr(GHashTable) first_met_at = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) recurring = g_hash_table_new(NULL, NULL);
    const char *at_smallest = value_of(series->points->pdata[0], 0, variation->key);
    for (size_t p = 0; p < series->points->len; p++) {
        const PmPoint *point = series->points->pdata[p];
        const char *leading = value_of(point, 0, variation->key);
        if (leading != at_smallest && *leading && *at_smallest) {
            variation->first = at_smallest;
            variation->last = leading;
        }
        for (size_t r = 0; r < point->runs->len; r++) {
            const char *value = r ? value_of(point, r, variation->key) : leading;
            if (value != leading && !variation->one) {
                variation->one = leading;
                variation->other = value;
                variation->count = point->count;
            }
            const PmPoint *earlier = g_hash_table_lookup(first_met_at, value);
            double number;
            if (!earlier) {
                g_hash_table_insert(first_met_at, (void *)value, (void *)point);
                variation->fractional |= pm_text_to_number(value, &number) && number != floor(number);
            } else if (earlier != point) {
                g_hash_table_add(recurring, (void *)value);
            }
        }
    }
    variation->values += g_hash_table_size(first_met_at);
    variation->recurring += g_hash_table_size(recurring);
}

static GPtrArray *all_keys(const GPtrArray *all_series)
{
    GPtrArray *keys = g_ptr_array_new();
    for (size_t s = 0; s < all_series->len; s++) {
        const GPtrArray *runs = ((PmSeries *)all_series->pdata[s])->runs;
        for (size_t r = 0; r < runs->len; r++)
            pm_metadata_collect_keys(((PmRunSummary *)runs->pdata[r])->metadata, keys);
    }
    return keys;
}

/* A series takes few values, each met at several counts. */
static bool looks_like_series(const Variation *variation)
{
    return 2 * variation->recurring > variation->values;
}

static bool is_serial(const char *value)
{
    return pm_word_index(value, "serial|sequential|seq") >= 0;
}

static void suggest(GString *options, const char *option, const char *value)
{
    g_autofree char *word = g_shell_quote(value);
    g_string_append_printf(options, " %s %s", option, word);
}

/* A serial version is the baseline of the others, and no curve. */
static void suggest_baseline(GString *options, const Variation *variation)
{
    if (is_serial(variation->one) || is_serial(variation->other))
        suggest(options, "--baseline", is_serial(variation->one) ? variation->one : variation->other);
}

static void describe_repeats(const GArray *differing, PmMixedSettings *mixed)
{
    enum {
        MOST_NAMED = 4
    };
    bool any_like_series = false;
    for (size_t i = 0; i < differing->len; i++)
        any_like_series |= looks_like_series(&g_array_index(differing, Variation, i));
    g_autoptr(GPtrArray) differences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) options = g_string_new(NULL);
    const Variation *last_named = NULL;
    for (size_t i = 0; i < differing->len; i++) {
        const Variation *variation = &g_array_index(differing, Variation, i);
        if (any_like_series && !looks_like_series(variation) && !pm_key_hints(variation->key, PM_HINT_SIZE))
            continue;
        g_ptr_array_add(differences, g_strdup_printf("%s ('%.40s' and '%.40s' at %.15g)", variation->key,
                                                     variation->one, variation->other, variation->count));
        last_named = variation;
        g_ptr_array_add(mixed->keys, (void *)variation->key);
        if (differences->len <= MOST_NAMED)
            suggest(options, "--series", variation->key);
    }
    if (!last_named)
        return;
    if (differences->len == 1)
        suggest_baseline(options, last_named);
    mixed->differences = pm_join_some(differences, MOST_NAMED);
    mixed->options = g_strdup(options->str);
}

static bool is_worth_examining(const char *key, const PmRunSummary *model, const char *by)
{
    if ((by && g_ascii_strcasecmp(by, key) == 0) || key == model->metric.name || key == model->count_name)
        return false;
    if (pm_key_is_label(key))
        return model->from_table;
    /* With another count, the cores are a setting like any other. */
    return strcmp(key, "cores") == 0 ? by && !model->from_table : !pm_key_is_incidental(key);
}

/* A topology's NAME Size, such as (4,4,4), follows from the count and the nodes that a job was given. */
static bool is_topology(const Variation *variation)
{
    const char *value = !variation->one   ? variation->last
                        : *variation->one ? variation->one
                                          : variation->other;
    return value && *value == '(' && g_str_has_suffix(variation->key, " Size");
}

/* Results differ between any two repeats. They have a name that says so, or fractions that never recur. */
static bool is_setting(const Variation *variation)
{
    const char *key = variation->key;
    if (pm_key_names_problem_size(key) || (looks_like_series(variation) && variation->recurring > 1))
        return true;
    if (pm_key_hints(key, PM_HINT_WORK) && !variation->fractional)
        return true;
    return !pm_key_is_label(key) && !pm_key_hints(key, PM_HINT_RESULT) &&
           (!variation->fractional || variation->recurring > 0);
}

PmMixedSettings pm_mixed_settings(const GPtrArray *all_series, const char *by)
{
    const PmRunSummary *model = ((PmSeries *)all_series->pdata[0])->baseline->runs->pdata[0];
    g_autoptr(GPtrArray) keys = all_keys(all_series);
    g_autoptr(GArray) differing = g_array_new(false, false, sizeof(Variation));
    PmMixedSettings mixed = {.keys = g_ptr_array_new()};
    for (size_t k = 0; k < keys->len; k++) {
        Variation variation = {.key = keys->pdata[k]};
        if (!is_worth_examining(variation.key, model, by))
            continue;
        for (size_t s = 0; s < all_series->len; s++)
            examine_series(all_series->pdata[s], &variation);
        if (is_topology(&variation))
            continue;
        if (variation.one && is_setting(&variation))
            g_array_append_val(differing, variation);
        if (!variation.one && variation.last && pm_key_names_problem_size(variation.key) && !mixed.growth)
            mixed.growth = g_strdup_printf("%s changes with the count, from %.40s to %.40s", variation.key,
                                           variation.first, variation.last);
    }
    describe_repeats(differing, &mixed);
    return mixed;
}

void pm_mixed_settings_clear(PmMixedSettings *mixed)
{
    g_clear_pointer(&mixed->keys, g_ptr_array_unref);
    g_free(mixed->differences);
    g_free(mixed->options);
    g_free(mixed->growth);
}

void pm_warn_of_mixed_settings(const GPtrArray *all_series, const char *by, bool weak)
{
    g_auto(PmMixedSettings) mixed = pm_mixed_settings(all_series, by);
    if (mixed.growth && !weak)
        pm_warn("%s; if the problem grows, add --weak", mixed.growth);
    if (mixed.differences)
        pm_warn("runs that are averaged as repeats differ in %s; for a curve each, add%s", mixed.differences,
                mixed.options);
}
