#include "mining/diagnose/context/wording.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/trial/condition.h"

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
