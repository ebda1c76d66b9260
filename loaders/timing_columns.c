#include "loaders/timing_columns.h"

#include <string.h>

#include "core/notes.h"
#include "core/text.h"

/* Words that say "the number of". */
#define COUNT_FILLERS "n|num|no|nb|nr|number|of|total|count|mpi|omp|openmp|parameter|alloc|used|anzahl"

#define TIME_WORDS \
    "time|times|timing|timings|elapsed|duration|wall|walltime|wallclock|runtime|real|tempo|" \
    "tiempo|temps|zeit|laufzeit|dauer"
#define AVERAGE_WORDS "mean|avg|average"

/* Words that leave a time the time of the whole run. */
#define TIME_FILLERS "total|clock|execution|exec|run|running|taken|raw|in|overall|the|of"

/* Words that make a time something else: a spread, a limit, a moment, a rate or a cost. */
#define NOT_RUN_TIME \
    "stddev|std|stdev|sd|dev|deviation|var|variance|err|error|ci|limit|timelimit|stamp|" \
    "timestamp|date|start|end|submit|step|steps|timestep|timesteps|per|bytes|speedup|" \
    "efficiency|cost|ideal|queue|queued"

typedef enum {
    CORES,
    RANKS,
    THREADS,
    NODES,
    NOT_A_COUNT,
} CountKind;

#define COUNT_KINDS "cores|ranks|threads|nodes"

static CountKind count_kind_of_word(const char *word)
{
    static const char *const nouns[] = {
        [CORES] = "cores|core|cpus|cpu|processors|kerne",
        [RANKS] = "ranks|procs|proc|processes|tasks|p|pes|workers|slaves|prozesse",
        [THREADS] = "threads|thread",
        [NODES] = "nodes|node|knoten",
    };
    static const char *const prefixes[] = {"", "n", "num", "alloc", "mpi", "omp"};
    for (size_t p = 0; p < G_N_ELEMENTS(prefixes); p++)
        for (CountKind kind = 0; g_str_has_prefix(word, prefixes[p]) && kind < NOT_A_COUNT; kind++)
            if (pm_word_index(word + strlen(prefixes[p]), nouns[kind]) >= 0)
                return kind;
    return NOT_A_COUNT;
}

/* A count's name is one noun and fillers, so "Threads per Block" and "MB/CPU" are none. */
static CountKind count_kind(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    g_autofree char *joined = g_strjoinv(" ", words);
    if (pm_word_index(joined, "threads per rank|threads per task|threads per process|threads rank") >= 0)
        return THREADS;
    if (g_ascii_strcasecmp(name, "TotalCPU") == 0) /* a time, in sacct */
        return NOT_A_COUNT;
    CountKind kind = NOT_A_COUNT;
    g_autofree char *fused = g_strjoinv("", words);
    for (char **word = words; *word; word++) {
        if (pm_word_index(*word, COUNT_FILLERS) >= 0)
            continue;
        /* "NCPUs" falls into words in the wrong place. */
        if (kind != NOT_A_COUNT || count_kind_of_word(*word) == NOT_A_COUNT)
            return count_kind_of_word(fused);
        kind = count_kind_of_word(*word);
    }
    return kind;
}

/* The unit is the last word. "min" is a minimum unless it is in brackets or follows "in". */
static double unit_of(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    size_t count = g_strv_length(words);
    if (!count)
        return 0;
    const char *last = words[count - 1];
    bool set_apart = strpbrk(name, "([/") || (count > 1 && strcmp(words[count - 2], "in") == 0);
    if ((strcmp(last, "min") == 0 && !set_apart) ||
        (count == 1 && strlen(last) <= 2 && strcmp(last, "ms") != 0))
        return 0;
    return pm_seconds_in_unit(last);
}

/* How surely a column is the run time. */
typedef enum {
    NO_TIME,
    PART_OF_TIME,  /* "time_io", "min_s", "fast_ms" */
    LIMIT_OR_TIME, /* "Walltime" is the job's limit where "Elapsed" stands beside it */
    RUN_TIME,
} TimeRank;

static TimeRank time_rank(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    bool has_unit = unit_of(name) != 0;
    size_t count = g_strv_length(words) - has_unit;
    const char *slash = strchr(name, '/');
    bool is_rate = slash && !(pm_has_word(name, TIME_WORDS "|t") &&
                              pm_seconds_in_unit(slash + 1 + strspn(slash + 1, " ")) != 0);
    if (is_rate || pm_has_word(name, NOT_RUN_TIME))
        return NO_TIME;
    bool timed = has_unit, qualified = false;
    for (size_t i = 0; i < count; i++) {
        bool plain = pm_word_index(words[i], TIME_WORDS "|" AVERAGE_WORDS "|t|totaltime|elapsedtime") >= 0;
        timed |=
            (plain && pm_word_index(words[i], AVERAGE_WORDS "|t") < 0) || g_str_has_suffix(words[i], "time");
        qualified |= !plain && pm_word_index(words[i], TIME_FILLERS) < 0;
    }
    if (!timed && !(count == 1 && pm_word_index(words[0], AVERAGE_WORDS "|total|t") >= 0))
        return NO_TIME;
    if (qualified)
        return PART_OF_TIME;
    return g_ascii_strcasecmp(name, "walltime") == 0 ? LIMIT_OR_TIME : RUN_TIME;
}

GPtrArray *pm_timing_column_names(const PmSheet *sheet)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sheet->width; i++)
        g_ptr_array_add(names,
                        sheet->header ? g_strdup(sheet->header->pdata[i]) : g_strdup_printf("%zu", i + 1));
    return names;
}

bool pm_timing_header_is_evident(const GPtrArray *names)
{
    bool count = false, time = false;
    for (size_t i = 0; i < names->len; i++) {
        /* In the singular these number a matrix's rows. */
        count |= count_kind(names->pdata[i]) != NOT_A_COUNT &&
                 pm_word_index(names->pdata[i], "thread|node|core|cpu") < 0;
        time |= time_rank(names->pdata[i]) != NO_TIME;
    }
    return count && time;
}

typedef struct {
    const PmSheet *sheet;
    const GPtrArray *names;
    const PmRecord *first_row;
    int of_kind[NOT_A_COUNT]; /* the first column of each kind, or -1 */
    GPtrArray *counts;        /* the names of all columns that look like counts */
    bool kind_repeats;
} Header;

static const char *name_of(const Header *header, int column)
{
    return header->names->pdata[column];
}

static int find_named(const Header *header, const char *typed)
{
    int other_case = -1;
    for (int i = 0; i < (int)header->names->len; i++) {
        if (strcmp(name_of(header, i), typed) == 0)
            return i;
        g_autofree char *bare = g_strdup(name_of(header, i) + strspn(name_of(header, i), "# "));
        pm_cut_unit(bare);
        if (other_case < 0 &&
            (g_ascii_strcasecmp(name_of(header, i), typed) == 0 || g_ascii_strcasecmp(bare, typed) == 0))
            other_case = i;
    }
    return other_case;
}

/* The names of the columns that hold a number in the first row, apart from `taken`. */
static GPtrArray *numeric_columns(const Header *header, int taken)
{
    GPtrArray *names = g_ptr_array_new();
    for (int i = 0; i < (int)header->names->len; i++)
        if (i != taken && *name_of(header, i) &&
            pm_cell_is_numeric(pm_record_cell(header->first_row, (size_t)i)))
            g_ptr_array_add(names, (void *)name_of(header, i));
    return names;
}

static bool refuse_name(const Header *header, const char *option, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (int i = 0; i < (int)header->names->len; i++)
        if (*name_of(header, i))
            g_ptr_array_add(named, (void *)name_of(header, i));
    g_autofree char *hint = pm_suggest(typed, named);
    return pm_fail(error, "%s: %s: no column '%s'; %s", header->sheet->path, option, typed, hint);
}

static bool ask(const Header *header, const char *what, const char *option, const GPtrArray *candidates,
                GError **error)
{
    if (!candidates->len)
        return pm_fail(error, "%s: no column holds %s; a timing table has a count and a time in each row",
                       header->sheet->path, what);
    g_autofree char *list = pm_join_some(candidates, 12);
    return pm_fail(error, "%s: which column is %s? Choose with %s from %s%s", header->sheet->path, what,
                   option, header->sheet->header ? "" : "the positions ", list);
}

static void find_counts(Header *header)
{
    for (CountKind kind = 0; kind < NOT_A_COUNT; kind++)
        header->of_kind[kind] = -1;
    for (int i = 0; i < (int)header->names->len; i++) {
        const char *cell = pm_record_cell(header->first_row, (size_t)i);
        g_autofree char *label = g_strndup(cell, strcspn(cell, "="));
        bool labelled = strchr(cell, '=') && pm_cell_is_numeric(cell);
        CountKind kind = count_kind(labelled ? label : name_of(header, i));
        /* "CPU" may hold a processor's name. */
        if (kind == NOT_A_COUNT || (*cell && !pm_cell_is_numeric(cell)))
            continue;
        g_ptr_array_add(header->counts, (void *)name_of(header, i));
        int *first = &header->of_kind[kind];
        if (*first < 0)
            *first = i;
        else if (pm_word_index(name_of(header, i), "NCPUS|AllocCPUS|NNodes|AllocNodes") <
                 0) /* sacct's twins */
            header->kind_repeats = true;
    }
}

static bool choose_count(const Header *header, const char *typed, PmTimingColumns *columns, GError **error)
{
    const int *of_kind = header->of_kind;
    if (typed) {
        int kind = pm_word_index(typed, COUNT_KINDS);
        columns->count = find_named(header, typed);
        if (columns->count < 0 && kind > CORES)
            columns->count = of_kind[kind];
        if (columns->count >= 0 || kind != CORES)
            return columns->count >= 0 || refuse_name(header, "--by", typed, error);
    }
    if (header->kind_repeats)
        return ask(header, "the count", "--by", header->counts, error);
    for (CountKind kind = NOT_A_COUNT; kind-- > 0;)
        if (of_kind[kind] >= 0)
            columns->count = of_kind[kind];
    if (columns->count >= 0 && columns->count == of_kind[RANKS])
        columns->factor = of_kind[THREADS];
    /* Threads beside nodes may be those of one node or of all. */
    if (columns->count >= 0 && columns->count == of_kind[THREADS] && of_kind[NODES] >= 0)
        return ask(header, "the count", "--by", header->counts, error);
    if (columns->count >= 0)
        return true;

    g_autoptr(GPtrArray) numeric = numeric_columns(header, -1);
    if (header->sheet->header || !numeric->len)
        return ask(header, "the count", "--by", numeric, error);
    columns->count = find_named(header, numeric->pdata[0]);
    return true;
}

static bool choose_time(const Header *header, const char *typed, PmTimingColumns *columns, GError **error)
{
    if (typed) {
        columns->time = find_named(header, typed);
        if (columns->time >= 0 || g_ascii_strcasecmp(typed, "time") != 0)
            return columns->time >= 0 || refuse_name(header, "--metric", typed, error);
    }
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    TimeRank best_rank = PART_OF_TIME;
    for (int i = 0; i < (int)header->names->len; i++) {
        TimeRank rank = i == columns->count ? NO_TIME : time_rank(name_of(header, i));
        bool is_twin =
            g_ascii_strcasecmp(name_of(header, i), "ElapsedRaw") == 0 && find_named(header, "Elapsed") >= 0;
        if (rank < best_rank || is_twin)
            continue;
        if (rank > best_rank)
            g_ptr_array_set_size(best, 0);
        best_rank = rank;
        g_ptr_array_add(best, (void *)name_of(header, i));
    }
    /* sacct's CPUTime is the elapsed time times the CPUs. */
    if (best->len == 1 && pm_word_index(best->pdata[0], "CPUTime|CPUTimeRAW") >= 0 &&
        find_named(header, "JobID") >= 0)
        return pm_fail(error, "%s: has no column Elapsed; add it to sacct's --format", header->sheet->path);
    g_autoptr(GPtrArray) numeric = numeric_columns(header, columns->count);
    const GPtrArray *candidates = best->len ? best : numeric;
    if (candidates->len != 1 || (!best->len && header->sheet->header))
        return ask(header, "the time", "--metric", candidates, error);
    columns->time = find_named(header, candidates->pdata[0]);
    return true;
}

static void explain_choice(const Header *header, const PmTimingColumns *columns)
{
    g_autoptr(GPtrArray) numeric = numeric_columns(header, -1);
    const char *count = name_of(header, columns->count), *time = name_of(header, columns->time);
    if (!header->sheet->header)
        pm_note("%s: has no header; the count is column %s and the time column %s", header->sheet->path,
                count, time);
    else if (columns->factor >= 0)
        pm_note("%s: the count is '%s' times '%s' and the time is '%s'; --by and --metric choose others",
                header->sheet->path, count, name_of(header, columns->factor), time);
    else if (numeric->len > 2)
        pm_note("%s: the count is '%s' and the time is '%s'; --by and --metric choose others",
                header->sheet->path, count, time);
}

bool pm_timing_choose_columns(const PmSheet *sheet, const GPtrArray *names, const PmRecord *first_row,
                              const PmRequest *request, PmTimingColumns *columns, GError **error)
{
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    Header header = {.sheet = sheet, .names = names, .first_row = first_row, .counts = counts};
    find_counts(&header);
    *columns = (PmTimingColumns){.count = -1,
                                 .factor = -1,
                                 .time = -1,
                                 .ranks = header.of_kind[RANKS],
                                 .nodes = header.of_kind[NODES]};
    if (!choose_count(&header, request->count_column, columns, error) ||
        !choose_time(&header, request->metric, columns, error))
        return false;
    for (int i = 0; i < (int)names->len; i++)
        for (size_t k = 0; k < 2; k++) {
            int chosen = k ? columns->time : columns->count;
            if (i != chosen && strcmp(name_of(&header, i), name_of(&header, chosen)) == 0)
                return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", sheet->path,
                               sheet->header_line, name_of(&header, i));
        }
    if (columns->count == columns->time)
        return pm_fail_usage(error, "%s: '%s' cannot be both the count and the time; change --by or --metric",
                             sheet->path, name_of(&header, columns->count));
    double unit = unit_of(name_of(&header, columns->time));
    columns->seconds_a_unit = unit == 0 ? 1 : unit;
    if (!request->count_column || !request->metric)
        explain_choice(&header, columns);
    return true;
}
