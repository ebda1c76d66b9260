/* Looks into a store as another program would. */
#pragma once

/* Runs statements. Returns their rows, each with its line end and with | between its cells. */
char *sql(const char *path, const char *statements);

void expect_sql(const char *expected, const char *path, const char *statements);
