/* The fitting kernel on seeded synthetic laws. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/numeric/prediction.h"
#include "tests/support/support.h"

enum {
    POINTS = 7,
    CASES = 100,
};

static const PmPlace COUNTS[POINTS] = {{{1}}, {{2}}, {{4}}, {{8}}, {{16}}, {{32}}, {{64}}};
static const char *const NAMES[] = {"p", "n", "m"};

#define AT(...) ((PmPlace){{__VA_ARGS__}})

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

static PmModel *fit_counts(const PmSample *y, size_t n, PmAxis axis)
{
    PmMeasurements measured = pm_measurements(COUNTS, y, n, &axis, 1);
    return pm_model_fit(&measured, false);
}

static PmModel *fit_noisy(const PmLaw *law, PmAxis axis, double noise, gsl_rng *random)
{
    PmSample y[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        y[i] = (PmSample){1, pm_law_at(law, COUNTS[i]) * exp(noise * gsl_ran_ugaussian(random)), NAN};
    return fit_counts(y, POINTS, axis);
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
            if (!pm_law_is_physical(&law, AT(1)))
                continue;
            g_autoptr(PmModel) model = fit_noisy(&law, axis, 0, random);
            g_autofree char *planted = pm_law_formula(&law, NAMES, AT(1));
            g_autofree char *found = pm_law_formula(&pm_model_best(model)->law, NAMES, AT(1));
            g_assert_cmpstr(found, ==, planted);
        }
    }
}

static void test_noisy_law_is_found_and_covered(void)
{
    const PmLaw amdahl = {PM_LAW_AMDAHL, 1, 2, {{{{0, 1, 0}}}, {{{-1, 1, 0}}}}, {3, 100}};
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    int right = 0, covered = 0, narrow = 0;
    for (int i = 0; i < CASES; i++) {
        g_autoptr(PmModel) model = fit_noisy(&amdahl, PM_AXIS_STRONG, 0.02, random);
        PmPrediction at = pm_model_predict(model, pm_model_best(model), AT(256));
        double run = (3 + 100.0 / 256) * exp(0.02 * gsl_ran_ugaussian(random));
        right += pm_model_best(model)->law.family == PM_LAW_AMDAHL;
        covered += at.low < run && run < at.high;
        narrow += at.high < 2.5 * at.low;
    }
    g_assert_cmpint(right, >=, 90);
    g_assert_cmpint(covered, >=, 95);
    g_assert_cmpint(narrow, >=, 90);
}

/* From SciPy: least_squares on the logarithms, with residuals times (1 + log2(64 / p))^-2. */
static void test_fading_fit(void)
{
    const double times[POINTS] = {100, 60, 36, 20, 10.5, 6.5, 4.5};
    PmSample y[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        y[i] = (PmSample){1, times[i], NAN};
    PmMeasurements measured = pm_measurements(COUNTS, y, POINTS, &(PmAxis){PM_AXIS_STRONG}, 1);
    PmFit fit = {.law = {PM_LAW_AMDAHL, 1, 2, {{{{0}}}, {{{-1, 1, 0}}}}, {0}}, .fading = 4};
    g_assert_true(pm_fit_law(&measured, &fit));
    assert_near(fit.law.coefficients[0], 2.48455, 1e-4);
    assert_near(fit.law.coefficients[1], 128.9729, 1e-3);
}

/* From 8 on the times are 2 + 128/p, and below that 20% less, as on one node. An even fit misses 256 by 21%.
 */
static void test_larger_counts_decide(void)
{
    PmSample y[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        y[i] = (PmSample){1, (2 + 128 / COUNTS[i].of[0]) * (i < 3 ? 0.8 : 1), NAN};
    g_autoptr(PmModel) model = fit_counts(y, POINTS, PM_AXIS_STRONG);
    assert_near(pm_model_predict(model, pm_model_best(model), AT(256)).value, 2.5, 0.08);
}

/* A quiet weak study, in which a cost that the last measurement hardly shows comes to a tenth or more. */
static void test_quiet_study_leaves_room_for_new_costs(void)
{
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int round = 0; round < 20; round++) {
        const PmLaw law = {PM_LAW_EXTRAP, 1, 2, {{{{0}}}, {{{0, 1, 1}}}}, {1, 0.01}};
        g_autoptr(PmModel) model = fit_noisy(&law, PM_AXIS_WEAK, 0.002, random);
        PmPrediction beyond = pm_model_predict(model, pm_model_best(model), AT(256));
        PmPrediction within = pm_model_predict(model, pm_model_best(model), AT(24));
        g_assert_cmpfloat(beyond.high, >, 1.08 * gsl_ran_flat(random, 1.1, 1.3));
        g_assert_cmpfloat(within.high / within.low, <, 1.05);
    }
}

static void test_a_jump_may_be_a_step(void)
{
    const double times[POINTS] = {1, 1.01, 1.01, 1.02, 1.03, 1.03, 1.6};
    PmSample y[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        y[i] = (PmSample){1, times[i], NAN};
    g_autoptr(PmModel) model = fit_counts(y, POINTS, PM_AXIS_WEAK);
    g_assert_cmpfloat(pm_model_predict(model, pm_model_best(model), AT(256)).low, <, 1.6);
}

/* On a grid of five values for each parameter, of which one point in `thinning` is measured. */
static PmModel *fit_grid(const PmLaw *law, size_t parameters, size_t thinning, double noise, gsl_rng *random)
{
    PmPlace x[125];
    PmSample y[125];
    size_t n = 0;
    for (size_t i = 0; i < (parameters == 2 ? 25 : 125); i += thinning, n++) {
        size_t row = i / 5 % 5, layer = i / 25;
        x[n] = AT(2 << i % 5, 10 << row, parameters == 2 ? 0 : (double)(1 + layer));
        y[n] = (PmSample){1, pm_law_at(law, x[n]) * exp(noise * gsl_ran_ugaussian(random)), NAN};
    }
    PmMeasurements measured =
        pm_measurements(x, y, n, (PmAxis[]){PM_AXIS_STRONG, PM_AXIS_SIZE, PM_AXIS_SIZE}, parameters);
    return pm_model_fit(&measured, false);
}

static void test_laws_of_several_parameters(void)
{
    const PmFactor one = {0}, shared = {-1, 1, 0}, linear = {1, 1, 0}, tree = {0, 1, 1}, square = {2, 1, 0};
    const struct {
        size_t parameters;
        PmTerm first, second;
    } cases[] = {
        {2, {{shared, linear}}, {{tree}}},
        {2, {{shared, {4, 1, 0}}}, {{{-1, 2, 0}, square}}},
        {2, {{linear}}, {{one, {1, 1, 1}}}},
        {3, {{shared, square, linear}}, {{tree, one, linear}}},
    };
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        PmPlace middle = AT(8, 40, 3), far = AT(128, 640, cases[i].parameters == 2 ? 0 : 10);
        PmLaw law = {PM_LAW_EXTRAP, 1, 3, {{{one}}, cases[i].first, cases[i].second}, {1}};
        for (size_t t = 1; t < law.n_terms; t++)
            law.coefficients[t] = 2 / pm_term_at(law.terms[t], middle);
        size_t sparse = cases[i].parameters == 2 ? 2 : 3;
        g_autoptr(PmModel) exact = fit_grid(&law, cases[i].parameters, sparse, 0, random);
        assert_near(pm_law_at(&pm_model_best(exact)->law, far) / pm_law_at(&law, far), 1, 1e-6);
        g_autoptr(PmModel) noisy = fit_grid(&law, cases[i].parameters, sparse - 1, 0.01, random);
        PmPrediction at = pm_model_predict(noisy, pm_model_best(noisy), far);
        assert_near(at.value / pm_law_at(&law, far), 1, 0.1);
        g_assert_true(at.low < pm_law_at(&law, far) && pm_law_at(&law, far) < at.high);
    }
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
        g_autoptr(PmModel) model = fit_counts(y, 3 + i % 5, (PmAxis)(i % 3));
        for (int power = 0; power <= 21; power += 7) {
            PmPrediction at = pm_model_predict(model, pm_model_best(model), AT(exp2(power)));
            g_assert_true(at.value > 0 && isfinite(at.value));
            g_assert_true(0 < at.low && at.low <= at.value && at.value <= at.high);
        }
    }
}

static void test_unit_of_time_is_immaterial(void)
{
    PmLaw law = {PM_LAW_USL, 1, 3, {{{{0, 1, 0}}}, {{{-1, 1, 0}}}, {{{1, 1, 0}}}}, {3, 100, 0.1}};
    PmPrediction at[2];
    for (size_t unit = 0; unit < 2; unit++) {
        g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
        g_autoptr(PmModel) model = fit_noisy(&law, PM_AXIS_STRONG, 0.05, random);
        at[unit] = pm_model_predict(model, pm_model_best(model), AT(256));
        for (size_t t = 0; t < law.n_terms; t++)
            law.coefficients[t] *= 1e9;
    }
    assert_near(at[1].value / at[0].value, 1e9, 1e-5);
    assert_near(at[1].high / at[0].high, 1e9, 1e-5);
}

/* By hand: the terms leave 0.0123 at 2, and four digits would leave 0.01. */
static void test_formula_has_digits_for_cancelling_terms(void)
{
    const PmLaw law = {PM_LAW_EXTRAP, 1, 2, {{{{0, 1, 0}}}, {{{0, 1, 1}}}}, {-12.3333, 12.3456}};
    g_autofree char *near = pm_law_formula(&law, NAMES, AT(2)), *far = pm_law_formula(&law, NAMES, AT(1024));
    g_assert_cmpstr(near, ==, "12.3456*log2(p) - 12.3333");
    g_assert_cmpstr(far, ==, "12.35*log2(p) - 12.33");
}

TEST_SUITE(model_fit)
{
    g_test_add_func("/model-fit/every-exact-law-is-recovered", test_every_exact_law_is_recovered);
    g_test_add_func("/model-fit/noisy-law-is-found-and-covered", test_noisy_law_is_found_and_covered);
    g_test_add_func("/model-fit/fading-fit", test_fading_fit);
    g_test_add_func("/model-fit/larger-counts-decide", test_larger_counts_decide);
    g_test_add_func("/model-fit/quiet-study", test_quiet_study_leaves_room_for_new_costs);
    g_test_add_func("/model-fit/jump", test_a_jump_may_be_a_step);
    g_test_add_func("/model-fit/several-parameters", test_laws_of_several_parameters);
    g_test_add_func("/model-fit/predictions-are-positive-and-ordered",
                    test_predictions_are_positive_and_ordered);
    g_test_add_func("/model-fit/unit-of-time-is-immaterial", test_unit_of_time_is_immaterial);
    g_test_add_func("/model-fit/formula-has-digits", test_formula_has_digits_for_cancelling_terms);
    return g_test_run();
}
