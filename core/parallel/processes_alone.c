#include "core/parallel/processes.h"

void pm_processes_start(void)
{
}

void pm_processes_stop(void)
{
}

size_t pm_process_count(void)
{
    return 1;
}

size_t pm_process_index(void)
{
    return 0;
}

bool pm_processes_relay_output(void)
{
    return false;
}

void pm_processes_sum(G_GNUC_UNUSED double *values, G_GNUC_UNUSED size_t count)
{
}

void pm_processes_max(G_GNUC_UNUSED double *values, G_GNUC_UNUSED size_t count)
{
}

void *pm_processes_join(void *items, size_t count, G_GNUC_UNUSED size_t item_size, size_t *total)
{
    if (total)
        *total = count;
    return items;
}

void pm_processes_fill(G_GNUC_UNUSED void *all, G_GNUC_UNUSED size_t count, G_GNUC_UNUSED size_t item_size)
{
}

bool pm_processes_agree(bool ok, G_GNUC_UNUSED GError **error)
{
    return ok;
}
