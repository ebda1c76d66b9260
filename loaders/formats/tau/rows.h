/* A cache of the timer rows that a worker has parsed, by name. A row that repeats a known one in all but its
 * numbers needs no other work, and that is nearly every row of a large run. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Texts are compared this many bytes at a time, so as many must be readable after each. */
#define PM_TEXT_BLOCK 16

/* A row is: head, counts with the blank after them, the exclusive and inclusive values, tail. */
typedef struct {
    const char *head, *tail; /* the quoted name; the rest up to the next line */
    size_t head_length, counts_length, tail_length;
    double calls, child_calls;
    uint32_t event;
} PmRowParts;

typedef struct PmKnownRow PmKnownRow;
struct PmKnownRow {
    PmKnownRow *successor; /* the row that came after it the last time */
    double calls, child_calls;
    uint32_t event;
    uint32_t head_length, lead_length, tail_length; /* the lead is head and counts */
    char text[];                                    /* head, counts and tail */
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

/* Does nothing if the head is known or the table is full. */
void pm_known_rows_add(PmKnownRows *rows, const PmRowParts *parts);

typedef uint64_t PmTextBlock __attribute__((vector_size(PM_TEXT_BLOCK), aligned(1), may_alias));

/* Ones in the first `length` bytes. */
static inline PmTextBlock pm_text_block_mask(size_t length)
{
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    return *(const PmTextBlock *)((const char *)ones_then_zeros + PM_TEXT_BLOCK - length);
}

/* Compares at most PM_TEXT_BLOCK bytes. */
static inline bool pm_same_text_block(const char *a, const char *b, size_t length)
{
    PmTextBlock differences =
        (*(const PmTextBlock *)a ^ *(const PmTextBlock *)b) & pm_text_block_mask(length);
    return !(differences[0] | differences[1]);
}

static inline uint64_t pm_known_rows_hash(const char *head, size_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    PmTextBlock sum = {0};
    for (; length > PM_TEXT_BLOCK; length -= PM_TEXT_BLOCK, head += PM_TEXT_BLOCK) {
        sum += *(const PmTextBlock *)head;
        sum += sum << 6;
    }
    sum += *(const PmTextBlock *)head & pm_text_block_mask(length);
    uint64_t hash = sum[0] * odd;
    hash = ((hash ^ hash >> 32) + sum[1] + (sum[1] >> 32)) * odd;
    return hash ^ hash >> 32;
}

/* The slot with this hash, or the empty one where it would go. The caller compares the texts. */
static inline PmKnownSlot *pm_known_rows_slot(const PmKnownRows *rows, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        PmKnownSlot *slot = &rows->slots[at & rows->mask];
        if (slot->hash == hash || !slot->row)
            return slot;
    }
}
