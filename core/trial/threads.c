#include "core/trial/threads.h"

#include <string.h>

int pm_thread_compare(const void *a, const void *b)
{
    const PmThread *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    if (left->context != right->context)
        return left->context < right->context ? -1 : 1;
    return (left->thread > right->thread) - (left->thread < right->thread);
}

static bool parse_id(char *text, int *id)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXINT, &number, NULL))
        return false;
    *id = (int)number;
    return true;
}

GArray *pm_ranges_parse(const char *text, GError **error)
{
    g_autofree char *bare = g_strdelimit(g_strdup(text), "[]", ' ');
    g_auto(GStrv) parts = g_strsplit(bare, ",", -1);
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    bool valid = *parts != NULL;
    for (char **part = parts; valid && *part; part++) {
        char *dash = strchr(*part, '-');
        if (dash)
            *dash = '\0';
        PmRange range = {0};
        valid = parse_id(*part, &range.first) && parse_id(dash ? dash + 1 : *part, &range.last) &&
                range.first <= range.last;
        g_array_append_val(ranges, range);
    }
    if (!valid) {
        pm_fail_usage(error, "'%s' is not a list of numbers and rising ranges, such as 0-15,32", text);
        return NULL;
    }
    return g_steal_pointer(&ranges);
}

bool pm_ranges_contain(const GArray *ranges, int number)
{
    for (size_t i = 0; ranges && i < ranges->len; i++) {
        PmRange range = g_array_index(ranges, PmRange, i);
        if (range.first <= number && number <= range.last)
            return true;
    }
    return !ranges;
}

void pm_ranges_append(GArray *ranges, int number)
{
    PmRange *latest = ranges->len ? &g_array_index(ranges, PmRange, ranges->len - 1) : NULL;
    if (latest && number - 1 <= latest->last)
        latest->last = number;
    else
        g_array_append_vals(ranges, &(PmRange){number, number}, 1);
}

char *pm_ranges_format(const GArray *ranges, size_t most_bytes)
{
    GString *text = g_string_new("[");
    for (size_t i = 0; i < ranges->len; i++) {
        if (i && text->len > most_bytes) {
            g_string_append(text, ",...");
            break;
        }
        PmRange range = g_array_index(ranges, PmRange, i);
        g_string_append_printf(text, i ? ",%d" : "%d", range.first);
        if (range.last > range.first)
            g_string_append_printf(text, "-%d", range.last);
    }
    return g_string_free(g_string_append_c(text, ']'), false);
}

char *pm_threads_format(const PmThread *threads, size_t count, bool with_threads, size_t most_bytes)
{
    /* Ranks that contribute the same thread numbers are listed together. */
    g_autoptr(GPtrArray) suffixes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) ranks_with =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(PmRange));
    for (size_t i = 0; i < count;) {
        int rank = threads[i].rank;
        g_array_set_size(numbers, 0);
        for (; i < count && threads[i].rank == rank; i++)
            pm_ranges_append(numbers, threads[i].thread);
        g_autofree char *suffix = with_threads ? pm_ranges_format(numbers, most_bytes / 2) : g_strdup("");
        GArray *ranks = g_hash_table_lookup(ranks_with, suffix);
        if (!ranks) {
            ranks = g_array_new(false, false, sizeof(PmRange));
            g_hash_table_insert(ranks_with, suffix, ranks);
            g_ptr_array_add(suffixes, g_steal_pointer(&suffix));
        }
        pm_ranges_append(ranks, rank);
    }

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < suffixes->len; i++) {
        const char *suffix = suffixes->pdata[i];
        size_t used = text->len + strlen(suffix);
        if (i && used >= most_bytes) {
            g_string_append(text, "; ...");
            break;
        }
        g_autofree char *ranks =
            pm_ranges_format(g_hash_table_lookup(ranks_with, suffix), most_bytes - MIN(used, most_bytes));
        g_string_append_printf(text, "%s%s%s%s", i ? "; " : "", ranks, *suffix ? " threads " : "", suffix);
    }
    return g_string_free(text, false);
}
