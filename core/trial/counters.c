#include "core/trial/counters.h"

#include <math.h>

#include "core/base/text.h"

const char *pm_counter_name(const char *name)
{
    g_autofree char *cleaned = pm_squeeze_spaces(g_strdup(name));
    return pm_intern(cleaned);
}

/* Where the count is 0, the other numbers mean nothing. */
static void add_counter(PmCounter *sum, const PmCounter *more)
{
    if (sum->count == 0) {
        *sum = *more;
    } else if (more->count != 0) {
        sum->mean = (sum->count * sum->mean + more->count * more->mean) / (sum->count + more->count);
        sum->count += more->count;
        sum->min = fmin(sum->min, more->min);
        sum->max = fmax(sum->max, more->max);
        sum->sum_of_squares += more->sum_of_squares;
    }
}

void pm_counters_merge(GArray *counters)
{
    if (counters->len < 2)
        return;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    unsigned kept = 0;
    for (unsigned i = 0; i < counters->len; i++) {
        PmCounter counter = g_array_index(counters, PmCounter, i);
        PmCounter *first = g_hash_table_lookup(by_name, counter.name);
        if (first) {
            add_counter(first, &counter);
            continue;
        }
        g_array_index(counters, PmCounter, kept) = counter;
        g_hash_table_insert(by_name, (void *)counter.name, &g_array_index(counters, PmCounter, kept++));
    }
    g_array_set_size(counters, kept);
}

void pm_counters_observe(GArray *counters, const char *name, double value)
{
    PmCounter one = {name, 1, value, value, value, value * value};
    /* There are few, as a rule. */
    for (unsigned i = counters->len; i > 0 && i + 16 > counters->len; i--)
        if (g_array_index(counters, PmCounter, i - 1).name == name) {
            add_counter(&g_array_index(counters, PmCounter, i - 1), &one);
            return;
        }
    g_array_append_val(counters, one);
}
