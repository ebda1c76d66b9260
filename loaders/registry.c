#include "loaders/loader.h"

#include "core/base/text.h"

#define FORMATS(X) \
    X(pm_loader_cube) \
    X(pm_loader_tau_ppk) \
    X(pm_loader_tau_text) \
    X(pm_loader_tau_xml) \
    X(pm_loader_tau_snapshot) \
    X(pm_loader_hpctoolkit) \
    X(pm_loader_callgrind) \
    X(pm_loader_gprof) \
    X(pm_loader_perf_script) \
    X(pm_loader_folded) \
    X(pm_loader_caliper) \
    X(pm_loader_extrap) \
    X(pm_loader_mpip) \
    X(pm_loader_ipm) \
    X(pm_loader_papi) \
    X(pm_loader_gptl) \
    X(pm_loader_likwid) \
    X(pm_loader_otf2) \
    X(pm_loader_chrome) \
    X(pm_loader_clustercockpit) \
    X(pm_loader_nsys) \
    X(pm_loader_rocpd) \
    X(pm_loader_rocprof) \
    X(pm_loader_paraver) \
    X(pm_loader_clog2) \
    X(pm_loader_perfsuite) \
    X(pm_loader_google_benchmark) \
    X(pm_loader_hyperfine) \
    X(pm_loader_pytest_benchmark) \
    X(pm_loader_go_benchmark) \
    X(pm_loader_reframe) \
    X(pm_loader_json_records) \
    X(pm_loader_log) \
    X(pm_loader_nsys_stats) \
    X(pm_loader_csv_statistics) \
    X(pm_loader_csv_long) \
    X(pm_loader_csv_timers) \
    X(pm_loader_csv_timings) \
    X(pm_loader_document) \
    X(pm_loader_workbook) \
    X(pm_loader_csv_matrix) \
    X(pm_loader_output)

#define DECLARE(loader) extern const PmLoader loader;
#define LIST(loader) &(loader),
FORMATS(DECLARE)
const PmLoader *const pm_loaders[] = {FORMATS(LIST) NULL};

static GPtrArray *list_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        g_ptr_array_add(names, (void *)(*loader)->name);
    return names;
}

char *pm_loader_names(void)
{
    g_autoptr(GPtrArray) names = list_names();
    return pm_join_some(names, names->len);
}

const PmLoader *pm_loader_named(const char *name, GError **error)
{
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        if (g_ascii_strcasecmp((*loader)->name, name) == 0)
            return *loader;
    g_autoptr(GPtrArray) names = list_names();
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++) {
        size_t first = names->len;
        if ((*loader)->list_variants)
            (*loader)->list_variants(names);
        for (size_t i = first; i < names->len; i++)
            if (g_ascii_strcasecmp(names->pdata[i], name) == 0)
                return *loader;
    }
    g_autofree char *hint = pm_suggest(name, names);
    pm_fail_usage(error, "--from: no format '%s'; %s", name, hint);
    return NULL;
}

PmFormatVerdict pm_probe_file(const char *path, PmStream *stream)
{
    PmFormatVerdict best = {NULL, PM_MATCH_NO, true};
    bool is_likely = false;
    /* From the logs on, the formats go by the look of any text. That takes long, and overrules no other. */
    for (const PmLoader *const *loader = pm_loaders;
         *loader && best.match < PM_MATCH_CERTAIN && !(is_likely && *loader == &pm_loader_log); loader++) {
        PmMatch match = (*loader)->probe(stream);
        if (match == PM_MATCH_UNUSABLE)
            return (PmFormatVerdict){*loader, PM_MATCH_POSSIBLE, true};
        is_likely |= match == PM_MATCH_LIKELY;
        if (match < PM_MATCH_LIKELY && (*loader)->suffix && g_str_has_suffix(path, (*loader)->suffix))
            match = PM_MATCH_LIKELY;
        if (match > best.match)
            best = (PmFormatVerdict){*loader, match, true};
    }
    return best;
}

const PmLoader *pm_loader_for_entry(const char *name)
{
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        if ((*loader)->owns_entry && (*loader)->owns_entry(name))
            return *loader;
    return NULL;
}
