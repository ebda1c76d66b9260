#include "stats/study/differences.h"

#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

#define NAMING_KEYS "trial|folder|file"

enum {
    MOST_NAMED = 4,
    VALUE_WIDTH = 40,
    ONE_SIDED = 2,
    STEADY_RUNS = 3, /* a host or the like that holds for so many is no accident */
};

typedef enum {
    NOISE,
    CIRCUMSTANCE, /* such as the host: of interest only if it was steady */
    SETTING,
} KeyKind;

static const char *value_in(PmRunSpan span, size_t run, const char *key)
{
    return pm_metadata_get(span.runs[run]->metadata, key);
}

static KeyKind kind_of(const PmRunSummary *run, PmPair pair)
{
    PmKeyKind kind = pm_key_kind(pair.key);
    bool is_time =
        kind == PM_KEY_RESULT && pm_time_rank(pair.key) != PM_NO_TIME && strpbrk(pair.value, "0123456789");
    if (pm_word_index(pair.key, NAMING_KEYS) >= 0 || (run->from_table && pair.key == run->metric.name) ||
        kind == PM_KEY_MOMENT || is_time)
        return NOISE;
    double number;
    bool is_result = run->from_table && kind == PM_KEY_RESULT && pm_text_to_number(pair.value, &number);
    return is_result || pm_key_is_incidental(kind) ? CIRCUMSTANCE : SETTING;
}

/* It may well differ in every run of a history, and is the first thing to know about a change. */
static bool is_revision(const char *key)
{
    return pm_key_kind(key) == PM_KEY_REVISION;
}

/* Adds the keys of the span that are not in `kinds` yet. */
static void collect_keys(PmRunSpan span, GPtrArray *keys, GHashTable *kinds)
{
    for (size_t r = 0; r < span.count; r++) {
        for (size_t i = 0; i < span.runs[r]->metadata->len; i++) {
            PmPair pair = pm_metadata_at(span.runs[r]->metadata, i);
            if (g_hash_table_contains(kinds, pair.key))
                continue;
            g_hash_table_insert(kinds, (void *)pair.key, GINT_TO_POINTER(kind_of(span.runs[r], pair)));
            g_ptr_array_add(keys, (void *)pair.key);
        }
    }
}

/* How often the value differs from that of the run before. */
static size_t count_turns(PmRunSpan span, const char *key)
{
    size_t turns = 0;
    for (size_t r = 1; r < span.count; r++)
        turns += value_in(span, r, key) != value_in(span, r - 1, key);
    return turns;
}

static bool is_telling(const char *key, KeyKind kind, PmRunSpan before, PmRunSpan after)
{
    size_t turns = count_turns(before, key) + count_turns(after, key);
    if (kind == SETTING)
        return 2 * turns <= before.count + after.count - 2 || is_revision(key);
    return kind == CIRCUMSTANCE && turns == 0 && MAX(before.count, after.count) >= STEADY_RUNS;
}

static const char *list_values(PmRunSpan span, const char *key)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (size_t r = 0; r < span.count; r++) {
        const char *value = value_in(span, r, key);
        if (value && !g_ptr_array_find(values, value, NULL))
            g_ptr_array_add(values, (void *)value);
    }
    if (values->len < 2)
        return values->len ? values->pdata[0] : NULL;
    g_ptr_array_sort(values, pm_compare_natural_items);
    g_autofree char *list = pm_join_some(values, MOST_NAMED);
    return pm_intern(list);
}

/* Revisions come first, and keys that only one side has last. */
static int rank_of(const PmDifference *difference)
{
    return !difference->before || !difference->after ? ONE_SIDED : !is_revision(difference->key);
}

static int most_telling_first(const void *a, const void *b)
{
    return rank_of(a) - rank_of(b);
}

static GArray *find_differences(PmRunSpan before, PmRunSpan after, PmRunSpan shown_before,
                                PmRunSpan shown_after)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    collect_keys(shown_before, keys, kinds);
    collect_keys(shown_after, keys, kinds);
    GArray *differences = g_array_new(false, false, sizeof(PmDifference));
    for (size_t k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        if (!is_telling(key, (KeyKind)GPOINTER_TO_INT(g_hash_table_lookup(kinds, key)), before, after))
            continue;
        PmDifference difference = {key, list_values(shown_before, key), list_values(shown_after, key)};
        if (difference.before != difference.after)
            g_array_append_val(differences, difference);
    }
    g_array_sort(differences, most_telling_first);
    return differences;
}

GArray *pm_differences_of_sets(PmRunSpan before, PmRunSpan after)
{
    return find_differences(before, after, before, after);
}

GArray *pm_differences_at_step(PmRunSpan before, PmRunSpan after)
{
    return find_differences(before, after, (PmRunSpan){before.runs + before.count - 1, 1},
                            (PmRunSpan){after.runs, 1});
}

static char *brief(const char *value)
{
    g_autofree char *printable = pm_printable(value ? value : "(none)");
    return pm_elide(printable, VALUE_WIDTH);
}

char *pm_differences_text(const GArray *differences)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < differences->len; i++) {
        const PmDifference *difference = &g_array_index(differences, PmDifference, i);
        /* As between two formats. */
        if (rank_of(difference) == ONE_SIDED && differences->len - i > MOST_NAMED) {
            g_ptr_array_add(texts, g_strdup_printf("%zu keys that only one side has", differences->len - i));
            break;
        }
        g_autofree char *before = brief(difference->before), *after = brief(difference->after);
        g_ptr_array_add(texts, g_strdup_printf("%s: %s -> %s", difference->key, before, after));
    }
    return texts->len ? pm_join_some(texts, MOST_NAMED) : NULL;
}
