#include "stats/compare/run_order.h"

#include <string.h>

#include "core/base/dates.h"
#include "core/base/notes.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "stats/compare/run_dates.h"

#define DIGITS "0123456789"
#define VERSION_WORDS "version|ver|release|tag"
#define PRERELEASE "^[-._~]?(rc|alpha|beta|pre|dev|[ab][0-9])"

/* A commit's hash, or a date that does not start with its year. */
#define NO_ORDER \
    "^([0-9a-f]{7,}$|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/|\\d\\d?[- ][a-z]{3,}[- ]\\d{2})"
#define NAMED_DAY "^(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ,]"

typedef struct {
    PmRunSummary *run;
    const char *text; /* NULL where `number` decides */
    double number;
} Place;

/* Natural order, except that 2.0-rc1 comes before 2.0. */
static int compare_versions(const char *a, const char *b)
{
    if (g_str_has_prefix(a, b) && pm_text_matches("(?i)" PRERELEASE, a + strlen(b)))
        return -1;
    if (g_str_has_prefix(b, a) && pm_text_matches("(?i)" PRERELEASE, b + strlen(a)))
        return 1;
    return pm_compare_natural(a, b);
}

static int compare_values(const Place *a, const Place *b)
{
    return a->text ? compare_versions(a->text, b->text) : (a->number > b->number) - (a->number < b->number);
}

static int compare_places(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return compare_values(a, b);
}

static int by_name(const void *a, const void *b)
{
    return pm_compare_natural((*(PmRunSummary *const *)a)->name, (*(PmRunSummary *const *)b)->name);
}

static int by_moment(const void *a, const void *b)
{
    double left = (*(PmRunSummary *const *)a)->moment, right = (*(PmRunSummary *const *)b)->moment;
    return (left > right) - (left < right);
}

static bool read_all(Place *places, size_t count, bool (*read)(const char *text, double *number))
{
    for (size_t i = 0; i < count; i++)
        if (!read(places[i].text, &places[i].number))
            return false;
    for (size_t i = 0; i < count; i++)
        places[i].text = NULL;
    return true;
}

/* Versions and labels such as build-12 have the same text before their first number. */
static bool read_versions(Place *places, size_t count, const char *key, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = places[i].text;
        double number;
        places[i].text += g_ascii_tolower(text[0]) == 'v' && g_ascii_isdigit(text[1]);
        size_t stem = strcspn(places[i].text, DIGITS);
        if (!places[i].text[stem] || stem != strcspn(places[0].text, DIGITS) ||
            strncmp(places[i].text, places[0].text, stem) != 0 ||
            (!pm_text_to_number(text, &number) && pm_text_matches("(?i)" NO_ORDER "|" NAMED_DAY, text)))
            return pm_fail(error,
                           "%s: --order '%s' is '%s', which tells no place in a history; use a key whose "
                           "values are all numbers, all versions or all dates such as 2025-01-31",
                           places[i].run->origin, key, text);
    }
    return true;
}

/* A table may list its newest row first, and then does so among the rows of one day too. */
static void order_by_moments(GPtrArray *runs, const char *key, bool is_asked_for)
{
    PmRunSummary **list = (PmRunSummary **)runs->pdata;
    size_t rises = 0, falls = 0;
    for (size_t r = 1; r < runs->len; r++) {
        rises += list[r]->moment > list[r - 1]->moment;
        falls += list[r]->moment < list[r - 1]->moment;
    }
    for (size_t r = 0; falls > rises && r < runs->len / 2; r++) {
        PmRunSummary *first = list[r];
        list[r] = list[runs->len - 1 - r];
        list[runs->len - 1 - r] = first;
    }
    g_ptr_array_sort(runs, by_moment); /* stable */
    if (falls && !is_asked_for)
        pm_note("the runs are in the order of '%s'; --order trial takes them by name", key);
}

static void note_decimals(const GPtrArray *runs, const char *key)
{
    for (size_t i = 1; i < runs->len; i++) {
        const char *earlier = pm_metadata_get(((PmRunSummary *)runs->pdata[i - 1])->metadata, key);
        const char *later = pm_metadata_get(((PmRunSummary *)runs->pdata[i])->metadata, key);
        if (strchr(earlier, '.') && strchr(later, '.') && pm_compare_natural(earlier, later) > 0) {
            pm_note("%s is read as a number, so %s comes before %s; a key named 'version' is not", key,
                    earlier, later);
            return;
        }
    }
}

bool pm_runs_order(GPtrArray *runs, const char *key, GError **error)
{
    size_t count = runs->len;
    g_ptr_array_sort(runs, by_name);
    const char *dated_by = pm_runs_read_dates(runs, key);
    if (dated_by && (!key || g_ascii_strcasecmp(key, dated_by) == 0)) {
        order_by_moments(runs, dated_by, key != NULL);
        return true;
    }
    if (!key || g_ascii_strcasecmp(key, "trial") == 0)
        return true;
    g_autofree Place *places = g_new0(Place, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = (Place){runs->pdata[i], pm_run_lookup(runs->pdata[i], key, "--order", error), 0};
        if (!places[i].text)
            return false;
    }
    /* As a version, 1.10 follows 1.9. */
    bool numeric = !pm_has_word(key, VERSION_WORDS) && read_all(places, count, pm_text_to_number);
    if (!numeric && !read_all(places, count, pm_read_date) && !read_versions(places, count, key, error))
        return false;
    g_qsort_with_data(places, (int)count, sizeof *places, compare_places, NULL); /* stable */
    for (size_t i = 0; i < count; i++)
        runs->pdata[i] = places[i].run;
    if (numeric)
        note_decimals(runs, key);
    return true;
}
