#include "stats/numeric/model.h"

#include <math.h>
#include <string.h>

#include "stats/numeric/law_search.h"

/* Timers' own overheads are of this size, so a closer fit is no evidence, unless it is far closer. */
#define TIMING_ERROR 0.002
#define FAR_CLOSER 10

/* Cross-validation has already charged a law for its coefficients; this gives a part of that back. */
#define COEFFICIENT_FACTOR 3

/* A fit may be chosen if it has this much of the greatest weight. */
#define PLAUSIBLE 0.2

/* The choice is made for this multiple of the largest count. */
#define REACH 4

/* A fit that fades is chosen over an even one only if it is nearer to the mean of all by this much. */
#define FADING_HANDICAP 0.01

/* A real program follows no law all the way, and the counts nearest to a prediction say most about it. So
 * each law is also fitted with less say for smaller counts, and the errors decide among these fits. */
static const struct {
    double fading, prior;
} FADINGS[] = {{0, 1}, {2, 2}, {4, 2}};

static PmFit *fit_at(const GArray *fits, size_t index)
{
    return &g_array_index(fits, PmFit, index);
}

static void pool_repeats(PmModel *model, const PmSample *y)
{
    double squares = 0, freedom = 0, shrinking = 0;
    for (size_t i = 0; i < model->domain.n_points; i++) {
        shrinking += 1 / (double)(y[i].size * model->domain.n_points);
        if (y[i].size > 1) {
            squares += (double)(y[i].size - 1) * pow(y[i].deviation / y[i].mean, 2);
            freedom += (double)(y[i].size - 1);
        }
    }
    model->run_variance = freedom > 0 ? squares / freedom : 0;
    model->mean_variance = model->run_variance * shrinking;
}

/* The last point jumps if the curve bends upwards there twice as sharply as it has bent anywhere before. */
static void find_jump(PmModel *model, const PmMeasurements *measured)
{
    size_t n = measured->domain.n_points;
    double slope = NAN, before = NAN, sharpest = 0;
    for (size_t i = 1; i < n; i++) {
        sharpest = fmax(sharpest, fabs(slope - before));
        before = slope;
        slope = log(measured->y[i].mean / measured->y[i - 1].mean) /
                log(measured->x[i].of[0] / measured->x[i - 1].of[0]);
    }
    if (measured->domain.n_parameters == 1 && n > PM_FEWEST_POINTS && slope - before > 2 * sharpest) {
        model->after_jump = measured->y[n - 1].mean;
        model->slope_before_jump = before;
    }
}

/* Errors below this tell no law from another. One below the noise of the repeats is luck. */
static double error_floor(const PmModel *model)
{
    double least = INFINITY;
    for (size_t i = 0; i < model->all_fits->len; i++)
        least = fmin(least, fit_at(model->all_fits, i)->error);
    return fmax(CLAMP(FAR_CLOSER * least, PM_LEAST_ERROR, TIMING_ERROR), sqrt(model->mean_variance));
}

/* With unknown noise, a law with k coefficients and the error e has a likelihood that goes as e^-(n - k). */
static void weigh(PmModel *model)
{
    const GArray *fits = model->all_fits;
    double least = error_floor(model), greatest = -INFINITY, sum = 0;
    for (size_t i = 0; i < fits->len; i++) {
        PmFit *fit = fit_at(fits, i);
        double n = (double)model->domain.n_points, k = (double)fit->law.n_terms;
        fit->weight =
            log(fit->law.prior) + k * log(COEFFICIENT_FACTOR) - (n - k) * log(fmax(fit->judged_error, least));
        greatest = fmax(greatest, fit->weight);
    }
    for (size_t i = 0; i < fits->len; i++) {
        fit_at(fits, i)->weight = exp(fit_at(fits, i)->weight - greatest);
        sum += fit_at(fits, i)->weight;
    }
    for (size_t i = 0; i < fits->len; i++)
        fit_at(fits, i)->weight /= sum;
}

static int by_weight(const void *a, const void *b)
{
    const PmFit *left = a, *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return (left->error > right->error) - (left->error < right->error);
}

static double log_at_reach(const PmModel *model, const PmFit *fit)
{
    PmPlace reach = model->domain.largest;
    for (size_t p = 0; p < model->domain.n_parameters; p++)
        reach.of[p] *= REACH;
    return log(pm_law_at(&fit->law, reach));
}

/* Laws that fit alike can part widely beyond the measurements, and noise decides which is heaviest. So this
 * is the plausible one nearest to the weighted mean of all: its expected squared error is least. */
static const PmFit *choose(const PmModel *model)
{
    const GArray *fits = model->all_fits;
    double mean = 0, least = INFINITY;
    const PmFit *best = fit_at(fits, 0);
    for (size_t i = 0; i < fits->len; i++) {
        const PmFit *fit = fit_at(fits, i);
        if (isfinite(log_at_reach(model, fit)))
            mean += fit->weight * log_at_reach(model, fit);
        best = fit->weight > best->weight ? fit : best;
    }
    double greatest = best->weight;
    for (size_t i = 0; i < fits->len; i++) {
        const PmFit *fit = fit_at(fits, i);
        double off = fabs(log_at_reach(model, fit) - mean) + (fit->fading > 0 ? FADING_HANDICAP : 0);
        if (fit->weight >= PLAUSIBLE * greatest && off < least) {
            least = off;
            best = fit;
        }
    }
    return best;
}

static bool have_same_terms(const PmLaw *a, const PmLaw *b)
{
    return a->family == b->family && a->n_terms == b->n_terms && !memcmp(a->terms, b->terms, sizeof a->terms);
}

/* The fits of a law follow one another. The first stands for them, unless another is chosen. */
static void list_laws(PmModel *model, const PmFit *chosen)
{
    PmFit first = *chosen;
    first.weight = 0;
    for (size_t i = 0; i < model->all_fits->len; i++) {
        const PmFit *fit = fit_at(model->all_fits, i);
        if (have_same_terms(&fit->law, &chosen->law))
            first.weight += fit->weight;
        else if (i && have_same_terms(&fit->law, &fit[-1].law))
            fit_at(model->fits, model->fits->len - 1)->weight += fit->weight;
        else
            g_array_append_vals(model->fits, fit, 1);
    }
    g_array_sort(model->fits, by_weight);
    g_array_prepend_val(model->fits, first);
}

/* Amdahl's law is among Extra-P's too, and must not count twice. */
static bool repeats_amdahl(const PmLaw *law, const PmDomain *domain)
{
    PmFactor last = law->terms[law->n_terms - 1].of[0];
    return domain->n_parameters == 1 && domain->axes[0] == PM_AXIS_STRONG && law->family == PM_LAW_EXTRAP &&
           last.numerator == -last.denominator && !last.logs && law->coefficients[law->n_terms - 1] > 0;
}

PmModel *pm_model_fit(const PmMeasurements *measured, bool evenly)
{
    const PmDomain *domain = &measured->domain;
    g_autoptr(PmModel) model = g_new(PmModel, 1);
    *model = (PmModel){.fits = g_array_new(false, false, sizeof(PmFit)),
                       .all_fits = g_array_new(false, false, sizeof(PmFit)),
                       .domain = *domain};
    g_autoptr(GArray) laws = domain->n_parameters > 1 ? pm_search_laws(measured)
                                                      : pm_laws_for(domain->axes[0], domain->smallest.of[0]);
    for (size_t i = 0; i < laws->len; i++) {
        for (size_t f = 0; f < (evenly ? 1 : G_N_ELEMENTS(FADINGS)); f++) {
            PmFit fit = {.law = g_array_index(laws, PmLaw, i), .fading = FADINGS[f].fading};
            fit.law.prior *= FADINGS[f].prior;
            if (pm_fit_law(measured, &fit) && !repeats_amdahl(&fit.law, domain))
                g_array_append_val(model->all_fits, fit);
        }
    }
    if (!model->all_fits->len)
        return NULL;
    pool_repeats(model, measured->y);
    find_jump(model, measured);
    weigh(model);
    list_laws(model, choose(model));
    return g_steal_pointer(&model);
}

void pm_model_free(PmModel *model)
{
    g_array_unref(model->fits);
    g_array_unref(model->all_fits);
    g_free(model);
}

const PmFit *pm_model_best_of(const PmModel *model, PmLawFamily family)
{
    for (size_t i = 0; i < model->fits->len; i++)
        if (fit_at(model->fits, i)->law.family == family)
            return fit_at(model->fits, i);
    return NULL;
}
