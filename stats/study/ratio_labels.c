#include "stats/study/ratio_labels.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/size_trend.h"

/* Sizes are whole numbers, so their ratios to the count agree only roughly. */
#define SAME_RATIO 0.05

/* The runs that agree in the count and the key's value. */
typedef struct {
    size_t position, first_run, runs;
    double count, number, ratio, least_cost, most_cost;
} Item;

/* The value to the power `power` over the count: a square's side grows with the root of the count, and a
 * rank's share shrinks with it. Only the first applies to workers. */
static const struct {
    double power;
    const char *format;
} RATIOS[] = {{1, "%s/%s=%s"}, {2, "%s^2/%s=%s"}, {3, "%s^3/%s=%s"}, {-1, "%s*%s=%s"}};

PmSizeCheck pm_size_check(const PmStudy *study)
{
    if (study->options.scaling || study->options.direction == PM_HIGHER_IS_BETTER ||
        pm_study_run_metric(study)->basis != PM_OF_PROBLEM)
        return PM_SIZE_IS_FREE;
    PmSizeCheck check = PM_VALUES_ARE_COSTS;
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->distinct < 2 || !parameter->numbers)
            continue;
        if (parameter->kind == PM_KEY_RESULT && !parameter->is_given && !study->selection->metric &&
            pm_measure_of(parameter->key).basis == PM_OF_PIECE)
            return PM_SIZE_IS_FREE;
        check = parameter->role == PM_ROLE_WORK ? PM_VALUES_MAY_CHANGE : check;
    }
    return check;
}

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

/* The worst run at the last count over the best at the first, so that no odd repeat denies weak scaling. */
static double growth_of_cost(const Item *items, const Item *last)
{
    double before = INFINITY, after = 0;
    for (const Item *item = items; item <= last; item++) {
        before = item->count == items->count ? fmin(before, item->least_cost) : before;
        after = item->count == last->count ? fmax(after, item->most_cost) : after;
    }
    return after / before;
}

typedef enum {
    IRREGULAR,
    FOLLOWS,
    DENIED, /* it rises with the count, but not as the size of a weak study does */
} Course;

static Course course_of(Item *items, size_t count, PmKeyKind kind, PmSizeCheck check)
{
    qsort(items, count, sizeof *items, by_count);
    const Item *last = items + count - 1;
    bool rises = true, falls = true;
    double least = items->number, most = least, span = last->count / items->count;
    for (const Item *item = items + 1; item <= last; item++) {
        bool is_repeat = item->count == item[-1].count;
        if (is_repeat && item->number != item[-1].number)
            return IRREGULAR;
        rises &= is_repeat || item->number > item[-1].number;
        falls &= is_repeat || item->number < item[-1].number;
        least = fmin(least, item->number);
        most = fmax(most, item->number);
    }
    if (span == 1 || least == most)
        return IRREGULAR;
    if (!pm_key_is_size(kind) || falls)
        return rises || falls ? FOLLOWS : IRREGULAR;
    double cost = check == PM_VALUES_ARE_COSTS ? growth_of_cost(items, last) : NAN;
    if (!rises)
        return pm_size_trend(most / least, span, cost) == PM_SIZE_STAYS ? FOLLOWS : IRREGULAR;
    double total = most / least * (kind == PM_KEY_SIZE_PER_WORKER ? span : 1);
    return check == PM_SIZE_IS_FREE || pm_size_trend(total, span, cost) != PM_SIZE_UNRELATED ? FOLLOWS
                                                                                             : DENIED;
}

/* Of the run on the fewest workers, whose size is the one that somebody chose. */
static const char *label_of_group(const Item *first, const Item *end, size_t ratio,
                                  const PmParameter *parameter, const char *count_label)
{
    for (const Item *item = first + 1; item < end; item++)
        first = item->count < first->count ? item : first;
    bool inverts = !pm_key_is_size(parameter->kind) && first->ratio < 1 && first->ratio > 0;
    double shown = inverts ? 1 / first->ratio : first->ratio;
    return pm_phrase(RATIOS[ratio].format, inverts ? count_label : parameter->key,
                     inverts ? parameter->key : count_label,
                     pm_phrase(shown < 1000 ? "%.4g" : "%.0f", shown));
}

/* By position. NULL if a group would average different values. */
static const char **labels_of_ratio(Item *items, size_t count, size_t ratio, const PmParameter *parameter,
                                    const char *count_label)
{
    double power = RATIOS[ratio].power;
    for (Item *item = items; item < items + count; item++)
        item->ratio = power > 0 ? pow(item->number, power) / item->count : item->number * item->count;
    qsort(items, count, sizeof *items, by_ratio);
    g_autofree const char **labels = g_new(const char *, count);
    for (const Item *first = items, *end; first < items + count; first = end) {
        for (end = first + 1; end < items + count && end->ratio <= (1 + SAME_RATIO) * first->ratio; end++)
            if (end->count == end[-1].count && end->number != end[-1].number)
                return NULL;
        const char *label = label_of_group(first, end, ratio, parameter, count_label);
        for (const Item *item = first; item < end; item++)
            labels[item->position] = label;
    }
    return g_steal_pointer(&labels);
}

static size_t count_distinct(const char **labels, size_t count)
{
    g_autoptr(PmGrouping) grouping = pm_grouping_of_texts(labels, count);
    return grouping->distinct;
}

/* By position: at how many counts the run's label is met, among the `chosen` runs or for NULL all. */
static size_t *counts_of_label(const char **labels, const PmGrouping *counts, const bool *chosen)
{
    g_autoptr(PmGrouping) curves = pm_grouping_of_texts(labels, counts->count);
    g_autoptr(PmGrouping) points = pm_grouping_cross(curves, counts);
    g_autofree size_t *of_curve = g_new0(size_t, curves->distinct);
    g_autofree bool *met = g_new0(bool, points->distinct);
    for (size_t i = 0; i < counts->count; i++) {
        if (chosen && !chosen[i])
            continue;
        of_curve[curves->of[i]] += !met[points->of[i]];
        met[points->of[i]] = true;
    }
    size_t *of_run = g_new(size_t, counts->count);
    for (size_t i = 0; i < counts->count; i++)
        of_run[i] = of_curve[curves->of[i]];
    return of_run;
}

/* Runs that `labels` leave alone may lie on the curves of another way to label. The way that joins most of
 * them is taken. All arrays but `items` are by position. */
static void join_lone_runs(const GPtrArray *ways, const Item *items, const PmGrouping *counts,
                           const char **labels, const char **also)
{
    size_t count = counts->count, most = 0;
    g_autofree size_t *own = counts_of_label(labels, counts, NULL), *best_sizes = NULL;
    g_autofree bool *is_lone = g_new(bool, count);
    for (size_t i = 0; i < count; i++)
        is_lone[i] = own[i] == 1;
    const char **best = NULL;
    for (size_t w = 0; w < ways->len; w++) {
        g_autofree size_t *sizes = counts_of_label(ways->pdata[w], counts, is_lone);
        size_t joined = 0;
        for (const Item *item = items; item < items + count; item++)
            joined += is_lone[item->position] && sizes[item->position] > 1 ? item->runs : 0;
        if (joined <= most)
            continue;
        most = joined;
        best = ways->pdata[w];
        g_free(best_sizes);
        best_sizes = g_steal_pointer(&sizes);
    }
    for (size_t i = 0; best && i < count; i++)
        if (best_sizes[i] > 1)
            *(is_lone[i] ? &labels[i] : &also[i]) = best[i];
}

/* Ranks are a multiple of the nodes and the cores, but not of the threads that each has. */
static size_t ratios_to_try(const PmStudy *study, const PmParameter *parameter)
{
    return pm_key_is_size(parameter->kind) ? G_N_ELEMENTS(RATIOS)
                                           : pm_key_kind(study->count_label) != PM_KEY_THREADS;
}

static Item *gather_items(const PmStudy *study, const PmParameter *parameter, const GPtrArray *indices,
                          const PmGrouping *alike)
{
    Item *items = g_new0(Item, alike->distinct);
    for (size_t i = 0; i < indices->len; i++) {
        size_t r = GPOINTER_TO_SIZE(indices->pdata[i]);
        const PmRunSummary *run = study->runs->pdata[r];
        double cost = pm_metric_cost(&run->metric, run->time);
        Item *item = &items[alike->of[i]];
        if (!item->runs)
            *item = (Item){alike->of[i], r, 0, run->count, parameter->numbers[r], 0, cost, cost};
        item->runs++;
        item->least_cost = fmin(item->least_cost, cost);
        item->most_cost = fmax(item->most_cost, cost);
    }
    return items;
}

static PmGrouping *group_alike(const PmStudy *study, const PmParameter *parameter, const GPtrArray *indices)
{
    g_autofree double *counts = g_new(double, indices->len);
    g_autofree const char **values = g_new(const char *, indices->len);
    for (size_t i = 0; i < indices->len; i++) {
        size_t r = GPOINTER_TO_SIZE(indices->pdata[i]);
        counts[i] = ((PmRunSummary *)study->runs->pdata[r])->count;
        values[i] = parameter->values[r];
    }
    g_autoptr(PmGrouping) of_counts = pm_grouping_of_numbers(counts, indices->len);
    g_autoptr(PmGrouping) of_values = pm_grouping_of_texts(values, indices->len);
    return pm_grouping_cross(of_counts, of_values);
}

void pm_label_by_ratio(const PmStudy *study, PmParameter *parameter, PmSizeCheck check,
                       const GPtrArray *indices, const char **labels, const char **also)
{
    g_autoptr(PmGrouping) alike = group_alike(study, parameter, indices);
    size_t count = alike->distinct;
    g_autofree Item *items = gather_items(study, parameter, indices, alike);
    g_autofree double *counts_of_items = g_new(double, count);
    g_autofree const char **second = g_new0(const char *, count);
    const char **chosen = g_new(const char *, count);
    g_autoptr(GPtrArray) ways = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(ways, chosen);
    bool all_known = true;
    for (size_t i = 0; i < count; i++) {
        all_known &= items[i].number >= 0;
        counts_of_items[i] = items[i].count;
        chosen[i] =
            isnan(items[i].number) ? pm_intern("") : pm_parameter_label(parameter, items[i].first_run);
    }
    Course course = all_known ? course_of(items, count, parameter->kind, check) : IRREGULAR;
    parameter->is_in_doubt |= course == DENIED;
    size_t fewest = count_distinct(chosen, count);
    for (size_t r = 0; all_known && course == IRREGULAR && fewest > 1 && r < ratios_to_try(study, parameter);
         r++) {
        const char **way = labels_of_ratio(items, count, r, parameter, study->count_label);
        if (!way)
            continue;
        size_t distinct = count_distinct(way, count);
        g_ptr_array_add(ways, way);
        chosen = distinct < fewest ? way : chosen;
        fewest = MIN(fewest, distinct);
    }
    if (ways->len > 1 && pm_key_is_size(parameter->kind)) {
        g_autoptr(PmGrouping) counts = pm_grouping_of_numbers(counts_of_items, count);
        join_lone_runs(ways, items, counts, chosen, second);
    }
    for (size_t i = 0; i < indices->len; i++) {
        labels[GPOINTER_TO_SIZE(indices->pdata[i])] =
            course == FOLLOWS ? pm_intern("") : chosen[alike->of[i]];
        also[GPOINTER_TO_SIZE(indices->pdata[i])] = second[alike->of[i]];
    }
}
