#include "loaders/tables/skipped_rows.h"

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/threads.h"

static const char *const REASONS[] = {
    [PM_SKIP_UNREADABLE] = "without a count and a time",
    [PM_SKIP_FAILED] = "marked as failed",
    [PM_SKIP_ZERO] = "with a result of 0, which marks a run that did not finish",
    [PM_SKIP_SUMMARY] = "summing up others",
    [PM_SKIP_COMMENTED] = "commented out",
    [PM_SKIP_TITLE] = "with only a title",
};

void pm_skips_add(PmSkips *skips, PmSkipReason reason, size_t line, const char *example)
{
    int number = (int)MIN(line, G_MAXINT);
    if (!skips->lines[reason]) {
        skips->lines[reason] = g_array_new(false, false, sizeof(int));
        skips->examples[reason] = pm_intern(example);
    }
    g_array_append_val(skips->lines[reason], number);
}

void pm_skips_clear(PmSkips *skips)
{
    for (PmSkipReason reason = 0; reason < PM_SKIP_REASONS; reason++)
        g_clear_pointer(&skips->lines[reason], g_array_unref);
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static char *describe(const PmSkips *skips, PmSkipReason reason)
{
    GArray *lines = skips->lines[reason];
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    g_array_sort(lines, compare_ints);
    const int *numbers = (const void *)lines->data;
    for (size_t i = 0; i < lines->len; i++)
        if (!i || numbers[i] != numbers[i - 1])
            pm_ranges_append(ranges, numbers[i]);
    g_autofree char *list = pm_ranges_format(ranges, 60);
    const char *plural = pm_plural(lines->len), *example = skips->examples[reason];
    return g_strdup_printf("%u row%s %s (line%s %s)%s%s", lines->len, plural, REASONS[reason], plural, list,
                           example ? ", such as " : "", example ? example : "");
}

bool pm_skips_report(const PmSkips *skips, const char *path, bool any_run, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    bool run_is_lost = false;
    for (PmSkipReason reason = 0; reason < PM_SKIP_REASONS; reason++) {
        if (!skips->lines[reason])
            continue;
        g_ptr_array_add(parts, describe(skips, reason));
        run_is_lost |= reason <= PM_SKIP_ZERO;
    }
    g_autofree char *list = pm_join_some(parts, parts->len);
    if (!any_run)
        return pm_fail(error, "%s: no run is left%s%s; scaling needs finished runs with a time", path,
                       parts->len ? " after skipping " : "", list);
    if (run_is_lost)
        pm_warn("%s: skipped %s", path, list);
    else if (parts->len)
        pm_note("%s: skipped %s", path, list);
    return true;
}
