#include "core/trial/masking.h"

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

enum {
    MOST_KEYS_NAMED = 6
};

static void mask_pairs(PmMetadata *metadata, GPtrArray *keys)
{
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair *pair = &g_array_index(metadata, PmPair, i);
        const char *masked = pm_mask_value(pair->key, pair->value);
        if (masked != pair->value && !g_ptr_array_find(keys, pair->key, NULL))
            g_ptr_array_add(keys, (void *)pair->key);
        pair->value = masked;
    }
}

bool pm_trial_mask_secrets(PmTrial *trial)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    mask_pairs(trial->metadata, keys);
    for (size_t t = 0; t < trial->threads->len; t++)
        if (pm_trial_thread(trial, t)->extras)
            mask_pairs(pm_trial_thread(trial, t)->extras->metadata, keys);
    if (keys->len && !pm_secrets_are_shown()) {
        g_autofree char *list = pm_join_some(keys, MOST_KEYS_NAMED);
        pm_note(PM_MASKED_NOTE, list);
    }
    return keys->len;
}

struct PmMasker {
    const PmRequest *request;
    GHashTable *shown; /* by the recorded text; all are interned */
    GHashTable *uses;  /* of each masked text */
};

PmMasker *pm_masker_new(const PmRequest *request)
{
    PmMasker *masker = g_new(PmMasker, 1);
    *masker = (PmMasker){request, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return masker;
}

void pm_masker_free(PmMasker *masker)
{
    g_hash_table_unref(masker->shown);
    g_hash_table_unref(masker->uses);
    g_free(masker);
}

/* The first text behind a mask is shown as that, and the second with " (2)". */
static const char *distinct(PmMasker *masker, const char *recorded, const char *masked)
{
    const char *shown = masked == recorded ? recorded : g_hash_table_lookup(masker->shown, recorded);
    if (shown)
        return shown;
    unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(masker->uses, masked)) + 1;
    g_hash_table_insert(masker->uses, (void *)masked, GUINT_TO_POINTER(uses));
    shown = uses > 1 ? pm_phrase("%s (%u)", masked, uses) : masked;
    g_hash_table_insert(masker->shown, (void *)recorded, (void *)shown);
    return shown;
}

static const char *masked_name(PmMasker *masker, const char *name)
{
    /* Most names are too plain to need the search, and a table may have a million. */
    return name && strpbrk(name, "=@ ") ? distinct(masker, pm_intern(name), pm_shown_message(name)) : name;
}

void pm_masker_apply(PmMasker *masker, PmTrial *trial)
{
    if (pm_secrets_are_shown())
        return;
    trial->address.name = masked_name(masker, trial->address.name);
    const char *name = masked_name(masker, trial->name);
    const GPtrArray *keys = masker->request->series_keys;
    if (name == trial->name && !keys) {
        if (!masker->request->unmasked)
            pm_trial_mask_secrets(trial);
        return;
    }
    g_autoptr(PmMetadata) kept_apart = pm_metadata_new();
    if (g_strcmp0(name, trial->name) != 0) {
        if (g_strcmp0(pm_metadata_get(trial->metadata, "trial"), trial->name) == 0)
            pm_metadata_set(kept_apart, "trial", name);
        g_free(trial->name);
        trial->name = g_strdup(name);
    }
    for (size_t i = 0; keys && i < keys->len; i++) {
        const PmPair *pair = pm_metadata_find(trial->metadata, keys->pdata[i]);
        if (pair)
            pm_metadata_set(kept_apart, pair->key,
                            distinct(masker, pair->value, pm_mask_value(pair->key, pair->value)));
    }
    if (!masker->request->unmasked)
        pm_trial_mask_secrets(trial);
    pm_metadata_overlay(trial->metadata, kept_apart);
}
