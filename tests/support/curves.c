#include "tests/support/curves.h"

#include <string.h>

#include "core/base/text.h"
#include "tests/support/support.h"

static char *sorted(const char *points)
{
    g_auto(GStrv) each = g_strsplit(points, "|", -1);
    qsort(each, g_strv_length(each), sizeof *each, pm_compare_natural_items);
    return g_strjoinv("|", each);
}

static void check(const char *points, const char *arguments, const char *text)
{
    g_autoptr(Run) result = run("perfmine speedup %s", arguments);
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t row = 0; !result->status && row < row_count(result); row++) {
        bool names_series = strchr(points, '/');
        g_string_append_printf(found, "%s%s%s%s:%s", row ? "|" : "",
                               names_series ? cell(result, row, "series") : "", names_series ? "/" : "",
                               cell(result, row, "cores"), cell(result, row, "value"));
    }
    g_autofree char *got = sorted(found->str), *wanted = sorted(points);
    if (strcmp(got, wanted) != 0)
        g_error("%s\ngave %s, not %s, and:\n%s", text, got, wanted, result->err);
}

void expect_points(const char *points, const char *arguments)
{
    check(points, arguments, arguments);
}

void expect_curves(const Curves *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_file("text", cases[i].text);
        check(cases[i].points, "text", cases[i].text);
    }
}
