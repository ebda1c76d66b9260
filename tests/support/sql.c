#include "tests/support/sql.h"

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

static int add_row(void *rows, int count, char **cells, G_GNUC_UNUSED char **names)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(rows, "%s%c", cells[i] ? cells[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

char *sql(const char *path, const char *statements)
{
    sqlite3 *connection;
    GString *rows = g_string_new(NULL);
    if (sqlite3_open(path, &connection) != SQLITE_OK ||
        sqlite3_exec(connection, statements, add_row, rows, NULL) != SQLITE_OK)
        g_error("%s: %s: %s", path, statements, sqlite3_errmsg(connection));
    sqlite3_close(connection);
    return g_string_free(rows, false);
}

void expect_sql(const char *expected, const char *path, const char *statements)
{
    g_autofree char *rows = sql(path, statements);
    g_assert_cmpstr(rows, ==, expected);
}
