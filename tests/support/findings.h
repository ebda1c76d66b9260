/* Assertions about what diagnose finds. */
#pragma once

#include "tests/support/expect.h"

/* Runs diagnose with these arguments, and checks what must hold of any findings: they are ranked, complete,
 * and each command runs and prints rows. */
Run *diagnose(const char *arguments);

/* The first row of a rule, which must be there, and have this severity and event. */
size_t expect_finding(const Run *findings, const char *rule, const char *severity, const char *event);

/* The rules of all findings, joined by |. */
void expect_rules(const char *rules, const char *arguments);

/* The sum of the column seconds. */
double seconds_won(const Run *findings);
