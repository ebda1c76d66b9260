#include "tests/support/speedups.h"

#include <string.h>

void assert_speedups(const char *points, const char *remark, const char *arguments)
{
    g_autoptr(Run) result = run_ok("perfmine speedup %s", arguments);
    g_autoptr(GString) got = g_string_new(NULL);
    for (size_t row = 0; row < row_count(result); row++) {
        const char *series = cell(result, row, "series");
        g_string_append_printf(got, "%s%s%s%s:%.3g", row ? " " : "", series, *series ? "/" : "",
                               cell(result, row, "cores"), number(result, row, "speedup"));
    }
    bool remarked = remark ? strstr(result->err, remark) != NULL : !strstr(result->err, "warning");
    if (!remarked || strcmp(got->str, points) != 0)
        g_error("%s\ngave %s, not %s, and:\n%s", arguments, got->str, points, result->err);
}

void assert_speedups_of(const char *points, const char *remark, const char *content)
{
    g_test_message("%s", content);
    write_file("input.txt", content);
    assert_speedups(points, remark, "input.txt");
}
