/* OTF2 traces, which are recognised in every build and read in those that have libotf2. */
#include <stdio.h>
#include <string.h>

#include "loaders/formats/otf2/locations.h"

enum {
    MAGIC_OFFSET = 2,
    MAGIC_END = 7,
};

static bool is_anchor(const char *start, size_t length)
{
    return length >= MAGIC_END && memcmp(start + MAGIC_OFFSET, "OTF2", MAGIC_END - MAGIC_OFFSET) == 0;
}

static PmMatch otf2_probe(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, MAGIC_END, &length);
    return is_anchor(start, length) ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

/* The library opens the files itself, and unpacks nothing. */
static bool is_anchor_on_disk(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[MAGIC_END];
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return is_anchor(start, length);
}

static bool otf2_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    const char *path = source->path;
    if (otf2_probe(source->stream) == PM_MATCH_NO)
        return pm_fail(error,
                       "%s: is not the anchor file of an OTF2 trace, or is damaged; name the traces.otf2 "
                       "that the run wrote",
                       path);
    if (!is_anchor_on_disk(path))
        return pm_fail(error,
                       "%s: an OTF2 trace cannot be read from a pipe, an archive or a gzipped file; "
                       "unpack it and name its .otf2 file",
                       path);
    if (!g_str_has_suffix(path, ".otf2"))
        return pm_fail(error,
                       "%s: the anchor file of an OTF2 trace must be named NAME.otf2, beside NAME.def and "
                       "the folder NAME; rename it",
                       path);
#ifdef PM_HAVE_OTF2
    return pm_trace_load(pm_otf2_read, source, request, trials, error);
#else
    (void)request;
    (void)trials;
    return pm_fail(
        error,
        "%s: is an OTF2 trace, and this perfmine was built without libotf2; install OTF2 3.0 or "
        "later (Debian: libotf2-trace-dev), then run cmake with -DPERFMINE_OTF2=ON and build again",
        path);
#endif
}

const PmLoader pm_loader_otf2 = {
    .name = "otf2",
    .summary = "OTF2 trace of Score-P or lo2s, folded into a profile",
    .probe = otf2_probe,
    .suffix = ".otf2",
    .load = otf2_load,
};
