#include "stats/compare/run_dates.h"

#include <string.h>

#include "core/base/dates.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

/* A smaller number is no time since 1970, in whatever unit. */
#define LEAST_TIMESTAMP 1e7

static bool read_date_or_stamp(const char *text, double *seconds)
{
    if (pm_read_date(text, seconds))
        return true;
    if (!pm_text_to_number(text, seconds) || *seconds < LEAST_TIMESTAMP)
        return false;
    /* Milliseconds, or less. */
    while (*seconds > 1e11)
        *seconds /= 1000;
    return true;
}

static bool read_day_first(const char *text, double *seconds)
{
    return pm_read_year_last(text, true, seconds);
}

static bool read_month_first(const char *text, double *seconds)
{
    return pm_read_year_last(text, false, seconds);
}

/* Returns the first run that has no such date, or NULL. */
static const PmRunSummary *read_moments(const GPtrArray *runs, const char *key,
                                        bool (*read)(const char *text, double *seconds))
{
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        const char *text = pm_metadata_get(run->metadata, key);
        if (!text || !read(text, &run->moment))
            return run;
    }
    return NULL;
}

/* The same in any notation. 01/02/2025 can be read only if another date shows which part is the month. */
static const PmRunSummary *read_key(const GPtrArray *runs, const char *key)
{
    const PmRunSummary *undated = read_moments(runs, key, read_date_or_stamp);
    if (!undated)
        return NULL;
    bool day_first = !read_moments(runs, key, read_day_first),
         month_first = !read_moments(runs, key, read_month_first);
    return day_first == month_first ? undated
                                    : read_moments(runs, key, day_first ? read_day_first : read_month_first);
}

static bool names_date(const char *key)
{
    return pm_key_kind(key) == PM_KEY_MOMENT && !pm_has_word(key, "pid|ppid|tid|id|idraw|jobid|uuid");
}

/* Old commits may be measured after new ones. A local time jumps with the seasons. */
static int preference(const char *key)
{
    if (pm_has_word(key, "commit|committer|author"))
        return 0;
    return pm_has_word(key, "utc|timestamp|datetime") ? 1 : 2;
}

static int preferred_first(const void *a, const void *b)
{
    return preference(*(const char *const *)a) - preference(*(const char *const *)b);
}

static bool moments_vary(const GPtrArray *runs)
{
    for (size_t r = 1; r < runs->len; r++)
        if (((PmRunSummary *)runs->pdata[r])->moment != ((PmRunSummary *)runs->pdata[0])->moment)
            return true;
    return false;
}

const char *pm_runs_read_dates(const GPtrArray *runs, const char *preferred)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    pm_metadata_collect_keys(((PmRunSummary *)runs->pdata[0])->metadata, keys);
    pm_metadata_collect_keys(((PmRunSummary *)runs->pdata[runs->len - 1])->metadata, keys);
    g_ptr_array_sort(keys, preferred_first);
    if (preferred)
        g_ptr_array_insert(keys, 0, (void *)preferred);
    const PmRunSummary *obstacle = NULL;
    const char *unused = NULL;
    for (size_t k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        if (!names_date(key))
            continue;
        const PmRunSummary *undated = read_key(runs, key);
        if (!undated && moments_vary(runs))
            return pm_intern(key);
        if (undated && !obstacle && pm_has_word(key, "date|utc|datetime")) {
            obstacle = undated;
            unused = key;
        }
    }
    if (obstacle && !preferred)
        pm_warn("%s: '%s' tells no date, so the runs are taken in the order of their names; write dates as "
                "2025-01-31, or choose a key with --order",
                obstacle->origin, unused);
    for (size_t r = 0; r < runs->len; r++)
        ((PmRunSummary *)runs->pdata[r])->moment = 0;
    return NULL;
}
