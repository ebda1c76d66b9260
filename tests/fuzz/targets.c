#include "tests/fuzz/targets.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/formula.h"
#include "core/trial/condition.h"
#include "core/view/view.h"
#include "core/view/view_build.h"
#include "loaders/annotations/metadata_file.h"
#include "loaders/discovery/trial_reader.h"
#include "loaders/formats/log/catalog.h"
#include "loaders/io/archive.h"
#include "loaders/tables/grid.h"
#include "store/address.h"
#include "store/catalog.h"
#include "tests/fuzz/cube.h"
#include "tests/support/support.h"

static bool check_outcome(bool accepted, const GError *error)
{
    g_assert_true(accepted == (error == NULL));
    g_assert_true(accepted || *error->message);
    return accepted;
}

static bool check_trial(PmTrial **trial, void *selection, G_GNUC_UNUSED GError **error)
{
    if ((*trial)->detail == PM_DETAIL_RUN_TIME) {
        g_assert_true(isfinite((*trial)->run_time) || pm_metadata_get((*trial)->metadata, PM_RUN_STATUS));
        g_assert_true(isfinite((*trial)->cores));
        return true;
    }
    g_autoptr(PmView) view = pm_view_new(*trial, selection, NULL);
    for (size_t i = 0; view && i < view->n_events; i++)
        g_assert_true(isfinite(view->events[i].mean[PM_EXCLUSIVE]));
    g_assert_true(!view || isfinite(view->run_time));
    return true;
}

enum {
    EVERYTHING,
    FLAT,
    CALL_PATHS,
    SOME_RANKS_OF_DAMAGED,
    WAYS,
    ALL_RANKS_OF_DAMAGED, /* for inputs that have no ranks to choose from */
};

static bool load_in_way(const char *path, const char *format, size_t way)
{
    g_autoptr(PmSelection) selection = pm_selection_new();
    selection->level = way == CALL_PATHS ? PM_LEVEL_CALLPATH : PM_LEVEL_FLAT;
    selection->ranks = way == SOME_RANKS_OF_DAMAGED ? pm_ranges_parse("0,2-9", NULL) : NULL;
    PmRequest request = pm_selection_request(selection, 0, 0);
    request.statistics_suffice = true;
    request.skip_damaged = way >= SOME_RANKS_OF_DAMAGED;
    if (way == EVERYTHING)
        pm_request_everything(&request);
    if (way == FLAT && format && pm_word_index(format, "chrome-trace|clustercockpit") >= 0)
        request.time = (PmTimeRequest){.has_window = true, .from = 1e-6, .to = 100, .slices = 7};

    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)path);
    g_autoptr(GError) error = NULL;
    const PmLoader *forced = format ? pm_loader_named(format, NULL) : NULL;
    g_autoptr(GPtrArray) places = pm_discover(inputs, forced, false, pm_store_list, &error);
    bool ok = places &&
              pm_trial_reader_visit(&(PmTrialReader){places, &request, NULL}, check_trial, selection, &error);
    return check_outcome(ok, error);
}

bool fuzz_load(const char *path, const char *format, size_t way)
{
    return load_in_way(path, format, way % WAYS) ||
           (way % WAYS == SOME_RANKS_OF_DAMAGED && load_in_way(path, format, ALL_RANKS_OF_DAMAGED));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

/* The length of NAME if the bytes start with a line "-- NAME --" and NAME stays inside a folder, or else 0.
 */
static size_t member_name_length(const char *bytes, size_t length)
{
    g_autofree char *line = g_strndup(bytes, MIN(length, 100));
    if (!g_str_has_prefix(line, "-- ") || strstr(line, ".."))
        return 0;
    size_t name = strspn(line + 3, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-");
    return g_str_has_prefix(line + 3 + name, " --\n") ? name : 0;
}

static void write_folder(const char *bytes, const char *end)
{
    for (size_t name; bytes < end && (name = member_name_length(bytes, (size_t)(end - bytes)));) {
        g_autofree char *path = g_strdup_printf("input/%.*s", (int)name, bytes + 3);
        g_autofree char *folder = g_path_get_dirname(path);
        const char *content = bytes + strlen("--  --\n") + name, *stop = content;
        while (stop < end && !(*stop == '\n' && member_name_length(stop + 1, (size_t)(end - stop - 1))))
            stop++;
        /* A name may clash with an earlier file or folder. */
        FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "w") : NULL;
        if (file) {
            fwrite(content, 1, (size_t)(stop - content), file);
            fclose(file);
        }
        bytes = stop + (stop < end);
    }
}

static void write_input(const char *bytes, size_t length)
{
    pm_archive_unmount_all();
    nftw("input", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (member_name_length(bytes, length))
        write_folder(bytes, bytes + length);
    else
        write_bytes("input", bytes, length);
}

/* The probes of all formats, the search of a study, and tar files. */
static bool run_discovery(const char *bytes, size_t length)
{
    write_input(bytes, length);
    return fuzz_load("input", NULL, length);
}

static bool run_metadata_file(const char *bytes, size_t length)
{
    write_input(bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmMetadataFile) file = pm_metadata_file_read("input", &error);
    if (file) {
        g_autoptr(PmMetadata) metadata = pm_metadata_new();
        pm_metadata_file_apply(file, "p4", metadata);
        pm_metadata_file_warn_of_unused(file);
    }
    return check_outcome(file != NULL, error);
}

static bool run_formula(const char *bytes, size_t length)
{
    static const char *const metrics[] = {"TIME", "PAPI_FP_INS", "PAPI_TOT_CYC", "perf::cache-misses", "a b"};
    g_autoptr(PmTrial) trial = pm_trial_new("synthetic", &(PmRequest){0});
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        pm_trial_add_metric(trial, metrics[i], pm_metric_kind(metrics[i]));
    g_autofree char *text = g_strndup(bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmFormula) formula = pm_formula_new(trial, text, &error);
    for (size_t i = 0; formula && i < formula->n_operands; i++)
        formula->inputs[i] = (double)i;
    g_assert_false(formula && isinf(pm_formula_evaluate(formula)));
    return check_outcome(formula != NULL, error);
}

/* A description of a log, which is then tried on its own sample. */
static bool run_log_description(const char *bytes, size_t length)
{
    g_autofree char *text = g_strndup(bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmLogDescription) description = pm_log_description_check(text, "input", &error);
    return check_outcome(description != NULL, error);
}

/* What options take: a list of ranks, a condition, an address in a store, and a pattern for events. */
static bool run_option_values(const char *bytes, size_t length)
{
    g_autofree char *text = g_strndup(bytes, length);
    g_autoptr(GArray) ranges = pm_ranges_parse(text, NULL);
    g_autofree char *list = ranges ? pm_ranges_format(ranges, length + 99) : NULL;

    g_autoptr(PmMetadata) metadata = pm_metadata_new();
    pm_metadata_set(metadata, "cores", "16");
    g_autoptr(PmCondition) condition = pm_condition_parse(text, NULL);
    bool holds = condition && pm_condition_holds(condition, metadata);

    PmAddress address;
    g_free(pm_address_split(text, &address));
    bool names_trial = address.name && pm_address_check(address, NULL);

    g_autoptr(PmPattern) pattern = pm_pattern_new("--events", text);
    g_autofree char *routine = pm_name_routine(text);
    g_assert_true(pm_pattern_matches(pattern, text, routine));
    return list || holds || names_trial;
}

static const struct {
    const char *name;
    bool (*run)(const char *bytes, size_t length);
} others[] = {
    {"discovery", run_discovery},
    {"metadata-file", run_metadata_file},
    {"formula", run_formula},
    {"store", fuzz_store},
    {"option-values", run_option_values},
    {"cube-members", fuzz_cube_members},
    {"log-description", run_log_description},
};

GPtrArray *fuzz_target_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const PmLoader *const *loader = pm_loaders; *loader; loader++)
        g_ptr_array_add(names, (void *)(*loader)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_ptr_array_add(names, (void *)others[i].name);
    return names;
}

static bool run_target(const char *target, const char *bytes, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strcmp(others[i].name, target) == 0)
            return others[i].run(bytes, length);
    g_assert_nonnull(pm_loader_named(target, NULL));
    write_input(bytes, length);
    return fuzz_load("input", target, length);
}

bool fuzz_run(const char *target, const char *bytes, size_t length)
{
    bool accepted = run_target(target, length ? bytes : "", length);
    g_ptr_array_unref(pm_notes_take(false));
    return accepted;
}
