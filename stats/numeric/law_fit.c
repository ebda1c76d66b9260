#include "stats/numeric/law_fit.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_multifit.h>
#include <math.h>

/* A fit ends when a step gains less than this part of the sum of squares. */
#define SETTLED 1e-10
#define MOST_STEPS 30

typedef struct {
    size_t n, k;
    gsl_matrix *terms, *relative; /* a row for each point; the second over the sum of its terms */
    gsl_vector *wanted;           /* what they should add up to */
    gsl_vector *says, *targets;
    gsl_multifit_linear_workspace *workspace;
} Problem;

static void clear_problem(Problem *problem)
{
    gsl_matrix_free(problem->terms);
    gsl_matrix_free(problem->relative);
    gsl_vector_free(problem->wanted);
    gsl_vector_free(problem->says);
    gsl_vector_free(problem->targets);
    gsl_multifit_linear_free(problem->workspace);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, clear_problem)

PmMeasurements pm_measurements(const PmPlace *x, const PmSample *y, size_t n, const PmAxis *axes,
                               size_t n_parameters)
{
    PmDomain domain = {n_parameters, n, .smallest = x[0], .largest = x[0]};
    for (size_t p = 0; p < n_parameters; p++) {
        domain.axes[p] = axes[p];
        for (size_t i = 0; i < n; i++) {
            domain.smallest.of[p] = fmin(domain.smallest.of[p], x[i].of[p]);
            domain.largest.of[p] = fmax(domain.largest.of[p], x[i].of[p]);
        }
    }
    return (PmMeasurements){domain, x, y};
}

double pm_say_of(const PmDomain *domain, double fading, PmPlace place)
{
    double doublings = 0;
    for (size_t p = 0; p < domain->n_parameters; p++)
        doublings += fmax(0, log2(domain->largest.of[p] / place.of[p]));
    return pow(1 + doublings / (double)domain->n_parameters, -fading);
}

static Problem pose(const PmMeasurements *measured, const PmFit *fit)
{
    size_t n = measured->domain.n_points, k = fit->law.n_terms;
    Problem problem = {.n = n,
                       .k = k,
                       .terms = gsl_matrix_alloc(n, k),
                       .relative = gsl_matrix_alloc(n, k),
                       .wanted = gsl_vector_alloc(n),
                       .says = gsl_vector_alloc(n),
                       .targets = gsl_vector_alloc(n),
                       .workspace = gsl_multifit_linear_alloc(n, k)};
    for (size_t i = 0; i < n; i++) {
        double time = measured->y[i].mean;
        for (size_t t = 0; t < k; t++)
            gsl_matrix_set(problem.terms, i, t, pm_term_at(fit->law.terms[t], measured->x[i]));
        gsl_vector_set(problem.wanted, i, fit->law.family == PM_LAW_GUSTAFSON ? 1 / time : time);
        gsl_vector_set(problem.says, i, pm_say_of(&measured->domain, fit->fading, measured->x[i]));
    }
    return problem;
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

/* False if its square would overflow or vanish. */
static bool is_usable(double relative_term)
{
    return fabs(relative_term) < 1e140 && (relative_term == 0 || fabs(relative_term) > 1e-140);
}

double pm_fit_leverage(const PmFit *fit, PmPlace place)
{
    double value = pm_law_at(&fit->law, place), terms[PM_MOST_TERMS];
    for (size_t t = 0; t < fit->law.n_terms; t++) {
        terms[t] =
            pm_term_at(fit->law.terms[t], place) * (fit->law.family == PM_LAW_GUSTAFSON ? value : 1 / value);
        if (!is_usable(terms[t]))
            return NAN;
    }
    return value > 0 && isfinite(value) ? fmax(0, leverage(fit, terms)) : NAN;
}

static double sum_at(const Problem *problem, const PmLaw *law, size_t point)
{
    double sum = 0;
    for (size_t t = 0; t < problem->k; t++)
        sum += law->coefficients[t] * gsl_matrix_get(problem->terms, point, t);
    return sum;
}

static double residual(const Problem *problem, const PmLaw *law, size_t point)
{
    return log(gsl_vector_get(problem->wanted, point) / sum_at(problem, law, point));
}

/* Not finite unless the law is positive at every point. */
static double squared_residuals(const Problem *problem, const PmLaw *law)
{
    double sum = 0;
    for (size_t i = 0; i < problem->n; i++)
        sum += gsl_vector_get(problem->says, i) * pow(residual(problem, law, i), 2);
    return sum;
}

/* Solves the problem with the logarithm made linear about a law, or about the measurements if that is NULL.
 */
static bool solve_about(const Problem *problem, const PmLaw *about, PmFit *fit)
{
    for (size_t i = 0; i < problem->n; i++) {
        double sum = about ? sum_at(problem, about, i) : gsl_vector_get(problem->wanted, i);
        for (size_t t = 0; t < problem->k; t++) {
            double relative = gsl_matrix_get(problem->terms, i, t) / sum;
            if (!is_usable(relative))
                return false;
            gsl_matrix_set(problem->relative, i, t, relative);
        }
        gsl_vector_set(problem->targets, i, 1 + (about ? residual(problem, about, i) : 0));
    }
    gsl_matrix_view covariance = gsl_matrix_view_array(fit->covariance, problem->k, problem->k);
    gsl_vector_view coefficients = gsl_vector_view_array(fit->law.coefficients, problem->k);
    double squares;
    return gsl_multifit_wlinear(problem->relative, problem->says, problem->targets, &coefficients.vector,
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
            largest =
                fmax(largest, fabs(law->coefficients[term] * gsl_matrix_get(problem->relative, i, term)));
        if (largest < PM_LEAST_ERROR)
            return false;
    }
    return true;
}

/* A point's residual over 1 - its leverage is, to first order, its residual in a fit to the others (Allen's
 * PRESS). The hyperbolic tangent makes that 2 (y - f) / (y + f), so that one wild point cannot decide. */
static void cross_validate(const Problem *problem, PmFit *fit)
{
    double plain = 0, weighted = 0, log_says = 0, n = (double)problem->n;
    fit->worst_square = 0;
    for (size_t i = 0; i < problem->n; i++) {
        double say = gsl_vector_get(problem->says, i), off = residual(problem, &fit->law, i);
        double own_part = say * leverage(fit, gsl_matrix_ptr(problem->relative, i, 0));
        double square = pow(2 * tanh(off / (1 - own_part) / 2), 2);
        plain += square;
        weighted += say * square;
        log_says += log(say);
        fit->worst_square = fmax(fit->worst_square, off * off);
    }
    fit->error = sqrt(plain / n);
    /* As in a normal likelihood, the says count by their geometric mean. */
    fit->judged_error = sqrt(weighted / n / exp(log_says / n));
}

bool pm_fit_law(const PmMeasurements *measured, PmFit *fit)
{
    if (fit->law.n_terms >= measured->domain.n_points)
        return false;
    g_auto(Problem) problem = pose(measured, fit);
    double squares = minimise(&problem, fit);
    if (!isfinite(squares) || !pm_law_is_physical(&fit->law, measured->domain.smallest) ||
        !uses_every_term(&problem, &fit->law))
        return false;
    cross_validate(&problem, fit);
    fit->variance = squares / (double)(problem.n - problem.k);
    return isfinite(fit->error);
}
