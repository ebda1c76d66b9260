/* How tables and profiles are understood as studies. All are synthetic, and the numbers are worked by hand.
 */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

typedef struct {
    const char *table; /* with | for the line ends */
    const char *options;
    const char *points; /* "cores:efficiency ...", each after "series/" if it has one */
} Reading;

static void write_table(const char *path, const char *table)
{
    g_autofree char *text = g_strconcat(table, "|", NULL);
    write_file(path, g_strdelimit(text, "|", '\n'));
}

static void assert_readings(const Reading *readings, size_t count)
{
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        write_table("t.csv", reading->table);
        g_autoptr(Run) result = run_ok("perfmine efficiency t.csv %s", reading->options);
        g_autoptr(GString) points = g_string_new(NULL);
        for (size_t row = 0; row < row_count(result); row++) {
            const char *series = cell(result, row, "series");
            g_string_append_printf(points, "%s%s%s%s:%.4g", row ? " " : "", series, *series ? "/" : "",
                                   cell(result, row, "cores"), number(result, row, "efficiency"));
        }
        if (strcmp(points->str, reading->points) != 0)
            g_error("%s\ngave %s, not %s, and:\n%s", reading->table, points->str, reading->points,
                    result->err);
    }
}

static void test_rates_and_costs(void)
{
    const char *const rates[] = {"ns/day",
                                 "GFLOP/s",
                                 "gflops",
                                 "throughput",
                                 "steps_per_sec",
                                 "FOM",
                                 "MB_s",
                                 "Performance (ns/day)",
                                 "zone-cycles/cpu_second",
                                 "samples per second",
                                 "MLUPS"};
    const char *const costs[] = {"s/step",      "hours/ns",        "time per iteration",
                                 "ms_per_step", "grind time (us)", "cycles"};
    for (size_t i = 0; i < G_N_ELEMENTS(rates) + G_N_ELEMENTS(costs); i++) {
        bool is_rate = i < G_N_ELEMENTS(rates);
        g_autofree char *table = g_strdup_printf(is_rate ? "cores,%s|1,10|4,32" : "cores,%s|1,32|4,10",
                                                 is_rate ? rates[i] : costs[i - G_N_ELEMENTS(rates)]);
        assert_readings(&(Reading){table, "", "1:1 4:0.8"}, 1);
    }
}

static void test_value_columns(void)
{
    write_table("t.csv", "nodes,ns/day|1,10|1,30|2,36");
    expect_output("series,cores,runs,time,efficiency,low,high,value,unit,scaling,core_hours\n,1,2,,1,1,1,20,"
                  "ns/day,strong,\n"
                  ",2,1,,0.9,,,36,ns/day,strong,\n",
                  "perfmine efficiency t.csv");
    expect_column("time", "||", "perfmine info t.csv");
    expect_column("efficiency", "1|0.9", "perfmine export t.csv | perfmine efficiency -");
    expect_column("value", "20|36",
                  "perfmine import rates.db t.csv >/dev/null && perfmine efficiency rates.db");
    write_table("t.csv", "cores,foo|1,8|2,5");
    expect_column("unit", "|", "perfmine speedup t.csv");
}

static void test_direction(void)
{
    const Reading readings[] = {
        {"cores,foo|1,8|2,5", "", "1:1 2:0.8"},
        {"cores,foo|1,5|2,8", "--higher-is-better", "1:1 2:0.8"},
        {"cores,foo|1,5|2,8", "--lower-is-better", "1:1 2:0.3125"},
        {"cores,throughput|1,8|2,5", "--lower-is-better", "1:1 2:0.8"},
        {"cores,GFLOP/s per core|1,10|4,8", "", "1:1 4:0.8"},
        {"nodes,GF/node|1,10|4,8", "--higher-is-better", "1:1 4:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    write_table("t.csv", "cores,foo|1,5|2,8");
    assert_refused(2, "perfmine speedup t.csv --higher-is-better", "perfmine speedup t.csv");
    write_table("share.csv", "nodes,GF/node|1,10|4,8");
    assert_refused(2, "--higher-is-better", "perfmine speedup share.csv");
    assert_refused(2, "give one", "perfmine speedup t.csv --higher-is-better --lower-is-better");
}

/* Each is 80% of what ideal scaling gives for its kind of measure. */
static void test_what_a_measure_refers_to(void)
{
    const Reading readings[] = {
        {"cores,time,core_hours|1,1,8|4,1,10", "-m core_hours", "1:1 4:0.8"},
        {"nodes,cells,time,node hours|1,5,1,8|4,20,1,40", "-m 'node hours'", "1:1 4:0.8"},
        {"nodes,time,energy (J)|1,8,80|4,2,100", "-m 'energy (J)'", "1:1 4:0.8"},
        {"cores,core-s/step|1,8|4,10", "", "1:1 4:0.8"},
        {"cores,us/cell/core|1,8|4,10", "", "1:1 4:0.8"},
        {"cores,time per rank|1,32|4,10", "", "1:1 4:0.8"},
        {"nodes,gflops/W|1,10|4,8", "", "1:1 4:0.8"},
        {"cores,ipc|1,2|4,1.6", "", "1:1 4:0.8"},
        {"nodes,atoms,ns/day/node|1,100,10|4,100,8", "", "1:1 4:0.8"},
        {"nodes,atoms,ns/day/node|1,100,10|4,400,2", "", "1:1 4:0.8"},
        {"nodes,atoms,katom-step/s|1,100,10|4,400,32", "", "1:1 4:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

static void test_time_beside_a_rate(void)
{
    const Reading readings[] = {
        {"cores,time,gflops|1,80,1|4,25,3", "", "1:1 4:0.8"},
        {"cores,time,gflops|1,80,1|4,25,3", "-m gflops", "1:1 4:0.75"},
        {"cores,time,gflops|1,60,1|4,60.2,3", "", "1:1 4:0.75"},
        {"cores,steps,time,ns/day|1,100,80,1|4,400,90,3", "", "1:1 4:0.75"},
        {"cores,steps,time|1,100,80|4,400,100", "", "1:1 4:0.8"},
        {"cores,steps,time|1,100,80|4,400,100", "--role steps=result", "1:1 4:0.2"},
        {"cores,iterations,time|1,37,80|4,43,25", "", "1:1 4:0.8"},
        {"cores,iterations,time|1,100,80|4,400,25", "", "1:1 4:0.8"},
        {"cores,k,time|1,100,80|4,400,100", "--role k=work", "1:1 4:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

static void test_resources(void)
{
    const Reading readings[] = {
        {"gpus,time|1,80|4,25", "", "1:1 4:0.8"},
        {"nodes,gpus_per_node,time|1,1,80|1,4,25|2,4,16", "", "1:1 4:0.8 8:0.625"},
        {"nodes,ppn,time|1,2,80|2,4,25", "", "2:1 8:0.8"},
        {"a,b,time|1,2,80|2,4,25", "--by 'a*b'", "2:1 8:0.8"},
        {"ranks,threads,time|1,1,80|4,1,25|2,2,40|1,2,50", "",
         "threads=1/1:1 threads=1/4:0.8 threads=2/2:0.8 threads=2/4:0.5"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    expect_remark("the best are threads=1 at 4 cores", "perfmine speedup t.csv");
}

static void test_weak_needs_evidence(void)
{
    const Reading readings[] = {
        {"cores,time|1,8|4,10", "", "1:1 4:0.2"},
        {"cores,cells,time|1,100,8|4,400,10", "", "1:1 4:0.8"},
        {"cores,cells,time|1,100,8|4,400,10", "--strong", "1:1 4:0.2"},
        {"cores,cells,time|1,100,8|4,100,10", "", "1:1 4:0.2"},
        {"cores,neurons,time|1,50,8|2,100,8|4,200,10", "", "1:1 2:1 4:0.8"},
        {"cores,scale,time|1,20,8|2,21,8|4,22,10", "", "1:1 2:1 4:0.8"},
        {"cores,job,time|1,701,8|2,702,8|4,703,10", "", "1:1 2:0.5 4:0.2"},
        {"cores,L,time|1,64,8|8,128,8|27,192,10", "", "1:1 8:1 27:0.8"},
        {"cores,slots,time|1,50,8|2,100,5|4,200,5", "", "1:1 2:0.8 4:0.4"},
        {"cores,n,slots,time|1,9,50,8|2,9,100,8|4,9,200,10", "", "1:1 2:0.5 4:0.2"},
        {"cores,cells_per_rank,time|1,100,8|4,100,10", "", "1:1 4:0.8"},
        {"cores,local_nx,time|1,100,8|4,100,10", "", "1:1 4:0.8"},
        {"cores,nx,ny,time|1,10,10,8|2,20,10,8|4,20,20,10", "", "1:1 2:1 4:0.8"},
        {"cores,cells,gflops|1,100,10|4,400,32", "", "1:1 4:0.8"},
        {"cores,atoms,ns/day|1,100,10|4,400,8", "", "1:1 4:0.8"},
        {"mode,cores,time|weak,1,8|weak,4,10|strong,1,8|strong,4,4", "",
         "strong/1:1 strong/4:0.5 weak/1:1 weak/4:0.8"},
        {"mode,cores,time|weak,1,8|weak,4,2.5", "", "1:1 4:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    expect_column("scaling", "strong|strong", "perfmine speedup t.csv");
}

static void test_sizes_that_do_not_keep_step(void)
{
    const Reading readings[] = {
        /* Padding and ghost cells. */
        {"cores,n,time|1,1000,8|2,1001,5|4,1004,2.5", "", "1:1 2:0.8 4:0.8"},
        {"cores,n,time|1,1000,8|2,1002,5|4,1000,2.5", "", "1:1 2:0.8 4:0.8"},
        {"cores,cells,time|1,1000,8|8,1200,1.25", "", "1:1 8:0.8"},
        /* The side of a cube, and an exponent. */
        {"cores,n,time|1,100,8|8,200,10", "", "1:1 8:0.8"},
        {"cores,size,time|1,20,8|8,23,10", "", "1:1 8:0.8"},
        /* One odd repeat changes the mean, to 20 s, but not the verdict. */
        {"cores,n,time|1,100,8|1,100,8|1,100,44|4,400,8", "", "1:1 4:2.5"},
        {"solver,cores,n,time|a,1,100,8|a,4,1600,10|b,1,100,8|b,4,1600,16", "--weak",
         "a/1:1 a/4:0.8 b/1:1 b/4:0.5"},
        /* A throughput allows for any size. */
        {"cores,cells,gflops|1,100,10|4,1600,32", "", "1:1 4:0.8"},
        {"cores,cells,time,gflops|1,100,8,10|4,1600,40,32", "", "1:1 4:0.8"},
        /* The three that are offered below. 40 s for 1600 cells are 2.5 s for 100. */
        {"cores,cells,time|1,100,8|4,1600,40", "--role cells=work", "1:1 4:0.8"},
        {"cores,cells,time|1,100,8|4,1600,40", "--weak", "1:1 4:0.2"},
        {"cores,cells,time|1,100,8|4,1600,40", "--strong", "1:1 4:0.05"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    assert_refused(1, "perfmine speedup t.csv --role cells=work", "perfmine speedup t.csv");
    write_table("t.csv", "cores,cells,time|1,1000,8|8,3000,3");
    assert_refused(1, "but not as in weak scaling", "perfmine model t.csv");
    write_table("t.csv", "cores,rows,time|1,10,8|4,40,2.5");
    assert_refused(1, "--strong", "perfmine speedup t.csv");
}

static void test_sizes_of_a_worker(void)
{
    const Reading readings[] = {
        {"ranks,threads,cells_per_rank,time|2,1,100,8|2,4,100,2.5", "", "2:1 8:0.8"},
        {"ranks,threads,cells_per_rank,time|2,1,100,8|2,4,100,5", "", "2:1 8:0.4"},
        {"nodes,ppn,atoms per node,time|1,4,100,8|4,4,100,10", "", "1:1 4:0.8"},
        {"ranks,local_nx,local_ny,time|1,64,64,8|4,64,16,5", "", "1:1 4:0.4"},
        {"ranks,threads,cells_per_rank,time|1,1,100,8|2,1,100,8|4,1,100,10|1,2,100,4|2,2,100,4|4,2,100,5", "",
         "cells_per_rank*ranks/cores=50/2:1 cells_per_rank*ranks/cores=50/4:1 "
         "cells_per_rank*ranks/cores=50/8:0.8 "
         "cells_per_rank*ranks/cores=100/1:1 cells_per_rank*ranks/cores=100/2:1 "
         "cells_per_rank*ranks/cores=100/4:0.8"},
        {"gpus,batch_size,ms/step|1,32,8|4,128,10", "", "1:1 4:0.8"},
        {"gpus,batch_size,s/epoch|1,32,8|4,128,5", "", "1:1 4:0.4"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

/* The run on one core is the first of both curves. */
static void test_weak_and_strong_in_one_table(void)
{
    const Reading readings[] = {
        {"cores,n,time|1,100,8|2,100,4|4,100,2.5|2,200,8|4,400,16", "",
         "n/cores=100/1:1 n/cores=100/2:1 n/cores=100/4:0.5 n=100/1:1 n=100/2:1 n=100/4:0.8"},
        {"cores,n,time|1,100,8|2,200,8|4,400,10|8,800,10|1,400,32|2,400,20", "",
         "n/cores=100/1:1 n/cores=100/2:1 n/cores=100/4:0.8 n/cores=100/8:0.8 n=400/1:1 n=400/2:0.8 "
         "n=400/4:0.8"},
        {"weak,cores,time|true,1,8|true,4,10|false,1,8|false,4,4", "",
         "weak=false/1:1 weak=false/4:0.5 weak=true/1:1 weak=true/4:0.8"},
        {"scaling,cores,time|weak,1,8|weak,4,10|strong,1,8|strong,4,4", "",
         "strong/1:1 strong/4:0.5 weak/1:1 weak/4:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

/* As in LULESH, the size is that of a rank. Time times FOM is 80, 640 and 2160, or 80 for each rank. */
static void test_throughput_shows_weak_scaling(void)
{
    write_table("t.csv", "ranks,size,time,FOM|1,30,8,10|8,30,10,64|27,30,16,135");
    const char *const options[] = {"", "-m time", "-m FOM"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        expect_column("scaling", "weak|weak|weak", "perfmine speedup t.csv %s", options[i]);
        expect_column("efficiency", "1|0.8|0.5", "perfmine speedup t.csv %s", options[i]);
    }
    expect_column("unit", "s|s|s", "perfmine speedup t.csv");
    write_table("t.csv", "ranks,size,time,FOM|1,30,60,10|8,30,60.1,79");
    expect_column("scaling", "strong|strong", "perfmine speedup t.csv");
}

static void test_settings_under_other_names(void)
{
    const Reading readings[] = {
        {"cores,threshold,time|1,0.7,8|2,0.7,5|1,0.99,4|2,0.99,4", "",
         "threshold=0.7/1:1 threshold=0.7/2:0.8 threshold=0.99/1:1 threshold=0.99/2:0.5"},
        {"cores,power cap,time|1,150,8|2,150,5|1,250,6|2,250,3", "",
         "power cap=150/1:1 power cap=150/2:0.8 power cap=250/1:1 power cap=250/2:1"},
        {"cores,power,time|1,150,8|2,163,5|1,152,8|2,161,5", "", "1:1 2:0.8"},
        {"cores,read ratio,time|1,0.5,8|2,0.5,5|1,0.9,4|2,0.9,2", "",
         "read ratio=0.5/1:1 read ratio=0.5/2:0.8 read ratio=0.9/1:1 read ratio=0.9/2:1"},
        /* Each seed gives its own residual at any count. */
        {"cores,seed,residual,time|1,1,0.31,7.9|2,1,0.31,4.9|1,2,0.27,8.1|2,2,0.27,5.1", "", "1:1 2:0.8"},
        {"cores,nx,ny,time|1,4,4,6|2,4,4,4|1,8,8,10|2,8,8,6", "--pool 'nx*ny'", "1:1 2:0.8"},
        {"cores,class,time|1,A,8|2,A,5|4,B,4|8,B,2", "", "A/1:1 A/2:0.8 B/4:1 B/8:1"},
        /* The curve starts anew with L, but not with the queue. */
        {"cores,L,time|1,32,8|2,32,5|4,64,20|8,64,10", "", "L=32/1:1 L=32/2:0.8 L=64/4:1 L=64/8:1"},
        {"cores,L,ns/day|1,32,10|2,32,16|4,64,4|8,64,8", "", "L=32/1:1 L=32/2:0.8 L=64/4:1 L=64/8:1"},
        {"cores,queue,time|1,short,8|2,short,5|4,wide,4|8,wide,2", "", "1:1 2:0.8 4:0.5 8:0.5"},
        {"cores,sockets,time|1,1,8|2,1,4|4,2,8|8,2,4", "", "1:1 2:1 4:0.25 8:0.25"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

static void test_sweep_of_sizes_is_no_history(void)
{
    write_table("t.csv", "threads,resol,time|1,64,2|2,64,1|1,128,16|2,128,8|1,256,128|2,256,64");
    assert_refused(1, "a history needs 3 runs", "perfmine regress t.csv");
}

static void test_overrides_of_layouts(void)
{
    const char *table = "ranks,threads,time|2,1,80|4,1,50|8,1,25|1,2,100|2,2,40|2,4,20";
    const Reading readings[] = {
        {table, "--pool threads", "2:1 4:1 8:1"},
        {table, "--baseline 4",
         "threads=1/2:1 threads=1/4:0.8 threads=1/8:0.8 threads=2/2:0.8 threads=2/4:1 threads=4/8:1"},
        {"ranks,threads,time|4,1,8|8,1,4|2,2,9|4,2,5|1,4,9|2,4,9", "--by threads",
         "ranks=1/4:1 ranks=2/2:1 ranks=2/4:0.5 ranks=4/1:1 ranks=4/2:0.8 ranks=8/1:1"},
        {"nodes,ranks,time|1,4,8|2,8,5|4,16,4|1,8,8|2,16,4", "",
         "ranks/nodes=4/4:1 ranks/nodes=4/8:0.8 ranks/nodes=4/16:0.5 ranks/nodes=8/8:0.5 "
         "ranks/nodes=8/16:0.5"},
        /* perfmine works out the threads. */
        {"cores,ranks,time|2,2,80|2,1,100|4,4,50|4,2,40", "--pool threads", "2:1 4:1"},
        {"cores,solver,command,time|1,cg,a -cg,6|1,mg,a -mg,10|2,cg,a -cg,4|2,mg,a -mg,6", "--pool solver",
         "1:1 2:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

/* Each rank works for 8 s at any count, and at 4 ranks waits for 2 s more. */
static void test_all_commands_agree(void)
{
    write_trial("level/p1", ATTRIBUTE("Size", "30"), "solve|MPI_Wait()", 1, (double[]){8, 0});
    write_trial("level/p2", ATTRIBUTE("Size", "30"), "solve|MPI_Wait()", 2, (double[]){8, 1, 8, 1});
    write_trial("level/p4", ATTRIBUTE("Size", "30"), "solve|MPI_Wait()", 4,
                (double[]){8, 2, 8, 2, 8, 2, 8, 2});
    shell("perfmine import level.db level");
    for (int stored = 0; stored < 2; stored++) {
        const char *input = stored ? "level.db" : "level";
        expect_column("scaling", "weak|weak|weak", "perfmine speedup %s", input);
        expect_column("scaling", "weak|weak|weak", "perfmine efficiency %s --exclude MPI_Wait", input);
        expect_column("scaling", "weak", "perfmine model %s --show predictions --predict 8 | sed -n 1,2p",
                      input);
        expect_column("global_efficiency", "1|0.8888888889|0.8", "perfmine efficiency %s --show pop", input);
        expect_remark("the scaling is weak", "perfmine diagnose %s", input);
    }
}

/* Each rank has 8 s of work, which its threads share. On 4 ranks that takes a quarter longer. */
static void test_layouts_with_fixed_work_per_rank(void)
{
    for (int threads = 1; threads <= 2; threads++)
        for (int ranks = 1; ranks <= 4; ranks *= 4)
            for (int i = 0; i < ranks * threads; i++) {
                int microseconds = (ranks == 1 ? 8000000 : 10000000) / threads;
                g_autofree char *path =
                    g_strdup_printf("fixed/r%dt%d/profile.%d.0.%d", ranks, threads, i / threads, i % threads);
                g_autofree char *row =
                    g_strdup_printf("\"solve\" 1 0 %d %d 0 GROUP=\"TAU_USER\"\n", microseconds, microseconds);
                write_profile(path, "TIME", "", row);
            }
    expect_column("efficiency", "1|0.8|1|0.8", "perfmine efficiency fixed");
    expect_column("series", "threads=1|threads=1|threads=2|threads=2", "perfmine efficiency fixed");
    expect_column("series", "|||", "perfmine efficiency fixed --pool threads --strong");
}

static void test_parts_and_failures(void)
{
    const Reading readings[] = {
        {"ranks,rank,time|1,0,8|2,0,4|2,1,5", "", "1:1 2:0.8"},
        {"cores,phase,time|1,io,2|1,solve,6|2,io,2|2,solve,3", "", "1:1 2:0.8"},
        {"cores,phase,time|1,io,2|1,solve,6|2,io,2|2,solve,3", "--series phase",
         "io/1:1 io/2:0.5 solve/1:1 solve/2:1"},
        {"cores,rc,time|1,0,8|2,0,5|2,1,0.1", "", "1:1 2:0.8"},
        {"cores,status,time|1,ok,8|2,ok,5|2,OUT_OF_MEMORY,1|2,PREEMPTED,1|4,RUNNING,1", "", "1:1 2:0.8"},
        {"cores,Verification,time|1,SUCCESSFUL,8|2,SUCCESSFUL,5|4,UNSUCCESSFUL,1", "", "1:1 2:0.8"},
        {"cores,success,time|1,true,8|2,true,5|2,false,0.1", "", "1:1 2:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    shell("mkdir crash && cp -r data/history/r[1-3] crash");
    write_even_trial("crash/r4", ATTRIBUTE("exit_code", "139"), 4, 0.1);
    expect_remark("the last run, r4, has failed", "perfmine regress crash; test $? = 3");
}

static void test_repeats(void)
{
    const Reading readings[] = {
        {"cores,gflops|1,10|2,15|2,16|2,2", "--repeats min", "1:1 2:0.8"},
        {"cores,time|1,8|2,4|2,5|2,41", "--repeats min", "1:1 2:1"},
        {"cores,time|1,8|2,4.9|2,5|2,41", "--repeats median", "1:1 2:0.8"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    expect_remark("t.csv:5 has 41 s, far from the median", "perfmine speedup t.csv -q");
    expect_column("after", "5", "perfmine diff t.csv --before cores=1 --after cores=2 --repeats median");
    write_table("t.csv", "cores,time|1,8|2,5|2,41");
    expect_remark("t.csv:3 has 5 s and its repeat t.csv:4 has 41 s", "perfmine speedup t.csv -q");
}

static void test_rates_in_other_commands(void)
{
    /* The inverse is 0.01 + 0.09 / p, which is 0.0128125 at 32. */
    write_table("t.csv", "cores,ns/day|1,10|2,18.18181818|4,30.76923077|8,47.05882353|16,64");
    g_autoptr(Run) predicted = run_ok("perfmine model t.csv --predict 32 --show predictions");
    assert_near(number(predicted, 0, "value"), 1 / 0.0128125, 1e-4);
    g_assert_cmpstr(cell(predicted, 0, "time"), ==, "");
    g_assert_cmpfloat(number(predicted, 0, "low"), <, number(predicted, 0, "high"));
    expect_column("formula", "1 / (0.01 + 0.09/p)", "perfmine model t.csv");
    g_autoptr(Run) found = run_ok("perfmine diagnose t.csv");
    assert_near(number(found, row_where(found, "rule", "lost_efficiency"), "percent"), 60, 1e-6);
    assert_contains(found->out, "reaches 64 ns/day");

    write_table("t.csv", "commit,gflops|a,100|b,101|c,99|d,50|e,50.5|f,49.5");
    g_autoptr(Run) gate = run("perfmine regress t.csv");
    g_assert_cmpint(gate->status, ==, 3);
    assert_contains(
        gate->err,
        "gflops fell by 50.0% at t.csv:5 (commit d), from 100 GFLOP/s to 50 GFLOP/s, a slowdown of 100.0%");
    shell("perfmine regress t.csv --lower-is-better");
    write_table("t.csv", "build,steps,time|old,100,10|new,400,20");
    expect_column("ratio", "0.5", "perfmine diff t.csv --before build=old --after build=new");
}

static void test_parameters(void)
{
    write_table("t.csv", "cores,solver,n,seed,residual,status,time|1,cg,5,11,0.31,ok,8|2,cg,5,12,0.27,ok,5|"
                         "1,mg,5,13,0.93,ok,4|2,mg,5,14,0.17,ok,3");
    expect_output(
        "key,role,makes_series\ntime,result,0\ncores,resource,0\nsolver,variant,1\nseed,repeat,0\nresidual,"
        "result,0\n"
        "n,size,0\nstatus,status,0\n",
        "perfmine info t.csv --show parameters | cut -d, -f1-3 | grep -v '^trial\\|^file\\|^folder'");
    expect_column("runs", "2|2", "perfmine speedup t.csv --pool solver");
    assert_refused(1, "did you mean solver?", "perfmine speedup t.csv --pool solvr");
    assert_refused(2, "KEY=ROLE", "perfmine speedup t.csv --role solver=chief");
    assert_refused(1, "holds text", "perfmine speedup t.csv --role solver=size");
}

/* Twice the ranks can explain a factor of 20 at the most. */
static void test_unrelated_jobs(void)
{
    write_even_trial("jobs/cavity1", "", 1, 8);
    write_even_trial("jobs/cavity2", "", 2, 4);
    write_even_trial("jobs/sphere3d", "", 4, 81);
    expect_column("series", "cavity|cavity|sphere3d", "perfmine speedup jobs");
    expect_column("speedup", "1|2|1", "perfmine speedup jobs");
    expect_column("series", "||", "perfmine speedup jobs --strong");
    assert_refused(1, "--pool all", "perfmine speedup jobs/cavity2 jobs/sphere3d");
    write_even_trial("tiny", "", 4, 0.19);
    assert_refused(1, "--pool all", "perfmine speedup jobs/cavity2 tiny");
    write_even_trial("crowded", "", 4, 64);
    expect_column("speedup", "1|0.0625", "perfmine speedup jobs/cavity2 crowded");
    write_even_trial("jobs/cavity4", "", 4, 400);
    expect_column("speedup", "1|0.01", "perfmine speedup jobs/cavity2 jobs/cavity4");
}

static void test_some_runs_lack_the_size(void)
{
    assert_readings(&(Reading){"cores,size,time|1,100,10|2,200,10|4,400,12.5|1,,8|2,,5", "",
                               "1:1 2:1 4:0.8 without size/1:1 without size/2:0.8"},
                    1);
}

TEST_SUITE(study)
{
    g_test_add_func("/study/some-runs-lack-the-size", test_some_runs_lack_the_size);
    g_test_add_func("/study/unrelated-jobs", test_unrelated_jobs);
    g_test_add_func("/study/rates-and-costs", test_rates_and_costs);
    g_test_add_func("/study/value-columns", test_value_columns);
    g_test_add_func("/study/direction", test_direction);
    g_test_add_func("/study/what-a-measure-refers-to", test_what_a_measure_refers_to);
    g_test_add_func("/study/time-beside-a-rate", test_time_beside_a_rate);
    g_test_add_func("/study/resources", test_resources);
    g_test_add_func("/study/weak-needs-evidence", test_weak_needs_evidence);
    g_test_add_func("/study/sizes-that-do-not-keep-step", test_sizes_that_do_not_keep_step);
    g_test_add_func("/study/sizes-of-a-worker", test_sizes_of_a_worker);
    g_test_add_func("/study/weak-and-strong-in-one-table", test_weak_and_strong_in_one_table);
    g_test_add_func("/study/throughput-shows-weak-scaling", test_throughput_shows_weak_scaling);
    g_test_add_func("/study/settings-under-other-names", test_settings_under_other_names);
    g_test_add_func("/study/overrides-of-layouts", test_overrides_of_layouts);
    g_test_add_func("/study/all-commands-agree", test_all_commands_agree);
    g_test_add_func("/study/layouts-with-fixed-work-per-rank", test_layouts_with_fixed_work_per_rank);
    g_test_add_func("/study/parts-and-failures", test_parts_and_failures);
    g_test_add_func("/study/repeats", test_repeats);
    g_test_add_func("/study/rates-in-other-commands", test_rates_in_other_commands);
    g_test_add_func("/study/sweep-is-no-history", test_sweep_of_sizes_is_no_history);
    g_test_add_func("/study/parameters", test_parameters);
    return g_test_run();
}
