#include "tests/support/findings.h"

static double seconds_in(const Run *findings, size_t row)
{
    return *cell(findings, row, "seconds") ? number(findings, row, "seconds") : 0;
}

Run *diagnose(const char *arguments)
{
    Run *findings = run_ok("perfmine diagnose %s", arguments);
    for (size_t row = 0; row < row_count(findings); row++) {
        g_assert_true(!row || seconds_in(findings, row) <= seconds_in(findings, row - 1));
        g_assert_true(g_str_has_suffix(cell(findings, row, "evidence"), "."));
        g_assert_true(g_str_has_suffix(cell(findings, row, "advice"), "."));
        g_autoptr(Run) shown = run_ok("%s", cell(findings, row, "command"));
        g_assert_cmpuint(row_count(shown), >, 0);
    }
    return findings;
}

size_t expect_finding(const Run *findings, const char *rule, const char *severity, const char *event)
{
    size_t row = row_where(findings, "rule", rule);
    g_assert_cmpstr(cell(findings, row, "severity"), ==, severity);
    g_assert_cmpstr(cell(findings, row, "event"), ==, event);
    return row;
}

void expect_rules(const char *rules, const char *arguments)
{
    run_free(diagnose(arguments));
    expect_column("rule", rules, "perfmine diagnose %s", arguments);
}

double seconds_won(const Run *findings)
{
    double sum = 0;
    for (size_t row = 0; row < row_count(findings); row++)
        sum += seconds_in(findings, row);
    return sum;
}
