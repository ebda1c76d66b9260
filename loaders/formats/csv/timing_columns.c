#include "loaders/formats/csv/timing_columns.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/parse/column_names.h"

#define COUNT_KINDS "cores|ranks|threads|nodes"

GPtrArray *pm_timing_column_names(const PmCsvReader *csv)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < csv->width; i++) {
        const char *name = csv->header ? csv->header->pdata[i] : "";
        /* pandas and R number the rows in a first column without a name. */
        if (csv->header && i == 0 && (!*name || strcmp(name, "#") == 0))
            name = "index";
        g_ptr_array_add(names, *name ? g_strdup(name) : g_strdup_printf("%zu", i + 1));
    }
    return names;
}

bool pm_timing_is_hyperfine(const PmCsvReader *csv)
{
    return pm_csv_column(csv, "command") >= 0 && pm_csv_column(csv, "mean") >= 0 &&
           pm_csv_column(csv, "system") >= 0;
}

bool pm_timing_is_sacct(const PmCsvReader *csv)
{
    bool has_id = pm_csv_column(csv, "JobID|JobIDRaw|Job ID|Job_ID") >= 0;
    if (csv->header)
        return pm_csv_column(csv, "NCPUS|AllocCPUS|NNodes|Elapsed|ElapsedRaw") >= 0 &&
               (has_id || (csv->layout.separator == '|' && pm_csv_column(csv, "JobName|State") >= 0));
    for (int i = 0; csv->layout.separator == '|' && i < (int)csv->width; i++)
        if (strchr(pm_csv_cell(csv, i), ':') && pm_cell_is_numeric(pm_csv_cell(csv, i)))
            return true;
    return false;
}

typedef struct {
    const PmCsvReader *csv;
    const GPtrArray *names;
    int of_kind[PM_NOT_A_COUNT]; /* the first column of each kind, or -1 */
    GPtrArray *counts;           /* the names of all columns that look like counts */
    bool kind_repeats;
} Header;

static const char *name_of(const Header *header, int column)
{
    return header->names->pdata[column];
}

/* The label in a cell such as threads=8 says more than the column's name. */
static char *meaning_of(const Header *header, int column)
{
    const char *cell = pm_csv_cell(header->csv, column);
    bool labelled = strchr(cell, '=') && pm_cell_is_numeric(cell);
    return labelled ? g_strndup(cell, strcspn(cell, "=")) : g_strdup(name_of(header, column));
}

static int find_named(const Header *header, const char *typed)
{
    int other_case = -1;
    for (int i = 0; i < (int)header->names->len; i++) {
        if (strcmp(name_of(header, i), typed) == 0)
            return i;
        g_autofree char *bare = g_strdup(name_of(header, i) + strspn(name_of(header, i), "# "));
        pm_cut_unit(bare, false);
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
        if (i != taken && pm_cell_is_numeric(pm_csv_cell(header->csv, i)))
            g_ptr_array_add(names, (void *)name_of(header, i));
    return names;
}

static bool refuse_name(const Header *header, const char *option, const char *typed, GError **error)
{
    g_autofree char *hint = pm_suggest(typed, header->names);
    return pm_fail(error, "%s: %s: no column '%s'; %s", header->csv->path, option, typed, hint);
}

/* The count in "8", "8.0", "core8" or "8 threads", or 0. */
static double count_in_heading(const char *cell)
{
    size_t letters = strcspn(cell, "0123456789");
    g_autofree char *noun = g_strndup(cell, letters);
    double count;
    bool is_count = (!letters || pm_count_kind(noun) != PM_NOT_A_COUNT) &&
                    pm_cell_count(cell + letters, '.', &count) == PM_CELL_NUMBER && count == floor(count);
    return is_count ? count : 0;
}

/* True if the top row is rising counts, after at most one other cell. */
static bool counts_run_across(const Header *header)
{
    const PmCsvReader *csv = header->csv;
    double previous = 0;
    size_t counts = 0;
    for (int i = 0; i < (int)csv->width; i++) {
        double count = count_in_heading(csv->header ? name_of(header, i) : pm_csv_cell(csv, i));
        if (count <= previous && i > 0)
            return false;
        counts += count > 0;
        previous = count;
    }
    /* "threads,1,2" would pass for a run without a header. */
    bool says_so = csv->header || (pm_count_kind(pm_csv_cell(csv, 0)) != PM_NOT_A_COUNT &&
                                   !pm_count_name_is_singular(pm_csv_cell(csv, 0)));
    return counts >= (says_so ? 2 : 3);
}

static bool ask(const Header *header, const char *what, const char *option, const GPtrArray *candidates,
                GError **error)
{
    if (!candidates->len)
        return pm_fail(error, "%s: no column holds %s; a timing table has a count and a time in each row",
                       header->csv->path, what);
    g_autofree char *list = pm_join_some(candidates, 12);
    return pm_fail(error, "%s: which column is %s? Choose with %s from %s%s", header->csv->path, what, option,
                   header->csv->header ? "" : "the positions ", list);
}

static bool is_count_in_sacct(const char *name)
{
    return pm_word_index(name, "NCPUS|AllocCPUS|NNodes|AllocNodes") >= 0;
}

static void find_counts(Header *header)
{
    /* sacct has twins of its counts, and gives NTasks for steps only. */
    bool of_sacct =
        pm_timing_is_sacct(header->csv) && pm_csv_column(header->csv, "NCPUS|AllocCPUS|NNodes") >= 0;
    for (PmCountKind kind = 0; kind < PM_NOT_A_COUNT; kind++)
        header->of_kind[kind] = -1;
    for (int i = 0; i < (int)header->names->len; i++) {
        const char *cell = pm_csv_cell(header->csv, i);
        g_autofree char *meaning = meaning_of(header, i);
        PmCountKind kind = pm_count_kind(meaning);
        bool says_which = pm_count_name_is_singular(meaning) && *cell && !pm_cell_is_numeric(cell);
        if (kind == PM_NOT_A_COUNT || says_which || (of_sacct && !is_count_in_sacct(meaning)))
            continue;
        g_ptr_array_add(header->counts, (void *)name_of(header, i));
        if (header->of_kind[kind] < 0)
            header->of_kind[kind] = i;
        else if (!of_sacct)
            header->kind_repeats = true;
    }
}

static bool ask_for_parameter(const Header *header, GError **error)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    for (int i = 0; i < (int)header->names->len; i++)
        if (g_str_has_prefix(name_of(header, i), "parameter"))
            g_ptr_array_add(parameters, (void *)name_of(header, i));
    if (parameters->len)
        return ask(header, "the count", "--by", parameters, error);
    return pm_fail(error, "%s: has no parameter to count; scan one, as in hyperfine -L threads 1,2,4",
                   header->csv->path);
}

/* Without a header the first number is the count, unless it may be a job's id. */
static bool choose_unnamed_count(const Header *header, PmTimingColumns *columns, GError **error)
{
    if (pm_timing_is_hyperfine(header->csv))
        return ask_for_parameter(header, error);
    g_autoptr(GPtrArray) numeric = numeric_columns(header, -1);
    if (header->csv->header || !numeric->len || pm_timing_is_sacct(header->csv))
        return ask(header, "the count", "--by", numeric, error);
    columns->count = find_named(header, numeric->pdata[0]);
    return true;
}

static bool choose_count(const Header *header, const char *typed, bool optional, PmTimingColumns *columns,
                         GError **error)
{
    const int *of_kind = header->of_kind;
    if (typed) {
        int kind = pm_word_index(typed, COUNT_KINDS);
        columns->count = find_named(header, typed);
        if (columns->count < 0 && kind > PM_COUNT_CORES)
            columns->count = of_kind[kind];
        if (columns->count >= 0 || kind != PM_COUNT_CORES)
            return columns->count >= 0 || refuse_name(header, "--by", typed, error);
    }
    PmCountKind kind = 0;
    while (kind < PM_NOT_A_COUNT && of_kind[kind] < 0)
        kind++;
    if (kind == PM_NOT_A_COUNT)
        return (optional && header->csv->header) || choose_unnamed_count(header, columns, error);
    /* Threads beside nodes may be those of one node or of all. */
    if (header->kind_repeats || (kind == PM_COUNT_THREADS && of_kind[PM_COUNT_NODES] >= 0))
        return ask(header, "the count", "--by", header->counts, error);
    columns->count = of_kind[kind];
    columns->factor = kind == PM_COUNT_RANKS ? of_kind[PM_COUNT_THREADS] : -1;
    return true;
}

/* The names of the columns that are most surely the run time. */
static GPtrArray *likeliest_times(const Header *header, int count)
{
    GPtrArray *best = g_ptr_array_new();
    PmTimeRank best_rank = PM_PART_OF_TIME;
    for (int i = 0; i < (int)header->names->len; i++) {
        g_autofree char *meaning = meaning_of(header, i);
        PmTimeRank rank = i == count ? PM_NO_TIME : pm_time_rank(meaning);
        bool is_twin = g_ascii_strcasecmp(meaning, "ElapsedRaw") == 0 && find_named(header, "Elapsed") >= 0;
        if (rank < best_rank || is_twin)
            continue;
        if (rank > best_rank)
            g_ptr_array_set_size(best, 0);
        best_rank = rank;
        g_ptr_array_add(best, (void *)name_of(header, i));
    }
    return best;
}

static bool choose_time(const Header *header, const char *typed, PmTimingColumns *columns, GError **error)
{
    if (typed) {
        columns->time = find_named(header, typed);
        if (columns->time >= 0 || g_ascii_strcasecmp(typed, "time") != 0)
            return columns->time >= 0 || refuse_name(header, "--metric", typed, error);
    }
    g_autoptr(GPtrArray) best = likeliest_times(header, columns->count);
    /* sacct's other times are limits, or sums over the CPUs. */
    if (header->csv->header && pm_timing_is_sacct(header->csv) &&
        (!best->len || pm_word_index(best->pdata[0], "CPUTime|CPUTimeRAW") >= 0))
        return pm_fail(error, "%s: has no column Elapsed; add it to sacct's --format", header->csv->path);
    g_autoptr(GPtrArray) numeric = numeric_columns(header, columns->count);
    const GPtrArray *candidates = best->len ? best : numeric;
    if (candidates->len == 2 && strcmp(candidates->pdata[0], candidates->pdata[1]) == 0)
        return pm_csv_refuse_repeated_name(header->csv, candidates->pdata[0], error);
    if (candidates->len != 1 || (!best->len && header->csv->header))
        return ask(header, "the time", "--metric", candidates, error);
    columns->time = find_named(header, candidates->pdata[0]);
    return true;
}

static void explain_choice(const Header *header, const PmTimingColumns *columns)
{
    g_autoptr(GPtrArray) numeric = numeric_columns(header, -1);
    if (columns->count < 0) {
        if (numeric->len > 1)
            pm_note("%s: the time is '%s'; --metric chooses another", header->csv->path,
                    name_of(header, columns->time));
        return;
    }
    const char *count = name_of(header, columns->count), *time = name_of(header, columns->time);
    if (!header->csv->header)
        pm_note("%s: has no header; the count is column %s and the time column %s", header->csv->path, count,
                time);
    else if (columns->factor >= 0)
        pm_note("%s: the count is '%s' times '%s' and the time is '%s'; --by and --metric choose others",
                header->csv->path, count, name_of(header, columns->factor), time);
    else if (numeric->len > 2)
        pm_note("%s: the count is '%s' and the time is '%s'; --by and --metric choose others",
                header->csv->path, count, time);
}

static bool check_name_is_unique(const Header *header, int chosen, GError **error)
{
    for (int i = 0; i < (int)header->names->len; i++)
        if (i != chosen && strcmp(name_of(header, i), name_of(header, chosen)) == 0)
            return pm_csv_refuse_repeated_name(header->csv, name_of(header, i), error);
    return true;
}

static double unit_of_time(const Header *header, int column)
{
    g_autofree char *meaning = meaning_of(header, column);
    double unit = pm_time_unit(meaning);
    if (unit == 60 && pm_has_word(meaning, "min") && pm_csv_has_statistics(header->csv))
        return 0;
    if (unit == 0 && pm_has_scaled_unit(meaning))
        pm_warn("%s: the factor in '%s' is not applied; write a plain unit, such as ms or us",
                header->csv->path, meaning);
    else if (unit == 0 && (strpbrk(meaning, "([") || pm_has_word(meaning, "min|in")))
        pm_note("%s: '%s' names no certain unit, so it is read as seconds; write one as in 'time (min)'",
                header->csv->path, meaning);
    return unit;
}

bool pm_timing_choose_columns(const PmCsvReader *csv, const GPtrArray *names, const PmRequest *request,
                              PmTimingColumns *columns, GError **error)
{
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    Header header = {.csv = csv, .names = names, .counts = counts};
    if (!request->metric && counts_run_across(&header))
        return pm_fail(error,
                       "%s:%zu: the counts seem to run across this line; write a row for each count and its "
                       "time, or name the columns with --by and --metric",
                       csv->path, csv->header ? csv->layout.line : csv->line);
    find_counts(&header);
    *columns = (PmTimingColumns){.count = -1,
                                 .factor = -1,
                                 .time = -1,
                                 .ranks = header.of_kind[PM_COUNT_RANKS],
                                 .nodes = header.of_kind[PM_COUNT_NODES]};
    /* As export writes it. */
    bool settled = names->len > 1 && !strcmp(names->pdata[0], "cores") && !strcmp(names->pdata[1], "time") &&
                   find_named(&header, "file") >= 0;
    const char *count = settled && !request->count_column ? "cores" : request->count_column;
    const char *time = settled && !request->metric ? "time" : request->metric;
    if (!choose_count(&header, count, request->count_optional, columns, error) ||
        !choose_time(&header, time, columns, error) ||
        (columns->count >= 0 && !check_name_is_unique(&header, columns->count, error)) ||
        !check_name_is_unique(&header, columns->time, error))
        return false;
    if (columns->count == columns->time)
        return pm_fail_usage(error, "%s: '%s' cannot be both the count and the time; change --by or --metric",
                             csv->path, name_of(&header, columns->count));
    columns->seconds_a_unit = unit_of_time(&header, columns->time);
    if (!request->count_column || !request->metric)
        explain_choice(&header, columns);
    return true;
}
