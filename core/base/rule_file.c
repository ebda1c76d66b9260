#include "core/base/rule_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_FILE = 1 << 20
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *read_text(const char *option, const char *path, GError **error)
{
    g_autofree char *text = g_malloc0(LARGEST_FILE + 1);
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(text, 1, LARGEST_FILE, file) : 0;
    int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (fault)
        pm_fail(error, "%s: %s; after %s, @ starts the name of a file of rules", path, g_strerror(fault),
                option);
    else if (length == LARGEST_FILE || strlen(text) < length)
        pm_fail(error, "%s: is no short text in UTF-8; save the rules of %s as that, one a line", path,
                option);
    else
        return g_steal_pointer(&text);
    return NULL;
}

GStrv pm_rule_file_read(const char *option, const char *path, GError **error)
{
    g_autofree char *text = read_text(option, path, error);
    if (!text)
        return NULL;
    const char *start = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    GStrv lines = g_regex_split_simple("\r\n|\r|\n", start, G_REGEX_RAW, 0);
    /* A C++ name may hold #1, so a comment after a rule needs a space on both sides. */
    g_autoptr(GRegex) comment = g_regex_new("^[ \t]*#.*|[ \t]#([ \t].*|$)", G_REGEX_RAW, 0, NULL);
    for (char **line = lines; *line; line++) {
        g_autofree char *whole = *line;
        *line = g_regex_replace_literal(comment, whole, -1, 0, "", 0, NULL);
        g_strstrip(*line);
    }
    return lines;
}
