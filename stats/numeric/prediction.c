#include "stats/numeric/prediction.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Fits with less weight cannot move an interval. */
#define LEAST_WEIGHT 1e-4

#define TAIL 0.025

/* The truth may be none of the laws. It then drifts from one by this many times its misfit a doubling. */
#define DRIFT 2

/* Beyond the measurements a run can meet what has left no trace in them, such as another level of the
 * network. These are the margins for that, as logarithms, at one doubling. New costs are commoner than new
 * gains. */
#define UNSEEN_COST 0.27
#define UNSEEN_GAIN 0.13

/* No machine's times follow a law so closely. Counts and calculated values do, and hold no surprises. */
#define EXACT_ERROR 1e-4

/* What one fit says of the logarithm of a run's time: Student's t, moved and stretched. */
typedef struct {
    double weight, centre, scale, freedom;
} Opinion;

/* A law misses close counts alike, so they are worth less to an interval than their number: one a doubling.
 */
static double independent_points(const PmDomain *domain)
{
    double points = 1, fewest = PM_ENOUGH_POINTS * (double)domain->n_parameters;
    for (size_t p = 0; p < domain->n_parameters; p++)
        points *= 1 + log2(domain->largest.of[p] / domain->smallest.of[p]);
    return fmin((double)domain->n_points, fmax(fewest, points));
}

double pm_doublings_outside(const PmDomain *domain, PmPlace place)
{
    double doublings = 0;
    for (size_t p = 0; p < domain->n_parameters; p++) {
        double beyond = fmax(place.of[p] / domain->largest.of[p], domain->smallest.of[p] / place.of[p]);
        doublings = hypot(doublings, fmax(0, log2(beyond)));
    }
    return doublings;
}

static bool opinion_of(const PmModel *model, const PmFit *fit, PmPlace place, Opinion *opinion)
{
    const PmDomain *domain = &model->domain;
    double points = independent_points(domain), share = points / (double)domain->n_points;
    double weight = pow(fit->weight, share), leverage = pm_fit_leverage(fit, place);
    if (weight < LEAST_WEIGHT || isnan(leverage))
        return false;
    double variance = fmax(fit->variance, fmax(model->mean_variance, PM_LEAST_ERROR * PM_LEAST_ERROR));
    /* Where points had less say the fit misses by more, but not by more than it is seen to. */
    double here =
        fmax(variance, fmin(fit->variance / pm_say_of(domain, fit->fading, place), fit->worst_square));
    double misfit = here - model->mean_variance, doublings = pm_doublings_outside(domain, place);
    double drift = misfit * pow(DRIFT * doublings, 2), of_run = misfit + model->run_variance;
    *opinion = (Opinion){.weight = weight,
                         .centre = log(pm_law_at(&fit->law, place)),
                         .scale = sqrt(of_run + variance * leverage / share + drift),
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

static bool is_exact(const PmModel *model)
{
    bool enough = model->domain.n_points >= PM_ENOUGH_POINTS;
    return pm_model_best(model)->error < (enough ? EXACT_ERROR : PM_LEAST_ERROR);
}

PmPrediction pm_model_predict(const PmModel *model, const PmFit *fit, PmPlace place)
{
    if (isnan(pm_fit_leverage(fit, place)))
        return (PmPrediction){NAN, NAN, NAN};
    g_autoptr(GArray) opinions = g_array_new(false, false, sizeof(Opinion));
    Opinion opinion;
    for (size_t i = 0; i < model->all_fits->len; i++)
        if (opinion_of(model, &g_array_index(model->all_fits, PmFit, i), place, &opinion))
            g_array_append_val(opinions, opinion);
    double value = pm_law_at(&fit->law, place);
    if (!opinions->len)
        return (PmPrediction){value, NAN, NAN};
    double below = fmax(0, log(value) - quantile(opinions, TAIL));
    double above = fmax(0, quantile(opinions, 1 - TAIL) - log(value));
    double unseen = is_exact(model) ? 0 : sqrt(pm_doublings_outside(&model->domain, place));
    double low = value / exp(hypot(below, UNSEEN_GAIN * unseen));
    /* The laws take a jump for the start of steep growth, but it may be a step, after which all goes on as
     * before. */
    double ahead = place.of[0] / model->domain.largest.of[0];
    if (model->after_jump > 0 && ahead > 1 && unseen > 0)
        low = fmin(low, model->after_jump * pow(ahead, model->slope_before_jump) / exp(UNSEEN_GAIN * unseen));
    double high = value * exp(hypot(above, UNSEEN_COST * unseen));
    return (PmPrediction){value, low > 0 ? low : NAN, isfinite(high) ? high : NAN};
}
