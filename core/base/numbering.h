/* Numbers byte strings from 0 in the order in which they are met. It is for the lookups that a loader makes
 * for each row of a file, where a GHashTable would need a copy of the key and take three times as long. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

#define PM_NO_NUMBER UINT32_MAX

/* It starts as {0}. */
typedef struct {
    uint32_t count, n_slots;
    uint64_t *slots; /* a hash above a number + 1; 0 where free */
    size_t *starts;  /* of each key in `keys`, and of the next */
    char *keys;      /* a NUL follows each */
    size_t room;
} PmNumbering;

void pm_numbering_clear(PmNumbering *numbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmNumbering, pm_numbering_clear)

/* Valid until the next key is added. */
static inline const char *pm_numbering_key(const PmNumbering *numbering, uint32_t number)
{
    return numbering->keys + numbering->starts[number];
}

static inline size_t pm_numbering_length(const PmNumbering *numbering, uint32_t number)
{
    return numbering->starts[number + 1] - numbering->starts[number] - 1;
}

static inline uint32_t pm_hash_bytes(const void *key, size_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    const unsigned char *bytes = key;
    uint64_t hash = length, word = 0;
    for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    if (length >= sizeof word)
        memcpy(&word, bytes + length - sizeof word, sizeof word);
    else
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
    hash = (hash ^ word) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

static inline uint32_t pm_numbering_find_hashed(const PmNumbering *numbering, const void *key, size_t length,
                                                uint32_t hash)
{
    if (!numbering->count)
        return PM_NO_NUMBER;
    for (uint32_t at = hash;; at++) {
        uint64_t slot = numbering->slots[at & (numbering->n_slots - 1)];
        uint32_t number = (uint32_t)slot - 1;
        if (!slot || (slot >> 32 == hash && pm_numbering_length(numbering, number) == length &&
                      memcmp(pm_numbering_key(numbering, number), key, length) == 0))
            return number;
    }
}

/* PM_NO_NUMBER for a key that was never added. Workers may call this at the same time. */
static inline uint32_t pm_numbering_find(const PmNumbering *numbering, const void *key, size_t length)
{
    return pm_numbering_find_hashed(numbering, key, length, pm_hash_bytes(key, length));
}

/* For a key that is not there yet. */
uint32_t pm_numbering_append(PmNumbering *numbering, const void *key, size_t length);

/* The number of any key. A new one gets the `count` from before. */
static inline uint32_t pm_numbering_add(PmNumbering *numbering, const void *key, size_t length)
{
    uint32_t number = pm_numbering_find(numbering, key, length);
    return number != PM_NO_NUMBER ? number : pm_numbering_append(numbering, key, length);
}
