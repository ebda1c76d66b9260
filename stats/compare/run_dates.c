#include "stats/compare/run_dates.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

#define DIGITS "0123456789"
#define MONTHS "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"

/* A smaller number is no time since 1970, in whatever unit. */
#define LEAST_TIMESTAMP 1e7

static bool read_iso_date(const char *text, double *seconds)
{
    g_autoptr(GString) full = g_string_new(text);
    if (full->len > strlen("2000/01/") && text[4] == text[7] && strchr("/.", text[4]))
        full->str[4] = full->str[7] = '-';
    if (g_str_has_suffix(text, " UTC"))
        g_string_truncate(full, full->len - strlen(" UTC"));
    if (full->len == strlen("20000101") || full->len == strlen("2000-01-01"))
        g_string_append(full, "T00:00:00");
    if (full->len == strlen("2000-01-01T00:00"))
        g_string_append(full, ":00");
    char *last_blank = strrchr(full->str, ' '); /* git writes one before the zone */
    if (last_blank && !g_ascii_isdigit(last_blank[1]))
        g_string_erase(full, last_blank - full->str, 1);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(full->str, utc);
    if (date)
        *seconds = (double)g_date_time_to_unix(date) + 1e-6 * g_date_time_get_microsecond(date);
    return date != NULL;
}

/* "Mon Jan 6 14:00:00 2025 +0100" or "6 January 2025": each word tells by its shape what it is. */
static bool read_named_date(const char *text, double *seconds)
{
    g_auto(GStrv) words = g_strsplit_set(text, " ,", -1);
    const char *year = NULL, *clock = "00:00:00", *zone = "";
    int month = 0, day = 0, noon = -1;
    for (char **word = words; *word; word++) {
        size_t digits = strspn(*word, DIGITS);
        char start[4];
        g_strlcpy(start, *word, sizeof start);
        if (digits && (*word)[digits] == ':')
            clock = *word;
        else if (digits == 4)
            year = *word;
        else if (digits && digits <= 2)
            day = (int)g_ascii_strtoll(*word, NULL, 10);
        else if (**word == '+' || **word == '-')
            zone = *word;
        month = MAX(month, pm_word_index(start, MONTHS) + 1);
        noon = MAX(noon, pm_word_index(*word, "am|pm"));
    }
    if (!year)
        return false;
    char *minutes;
    int hour = (int)(g_ascii_strtoull(clock, &minutes, 10) % 100);
    g_autofree char *iso = g_strdup_printf("%s-%02d-%02dT%02d%s%s", year, month, day,
                                           noon < 0 ? hour : hour % 12 + 12 * noon, minutes, zone);
    return read_iso_date(iso, seconds);
}

bool pm_read_date(const char *text, double *seconds)
{
    return g_str_is_ascii(text) &&
           (strspn(text, DIGITS) >= 4 ? read_iso_date(text, seconds) : read_named_date(text, seconds));
}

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

/* "31/01/2025 14:00" or "1/31/2025". */
static bool read_year_last(const char *text, bool day_first, double *seconds)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "/.-", 3);
    if (g_strv_length(parts) != 3 || strspn(parts[2], DIGITS) != 4 || !g_str_is_ascii(text))
        return false;
    g_autofree char *iso = g_strdup_printf(
        "%.4s-%02d-%02d%s", parts[2], (int)(g_ascii_strtoull(parts[day_first], NULL, 10) % 1000),
        (int)(g_ascii_strtoull(parts[!day_first], NULL, 10) % 1000), parts[2] + 4);
    return read_iso_date(iso, seconds);
}

static bool read_day_first(const char *text, double *seconds)
{
    return read_year_last(text, true, seconds);
}

static bool read_month_first(const char *text, double *seconds)
{
    return read_year_last(text, false, seconds);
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
