/* model on synthetic tables and profiles, and on the heat study. The numbers are worked out by hand unless a
 * test says otherwise. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* A timing table of an awk expression in p, at 1 to 64. */
static void write_law(const char *path, const char *column, const char *expression)
{
    shell("awk 'BEGIN { print \"%s,time\"; for (p = 1; p <= 64; p *= 2) printf \"%%d,%%.15g\\n\", p, %s }' > "
          "%s",
          column, expression, path);
}

static void write_samples(void)
{
    write_law("amdahl.csv", "cores", "5 + 95 / p");
    write_file("noisy.csv", "cores,time\n1,103\n2,54\n4,31\n8,17.1\n16,11.6\n32,8\n");
    for (int size = 10; size <= 50; size += 10) {
        g_autofree char *folder = g_strdup_printf("sizes/n%d", size);
        g_autofree char *attributes = g_strdup_printf(ATTRIBUTE("edge", "%d"), size);
        write_trial(folder, attributes, "multiply|total|late|brief", 1,
                    (double[]){0.001 * pow(size, 3), 2, size > 20 ? size : 0, size < 50});
    }
}

static void test_amdahl(void)
{
    expect_output("series,event,model,formula,error,serial_fraction,peak,weight,from\n"
                  ",total,amdahl,5 + 95/p,0,0.05,,1,1\n",
                  "perfmine model amdahl.csv");
    g_autoptr(Run) result =
        run_ok("perfmine model amdahl.csv --predict 950,95 --predict 95 --show predictions");
    g_assert_true(g_str_has_prefix(result->out, "series,event,cores,time,low,high,value,unit,scaling\n"));
    expect_numbers(result, "time", 6, 5.1);
    assert_near(number(result, 0, "low"), 6, 1e-5);
    expect_column("cores", "128|256", "perfmine model amdahl.csv --show predictions");
    expect_remark("total at 95: 6, from 6 to 6", "perfmine model amdahl.csv --predict 95");
}

/* Gunther's peak is sqrt((1 - 0.04) / 0.0006) = 40; that of 100/p + 0.5 log2(p) is 200 ln 2 = 138.6. */
static void test_peaks(void)
{
    write_law("usl.csv", "cores", "100 * (1 + 0.04 * (p - 1) + 0.0006 * p * (p - 1)) / p");
    write_law("comm.csv", "cores", "25 + 100 / p + 0.5 * log(p) / log(2)");
    expect_output(",total,usl,3.94 + 96/p + 0.06*p,0,0.04,40,1,1\n", "perfmine model usl.csv | sed 1d");
    expect_output(",total,amdahl+comm,25 + 100/p + 0.5*log2(p),0,0.2,139,1,1\n",
                  "perfmine model comm.csv | sed 1d");
}

/* A scaled speedup of p - 0.2 (p - 1). */
static void test_gustafson(void)
{
    write_law("weak.csv", "cores", "10 * p / (p - 0.2 * (p - 1))");
    expect_output(",total,gustafson,1/(0.08 + 0.02/p),0,0.2,,1,1\n",
                  "perfmine model weak.csv --weak | sed 1d");
}

/* From SciPy: least_squares on the logarithms, six refits for the error, and t.ppf for the interval of
 * Amdahl's law alone, which the other laws can only widen a little. */
static void test_noisy_fit(void)
{
    g_autoptr(Run) models = run_ok("perfmine model noisy.csv");
    g_assert_cmpstr(cell(models, 0, "formula"), ==, "5.048 + 99.35/p");
    assert_near(number(models, 0, "serial_fraction"), 0.0483530, 1e-6);
    assert_near(number(models, 0, "error"), 0.03695, 2e-4);
    g_autoptr(Run) predictions = run_ok("perfmine model noisy.csv --predict 128 --show predictions");
    assert_near(number(predictions, 0, "time"), 5.823835, 1e-6);
    assert_near(number(predictions, 0, "low"), 4.7307, 0.02);
    assert_near(number(predictions, 0, "high"), 7.1696, 0.02);
}

/* The means are exact, but single runs lie 10% off. */
static void test_repeats_widen_the_interval(void)
{
    shell("awk -F, 'NR == 1; NR > 1 { print $1 \",\" 0.9 * $2; print $1 \",\" 1.1 * $2 }' amdahl.csv > "
          "twice.csv");
    g_autoptr(Run) result = run_ok("perfmine model twice.csv --predict 19 --show predictions");
    assert_near(number(result, 0, "time"), 10, 1e-4);
    g_assert_cmpfloat(number(result, 0, "low"), <, 9);
    g_assert_cmpfloat(number(result, 0, "high"), >, 11);
}

/* Twenty close counts of a law that is not on the list: 1 / p^0.6. */
static void test_close_counts_do_not_overstate_certainty(void)
{
    shell("awk 'BEGIN { print \"cores,time\"; for (p = 1; p <= 20; p++) print p \",\" 100 / p^0.6 }' > "
          "close.csv");
    g_autoptr(Run) result = run_ok("perfmine model close.csv --predict 40 --show predictions");
    g_assert_cmpfloat(number(result, 0, "low"), <, 100 / pow(40, 0.6));
    g_assert_cmpfloat(number(result, 0, "high"), >, 100 / pow(40, 0.6));
}

static void test_series(void)
{
    write_file("builds.csv", "build,cores,time\na,1,8\na,2,4\na,4,2\nb,1,9\nb,2,5\nb,4,3\nc,1,9\nc,2,5\n");
    g_autoptr(Run) result = run_ok("perfmine model builds.csv --series build");
    expect_column("formula", "8/p|1 + 8/p|", "perfmine model builds.csv --series build");
    assert_contains(result->err, "the series 'a' has only 3 counts");
    assert_contains(result->err, "the series 'c' has runs at 2 counts; a model needs 3");
    expect_output("cores,a,b,c\n8,1,2,\n",
                  "perfmine model builds.csv --series build --predict 8 --show predictions --wide");
}

static void test_problem_size(void)
{
    g_autoptr(Run) result = run_ok("perfmine model sizes --by edge");
    g_assert_cmpstr(cell(result, row_where(result, "event", "multiply"), "formula"), ==, "0.001*n^3");
    g_assert_cmpstr(cell(result, row_where(result, "event", "total (event)"), "formula"), ==, "2");
    g_assert_cmpstr(cell(result, row_where(result, "event", "late"), "formula"), ==, "1*n");
    g_assert_cmpstr(cell(result, row_where(result, "event", "late"), "from"), ==, "30");
    g_assert_cmpstr(cell(result, row_where(result, "event", "brief"), "formula"), ==, "");
    assert_contains(result->err, "n is edge");
    assert_contains(result->err, "fewer than 3 counts: brief");
    expect_same_output("perfmine model sizes --by edge", "perfmine model sizes --by name");
    write_law("helpers.csv", "helpers", "5 + 95 / p");
    expect_column("model", "amdahl", "perfmine model helpers.csv --by helpers");
}

static void test_no_negative_time_below_the_measurements(void)
{
    write_file("late.csv", "cores,time\n16,1\n32,2\n64,3\n128,4\n256,5\n");
    expect_column("formula", "1*log2(p) - 3", "perfmine model late.csv");
    expect_column("time", "|6", "perfmine model late.csv --predict 2,512 --show predictions");
    expect_remark("do not hold at 2", "perfmine model late.csv --predict 2 --show predictions");
}

/* The planted laws are 9 / p and 0.002 p; nanosleep oversleeps a little. */
static void test_heat_study(void)
{
    g_autoptr(Run) models = run_ok("perfmine model data/scaling");
    g_assert_true(g_regex_match_simple(
        "^9\\.0\\d*/p$", cell(models, row_where(models, "event", "compute_stencil"), "formula"), 0, 0));
    g_assert_true(
        g_regex_match_simple("^0\\.000\\d+ \\+ 0\\.002[01]\\d*\\*p$",
                             cell(models, row_where(models, "event", "gather_statistics"), "formula"), 0, 0));
    expect_remark("at 256 the events add up to", "perfmine model data/scaling --predict 256");
    expect_same_output("perfmine model data/scaling -j1 --show predictions",
                       "perfmine model data/scaling -j3 --show predictions");
}

static void test_choosing_a_law(void)
{
    write_law("root.csv", "cores", "2 + 50 / sqrt(p)");
    expect_column("formula", "2 + 50/p^(1/2)", "perfmine model root.csv");
    expect_column("model", "amdahl", "perfmine model root.csv --law amdahl");
    expect_column("formula", "5 + 95/p", "perfmine model amdahl.csv --law usl");
    g_autoptr(Run) result = run_ok("perfmine model root.csv --show candidates");
    assert_near(number(result, 0, "weight"), 1, 0);
    assert_near(number(result, row_where(result, "model", "amdahl"), "weight"), 0, 0);
}

static void test_refusals(void)
{
    assert_refused(1, "has runs at 2 counts; a model needs 3",
                   "perfmine model data/scaling/p01 data/scaling/p02");
    assert_refused(1, "a model needs 3", "perfmine model data/scaling/p01");
    assert_refused(2, "'many' is no count", "perfmine model amdahl.csv --predict 8,many");
    assert_refused(2, "'0' is no count", "perfmine model amdahl.csv --predict 0");
    assert_refused(2, "'' is no count", "perfmine model amdahl.csv --predict ''");
    assert_refused(2, "add --weak", "perfmine model amdahl.csv --law gustafson");
    assert_refused(2, "leave out --law or --weak", "perfmine model amdahl.csv --law usl --weak");
    write_law("growing.csv", "cores", "p");
    assert_refused(1, "does not follow --law amdahl", "perfmine model growing.csv --law amdahl");
}

static void test_plots(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("perfmine model data/scaling --top 2 -o all/ && test -s all/predictions.svg");
    g_autofree char *picture = read_file("all/models.svg");
    assert_contains(picture, "compute_stencil: 9.0");
    expect_remark("total: 5 + 95/p", "perfmine model amdahl.csv --plot term");
}

TEST_SUITE(model)
{
    write_samples();
    g_test_add_func("/model/amdahl", test_amdahl);
    g_test_add_func("/model/peaks", test_peaks);
    g_test_add_func("/model/gustafson", test_gustafson);
    g_test_add_func("/model/noisy-fit", test_noisy_fit);
    g_test_add_func("/model/repeats-widen-the-interval", test_repeats_widen_the_interval);
    g_test_add_func("/model/close-counts-do-not-overstate-certainty",
                    test_close_counts_do_not_overstate_certainty);
    g_test_add_func("/model/series", test_series);
    g_test_add_func("/model/problem-size", test_problem_size);
    g_test_add_func("/model/no-negative-time-below-the-measurements",
                    test_no_negative_time_below_the_measurements);
    g_test_add_func("/model/heat-study", test_heat_study);
    g_test_add_func("/model/choosing-a-law", test_choosing_a_law);
    g_test_add_func("/model/refusals", test_refusals);
    g_test_add_func("/model/plots", test_plots);
    return g_test_run();
}
