#include "loaders/tables/count_column.h"

#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/quantities.h"
#include "loaders/tables/reshape.h"

#define COUNT_KINDS "cores|ranks|threads|nodes|gpus"

/* A slope against the count below which a column clearly falls. */
#define FALLING (-0.15)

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
    PmQuestion *question;
    int of_kind[PM_WORKER_KINDS]; /* a column of each kind, or -1 */
    int rival[PM_WORKER_KINDS];   /* another, that gives other speedups */
} Counts;

static PmCountColumns single(int column)
{
    return (PmCountColumns){.factors = {column}, .n_factors = 1};
}

/* An `other` without factors is 1, so this then tells whether `one` is the same in all rows. */
static bool are_proportional(const PmSurvey *survey, PmCountColumns one, PmCountColumns other)
{
    g_autofree double *ratios = g_new(double, survey->rows);
    for (size_t row = 0; row < survey->rows; row++)
        ratios[row] = pm_survey_count(survey, &one, row) / pm_survey_count(survey, &other, row);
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
    if (!pm_key_counts_workers(column->kind) || !column->numeric ||
        (pm_count_name_is_singular(column->meaning) &&
         (column->texts > column->numeric || !column->is_whole)))
        return false;
    /* A run without GPUs makes them a variant. */
    bool of_gpus = column->kind == PM_KEY_GPUS || column->kind >= PM_KEY_GPUS_PER_NODE;
    return !of_gpus || !has_zero(survey, i);
}

static Counts find_counts(const PmSurvey *survey, PmQuestion *question)
{
    Counts counts = {.survey = survey, .question = question};
    for (PmKeyKind kind = 0; kind < PM_WORKER_KINDS; kind++)
        counts.of_kind[kind] = counts.rival[kind] = -1;
    for (int i = 0; i < survey->width; i++) {
        PmKeyKind kind = survey->columns[i].kind;
        if (!may_count(survey, i) || !pm_key_counts_workers(kind))
            continue;
        int earlier = counts.of_kind[kind];
        if (earlier < 0 || (!survey->columns[earlier].varies && survey->columns[i].varies))
            counts.of_kind[kind] = i;
        else if (survey->columns[i].varies && !are_proportional(survey, single(earlier), single(i)))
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
        if (*varies || counts->survey->columns[count.factors[0]].varies)
            return count;
        first = first.n_factors ? first : count;
    }
    return first;
}

static bool ask_between(const Counts *counts, int one, int other, GError **error)
{
    g_autoptr(GArray) both = g_array_new(false, false, sizeof(int));
    g_array_append_vals(both, (int[]){MIN(one, other), MAX(one, other)}, 2);
    return pm_survey_ask(counts->survey, "the count", "--by", both, counts->question, error);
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
    if (threads != counts->of_kind[PM_KEY_THREADS] || nodes < 0 || !survey->columns[nodes].varies)
        return true;
    const char *product = pm_phrase("%s*%s", survey->columns[nodes].name, survey->columns[threads].name);
    g_ptr_array_add(counts->question->answers, (void *)product);
    return ask_between(counts, nodes, threads, error);
}

/* Whole numbers that are small enough for a count, under a name that says nothing else. */
static bool may_be_unnamed_count(const PmSurvey *survey, int i)
{
    const PmSurveyColumn *column = &survey->columns[i];
    if (!pm_survey_is_numeric(survey, i) || !column->is_whole || !column->varies ||
        (column->kind != PM_KEY_OTHER && pm_word_index(column->name, "n") != 0))
        return false;
    double least = INFINITY, most = 0;
    for (size_t row = 0; row < survey->rows; row++) {
        least = fmin(least, column->numbers[row]);
        most = fmax(most, column->numbers[row]);
    }
    /* The ids of jobs lie close together. */
    return least >= 1 && most >= 2 * least && most <= PM_MOST_THREADS;
}

/* A speedup has fractions too, but starts at 1. */
static bool has_fractions(const PmSurveyColumn *column)
{
    return !column->is_whole && column->varies && column->numbers[0] != 1;
}

/* How steeply the measure falls as this column grows. Of unnamed columns, those with fractions may be it. */
static double best_slope(const PmSurvey *survey, int count)
{
    bool any_named = false, any_fractions = false;
    for (int i = 0; i < survey->width; i++) {
        any_named |= pm_survey_is_numeric(survey, i) && pm_names_a_measure(survey->columns[i].meaning);
        any_fractions |= pm_survey_is_numeric(survey, i) && has_fractions(&survey->columns[i]);
    }
    double best = INFINITY;
    PmCountColumns by = single(count);
    for (int i = 0; i < survey->width; i++) {
        const PmSurveyColumn *column = &survey->columns[i];
        if (i == count || (any_named       ? !pm_names_a_measure(column->meaning)
                           : any_fractions ? column->is_whole
                                           : i < count))
            continue;
        bool is_rate = pm_measure_of(column->meaning).direction == PM_HIGHER_IS_BETTER;
        best = fmin(best, (is_rate ? -1 : 1) * pm_survey_slope(survey, &by, i));
    }
    return best;
}

/* The count is the column with which the runs get faster. Without a header, failing that, it is the first. */
static bool choose_unnamed(const Counts *counts, bool is_optional, PmCountColumns *count, GError **error)
{
    const PmSurvey *survey = counts->survey;
    g_autoptr(GArray) numeric = g_array_new(false, false, sizeof(int)),
                      faster = g_array_new(false, false, sizeof(int));
    int first = -1;
    for (int i = 0; i < survey->width && numeric->len < 100; i++) {
        PmKeyKind kind = survey->columns[i].kind;
        if (pm_survey_is_numeric(survey, i) && kind != PM_KEY_RESULT && kind != PM_KEY_MOMENT &&
            kind != PM_KEY_MACHINE && survey->columns[i].source->hint != PM_HINT_MEASURE)
            g_array_append_val(numeric, i);
        if (!may_be_unnamed_count(survey, i))
            continue;
        first = first < 0 ? i : first;
        /* Two that are in proportion, as nodes and cores are, give the same speedups. */
        if (best_slope(survey, i) < FALLING &&
            !(faster->len && pm_survey_follows(survey, i, g_array_index(faster, int, 0), 1, 1e-6)))
            g_array_append_val(faster, i);
    }
    if (faster->len == 1 || (!survey->grid->has_header && !faster->len && numeric->len > 1 &&
                             (first >= 0 || survey->width == 2))) {
        *count = single(faster->len ? g_array_index(faster, int, 0) : first >= 0 ? first : 0);
        return true;
    }
    return (is_optional && survey->grid->has_header) ||
           pm_survey_ask(survey, "the count", "--by", faster->len ? faster : numeric, counts->question,
                         error);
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

/* The sides of a grid of processes multiply to their number. */
static bool choose_process_grid(const PmSurvey *survey, PmCountColumns *count)
{
    PmCountColumns sides = {0};
    for (int i = 0; i < survey->width && sides.n_factors < PM_MOST_FACTORS; i++)
        if (pm_key_is_side_of_process_grid(survey->columns[i].name) && pm_survey_is_numeric(survey, i) &&
            survey->columns[i].is_whole)
            sides.factors[sides.n_factors++] = i;
    if (sides.n_factors > 1)
        *count = sides;
    return sides.n_factors > 1;
}

static bool choose(const Counts *counts, const PmRequest *request, PmCountColumns *count, GError **error)
{
    const PmSurvey *survey = counts->survey;
    const char *typed = request->count_column;
    /* The study finds such a count in the files' names. */
    if (typed && g_ascii_strcasecmp(typed, "name") == 0 &&
        !(pm_survey_find(survey, typed) >= 0 && pm_survey_is_numeric(survey, pm_survey_find(survey, typed))))
        return true;
    if (typed && (g_ascii_strcasecmp(typed, "cores") != 0 || pm_survey_find(survey, typed) >= 0))
        return find_typed(counts, typed, count, error);
    for (int i = 0; i < survey->width; i++)
        if (survey->columns[i].source->hint == PM_HINT_COUNT && count->n_factors < PM_MOST_FACTORS)
            count->factors[count->n_factors++] = i;
    if (count->n_factors)
        return true;
    if (pm_survey_is_exported(survey)) {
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
    return choose_process_grid(survey, count) ||
           choose_unnamed(counts, request->count_optional || request->all_metrics, count, error);
}

bool pm_choose_count(const PmSurvey *survey, const PmRequest *request, PmCountColumns *count,
                     PmQuestion *question, GError **error)
{
    Counts counts = find_counts(survey, question);
    *count = (PmCountColumns){0};
    bool chosen = choose(&counts, request, count, error);
    count->ranks = counts.of_kind[PM_KEY_RANKS];
    count->nodes = counts.of_kind[PM_KEY_NODES];
    return chosen;
}
