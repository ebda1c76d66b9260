#include "tests/support/expect.h"

#include <math.h>
#include <string.h>

static void expect_text(const char *line, const char *text, const char *expected)
{
    if (strcmp(text, expected) != 0)
        g_error("%s\ngives:\n%s\nand not:\n%s", line, text, expected);
}

void expect_column(const char *column, const char *expected, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Run) result = run_ok("%s", line);
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t row = 0; row < row_count(result); row++)
        g_string_append_printf(cells, "%s%s", row ? "|" : "", cell(result, row, column));
    expect_text(line, cells->str, expected);
}

void expect_output(const char *expected, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Run) result = run_ok("%s", line);
    expect_text(line, result->out, expected);
}

void expect_remark(const char *remark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Run) result = run_ok("%s", line);
    if (*remark)
        assert_contains_at(line, result->err, remark);
    else
        expect_text(line, result->err, "");
}

void expect_same_output(const char *line, const char *other_line)
{
    g_autoptr(Run) result = run_ok("%s", line);
    g_assert_cmpstr(result->out, !=, "");
    expect_output(result->out, "%s", other_line);
}

void expect_numbers_at(const char *where, const Run *run, const char *column, const double *expected,
                       size_t count)
{
    if (row_count(run) != count)
        g_error("%s: not %zu rows:\n%s", where, count, run->out);
    for (size_t row = 0; row < count; row++) {
        if (isnan(expected[row]))
            expect_text(where, cell(run, row, column), "");
        else
            assert_near_at(where, number(run, row, column), expected[row], 1e-9);
    }
}

bool skip_without(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *reason = g_strdup_printf("%s is not installed", program);
    if (!path)
        g_test_skip(reason);
    return !path;
}

static void skip_drawing(void)
{
    skip_without("gnuplot");
}

void add_drawing_test(const char *path, GTestFunc test)
{
    g_autofree char *program = g_find_program_in_path("gnuplot");
    g_test_add_func(path, program ? test : skip_drawing);
}
