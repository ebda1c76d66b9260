#include "loaders/export/export.h"
#include "core/trial/timing_only.h"

#include <string.h>
#include <unistd.h>

#include "cmd/cli/invocation.h"
#include "cmd/cli/terminal.h"
#include "cmd/output/atomic_output.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"

typedef enum {
    CSV,
    TSV,
    TAU_TEXT,
    TAU_PPK,
    FORMAT_COUNT,
} Format;

#define FORMAT_NAMES "csv|tsv|tau-text|tau-ppk"

static const char *const synonyms[FORMAT_COUNT] = {
    [CSV] = "csv|csv-long|long", [TSV] = "tsv", [TAU_TEXT] = "tau-text|tau|text", [TAU_PPK] = "tau-ppk|ppk"};

typedef struct {
    const PmInvocation *invocation;
    Format format;
    const char *path; /* NULL for standard output */
    PmAtomicOutput *outputs;
    const char *folder; /* the staged one, if the output is a folder */
    PmCsvOutput output; /* otherwise; .ppk uses only its file */
    GPtrArray
        *held; /* the first trial, until it is known whether others follow; or all that are no profiles */
    GHashTable *taken; /* the names of the trials written */
} Job;

static Format format_named(const char *name)
{
    Format format = 0;
    while (format < FORMAT_COUNT && pm_word_index(name, synonyms[format]) < 0)
        format++;
    return format;
}

static bool names_folder(const char *path)
{
    return path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
}

static bool choose_format(Job *job, GError **error)
{
    const PmArguments *arguments = job->invocation->arguments;
    const char *option = pm_option_given(arguments, "to") ? "to" : "format";
    const char *name = pm_option_text(arguments, option), *other = pm_option_text(arguments, "format");
    const char *extension = job->path && !names_folder(job->path) ? pm_extension_of(job->path) : "";
    Format implied = pm_word_index(extension, "csv|tsv|ppk") >= 0 ? format_named(extension) : FORMAT_COUNT;
    if (pm_word_index(extension, "json|xml|xlsx|xls|ods|gz|zip|tar|tgz|html|db|sqlite") >= 0)
        return pm_fail_usage(error, "export cannot write .%s; use .csv, .tsv, .ppk or DIR/", extension);
    if (!name) {
        job->format = implied < FORMAT_COUNT ? implied : names_folder(job->path) ? TAU_TEXT : CSV;
        return true;
    }
    int unused;
    if ((job->format = format_named(name)) == FORMAT_COUNT)
        return pm_option_choice(arguments, option, FORMAT_NAMES, &unused, error);
    if (other && format_named(other) != job->format)
        return pm_fail_usage(error, "--to is another name for --format; give one of them");
    return implied == FORMAT_COUNT || implied == job->format || MAX(implied, job->format) <= TSV ||
           pm_fail_usage(error, "--%s %s does not fit the name %s; change one of them", option, name,
                         job->path);
}

static bool check_destination(const Job *job, GError **error)
{
    if (job->path && !*job->path)
        return pm_fail_usage(error, "-o needs a name; give a file, or a directory with a closing /");
    if (job->format <= TSV && names_folder(job->path))
        return pm_fail_usage(error, "%s: is a folder, but CSV holds all trials in one file; name a file",
                             job->path);
    if (job->format > TSV && pm_option_given(job->invocation->arguments, "decimal-comma"))
        return pm_fail_usage(error, "TAU's formats have no decimal comma; leave out --decimal-comma");
    if (job->format == TAU_TEXT && !job->path)
        return pm_fail_usage(error, "TAU text is a folder of files; add -o DIR/");
    if (job->format == TAU_PPK && !job->path && isatty(STDOUT_FILENO))
        return pm_fail_usage(error, ".ppk is not text; add -o FILE.ppk");
    return true;
}

/* Waits for the first trial, since only then are the files known that it must not replace. */
static bool open_file(Job *job, GError **error)
{
    if (job->output.file)
        return true;
    job->output.file = job->path ? pm_atomic_output_open(job->outputs, job->path, error) : stdout;
    bool decimal_comma = pm_option_given(job->invocation->arguments, "decimal-comma");
    job->output.dialect = (PmDialect){decimal_comma ? ';' : ',', decimal_comma,
                                      job->output.file && isatty(fileno(job->output.file))};
    if (job->format == TSV)
        job->output.dialect.separator = '\t';
    if (job->output.dialect.to_terminal)
        pm_terminal_stop_progress();
    return job->output.file != NULL;
}

/* A trial's name as a path that stays inside the folder, and in which a loader finds the trial again. */
static char *safe_path(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(*name ? name : "_", "/", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *given = *part;
        bool misleads = !*given || *given == '.' || pm_loader_for_entry(given);
        *part = g_strdup_printf("%s%.200s", misleads ? "_" : "", given);
    }
    return g_strjoinv("/", parts);
}

static char *location_for(const Job *job, const PmTrial *trial)
{
    const char *suffix = job->format == TAU_PPK ? ".ppk" : "";
    g_autofree char *stem = safe_path(trial->name);
    bool renamed = strcmp(stem, trial->name) != 0;
    if (g_str_has_suffix(stem, suffix))
        stem[strlen(stem) - strlen(suffix)] = '\0';
    char *name = g_strconcat(stem, suffix, NULL);
    for (unsigned copy = 2; !g_hash_table_add(job->taken, name); copy++, renamed = true)
        name = g_strdup_printf("%s-%u%s", stem, copy, suffix);
    if (renamed)
        pm_note("the trial '%s' is written as %s", trial->name, name);
    return g_build_filename(job->folder, name, NULL);
}

static const char *destination(const Job *job)
{
    return job->path ? job->path : "standard output";
}

static bool write_in_folder(const Job *job, const PmTrial *trial, bool alone, GError **error)
{
    const char *metric = job->invocation->selection->metric;
    g_autofree char *path =
        alone && job->format == TAU_TEXT ? g_strdup(job->folder) : location_for(job, trial);
    g_autofree char *folder = job->format == TAU_TEXT ? g_strdup(path) : g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return pm_export_refuse_write(destination(job), error);
    if (job->format == TAU_TEXT)
        return pm_export_tau_text(path, job->path, trial, metric, error);
    FILE *file = fopen(path, "wxe");
    if (!file)
        return pm_export_refuse_write(destination(job), error);
    bool ok = pm_export_tau_ppk(file, job->path, trial, metric, error);
    return fclose(file) == 0 || !ok ? ok : pm_export_refuse_write(destination(job), error);
}

static bool write_trial(Job *job, const PmTrial *trial, bool alone, GError **error)
{
    const char *metric = job->invocation->selection->metric;
    pm_progress_stage("writing trial %u", g_hash_table_size(job->taken) + 1);
    if (job->folder)
        return write_in_folder(job, trial, alone, error);
    if (job->format == TAU_PPK && !alone)
        return pm_fail_usage(error, "a .ppk holds one trial, and the input has several; write a file for "
                                    "each with --format ppk -o DIR/, or keep one with --where");
    if (!open_file(job, error))
        return false;
    if (job->format == TAU_PPK)
        return pm_export_tau_ppk(job->output.file, destination(job), trial, metric, error);
    if (!g_hash_table_add(job->taken, g_strdup(trial->name)))
        return pm_fail(error, "two trials are named '%s', and CSV would merge them; export them one by one",
                       trial->name);
    return pm_export_csv_long(&job->output, trial, metric, error) &&
           (!ferror(job->output.file) || pm_export_refuse_write(destination(job), error));
}

/* Each has a table of its own. */
typedef enum {
    PROFILE,
    SUMMARY,
    TIMING_ROW,
} Kind;

static const char *const kind_names[] = {"profiles", "statistics over ranks", "timing tables"};

static Kind kind_of(const PmTrial *trial)
{
    return trial->detail == PM_DETAIL_THREADS                                              ? PROFILE
           : trial->detail == PM_DETAIL_RUN_TIME && pm_timing_only_is_row(trial->metadata) ? TIMING_ROW
                                                                                           : SUMMARY;
}

static bool check_trial(const Job *job, const PmTrial *trial, GError **error)
{
    const PmTrial *first = job->held->len ? job->held->pdata[0] : NULL;
    bool is_timing = trial->detail == PM_DETAIL_RUN_TIME;
    if (kind_of(trial) != PROFILE && job->format > TSV)
        return pm_fail(error, "%s: has only %s, and TAU's formats need threads and events; export to CSV",
                       trial->origin, is_timing ? "a run time" : "statistics over ranks");
    Kind earlier = first ? kind_of(first) : g_hash_table_size(job->taken) ? PROFILE : kind_of(trial);
    if (earlier != kind_of(trial))
        return pm_fail(error, "%s: %s and %s do not fit in one CSV; export them apart", trial->origin,
                       kind_names[MIN(earlier, kind_of(trial))], kind_names[MAX(earlier, kind_of(trial))]);
    if (!is_timing && pm_option_given(job->invocation->arguments, "by"))
        return pm_fail_usage(error, "%s: is a profile, and --by names a timing table's count; leave it out",
                             trial->origin);
    return is_timing || trial->threads->len ||
           pm_fail(error, "%s: --ranks and --threads keep none of its threads; leave it out with --where",
                   trial->origin);
}

static bool take_trial(PmTrial **trial, void *data, GError **error)
{
    Job *job = data;
    if (!check_trial(job, *trial, error))
        return false;
    for (size_t e = 0; e < pm_events_count((*trial)->events); e++)
        if (pm_events_at((*trial)->events, e)->inclusive_unknown)
            return pm_fail_unknown_inclusive((*trial)->origin, pm_events_at((*trial)->events, e)->name,
                                             error);
    if (kind_of(*trial) != PROFILE || (!job->held->len && !g_hash_table_size(job->taken))) {
        g_ptr_array_add(job->held, g_steal_pointer(trial));
        return true;
    }
    bool ok = !job->held->len || write_trial(job, job->held->pdata[0], false, error);
    g_ptr_array_set_size(job->held, 0);
    return ok && write_trial(job, *trial, false, error);
}

static bool write_held(Job *job, GError **error)
{
    const PmTrial *first = job->held->len ? job->held->pdata[0] : NULL;
    if (!first || kind_of(first) == PROFILE)
        return !first || write_trial(job, first, true, error);
    if (!open_file(job, error))
        return false;
    for (size_t i = 0; i < job->held->len; i++)
        if (((PmTrial *)job->held->pdata[i])->detail == PM_DETAIL_STATISTICS)
            return pm_export_csv_statistics(&job->output, job->held, job->invocation->selection->metric,
                                            error);
    pm_export_csv_timings(&job->output, job->held);
    return true;
}

static bool export_run(PmInvocation *invocation, GError **error)
{
    if (pm_process_count() > 1)
        return pm_fail_usage(error, "export runs in one process; use perfmine, without mpirun");
    const char *path = pm_option_text(invocation->arguments, "output");
    g_autoptr(PmAtomicOutput) outputs = pm_atomic_output_new(invocation->read_files);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Job job = {.invocation = invocation,
               .path = g_strcmp0(path, "-") ? path : NULL,
               .outputs = outputs,
               .held = held,
               .taken = taken};
    if (!choose_format(&job, error) || !check_destination(&job, error))
        return false;
    if ((job.format == TAU_TEXT || names_folder(job.path)) &&
        !(job.folder = pm_atomic_output_open_folder(outputs, job.path, error)))
        return false;

    PmRequest request = pm_invocation_request(invocation, 0, 0);
    pm_request_everything(&request);
    request.all_metrics = !request.metric;
    request.statistics_suffice = true;
    return pm_invocation_visit(invocation, &request, take_trial, &job, error) && write_held(&job, error) &&
           (!job.path || job.folder || pm_atomic_output_close(outputs, error)) &&
           pm_atomic_output_commit(outputs, error);
}

const PmCommand pm_command_export = {
    .name = "export",
    .summary = "write trials as long CSV, TAU text or ParaProf's .ppk",
    .description =
        "Writes every metric and event of each thread, so that it reads back to the same trial. CSV is "
        "exact and holds any number of trials; TAU text and .ppk also hold metadata and counters, and "
        "open in ParaProf. What a format cannot hold is reported.",
    .examples = "  perfmine export data/scaling -o scaling.csv\n"
                "  perfmine export data/counters -o counters.ppk\n"
                "  perfmine export data/packed -o unpacked/\n",
    .options =
        (const PmOption[]){
            {"output", 'o', "FILE|DIR/",
             .help = "a .csv, .tsv or .ppk file, or a new or empty folder (default: standard output)"},
            {"format", .value = "FORMAT", .choices = FORMAT_NAMES,
             .help = "csv, tsv, tau-text or tau-ppk (default: by the name; tau-text for a folder)"},
            {"to", .value = "FORMAT", .choices = FORMAT_NAMES, .help = "the same as --format"},
            {"decimal-comma", .help = "; between cells and , in numbers"},
            {"metric", 'm', "NAME",
             .help = "write only this metric, or take this time column of a timing table"},
            PM_RENAME_OPTION,
            {"ranks", .value = "LIST", .help = "keep these ranks, such as 0-15,32"},
            {"threads", .value = "LIST", .help = "keep these threads of each rank"},
            {"by", .value = "COLUMN", .help = "a timing table's count, where its header leaves that open"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_input_options, &pm_general_options, NULL},
    .run = export_run,
};
