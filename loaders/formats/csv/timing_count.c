#include "loaders/formats/csv/timing_count.h"

#include <math.h>
#include <string.h>

#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

#define COUNT_KINDS "cores|ranks|threads|nodes|gpus"

/* The ways to count, the most exact first. */
typedef struct {
    size_t n_factors;
    PmKeyKind kinds[PM_MOST_FACTORS];
} Product;

static const Product OF_CPUS[] = {
    {1, {PM_KEY_CORES}},
    {2, {PM_KEY_RANKS, PM_KEY_THREADS}},
    {1, {PM_KEY_RANKS}},
    {3, {PM_KEY_NODES, PM_KEY_RANKS_PER_NODE, PM_KEY_THREADS}},
    {2, {PM_KEY_NODES, PM_KEY_RANKS_PER_NODE}},
    {2, {PM_KEY_NODES, PM_KEY_CORES_PER_NODE}},
    {1, {PM_KEY_THREADS}},
    {1, {PM_KEY_NODES}},
    {1, {PM_KEY_RANKS_PER_NODE}},
    {1, {PM_KEY_CORES_PER_NODE}},
    {0},
};
static const Product OF_GPUS[] = {
    {1, {PM_KEY_GPUS}},
    {2, {PM_KEY_NODES, PM_KEY_GPUS_PER_NODE}},
    {2, {PM_KEY_RANKS, PM_KEY_GPUS_PER_RANK}},
    {1, {PM_KEY_GPUS_PER_NODE}},
    {0},
};

typedef struct {
    const PmSurvey *survey;
    int of_kind[PM_WORKER_KINDS]; /* a column of each kind, or -1 */
    int rival[PM_WORKER_KINDS];   /* another, that gives other speedups */
} Counts;

static PmCountColumns single(int column)
{
    return (PmCountColumns){.factors = {column}, .n_factors = 1};
}

static double count_in(const PmSurvey *survey, PmCountColumns count, size_t row)
{
    double product = 1;
    for (size_t i = 0; i < count.n_factors; i++) {
        double factor = pm_survey_number(survey, count.factors[i], row);
        product *= i && !(factor > 0) ? 1 : factor;
    }
    return product;
}

/* An `other` without factors is 1, so this then tells whether `one` is the same in all rows. */
static bool are_proportional(const PmSurvey *survey, PmCountColumns one, PmCountColumns other)
{
    g_autofree double *ratios = g_new(double, survey->rows);
    for (size_t row = 0; row < survey->rows; row++)
        ratios[row] = count_in(survey, one, row) / count_in(survey, other, row);
    return !pm_numbers_vary(ratios, survey->rows, 1e-6);
}

static bool has_zero(const PmSurvey *survey, int column)
{
    for (size_t row = 0; row < survey->rows; row++)
        if (!(pm_survey_number(survey, column, row) > 0))
            return true;
    return false;
}

static bool may_count(const PmSurvey *survey, int i)
{
    const PmSurveyColumn *column = &survey->columns[i];
    /* sacct has twins of its counts, and gives NTasks for steps only. */
    if (pm_timing_is_sacct(survey->csv) && pm_csv_column(survey->csv, "NCPUS|AllocCPUS|NNodes") >= 0)
        return pm_word_index(column->meaning, "NCPUS|AllocCPUS|NNodes|AllocNodes") >= 0;
    if (!pm_key_counts_workers(column->kind) || !column->numeric ||
        (pm_count_name_is_singular(column->meaning) && column->texts > column->numeric))
        return false;
    /* A run without GPUs makes them a variant. */
    bool of_gpus = column->kind == PM_KEY_GPUS || column->kind >= PM_KEY_GPUS_PER_NODE;
    return !of_gpus || !has_zero(survey, i);
}

static Counts find_counts(const PmSurvey *survey)
{
    Counts counts = {.survey = survey};
    for (PmKeyKind kind = 0; kind < PM_WORKER_KINDS; kind++)
        counts.of_kind[kind] = counts.rival[kind] = -1;
    for (int i = 0; i < survey->width; i++) {
        PmKeyKind kind = survey->columns[i].kind;
        if (!may_count(survey, i) || !pm_key_counts_workers(kind))
            continue;
        int earlier = counts.of_kind[kind];
        if (earlier < 0 || (!pm_survey_varies(survey, earlier) && pm_survey_varies(survey, i)))
            counts.of_kind[kind] = i;
        else if (pm_survey_varies(survey, i) && !are_proportional(survey, single(earlier), single(i)))
            counts.rival[kind] = i;
    }
    return counts;
}

/* The first product that the table has and that varies, or else the first that it has. */
static PmCountColumns first_product(const Counts *counts, const Product *products, bool *varies)
{
    PmCountColumns first = {0};
    for (const Product *product = products; product->n_factors; product++) {
        PmCountColumns count = {0};
        while (count.n_factors < product->n_factors &&
               counts->of_kind[product->kinds[count.n_factors]] >= 0) {
            count.factors[count.n_factors] = counts->of_kind[product->kinds[count.n_factors]];
            count.n_factors++;
        }
        if (count.n_factors < product->n_factors)
            continue;
        /* Where all nodes are used alike, it is they that people count. */
        if (product->kinds[0] == PM_KEY_NODES &&
            are_proportional(counts->survey, count, single(count.factors[0])))
            count.n_factors = 1;
        *varies = !are_proportional(counts->survey, count, (PmCountColumns){0});
        /* A sweep of layouts on one number of cores is no scaling in its ranks. */
        if (*varies || count.n_factors > 1)
            return count;
        first = first.n_factors ? first : count;
    }
    return first;
}

static bool ask_between(const Counts *counts, int one, int other, GError **error)
{
    g_autoptr(GArray) both = g_array_new(false, false, sizeof(int));
    g_array_append_vals(both, (int[]){MIN(one, other), MAX(one, other)}, 2);
    return pm_survey_ask(counts->survey, "the count", "--by", both, error);
}

static bool check_is_evident(const Counts *counts, PmCountColumns count, GError **error)
{
    const PmSurvey *survey = counts->survey;
    for (size_t i = 0; i < count.n_factors; i++) {
        int rival = counts->rival[survey->columns[count.factors[i]].kind];
        if (rival >= 0)
            return ask_between(counts, count.factors[i], rival, error);
    }
    /* Threads beside nodes may be those of one node or of all. */
    int threads = count.factors[0], nodes = counts->of_kind[PM_KEY_NODES];
    if (threads != counts->of_kind[PM_KEY_THREADS] || nodes < 0 || !pm_survey_varies(survey, nodes))
        return true;
    const char *product = pm_phrase("%s*%s", survey->columns[nodes].name, survey->columns[threads].name);
    pm_offer("if the threads are those of one node", pm_phrase("--by %s", pm_quoted(product)));
    return ask_between(counts, nodes, threads, error);
}

/* Without a header the first number is the count, unless it may be a job's id. */
static bool choose_unnamed(const PmSurvey *survey, PmCountColumns *count, GError **error)
{
    g_autoptr(GArray) numeric = pm_survey_numeric_columns(survey);
    if (!survey->csv->header && numeric->len && !pm_timing_is_sacct(survey->csv)) {
        *count = single(g_array_index(numeric, int, 0));
        return true;
    }
    bool of_hyperfine = pm_timing_is_hyperfine(survey->csv);
    for (unsigned i = numeric->len; i-- > 0;) {
        const PmSurveyColumn *column = &survey->columns[g_array_index(numeric, int, i)];
        if (of_hyperfine ? !g_str_has_prefix(column->name, "parameter") : column->kind == PM_KEY_RESULT)
            g_array_remove_index(numeric, i);
    }
    if (of_hyperfine && !numeric->len)
        return pm_fail(error, "%s: has no parameter to count; scan one, as in hyperfine -L threads 1,2,4",
                       survey->csv->path);
    return pm_survey_ask(survey, "the count", "--by", numeric, error);
}

/* A column, a kind of count, or a product such as nodes*threads. */
static bool find_typed(const Counts *counts, const char *typed, PmCountColumns *count, GError **error)
{
    bool is_product = pm_survey_find(counts->survey, typed) < 0;
    g_auto(GStrv) names = g_strsplit(typed, "*", is_product ? PM_MOST_FACTORS : 1);
    for (char **name = names; *name; name++) {
        int column = pm_survey_find(counts->survey, is_product ? g_strstrip(*name) : *name),
            kind = pm_word_index(*name, COUNT_KINDS);
        column = column < 0 && kind >= 0 ? counts->of_kind[kind] : column;
        if (column < 0)
            return pm_survey_refuse_name(counts->survey, "--by", *name, error);
        count->factors[count->n_factors++] = column;
    }
    return count->n_factors || pm_survey_refuse_name(counts->survey, "--by", typed, error);
}

static bool choose(const Counts *counts, const PmRequest *request, PmCountColumns *count, GError **error)
{
    const PmSurvey *survey = counts->survey;
    const char *typed = request->count_column;
    if (typed && (g_ascii_strcasecmp(typed, "cores") != 0 || pm_survey_find(survey, typed) >= 0))
        return find_typed(counts, typed, count, error);
    /* As export writes it. */
    if (strcmp(survey->columns[0].name, "cores") == 0 && pm_survey_find(survey, "file") >= 0) {
        *count = single(0);
        return true;
    }
    bool cpus_vary = false, gpus_vary = false;
    *count = first_product(counts, OF_CPUS, &cpus_vary);
    PmCountColumns gpus = first_product(counts, OF_GPUS, &gpus_vary);
    /* The CPUs of a GPU run only serve the GPUs, but where both grow alike, either will do. */
    bool cpus_serve = count->n_factors && survey->columns[count->factors[0]].kind <= PM_KEY_RANKS &&
                      are_proportional(survey, *count, gpus);
    if (!typed && (!count->n_factors || (gpus_vary && !cpus_serve)))
        *count = gpus;
    if (count->n_factors)
        return check_is_evident(counts, *count, error);
    return (request->count_optional && survey->csv->header) || choose_unnamed(survey, count, error);
}

bool pm_timing_choose_count(const PmSurvey *survey, const PmRequest *request, PmCountColumns *count,
                            GError **error)
{
    Counts counts = find_counts(survey);
    *count = (PmCountColumns){0};
    bool chosen = choose(&counts, request, count, error);
    count->ranks = counts.of_kind[PM_KEY_RANKS];
    count->nodes = counts.of_kind[PM_KEY_NODES];
    return chosen;
}

/* The count in "8", "8.0", "core8" or "8 threads", or 0. */
static double count_in_heading(const char *cell)
{
    size_t letters = strcspn(cell, "0123456789");
    g_autofree char *noun = g_strndup(cell, letters);
    double count;
    bool is_count = (!letters || pm_key_counts_workers(pm_key_kind(noun))) &&
                    pm_cell_count(cell + letters, '.', &count) == PM_CELL_NUMBER && count == floor(count);
    return is_count ? count : 0;
}

bool pm_counts_run_across(const PmSurvey *survey)
{
    const char *first = survey->first_row[0];
    double previous = 0;
    size_t counts = 0;
    for (int i = 0; i < survey->width; i++) {
        double count = count_in_heading(survey->csv->header ? survey->columns[i].name : survey->first_row[i]);
        if (count <= previous && i > 0)
            return false;
        counts += count > 0;
        previous = count;
    }
    /* "threads,1,2" would pass for a run without a header. */
    bool says_so = survey->csv->header ||
                   (pm_key_counts_workers(pm_key_kind(first)) && !pm_count_name_is_singular(first));
    return counts >= (says_so ? 2 : 3);
}
