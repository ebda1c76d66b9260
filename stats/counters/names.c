#include "stats/counters/names.h"

#include <string.h>

#include "core/trial/counters.h"

const PmIoKind pm_io_kinds[] = {
    {"POSIX", "read", "Bytes Read", "Read Bandwidth (MB/s)"},
    {"POSIX", "write", "Bytes Written", "Write Bandwidth (MB/s)"},
    {"MPI-IO", "read", "MPI-IO Bytes Read", "MPI-IO Read Bandwidth (MB/s)"},
    {"MPI-IO", "write", "MPI-IO Bytes Written", "MPI-IO Write Bandwidth (MB/s)"},
    {0},
};

static const char *after(const char *name, const char *prefix)
{
    return g_str_has_prefix(name, prefix) ? name + strlen(prefix) : NULL;
}

bool pm_counter_is_marker(const char *name)
{
    return after(name, "[GROUP=MAX_MARKER] ") || after(name, "[GROUP=MIN_MARKER] ");
}

bool pm_counter_adds_up(const char *name)
{
    static const char *const signs[] = {
        "Bandwidth",          "/s)", "Memory Used", "Memory Footprint", "Peak Memory", "Memory Headroom",
        "Memory Utilization", "%"};
    /* A file's name or a call path may hold any word. */
    const char *context = strstr(name, PM_CONTEXT_MARK), *file = strstr(name, " <file=");
    const char *end = file && (!context || file < context) ? file : context;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_strstr_len(name, end ? end - name : -1, signs[i]))
            return false;
    return true;
}

static int rank_after(const char *name, const char *prefix)
{
    const char *digits = after(name, prefix);
    guint64 rank;
    return digits && g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, &rank, NULL) ? (int)rank : -1;
}

int pm_counter_receiver(const char *name)
{
    return rank_after(name, "Message size sent to node ");
}

const char *pm_counter_file_suffix(const char *name, const char *stem)
{
    const char *suffix = after(name, stem);
    return suffix && (!*suffix || (after(suffix, " <file=") && g_str_has_suffix(suffix, ">"))) ? suffix
                                                                                               : NULL;
}

bool pm_counter_is_share(const char *name)
{
    for (const PmIoKind *kind = pm_io_kinds; kind->interface; kind++) {
        const char *suffix = pm_counter_file_suffix(name, kind->bytes);
        suffix = suffix ? suffix : pm_counter_file_suffix(name, kind->bandwidth);
        if (suffix)
            return *suffix;
    }
    return pm_counter_receiver(name) >= 0 || rank_after(name, "Message size received from node ") >= 0;
}
