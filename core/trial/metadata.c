#include "core/trial/metadata.h"

#include <string.h>

#include "core/base/text.h"

PmMetadata *pm_metadata_new(void)
{
    return g_array_new(false, false, sizeof(PmPair));
}

static unsigned position_of(const PmMetadata *metadata, const char *interned_key)
{
    unsigned i = 0;
    while (i < metadata->len && pm_metadata_at(metadata, i).key != interned_key)
        i++;
    return i;
}

void pm_metadata_set(PmMetadata *metadata, const char *key, const char *value)
{
    pm_metadata_put(metadata, (PmPair){pm_intern(key), pm_intern(value)});
}

void pm_metadata_put(PmMetadata *metadata, PmPair pair)
{
    unsigned position = position_of(metadata, pair.key);
    if (position == metadata->len)
        g_array_append_val(metadata, pair);
    else
        g_array_index(metadata, PmPair, position) = pair;
}

GHashTable *pm_metadata_index(const PmMetadata *metadata)
{
    GHashTable *values = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < metadata->len; i++)
        g_hash_table_insert(values, (void *)pm_metadata_at(metadata, i).key,
                            (void *)pm_metadata_at(metadata, i).value);
    return values;
}

void pm_metadata_join_repeats(PmMetadata *metadata)
{
    g_autoptr(GHashTable) values = pm_metadata_index(metadata);
    if (g_hash_table_size(values) == metadata->len)
        return;
    unsigned kept = 0;
    for (size_t i = 0; i < metadata->len; i++) {
        const char *key = pm_metadata_at(metadata, i).key, *value = g_hash_table_lookup(values, key);
        if (g_hash_table_remove(values, key))
            g_array_index(metadata, PmPair, kept++) = (PmPair){key, value};
    }
    g_array_set_size(metadata, kept);
}

void pm_metadata_set_number(PmMetadata *metadata, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    pm_metadata_set(metadata, key, g_ascii_formatd(text, sizeof text, "%.15g", value));
}

static unsigned find_key(const PmMetadata *metadata, const char *key)
{
    /* A key taken from other metadata is interned, and quick to find. */
    unsigned position = position_of(metadata, key);
    if (position < metadata->len)
        return position;
    for (unsigned i = 0; i < metadata->len; i++) {
        if ((*pm_metadata_at(metadata, i).key ^ *key) & ~0x20)
            continue;
        if (strcmp(pm_metadata_at(metadata, i).key, key) == 0)
            return i;
        if (position == metadata->len && g_ascii_strcasecmp(pm_metadata_at(metadata, i).key, key) == 0)
            position = i;
    }
    return position;
}

const char *pm_metadata_get(const PmMetadata *metadata, const char *key)
{
    unsigned position = find_key(metadata, key);
    return position < metadata->len ? pm_metadata_at(metadata, position).value : NULL;
}

const PmPair *pm_metadata_find(const PmMetadata *metadata, const char *key)
{
    unsigned position = find_key(metadata, key);
    return position < metadata->len ? &g_array_index(metadata, PmPair, position) : NULL;
}

void pm_metadata_overlay(PmMetadata *metadata, const PmMetadata *pairs)
{
    for (size_t i = 0; i < pairs->len; i++) {
        PmPair pair = pm_metadata_at(pairs, i);
        unsigned position = find_key(metadata, pair.key);
        pair.key = position < metadata->len ? pm_metadata_at(metadata, position).key : pair.key;
        pm_metadata_put(metadata, pair);
    }
}

bool pm_metadata_remove(PmMetadata *metadata, const char *key)
{
    unsigned position = find_key(metadata, key);
    return position < metadata->len && g_array_remove_index(metadata, position);
}

PmMetadata *pm_metadata_copy(const PmMetadata *metadata)
{
    return g_array_append_vals(pm_metadata_new(), metadata->data, metadata->len);
}

void pm_metadata_collect_keys(const PmMetadata *metadata, GPtrArray *keys)
{
    for (size_t i = 0; i < metadata->len; i++) {
        const char *key = pm_metadata_at(metadata, i).key;
        bool in_place = i < keys->len && keys->pdata[i] == key;
        if (!in_place && !g_ptr_array_find(keys, key, NULL))
            g_ptr_array_add(keys, (void *)key);
    }
}

bool pm_metadata_product(const PmMetadata *metadata, const char *keys, double *product)
{
    g_auto(GStrv) factors = g_strsplit(keys, "*", pm_metadata_get(metadata, keys) ? 1 : -1);
    *product = 1;
    for (char **key = factors; *key; key++) {
        const char *value = pm_metadata_get(metadata, factors[1] ? g_strstrip(*key) : *key);
        double factor;
        if (!value || !pm_text_to_number(value, &factor))
            return false;
        *product *= factor;
    }
    return *factors != NULL;
}
