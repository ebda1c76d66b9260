#include "core/parallel/peers.h"

void pm_peers_start(void)
{
}

void pm_peers_stop(void)
{
}

size_t pm_peer_count(void)
{
    return 1;
}

size_t pm_peer_index(void)
{
    return 0;
}

bool pm_peers_relay_output(void)
{
    return false;
}

void pm_peers_sum(G_GNUC_UNUSED double *values, G_GNUC_UNUSED size_t count)
{
}

void pm_peers_max(G_GNUC_UNUSED double *values, G_GNUC_UNUSED size_t count)
{
}

void *pm_peers_join(void *items, size_t count, G_GNUC_UNUSED size_t item_size, size_t *total)
{
    if (total)
        *total = count;
    return items;
}

bool pm_peers_agree(bool ok, G_GNUC_UNUSED GError **error)
{
    return ok;
}
