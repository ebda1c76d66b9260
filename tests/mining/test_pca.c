/* pca on a synthetic trial. The expected numbers are those of scikit-learn's PCA on the same scaled matrix.
 */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void write_samples(void)
{
    const double seconds[][4] = {{9, 1, 4, 5}, {16, 0, 1, 5}, {25, 4, 2, 5},
                                 {4, 9, 3, 5}, {1, 16, 0, 5}, {12, 2, 7, 5}};
    write_trial("run", "", "a|b|c|constant", G_N_ELEMENTS(seconds), (const double *)seconds);
}

static void test_variance(void)
{
    g_autoptr(Run) result = run_ok("perfmine pca run");
    expect_numbers(result, "component", 1, 2, 3);
    expect_numbers(result, "variance", 3.70961098699, 0.643648037253, 0.563178994534);
    expect_numbers(result, "ratio", 0.754532239158, 0.13091755348, 0.114550207362);
    expect_numbers(result, "cumulative", 0.754532239158, 0.885449792638, 1);
}

static void test_loadings_leave_out_the_constant_event(void)
{
    expect_column("event", "a|b|c", "perfmine pca run --show loadings");
    g_autoptr(Run) result = run_ok("perfmine pca run --show loadings");
    expect_numbers(result, "pc1", -0.67681336476, 0.686855786209, -0.264863735219);
    expect_numbers(result, "pc2", -0.624802611548, -0.345704822727, 0.700078475705);
    expect_numbers(result, "pc3", 0.389288281208, 0.639310022207, 0.663126933264);
}

static void test_scores(void)
{
    g_autoptr(Run) result = run_ok("perfmine pca run --show scores");
    expect_numbers(result, "rank", 0, 1, 2, 3, 4, 5);
    expect_numbers(result, "pc1", -0.709058741101, -1.80786415685, -1.220676100501, 1.412436220032,
                   3.234862817483, -0.909700039062);
    expect_numbers(result, "pc3", -0.252454918241, -1.165603592504, 0.776980902451, 0.459192518718,
                   -0.439355280562, 0.621240370138);
}

/* z-scores divide by the population's deviation; log is log1p(x / (1e-4 * the mean thread's time)). */
static void test_scales(void)
{
    const struct {
        const char *name;
        double variances[3];
    } scales[] = {
        {"none", {95.7626984768, 19.332385973579, 3.504915549621}},
        {"zscore", {2.226401852908, 1.112160302692, 0.2614378444}},
        {"range", {0.254387932344, 0.118066622305, 0.029900415117}},
        {"log", {12.79024805835, 7.106620540933, 0.339521297193}},
        {"fraction", {0.149004926257, 0.01706348170755, 0.001845902170575}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autoptr(Run) result = run_ok("perfmine pca run --scale %s", scales[i].name);
        expect_numbers_at(scales[i].name, result, "variance", scales[i].variances, 3);
    }
}

static void test_number_of_components(void)
{
    expect_column("component", "1", "perfmine pca run --components 1");
    expect_column("component", "1|2", "perfmine pca run --components 0.8");
    expect_column("component", "1|2|3", "perfmine pca run --components 1.0");
    expect_remark("only 3 dimensions", "perfmine pca run --components 9");
    assert_refused(2, "--components", "perfmine pca run --components 2.5");
}

/* By hand: the ranks lie 7 apart along (2, 3, 6) / 7, so the variance is 2 * 3.5^2. */
static void test_more_events_than_threads(void)
{
    write_trial("wide", "", "a|b|c", 2, (double[]){1, 1, 1, 3, 4, 7});
    expect_column("variance", "24.5", "perfmine pca wide --scale none");
    g_autoptr(Run) result = run_ok("perfmine pca wide --scale none --show loadings");
    expect_numbers(result, "pc1", 6.0 / 7, 3.0 / 7, 2.0 / 7);
}

static void test_nothing_varies(void)
{
    assert_refused(1, "no event varies", "perfmine pca run --events constant");
    assert_refused(1, "no event varies", "perfmine pca run --ranks 0");
}

TEST_SUITE(pca)
{
    write_samples();
    g_test_add_func("/pca/variance", test_variance);
    g_test_add_func("/pca/loadings-leave-out-the-constant-event", test_loadings_leave_out_the_constant_event);
    g_test_add_func("/pca/scores", test_scores);
    g_test_add_func("/pca/scales", test_scales);
    g_test_add_func("/pca/number-of-components", test_number_of_components);
    g_test_add_func("/pca/more-events-than-threads", test_more_events_than_threads);
    g_test_add_func("/pca/nothing-varies", test_nothing_varies);
    return g_test_run();
}
