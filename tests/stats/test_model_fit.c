/* The fitting kernel on seeded synthetic laws. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/numeric/model.h"
#include "tests/support/support.h"

enum {
    POINTS = 7,
    CASES = 100,
};

static const double COUNTS[POINTS] = {1, 2, 4, 8, 16, 32, 64};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

static PmModel *fit_noisy(const PmLaw *law, PmAxis axis, double noise, gsl_rng *random)
{
    PmSample y[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        y[i] = (PmSample){1, pm_law_at(law, COUNTS[i]) * exp(noise * gsl_ran_ugaussian(random)), NAN};
    return pm_model_fit(COUNTS, y, POINTS, axis);
}

static void test_every_exact_law_is_recovered(void)
{
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    for (PmAxis axis = PM_AXIS_STRONG; axis <= PM_AXIS_WEAK; axis++) {
        g_autoptr(GArray) laws = pm_laws_for(axis, 1);
        for (size_t i = 0; i < laws->len; i++) {
            PmLaw law = g_array_index(laws, PmLaw, i);
            for (size_t t = 0; t < law.n_terms; t++)
                law.coefficients[t] = (double)(2 + t);
            if (!pm_law_is_physical(&law, 1))
                continue;
            g_autoptr(PmModel) model = fit_noisy(&law, axis, 0, random);
            g_autofree char *planted = pm_law_formula(&law, "p", 1);
            g_autofree char *found = pm_law_formula(&pm_model_best(model)->law, "p", 1);
            g_assert_cmpstr(found, ==, planted);
        }
    }
}

static void test_noisy_law_is_found_and_covered(void)
{
    const PmLaw amdahl = {PM_LAW_AMDAHL, 1, 2, {{0, 1, 0}, {-1, 1, 0}}, {3, 100}};
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    int right = 0, covered = 0, narrow = 0;
    for (int i = 0; i < CASES; i++) {
        g_autoptr(PmModel) model = fit_noisy(&amdahl, PM_AXIS_STRONG, 0.02, random);
        PmPrediction at = pm_model_predict(model, pm_model_best(model), 256);
        double run = (3 + 100.0 / 256) * exp(0.02 * gsl_ran_ugaussian(random));
        right += pm_model_best(model)->law.family == PM_LAW_AMDAHL;
        covered += at.low < run && run < at.high;
        narrow += at.high < 2 * at.low;
    }
    g_assert_cmpint(right, >=, 90);
    g_assert_cmpint(covered, >=, 95);
    g_assert_cmpint(narrow, >=, 90);
}

/* Random walks follow no law at all. */
static void test_predictions_are_positive_and_ordered(void)
{
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    for (unsigned i = 0; i < CASES; i++) {
        PmSample y[POINTS];
        double level = 0, trend = gsl_ran_flat(random, -2, 2);
        for (size_t p = 0; p < POINTS; p++) {
            level += trend + gsl_ran_gaussian(random, 0.5);
            y[p] = (PmSample){1, exp(level), NAN};
        }
        g_autoptr(PmModel) model = pm_model_fit(COUNTS, y, 3 + i % 5, (PmAxis)(i % 3));
        for (int power = 0; power <= 21; power += 7) {
            PmPrediction at = pm_model_predict(model, pm_model_best(model), exp2(power));
            g_assert_true(at.value > 0 && isfinite(at.value));
            g_assert_true(0 < at.low && at.low <= at.value && at.value <= at.high);
        }
    }
}

static void test_unit_of_time_is_immaterial(void)
{
    PmLaw law = {PM_LAW_USL, 1, 3, {{0, 1, 0}, {-1, 1, 0}, {1, 1, 0}}, {3, 100, 0.1}};
    PmPrediction at[2];
    for (size_t unit = 0; unit < 2; unit++) {
        g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
        g_autoptr(PmModel) model = fit_noisy(&law, PM_AXIS_STRONG, 0.05, random);
        at[unit] = pm_model_predict(model, pm_model_best(model), 256);
        for (size_t t = 0; t < law.n_terms; t++)
            law.coefficients[t] *= 1e9;
    }
    assert_near(at[1].value / at[0].value, 1e9, 1e-5);
    assert_near(at[1].high / at[0].high, 1e9, 1e-5);
}

/* By hand: the terms leave 0.0123 at 2, and four digits would leave 0.01. */
static void test_formula_has_digits_for_cancelling_terms(void)
{
    const PmLaw law = {PM_LAW_EXTRAP, 1, 2, {{0, 1, 0}, {0, 1, 1}}, {-12.3333, 12.3456}};
    g_autofree char *near = pm_law_formula(&law, "p", 2), *far = pm_law_formula(&law, "p", 1024);
    g_assert_cmpstr(near, ==, "12.3456*log2(p) - 12.3333");
    g_assert_cmpstr(far, ==, "12.35*log2(p) - 12.33");
}

TEST_SUITE(model_fit)
{
    g_test_add_func("/model-fit/every-exact-law-is-recovered", test_every_exact_law_is_recovered);
    g_test_add_func("/model-fit/noisy-law-is-found-and-covered", test_noisy_law_is_found_and_covered);
    g_test_add_func("/model-fit/predictions-are-positive-and-ordered",
                    test_predictions_are_positive_and_ordered);
    g_test_add_func("/model-fit/unit-of-time-is-immaterial", test_unit_of_time_is_immaterial);
    g_test_add_func("/model-fit/formula-has-digits", test_formula_has_digits_for_cancelling_terms);
    return g_test_run();
}
