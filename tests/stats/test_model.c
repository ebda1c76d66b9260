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
    g_assert_true(
        g_str_has_prefix(result->out, "series,event,cores,time,low,high,value,unit,scaling,core_hours\n"));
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
 * Amdahl's law alone without any drift, which the whole interval must hold. */
static void test_noisy_fit(void)
{
    g_autoptr(Run) models = run_ok("perfmine model noisy.csv");
    g_assert_cmpstr(cell(models, 0, "formula"), ==, "5.048 + 99.35/p");
    assert_near(number(models, 0, "serial_fraction"), 0.0483530, 1e-6);
    assert_near(number(models, 0, "error"), 0.03695, 2e-4);
    g_autoptr(Run) predictions = run_ok("perfmine model noisy.csv --predict 128 --show predictions");
    assert_near(number(predictions, 0, "time"), 5.823835, 1e-6);
    g_assert_cmpfloat(number(predictions, 0, "low"), <, 4.7307);
    g_assert_cmpfloat(number(predictions, 0, "high"), >, 7.1696);
    g_assert_cmpfloat(number(predictions, 0, "high"), <, 2.5 * number(predictions, 0, "low"));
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
    expect_remark("total at 256 is what its events come to", "perfmine model data/scaling --predict 256");
    expect_same_output("perfmine model data/scaling -j1 --show predictions",
                       "perfmine model data/scaling -j3 --show predictions");
}

static void test_steep_laws(void)
{
    write_law("fourth.csv", "size", "0.5 * p^4");
    write_law("seventh.csv", "size", "3 + 2 * p^7");
    expect_column("formula", "0.5*n^4", "perfmine model fourth.csv --by size");
    expect_column("formula", "3 + 2*n^7", "perfmine model seventh.csv --by size");
}

/* The whole is 1 + 64/p + p^2/4096, which no law of the list is. At 1024 its parts are 1, 0.0625 and 256. */
static void test_total_is_never_below_a_part(void)
{
    for (int p = 1; p <= 16; p *= 2) {
        g_autofree char *folder = g_strdup_printf("parts/p%d", p);
        g_autofree char *attributes = g_strdup_printf(ATTRIBUTE("nprocs", "%d"), p);
        write_trial(folder, attributes, "serial|shared|gather", 1, (double[]){1, 64.0 / p, p * p / 4096.0});
    }
    g_autoptr(Run) result = run_ok("perfmine model parts --by nprocs --predict 1024 --show predictions");
    assert_near(number(result, row_where(result, "event", "total"), "time"), 257.0625, 0.01);
    assert_near(number(result, row_where(result, "event", "gather"), "time"), 256, 0.01);
    const char *options[] = {"", "--value inclusive", "--law amdahl", "--level category"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Run) heat =
            run_ok("perfmine model data/scaling --predict 4096 --show predictions %s", options[i]);
        for (size_t row = 1; row < row_count(heat); row++)
            g_assert_true(!*cell(heat, row, "time") ||
                          (number(heat, row, "time") <= number(heat, 0, "time") &&
                           number(heat, row, "high") <= number(heat, 0, "high")));
    }
}

/* Build b takes twice as long as a. */
static void write_surface(void)
{
    shell(
        "awk 'BEGIN { print \"build,ranks,size,time\"; for (b = 1; b <= 2; b++) for (p = 1; p <= 16; p *= 2) "
        "for (n = 1000; n <= 16000; n *= 2) printf \"%%c,%%d,%%d,%%.12g\\n\", 96 + b, p, n, "
        "b * (1 + 0.01 * n / p + 0.5 * log(p) / log(2)) }' > surface.csv");
}

/* For a at 256 and 64000 that is 1 + 2.5 + 4, and at 32 and 16000 it is 1 + 5 + 2.5. */
static void test_two_parameters(void)
{
    const char *model = "perfmine model surface.csv --by ranks --by size";
    g_autoptr(Run) models = run_ok("%s", model);
    g_assert_cmpstr(cell(models, 0, "series"), ==, "a");
    g_assert_cmpstr(cell(models, 0, "formula"), ==, "1 + 0.01*size/ranks + 0.5*log2(ranks)");
    g_autoptr(Run) at = run_ok("%s --at ranks=256,size=64000 --show predictions", model);
    expect_numbers(at, "time", 7.5, 15);
    g_assert_cmpstr(cell(at, 1, "series"), ==, "size=64000;b");
    g_autoptr(Run) open = run_ok("%s --where build=a --show predictions", model);
    expect_numbers(open, "time", 8.5, 6.5);
    g_autoptr(Run) crossed =
        run_ok("%s --where build=a --predict 2,4 --at size=400 --show predictions", model);
    expect_numbers(crossed, "time", 3.5, 3);
    expect_column("time", "6", "perfmine model amdahl.csv --at cores=95 --show predictions");
}

static void test_events_of_two_parameters(void)
{
    for (int i = 0; i < 16; i++) {
        int p = 1 << i % 4, n = 10 << i / 4;
        g_autofree char *folder = g_strdup_printf("grid/%d", i);
        g_autofree char *attributes =
            g_strdup_printf(ATTRIBUTE("nprocs", "%d") ATTRIBUTE("edge", "%d"), p, n);
        write_trial(folder, attributes, "work|exchange", 1, (double[]){0.1 * n * n / p, p > 1 ? n : 0});
    }
    g_autoptr(Run) result = run_ok("perfmine model grid --by nprocs --by edge");
    g_assert_cmpstr(cell(result, row_where(result, "event", "work"), "formula"), ==, "0.1*edge^2/nprocs");
    g_assert_cmpstr(cell(result, row_where(result, "event", "exchange"), "formula"), ==, "1*edge");
    g_assert_cmpstr(cell(result, row_where(result, "event", "exchange"), "from"), ==, "2");
}

static void test_refusals_of_parameters(void)
{
    write_file("tied.csv", "ranks,size,time\n1,10,1\n2,20,1.1\n4,40,1.2\n8,80,1.4\n16,160,1.5\n");
    assert_refused(1, "what each parameter does by itself", "perfmine model tied.csv --by ranks --by size");
    assert_refused(1, "has 2 values of 'size'",
                   "perfmine model surface.csv --by ranks --by size --where 'size<=2000'");
    assert_refused(1, "--by 'build' is 'a', which is no number",
                   "perfmine model surface.csv --by ranks --by build");
    assert_refused(2, "no parameter 'size'", "perfmine model surface.csv --by ranks --at size=5");
    assert_refused(2, "--at takes KEY=NUMBER", "perfmine model surface.csv --by ranks --at ranks=0");
    assert_refused(2, "has one parameter", "perfmine model surface.csv --by ranks --by size --law usl");
    assert_refused(2, "--by is given twice", "perfmine speedup surface.csv --by ranks --by size");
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
    expect_remark("size=16000;b", "perfmine model surface.csv --by ranks --by size --plot term");
}

TEST_SUITE(model)
{
    write_samples();
    write_surface();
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
    g_test_add_func("/model/steep-laws", test_steep_laws);
    g_test_add_func("/model/total-is-never-below-a-part", test_total_is_never_below_a_part);
    g_test_add_func("/model/two-parameters", test_two_parameters);
    g_test_add_func("/model/events-of-two-parameters", test_events_of_two_parameters);
    g_test_add_func("/model/refusals-of-parameters", test_refusals_of_parameters);
    g_test_add_func("/model/choosing-a-law", test_choosing_a_law);
    g_test_add_func("/model/refusals", test_refusals);
    g_test_add_func("/model/plots", test_plots);
    return g_test_run();
}
