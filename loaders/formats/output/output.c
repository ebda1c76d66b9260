#include "loaders/formats/output/output.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"
#include "loaders/formats/output/counts.h"
#include "loaders/formats/output/measures.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/tables/tables.h"

enum {
    MOST_OFFERS = 6,
    EXACT_DIGITS = 5 /* two runs do not agree in so many by chance */
};

typedef struct {
    const char *path;
    const PmRequest *request;
    GPtrArray *files;
    PmOutputLead lead;
    GArray *finished;  /* of PmFinishedRun */
    GPtrArray *failed; /* of PmTrial */
    const char *unnamed_count;
} Outputs;

/* Other outputs are told from tables and source code by the search, which knows their names too. */
static PmMatch output_probe(PmStream *stream)
{
    return pm_output_signs(stream, true).timer ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
}

static const char *name_of_run(const PmOutputFile *file, size_t line)
{
    return file->runs->len > 1 ? pm_phrase("%s:%zu", file->trial_name, line) : file->trial_name;
}

/* Such a trial is listed by `info`, and named and left out by the other commands. */
static void add_failed(const Outputs *outputs, const PmOutputFile *file, const PmOutputRun *run)
{
    PmTrial *trial = pm_trial_new(file->path, outputs->request);
    trial->detail = PM_DETAIL_RUN_TIME;
    trial->name = g_strdup(name_of_run(file, run ? run->line : 1));
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    pm_metadata_overlay(trial->metadata, file->name.counts);
    if (run)
        pm_metadata_overlay(trial->metadata, run->counts);
    double ranks = 1, threads = 1;
    pm_metadata_product(trial->metadata, "ranks", &ranks);
    pm_metadata_product(trial->metadata, "threads", &threads);
    if (!pm_metadata_product(trial->metadata, "cores", &trial->cores))
        trial->cores = ranks * threads;
    pm_metadata_set(trial->metadata, "file", file->path);
    pm_metadata_set(trial->metadata, PM_RUN_TIME_SOURCE, "a program's output");
    pm_metadata_set(trial->metadata, "status",
                    pm_phrase("failed: %s", run && run->failure ? run->failure : "ends without its time"));
    g_ptr_array_add(outputs->failed, trial);
}

/* The same output may have gone to the screen and to a log. */
static bool is_copy(GHashTable *told, const PmFinishedRun *run)
{
    const char *cell = run->lead->greatest + strspn(run->lead->greatest, "0.:m");
    size_t digits = 0;
    for (const char *at = cell; *at; at++)
        digits += g_ascii_isdigit(*at) != 0;
    bool is_round =
        fmod(run->lead->greatest_value, 0.01) < 1e-9 || fmod(run->lead->greatest_value, 0.01) > 0.01 - 1e-9;
    const PmOutputFile *earlier = g_hash_table_lookup(told, run->lead->greatest);
    if (!earlier)
        g_hash_table_insert(told, (void *)run->lead->greatest, (void *)run->file);
    return earlier && digits >= EXACT_DIGITS && !is_round && earlier->folder == run->file->folder &&
           earlier->name.words != run->file->name.words;
}

static void find_finished(const Outputs *outputs, GHashTable *words_of_finished)
{
    for (size_t f = 0; f < outputs->files->len; f++) {
        const PmOutputFile *file = outputs->files->pdata[f];
        for (size_t r = 0; r < file->runs->len; r++) {
            PmOutputRun *run = file->runs->pdata[r];
            PmFinishedRun finished = {file, run, pm_output_lead_of(&outputs->lead, run)};
            if (!finished.lead || run->failure)
                continue;
            g_array_append_val(outputs->finished, finished);
            g_hash_table_add(words_of_finished, (void *)file->name.words);
        }
    }
}

/* A file without the measure is of a run that was killed if it says so, or is named like those that finished.
 */
static void find_failed(const Outputs *outputs, GHashTable *words_of_finished, GPtrArray *unread)
{
    for (size_t f = 0; f < outputs->files->len; f++) {
        const PmOutputFile *file = outputs->files->pdata[f];
        bool is_like_run = g_hash_table_contains(words_of_finished, file->name.words) && !file->is_joined &&
                           file->name.counts->len + file->name.numbers->len;
        size_t told = 0;
        for (size_t r = 0; r < file->runs->len; r++)
            told += pm_output_lead_of(&outputs->lead, file->runs->pdata[r]) != NULL;
        size_t had = outputs->failed->len;
        for (size_t r = 0; r < file->runs->len; r++) {
            const PmOutputRun *run = file->runs->pdata[r];
            if (run->failure || (told > 1 && run->counts->len && !pm_output_lead_of(&outputs->lead, run)))
                add_failed(outputs, file, run);
        }
        if (!told && outputs->failed->len == had && is_like_run)
            add_failed(outputs, file, file->runs->len ? file->runs->pdata[0] : NULL);
        else if (!told && outputs->failed->len == had && !file->is_joined)
            g_ptr_array_add(unread, (void *)file->path);
    }
}

static bool has_count(const Outputs *outputs, const PmFinishedRun *run)
{
    const char *key = outputs->unnamed_count;
    return key ? pm_metadata_get(run->run->settings, key) || pm_metadata_get(run->run->counts, key)
               : run->run->counts->len > 0;
}

/* Among runs with a count, one without is of something else, such as the build. */
static void drop_strays(const Outputs *outputs)
{
    GArray *finished = outputs->finished;
    size_t counted = 0, kept = 0;
    for (size_t r = 0; r < finished->len; r++)
        counted += has_count(outputs, &g_array_index(finished, PmFinishedRun, r));
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) strays = g_ptr_array_new(), copies = g_ptr_array_new();
    for (size_t r = 0; r < finished->len; r++) {
        const PmFinishedRun *run = &g_array_index(finished, PmFinishedRun, r);
        if (counted && !outputs->request->count_column && !has_count(outputs, run))
            g_ptr_array_add(strays, (void *)name_of_run(run->file, run->run->line));
        else if (is_copy(told, run))
            g_ptr_array_add(copies, (void *)run->file->path);
        else
            g_array_index(finished, PmFinishedRun, kept++) = *run;
    }
    g_array_set_size(finished, (unsigned)kept);
    if (strays->len)
        pm_warn("left out for stating a time but no count: %s", pm_listed(strays));
    if (copies->len)
        pm_note("counted once, as another file tells of the same run: %s", pm_listed(copies));
}

static void put_pairs(PmGrid *grid, const PmMetadata *pairs, const char *count)
{
    for (size_t i = 0; i < pairs->len; i++) {
        PmGridColumn *column =
            pm_grid_put(grid, pm_metadata_at(pairs, i).key, pm_metadata_at(pairs, i).value);
        column->hint = count && strcmp(column->name, count) == 0 ? PM_HINT_COUNT : column->hint;
    }
}

static bool add_row(const Outputs *outputs, PmGrid *grid, const PmFinishedRun *finished, size_t repeat,
                    GError **error)
{
    const PmOutputLead *lead = &outputs->lead;
    const PmOutputRun *run = finished->run;
    if (!pm_grid_add_row(grid, run->line, NULL, error))
        return false;
    put_pairs(grid, run->counts, outputs->unnamed_count);
    for (size_t i = 0; i < run->measures->len; i++) {
        const PmOutputMeasure *measure = run->measures->pdata[i];
        bool is_lead = measure == finished->lead, is_measure = is_lead && lead->is_whole_time;
        if (!is_lead && (measure->cells->len != finished->lead->cells->len ||
                         !g_hash_table_contains(lead->columns, measure->key)))
            continue;
        PmGridColumn *column =
            pm_grid_put(grid, is_measure ? lead->key : measure->key, measure->cells->pdata[repeat]);
        column->hint = is_measure ? PM_HINT_MEASURE : column->hint;
        column->seconds_a_unit = measure->origin == PM_BY_TIMER;
    }
    put_pairs(grid, run->settings, outputs->unnamed_count);
    const char *words = finished->file->name.words;
    bool stands_in = lead->is_whole_time && finished->lead->key != lead->key;
    if (!pm_metadata_get(run->settings, "case") && (stands_in || outputs->files->len > 1))
        pm_grid_put(grid, "case",
                    !stands_in                          ? words
                    : *words && outputs->files->len > 1 ? pm_phrase("%s (%s)", words, finished->lead->key)
                                                        : finished->lead->key);
    pm_grid_put(grid, "file", finished->file->path);
    pm_grid_put(grid, "folder", finished->file->folder);
    return true;
}

static bool find_grids(const PmSource *source, G_GNUC_UNUSED const PmRequest *request, GPtrArray *grids,
                       GError **error)
{
    const Outputs *outputs = source->parsed;
    PmGrid *grid = pm_grid_new(source->path, NULL, 1);
    grid->of_records = grid->is_in_shape = true;
    g_ptr_array_add(grids, grid);
    for (size_t r = 0; r < outputs->finished->len; r++) {
        const PmFinishedRun *run = &g_array_index(outputs->finished, PmFinishedRun, r);
        for (size_t repeat = 0; repeat < run->lead->cells->len; repeat++)
            if (!add_row(outputs, grid, run, repeat, error))
                return false;
    }
    return true;
}

/* The table has named its runs by their lines, as "12" or "12.2". */
static void name_trials(const Outputs *outputs, const GPtrArray *trials)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL), uses = g_hash_table_new(NULL, NULL);
    for (size_t f = 0; f < outputs->files->len; f++)
        g_hash_table_insert(by_path, (void *)((PmOutputFile *)outputs->files->pdata[f])->path,
                            outputs->files->pdata[f]);
    for (size_t i = 0; i < trials->len; i++) {
        PmTrial *trial = trials->pdata[i];
        const PmOutputFile *file = g_hash_table_lookup(by_path, pm_metadata_get(trial->metadata, "file"));
        file = file ? file : outputs->files->pdata[0];
        const char *name = name_of_run(file, trial->name ? g_ascii_strtoull(trial->name, NULL, 10) : 1);
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, name));
        g_hash_table_insert(uses, (void *)name, GSIZE_TO_POINTER(earlier + 1));
        g_free(trial->name);
        trial->name = earlier ? g_strdup_printf("%s.%zu", name, earlier + 1) : g_strdup(name);
    }
}

/* Any number with decimals that differs between the first run and the last may be the time. */
static void offer_values(const GPtrArray *files)
{
    const PmOutputRun *first = NULL, *last = NULL;
    for (size_t f = 0; f < files->len; f++) {
        const GPtrArray *runs = ((PmOutputFile *)files->pdata[f])->runs;
        for (size_t r = 0; r < runs->len; r++) {
            last = ((PmOutputRun *)runs->pdata[r])->settings->len ? runs->pdata[r] : last;
            first = first ? first : last;
        }
    }
    for (size_t i = 0, offers = 0; first && i < first->settings->len && offers < MOST_OFFERS; i++) {
        PmPair pair = pm_metadata_at(first->settings, i);
        if (!strpbrk(pair.value, ".,") || !pm_cell_is_numeric(pair.value) ||
            (first != last && pm_metadata_get(last->settings, pair.key) == pair.value))
            continue;
        g_autofree char *label = g_regex_escape_string(pair.key, -1);
        g_auto(GStrv) words = g_strsplit(label, " ", -1);
        g_autofree char *pattern = g_strjoinv("\\W+", words);
        pm_offer(pm_phrase("if the time is that of '%s = %s'", pair.key, pair.value),
                 pm_phrase("--extract %s", pm_quoted(pm_phrase("time=%s\\D+(\\d[\\d.,eE+-]*\\d)", pattern))));
        offers++;
    }
}

static bool check_lead(const Outputs *outputs, GError **error)
{
    const PmOutputLead *lead = &outputs->lead;
    if (!outputs->finished->len && !outputs->failed->len) {
        offer_values(outputs->files);
        return pm_fail(
            error,
            "%s: no line states a run time; say where it stands with --extract 'time=REGEX', or give "
            "perf stat the event duration_time",
            outputs->path);
    }
    if (!lead->is_ambiguous || outputs->request->lists_failed)
        return true;
    pm_offer("if they are repeats", pm_phrase("--metric %s", pm_quoted(lead->key)));
    return pm_fail(
        error,
        "%s: a run states '%s' several times, with values too far apart for repeats; print the count "
        "before each, or pick one line with --extract 'time=REGEX'",
        outputs->path, lead->key);
}

static bool load_runs(Outputs *outputs, GPtrArray *trials, GError **error)
{
    g_autoptr(GHashTable) words_of_finished = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    find_finished(outputs, words_of_finished);
    find_failed(outputs, words_of_finished, unread);
    if (!check_lead(outputs, error))
        return false;
    if (unread->len)
        pm_note("not read, for stating no %s: %s",
                outputs->lead.key ? pm_phrase("'%s'", outputs->lead.key) : "time", pm_listed(unread));
    if (outputs->finished->len) {
        if (!pm_output_settle_counts(outputs->finished, outputs->path, outputs->request,
                                     &outputs->unnamed_count, error))
            return false;
        drop_strays(outputs);
        if (!pm_tables_load(find_grids, &(PmSource){.path = outputs->path, .parsed = outputs},
                            outputs->request, trials, error))
            return false;
    }
    if (outputs->request->lists_tables)
        return true;
    name_trials(outputs, trials);
    for (size_t i = 0; i < outputs->failed->len; i++)
        g_ptr_array_add(trials, outputs->failed->pdata[i]);
    g_ptr_array_set_free_func(outputs->failed, NULL);
    return true;
}

static bool output_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(GPtrArray) files = pm_output_files_read(source, request, error);
    if (!files)
        return false;
    g_auto(PmOutputLead) lead = pm_output_choose_lead(files, request);
    g_autoptr(GArray) finished = g_array_new(false, false, sizeof(PmFinishedRun));
    g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    return load_runs(&(Outputs){source->path, request, files, lead, finished, failed, NULL}, trials, error);
}

const PmLoader pm_loader_output = {
    .name = "program-output",
    .summary = "lines such as 'Total time: 8 s' from any program; also time and perf stat",
    .probe = output_probe,
    .tabular = true,
    .names_trials = true,
    .remedy = "profile the runs",
    .load = output_load,
};
