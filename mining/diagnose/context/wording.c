#include "mining/diagnose/context/wording.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/trial/condition.h"

enum {
    NAME_WIDTH = 60
};

const char *pm_phrase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pm_intern(text);
}

const char *pm_figure(double number)
{
    if (number >= 999.5e3 && number < 999.5e9)
        return number < 999.5e6 ? pm_phrase("%.3g million", number / 1e6)
                                : pm_phrase("%.3g billion", number / 1e9);
    return pm_phrase(fabs(number) >= 999.5 && fabs(number) < 1e6 ? "%.0f" : "%.3g", number);
}

const char *pm_amount(const PmTimeBudget *budget, double amount)
{
    return pm_phrase("%s %s", pm_figure(amount), pm_quantity_unit(&budget->run->metric, PM_EXCLUSIVE));
}

const char *pm_percent(double fraction)
{
    return pm_phrase(fabs(fraction) < 0.0995 && fabs(fraction) >= 0.0005 ? "%.1f%%" : "%.0f%%",
                     100 * fraction);
}

const char *pm_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return pm_phrase("%s %s", pm_figure(bytes), units[unit]);
}

const char *pm_short(const char *event)
{
    g_auto(GStrv) names = pm_names_shorten(&event, 1, NAME_WIDTH);
    return pm_intern(names[0]);
}

const char *pm_listed(const GPtrArray *texts)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(texts->len, PM_MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s",
                               !i                    ? ""
                               : i + 1 == texts->len ? " and "
                                                     : ", ",
                               (char *)texts->pdata[i]);
    if (texts->len > PM_MOST_LISTED)
        g_string_append_printf(list, " and %u more", texts->len - PM_MOST_LISTED);
    return pm_intern(list->str);
}

const char *pm_quoted(const char *text)
{
    g_autofree char *word = pm_shell_word(text);
    return pm_intern(word);
}

/* g_regex_escape_string takes only UTF-8, and names are bytes. */
static const char *as_pattern(const char *text)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_printf(pattern, strchr("\\^$.|?*+()[]{}", *text) ? "\\%c" : "%c", *text);
    return pm_intern(pattern->str);
}

/* An option's value is both a name and a pattern, and "a|b" or "f.*" would keep other events too. */
static bool keeps_others(const PmTimeBudget *budget, const char *event)
{
    g_autoptr(PmPattern) pattern = pm_pattern_new("--events", event);
    for (size_t e = 0; e < budget->n_events; e++) {
        const char *name = budget->events[e].name;
        g_autofree char *routine = pm_name_routine(name);
        if (strcmp(name, event) != 0 && pm_pattern_matches(pattern, name, routine))
            return true;
    }
    return false;
}

const char *pm_events_option(const PmTimeBudget *budget, const char *event)
{
    g_autofree char *routine = pm_name_routine(event);
    if (*routine && !routine[strspn(routine, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:")])
        return pm_phrase("--events %s", routine);
    const char *value = keeps_others(budget, event) ? as_pattern(routine) : event;
    return pm_phrase("--events%c%s", *value == '-' ? '=' : ' ', pm_quoted(value));
}

const char *pm_run_condition(const GPtrArray *runs, const PmRunSummary *run)
{
    g_autofree char *equal = pm_condition_equal("trial", run->name);
    g_autoptr(PmCondition) condition = pm_condition_parse(equal, NULL);
    bool exact = condition != NULL;
    /* A condition trims its value, and takes 1.1 and 1.10 for the same number. */
    for (size_t r = 0; exact && r < runs->len; r++)
        exact = pm_condition_holds(condition, ((PmRunSummary *)runs->pdata[r])->metadata) ==
                (runs->pdata[r] == run);
    return pm_quoted(exact ? equal : pm_phrase("trial~\\A%s\\z", as_pattern(run->name)));
}
