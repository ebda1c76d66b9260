/* mpiP's text report. Call sites are added up by MPI routine, as their numbers differ between ranks and runs.
 */
#include <math.h>
#include <string.h>
#include <time.h>

#include "core/base/notes.h"
#include "core/trial/timing_only.h"
#include "loaders/build/regions.h"
#include "loaders/parse/line_reader.h"

/* Times have three digits, so a rank's sites miss its MPI time by up to about 1%. */
#define ROUNDING_SHARE 0.02

typedef struct {
    uint32_t region;
    double seconds, calls;
} Site;

typedef struct {
    PmBuilderThread *thread;
    GArray *sites;
    bool is_timed;
    double app_time, mpi_time, in_sites;
} Rank;

typedef struct {
    PmTrialBuilder *builder;
    GPtrArray *ranks, *words;
    GHashTable *by_number;
    const struct Section *section; /* NULL in one that is passed over */
    bool past_header, past_columns, has_sites, has_ended;
    double max, mean, sum; /* of a concise report's AppTime */
} Reader;

typedef struct Section {
    const char *title, *columns;
    size_t least_words;
    bool (*read_row)(Reader *reader, char **words);
} Section;

static PmMatch mpip_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, 64);
    return g_str_has_prefix(text + strspn(text, " \t\r\n"), "@ mpiP") ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static void free_rank(void *rank)
{
    g_array_unref(((Rank *)rank)->sites);
    g_free(rank);
}

/* NULL if the word is no rank. */
static Rank *rank_named(Reader *reader, const char *word)
{
    int number;
    if (!pm_word_to_int(word, &number))
        return NULL;
    Rank *rank = g_hash_table_lookup(reader->by_number, GINT_TO_POINTER(number));
    if (!rank) {
        rank = g_new0(Rank, 1);
        rank->thread = pm_builder_add_thread(reader->builder, number, 0);
        rank->sites = g_array_new(false, false, sizeof(Site));
        g_ptr_array_add(reader->ranks, rank);
        g_hash_table_insert(reader->by_number, GINT_TO_POINTER(number), rank);
    }
    return rank;
}

static bool read_task(Reader *reader, char **words)
{
    if (g_str_equal(words[0], "*"))
        return true;
    Rank *rank = rank_named(reader, words[0]);
    if (!rank || rank->is_timed || !pm_word_to_amount(words[1], &rank->app_time) ||
        !pm_word_to_amount(words[2], &rank->mpi_time))
        return false;
    rank->is_timed = true;
    return true;
}

static bool read_site_time(Reader *reader, char **words)
{
    if (g_str_equal(words[2], "*"))
        return true;
    Rank *rank = rank_named(reader, words[2]);
    double calls, mean;
    if (!rank || !pm_word_to_amount(words[3], &calls) || !pm_word_to_amount(words[5], &mean))
        return false;
    g_autofree char *name = g_strconcat("MPI_", words[0], NULL);
    Site site = {pm_regions_child(reader->builder, PM_REGION_ROOT, name), calls * mean / 1000, calls};
    g_array_append_val(rank->sites, site);
    rank->in_sites += site.seconds;
    reader->has_sites = true;
    return true;
}

static bool read_site_bytes(Reader *reader, char **words)
{
    if (g_str_equal(words[2], "*"))
        return true;
    Rank *rank = rank_named(reader, words[2]);
    PmCounter sizes = {.sum_of_squares = NAN};
    if (!rank)
        return false;
    PmThreadExtras *extras = pm_builder_extras(reader->builder, rank->thread);
    if (!extras)
        return true;
    /* Sizes that overflowed in mpiP are negative, which is no reason to refuse the times. */
    if (!pm_word_to_amount(words[3], &sizes.count) || !pm_word_to_amount(words[4], &sizes.max) ||
        !pm_word_to_amount(words[5], &sizes.mean) || !pm_word_to_amount(words[6], &sizes.min)) {
        pm_warn("%s: message sizes of MPI_%s are negative or no numbers, and are left out",
                reader->builder->trial->origin, words[0]);
        return true;
    }
    g_autofree char *name = g_strconcat("Message size for MPI_", words[0], NULL);
    sizes.name = pm_counter_name(name);
    g_array_append_val(extras->counters, sizes);
    return true;
}

static bool read_statistic(Reader *reader, char **words)
{
    double *const wanted[] = {&reader->max, &reader->mean, &reader->sum};
    int which = pm_word_index(words[0], "Max|Mean|Aggregate");
    return which < 0 || pm_word_to_amount(words[1], wanted[which]);
}

static const Section sections[] = {
    {"MPI Time (seconds)", "Task AppTime MPITime", 4, read_task},
    {"Callsite Time statistics (all, milliseconds)", "Name Site Rank Count Max Mean", 9, read_site_time},
    {"Callsite Message Sent statistics (all, sent bytes)", "Name Site Rank Count Max Mean Min", 8,
     read_site_bytes},
    {"Task Time Statistics (seconds)", "AppTime MPITime", 3, read_statistic},
};

static void start_section(Reader *reader, const char *title)
{
    reader->section = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (g_str_has_prefix(title, sections[i].title))
            reader->section = &sections[i];
    reader->past_header = true;
    reader->past_columns = false;
    reader->has_ended = g_str_has_prefix(title, "End of Report");
}

static bool read_header(Reader *reader, char *line, GError **error)
{
    char *value = strchr(line, ':');
    if (!value)
        return true;
    *value++ = '\0';
    if (!g_str_equal(g_strstrip(line), "MPI Task Assignment")) {
        pm_builder_describe(reader->builder, line, g_strstrip(value));
        return true;
    }
    pm_cut_into_words(value, reader->words);
    Rank *rank = reader->words->len ? rank_named(reader, reader->words->pdata[0]) : NULL;
    if (rank && reader->words->len > 1)
        rank->thread->id.host = pm_intern(reader->words->pdata[1]);
    return rank || pm_fail(error, "a task assignment names no rank; was the file edited?");
}

static bool read_line(Reader *reader, char *line, GError **error)
{
    const Section *section = reader->section;
    if (reader->past_header && g_str_has_prefix(line, "@ mpiP"))
        return pm_fail(error, "a second report starts here; give each a file of its own");
    if (g_str_has_prefix(line, "@--- ")) {
        start_section(reader, line + strlen("@--- "));
        return true;
    }
    if (!reader->past_header && *line == '@')
        return read_header(reader, line + 1, error);
    if (!section || g_str_has_prefix(line, "---"))
        return true;
    if (!reader->past_columns) {
        reader->past_columns = true;
        return g_str_has_prefix(pm_squeeze_spaces(g_strdelimit(line, "\t", ' ')), section->columns) ||
               pm_fail(error, "expected the columns '%s'; perfmine reads the reports of mpiP 3",
                       section->columns);
    }
    pm_cut_into_words(line, reader->words);
    return (reader->words->len >= section->least_words &&
            section->read_row(reader, (char **)reader->words->pdata)) ||
           pm_fail(error, "a row of '%s' is damaged or repeated; copy or record the report again",
                   section->title);
}

/* Of "2013 09 21 15:09:50", in seconds; NAN if the header lacks it. */
static double moment_of(const PmTrial *trial, const char *key)
{
    const char *text = pm_metadata_get(trial->metadata, key);
    struct tm parts = {0};
    return text && strptime(text, "%Y %m %d %H:%M:%S", &parts) ? (double)timegm(&parts) : NAN;
}

/* From start to stop, which are cut to whole seconds; INFINITY if the header does not tell. */
static double span_of(const PmTrial *trial)
{
    double span = moment_of(trial, "Stop time") - moment_of(trial, "Start time");
    return span >= 0 ? span : INFINITY;
}

/* mpiP adds up the times of all the threads that call MPI. Returns the factor that makes such a sum last as
 * long as the run, and 1 for a time that the run allows. */
static double fitting_factor(const PmTrial *trial, double span, double app_time)
{
    if (app_time <= span + 1)
        return 1;
    if (app_time <= (span + 1) * (1 + ROUNDING_SHARE))
        return (span + 1) / app_time;
    pm_note("%s: AppTime adds up several threads, so the times are scaled to the %.0f s between the report's "
            "start and stop, which are good to a second",
            trial->origin, MAX(span, 1));
    return MAX(span, 1) / app_time;
}

static bool finish_concise(const Reader *reader, GError **error)
{
    PmTrial *trial = reader->builder->trial;
    const PmRequest *request = reader->builder->request;
    double ranks = reader->ranks->len ? reader->ranks->len : round(reader->sum / reader->mean);
    if (!(reader->mean > 0 && reader->mean <= reader->max && ranks >= 1 && ranks < G_MAXINT))
        return pm_fail(error, "%s: its Task Time Statistics are incomplete; record it again, without -c",
                       trial->origin);
    trial->detail = PM_DETAIL_RUN_TIME;
    double span = span_of(trial);
    trial->run_time = reader->max * fitting_factor(trial, span, reader->max);
    trial->cores = ranks;
    trial->ranks = (size_t)ranks;
    pm_metadata_set_number(trial->metadata, "cores", ranks);
    pm_metadata_set_number(trial->metadata, "ranks", ranks);
    pm_metadata_set_number(trial->metadata, PM_MEAN_RUN_TIME,
                           MIN(reader->mean * fitting_factor(trial, span, reader->mean), trial->run_time));
    pm_metadata_set(trial->metadata, PM_RUN_TIME_SOURCE, "a concise mpiP report (-c in MPIP)");
    if (request->ranks || request->threads)
        return pm_fail_usage(error, "%s: %s has no threads for --ranks or --threads to keep", trial->origin,
                             pm_timing_only_source(trial->metadata));
    return pm_trial_find_metric(trial, request->metric, error) != NULL;
}

static bool finish_ranks(const Reader *reader, GError **error)
{
    const char *path = reader->builder->trial->origin;
    double span = span_of(reader->builder->trial);
    bool lacks_sites = false;
    for (size_t i = 0; i < reader->ranks->len; i++) {
        const Rank *rank = reader->ranks->pdata[i];
        if (!rank->is_timed)
            return pm_fail(error, "%s: rank %d has no row under 'MPI Time'; was the file edited?", path,
                           rank->thread->id.rank);
        double factor = fitting_factor(reader->builder->trial, span, rank->app_time);
        pm_regions_add(rank->thread, PM_REGION_TIME, PM_REGION_ROOT, factor * rank->app_time, 1);
        for (size_t s = 0; s < rank->sites->len; s++) {
            Site site = g_array_index(rank->sites, Site, s);
            pm_regions_add(rank->thread, PM_REGION_TIME, site.region, factor * site.seconds, site.calls);
        }
        if (!reader->has_sites) {
            pm_regions_add(rank->thread, PM_REGION_TIME,
                           pm_regions_child(reader->builder, PM_REGION_ROOT, "MPI"), factor * rank->mpi_time,
                           0);
        } else if (rank->mpi_time - rank->in_sites > ROUNDING_SHARE * rank->mpi_time) {
            pm_regions_add(rank->thread, PM_REGION_TIME,
                           pm_regions_child(reader->builder, PM_REGION_ROOT, "MPI"),
                           factor * (rank->mpi_time - rank->in_sites), 0);
            lacks_sites = true;
        }
    }
    if (lacks_sites)
        pm_note("%s: leaves out some call sites, as with -t in MPIP; their time is the event MPI", path);
    if (!reader->has_sites) {
        reader->builder->trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
        pm_note("%s: lists no call sites, so all MPI time is the one event MPI", path);
    }
    return pm_builder_finish(reader->builder, pm_regions_subtract_children, error);
}

static bool mpip_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    if (mpip_probe(source->stream) == PM_MATCH_NO)
        return pm_fail(error, "%s: does not start with '@ mpiP', as an mpiP report does", source->path);
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(free_rank);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
    Reader reader = {.builder = builder, .ranks = ranks, .words = words, .by_number = by_number};
    g_auto(PmLineReader) lines = pm_line_reader(source);
    /* What is wrong with a last line that has no end is that the file is cut off. */
    while (pm_line_reader_next(&lines))
        if (!read_line(&reader, lines.line->str, lines.is_whole ? error : NULL) && lines.is_whole)
            return pm_line_reader_blame(&lines, error);
    if (!reader.has_ended)
        return pm_fail(error, "%s:%zu: ends before 'End of Report'; did the job hit its time limit?",
                       source->path, lines.number);
    bool is_concise = reader.max > 0 && !reader.has_sites;
    return is_concise ? finish_concise(&reader, error) : finish_ranks(&reader, error);
}

const PmLoader pm_loader_mpip = {
    .name = "mpip",
    .summary = "mpiP's text report: MPI time by routine and rank",
    .probe = mpip_probe,
    .suffix = ".mpiP",
    .load = mpip_load,
};
