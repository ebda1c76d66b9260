#include "loaders/formats/log/catalog.h"

#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/log/scan.h"
#include "loaders/io/open.h"

enum {
    LARGEST_DESCRIPTION = 1 << 20
};

static GPtrArray *in_use(void)
{
    static GPtrArray *descriptions;
    if (g_once_init_enter(&descriptions)) {
        GPtrArray *builtin = g_ptr_array_new_with_free_func((GDestroyNotify)pm_log_description_free);
        for (const char *const *text = pm_log_builtin_texts; *text; text++)
            g_ptr_array_add(builtin, pm_log_description_parse(*text, "built in", false, NULL));
        g_once_init_leave(&descriptions, builtin);
    }
    return descriptions;
}

const GPtrArray *pm_log_descriptions(void)
{
    return in_use();
}

PmLogDescription *pm_log_description_named(const char *name)
{
    for (size_t i = 0; i < in_use()->len; i++)
        if (g_ascii_strcasecmp(((PmLogDescription *)in_use()->pdata[i])->name, name) == 0)
            return in_use()->pdata[i];
    return NULL;
}

const char *pm_log_advice(const char *name, const char *timer, bool on_imbalance)
{
    const PmLogDescription *description = pm_log_description_named(name);
    for (size_t i = 0; description && i < description->advice->len; i++) {
        const PmLogAdvice *advice = description->advice->pdata[i];
        const char *text = on_imbalance ? advice->on_imbalance : advice->on_scaling;
        if (text && pm_log_pattern_matches(advice->timers, timer))
            return text;
    }
    return NULL;
}

static const char *fault_in_sample(PmLogDescription *description)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, description);
    g_autoptr(PmLog) log = pm_log_scan_text(description->sample, alone);
    const PmLogRun *run = log->runs->len ? log->runs->pdata[0] : NULL;
    if (!log->recognised)
        return "no line of the sample matches the pattern of recognise";
    if (!run || !pm_log_run_has_time(run))
        return "the sample gives no run time; check the pattern with {time}, and that its line does not come "
               "before that of recognise";
    if (run->status != PM_LOG_FINISHED)
        return "the sample's run does not count as finished; check the formulas of finished and failed";
    if (description->tables->len && !run->timers->len)
        return "the sample gives no timers; check the patterns of after and row";
    return NULL;
}

PmLogDescription *pm_log_description_check(const char *text, const char *path, GError **error)
{
    g_autoptr(PmLogDescription) description = pm_log_description_parse(text, path, true, error);
    const char *fault = description && description->sample ? fault_in_sample(description) : NULL;
    if (!fault)
        return g_steal_pointer(&description);
    pm_fail(error, "%s:%u: %s", path, description->sample_line, fault);
    return NULL;
}

static bool add_file(const char *path, GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    size_t length = 0;
    const char *text = stream ? pm_stream_peek(stream, LARGEST_DESCRIPTION + 1, &length) : NULL;
    if (!stream || !pm_stream_check(stream, error))
        return false;
    if (length > LARGEST_DESCRIPTION || strlen(text) < length)
        return pm_fail(
            error, "%s: is no description of a log, which is a short text that starts with [format]", path);
    PmLogDescription *description = pm_log_description_check(text, path, error);
    if (!description)
        return false;
    PmLogDescription *replaced = pm_log_description_named(description->name);
    if (replaced)
        g_ptr_array_remove(in_use(), replaced);
    g_ptr_array_insert(in_use(), 0, description);
    return true;
}

bool pm_log_add_descriptions(const GPtrArray *paths, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "perfmine", "formats", NULL);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_suffix(name, ".ini") && *name != '.')
            g_ptr_array_add(files, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(files, pm_compare_natural_items);
    for (size_t i = 0; paths && i < paths->len; i++)
        g_ptr_array_add(files, g_strdup(paths->pdata[i]));
    for (size_t i = 0; i < files->len; i++)
        if (!add_file(files->pdata[i], error))
            return false;
    return true;
}

void pm_log_use_only(const char *name)
{
    const PmLogDescription *kept = pm_log_description_named(name);
    for (unsigned i = in_use()->len; kept && i-- > 0;)
        if (in_use()->pdata[i] != kept)
            g_ptr_array_remove_index(in_use(), i);
}
