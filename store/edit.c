#include "store/edit.h"

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "store/address.h"

gint64 pm_store_find(PmStore *store, PmAddress address)
{
    sqlite3_stmt *query = pm_sql_query(
        store, "SELECT id FROM trial WHERE app = ?1 AND experiment = ?2 AND name = ?3 AND state = 'ready'",
        PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment), PM_SQL_TEXT(address.name));
    return pm_sql_next(store, query) ? sqlite3_column_int64(query, 0) : 0;
}

PmStoredTrial *pm_store_confirm(PmStore *store, const PmStoredTrial *trial)
{
    PmStoredTrial *now = pm_store_describe(store, trial->id, trial);
    if (!trial->listed.is_damaged && pm_store_find(store, trial->listed.address) != trial->id)
        pm_store_fail(store,
                      "%s: another command has just changed it, so nothing was done; run this one again",
                      trial->listed.origin);
    return now;
}

void pm_store_relabel(PmStore *store, PmStoredTrial *trial, PmAddress address)
{
    gint64 holder = pm_store_find(store, address);
    g_autofree char *wanted = pm_address_format(NULL, address);
    if (trial->listed.is_damaged)
        pm_store_fail(store, "%s: is damaged, so nothing was changed; import it again, or remove it",
                      trial->listed.origin);
    if (holder && holder != trial->id)
        pm_store_fail(store,
                      "%s: cannot become %s, which is taken, so nothing was changed; choose another name, or "
                      "remove that trial",
                      trial->listed.origin, wanted);
    pm_rename_in_metadata(trial->listed.metadata, trial->listed.address.name, address.name);
    pm_store_label(store, trial->id, address, trial->listed.metadata);
}

void pm_rename_in_metadata(PmMetadata *metadata, const char *name, const char *new_name)
{
    if (g_strcmp0(pm_metadata_get(metadata, "trial"), name) == 0)
        pm_metadata_set(metadata, "trial", new_name);
}

static const char *recorded_key(const char *key)
{
    return pm_phrase("%s" PM_RECORDED_SUFFIX, key);
}

bool pm_is_recorded_key(const char *key)
{
    g_autofree char *lower = g_ascii_strdown(key, -1);
    return g_str_has_suffix(lower, PM_RECORDED_SUFFIX);
}

/* Only the first value is kept, as any later one was a tag. */
static void keep_recorded(PmMetadata *metadata, const PmPair *old)
{
    PmPair kept = {recorded_key(old->key), pm_shown_value(old->key, old->value)};
    if (!pm_is_recorded_key(old->key) && !pm_metadata_get(metadata, kept.key))
        pm_metadata_put(metadata, kept);
}

static void tag_pair(PmMetadata *metadata, PmPair tag)
{
    const PmPair *old = pm_metadata_find(metadata, tag.key);
    /* A table that `info` wrote may come back as tags, with its masks and its recorded values. */
    if (old && (tag.value == old->value || tag.value == pm_mask_value(old->key, old->value) ||
                pm_is_recorded_key(tag.key)))
        return;
    PmPair pair = {old ? old->key : tag.key, pm_shown_value(tag.key, tag.value)};
    if (pair.value != tag.value)
        pm_note(PM_MASKED_NOTE, tag.key);
    if (old)
        keep_recorded(metadata, old);
    pm_metadata_put(metadata, pair);
    if (pm_metadata_get(metadata, recorded_key(pair.key)) == pair.value)
        pm_metadata_remove(metadata, recorded_key(pair.key));
}

void pm_tags_set(PmMetadata *metadata, const PmMetadata *tags)
{
    for (size_t i = 0; i < tags->len; i++)
        tag_pair(metadata, pm_metadata_at(tags, i));
}

bool pm_tag_unset(PmMetadata *metadata, const char *key)
{
    const PmPair *old = pm_metadata_find(metadata, key);
    if (old)
        keep_recorded(metadata, old);
    if (old && !pm_is_recorded_key(key))
        pm_note("the value is kept as '%s'; --unset that too to delete it", recorded_key(key));
    return pm_metadata_remove(metadata, key);
}

void pm_restore_recorded(PmMetadata *metadata, const PmMetadata *recorded)
{
    for (size_t i = 0; i < recorded->len; i++) {
        PmPair pair = pm_metadata_at(recorded, i);
        bool was_tagged = !pm_metadata_get(recorded, recorded_key(pair.key)) &&
                          pm_metadata_remove(metadata, recorded_key(pair.key));
        const PmPair *tag = was_tagged ? pm_metadata_find(metadata, pair.key) : NULL;
        pair.key = tag ? tag->key : pair.key; /* it may have been set in another letter case */
        /* These say where the data was found, and may differ for the same data. */
        if (was_tagged || pm_word_index(pair.key, "trial|folder|file") < 0)
            pm_metadata_put(metadata, pair);
    }
    /* Any others were the first values of tags. */
    for (unsigned i = metadata->len; i-- > 0;) {
        const char *key = pm_metadata_at(metadata, i).key;
        if (pm_is_recorded_key(key) && !pm_metadata_get(recorded, key))
            g_array_remove_index(metadata, i);
    }
}
