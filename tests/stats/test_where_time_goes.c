/* breakdown, rate, pop, floor and correlation with the run time, on synthetic studies. The numbers are worked
 * out by hand unless a test says otherwise. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define EVENTS "solve|MPI_Wait()|MPI_Init()"
#define STEPS(count) ATTRIBUTE("steps", count)

/* The runs take 12, 8 and 6 s. Outside MPI their ranks spend 12; 7 and 5; and 5, 4, 4 and 3 s. */
static void write_samples(void)
{
    write_trial("mpi/p1", STEPS("24"), EVENTS, 1, (double[]){12, 0, 0});
    write_trial("mpi/p2", STEPS("24"), EVENTS, 2, (double[]){7, 0.5, 0.5, 5, 2.5, 0.5});
    write_trial("mpi/p4", STEPS("48"), EVENTS, 4,
                (double[]){5, 0.5, 0.5, 4, 1.5, 0.5, 4, 1.5, 0.5, 3, 2.5, 0.5});
    write_trial("again/p2", STEPS("36"), EVENTS, 2, (double[]){9, 3, 0, 9, 3, 0});
    write_even_trial("plain/p1", "", 1, 4);
    write_even_trial("plain/p2", "", 2, 3);
    write_profile("cycles/a/profile.0.0.0", "PAPI_TOT_CYC", "",
                  "\"solve\" 1 0 5 5 0\n\"MPI_Wait\" 1 0 5 5 0\n");
    write_file("times.csv", "cores,time,build,iterations\n1,12,a,6\n2,8,a,6\n4,5,a,6\n8,2,a,6\n16,2,a,6\n"
                            "1,24,b,6\n2,20,b,6\n");
}

static void test_breakdown(void)
{
    expect_output(
        "series,cores,event,time,fraction\n,1,solve,12,1\n,1,other,0,0\n,2,solve,6,0.75\n,2,other,2,0.25\n",
        "perfmine breakdown mpi/p[12] --top 1");
    expect_output("series,cores,TAU_USER,MPI,other\n,1,1,0,0\n,2,0.75,0.25,0\n",
                  "perfmine breakdown mpi/p[12] --level group --wide");
    expect_column("fraction", "0.75|0.25", "perfmine breakdown mpi/p2 again --top 1 -q");
    expect_column("time", "9|3|6|2", "perfmine breakdown mpi/p2 again/p2 --top 1 --series folder");
    expect_remark("two counts", "perfmine breakdown mpi/p2");
    assert_refused(2, "exclusive", "perfmine breakdown mpi --value inclusive");
    assert_refused(1, "timing table", "perfmine breakdown times.csv");
    assert_refused(1, "PAPI_TOT_CYC", "perfmine breakdown mpi cycles");
}

static void test_event_named_other(void)
{
    write_trial("named/p1", "", "solve|other|tiny", 1, (double[]){6, 1.99, 0.01});
    expect_output("series,cores,solve,other\n,1,0.75,0.25\n", "perfmine breakdown named --wide");
    expect_remark("named 'other'", "perfmine breakdown named");
}

static void test_fractions_add_up(void)
{
    const char *const variants[] = {"",
                                    "--weak",
                                    "--top 2",
                                    "--group MPI",
                                    "--level group",
                                    "--exclude MPI_Finalize",
                                    "--min-percent 0",
                                    "data/history --pool all --role Timesteps=result"};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(Run) result = run_ok("perfmine breakdown data/scaling %s", variants[i]);
        double sums[7] = {0};
        for (size_t row = 0; row < row_count(result); row++)
            sums[lround(log2(number(result, row, "cores")))] += number(result, row, "fraction");
        for (size_t count = 0; count < G_N_ELEMENTS(sums); count++)
            assert_near(sums[count], 1, 1e-8);
    }
}

/* The phase setup takes 2 s on any count, and the phase solve 8 s on one rank and 4 s on two. */
static void test_phases(void)
{
    const char *const files[] = {"phases/p1/profile.0.0.0", "phases/p2/profile.0.0.0",
                                 "phases/p2/profile.1.0.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        int solve = i ? 4 : 8;
        g_autofree char *rows = g_strdup_printf("\"setup\" 1 1 1E6 2E6 0 GROUP=\"TAU_PHASE\"\n"
                                                "\"solve\" 1 1 0 %dE6 0 GROUP=\"TAU_PHASE\"\n"
                                                "\"work\" 2 0 %dE6 %dE6 0 GROUP=\"TAU_USER\"\n"
                                                "\"setup => work\" 1 0 1E6 1E6 0 GROUP=\"TAU_CALLPATH\"\n"
                                                "\"solve => work\" 1 0 %dE6 %dE6 0 GROUP=\"TAU_CALLPATH\"\n",
                                                solve, solve + 1, solve + 1, solve, solve);
        write_profile(files[i], "TIME", "", rows);
    }
    expect_column("time", "8|2|0|4|2|0", "perfmine breakdown phases --level phase");
    expect_column("speedup", "1|1||2|1|", "perfmine speedup phases --level phase --show events");
    expect_column("efficiency", "1|1||1|0.5|", "perfmine efficiency phases --level phase --show events");
    expect_remark("--show events", "perfmine speedup phases --level phase");
    assert_refused(1, "has no phases", "perfmine breakdown mpi --level phase");
}

static void test_rate(void)
{
    expect_output("series,cores,runs,time,steps,steps_per_second\n,1,1,12,24,2\n,2,1,8,24,3\n,4,1,6,48,8\n",
                  "perfmine speedup mpi --show rate --steps steps | cut -d, -f1-6");
    expect_column("steps_per_second", "1|1.5|2", "perfmine speedup mpi --show rate --steps 12 --weak");
    expect_column("steps_per_second", "2|3|8",
                  "perfmine speedup mpi again --pool folder --show rate --steps steps"); /* 60 / 20 */
    expect_column("steps", "24|24|48",
                  "perfmine speedup mpi --show rate --steps steps --baseline plain/p1 --role steps=result");
    assert_refused(1, "--role steps=result", "perfmine speedup mpi --baseline plain/p1");
    expect_output("cores,a,b\n1,0.5,0.25\n2,0.75,0.3\n4,1.2,\n8,3,\n16,3,\n",
                  "perfmine speedup times.csv --series build --show rate --steps iterations --wide");
    expect_remark("--show rate", "perfmine speedup mpi --steps 3");
    assert_refused(2, "--steps N", "perfmine speedup mpi --show rate");
    assert_refused(2, "above 0", "perfmine speedup mpi --show rate --steps 0");
    assert_refused(1, "did you mean steps?", "perfmine speedup mpi --show rate --steps stesp");
    assert_refused(1, "no number", "perfmine speedup mpi --show rate --steps folder");
    assert_refused(1, "need a time", "perfmine speedup cycles --show rate --steps 3");
}

static void test_pop(void)
{
    g_autoptr(Run) strong = run_ok("perfmine efficiency mpi --show pop");
    expect_numbers(strong, "load_balance", 1, 6.0 / 7, 0.8);
    expect_numbers(strong, "communication_efficiency", 1, 7.0 / 8, 5.0 / 6);
    expect_numbers(strong, "parallel_efficiency", 1, 0.75, 4.0 / 6);
    /* The last run makes twice the steps. */
    expect_numbers(strong, "computation_scaling", 1, 1, 1.5);
    expect_numbers(strong, "global_efficiency", 1, 0.75, 1);
    expect_column("computation_scaling", "1|2|6", "perfmine efficiency mpi --show pop --weak");
    expect_column("load_balance", "0.8", "perfmine efficiency mpi/p4 --show pop");
    expect_same_output("perfmine efficiency mpi --show pop",
                       "perfmine efficiency mpi --show pop --events solve --level group");

    g_autoptr(Run) without_start = run_ok("perfmine efficiency mpi --show pop --exclude MPI_Init");
    expect_numbers(without_start, "communication_efficiency", 1, 7 / 7.5, 5 / 5.5);
    g_autoptr(Run) repeats =
        run_ok("perfmine efficiency mpi/p[12] again --show pop --pool folder --role steps=result");
    expect_numbers(repeats, "load_balance", 1, 7.5 / 8);
    expect_numbers(repeats, "communication_efficiency", 1, 0.8);
    expect_numbers(repeats, "computation_scaling", 1, 12.0 / 15);
    g_autoptr(Run) series = run_ok("perfmine efficiency mpi/p2 again/p2 --show pop --series folder "
                                   "--baseline mpi/p1 --role steps=result");
    expect_numbers(series, "global_efficiency", 0.5, 0.75);
}

/* The three threads work for 7, 1 and 5 s of 8, where one took 12 s. */
static void test_pop_counts_all_threads(void)
{
    shell("mkdir threaded && cp -r mpi/p[12] threaded");
    write_profile("threaded/p2/profile.0.0.1", "TIME", "", "\"solve\" 1 0 1E6 1E6 0\n");
    g_autoptr(Run) result = run_ok("perfmine efficiency threaded --show pop");
    expect_numbers(result, "load_balance", 1, 13.0 / 21);
    expect_numbers(result, "parallel_efficiency", 1, 13.0 / 24);
    expect_numbers(result, "computation_scaling", 1, 12.0 / 13);
    expect_numbers(result, "mpi_load_balance", 1, 6.0 / 7);
    expect_numbers(result, "mpi_communication_efficiency", 1, 7.0 / 8);
    expect_numbers(result, "mpi_efficiency", 1, 0.75);
    expect_numbers(result, "thread_efficiency", 1, 13.0 / 18);
}

/* By the definitions, global efficiency is the efficiency times the baseline's parallel efficiency. */
static void test_pop_agrees_with_efficiency(void)
{
    const char *const variants[] = {"", "--weak", "--exclude MPI_Finalize", "--stat mean",
                                    "data/history --pool all --role Timesteps=result"};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(Run) total = run_ok("perfmine efficiency data/scaling %s", variants[i]);
        g_autoptr(Run) pop = run_ok("perfmine efficiency data/scaling --show pop %s", variants[i]);
        g_assert_cmpuint(row_count(pop), ==, 7);
        for (size_t row = 0; row < row_count(pop); row++)
            assert_near(number(pop, row, "global_efficiency"),
                        number(total, row, "efficiency") * number(pop, 0, "parallel_efficiency"), 1e-8);
    }
}

static void test_pop_refusals(void)
{
    assert_refused(1, "plain/p2: has no MPI events", "perfmine efficiency plain --show pop");
    assert_refused(1, "no run has MPI events", "perfmine efficiency plain/p1 --show pop");
    assert_refused(1, "has no MPI events", "perfmine efficiency mpi --show pop --exclude 'MPI_.*'");
    assert_refused(1, "timing table", "perfmine efficiency times.csv --show pop");
    assert_refused(1, "need a time", "perfmine efficiency cycles --show pop");
    assert_refused(1, "has no MPI events", "perfmine efficiency mpi --show pop --region solve");
}

/* The efficiencies of a are 1, 0.75, 0.6, 0.75 and 0.375, and those of b 1 and 0.6. */
static void test_floor(void)
{
    const char *const line = "perfmine efficiency times.csv --series build --floor";
    expect_output(
        "series,cores,time,efficiency,low,high,floor,next_cores,next_efficiency,value,unit,scaling\n"
        "a,8,2,0.75,,,0.7,16,0.375,2,s,strong\nb,1,24,1,,,0.7,2,0.6,24,s,strong\n",
        "%s 0.7 --show floor -q | cut -d, -f1-12", line);
    expect_column("largest_above_floor", "0|0|0|1|0|1|0", "%s 0.7 -q", line);
    expect_column("cores", "8|2", "%s 0.6 --show floor", line);
    expect_column("cores", "16|2", "%s 0.7 --show floor --weak", line);
    expect_column("cores", "8|", "%s 0.7 --show floor --baseline a", line);
    expect_remark(
        "a: the largest count with an efficiency of 0.7 or more is 8 (0.75); it is already below that at 4",
        "%s 0.7", line);
    expect_remark("no larger one was measured", "%s 0.5", line);
    expect_remark("b: no measured count", "%s 0.7 --baseline a", line);
    write_file("repeats.csv", "cores,time\n1,11\n1,13\n2,7\n2,9\n");
    expect_remark("is 2 (0.75); no larger one was measured; its 95% interval reaches below",
                  "perfmine efficiency repeats.csv --floor 0.7");
    assert_refused(2, "from 0 to 1", "%s 70", line);
    assert_refused(2, "--floor 0.7", "perfmine efficiency mpi --show floor");
    assert_refused(1, "needs two", "perfmine efficiency mpi/p2 --floor 0.7");
}

/* From SciPy's linregress and spearmanr, against run times of 10, 12, 15, 20 and 13 s. */
static void test_correlation_with_run_time(void)
{
    const double seconds[][3] = {{4, 5, 1}, {7, 4, 1}, {9, 5, 1}, {16, 3, 1}, {6, 6, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        g_autofree char *folder = g_strdup_printf("history/r%zu", i);
        write_trial(folder, "", "solve|wait|fixed", 1, seconds[i]);
    }
    g_autoptr(Run) result = run_ok("perfmine correlate history --show total");
    expect_column("event", "solve|wait|fixed", "perfmine correlate history --show total");
    expect_numbers(result, "r", 0.981556484665, -0.633398479594, NAN);
    expect_numbers(result, "slope", 1.18965517241, -0.189655172414, 0);
    expect_numbers(result, "intercept", -8.25517241379, 7.25517241379, 1);
    expect_numbers(result, "p_value", 0.00299843242278, 0.25128597961, NAN);
    g_autoptr(Run) spearman = run_ok("perfmine correlate history --show total --method spearman");
    expect_numbers(spearman, "r", 0.9, -0.35909242323, NAN);
    expect_column("event", "compute_flux", "perfmine correlate data/history --show total | sed -n 1,2p");

    expect_column("series", "history|mpi",
                  "perfmine correlate history mpi plain --show total --series folder --top 1");
    expect_remark("left out: the series 'plain' has 2 trials",
                  "perfmine correlate history plain --show total --series folder");
    expect_output("event,history,mpi\n",
                  "perfmine correlate history mpi --show total --series folder --wide | sed -n 1p");
    assert_refused(1, "at least 3", "perfmine correlate plain --show total");
    shell("mkdir same && for name in a b c; do cp -r mpi/p2 same/$name; done");
    assert_refused(1, "same run time", "perfmine correlate same --show total");
    assert_refused(1, "PAPI_TOT_CYC", "perfmine correlate history cycles --show total");
    assert_refused(2, "--show total", "perfmine correlate mpi/p4 --series folder");
    assert_refused(2, "--events", "perfmine correlate mpi --show total --pair solve --pair MPI_Wait");
}

static void test_directory_has_the_tables_that_apply(void)
{
    if (skip_without("gnuplot"))
        return;
    const char *const cases[][2] = {
        {"efficiency mpi --floor 0.7", "events.svg\nfloor.svg\npop.svg\ntotal.svg\n"},
        {"efficiency plain", "events.svg\ntotal.svg\n"},
        {"efficiency mpi --region solve", "events.svg\ntotal.svg\n"},
        {"efficiency times.csv --series build --floor 0.7", "floor.svg\ntotal.svg\n"},
        {"speedup mpi --steps 5 --weak", "events.svg\nrate.svg\ntime.svg\ntotal.svg\n"},
        {"speedup times.csv --series build --steps 5", "rate.svg\ntime.svg\ntotal.svg\n"},
        {"breakdown mpi/p1", "events.svg\n"},
        {"correlate mpi --show total", "total.svg\n"},
        {"correlate mpi/p4", "matrix.svg\npairs.svg\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_output(cases[i][1], "perfmine %s -o out%zu/ && cd out%zu && ls *.svg", cases[i][0], i, i);
    expect_remark("no table pop", "perfmine efficiency plain -o out/");
}

TEST_SUITE(where_time_goes)
{
    write_samples();
    g_test_add_func("/where/breakdown", test_breakdown);
    g_test_add_func("/where/event-named-other", test_event_named_other);
    g_test_add_func("/where/fractions-add-up", test_fractions_add_up);
    g_test_add_func("/where/phases", test_phases);
    g_test_add_func("/where/rate", test_rate);
    g_test_add_func("/where/pop", test_pop);
    g_test_add_func("/where/pop-counts-all-threads", test_pop_counts_all_threads);
    g_test_add_func("/where/pop-agrees-with-efficiency", test_pop_agrees_with_efficiency);
    g_test_add_func("/where/pop-refusals", test_pop_refusals);
    g_test_add_func("/where/floor", test_floor);
    g_test_add_func("/where/correlation-with-run-time", test_correlation_with_run_time);
    g_test_add_func("/where/directory-has-the-tables-that-apply", test_directory_has_the_tables_that_apply);
    return g_test_run();
}
