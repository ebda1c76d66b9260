/* GPTL's timing files, and those of CESM and E3SM: for each thread, a table of timers indented by depth. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/missing_ranks.h"
#include "loaders/build/builder_files.h"
#include "loaders/formats/gptl/timers.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"
#include "loaders/parse/line_reader.h"

#define WORLD "GLOBAL STATISTICS ("
#define STATS "Stats for thread "
#define SMALLEST_ROUNDED_COUNT 1e6

typedef struct {
    size_t indent;
    PmGptlTimer *timer;
    bool is_repeat; /* full_tree lists a subtree again under each caller */
} Level;

typedef struct {
    size_t count, called, wall;
} Columns;

typedef struct {
    PmTrialBuilder *builder;
    PmLineReader *lines;
    bool has_line, follows_blank;
    GPtrArray *words;
    int rank;
    bool nested;
    GHashTable *threads; /* the PmGptlTimers of this process, by number */
    double listed_calls; /* in the latest table */
} Reader;

static bool is_summary(const char *text)
{
    const char *columns = strstr(text, " ncalls ");
    g_autofree char *line = columns ? g_strndup(columns, strcspn(columns, "\n")) : NULL;
    return strstr(text, "* GLOBAL STATISTICS (") ||
           (line && strstr(line, " mean_time") && strstr(line, " wallmax"));
}

static PmMatch gptl_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, 1 << 14), *stats = strstr(text, STATS "0:");
    if (stats && (stats == text || stats[-1] == '\n') && strstr(stats, "Called"))
        return PM_MATCH_CERTAIN;
    return is_summary(text) ? PM_MATCH_UNUSABLE : PM_MATCH_NO;
}

static char *advance(Reader *reader)
{
    size_t before = reader->lines->number;
    reader->has_line = pm_line_reader_next(reader->lines);
    reader->follows_blank = reader->lines->number > before + reader->has_line;
    return reader->has_line ? g_strchomp(reader->lines->line->str) : NULL;
}

static bool number_after(const char *line, const char *words, int *number)
{
    const char *at = strstr(line, words);
    if (!at)
        return false;
    at += strlen(words);
    at += strspn(at, " ");
    g_autofree char *digits = g_strndup(at, strspn(at, "0123456789"));
    return pm_word_to_int(digits, number);
}

static bool read_columns(Reader *reader, Columns *columns, GError **error)
{
    char *line = advance(reader);
    *columns = (Columns){0, SIZE_MAX, SIZE_MAX};
    pm_cut_into_words(line ? line : (char[]){""}, reader->words);
    for (size_t i = 0; i < reader->words->len; i++) {
        const char *word = reader->words->pdata[i];
        /* These only begin a title: UTR Overhead, Percent of total, and %_of_ before a short name. */
        if (pm_word_index(word, "Name|UTR|Percent|of|%_of_") >= 0)
            continue;
        if (g_str_equal(word, "Called"))
            columns->called = columns->count;
        if (pm_word_index(word, "Wallclock|Wall") >= 0 && columns->wall == SIZE_MAX)
            columns->wall = columns->count;
        columns->count++;
    }
    return (columns->called != SIZE_MAX && columns->wall != SIZE_MAX) ||
           pm_fail(error, "expected the columns Called and Wallclock; is the file cut off, or GPTLwall off?");
}

/* Names may hold blanks or be numbers, so the values are counted from the right. */
static char *split_row(char *line, Columns columns, PmGptlTimer *timer)
{
    char *at = line + strlen(line);
    for (size_t column = columns.count; column-- > 0;) {
        *at = '\0';
        while (at > line && at[-1] != ' ' && at[-1] != '\t')
            at--;
        double *value = column == columns.called ? &timer->calls
                        : column == columns.wall ? &timer->inclusive
                                                 : NULL;
        if (value && !pm_word_to_amount(at, value))
            return NULL;
        while (at > line && (at[-1] == ' ' || at[-1] == '\t'))
            at--;
        if (at == line)
            return NULL;
    }
    timer->exclusive = timer->inclusive;
    *at = '\0';
    line = (char *)pm_skip_blanks(line);
    size_t length = (size_t)(at - line);
    if (length < 2 || line[0] != '"' || line[length - 1] != '"')
        return line;
    line[length - 1] = '\0';
    return g_strstrip(line + 1);
}

static bool read_row(Reader *reader, PmGptlTimers *timers, Columns columns, GArray *levels, GError **error)
{
    char *line = reader->lines->line->str;
    PmGptlTimer row = {.is_starred = line[0] == '*' && line[1] == ' '};
    bool is_running = line[0] == '!' && line[1] == ' ';
    if (row.is_starred || is_running)
        *line = ' ';
    Level level = {.indent = reader->nested ? strspn(line, " ") + 1 : 1};
    const char *name = split_row(line, columns, &row);
    if (!name)
        return pm_fail(error, "expected a timer's name and %zu values; is the file cut off, or edited?",
                       columns.count);
    if (is_running)
        pm_warn("%s: the timer '%s' was still running, so its last call is missing",
                reader->builder->trial->origin, name);
    while (g_array_index(levels, Level, levels->len - 1).indent >= level.indent)
        g_array_set_size(levels, levels->len - 1);
    Level parent = g_array_index(levels, Level, levels->len - 1);
    unsigned known = timers->list->len;
    row.parent = parent.timer;
    level.timer = pm_gptl_timers_add(timers, name, row);
    level.is_repeat = timers->list->len == known;
    reader->listed_calls += level.is_repeat ? 0 : row.calls;
    if (!level.is_repeat || !parent.is_repeat)
        pm_gptl_add_caller(level.timer, parent.timer, 1);
    g_array_append_val(levels, level);
    return true;
}

static bool read_table(Reader *reader, int thread, GError **error)
{
    Columns columns;
    if (!read_columns(reader, &columns, error))
        return false;
    PmGptlTimers *timers = pm_gptl_timers_new(pm_builder_add_thread(reader->builder, reader->rank, thread));
    g_hash_table_insert(reader->threads, GINT_TO_POINTER(thread), timers);
    reader->listed_calls = 0;
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_array_append_vals(levels, &(Level){.timer = timers->list->pdata[0]}, 1);
    for (const char *line; (line = advance(reader)) && !reader->follows_blank;) {
        if (*line != ' ' && (g_str_has_prefix(line, "Overhead sum") || g_str_has_prefix(line, "Total calls")))
            return true;
        if (!read_row(reader, timers, columns, levels, error))
            return false;
    }
    return reader->has_line ||
           pm_fail(error, "ends within a table of timers; did the job hit its time limit?");
}

/* A group is the callers of a timer and then the timer, each behind a count. */
static bool read_caller_group(Reader *reader, const PmGptlTimers *timers, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(double));
    do {
        char *line = g_strchug(reader->lines->line->str), *name = strchr(line, ' ');
        double calls;
        if (name)
            *name++ = '\0';
        if (!name || !pm_word_to_amount(line, &calls))
            return pm_fail(error, "expected a count and a timer's name; is the file cut off, or edited?");
        g_ptr_array_add(members, pm_gptl_timers_find(timers, g_strchug(name)));
        g_array_append_val(counts, calls);
    } while (advance(reader) && !reader->follows_blank);
    if (!reader->has_line && !reader->follows_blank)
        return pm_fail(error, "ends within a list of callers; did the job hit its time limit?");
    PmGptlTimer *timer = members->pdata[members->len - 1];
    if (!timer || members->len < 2)
        return true;
    timer->callers_are_counted = true;
    timer->n_callers = 0;
    /* The top level is called ORPHAN. */
    for (size_t i = 0; i + 1 < members->len; i++)
        pm_gptl_add_caller(timer, members->pdata[i] ? members->pdata[i] : timers->list->pdata[0],
                           g_array_index(counts, double, i));
    return true;
}

static bool starts_with_count(const Reader *reader)
{
    const char *line = reader->lines->line->str;
    return reader->has_line && g_ascii_isdigit(line[strspn(line, " ")]);
}

static bool read_callers(Reader *reader, int thread, GError **error)
{
    const PmGptlTimers *timers = g_hash_table_lookup(reader->threads, GINT_TO_POINTER(thread));
    /* Thread 0 has some lines of prose first. */
    for (advance(reader); reader->has_line && !reader->follows_blank && !starts_with_count(reader);)
        advance(reader);
    while (timers && starts_with_count(reader))
        if (!read_caller_group(reader, timers, error))
            return false;
    return true;
}

/* Lines "SHORT = FULL" for the routines that were instrumented automatically. */
static void read_long_names(Reader *reader, int thread)
{
    PmGptlTimers *timers = g_hash_table_lookup(reader->threads, GINT_TO_POINTER(thread));
    for (char *line, *mark;
         (line = advance(reader)) && !reader->follows_blank && (mark = strstr(line, " = "));) {
        *mark = '\0';
        if (timers)
            pm_gptl_timers_rename(timers, g_strstrip(line), mark + strlen(" = "));
    }
}

static void finish_process(Reader *reader)
{
    PmTrial *trial = reader->builder->trial;
    bool shared = false, uncounted = false;
    GHashTableIter all;
    g_hash_table_iter_init(&all, reader->threads);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const PmGptlTimers *timers = value;
        pm_gptl_timers_settle(reader->builder, timers, reader->nested);
        for (size_t i = 1; i < timers->list->len; i++) {
            const PmGptlTimer *timer = timers->list->pdata[i];
            shared |= timer->n_callers > 1;
            uncounted |= timer->is_starred && !timer->callers_are_counted;
        }
    }
    if (!reader->nested)
        pm_warn("%s: GPTL found imperfect nesting, so only the inclusive times are known", trial->origin);
    else if (uncounted)
        pm_warn("%s: timers marked * have no 'Multiple parent info', so their callers' exclusive times are "
                "guesses; is a file cut off, or GPTLdopr_multparent off?",
                trial->origin);
    else if (shared)
        pm_note("%s: some timers have several callers, whose exclusive times are estimated from the calls",
                trial->origin);
    if (!reader->nested || shared || uncounted)
        trial->fields &= ~PM_FIELD(PM_CHILD_CALLS);
    g_hash_table_remove_all(reader->threads);
}

/* Large counts are rounded to two digits. */
static void check_total_calls(const Reader *reader, const char *total)
{
    double listed = reader->listed_calls, stated;
    if (pm_word_to_amount(total + strspn(total, " ="), &stated) &&
        fabs(listed - stated) > (stated < SMALLEST_ROUNDED_COUNT ? 0 : 0.05 * stated))
        pm_warn("%s: rank %d's timers have %.0f calls, but its total is %.0f; are rows missing?",
                reader->builder->trial->origin, reader->rank, listed, stated);
}

/* A file may hold several processes. */
static bool starts_process(const char *line)
{
    g_autofree char *own = g_str_has_prefix(line, "***") ? g_strndup(line, strcspn(line, "\n")) : NULL;
    int rank;
    return own && number_after(own, "* PROCESS", &rank);
}

static void read_prose(Reader *reader, char *line)
{
    static const char *const extras[][2] = {{"GPTL version info:", "GPTL version"},
                                            {"Underlying timing routine was", "Timing routine"},
                                            {"Print method was", "Print method"}};
    int rank;
    if (g_str_has_prefix(line, "***") && number_after(line, "* PROCESS", &rank)) {
        finish_process(reader);
        reader->rank = rank;
        reader->nested = true;
    }
    if (g_str_has_prefix(line, "Total calls") && g_hash_table_size(reader->threads))
        check_total_calls(reader, line + strlen("Total calls"));
    if (strstr(line, "IMPERFECT NESTING"))
        reader->nested = false;
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        if (!g_str_has_prefix(line, extras[i][0]))
            continue;
        if (g_str_has_suffix(line, "."))
            line[strlen(line) - 1] = '\0';
        pm_builder_describe(reader->builder, extras[i][1], g_strchug(line + strlen(extras[i][0])));
    }
}

static int rank_in_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    int rank;
    return dot && pm_word_to_int(dot + 1, &rank) ? rank : 0;
}

static bool read_piece(PmTrialBuilder *part, PmLineReader *lines, const void *known);

static bool read_processes(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    static const PmRecordReader pieces = {starts_process, read_piece};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, pm_gptl_timers_free);
    Reader reader = {.builder = builder, .lines = lines, .words = words, .nested = true, .threads = threads};
    reader.rank = builder->source->rank_files ? builder->rank : rank_in_name(lines->source->path);
    for (advance(&reader); reader.has_line;) {
        char *line = lines->line->str;
        int thread;
        bool ok = true;
        if (g_str_has_prefix(line, STATS) && number_after(line, STATS, &thread)) {
            ok = read_table(&reader, thread, error);
        } else if (g_str_has_prefix(line, "Multiple parent info") && number_after(line, "thread", &thread)) {
            ok = read_callers(&reader, thread, error);
        } else if (strstr(line, " long name translations") && number_after(line, "thread", &thread)) {
            read_long_names(&reader, thread);
        } else {
            read_prose(&reader, line);
            if (pm_pieces_start_here(lines, &pieces)) {
                finish_process(&reader);
                pm_builder_read_pieces(builder, lines, &pieces, NULL);
            }
            advance(&reader);
        }
        if (!ok)
            return false;
    }
    finish_process(&reader);
    return true;
}

static bool read_piece(PmTrialBuilder *part, PmLineReader *lines, G_GNUC_UNUSED const void *known)
{
    return read_processes(part, lines, NULL);
}

static bool read_timings(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    if (gptl_probe(lines->source->stream) == PM_MATCH_UNUSABLE)
        return pm_fail(error, "is GPTL's summary over ranks, which lacks their timers; give the ranks' own "
                              "files, such as timing.0, or their folder");
    return read_processes(builder, lines, error);
}

/* CESM and E3SM have only some ranks write. The summary beside their files tells how many there were. */
static void read_world_size(PmTrialBuilder *builder, const char *rank_file)
{
    const char *dot = strrchr(rank_file, '.');
    g_autofree char *path = g_strdup_printf("%.*s_stats", dot ? (int)(dot - rank_file) : 0, rank_file);
    g_autoptr(PmStream) stream = dot && pm_path_check_plain(path, NULL) ? pm_stream_open(path, NULL) : NULL;
    const char *heading = stream ? strstr(pm_peek_text(stream, 1 << 12), WORLD) : NULL;
    guint64 size = heading ? g_ascii_strtoull(heading + strlen(WORLD), NULL, 10) : 0;
    if (size)
        pm_metadata_set_number(builder->trial->metadata, PM_WORLD_SIZE_KEY, (double)size);
}

static bool gptl_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    if (source->rank_files)
        read_world_size(builder, g_array_index(source->rank_files, PmRankFile, 0).path);
    return pm_builder_read(builder, read_timings, error) && pm_builder_finish(builder, NULL, error);
}

const PmLoader pm_loader_gptl = {
    .name = "gptl",
    .summary = "GPTL's timing.RANK, also from CESM and E3SM",
    .probe = gptl_probe,
    .file_is_rank = true,
    .load = gptl_load,
};
