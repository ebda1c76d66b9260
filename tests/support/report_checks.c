#include "tests/support/report_checks.h"

#include <string.h>

const char *read_sample(const char *name)
{
    g_autofree char *path = g_build_filename(SOURCE_DIR, "tests", "inputs", name, NULL);
    g_autofree char *text = read_file(path);
    return g_intern_string(text);
}

void write_edited(const char *path, const char *text, const char *old, const char *replacement)
{
    const char *at = strstr(text, old);
    g_assert_nonnull(at);
    g_autofree char *edited =
        g_strdup_printf("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
    write_file(path, edited);
}

size_t length_through(const char *text, const char *part)
{
    const char *at = strstr(text, part);
    g_assert_nonnull(at);
    return (size_t)(at - text) + strlen(part);
}

void expect_store_keeps(const char *input, const char *options)
{
    shell("rm -f kept.db && perfmine import kept.db %s", input);
    g_autofree char *direct = g_strdup_printf("perfmine profile %s %s", input, options);
    g_autofree char *stored = g_strdup_printf("perfmine profile kept.db %s", options);
    expect_same_output(direct, stored);
}
