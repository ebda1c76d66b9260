/* The timer rows that a worker has parsed in full, by name. A row that repeats a known one in all but its
 * numbers needs no other work, and that is nearly every row of a large run. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct PmKnownRow PmKnownRow;
struct PmKnownRow {
    PmKnownRow *successor; /* the row that came after it the last time */
    uint32_t event;
    uint32_t head_length, tail_length;
    char text[]; /* what precedes the numbers, then what follows them up to the next line */
};

typedef struct {
    uint64_t hash;
    PmKnownRow *row;
} PmKnownSlot;

typedef struct {
    PmKnownSlot *slots;
    size_t mask, count;
} PmKnownRows;

void pm_known_rows_init(PmKnownRows *rows);
void pm_known_rows_clear(PmKnownRows *rows);

/* Returns the new row, or NULL if the head is known or the table is full. */
PmKnownRow *pm_known_rows_add(PmKnownRows *rows, const char *head, size_t head_length, const char *tail,
                              size_t tail_length, uint32_t event);

static inline uint64_t pm_known_rows_hash(const char *head, size_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        memcpy(&word, head, length);
    } else {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            memcpy(&word, head + at, sizeof word);
            hash = (hash << 23 | hash >> 41) + word * odd;
        }
        memcpy(&word, head + length - sizeof word, sizeof word);
    }
    hash = (hash ^ word) * odd;
    hash = (hash ^ hash >> 32) * odd;
    return hash ^ hash >> 32;
}

/* The slot that holds this head, or the empty one where it would go. */
static inline PmKnownSlot *pm_known_rows_slot(const PmKnownRows *rows, const char *head, size_t length)
{
    uint64_t hash = pm_known_rows_hash(head, length);
    for (size_t at = hash;; at++) {
        PmKnownSlot *slot = &rows->slots[at & rows->mask];
        if (!slot->row || (slot->hash == hash && slot->row->head_length == length &&
                           memcmp(slot->row->text, head, length) == 0))
            return slot;
    }
}
