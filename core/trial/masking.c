#include "core/trial/masking.h"

#include "core/base/notes.h"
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
