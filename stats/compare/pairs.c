#include "stats/compare/pairs.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/condition.h"
#include "stats/compare/failed_runs.h"
#include "stats/study/study_build.h"

static const char *const OPTIONS[] = {"before", "after"}, *const NAMES[] = {"BEFORE", "AFTER"};

typedef struct {
    PmStudy *sides[2];
    GPtrArray *keys; /* that make series on either side */
    bool by_count;
    bool by_last_words; /* of a command, whose first words name the build */
    GArray *pairs;
    GHashTable *index_of; /* one more than a pair's index, by its name and count */
} Pairing;

static void clear_pairing(Pairing *pairing)
{
    g_clear_pointer(&pairing->sides[PM_BEFORE], pm_study_free);
    g_clear_pointer(&pairing->sides[PM_AFTER], pm_study_free);
    g_ptr_array_unref(pairing->keys);
    g_array_unref(pairing->pairs);
    g_hash_table_unref(pairing->index_of);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairing, clear_pairing)

static void clear_pair(void *pair)
{
    g_ptr_array_unref(((PmRunPair *)pair)->runs[PM_BEFORE]);
    g_ptr_array_unref(((PmRunPair *)pair)->runs[PM_AFTER]);
}

/* Revisions that both sides have, such as build=gcc and build=icc, are variants and no repeats. */
static void add_shared_revisions(PmMetadata *roles, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) parameters = pm_parameters_new(before, NULL, NULL);
    for (size_t i = 0; i < parameters->len; i++) {
        const PmParameter *parameter = parameters->pdata[i];
        if (parameter->kind != PM_KEY_REVISION || parameter->distinct < 2 ||
            pm_metadata_get(roles, parameter->key))
            continue;
        g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
        for (size_t r = 0; r < before->len; r++)
            g_hash_table_add(values, (void *)parameter->values[r]);
        size_t shared = 0;
        for (size_t r = 0; r < after->len; r++)
            if (g_hash_table_remove(
                    values, pm_metadata_get(((PmRunSummary *)after->pdata[r])->metadata, parameter->key)))
                shared++;
        if (shared > 1)
            pm_metadata_set(roles, parameter->key, pm_role_name(PM_ROLE_VARIANT));
    }
}

static PmStudy *open_side(GPtrArray *runs, PmDiffSide side, PmStudyOptions options, GError **error)
{
    /* A key that the user names need be on one side only. */
    g_autoptr(PmMetadata) roles = pm_roles_among(options.roles, runs);
    options.roles = roles;
    PmStudy *study = pm_study_new(runs, options, error);
    if (!study)
        return NULL;
    study->options.roles = NULL;
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->role == PM_ROLE_REVISION && parameter->distinct > 1 && !parameter->makes_series)
            pm_warn("the runs of %s are averaged as repeats but differ in %s; --where picks among them",
                    NAMES[side], parameter->key);
    }
    return study;
}

static bool has_counts(const PmStudy *study)
{
    for (size_t r = 1; r < study->runs->len; r++)
        if (((PmRunSummary *)study->runs->pdata[r])->count != ((PmRunSummary *)study->runs->pdata[0])->count)
            return true;
    return false;
}

/* The length of the whole words with which all values of the key begin. */
static size_t shared_words(const PmStudy *study, const char *key)
{
    const PmParameter *parameter = pm_parameters_find(study->parameters, key);
    const char *first = parameter ? parameter->values[0] : NULL;
    size_t length = first ? strlen(first) : 0;
    for (size_t r = 1; length && r < study->runs->len; r++)
        while (length && (!parameter->values[r] || strncmp(first, parameter->values[r], length) != 0))
            length--;
    while (length && first[length - 1] != ' ')
        length--;
    return length;
}

static const char *label_of(const Pairing *pairing, PmDiffSide side, const PmSeries *series,
                            const PmRunSummary *run, const char *key)
{
    guint own, other;
    const char *value = pm_metadata_get(run->metadata, key);
    bool is_own = series && g_ptr_array_find(pairing->sides[side]->series_keys, key, &own);
    if (value && pairing->by_last_words)
        return value + MIN(strlen(value), shared_words(pairing->sides[side], key));
    /* The study's labels leave out what follows from the count, and some keys are in no metadata. */
    if (is_own && (!value || g_ptr_array_find(pairing->sides[!side]->series_keys, key, &other)))
        return series->labels->pdata[own];
    double number;
    return value && pm_text_to_number(value, &number) ? pm_phrase("%s=%s", key, value) : value;
}

/* `series` is NULL for a run that failed. */
static PmRunPair *pair_of(Pairing *pairing, PmDiffSide side, const PmSeries *series, const PmRunSummary *run)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t k = 0; k < pairing->keys->len; k++) {
        const char *label = label_of(pairing, side, series, run, pairing->keys->pdata[k]);
        if (label && *label)
            g_string_append_printf(name, "%s%s", name->len ? ";" : "", label);
    }
    double count = pairing->sides[side]->counted && (pairing->by_count || series)
                       ? (series ? run->count : run->cores)
                       : NAN;
    const char *key = pm_phrase("%s\n%.17g", name->str, pairing->by_count ? count : 0);
    if (!g_hash_table_contains(pairing->index_of, key)) {
        g_array_append_vals(
            pairing->pairs,
            &(PmRunPair){pm_intern(name->str), count, {g_ptr_array_new(), g_ptr_array_new()}, false}, 1);
        g_hash_table_insert(pairing->index_of, (void *)key, GSIZE_TO_POINTER(pairing->pairs->len));
    }
    PmRunPair *pair = &g_array_index(pairing->pairs, PmRunPair,
                                     GPOINTER_TO_SIZE(g_hash_table_lookup(pairing->index_of, key)) - 1);
    pair->count = pair->count == count || !series ? pair->count : NAN;
    return pair;
}

/* False if no pair has both sides. */
static bool match(Pairing *pairing)
{
    g_array_set_size(pairing->pairs, 0);
    g_hash_table_remove_all(pairing->index_of);
    bool any = false;
    for (PmDiffSide side = PM_BEFORE; side <= PM_AFTER; side++) {
        for (size_t s = 0; s < pairing->sides[side]->all_series->len; s++) {
            const PmSeries *series = pm_study_series(pairing->sides[side], s);
            for (size_t p = 0; p < series->points->len; p++) {
                const GPtrArray *repeats = pm_series_point(series, p)->repeats;
                PmRunPair *pair = pair_of(pairing, side, series, repeats->pdata[0]);
                for (size_t r = 0; r < repeats->len; r++)
                    g_ptr_array_add(pair->runs[side], repeats->pdata[r]);
                any |= side == PM_AFTER && pair->runs[PM_BEFORE]->len;
            }
        }
    }
    return any;
}

static void mark_failures(Pairing *pairing)
{
    g_autoptr(GPtrArray) failures = pm_study_last_failures(pairing->sides[PM_AFTER]);
    for (size_t i = 0; i < failures->len; i++) {
        PmRunPair *pair = pair_of(pairing, PM_AFTER, NULL, failures->pdata[i]);
        pair->has_failed = !pair->runs[PM_AFTER]->len;
    }
}

static bool refuse(const Pairing *pairing, GError **error)
{
    if (!pairing->keys->len)
        return pm_fail(error, "BEFORE and AFTER have no count in common; choose one on each side, as with "
                              "--before cores=N --after cores=M");
    g_autoptr(GString) one = g_string_new(NULL);
    for (PmDiffSide side = PM_BEFORE; side <= PM_AFTER; side++) {
        const PmStudy *study = pairing->sides[side];
        const PmRunSummary *run = pm_study_series(study, 0)->runs->pdata[0];
        for (size_t k = 0; k < study->series_keys->len; k++) {
            const char *key = study->series_keys->pdata[k], *value = pm_metadata_get(run->metadata, key);
            g_autofree char *condition = value ? pm_condition_equal(key, value) : NULL;
            if (condition)
                g_string_append_printf(one, "%s--%s %s", one->len ? " " : "", OPTIONS[side],
                                       pm_quoted(condition));
        }
    }
    if (one->len)
        pm_offer("to keep one kind", one->str);
    pm_offer("if they are repeats all the same", "--pool all");
    return pm_fail(
        error,
        "the runs differ in %s, so they are no repeats, and no series and count is on both sides; keep "
        "one kind with --where",
        pm_listed(pairing->keys));
}

GArray *pm_pair_runs(GPtrArray *before, GPtrArray *after, PmStudyOptions options, const char **count_label,
                     GError **error)
{
    g_auto(Pairing) pairing = {.keys = g_ptr_array_new(),
                               .pairs = g_array_new(false, false, sizeof(PmRunPair)),
                               .index_of = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(pairing.pairs, clear_pair);
    g_autoptr(PmMetadata) roles = options.roles ? pm_metadata_copy(options.roles) : pm_metadata_new();
    add_shared_revisions(roles, before, after);
    options.roles = roles;
    for (PmDiffSide side = PM_BEFORE; side <= PM_AFTER; side++) {
        const PmStudy *study = pairing.sides[side] = open_side(side ? after : before, side, options, error);
        if (!study)
            return NULL;
        pairing.by_count |= has_counts(study);
        for (size_t k = 0; k < study->series_keys->len; k++)
            if (!g_ptr_array_find(pairing.keys, study->series_keys->pdata[k], NULL))
                g_ptr_array_add(pairing.keys, study->series_keys->pdata[k]);
    }
    *count_label = pairing.sides[PM_BEFORE]->count_label;
    pairing.by_last_words = !match(&pairing);
    if (pairing.by_last_words && !match(&pairing) && !refuse(&pairing, error))
        return NULL;
    mark_failures(&pairing);
    return g_array_ref(pairing.pairs);
}
