#include "stats/numeric/law_search.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum {
    MOST_PRODUCTS = PM_MOST_TERMS - 1,
    MOST_BASIS = PM_MOST_TERMS + MOST_PRODUCTS * PM_MOST_PARAMETERS,
    BEAM = 12,          /* sums of each length that are improved and extended */
    KEPT_OF_SCAN = 6,   /* terms */
    KEPT_FOR_FITS = 40, /* sums of each length */
    MOST_ROUNDS = 8,
};

/* There are so many terms that one of them fits any noise a little, so each lowers a law's prior. So does
 * each factor in it. */
#define TERM_PRIOR 0.05
#define FACTOR_PRIOR 0.3

/* A cost falls with the workers as often as it grows, but seldom faster than 1/p, or with a size. */
#define UNUSUAL_FALL 0.1

/* The search runs with the plainest factors first, as among all of them it would be lured to odd ones that
 * stand in for two terms. These are the least priors of each stage. */
static const double STAGES[] = {0.9 * FACTOR_PRIOR, 0.4 * FACTOR_PRIOR, 0.15 * FACTOR_PRIOR, 0};

/* A column of which less than this part of the squared length is left adds nothing to a basis. */
#define DEPENDENT 1e-12

/* An index into each parameter's factors, where 0 is the factor 1. */
typedef struct {
    int of[PM_MOST_PARAMETERS];
} Product;

typedef struct {
    size_t count;
    Product products[MOST_PRODUCTS];
    double score; /* the lower the better */
    bool improved;
} Sum;

/* Sums are compared by linear least squares on the relative errors: each column is a term over the measured
 * times, and the columns should add up to 1. */
typedef struct {
    const PmMeasurements *measured;
    size_t n;
    GArray *factors[PM_MOST_PARAMETERS]; /* 1, and then by falling prior */
    size_t in_use[PM_MOST_PARAMETERS];
    double *values[PM_MOST_PARAMETERS]; /* factors x points, the largest of each factor being 1 */
    double *costs[PM_MOST_PARAMETERS];  /* by factor, minus the logarithm of its prior */
    double *inverse_times;
    GArray *sums[MOST_PRODUCTS + 1]; /* by length */
} Search;

static void clear_search(Search *search)
{
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++) {
        g_array_unref(search->factors[p]);
        g_free(search->values[p]);
        g_free(search->costs[p]);
    }
    for (size_t length = 0; length <= MOST_PRODUCTS; length++)
        g_array_unref(search->sums[length]);
    g_free(search->inverse_times);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static void scale_to_one(double *values, size_t n)
{
    cblas_dscal((int)n, 1 / fabs(values[cblas_idamax((int)n, values, 1)]), values, 1);
}

/* Oddity counts twice, as it has more ways to fit noise here than in a law of one parameter. */
static double prior_of(PmFactor factor, PmAxis axis)
{
    bool falls = factor.numerator < 0 || factor.logs < 0;
    PmFactor growing = {abs(factor.numerator), factor.denominator, abs(factor.logs)};
    bool is_unusual =
        falls && (axis == PM_AXIS_SIZE || factor.logs || growing.numerator > factor.denominator);
    return FACTOR_PRIOR * pow(pm_factor_prior(growing, axis), 2) * (is_unusual ? UNUSUAL_FALL : 1);
}

static int by_prior(const void *a, const void *b, void *axis)
{
    double left = prior_of(*(const PmFactor *)a, *(PmAxis *)axis);
    double right = prior_of(*(const PmFactor *)b, *(PmAxis *)axis);
    return (left < right) - (left > right);
}

static void tabulate_factors(Search *search, size_t parameter)
{
    const PmDomain *domain = &search->measured->domain;
    GArray *factors = parameter < domain->n_parameters ? pm_factors_from(domain->smallest.of[parameter])
                                                       : g_array_new(false, false, sizeof(PmFactor));
    g_array_sort_with_data(factors, by_prior, (void *)&domain->axes[parameter]);
    search->factors[parameter] = g_array_prepend_vals(factors, &(PmFactor){0}, 1);
    search->values[parameter] = g_new(double, factors->len * search->n);
    search->costs[parameter] = g_new0(double, factors->len);
    for (size_t f = 0; f < factors->len; f++) {
        PmFactor factor = g_array_index(factors, PmFactor, f);
        double *values = search->values[parameter] + f * search->n;
        for (size_t i = 0; i < search->n; i++)
            values[i] = pm_factor_at(factor, search->measured->x[i].of[parameter]);
        scale_to_one(values, search->n);
        if (f)
            search->costs[parameter][f] = -log(prior_of(factor, domain->axes[parameter]));
    }
}

static double cost_of(const Search *search, Product product)
{
    double cost = -log(TERM_PRIOR);
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
        cost += search->costs[p][product.of[p]];
    return cost;
}

static void fill_column(const Search *search, Product product, double *column)
{
    memcpy(column, search->inverse_times, search->n * sizeof *column);
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++) {
        const double *values = search->values[p] + (size_t)product.of[p] * search->n;
        for (size_t i = 0; product.of[p] && i < search->n; i++)
            column[i] *= values[i];
    }
}

/* Orthonormal columns, and what they leave of the ones. */
typedef struct {
    int n, count;
    double *left, *columns;
} Basis;

static void clear_basis(Basis *basis)
{
    g_free(basis->left);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Basis, clear_basis)

static double *next_column(const Basis *basis)
{
    return basis->columns + (size_t)basis->count * (size_t)basis->n;
}

/* Takes in the next column, by Gram and Schmidt's method. */
static void extend(Basis *basis)
{
    int n = basis->n;
    double *column = next_column(basis), before = cblas_ddot(n, column, 1, column, 1);
    for (const double *other = basis->columns; other < column; other += n)
        cblas_daxpy(n, -cblas_ddot(n, other, 1, column, 1), other, 1, column, 1);
    double after = cblas_ddot(n, column, 1, column, 1);
    if (!(after > DEPENDENT * before))
        return;
    cblas_dscal(n, 1 / sqrt(after), column, 1);
    cblas_daxpy(n, -cblas_ddot(n, column, 1, basis->left, 1), column, 1, basis->left, 1);
    basis->count++;
}

/* Of the constant and the sum's terms. With `loose` their exponents may shift too, to first order. */
static Basis basis_of(const Search *search, const Sum *sum, bool loose)
{
    size_t n = search->n;
    double *room = g_new(double, (MOST_BASIS + 2) * n);
    Basis basis = {(int)n, 0, room, room + n};
    for (size_t i = 0; i < n; i++)
        basis.left[i] = 1;
    fill_column(search, (Product){{0}}, next_column(&basis));
    extend(&basis);
    for (size_t t = 0; t < sum->count; t++) {
        fill_column(search, sum->products[t], next_column(&basis));
        extend(&basis);
        for (size_t p = 0; loose && p < search->measured->domain.n_parameters; p++) {
            double *column = next_column(&basis);
            fill_column(search, sum->products[t], column);
            for (size_t i = 0; i < n; i++)
                column[i] *= log(search->measured->x[i].of[p]);
            extend(&basis);
        }
    }
    return basis;
}

/* Minus the logarithm of the likelihood that model.c weighs by. */
static double misfit_cost(const Search *search, double squares, size_t coefficients)
{
    double n = (double)search->n;
    return (n - (double)coefficients) / 2 * log(fmax(squares / n, PM_LEAST_ERROR * PM_LEAST_ERROR));
}

static int by_factors(const void *a, const void *b)
{
    const Product *left = a, *right = b;
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
        if (left->of[p] != right->of[p])
            return (left->of[p] < right->of[p]) - (left->of[p] > right->of[p]);
    return 0;
}

static int by_score(const void *a, const void *b)
{
    const Sum *left = a, *right = b;
    return (left->score > right->score) - (left->score < right->score);
}

static PmLaw law_of(const Search *search, const Sum *sum, bool with_constant)
{
    PmLaw law = {.family = sum->count ? PM_LAW_EXTRAP : PM_LAW_CONSTANT,
                 .prior = with_constant ? 1 : PM_NO_CONSTANT_PRIOR,
                 .n_terms = with_constant};
    for (size_t t = 0; t < sum->count; t++, law.n_terms++) {
        law.prior *= exp(-cost_of(search, sum->products[t]));
        for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
            law.terms[law.n_terms].of[p] =
                g_array_index(search->factors[p], PmFactor, sum->products[t].of[p]);
    }
    return law;
}

/* Scores the sum with one more term, and keeps it unless it is known. */
static void record(const Search *search, Sum sum, Product added)
{
    sum.products[sum.count++] = added;
    qsort(sum.products, sum.count, sizeof *sum.products, by_factors);
    GArray *sums = search->sums[sum.count];
    for (size_t i = 0; i < sums->len; i++)
        if (!memcmp(g_array_index(sums, Sum, i).products, sum.products, sum.count * sizeof *sum.products))
            return;
    g_auto(Basis) basis = basis_of(search, &sum, false);
    sum.score = misfit_cost(search, cblas_ddot(basis.n, basis.left, 1, basis.left, 1), sum.count + 1);
    for (size_t t = 0; t < sum.count; t++)
        sum.score += cost_of(search, sum.products[t]);
    sum.improved = false;
    if ((size_t)basis.count == sum.count + 1 && isfinite(sum.score))
        g_array_append_val(sums, sum);
}

typedef struct {
    Product products[KEPT_OF_SCAN];
    double scores[KEPT_OF_SCAN];
    size_t count;
} Shortlist;

static void offer(Shortlist *list, Product product, double score)
{
    if (!isfinite(score) || (list->count == KEPT_OF_SCAN && score >= list->scores[KEPT_OF_SCAN - 1]))
        return;
    size_t at = list->count < KEPT_OF_SCAN ? list->count++ : KEPT_OF_SCAN - 1;
    for (; at > 0 && list->scores[at - 1] > score; at--) {
        list->products[at] = list->products[at - 1];
        list->scores[at] = list->scores[at - 1];
    }
    list->products[at] = product;
    list->scores[at] = score;
}

/* For each pair of a factor of `a` and one of `b`, the sum over the points of their product times `weights`.
 * With `squared`, of the squares of all three. */
static void sum_pairs(const Search *search, size_t a, size_t b, const double *weights, bool squared,
                      double *sums)
{
    size_t n = search->n, rows = search->in_use[a], columns = search->in_use[b];
    g_autofree double *left = g_new(double, (rows + columns) * n);
    double *right = memcpy(left + rows * n, search->values[b], columns * n * sizeof *left);
    for (size_t f = 0; f < rows; f++)
        for (size_t i = 0; i < n; i++)
            left[f * n + i] = search->values[a][f * n + i] * weights[i];
    for (size_t i = 0; squared && i < (rows + columns) * n; i++)
        left[i] *= left[i];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)columns, (int)n, 1, left, (int)n,
                right, (int)n, 0, sums, (int)columns);
}

/* Tries every factor of two parameters in `product` as an addition to the basis. Matrix products give each
 * such column's squared length, and its products with what is left and with the basis. */
static void scan_pair(const Search *search, const Basis *basis, Product product, size_t a, size_t b,
                      Shortlist *list)
{
    size_t n = search->n, columns = search->in_use[b], pairs = search->in_use[a] * columns;
    g_autofree double *common = g_new(double, 2 * n), *lengths = g_new(double, 3 * pairs);
    double *weights = common + n, *free_lengths = lengths + pairs, *along = free_lengths + pairs;
    product.of[a] = product.of[b] = 0;
    fill_column(search, product, common);
    sum_pairs(search, a, b, common, true, lengths);
    memcpy(free_lengths, lengths, pairs * sizeof *lengths);
    for (int c = 0; c <= basis->count; c++) {
        const double *column = c < basis->count ? basis->columns + (size_t)c * n : basis->left;
        for (size_t i = 0; i < n; i++)
            weights[i] = common[i] * column[i];
        sum_pairs(search, a, b, weights, false, along);
        for (size_t i = 0; c < basis->count && i < pairs; i++)
            free_lengths[i] -= along[i] * along[i];
    }
    double squares = cblas_ddot(basis->n, basis->left, 1, basis->left, 1);
    for (size_t i = 0; i < pairs; i++) {
        /* A cost is not negative. */
        if (!(along[i] > 0 && free_lengths[i] > DEPENDENT * lengths[i]))
            continue;
        product.of[a] = (int)(i / columns);
        product.of[b] = (int)(i % columns);
        double left = squares - along[i] * along[i] / free_lengths[i];
        offer(list, product, misfit_cost(search, left, (size_t)basis->count + 1) + cost_of(search, product));
    }
}

/* Records the sum with each of the best further terms. Of three parameters, one at a time keeps its factor in
 * `start`. */
static void add_best_terms(const Search *search, Sum sum, Product start, bool loose)
{
    g_auto(Basis) basis = basis_of(search, &sum, loose);
    size_t parameters = search->measured->domain.n_parameters;
    for (size_t a = 0; (size_t)basis.count + 1 < search->n && a < parameters; a++) {
        for (size_t b = a + 1; b < parameters; b++) {
            Shortlist list = {0};
            scan_pair(search, &basis, start, a, b, &list);
            for (size_t i = 0; i < list.count; i++)
                record(search, sum, list.products[i]);
        }
    }
}

/* Two wrong terms can make up for each other, so that neither can be mended alone. Hence each is also
 * replaced while the others are loose. */
static void replace_each_term(const Search *search, Sum sum)
{
    for (size_t t = 0; t < sum.count; t++) {
        Sum others = sum;
        others.products[t] = others.products[--others.count];
        add_best_terms(search, others, sum.products[t], false);
        if (!others.count)
            continue;
        add_best_terms(search, others, sum.products[t], true);
        /* What is left may be better than any shorter sum so far. */
        Product last = others.products[--others.count];
        record(search, others, last);
    }
}

static void improve(const Search *search, GArray *sums)
{
    g_array_sort(sums, by_score);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (size_t i = 0, best = MIN(BEAM, sums->len); i < best; i++) {
            Sum sum = g_array_index(sums, Sum, i);
            g_array_index(sums, Sum, i).improved = true;
            if (!sum.improved)
                replace_each_term(search, sum);
        }
        g_array_sort(sums, by_score);
    }
}

static void run_stage(Search *search, double least_prior)
{
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
        while (search->in_use[p] < search->factors[p]->len &&
               exp(-search->costs[p][search->in_use[p]]) >= least_prior)
            search->in_use[p]++;
    for (size_t length = 1; length <= MOST_PRODUCTS; length++) {
        const GArray *shorter = search->sums[length - 1];
        for (size_t i = 0; i < search->sums[length]->len; i++)
            g_array_index(search->sums[length], Sum, i).improved = false;
        for (size_t i = 0; i < MIN(BEAM, shorter->len); i++)
            for (int loose = 0; loose <= (length > 1); loose++)
                add_best_terms(search, g_array_index(shorter, Sum, i), (Product){{0}}, loose);
        improve(search, search->sums[length]);
    }
}

GArray *pm_search_laws(const PmMeasurements *measured)
{
    size_t n = measured->domain.n_points;
    g_auto(Search) search = {.measured = measured, .n = n, .inverse_times = g_new(double, n)};
    for (size_t i = 0; i < n; i++)
        search.inverse_times[i] = 1 / measured->y[i].mean;
    scale_to_one(search.inverse_times, n);
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
        tabulate_factors(&search, p);
    for (size_t length = 0; length <= MOST_PRODUCTS; length++)
        search.sums[length] = g_array_new(false, false, sizeof(Sum));
    g_array_append_vals(search.sums[0], &(Sum){0}, 1);

    for (size_t stage = 0; stage < G_N_ELEMENTS(STAGES); stage++)
        run_stage(&search, STAGES[stage]);
    GArray *laws = g_array_new(false, false, sizeof(PmLaw));
    for (size_t length = 0; length <= MOST_PRODUCTS; length++) {
        GArray *sums = search.sums[length];
        g_array_sort(sums, by_score);
        for (size_t i = 0; i < MIN(KEPT_FOR_FITS, sums->len); i++)
            for (int with_constant = 1; with_constant >= !length; with_constant--)
                g_array_append_vals(
                    laws, (PmLaw[]){law_of(&search, &g_array_index(sums, Sum, i), with_constant)}, 1);
    }
    return laws;
}
