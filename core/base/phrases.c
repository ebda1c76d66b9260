#include "core/base/phrases.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/shell.h"
#include "core/base/text.h"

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

const char *pm_number_phrase(double number)
{
    char digits[PM_WHOLE_TEXT_SIZE];
    if (!(number >= 1 && number < 1e15 && number == floor(number)))
        return pm_phrase("%.15g", number);
    pm_format_whole(digits, (size_t)number);
    return pm_intern(digits);
}

const char *pm_figure(double number)
{
    if (!isfinite(number))
        return "undefined";
    if (number >= 999.5e3 && number < 999.5e9)
        return number < 999.5e6 ? pm_phrase("%.3g million", number / 1e6)
                                : pm_phrase("%.3g billion", number / 1e9);
    return pm_phrase(fabs(number) >= 999.5 && fabs(number) < 1e6 ? "%.0f" : "%.3g", number + 0.0);
}

const char *pm_percent(double fraction)
{
    /* 99.6% must not read as all. */
    bool has_decimal =
        (fabs(fraction) >= 0.0005 && fabs(fraction) < 0.0995) || (fraction > 0.99 && fraction < 0.9995);
    return isfinite(fraction) ? pm_phrase("%.*f%%", has_decimal, 100 * fraction) : "undefined";
}

const char *pm_counted(double count, const char *label)
{
    if (pm_word_index(label, "cores|ranks|nodes|threads|procs|tasks|workers|cpus|gpus") < 0)
        return pm_phrase("%s = %.15g", label, count);
    return pm_phrase("%.15g %.*s", count, (int)strlen(label) - (count == 1), label);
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
