/* Core hours and the table for a proposal, on synthetic timings. All numbers are worked out by hand. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* 1, 1.25, 1.4 and 4 core hours; efficiencies of 1, 0.8, 0.714 and 0.25. */
#define STRONG "cores,steps,time\n1,100,3600\n2,100,2250\n4,100,1260\n8,100,1800\n"

static void test_core_hours(void)
{
    write_file("strong.csv", STRONG);
    expect_column("core_hours", "1|1.25|1.4|4", "perfmine speedup strong.csv");
    expect_column("core_hours", "1.4", "perfmine efficiency strong.csv --floor 0.7 --show floor");
    write_even_trial("runs/a", "", 2, 1800);
    write_even_trial("runs/b", "", 4, 1350);
    expect_column("core_hours", "1|1.5", "perfmine efficiency runs");
    write_file("ideal.csv", "cores,time\n1,7200\n2,3600\n4,1800\n8,900\n16,450\n");
    g_autoptr(Run) predicted = run_ok("perfmine model ideal.csv --predict 64 --show predictions");
    assert_near(number(predicted, 0, "core_hours"), 2, 1e-6);
}

static void test_count_that_is_no_core(void)
{
    write_file("nodes.csv", "nodes,time\n1,3600\n2,2700\n");
    expect_column("core_hours", "|", "perfmine speedup nodes.csv");
    expect_output("cost,unit\n1,node hours\n1.5,node hours\n", "perfmine cost nodes.csv --columns cost,unit");
    write_file("hybrid.csv", "nodes,ranks,threads,time\n1,2,4,3600\n2,4,4,2700\n");
    expect_column("core_hours", "8|12", "perfmine speedup hybrid.csv");
    expect_column("core_hours", "8|12", "perfmine speedup hybrid.csv --by nodes");
    expect_column("core_hours", "8|12", "perfmine speedup hybrid.csv --by ranks");
    write_file("gpus.csv", "gpus,time\n1,1800\n4,900\n");
    expect_output("cost,unit\n0.5,GPU hours\n1,GPU hours\n", "perfmine cost gpus.csv --columns cost,unit");
    write_file("rate.csv", "cores,ns/day\n1,10\n2,18\n");
    expect_column("core_hours", "|", "perfmine speedup rate.csv");
    write_file("cpu.csv", "cores,cpu_time,wall\n1,3600,3600\n2,4000,2000\n");
    expect_column("core_hours", "|", "perfmine speedup cpu.csv -m cpu_time");
    assert_refused(1, "needs the wall-clock time", "perfmine cost cpu.csv -m cpu_time");
}

/* Every run takes an hour, so its cost is its workers. */
static void test_workers_of_a_row(void)
{
    static const char *const cases[][4] = {
        {"MPI,OpenMP", "1,4", "2,4", "4|8"},
        {"MPI ranks,OpenMP threads", "1,4", "2,4", "4|8"},
        {"nodes,cores_per_node", "1,128", "2,128", "128|256"},
        {"nodes,cores", "1,128", "2,128", "|"},
        {"nodes,tasks", "1,128", "2,128", "|"},
        {"nodes,ranks,threads", "1,4,32", "2,4,32", "|"},
        {"threads,cores", "1,8", "2,8", "1|2"},
        {"threads,cores", "8,8", "16,8", "8|8"},
        {"ranks,cpus", "1,8", "16,8", "|"},
        {"label", "threads=1", "threads=4", "1|4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *table =
            g_strdup_printf("%s,time\n%s,3600\n%s,3600\n", cases[i][0], cases[i][1], cases[i][2]);
        write_file("t.csv", table);
        expect_column("core_hours", cases[i][3], "perfmine speedup t.csv");
    }
    write_file("gpus.csv", "nodes,ranks,gpus_per_node,time\n1,8,4,3600\n2,16,4,3600\n");
    expect_output("cost,unit\n4,GPU hours\n8,GPU hours\n", "perfmine cost gpus.csv --columns cost,unit");
    expect_column("cost", "8|16", "perfmine cost gpus.csv --by ranks");
    write_file("jobs.txt", "JobID|NCPUS|Elapsed|AllocTRES\n1|16|01:00:00|cpu=16,gres/"
                           "gpu=1\n2|16|00:45:00|cpu=16,gres/gpu=2\n3|16|00:00:00|\n");
    expect_output("cost,unit\n1,GPU hours\n1.5,GPU hours\n", "perfmine cost jobs.txt --columns cost,unit");
}

static void test_recommended_count(void)
{
    write_file("strong.csv", STRONG);
    expect_column("recommended", "||yes|", "perfmine cost strong.csv");
    expect_column("recommended", "|yes||", "perfmine cost strong.csv --floor 0.8");
    /* 8 cores hold this floor too, but are slower than 4. */
    expect_column("recommended", "||yes|", "perfmine cost strong.csv --floor 0.2");
    write_file("weak.csv", "cores,time\n1,10\n2,11\n4,12.5\n8,20\n");
    expect_column("recommended", "||yes|", "perfmine cost weak.csv --weak");
    write_file("lone.csv", "cores,solver,time\n1,cg,10\n2,cg,5\n2,lu,20\n");
    expect_column("recommended", "|yes|", "perfmine cost lone.csv");
}

/* Three times the steps, ten times over. */
static void test_plan(void)
{
    write_file("strong.csv", STRONG);
    g_autoptr(Run) plan = run_ok("perfmine cost strong.csv --runs 10 --planned-steps 300");
    expect_numbers(plan, "planned_cost", 30, 37.5, 42, 120);
    expect_numbers(plan, "planned_time", 3, 1.875, 1.05, 1.5);
    assert_contains(plan->err, "4 cores is recommended");
    expect_column("planned_cost", "6|7.5|8.4|24", "perfmine cost strong.csv --planned-steps 300 --steps 50");
    write_file("bare.csv", "cores,time\n1,10\n2,6\n");
    assert_refused(2, "give --steps N", "perfmine cost bare.csv --planned-steps 300");
    assert_refused(2, "--planned-steps", "perfmine cost bare.csv --steps 300");
}

/* A step takes 36, 20 and 14.4 s, so the baseline's 100 steps take 1, 5/9 and 0.4 hours. */
static void test_different_work(void)
{
    write_file("steps.csv", "cores,steps,time\n1,100,3600\n2,300,6000\n4,1000,14400\n");
    g_autoptr(Run) runs = run_ok("perfmine cost steps.csv --runs 9");
    expect_numbers(runs, "time", 3600, 2000, 1440);
    expect_numbers(runs, "planned_cost", 9, 10, 14.4);
    expect_column("planned_cost", "9|10|14.4", "perfmine cost steps.csv --planned-steps 900");
    write_file("limit.csv", "cores,time,ns/day\n1,3600,10\n2,3600,16\n4,3600,20\n");
    expect_column("cost", "1|1.25|2", "perfmine cost limit.csv");
    write_file("step.csv", "nodes,s/step\n1,3.6\n2,2.7\n");
    expect_column("planned_cost", "1|1.5", "perfmine cost step.csv --planned-steps 1000");
    assert_refused(1, "--planned-steps", "perfmine cost step.csv");
}

/* Each plan takes one hour on one node. */
static void test_measures_of_a_step(void)
{
    static const char *const cases[][3] = {
        {"ms/step", "3600", "1000"},
        {"time_per_step_ms", "3600", "1000"},
        {"time per iter us", "3600000", "1000"},
        {"time per 1000 steps (s)", "36", "100000"},
        {"s/100 steps", "36", "10000"},
        {"steps/s", "5", "18000"},
        {"ns/day", "48", "2"},
        {"days/ns", "0.00416666666666667", "10"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *table =
            g_strdup_printf("nodes,%s\n1,%s\n2,%s\n", cases[i][0], cases[i][1], cases[i][1]);
        write_file("t.csv", table);
        expect_column("planned_cost", "1|2", "perfmine cost t.csv --planned-steps %s", cases[i][2]);
    }
    assert_refused(2, "leave out --steps", "perfmine cost t.csv --planned-steps 9 --steps 3");
}

static void test_what_has_no_cost(void)
{
    write_file("spent.csv", "cores,time (core-hours)\n4,8\n8,10\n");
    expect_column("efficiency", "1|0.8", "perfmine speedup spent.csv");
    assert_refused(1, "needs the wall-clock time", "perfmine cost spent.csv");
    write_file("mixed/cpu.csv", "cores,time\n1,8\n2,4\n");
    write_file("mixed/mpi.csv", "nodes,time\n1,2\n2,1\n");
    assert_refused(1, "does not settle", "perfmine cost mixed");
}

static void test_layouts_compete(void)
{
    write_file("layouts.csv", "ranks,threads,time\n1,1,100\n2,1,55\n1,2,60\n4,1,30\n2,2,28\n1,4,50\n");
    expect_output("4,28,yes\n", "perfmine cost layouts.csv --columns cores,time,recommended | grep yes");
}

/* The mean of 9, 10 and 11 has the standard error 1 / sqrt(3), and Student's t for 95% is 4.302653. */
static void test_time_table(void)
{
    write_file("repeats.csv", "cores,time\n2,9\n2,10\n2,11\n8,4\n");
    g_autoptr(Run) times = run_ok("perfmine speedup repeats.csv --show time");
    expect_numbers(times, "ideal", 10, 2.5);
    assert_near(number(times, 0, "high"), 10 + 4.302653 / sqrt(3), 1e-6);
    expect_column("ideal", "10|10", "perfmine speedup repeats.csv --show time --weak");
    write_file("rate.csv", "cores,ns/day\n1,10\n2,18\n");
    expect_output("value,ideal\n10,10\n18,20\n",
                  "perfmine speedup rate.csv --show time --columns value,ideal");
}

TEST_SUITE(cost)
{
    g_test_add_func("/cost/core-hours", test_core_hours);
    g_test_add_func("/cost/count-that-is-no-core", test_count_that_is_no_core);
    g_test_add_func("/cost/recommended-count", test_recommended_count);
    g_test_add_func("/cost/workers-of-a-row", test_workers_of_a_row);
    g_test_add_func("/cost/measures-of-a-step", test_measures_of_a_step);
    g_test_add_func("/cost/what-has-no-cost", test_what_has_no_cost);
    g_test_add_func("/cost/plan", test_plan);
    g_test_add_func("/cost/different-work", test_different_work);
    g_test_add_func("/cost/layouts-compete", test_layouts_compete);
    g_test_add_func("/cost/time-table", test_time_table);
    return g_test_run();
}
