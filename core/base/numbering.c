#include "core/base/numbering.h"

void pm_numbering_clear(PmNumbering *numbering)
{
    g_free(numbering->slots);
    g_free(numbering->starts);
    g_free(numbering->keys);
    *numbering = (PmNumbering){0};
}

static void place(PmNumbering *numbering, uint64_t slot)
{
    uint32_t mask = numbering->n_slots - 1, at = (uint32_t)(slot >> 32) & mask;
    while (numbering->slots[at])
        at = (at + 1) & mask;
    numbering->slots[at] = slot;
}

/* At most half of the slots are taken. */
static void grow(PmNumbering *numbering)
{
    g_autofree uint64_t *old = numbering->slots;
    uint32_t n_old = numbering->n_slots;
    numbering->n_slots = MAX(2 * n_old, 64);
    numbering->slots = g_new0(uint64_t, numbering->n_slots);
    numbering->starts = g_renew(size_t, numbering->starts, numbering->n_slots / 2 + 1);
    numbering->starts[0] = 0;
    for (uint32_t i = 0; i < n_old; i++)
        if (old[i])
            place(numbering, old[i]);
}

uint32_t pm_numbering_append(PmNumbering *numbering, const void *key, size_t length)
{
    if (numbering->count == numbering->n_slots / 2)
        grow(numbering);
    size_t start = numbering->starts[numbering->count], end = start + length + 1;
    if (end > numbering->room) {
        numbering->room = 2 * end + 256;
        numbering->keys = g_realloc(numbering->keys, numbering->room);
    }
    memcpy(numbering->keys + start, key, length);
    numbering->keys[end - 1] = '\0';
    numbering->starts[++numbering->count] = end;
    place(numbering, (uint64_t)pm_hash_bytes(key, length) << 32 | numbering->count);
    return numbering->count - 1;
}
