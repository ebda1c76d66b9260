#include "loaders/tau_rows.h"

enum {
    FIRST_SLOTS = 128,
    SLOTS_A_ROW = 4, /* so that a probe seldom goes on */
    MOST_ROWS = 1 << 17,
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

PmKnownRow *pm_known_rows_add(PmKnownRows *rows, const char *head, size_t head_length, const char *tail,
                              size_t tail_length, uint32_t event)
{
    if (rows->count == MOST_ROWS || head_length + tail_length > G_MAXINT)
        return NULL;
    if (rows->count * SLOTS_A_ROW > rows->mask)
        double_slots(rows);
    PmKnownSlot *slot = pm_known_rows_slot(rows, head, head_length);
    if (slot->row)
        return NULL;
    PmKnownRow *row = g_malloc(sizeof *row + head_length + tail_length);
    *row = (PmKnownRow){NULL, event, (uint32_t)head_length, (uint32_t)tail_length};
    memcpy(row->text, head, head_length);
    memcpy(row->text + head_length, tail, tail_length);
    *slot = (PmKnownSlot){pm_known_rows_hash(head, head_length), row};
    rows->count++;
    return row;
}
