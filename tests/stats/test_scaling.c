/* speedup and efficiency on synthetic studies. The numbers are worked out by hand unless a test says
 * otherwise. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* The slowest ranks of `strong` take 12, 8 and 6 s, and the mean ones 12, 7 and 4.5 s. */
static void write_samples(void)
{
    write_trial("strong/p1", "", "solve|wait|tiny", 1, (double[]){11.99, 0, 0.01});
    write_trial("strong/p2", "", "solve|wait|tiny", 2, (double[]){5.99, 2, 0.01, 5.99, 0, 0.01});
    write_trial("strong/p4", "", "solve|wait|tiny", 4,
                (double[]){3.99, 2, 0.01, 3.99, 0, 0.01, 3.99, 0, 0.01, 3.99, 0, 0.01});
    write_even_trial("builds/gcc/a", ATTRIBUTE("Executable", "gcc") ATTRIBUTE("sockets", "1"), 2, 12);
    write_even_trial("builds/gcc/b", ATTRIBUTE("Executable", "gcc") ATTRIBUTE("sockets", "3"), 4, 8);
    write_even_trial("builds/icc/a", ATTRIBUTE("Executable", "icc") ATTRIBUTE("sockets", "1"), 2, 6);
    write_even_trial("builds/icc/b", ATTRIBUTE("Executable", "icc") ATTRIBUTE("sockets", "3"), 4, 3);
}

static void test_columns(void)
{
    expect_output("series,cores,runs,time,stddev,speedup,low,high,ideal,efficiency,serial_fraction,value,"
                  "unit,scaling,core_hours\n"
                  "series,cores,runs,time,efficiency,low,high,value,unit,scaling,core_hours\n"
                  "series,cores,event,time,speedup,efficiency,loss,value,unit,scaling,core_hours\n",
                  "for table in speedup efficiency 'efficiency --show events'; do perfmine $table strong | "
                  "sed -n 1p; done");
}

static void test_strong(void)
{
    g_autoptr(Run) result = run_ok("perfmine speedup strong/p4 strong/p1 strong/p2");
    expect_numbers(result, "cores", 1, 2, 4);
    expect_numbers(result, "time", 12, 8, 6);
    expect_numbers(result, "speedup", 1, 1.5, 2);
    expect_numbers(result, "ideal", 1, 2, 4);
    expect_numbers(result, "efficiency", 1, 0.75, 0.5);
    expect_numbers(result, "serial_fraction", NAN, 1.0 / 3, 1.0 / 3);
    expect_numbers(result, "stddev", NAN, NAN, NAN);
    expect_numbers(result, "low", NAN, NAN, NAN);
    assert_contains(result->err, "the scaling is strong");
    expect_column("efficiency", "1|0.75|0.5", "perfmine efficiency strong");
    expect_column("time", "12|7|4.5", "perfmine efficiency strong --stat mean");
}

static void test_weak(void)
{
    expect_column("speedup", "1|3|8", "perfmine speedup strong --weak");
    expect_column("efficiency", "1|1.5|2", "perfmine efficiency strong --weak");
}

/* The interval is Welch's on the logarithm of the ratio of means, worked out with SciPy's t.ppf. */
static void test_repeats(void)
{
    const double seconds[] = {10, 11, 12, 5, 5.5, 6.5, 7}, low = 1.443048562456005, high = 2.3291739436617767;
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        g_autofree char *folder = g_strdup_printf("repeats/%zu", i);
        write_even_trial(folder, "", i < 3 ? 1 : 2, seconds[i]);
    }
    g_autoptr(Run) speedup = run_ok("perfmine speedup repeats");
    expect_numbers(speedup, "runs", 3, 4);
    expect_numbers(speedup, "time", 11, 6);
    expect_numbers(speedup, "stddev", 1, sqrt(2.5 / 3));
    expect_numbers(speedup, "low", 1, low);
    expect_numbers(speedup, "high", 1, high);
    g_assert_null(strstr(speedup->err, "warning"));
    g_autoptr(Run) efficiency = run_ok("perfmine efficiency repeats");
    expect_numbers(efficiency, "low", 1, low / 2);
    expect_numbers(efficiency, "high", 1, high / 2);
}

static void test_series(void)
{
    expect_column("series", "gcc|gcc|icc|icc", "perfmine speedup builds --series Executable");
    expect_column("speedup", "1|1.5|1|2", "perfmine speedup builds --series folder");
    expect_column("series", "gcc;gcc|gcc;gcc|icc;icc|icc;icc",
                  "perfmine speedup builds --series folder --series Executable");
    expect_output("cores,gcc,icc\n2,1,1\n4,0.75,1\n", "perfmine efficiency builds --series folder --wide");
    expect_column("series", "gcc|gcc|icc|icc", "perfmine speedup builds");
    expect_remark("", "perfmine speedup builds -q");
    write_file("other.csv", "cores,time\n2,8\n4,5\n");
    expect_column("series", "csv-timings|csv-timings|tau-text|tau-text",
                  "perfmine speedup builds/gcc other.csv --series format");
}

/* The largest event of one program takes 90%, and the two of the other 60% and 40%. */
static void test_top_of_each_series(void)
{
    for (size_t ranks = 1; ranks <= 3; ranks++) {
        g_autofree char *one = g_strdup_printf("apps/one/p%zu", ranks),
                        *two = g_strdup_printf("apps/two/p%zu", ranks);
        write_trial(one, "", "a|b", ranks, (double[]){9, 1, 18, 2, 27, 3});
        write_trial(two, "", "c|d", ranks, (double[]){6, 4, 12, 8, 18, 12});
    }
    expect_output("series,cores,a,c,other\none,1,0.9,0,0.1\ntwo,1,0,0.6,0.4\n",
                  "perfmine breakdown apps --series folder --top 1 --where cores=1 --wide");
    expect_column("event", "a|c", "perfmine correlate apps --show total --series folder --top 1");
}

static void test_baseline(void)
{
    expect_column("speedup", "0.5|0.75|1", "perfmine speedup strong --baseline 4");
    expect_column("ideal", "0.25|0.5|1", "perfmine speedup strong --baseline 4");
    expect_column("speedup", "1|1.5|2|4", "perfmine speedup builds --series folder --baseline gcc");
    expect_column("efficiency", "0.5|0.375|1|1",
                  "perfmine speedup builds --series folder --baseline strong/p1");
    assert_refused(1, "choose from 1, 2, 4", "perfmine speedup strong --baseline 3");
    assert_refused(1, "--baseline 'p4'", "perfmine speedup strong --baseline p4");
    assert_refused(1, "several counts", "perfmine speedup builds --baseline strong");
}

static void test_by_key_or_name(void)
{
    expect_column("efficiency", "1|0.5", "perfmine speedup builds/gcc --by sockets");
    write_even_trial("named/v2_n16_run1", "", 1, 9);
    write_even_trial("named/v2_n16_run2", "", 1, 7);
    write_even_trial("named/v2_n128_run1", "", 1, 2);
    expect_column("cores", "16|128", "perfmine speedup named --by name");
    expect_column("speedup", "1|4", "perfmine speedup named --by name");
    assert_refused(1, "--by", "perfmine speedup named");
    assert_refused(1, "--by name", "perfmine speedup builds --by name");
    assert_refused(1, "no number", "perfmine speedup builds --by Executable");
    assert_refused(1, "did you mean sockets?", "perfmine speedup builds --by socket");
}

static void test_by_ranks_or_nodes(void)
{
    expect_column("cores", "1|6", "perfmine speedup data/scaling/p01 data/hybrid");
    expect_column("cores", "1|2", "perfmine speedup data/scaling/p01 data/hybrid --by ranks");
    expect_column("cores", "1|2", "perfmine speedup data/scaling/p01 data/hybrid --threads 0");
    write_even_trial("hosts/one", ATTRIBUTE("Hostname", "a"), 4, 2);
    write_even_trial("hosts/two", ATTRIBUTE("Hostname", "b"), 4, 1);
    write_even_trial("hosts/two", ATTRIBUTE("Hostname", "a"), 2, 1);
    expect_column("cores", "1|2", "perfmine speedup hosts --by nodes");
}

static void test_region_and_exclude(void)
{
    expect_column("time", "11.99|5.99|3.99", "perfmine speedup strong --region solve");
    expect_column("speedup", "1|2|3", "perfmine speedup strong --exclude wait");
    assert_refused(1, "strong/p1", "perfmine speedup strong --region wait");
}

static void test_events(void)
{
    expect_column("event", "solve|wait|other|solve|wait|other",
                  "perfmine speedup strong/p[14] --show events");
    g_autoptr(Run) strong = run_ok("perfmine speedup strong/p[14] --show events");
    expect_numbers(strong, "time", 11.99, 0, 0.01, 3.99, 0.5, 0.01);
    expect_numbers(strong, "speedup", 1, NAN, 1, 11.99 / 3.99, NAN, 1);
    expect_numbers(strong, "loss", 0, 0, 0, (3.99 - 11.99 / 4) / 4.5, 0.5 / 4.5, (0.01 - 0.01 / 4) / 4.5);
    g_autoptr(Run) weak = run_ok("perfmine efficiency strong/p[14] --show events --weak --top 1");
    expect_numbers(weak, "loss", 0, 0, -8 / 4.5, 0.5 / 4.5);
}

static void test_losses_add_up(void)
{
    const char *const variants[] = {"",
                                    "--weak",
                                    "--top 2",
                                    "--baseline 8",
                                    "--group MPI",
                                    "--exclude MPI_Finalize",
                                    "--value inclusive",
                                    "--level group",
                                    "data/history --pool all --role Timesteps=result"};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(Run) total = run_ok("perfmine efficiency data/scaling --stat mean %s", variants[i]);
        g_autoptr(Run) events =
            run_ok("perfmine efficiency data/scaling --stat mean --show events %s", variants[i]);
        double lost[7] = {0};
        g_assert_cmpuint(row_count(total), ==, G_N_ELEMENTS(lost));
        for (size_t row = 0; row < row_count(events); row++)
            lost[row_where(total, "cores", cell(events, row, "cores"))] += number(events, row, "loss");
        for (size_t row = 0; row < G_N_ELEMENTS(lost); row++)
            assert_near(lost[row], 1 - number(total, row, "efficiency"), 1e-8);
    }
}

static void test_unlike_metrics_are_not_compared(void)
{
    write_profile("cycles/profile.0.0.0", "PAPI_TOT_CYC", "", "\"solve\" 1 0 5 5 0\n");
    assert_refused(1, "PAPI_TOT_CYC", "perfmine speedup cycles strong/p2");
}

TEST_SUITE(scaling)
{
    write_samples();
    g_test_add_func("/scaling/columns", test_columns);
    g_test_add_func("/scaling/strong", test_strong);
    g_test_add_func("/scaling/weak", test_weak);
    g_test_add_func("/scaling/repeats", test_repeats);
    g_test_add_func("/scaling/series", test_series);
    g_test_add_func("/scaling/top-of-each-series", test_top_of_each_series);
    g_test_add_func("/scaling/baseline", test_baseline);
    g_test_add_func("/scaling/by-key-or-name", test_by_key_or_name);
    g_test_add_func("/scaling/by-ranks-or-nodes", test_by_ranks_or_nodes);
    g_test_add_func("/scaling/region-and-exclude", test_region_and_exclude);
    g_test_add_func("/scaling/events", test_events);
    g_test_add_func("/scaling/losses-add-up", test_losses_add_up);
    g_test_add_func("/scaling/unlike-metrics-are-not-compared", test_unlike_metrics_are_not_compared);
    return g_test_run();
}
