#include "core/base/dates.h"

#include <string.h>

#include "core/base/text.h"

#define MONTHS "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"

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
        size_t digits = strspn(*word, G_CSET_DIGITS);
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
           (strspn(text, G_CSET_DIGITS) >= 4 ? read_iso_date(text, seconds) : read_named_date(text, seconds));
}

bool pm_read_year_last(const char *text, bool day_first, double *seconds)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "/.-", 3);
    if (g_strv_length(parts) != 3 || strspn(parts[2], G_CSET_DIGITS) != 4 || !g_str_is_ascii(text))
        return false;
    g_autofree char *iso = g_strdup_printf(
        "%.4s-%02d-%02d%s", parts[2], (int)(g_ascii_strtoull(parts[day_first], NULL, 10) % 1000),
        (int)(g_ascii_strtoull(parts[!day_first], NULL, 10) % 1000), parts[2] + 4);
    return pm_read_date(iso, seconds);
}
