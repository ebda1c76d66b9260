#include "loaders/formats/output/files.h"

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/parallel.h"
#include "loaders/formats/output/extraction.h"
#include "loaders/io/naming.h"
#include "loaders/io/open.h"

enum {
    NAMED_PARTS = 3 /* of the path of a file that stands alone */
};

static void free_file(void *data)
{
    PmOutputFile *file = data;
    pm_output_name_clear(&file->name);
    g_clear_pointer(&file->runs, g_ptr_array_unref);
    g_free(file);
}

/* Where the part of the paths begins that may tell of their runs: after the folders that they share. */
static size_t shared_length(const GPtrArray *paths)
{
    const char *first = paths->pdata[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < paths->len; i++)
        while (strncmp(first, paths->pdata[i], length) != 0)
            length--;
    for (int parts = paths->len > 1 ? 1 : NAMED_PARTS; length && (first[length - 1] != '/' || --parts);)
        length--;
    return length;
}

/* One file may have the counts of a loop, and another one time after the other. */
static void deal_out(const GPtrArray *runs, const PmOutputRun *all)
{
    for (size_t r = 0; r < runs->len; r++) {
        PmOutputRun *share = pm_output_run_new(0);
        pm_output_run_absorb(share, (PmOutputRun *)all);
        share->failure = r + 1 == runs->len ? all->failure : NULL;
        for (unsigned i = share->measures->len; i-- > 0;) {
            PmOutputMeasure *measure = share->measures->pdata[i];
            if (measure->cells->len != runs->len) {
                g_ptr_array_remove_index(share->measures, i);
                continue;
            }
            measure->greatest = measure->cells->pdata[r];
            measure->least_value = measure->greatest_value = pm_output_value(measure->greatest);
            measure->statements = 1;
            g_ptr_array_unref(measure->cells);
            g_ptr_array_add(measure->cells = g_ptr_array_new(), (void *)measure->greatest);
        }
        pm_output_run_absorb(runs->pdata[r], share);
        pm_output_run_free(share);
    }
}

static bool contradict(const PmOutputRun *one, const PmOutputRun *other)
{
    for (size_t i = 0; i < one->measures->len; i++) {
        const PmOutputMeasure *own = one->measures->pdata[i], *twin = pm_output_run_find(other, own->key);
        if (twin && twin->greatest != own->greatest)
            return true;
    }
    return false;
}

static size_t weight_of(const PmOutputFile *file)
{
    const PmOutputRun *first = file->runs->len ? file->runs->pdata[0] : NULL;
    bool has_own_time = first && first->measures->len &&
                        ((PmOutputMeasure *)first->measures->pdata[0])->origin != PM_BY_TIMER;
    return 2 * (size_t)file->runs->len + has_own_time;
}

/* Returns the file that goes on to stand for both. */
static PmOutputFile *join(PmOutputFile *one, PmOutputFile *other)
{
    PmOutputFile *main = weight_of(other) > weight_of(one) ? other : one, *side = main == one ? other : one;
    size_t count = side->runs->len;
    if (count &&
        (contradict(main->runs->pdata[0], side->runs->pdata[0]) || (count > 1 && count != main->runs->len)))
        return main;
    if (count == 1 && main->runs->len > 1)
        deal_out(main->runs, side->runs->pdata[0]);
    for (size_t r = 0; count == main->runs->len && r < count; r++)
        pm_output_run_absorb(main->runs->pdata[r], side->runs->pdata[r]);
    g_ptr_array_set_size(side->runs, 0);
    side->is_joined = true;
    return main;
}

/* A pattern is tried on the path too, and must match somewhere. */
static bool extract_from_paths(const GPtrArray *files, const PmRequest *request, GError **error)
{
    g_autoptr(GArray) extractions = pm_extractions_new(request->extractions, error);
    for (size_t e = 0; extractions && e < extractions->len; e++) {
        const PmExtraction *extraction = &g_array_index(extractions, PmExtraction, e);
        bool is_found = false;
        for (size_t f = 0; f < files->len; f++) {
            const PmOutputFile *file = files->pdata[f];
            g_autofree char *value = pm_extraction_find(extraction, file->path);
            if (extraction->kind == PM_STATES_COUNT)
                g_array_set_size(file->name.counts, 0);
            for (size_t r = 0; r < file->runs->len; r++) {
                const PmOutputRun *run = file->runs->pdata[r];
                PmMetadata *pairs = extraction->kind == PM_STATES_COUNT ? run->counts : run->settings;
                if (value && extraction->kind <= PM_STATES_SETTING &&
                    !pm_metadata_get(pairs, extraction->key))
                    pm_metadata_set(pairs, extraction->key, value);
                is_found |=
                    pm_metadata_get(pairs, extraction->key) || pm_output_run_find(run, extraction->key);
            }
        }
        if (!is_found)
            return pm_fail(error,
                           "--extract: the pattern for '%s' matches no line and no path; try it with grep -P",
                           extraction->key);
    }
    return extractions != NULL;
}

static bool scan_files(const GPtrArray *files, const PmSource *source, const PmRequest *request,
                       GError **error)
{
    g_autofree GError **faults = g_new0(GError *, files->len);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (files->len > 1)
    for (size_t i = 0; i < files->len; i++) {
        PmOutputFile *file = files->pdata[i];
        g_autoptr(PmStream) opened = source->stream ? NULL : pm_stream_open(file->path, &faults[i]);
        if (opened || source->stream)
            file->runs = pm_output_scan(file->path, opened ? opened : source->stream, request, &faults[i]);
        if (!file->runs)
            file->runs = g_ptr_array_new();
    }
    for (size_t i = 0; i < files->len; i++) {
        if (faults[i] && request->skip_damaged && files->len > 1 && faults[i]->code == PM_ERROR_INPUT)
            pm_warn("skipped a trial: %s", faults[i]->message);
        else if (faults[i] && !*error)
            *error = g_steal_pointer(&faults[i]);
        g_clear_error(&faults[i]);
    }
    return !*error;
}

GPtrArray *pm_output_files_read(const PmSource *source, const PmRequest *request, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new(), files = g_ptr_array_new_with_free_func(free_file);
    for (size_t i = 0; i < (source->rank_files ? source->rank_files->len : 1); i++)
        g_ptr_array_add(paths, source->rank_files ? g_array_index(source->rank_files, PmRankFile, i).path
                                                  : (char *)source->path);
    g_autofree char **names = pm_distinct_names(paths), **folders = pm_distinct_folders(paths);
    for (size_t i = 0, shared = shared_length(paths); i < paths->len; i++) {
        const char *path = paths->pdata[i];
        PmOutputFile *file = g_new(PmOutputFile, 1);
        *file = (PmOutputFile){pm_intern(path),
                               pm_intern(names[i]),
                               pm_intern(folders[i]),
                               pm_output_name(path + shared),
                               NULL,
                               false};
        g_ptr_array_add(files, file);
        g_free(names[i]);
        g_free(folders[i]);
    }
    if (!scan_files(files, source, request, error))
        return NULL;
    g_autoptr(GHashTable) by_identity = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < files->len; i++) {
        PmOutputFile *file = files->pdata[i],
                     *earlier = g_hash_table_lookup(by_identity, file->name.identity);
        g_hash_table_insert(by_identity, (void *)file->name.identity, earlier ? join(earlier, file) : file);
    }
    return extract_from_paths(files, request, error) ? g_steal_pointer(&files) : NULL;
}
