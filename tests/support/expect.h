/* One-line assertions about what a command prints. */
#pragma once

#include "tests/support/support.h"

/* The line must succeed, and the cells of a column, joined by |, must be `expected`. */
void expect_column(const char *column, const char *expected, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The line must succeed and print exactly `expected`. */
void expect_output(const char *expected, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The line must succeed, and standard error must hold `remark`; for "", it must be empty. */
void expect_remark(const char *remark, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both lines must succeed and print the same, which is not nothing. */
void expect_same_output(const char *line, const char *other_line);

/* The line must succeed. */
#define shell(...) run_free(run_ok(__VA_ARGS__))

/* A whole column, to the ten digits that are printed. NAN stands for an empty cell. */
#define expect_numbers(run, column, ...) \
    expect_numbers_at(G_STRLOC, run, column, (const double[]){__VA_ARGS__}, \
                      sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
void expect_numbers_at(const char *where, const Run *run, const char *column, const double *expected,
                       size_t count);

/* If the program is not installed, marks the test as skipped and returns true. */
bool skip_without(const char *program);

/* Adds a test that is skipped without gnuplot. */
void add_drawing_test(const char *path, GTestFunc test);
