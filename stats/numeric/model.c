#include "stats/numeric/model.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_multifit.h>
#include <math.h>

/* Timers' own overheads are of this size, so a closer fit is no evidence, unless it is far closer. */
#define TIMING_ERROR 0.002
#define FAR_CLOSER 10

/* Cross-validation has already charged a law for its coefficients; this gives a part of that back. */
#define COEFFICIENT_FACTOR 3

/* A fit may be chosen if it has this much of the greatest weight. */
#define PLAUSIBLE 0.2

/* The choice is made for this multiple of the largest count. */
#define REACH 4

/* Fits with less weight cannot move an interval. */
#define LEAST_WEIGHT 1e-4

#define TAIL 0.025

/* A fit ends when a step gains less than this part of the sum of squares. */
#define SETTLED 1e-10
#define MOST_STEPS 30

typedef struct {
    const double *x;
    const PmSample *y;
    size_t n;
    gsl_matrix *terms; /* a row for each point, relative to the law's value there */
    gsl_vector *targets, *ones;
    gsl_multifit_linear_workspace *workspace;
} Problem;

static PmFit *fit_at(const PmModel *model, size_t index)
{
    return &g_array_index(model->fits, PmFit, index);
}

/* The variance of a sum of the fit's terms, in units of a point's. */
static double leverage(const PmFit *fit, const double *terms)
{
    size_t k = fit->law.n_terms;
    double sum = 0;
    for (size_t i = 0; i < k; i++)
        for (size_t j = 0; j < k; j++)
            sum += terms[i] * fit->covariance[i * k + j] * terms[j];
    return sum;
}

/* Returns false if a square of them would overflow or vanish. */
static bool relative_terms(const PmLaw *law, double x, double y, double *terms)
{
    bool usable = true;
    for (size_t i = 0; i < law->n_terms; i++) {
        terms[i] = pm_term_at(law->terms[i], x) * (law->family == PM_LAW_GUSTAFSON ? y : 1 / y);
        usable &= fabs(terms[i]) < 1e140 && (terms[i] == 0 || fabs(terms[i]) > 1e-140);
    }
    return usable;
}

/* The logarithm of what the terms should add up to at a point, over what they do. */
static double residual(const Problem *problem, const PmLaw *law, size_t point)
{
    double of_time = log(problem->y[point].mean / pm_law_at(law, problem->x[point]));
    return law->family == PM_LAW_GUSTAFSON ? -of_time : of_time;
}

/* Not finite unless the law is positive at every point. */
static double squared_residuals(const Problem *problem, const PmLaw *law)
{
    double sum = 0;
    for (size_t i = 0; i < problem->n; i++)
        sum += pow(residual(problem, law, i), 2);
    return sum;
}

/* Solves the problem with the logarithm made linear about a law, or about the measurements if that is NULL.
 */
static bool solve_about(const Problem *problem, const PmLaw *about, PmFit *fit)
{
    size_t n = problem->n, k = fit->law.n_terms;
    for (size_t i = 0; i < n; i++) {
        double x = problem->x[i], y = about ? pm_law_at(about, x) : problem->y[i].mean;
        if (!relative_terms(&fit->law, x, y, gsl_matrix_ptr(problem->terms, i, 0)))
            return false;
        gsl_vector_set(problem->targets, i, 1 + (about ? residual(problem, about, i) : 0));
    }
    gsl_matrix_view terms = gsl_matrix_submatrix(problem->terms, 0, 0, n, k);
    gsl_matrix_view covariance = gsl_matrix_view_array(fit->covariance, k, k);
    gsl_vector_view coefficients = gsl_vector_view_array(fit->law.coefficients, k);
    double squares;
    return gsl_multifit_wlinear(&terms.matrix, problem->ones, problem->targets, &coefficients.vector,
                                &covariance.matrix, &squares, problem->workspace) == GSL_SUCCESS;
}

/* Least squares on logarithms, since times span decades and their noise grows with them: Gauss-Newton steps,
 * halved until they help. Returns the sum of squares, or NAN. */
static double minimise(const Problem *problem, PmFit *fit)
{
    double squares = solve_about(problem, NULL, fit) ? squared_residuals(problem, &fit->law) : NAN;
    for (int step = 0; step < MOST_STEPS && isfinite(squares); step++) {
        PmLaw before = fit->law;
        if (!solve_about(problem, &before, fit))
            return NAN;
        double after = squared_residuals(problem, &fit->law);
        for (int halvings = 0; halvings < MOST_STEPS && !(after <= squares * (1 + SETTLED)); halvings++) {
            for (size_t i = 0; i < before.n_terms; i++)
                fit->law.coefficients[i] = (fit->law.coefficients[i] + before.coefficients[i]) / 2;
            after = squared_residuals(problem, &fit->law);
        }
        if (after >= squares * (1 - SETTLED))
            return after;
        squares = after;
    }
    return squares;
}

/* A term that is nowhere more than rounding leaves a simpler law under another name. */
static bool uses_every_term(const Problem *problem, const PmLaw *law)
{
    for (size_t term = 0; term < law->n_terms; term++) {
        double largest = 0;
        for (size_t i = 0; i < problem->n; i++)
            largest = fmax(largest, fabs(law->coefficients[term] * gsl_matrix_get(problem->terms, i, term)));
        if (largest < PM_LEAST_ERROR)
            return false;
    }
    return true;
}

/* A point's residual over 1 - its leverage is, to first order, its residual in a fit to the others (Allen's
 * PRESS). The hyperbolic tangent makes that 2 (y - f) / (y + f), so that one wild point cannot decide. */
static bool fit_law(const Problem *problem, PmFit *fit)
{
    double squares = minimise(problem, fit), left_out_squares = 0;
    if (!isfinite(squares) || !pm_law_is_physical(&fit->law, problem->x[0]) ||
        !uses_every_term(problem, &fit->law))
        return false;
    for (size_t i = 0; i < problem->n; i++) {
        double own_part = leverage(fit, gsl_matrix_ptr(problem->terms, i, 0));
        left_out_squares += pow(2 * tanh(residual(problem, &fit->law, i) / (1 - own_part) / 2), 2);
    }
    fit->error = sqrt(left_out_squares / (double)problem->n);
    fit->variance = squares / (double)(problem->n - fit->law.n_terms);
    return isfinite(fit->error);
}

static void pool_repeats(PmModel *model, const PmSample *y)
{
    double squares = 0, freedom = 0, shrinking = 0;
    for (size_t i = 0; i < model->n_points; i++) {
        shrinking += 1 / (double)(y[i].size * model->n_points);
        if (y[i].size > 1) {
            squares += (double)(y[i].size - 1) * pow(y[i].deviation / y[i].mean, 2);
            freedom += (double)(y[i].size - 1);
        }
    }
    model->run_variance = freedom > 0 ? squares / freedom : 0;
    model->mean_variance = model->run_variance * shrinking;
}

/* Errors below this tell no law from another. One below the noise of the repeats is luck. */
static double error_floor(const PmModel *model)
{
    double least = INFINITY;
    for (size_t i = 0; i < model->fits->len; i++)
        least = fmin(least, fit_at(model, i)->error);
    return fmax(CLAMP(FAR_CLOSER * least, PM_LEAST_ERROR, TIMING_ERROR), sqrt(model->mean_variance));
}

/* With unknown noise, a law with k coefficients and the error e has a likelihood that goes as e^-(n - k).
 * Returns the greatest weight. */
static double weigh(PmModel *model)
{
    double least = error_floor(model), greatest = -INFINITY, sum = 0;
    for (size_t i = 0; i < model->fits->len; i++) {
        PmFit *fit = fit_at(model, i);
        double n = (double)model->n_points, k = (double)fit->law.n_terms;
        fit->weight =
            log(fit->law.prior) + k * log(COEFFICIENT_FACTOR) - (n - k) * log(fmax(fit->error, least));
        greatest = fmax(greatest, fit->weight);
    }
    for (size_t i = 0; i < model->fits->len; i++) {
        fit_at(model, i)->weight = exp(fit_at(model, i)->weight - greatest);
        sum += fit_at(model, i)->weight;
    }
    for (size_t i = 0; i < model->fits->len; i++)
        fit_at(model, i)->weight /= sum;
    return 1 / sum;
}

static int by_weight(const void *a, const void *b)
{
    const PmFit *left = a, *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return (left->error > right->error) - (left->error < right->error);
}

static double log_at_reach(const PmModel *model, size_t index)
{
    return log(pm_law_at(&fit_at(model, index)->law, REACH * model->largest));
}

/* Laws that fit alike can part widely beyond the measurements, and noise decides which is heaviest. So the
 * plausible one nearest to the weighted mean of all goes first: its expected squared error is least. */
static void rank(PmModel *model, double greatest_weight)
{
    g_array_sort(model->fits, by_weight);
    double mean = 0;
    for (size_t i = 0; i < model->fits->len; i++)
        mean += fit_at(model, i)->weight * log_at_reach(model, i);
    unsigned best = 0;
    for (unsigned i = 1; i < model->fits->len && fit_at(model, i)->weight >= PLAUSIBLE * greatest_weight; i++)
        if (fabs(log_at_reach(model, i) - mean) < fabs(log_at_reach(model, best) - mean))
            best = i;
    PmFit chosen = *fit_at(model, best);
    g_array_remove_index(model->fits, best);
    g_array_prepend_val(model->fits, chosen);
}

/* Amdahl's law is among Extra-P's too, and must not count twice. */
static bool repeats_amdahl(const PmLaw *law, PmAxis axis)
{
    PmTerm term = law->terms[law->n_terms - 1];
    return axis == PM_AXIS_STRONG && law->family == PM_LAW_EXTRAP && term.numerator == -term.denominator &&
           !term.logs && law->coefficients[law->n_terms - 1] > 0;
}

PmModel *pm_model_fit(const double *x, const PmSample *y, size_t n, PmAxis axis)
{
    g_autoptr(PmModel) model = g_new(PmModel, 1);
    *model = (PmModel){g_array_new(false, false, sizeof(PmFit)), n, x[0], x[n - 1], 0, 0};
    Problem problem = {x,
                       y,
                       n,
                       gsl_matrix_alloc(n, PM_MOST_TERMS),
                       gsl_vector_alloc(n),
                       gsl_vector_alloc(n),
                       gsl_multifit_linear_alloc(n, PM_MOST_TERMS)};
    gsl_vector_set_all(problem.ones, 1);
    g_autoptr(GArray) laws = pm_laws_for(axis, x[0]);
    for (size_t i = 0; i < laws->len; i++) {
        PmFit fit = {.law = g_array_index(laws, PmLaw, i)};
        if (fit.law.n_terms < n && fit_law(&problem, &fit) && !repeats_amdahl(&fit.law, axis))
            g_array_append_val(model->fits, fit);
    }
    gsl_matrix_free(problem.terms);
    gsl_vector_free(problem.targets);
    gsl_vector_free(problem.ones);
    gsl_multifit_linear_free(problem.workspace);
    if (!model->fits->len)
        return NULL;
    pool_repeats(model, y);
    rank(model, weigh(model));
    return g_steal_pointer(&model);
}

void pm_model_free(PmModel *model)
{
    g_array_unref(model->fits);
    g_free(model);
}

const PmFit *pm_model_best_of(const PmModel *model, PmLawFamily family)
{
    for (size_t i = 0; i < model->fits->len; i++)
        if (fit_at(model, i)->law.family == family)
            return fit_at(model, i);
    return NULL;
}

/* What one fit says of the logarithm of a run's time: Student's t, moved and stretched. */
typedef struct {
    double weight, centre, scale, freedom;
} Opinion;

/* A law misses close counts alike, so they are worth less to an interval than their number: one a doubling.
 */
static double independent_points(const PmModel *model)
{
    return fmin((double)model->n_points, fmax(PM_ENOUGH_POINTS, 1 + log2(model->largest / model->smallest)));
}

static bool opinion_of(const PmModel *model, const PmFit *fit, double x, Opinion *opinion)
{
    double value = pm_law_at(&fit->law, x), terms[PM_MOST_TERMS];
    if (!(value > 0 && isfinite(value)) || !relative_terms(&fit->law, x, value, terms))
        return false;
    double variance = fmax(fit->variance, fmax(model->mean_variance, PM_LEAST_ERROR * PM_LEAST_ERROR));
    double misfit = variance - model->mean_variance;
    double doublings = fmax(0, log2(fmax(x / model->largest, model->smallest / x)));
    /* The truth may be none of the laws, and then it drifts away from them at the rate of their misfit. */
    double drift = misfit * doublings * doublings, of_run = misfit + model->run_variance;
    double points = independent_points(model), share = points / (double)model->n_points;
    double of_coefficients = variance * fmax(0, leverage(fit, terms)) / share;
    *opinion = (Opinion){.weight = pow(fit->weight, share),
                         .centre = log(value),
                         .scale = sqrt(of_run + of_coefficients + drift),
                         .freedom = points - (double)fit->law.n_terms};
    return true;
}

/* The mixture's quantile lies between those of its parts. */
static double quantile(const GArray *opinions, double probability)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < opinions->len; i++) {
        Opinion opinion = g_array_index(opinions, Opinion, i);
        double own = opinion.centre + opinion.scale * gsl_cdf_tdist_Pinv(probability, opinion.freedom);
        low = fmin(low, own);
        high = fmax(high, own);
    }
    for (int step = 0; step < 60 && high - low > 1e-6; step++) {
        double middle = (low + high) / 2, excess = 0;
        for (size_t i = 0; i < opinions->len; i++) {
            Opinion opinion = g_array_index(opinions, Opinion, i);
            double below = gsl_cdf_tdist_P((middle - opinion.centre) / opinion.scale, opinion.freedom);
            excess += opinion.weight * (below - probability);
        }
        *(excess < 0 ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

PmPrediction pm_model_predict(const PmModel *model, const PmFit *fit, double x)
{
    Opinion opinion;
    if (!opinion_of(model, fit, x, &opinion))
        return (PmPrediction){NAN, NAN, NAN};
    g_autoptr(GArray) opinions = g_array_new(false, false, sizeof(Opinion));
    for (size_t i = 0; i < model->fits->len; i++)
        if (opinion_of(model, fit_at(model, i), x, &opinion) && opinion.weight >= LEAST_WEIGHT)
            g_array_append_val(opinions, opinion);
    double value = pm_law_at(&fit->law, x);
    if (!opinions->len)
        return (PmPrediction){value, NAN, NAN};
    double low = exp(quantile(opinions, TAIL)), high = exp(quantile(opinions, 1 - TAIL));
    return (PmPrediction){value, low > 0 ? fmin(low, value) : NAN, isfinite(high) ? fmax(high, value) : NAN};
}
