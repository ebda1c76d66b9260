/* Runs perfmine as a user does, in a scratch directory, and reads what it prints. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Defines the suite of a file test_NAME.c. Its body adds the tests and returns g_test_run(). It runs in a
 * process and a scratch directory of its own, with the samples at "data". */
#define TEST_SUITE(name) \
    static int run_suite(void); \
    __attribute__((constructor)) static void register_suite(void) \
    { \
        test_suite_add(#name, run_suite); \
    } \
    static int run_suite(void)
void test_suite_add(const char *name, int (*run_suite)(void));

/* Makes the file's folders too. */
void write_file(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t length);
char *read_file(const char *path);

typedef struct {
    int status;
    char *out, *err;
    GPtrArray *rows; /* standard output as CSV, the header first; each a GStrv */
} Run;

/* A line for bash, in which perfmine is the program under test. A pipeline fails if any of its commands does.
 */
Run *run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, for a line that must succeed. */
Run *run_ok(const char *format, ...) G_GNUC_PRINTF(1, 2);

void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* The line must end with `status` and print nothing. Standard error must hold `cause`, and be one error line,
 * with any notes and warnings above it and any offered commands below. */
void assert_refused(int status, const char *cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Rows count from 0 after the header. */
size_t row_count(const Run *run);
const char *cell(const Run *run, size_t row, const char *column);
double number(const Run *run, size_t row, const char *column);

/* The first row with this text in the column. */
size_t row_where(const Run *run, const char *column, const char *text);

#define assert_contains(text, part) assert_contains_at(G_STRLOC, text, part)
void assert_contains_at(const char *where, const char *text, const char *part);

/* Within `tolerance` of `expected`, relative to it if it is larger than 1. */
#define assert_near(value, expected, tolerance) assert_near_at(G_STRLOC, value, expected, tolerance)
void assert_near_at(const char *where, double value, double expected, double tolerance);
