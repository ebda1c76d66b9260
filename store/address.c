#include "store/address.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/text.h"

static PmAddress parse_parts(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 3);
    const char *given[3] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(given) && parts[i]; i++)
        given[i] = *parts[i] ? pm_intern(parts[i]) : NULL;
    return (PmAddress){given[0], given[1], given[2]};
}

char *pm_address_split(const char *input, PmAddress *address)
{
    *address = (PmAddress){0};
    const char *colon = strchr(input, ':');
    if (colon && g_file_test(input, G_FILE_TEST_EXISTS))
        colon = NULL;
    for (; colon; colon = strchr(colon + 1, ':')) {
        g_autofree char *file = g_strndup(input, (size_t)(colon - input));
        if (g_str_has_suffix(file, ".db") || g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
            *address = parse_parts(colon + 1);
            return g_steal_pointer(&file);
        }
    }
    return g_strdup(input);
}

static bool part_matches(const char *pattern, const char *part, bool literally)
{
    return !pattern || strcmp(pattern, part) == 0 || (!literally && fnmatch(pattern, part, 0) == 0);
}

bool pm_address_matches(PmAddress pattern, PmAddress address, bool literally)
{
    return part_matches(pattern.app, address.app, literally) &&
           part_matches(pattern.experiment, address.experiment, literally) &&
           part_matches(pattern.name, address.name, literally);
}

char *pm_address_format(const char *file, PmAddress address)
{
    return g_strconcat(file ? file : "", file ? ":" : "", address.app, "/", address.experiment, "/",
                       address.name, NULL);
}

static bool check_part(const char *option, const char *part, bool may_have_slash, GError **error)
{
    if (part && !*part)
        return pm_fail_usage(error, "%s is empty; is a variable not set?", option);
    return !part || may_have_slash || !strchr(part, '/') ||
           pm_fail_usage(error, "%s '%s': a / parts APP/EXPERIMENT/TRIAL; choose a name without one", option,
                         part);
}

bool pm_address_check(PmAddress address, GError **error)
{
    return check_part("--app", address.app, false, error) &&
           check_part("--experiment", address.experiment, false, error) &&
           check_part("--name", address.name, true, error);
}

PmAddress pm_address_complete(PmAddress given, PmAddress fallback)
{
    return (PmAddress){given.app ? given.app : fallback.app,
                       given.experiment ? given.experiment : fallback.experiment,
                       given.name ? given.name : fallback.name};
}

int pm_address_compare(PmAddress a, PmAddress b)
{
    int order = pm_compare_natural(a.app, b.app);
    order = order ? order : pm_compare_natural(a.experiment, b.experiment);
    return order ? order : pm_compare_natural(a.name, b.name);
}
