#include "mining/cluster/merging.h"

#include <math.h>

#include "mining/cluster/separation.h"

/* Two groups are neighbours if, for one of them, no other is this many times as near. */
#define NEIGHBOUR_FACTOR 1.25

typedef struct {
    PmSeparation *separation;
    size_t pieces;
    uint32_t *leader; /* the piece that stands for each piece's group */
    PmVerdict *verdicts;
} Merging;

static bool leads(const Merging *merging, size_t piece)
{
    return merging->leader[piece] == piece;
}

static PmVerdict *verdict_on(const Merging *merging, size_t a, size_t b)
{
    return &merging->verdicts[MIN(a, b) * merging->pieces + MAX(a, b)];
}

/* Judges a group against the first `count` others. */
static void judge(const Merging *merging, size_t group, size_t count)
{
    for (size_t other = 0; other < count; other++)
        if (other != group && leads(merging, group) && leads(merging, other))
            *verdict_on(merging, group, other) =
                pm_separation_of(merging->separation, MIN(group, other), MAX(group, other));
}

static void merge(const Merging *merging, size_t into, size_t from)
{
    pm_separation_merge(merging->separation, into, from);
    for (size_t piece = 0; piece < merging->pieces; piece++)
        if (merging->leader[piece] == from)
            merging->leader[piece] = (uint32_t)into;
}

/* Only neighbours merge, or a loose group would collect the lone points of its surroundings. Returns false
 * if all neighbours stand apart. */
static bool merge_least_separated(const Merging *merging)
{
    g_autofree double *nearest = g_new(double, merging->pieces);
    for (size_t a = 0; a < merging->pieces; a++) {
        nearest[a] = INFINITY;
        for (size_t b = 0; leads(merging, a) && b < merging->pieces; b++)
            if (b != a && leads(merging, b))
                nearest[a] = MIN(nearest[a], verdict_on(merging, a, b)->gap);
    }
    size_t into = 0, from = 0;
    double least = 1;
    for (size_t b = 0; b < merging->pieces; b++) {
        for (size_t a = 0; leads(merging, b) && a < b; a++) {
            const PmVerdict *verdict = verdict_on(merging, a, b);
            if (leads(merging, a) && verdict->score < least - 1e-9 &&
                verdict->gap <= NEIGHBOUR_FACTOR * MAX(nearest[a], nearest[b])) {
                least = verdict->score;
                into = a;
                from = b;
            }
        }
    }
    if (into == from)
        return false;
    merge(merging, into, from);
    judge(merging, into, merging->pieces);
    return true;
}

/* How much farther from all else than from one another `count` small groups must be to form one. Two may be
 * close by chance. */
static double isolation_needed(size_t count)
{
    return 2 + 6 / pow((double)count - 1, 2);
}

/* Against a tight crowd, each member of a looser group looks like a lone point. Growing from one of them by
 * the shortest links (Prim), this merges small groups that together lie far from everything else. */
static bool gather_scattered(const Merging *merging, size_t start)
{
    g_autofree double *link = g_new(double, merging->pieces);
    g_autofree size_t *gathered = g_new(size_t, merging->pieces);
    for (size_t piece = 0; piece < merging->pieces; piece++)
        link[piece] = leads(merging, piece) ? INFINITY : NAN; /* NAN: not, or no longer, to be reached */
    double longest = 0;
    for (size_t next = start, count = 0; pm_separation_is_small(merging->separation, next);) {
        size_t latest = gathered[count++] = next;
        link[latest] = NAN;
        for (size_t other = 0; other < merging->pieces; other++) {
            if (isnan(link[other]))
                continue;
            link[other] = MIN(link[other], verdict_on(merging, latest, other)->gap);
            next = next == latest || link[other] < link[next] ? other : next;
        }
        if (next == latest)
            break;
        if (count > 1 && link[next] >= isolation_needed(count) * longest) {
            while (--count)
                merge(merging, start, gathered[count]);
            judge(merging, start, merging->pieces);
            return true;
        }
        longest = MAX(longest, link[next]);
    }
    return false;
}

static bool merge_round(const Merging *merging)
{
    pm_separation_update(merging->separation);
    for (size_t piece = 0; piece < merging->pieces; piece++)
        judge(merging, piece, piece);
    bool merged = false;
    while (merge_least_separated(merging))
        merged = true;
    if (merged)
        return true;
    for (size_t piece = 0; piece < merging->pieces; piece++)
        merged |= leads(merging, piece) && gather_scattered(merging, piece);
    return merged;
}

size_t pm_merge_pieces(const PmPoints *sample, const PmPartition *pieces, double magnitude,
                       const double *steps, uint32_t *group_of)
{
    g_autoptr(PmSeparation) separation = pm_separation_new(sample, pieces, magnitude, steps);
    g_autofree uint32_t *leader = g_new(uint32_t, pieces->k);
    g_autofree PmVerdict *verdicts = g_new0(PmVerdict, pieces->k * pieces->k);
    Merging merging = {separation, pieces->k, leader, verdicts};
    /* Points that differ only in their last digits can leave a piece empty. */
    for (uint32_t piece = 0; piece < pieces->k; piece++)
        leader[piece] = pieces->sizes[piece] > 0 ? piece : pieces->labels[0];
    while (merge_round(&merging))
        continue;
    uint32_t groups = 0;
    for (size_t piece = 0; piece < pieces->k; piece++)
        if (leads(&merging, piece))
            group_of[piece] = groups++;
    for (size_t piece = 0; piece < pieces->k; piece++)
        group_of[piece] = group_of[leader[piece]];
    return groups;
}
