#include "loaders/formats/otf2/tasks.h"

#include <string.h>

static unsigned hash_id(const void *key)
{
    const PmOtf2TaskId *id = key;
    return (id->team * 8191U + id->creator) * 2654435761U + id->generation;
}

static gboolean ids_are_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(PmOtf2TaskId)) == 0;
}

static void free_task(void *task)
{
    g_array_unref(((PmOtf2Task *)task)->stack);
    g_free(task);
}

static PmOtf2Task *add_task(GHashTable *by_id, PmOtf2TaskId id, uint32_t base, size_t frame_size)
{
    PmOtf2Task *task = g_new(PmOtf2Task, 1);
    *task = (PmOtf2Task){id, g_array_new(false, false, (unsigned)frame_size), base, 0};
    g_hash_table_insert(by_id, &task->id, task);
    return task;
}

PmOtf2Tasks pm_otf2_tasks(size_t frame_size)
{
    GHashTable *by_id = g_hash_table_new_full(hash_id, ids_are_equal, NULL, free_task);
    PmOtf2Task *own = add_task(by_id, (PmOtf2TaskId){0}, PM_NO_NODE, frame_size);
    return (PmOtf2Tasks){own, own, by_id, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void pm_otf2_tasks_clear(PmOtf2Tasks *tasks)
{
    g_hash_table_unref(tasks->by_id);
    g_hash_table_unref(tasks->by_team);
}

void pm_otf2_tasks_switch(PmOtf2Tasks *tasks, PmOtf2TaskId id, uint32_t running)
{
    PmOtf2Task *left = tasks->current;
    void *team = GUINT_TO_POINTER(id.team);
    /* A parallel region may start inside a task of an outer team. */
    if (left == tasks->own || left->id.team != id.team) {
        PmOtf2TaskId *implicit = g_new(PmOtf2TaskId, 1);
        *implicit = left->id;
        g_hash_table_insert(tasks->by_team, team, implicit);
    }
    const PmOtf2TaskId *wanted = id.generation ? &id : g_hash_table_lookup(tasks->by_team, team);
    PmOtf2Task *next = wanted ? g_hash_table_lookup(tasks->by_id, wanted) : NULL;
    bool has_ended = left != tasks->own && !left->stack->len;
    if (!next)
        next = id.generation ? add_task(tasks->by_id, id, running, g_array_get_element_size(left->stack))
                             : tasks->own;
    tasks->current = next;
    if (has_ended && left != next)
        g_hash_table_remove(tasks->by_id, &left->id);
}
