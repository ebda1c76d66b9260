#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>

void write_bytes(const char *path, const void *bytes, size_t length)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
    FILE *file = fopen(path, "w");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(bytes, 1, length, file), ==, length);
    g_assert_cmpint(fclose(file), ==, 0);
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path)
{
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        g_error("%s cannot be read", path);
    return text;
}

/* RFC 4180, apart from the product's reader so that each checks the other. */
static GPtrArray *parse_csv(const char *text)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GString) row = g_string_new(NULL);
    bool quoted = false;
    for (const char *c = text; *c; c++) {
        if (*c == '"' && !(quoted && c[1] == '"')) {
            quoted = !quoted;
        } else if (*c == '\n' && !quoted) {
            g_ptr_array_add(rows, g_strsplit(row->str, "\x1f", -1));
            g_string_truncate(row, 0);
        } else {
            c += *c == '"';
            g_string_append_c(row, (char)(*c == ',' && !quoted ? '\x1f' : *c));
        }
    }
    return rows;
}

G_GNUC_PRINTF(2, 0) static Run *run_line(int expected_status, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    const char *command[] = {"/bin/bash", "-o", "pipefail", "-c", line, NULL};
    Run *result = g_new0(Run, 1);
    int status;
    /* With this flag GLib does not fork, after which LLVM's OpenMP would leave a file in /dev/shm. */
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &result->out,
                      &result->err, &status, NULL))
        g_error("%s cannot be started", line);
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result->rows = parse_csv(result->out);
    /* A sanitizer also exits with 1, which must not pass for a refusal. */
    if ((expected_status >= 0 && result->status != expected_status) || strstr(result->err, "Sanitizer") ||
        strstr(result->err, "runtime error"))
        g_error("%s\nended with %d:\n%s", line, result->status, result->err);
    return result;
}

Run *run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Run *result = run_line(-1, format, arguments);
    va_end(arguments);
    return result;
}

Run *run_ok(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Run *result = run_line(0, format, arguments);
    va_end(arguments);
    return result;
}

void assert_refused(int status, const char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(Run) result = run_line(status, format, arguments);
    va_end(arguments);
    assert_contains(result->err, cause);
    if (!g_regex_match_simple("\\A(perfmine: (note: |warning: |and \\d+ more ).*\n)*"
                              "perfmine: (?!note: |warning: ).*\n(    perfmine .*\n)*\\z",
                              result->err, G_REGEX_RAW, 0))
        g_error("this is not one error line between its notes and its offers:\n%s", result->err);
    g_assert_cmpstr(result->out, ==, "");
}

void run_free(Run *run)
{
    g_free(run->out);
    g_free(run->err);
    g_ptr_array_unref(run->rows);
    g_free(run);
}

size_t row_count(const Run *run)
{
    g_assert_cmpuint(run->rows->len, >, 0);
    return run->rows->len - 1;
}

const char *cell(const Run *run, size_t row, const char *column)
{
    g_assert_cmpuint(row, <, row_count(run));
    GStrv header = run->rows->pdata[0], cells = run->rows->pdata[row + 1];
    for (size_t i = 0; header[i] && cells[i]; i++)
        if (strcmp(header[i], column) == 0)
            return cells[i];
    g_error("no column %s in:\n%s", column, run->out);
}

double number(const Run *run, size_t row, const char *column)
{
    const char *text = cell(run, row, column);
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (!*text || *end)
        g_error("%s is '%s' in row %zu of:\n%s", column, text, row, run->out);
    return value;
}

size_t row_where(const Run *run, const char *column, const char *text)
{
    for (size_t row = 0; row < row_count(run); row++)
        if (strcmp(cell(run, row, column), text) == 0)
            return row;
    g_error("no row has %s '%s' in:\n%s", column, text, run->out);
}

void assert_contains_at(const char *where, const char *text, const char *part)
{
    if (!strstr(text, part))
        g_error("%s: '%s' is not in:\n%s", where, part, text);
}

void assert_near_at(const char *where, double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance * fmax(1, fabs(expected))))
        g_error("%s: %.17g is not within %g of %.17g", where, value, tolerance, expected);
}
