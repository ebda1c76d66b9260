#include "tests/support/synthetic.h"

#include "tests/support/support.h"

void write_profile(const char *path, const char *metric, const char *attributes, const char *rows)
{
    size_t count = 0;
    for (const char *c = rows; *c; c++)
        count += *c == '\n';
    g_autofree char *text =
        g_strdup_printf("%zu templated_functions_MULTI_%s\n"
                        "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>%s</metadata>\n"
                        "%s0 aggregates\n",
                        count, metric, attributes, rows);
    write_file(path, text);
}

void write_rank(const char *folder, int rank, const char *attributes, int seconds)
{
    g_autofree char *path = g_strdup_printf("%s/profile.%d.0.0", folder, rank);
    g_autofree char *row =
        g_strdup_printf("\"work\" 1 0 %d000000 %d000000 0 GROUP=\"A\"\n", seconds, seconds);
    write_profile(path, "TIME", attributes, row);
}

void write_trial(const char *folder, const char *attributes, const char *events, size_t ranks,
                 const double *seconds)
{
    g_auto(GStrv) names = g_strsplit(events, "|", -1);
    for (size_t rank = 0; rank < ranks; rank++) {
        g_autoptr(GString) rows = g_string_new(NULL);
        for (char **name = names; *name; name++, seconds++)
            if (*seconds != 0)
                g_string_append_printf(rows, "\"%s\" 1 0 %.16G %.16G 0 GROUP=\"TAU_USER\" \n", *name,
                                       *seconds * 1e6, *seconds * 1e6);
        g_autofree char *path = g_strdup_printf("%s/profile.%zu.0.0", folder, rank);
        write_profile(path, "TIME", attributes, rows->str);
    }
}

void write_even_trial(const char *folder, const char *attributes, size_t ranks, double seconds)
{
    g_autofree double *times = g_new0(double, ranks);
    for (size_t rank = 0; rank < ranks; rank++)
        times[rank] = seconds;
    write_trial(folder, attributes, "work", ranks, times);
}
