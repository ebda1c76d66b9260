#include "loaders/formats/otf2/wait_states.h"

#include "core/base/text.h"

#define ORDER_BY(field) \
    if (left->field != right->field) \
    return left->field < right->field ? -1 : 1

PmWaits *pm_waits_new(void)
{
    PmWaits *waits = g_new0(PmWaits, 1);
    waits->calls = g_array_new(false, false, sizeof(PmMpiCall));
    waits->sends = g_array_new(false, false, sizeof(PmMessageEnd));
    waits->receives = g_array_new(false, false, sizeof(PmMessageEnd));
    waits->collectives = g_array_new(false, false, sizeof(PmCollectivePart));
    return waits;
}

void pm_waits_free(PmWaits *waits)
{
    g_array_unref(waits->calls);
    g_array_unref(waits->sends);
    g_array_unref(waits->receives);
    g_array_unref(waits->collectives);
    g_free(waits);
}

/* Ending at the call's own end bounds the harm of clocks that disagree. */
static void wait_until(PmMpiCall *call, PmWaitKind kind, uint64_t arrival)
{
    uint64_t end = MIN(arrival, call->leave);
    if (end > call->enter)
        call->wait[kind] = MAX(call->wait[kind], end - call->enter);
}

static int by_channel(const PmMessageEnd *left, const PmMessageEnd *right)
{
    ORDER_BY(sender);
    ORDER_BY(receiver);
    ORDER_BY(communicator);
    ORDER_BY(tag);
    return 0;
}

static int by_channel_and_posting(const void *a, const void *b)
{
    const PmMessageEnd *left = a, *right = b;
    int order = by_channel(left, right);
    if (order)
        return order;
    ORDER_BY(posted);
    ORDER_BY(serial);
    return 0;
}

/* Messages of one channel do not overtake each other, so the k-th send belongs to the k-th receive. */
static void match_messages(PmWaits *waits, PmTracePiece *piece, const char *origin)
{
    g_array_sort(waits->sends, by_channel_and_posting);
    g_array_sort(waits->receives, by_channel_and_posting);
    size_t sent = 0, matched = 0, next = 0, received = waits->receives->len;
    for (size_t i = 0; i < waits->sends->len; i++) {
        const PmMessageEnd *send = &g_array_index(waits->sends, PmMessageEnd, i);
        if (send->cancelled)
            continue;
        sent++;
        for (; next < received; next++) {
            const PmMessageEnd *receive = &g_array_index(waits->receives, PmMessageEnd, next);
            int order = by_channel(receive, send);
            if (order > 0)
                break;
            if (order == 0) {
                wait_until(pm_waits_call(waits, receive->call), PM_LATE_SENDER, send->enter);
                matched++;
                next++;
                break;
            }
        }
    }
    if (matched < sent || matched < received)
        pm_piece_warn(
            piece,
            "%s: %zu of %zu sends and %zu of %zu receives have no partner in the trace, so late_sender "
            "may be wrong",
            origin, sent - matched, sent, received - matched, received);
}

static int by_rank_and_time(const void *a, const void *b)
{
    const PmCollectivePart *left = a, *right = b;
    ORDER_BY(communicator);
    ORDER_BY(rank);
    ORDER_BY(time);
    return 0;
}

static int by_instance(const void *a, const void *b)
{
    const PmCollectivePart *left = a, *right = b;
    ORDER_BY(communicator);
    ORDER_BY(instance);
    return 0;
}

/* Returns false unless all members are there, in the same operation. */
static bool match_instance(PmWaits *waits, const PmCollectivePart *parts, size_t count)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].members != count || parts[i].operation != parts[0].operation)
            return false;
        latest = MAX(latest, pm_waits_call(waits, parts[i].call)->enter);
    }
    for (size_t i = 0; i < count; i++)
        wait_until(pm_waits_call(waits, parts[i].call), parts[i].kind, latest);
    return true;
}

static void match_collectives(PmWaits *waits, PmTracePiece *piece, const char *origin)
{
    g_array_sort(waits->collectives, by_rank_and_time);
    PmCollectivePart *parts = (void *)waits->collectives->data;
    size_t count = waits->collectives->len, unmatched = 0;
    for (size_t i = 1; i < count; i++)
        if (parts[i].communicator == parts[i - 1].communicator && parts[i].rank == parts[i - 1].rank)
            parts[i].instance = parts[i - 1].instance + 1;
    g_array_sort(waits->collectives, by_instance);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_instance(parts + first, parts + end) == 0)
            end++;
        unmatched += !match_instance(waits, parts + first, end - first);
    }
    if (unmatched)
        pm_piece_warn(
            piece,
            "%s: ranks are missing from %zu collective operation%s, so wait_barrier and wait_nxn may be "
            "wrong",
            origin, unmatched, pm_plural(unmatched));
}

void pm_waits_match(PmWaits *waits, PmTracePiece *piece, const char *origin)
{
    match_messages(waits, piece, origin);
    match_collectives(waits, piece, origin);
}
