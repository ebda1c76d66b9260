#include "loaders/formats/tau/rows.h"

enum {
    FIRST_SLOTS = 128,
    SLOTS_A_ROW = 8, /* so that a probe seldom goes on */
    MOST_ROWS = 1 << 16,
};

void pm_known_rows_init(PmKnownRows *rows)
{
    *rows = (PmKnownRows){.slots = g_new0(PmKnownSlot, FIRST_SLOTS), .mask = FIRST_SLOTS - 1};
}

void pm_known_rows_clear(PmKnownRows *rows)
{
    for (size_t i = 0; i <= rows->mask; i++)
        g_free(rows->slots[i].row);
    g_free(rows->slots);
}

static void double_slots(PmKnownRows *rows)
{
    size_t mask = 2 * rows->mask + 1;
    PmKnownSlot *slots = g_new0(PmKnownSlot, mask + 1);
    for (size_t i = 0; i <= rows->mask; i++) {
        size_t at = rows->slots[i].hash;
        while (rows->slots[i].row && slots[at & mask].row)
            at++;
        if (rows->slots[i].row)
            slots[at & mask] = rows->slots[i];
    }
    g_free(rows->slots);
    rows->slots = slots;
    rows->mask = mask;
}

void pm_known_rows_add(PmKnownRows *rows, const PmRowParts *parts)
{
    size_t lead = parts->head_length + parts->counts_length;
    if (rows->count == MOST_ROWS || lead + parts->tail_length > G_MAXINT)
        return;
    if (rows->count * SLOTS_A_ROW > rows->mask)
        double_slots(rows);
    uint64_t hash = pm_known_rows_hash(parts->head, parts->head_length);
    PmKnownSlot *slot = pm_known_rows_slot(rows, hash);
    if (slot->row)
        return;
    PmKnownRow *row = g_malloc0(sizeof *row + lead + parts->tail_length);
    *row = (PmKnownRow){.calls = parts->calls,
                        .child_calls = parts->child_calls,
                        .event = parts->event,
                        .head_length = (uint32_t)parts->head_length,
                        .lead_length = (uint32_t)lead,
                        .tail_length = (uint32_t)parts->tail_length};
    memcpy(row->text, parts->head, lead);
    memcpy(row->text + lead, parts->tail, parts->tail_length);
    *slot = (PmKnownSlot){hash, row};
    rows->count++;
}
