#include "tests/support/samples.h"

#include "tests/support/support.h"

void unpack_sample(const char *name, const char *path)
{
    const char *text = read_sample(name);
    g_auto(GStrv) parts = g_regex_split_simple("(?:\\A|\\n)-- ([\\w./-]+) --\\n", text, G_REGEX_RAW, 0);
    if (!parts[1])
        write_file(path, text);
    for (char **part = parts + 1; *part; part += 2) {
        g_autofree char *file = g_build_filename(path, part[0], NULL);
        write_file(file, part[1]);
    }
}
