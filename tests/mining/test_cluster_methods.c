/* Trees and DBSCAN, against hand calculations, SciPy and scikit-learn. All but the heat study is synthetic.
 */
#include <math.h>

#include "mining/cluster/cluster.h"
#include "mining/cluster/clustering.h"
#include "tests/support/expect.h"
#include "tests/support/planted.h"

#define HEAT "perfmine cluster data/scaling/p64 "
#define LINE "perfmine cluster line.csv --scale none "

/* By hand, for the points 0, 1, 3 and 10. Ward's height is sqrt(2ab / (a + b)) times the centres' distance.
 */
static void test_heights_by_hand(void)
{
    write_file("line.csv", "rank,a\n0,0\n1,1\n2,3\n3,10\n");
    g_autoptr(Run) average = run_ok(LINE "--method average -k 2 --show dendrogram");
    expect_numbers(average, "height", 1, 2.5, 26.0 / 3);
    expect_numbers(average, "left", 0, 2, 3);
    expect_numbers(average, "right", 1, 4, 5);
    expect_numbers(average, "size", 2, 3, 4);
    expect_numbers(average, "cluster", 1, 1, NAN);
    expect_numbers(average, "right_rank", 1, 0, 0);
    expect_column("height", "1|3|10", LINE "--method complete --show dendrogram");
    g_autoptr(Run) ward = run_ok(LINE "--method ward --show dendrogram");
    expect_numbers(ward, "height", 1, 2.5 * sqrt(4.0 / 3), 26.0 / 3 * sqrt(1.5));
    g_autoptr(Run) scores = run_ok(LINE "--method ward -k 2 --show scores");
    expect_numbers(scores, "inertia", 61, 14.0 / 3, 0.5, 0);
}

/* The last three heights of scipy.cluster.hierarchy.linkage on the square roots. */
static void test_heat_trees_are_scipys(void)
{
    const char *methods[] = {"average", "ward", "complete"};
    const double heights[][3] = {{0.33628012, 0.53900362, 0.88104117},
                                 {1.1184075, 1.73142667, 2.00525724},
                                 {0.3693048, 0.63081469, 1.04273452}};
    for (size_t m = 0; m < G_N_ELEMENTS(methods); m++) {
        g_autoptr(Run) tree = run_ok(HEAT "--method %s --show dendrogram", methods[m]);
        for (size_t i = 0; i < 3; i++)
            assert_near(number(tree, 60 + i, "height"), heights[m][i], 1e-7);
        expect_column("size", "27|27|9|1", HEAT "--method %s", methods[m]);
    }
}

/* By hand: 1 and 11 are core points, as they count themselves and a distance of just eps; 30 is noise, 19
 * from the nearest centre. */
static void test_noise_in_every_table(void)
{
    write_file("line.csv", "rank,a\n0,30\n1,0\n2,1\n3,2\n4,10\n5,11\n6,12\n");
    const char *line = LINE "--method dbscan --eps 1 --min-points 3";
    expect_column("cluster", "1|2|0", "%s", line);
    expect_column("representative", "2|5|", "%s", line);
    expect_column("cluster", "0|1|1|1|2|2|2", "%s --show threads", line);
    expect_column("distance", "19|1|0|1|1|0|1", "%s --show threads", line);
    expect_column("mean", "1|11|30", "%s --show centroids", line);
    expect_column("rank", "0", "%s --show outliers", line);
    g_autoptr(Run) scores = run_ok("%s --show scores", line);
    size_t chosen = row_where(scores, "chosen", "1");
    assert_near(number(scores, chosen, "inertia"), 4, 1e-9);
    assert_near(number(scores, chosen, "noise"), 1, 0);
    assert_near(number(scores, chosen, "silhouette"), (9.5 / 11 + 0.9 + 7.5 / 9) / 3, 1e-9);
    expect_remark("all are noise", LINE "--method dbscan --eps 0.5");
    expect_column("cluster", "0", LINE "--method dbscan --eps 0.5");
}

/* sklearn.cluster.DBSCAN(eps=0.0527, min_samples=4) on the square roots, and its silhouette without noise. */
static void test_heat_density_is_scikit_learns(void)
{
    expect_column("size", "27|20|4|13", HEAT "--method dbscan --eps 0.0527 --min-points 4");
    g_autoptr(Run) scores = run_ok(HEAT "--method dbscan --eps 0.0527 --min-points 4 --show scores");
    assert_near(number(scores, row_where(scores, "chosen", "1"), "silhouette"), 0.564771727, 1e-8);
    g_autoptr(Run) chosen = run_ok(HEAT "--method dbscan");
    expect_numbers(chosen, "size", 27, 27, 9, 1);
    g_assert_cmpstr(cell(chosen, row_where(chosen, "cluster", "0"), "members"), ==, "[0]");
    assert_contains(chosen->err, "using --eps");
}

static void test_micro_clusters_keep_planted_groups(void)
{
    g_autoptr(Planted) planted = plant((size_t[]){3000, 1500, 200, 1, 0}, 12, 0.8, 0.02, 5);
    for (PmClusterMethod method = PM_METHOD_AVERAGE; method <= PM_METHOD_DBSCAN; method++) {
        g_autoptr(PmClustering) clustering =
            pm_cluster(planted->seconds, &(PmClusterOptions){.method = method}, NULL);
        g_assert_true(recovers(planted, clustering->labels));
        g_assert_true(clustering->has_noise == (method == PM_METHOD_DBSCAN));
    }
}

/* No centre can tell two rings apart. */
static void test_large_rings(void)
{
    g_autoptr(GString) text = g_string_new("rank,a,b\n");
    for (int rank = 0; rank < 6000; rank++) {
        double radius = (rank < 2000 ? 1 : 3) + 0.1 * sin(rank * 0.37);
        g_string_append_printf(text, "%d,%f,%f\n", rank, 5 + radius * cos(rank), 5 + radius * sin(rank));
    }
    write_file("rings.csv", text->str);
    const char *line = "perfmine cluster rings.csv --scale none --method";
    expect_column("members", "[2000-5999]|[0-1999]", "%s dbscan", line);
    expect_remark("micro-clusters", "%s ward -k 2", line);
    assert_refused(1, "finer than the micro-clusters", "%s dbscan --eps 0.01", line);
    assert_refused(1, "micro-clusters", "%s ward -k 600", line);
    expect_same_output("perfmine cluster rings.csv --method ward --show dendrogram -j 1",
                       "perfmine cluster rings.csv --method ward --show dendrogram -j 3");
}

static void test_every_plot_and_the_smallest_runs(void)
{
    if (skip_without("gnuplot"))
        return;
    write_file("twins.csv", "rank,a\n0,1\n1,1\n2,1\n");
    const char *inputs[] = {"data/scaling/p01", "twins.csv", "data/hybrid"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        shell("perfmine cluster %s --method ward --show topology -o tree/", inputs[i]);
        shell("perfmine cluster %s --method dbscan -o density/", inputs[i]);
        shell("perfmine cluster %s --method average --plot term", inputs[i]);
    }
    shell(HEAT "--method dbscan --eps 1e-9 -o noise/ && grep -q 'noise: 64 threads' noise/summary.svg");
}

static void test_options_of_other_methods_are_refused(void)
{
    assert_refused(2, "--method dbscan", HEAT "--eps 1");
    assert_refused(2, "above 0", HEAT "--method dbscan --eps 0");
    assert_refused(2, "not -k", HEAT "--method dbscan -k 2");
    assert_refused(2, "--restarts", HEAT "--method ward --restarts 2");
    assert_refused(2, "a dendrogram needs", HEAT "--show dendrogram");
    assert_refused(1, "more than the 64 threads", HEAT "--method dbscan --min-points 65");
}

TEST_SUITE(cluster_methods)
{
    g_test_add_func("/methods/heights", test_heights_by_hand);
    g_test_add_func("/methods/scipy", test_heat_trees_are_scipys);
    g_test_add_func("/methods/noise", test_noise_in_every_table);
    g_test_add_func("/methods/scikit-learn", test_heat_density_is_scikit_learns);
    g_test_add_func("/methods/micro-clusters", test_micro_clusters_keep_planted_groups);
    g_test_add_func("/methods/rings", test_large_rings);
    g_test_add_func("/methods/plots", test_every_plot_and_the_smallest_runs);
    g_test_add_func("/methods/refusals", test_options_of_other_methods_are_refused);
    return g_test_run();
}
