#include "core/vocabulary/time_unit.h"

#include <math.h>
#include <string.h>

#include "core/base/memo.h"
#include "core/base/regex.h"
#include "core/base/text.h"

double pm_seconds_in_unit(const char *unit)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {
        {"s|sec|secs|second|seconds|sek|sekunden|secondes|segundos", 1},
        {"ms|msec|msecs|millis|millisec|millisecond|milliseconds|millisekunden|millisecondes", 1e-3},
        {"us|\xc2\xb5s|\xce\xbcs|usec|usecs|micros|microsec|microsecond|microseconds|mikrosekunden", 1e-6},
        {"ns|nsec|nanos|nanosecond|nanoseconds", 1e-9},
        {"min|mins|minute|minutes|minuten", 60},
        {"h|hr|hrs|hour|hours|stunden", 3600},
        {"day|days", 86400},
    };
    for (size_t i = 0; *unit && !g_ascii_isdigit(*unit) && i < G_N_ELEMENTS(units); i++)
        if (pm_word_index(unit, units[i].names) >= 0)
            return units[i].seconds;
    return 0;
}

double pm_seconds_in_bracketed_unit(const char *cell)
{
    g_autofree char *unit = g_strdelimit(g_strdup(cell), "()[]", ' ');
    g_strstrip(unit);
    if (pm_word_index(unit, "h:mm|hh:mm") >= 0)
        return 3600;
    return pm_word_index(unit, "m:ss|mm:ss|h:mm:ss|hh:mm:ss") >= 0 ? 1 : pm_seconds_in_unit(unit);
}

static double unit_in_first_brackets(const char *name)
{
    const char *opening = strpbrk(name, "([");
    if (!opening)
        return 0;
    g_autofree char *unit = g_strstrip(g_strndup(opening + 1, strcspn(opening + 1, ")]")));
    /* "1e-6 s", "10^-6 s", "x1000 s" */
    const char *factor = unit + (*unit == 'x');
    char *end;
    double scale = g_ascii_strtod(factor, &end);
    if (*end == '^')
        scale = pow(scale, g_ascii_strtod(end + 1, &end));
    if (g_ascii_isdigit(*factor) && *end == ' ' && isfinite(scale))
        return scale * pm_seconds_in_unit(end + 1);
    return strcmp(unit, "m") == 0 ? 60 : pm_seconds_in_bracketed_unit(unit);
}

/* "min" is a minimum unless it is set apart, and a single letter is a unit only at the end of a name. */
static double unit_in_name(const char *name)
{
    double seconds = unit_in_first_brackets(name);
    g_auto(GStrv) words = pm_split_words(name);
    size_t count = g_strv_length(words);
    bool has_slash = strchr(name, '/');
    for (size_t i = count; seconds == 0 && i-- > 0;) {
        bool set_apart = has_slash || (i > 0 && strcmp(words[i - 1], "in") == 0);
        bool doubtful = strlen(words[i]) == 1 || pm_word_index(words[i], "second|day|days|hour") >= 0;
        if ((strcmp(words[i], "min") == 0 && !set_apart) || (doubtful && (i == 0 || i + 1 < count)) ||
            (count == 1 && pm_word_index(words[i], "us|ns") >= 0))
            continue;
        seconds = pm_seconds_in_unit(words[i]);
    }
    return seconds;
}

PM_DEFINE_MEMO(double, pm_time_unit, unit_in_name);

/* Without brackets only seconds and their fractions count, as update_h and reduce_min are routines. */
double pm_cut_unit(char *name, bool loosely)
{
    bool bracketed = g_str_has_suffix(name, ")") || g_str_has_suffix(name, "]");
    char *unit = name + strlen(name);
    while (unit > name && (bracketed ? !strchr("([", *unit) || !*unit : !strchr(" _/", unit[-1])))
        unit--;
    char *end = unit;
    while (end > name && (g_ascii_isspace(end[-1]) || (!bracketed && strchr("_/", end[-1]))))
        end--;
    if (end == name || !(loosely || (bracketed && end < unit)))
        return 0;
    double seconds = pm_seconds_in_bracketed_unit(unit);
    if (seconds == 0 || (seconds > 1 && !bracketed))
        return 0;
    *end = '\0';
    if (!bracketed && end - name > 3 && g_ascii_strcasecmp(end - 3, " in") == 0)
        end[-3] = '\0';
    return seconds;
}

double pm_unit_in_title(const char *title)
{
    const GRegex *stated =
        pm_regex("(?im)(?:\\b(?:in|are) +|\\bunits? *[:=] *|[([])([^][ ().,:;\\n]+) *(?:$|[]).,:;])");
    g_autoptr(GMatchInfo) match = NULL;
    double seconds = 0;
    for (g_regex_match(stated, title ? title : "", 0, &match); seconds == 0 && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        seconds = pm_seconds_in_unit(word);
    }
    return seconds;
}
