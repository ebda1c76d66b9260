#include "stats/study/ratio_labels.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

/* Sizes are whole numbers, so their ratios to the count agree only roughly. */
#define SAME_RATIO 0.05

typedef struct {
    size_t run;
    double count, number, ratio;
} Item;

/* The value to the power `power` over the count: a square's side grows with the root of the count, and a
 * rank's share shrinks with it. */
static const struct {
    double power;
    const char *format;
} RATIOS[] = {{1, "%s/%s=%.4g"}, {2, "%s^2/%s=%.4g"}, {3, "%s^3/%s=%.4g"}, {-1, "%s*%s=%.4g"}};

static int by_count(const void *a, const void *b)
{
    const Item *left = a, *right = b;
    return (left->count > right->count) - (left->count < right->count);
}

static int by_ratio(const void *a, const void *b)
{
    const Item *left = a, *right = b;
    return (left->ratio > right->ratio) - (left->ratio < right->ratio);
}

static bool follows_count(Item *items, size_t count)
{
    qsort(items, count, sizeof *items, by_count);
    bool rises = true, falls = true;
    for (const Item *item = items + 1; item < items + count; item++) {
        bool is_repeat = item->count == item[-1].count;
        rises &= is_repeat ? item->number == item[-1].number : item->number > item[-1].number;
        falls &= is_repeat ? item->number == item[-1].number : item->number < item[-1].number;
    }
    return (rises || falls) && items[0].count < items[count - 1].count;
}

static bool starts_group(const Item *item, const Item *first)
{
    return item->ratio > (1 + SAME_RATIO) * first->ratio;
}

/* Sorts the items by their ratio. SIZE_MAX if a group would average different values. */
static size_t count_groups(Item *items, size_t count, double power)
{
    for (size_t i = 0; i < count; i++)
        items[i].ratio =
            power > 0 ? pow(items[i].number, power) / items[i].count : items[i].number * items[i].count;
    qsort(items, count, sizeof *items, by_ratio);
    size_t groups = 1;
    for (const Item *first = items, *item = items + 1; item < items + count; item++) {
        if (starts_group(item, first)) {
            first = item;
            groups++;
        } else if (item->count == item[-1].count && item->number != item[-1].number) {
            return SIZE_MAX;
        }
    }
    return groups;
}

void pm_label_by_ratio(const PmParameter *parameter, const GPtrArray *runs, const GPtrArray *indices,
                       const char *count_label, const char **labels)
{
    size_t count = indices->len;
    g_autofree Item *items = g_new(Item, count);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    bool all_known = true;
    for (size_t i = 0; i < count; i++) {
        size_t run = GPOINTER_TO_SIZE(indices->pdata[i]);
        items[i] = (Item){run, ((PmRunSummary *)runs->pdata[run])->count, parameter->numbers[run], 0};
        all_known &= items[i].number >= 0;
        labels[run] = isnan(items[i].number) ? pm_intern("")
                                             : pm_phrase("%s=%s", parameter->key, parameter->values[run]);
        g_hash_table_add(values, (void *)labels[run]);
    }
    size_t fewest = g_hash_table_size(values), best = SIZE_MAX;
    bool follows = all_known && follows_count(items, count);
    for (size_t i = 0; follows && i < count; i++)
        labels[items[i].run] = pm_intern("");
    for (size_t r = 0; all_known && !follows && r < G_N_ELEMENTS(RATIOS); r++) {
        size_t groups = count_groups(items, count, RATIOS[r].power);
        best = groups < fewest ? r : best;
        fewest = MIN(fewest, groups);
    }
    if (best == SIZE_MAX)
        return;
    count_groups(items, count, RATIOS[best].power);
    for (const Item *first = items, *item = items; item < items + count; item++) {
        first = starts_group(item, first) ? item : first;
        labels[item->run] = pm_phrase(RATIOS[best].format, parameter->key, count_label, first->ratio);
    }
}
