#include "stats/study/plain_values.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

const char *pm_without_counts(const char *text, const PmRunSummary *run)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t digits = strspn(at, "0123456789");
        double number = digits ? (double)g_ascii_strtoull(at, NULL, 10) : NAN;
        if (number == run->count || number == run->ranks || number * run->ranks == run->cores)
            g_string_append_c(plain, '#');
        else
            g_string_append_len(plain, at, (gssize)MAX(digits, 1));
        at += MAX(digits, 1);
    }
    return pm_intern(plain->str);
}

const char *pm_program_in(const char *text, const PmRunSummary *run)
{
    g_autofree char *first = g_strndup(text, strcspn(text, " "));
    return pm_without_counts(strrchr(first, '/') ? strrchr(first, '/') + 1 : first, run);
}

const char *pm_without_digits(const char *text, G_GNUC_UNUSED const PmRunSummary *run)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isdigit(*text))
            g_string_append_c(plain, *text);
    return pm_intern(plain->str);
}
