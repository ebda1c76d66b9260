/* Timing tables in aligned and delimited text. All are synthetic, and the expected points are the numbers in
 * their cells. */
#include "tests/support/curves.h"
#include "tests/support/expect.h"

static const Curves ALIGNED[] = {
    {ONE_CURVE, "# A tibble: 3 × 3\n"
                "  cores  time solver\n"
                "  <dbl> <dbl> <chr>\n"
                "1     1 80.5  cg\n"
                "2     2 44    cg\n"
                "3     4 25.25 cg\n"},
    {ONE_CURVE, "   cores  time\n"
                "   <int> <num>\n"
                "1:     1 80.50\n"
                "2:     2 44.00\n"
                "3:     4 25.25\n"},
    {ONE_CURVE, "  solver cores size\n"
                "1     cg     1  100\n"
                "2     cg     2  100\n"
                "3     cg     4  100\n"
                "   time\n"
                "1 80.50\n"
                "2 44.00\n"
                "3 25.25\n"},
    {ONE_CURVE, "##   cores  time\n"
                "## 1     1 80.50\n"
                "## 2     2 44.00\n"
                "## 3     4 25.25\n"},
    {"1:600|2:360", "JobID           JobName  Partition  AllocCPUS    Elapsed      State ExitCode\n"
                    "------------ ---------- ---------- ---------- ---------- ---------- --------\n"
                    "70                  sim     normal          1   00:10:00  COMPLETED      0:0\n"
                    "70.batch          batch                     1   00:10:00  COMPLETED      0:0\n"
                    "70.extern        extern                     1   00:10:01  COMPLETED      0:0\n"
                    "71                  sim     normal          2   00:06:00  COMPLETED      0:0\n"
                    "71.0               heat                     2   00:05:58  COMPLETED      0:0\n"
                    "72                  sim     normal          4   00:00:03 CANCELLED+      0:0\n"},
    {ONE_CURVE, "# Column 1: problem size\n"
                "# Column 2: number of MPI ranks\n"
                "# Column 3: wall time (s)\n"
                "100 1 80.5\n"
                "100 2 44\n"
                "100 4 25.25\n"},
    {ONE_CURVE, "# 1:size 2:np 3:time\n"
                "100 1 80.5\n"
                "100 2 44\n"
                "100 4 25.25\n"},
    {ONE_CURVE, "% size, number of threads, wall time\n"
                "100 1 80.5\n"
                "100 2 44\n"
                "100 4 25.25\n"},
    {"1:0.0805|2:0.044", " Number of    Wall time    Memory\n"
                         "   threads       [ms]       [MB]\n"
                         " ---------------------------------\n"
                         "         1       80.5        120\n"
                         "         2       44.0        130\n"},
    {"small grid/1:80.5|small grid/2:44|large grid/1:400|large grid/2:220",
     "Scaling of the heat solver, measured on 12 March with version 2.1.\n"
     "Each run did 100 steps on 1 node.\n"
     "\n"
     "small grid:\n"
     "threads   time\n"
     "      1   80.5\n"
     "      2   44.0\n"
     "\n"
     "The large one needed 2 tries, as 1 node failed.\n"
     "\n"
     "large grid:\n"
     "threads   time   memory\n"
     "      1  400.0     1200\n"
     "      2  220.0     1300\n"
     "\n"
     "Conclusion: it scales.\n"},
    {"small grid/1:80.5|small grid/2:44|large grid/1:400|large grid/2:220", "# small grid\n"
                                                                            "1 80.5\n"
                                                                            "2 44\n"
                                                                            "\n"
                                                                            "\n"
                                                                            "# large grid\n"
                                                                            "1 400\n"
                                                                            "2 220\n"},
    {"1:80.5|2:44|4:25.25|2:22|4:13.5", "cores   cg (s)   mg (s)\n"
                                        "    1    80.5\n"
                                        "    2    44.0     22.0\n"
                                        "    4    25.25    13.5\n"},
    {"1:80.5|4:25.25|1:40|2:22|4:13.5", "cores   cg (s)   mg (s)\n"
                                        "    1    80.5     40.0\n"
                                        "    2             22.0\n"
                                        "    4    25.25    13.5\n"},
    {TWO_CURVES, "Solver          Threads   Time\n"
                 "cg                    1   80.5\n"
                 "cg                    2   44\n"
                 "cg                    4   25.25\n"
                 "multi grid            1   40\n"
                 "multi grid            2   22\n"
                 "multi grid            4   13.5\n"},
    {TWO_CURVES, "Wall time in seconds, as measured on oak.\n"
                 "Every figure is the best of three.\n"
                 "The compiler was gcc.\n"
                 "We did not pin.\n"
                 "It was Tuesday.\n"
                 "\n"
                 "threads     1      2      4\n"
                 "---------------------------\n"
                 "cg       80.5     44  25.25\n"
                 "mg         40     22   13.5\n"},
    {ONE_CURVE, "threads\ttime\n"
                "1\t\t80.5\n"
                "2\t\t44\n"
                "4\t\t25.25\n"},
    {"1:80.5|2:44", "cores  time   speedup\n"
                    "1      80.5   1.0\n"
                    "2      44     1.8\n"
                    "4      out of memory\n"},
    {ONE_CURVE, "# cores time\n"
                "1 80.5\n"
                "2 44   # node 7 was slow\n"
                "4 25.25\n"},
    {ONE_CURVE, "cores  time\n"
                "1      80.5\n"
                "2      44     (second try)\n"
                "4      25.25  best so far\n"},
    {ONE_CURVE, "np   time (s)\n"
                "1    80.5 +/- 0.3\n"
                "2    44.0 +/- 0.2\n"
                "4    25.25 +/- 0.1\n"},
    {"1:80.5|2:44", "With one thread:\n"
                    "run  time\n"
                    "1    80.0\n"
                    "2    81.0\n"
                    "\n"
                    "With 2 threads:\n"
                    "run  time\n"
                    "1    43.0\n"
                    "2    45.0\n"},
    {ONE_CURVE, "threads: seconds\n"
                "1: 80.5\n"
                "2: 44\n"
                "4: 25.25\n"},
    {TWO_CURVES, "                   time          \n"
                 "                   mean       std\n"
                 "solver     cores                 \n"
                 "cg         1      80.50  1.414214\n"
                 "           2      44.00  1.414214\n"
                 "           4      25.25  1.414214\n"
                 "multi grid 1      40.00  1.414214\n"
                 "           2      22.00  1.414214\n"
                 "           4      13.50  1.414214\n"},
    {TWO_CURVES, "solver     cg  multi grid\n"
                 "cores                    \n"
                 "1       80.50        40.0\n"
                 "2       44.00        22.0\n"
                 "4       25.25        13.5\n"},
    {TWO_CURVES, "            time             \n"
                 "cores          1     2      4\n"
                 "solver                       \n"
                 "cg          80.5  44.0  25.25\n"
                 "multi grid  40.0  22.0  13.50\n"},
    {TWO_CURVES, "solver      cores\n"
                 "cg          1        80.50\n"
                 "            2        44.00\n"
                 "            4        25.25\n"
                 "multi grid  1        40.00\n"
                 "            2        22.00\n"
                 "            4        13.50\n"
                 "Name: time, dtype: float64\n"},
    {ONE_CURVE, "cycle n_procs  cells   dofs   time\n"
                "    0       1   1024   4225  80.5\n"
                "    1       2   1024   4225  44\n"
                "    2       4   1024   4225  25.25\n"},
    {"1:0.0805|2:0.044", "Run on (8 X 2400 MHz CPU s)\n"
                         "CPU Caches:\n"
                         "  L1 Data 32 KiB (x4)\n"
                         "Load Average: 0.5, 0.4, 0.3\n"
                         "-----------------------------------------------------------------\n"
                         "Benchmark                       Time             CPU   Iterations\n"
                         "-----------------------------------------------------------------\n"
                         "BM_sum/threads:1             80.5 ms         80.1 ms            9\n"
                         "BM_sum/threads:2             44.0 ms         87.1 ms           16\n"},
    {ONE_CURVE, "config      time\n"
                "np1         80.5\n"
                "np2         44\n"
                "np4         25.25\n"},
    {ONE_CURVE, "threads time\n"
                "1 80.5\n"
                "warning: something odd happened\n"
                "2 44\n"
                "4 25.25\n"},
    {ONE_CURVE, "threads time\n"
                "1 80.5\n"
                "\n"
                "2 44\n"
                "\n"
                "4 25.25\n"},
    {ONE_CURVE, "threads time\n"
                "1 80.5\n"
                "threads time\n"
                "2 44\n"
                "threads time\n"
                "4 25.25\n"},
    {ONE_CURVE, "#threads  #steps  time[s]\n"
                "1 100 80.5\n"
                "2 100 44\n"
                "4 100 25.25\n"},
    {ONE_CURVE, "# threads  # steps  time\n"
                "1 100 80.5\n"
                "2 100 44\n"
                "4 100 25.25\n"},
    {ONE_CURVE, "size  # threads  time\n"
                "100 1 80.5\n"
                "100 2 44\n"
                "100 4 25.25\n"},
    {ONE_CURVE, "Number of threads Time taken\n"
                "1 80.5\n"
                "2 44\n"
                "4 25.25\n"},
    {ONE_CURVE, "# nprocs time\n"
                "1 80.5 1.0\n"
                "2 44 1.83\n"
                "4 25.25 3.19\n"},
    {ONE_CURVE, "# nprocs time speedup efficiency\n"
                "1 80.5\n"
                "2 44 1.83 0.9\n"
                "4 25.25 3.19 0.8\n"},
    {"1:80.5|4:25.25", "nprocs time\n"
                       "1 80.5\n"
                       "4 25.25\n"},
    {ONE_CURVE, "N = 1000 steps = 50\n"
                "2024 03 01\n"
                "\n"
                "nprocs time\n"
                "1 80.5\n"
                "2 44\n"
                "4 25.25\n"
                "Total 149.75\n"},
    {TWO_CURVES, "# N=1000 N=500\n"
                 "# threads t_1000 t_500\n"
                 "1 80.5 40\n"
                 "2 44 22\n"
                 "4 25.25 13.5\n"},
    {TWO_CURVES, "threads   1000    500\n"
                 "1         80.5    40\n"
                 "2         44      22\n"
                 "4         25.25   13.5\n"},
    {TWO_CURVES, "#size   1     2     4\n"
                 "1000   80.5  44  25.25\n"
                 "500    40    22  13.5\n"},
    {ONE_CURVE, "1 thread  -> 80.5 s\n"
                "2 threads -> 44 s\n"
                "4 threads -> 25.25 s\n"},
    {ONE_CURVE, "threads | time\n"
                "1 | 80.5\n"
                "2 | 44\n"
                "4 | 25.25\n"},
    {ONE_CURVE, "cores  1     2   4\n"
                "time   80.5  44  25.25\n"},
    {ONE_CURVE, "Processors:   1     2   4\n"
                "Time (s):   80.5  44  25.25\n"
                "Speedup:    1.0  1.83  3.19\n"},
    {"1:80.5|4:25.25", "size cores time mem\n"
                       "100 1 80.5 NA\n"
                       "100 2 NA NA\n"
                       "100 4 25.25 12\n"},
    {"oak/1:80.5|oak/2:44|elm/1:40|elm/2:22", "oak\n"
                                              "threads\ttime\n"
                                              "1\t80.5\n"
                                              "2\t44\n"
                                              "\n"
                                              "elm\n"
                                              "procs\tseconds\tspeedup\n"
                                              "1\t40\t1\n"
                                              "2\t22\t1.8\n"},
    {ONE_CURVE, "# Results\n"
                "Some words here.\n"
                "More words.\n"
                "And more words.\n"
                "Even more.\n"
                "Last words.\n"
                "\n"
                "Threads\tTime (s)\n"
                "1\t80.5\n"
                "2\t44\n"
                "4\t25.25\n"},
    {ONE_CURVE, "\033[1mcores\033[0m\302\240time\n"
                "1 80.5\n"
                "2 44\n"
                "4 25.25\n"},
    {"1:80|2:44|1:40|2:22", "The first table was measured on the old cluster with the Intel compiler and all "
                            "optimisations switched on.\n"
                            "\n"
                            "Nodes  Time\n"
                            "1      80\n"
                            "2      44\n"
                            "\n"
                            "The second table was measured on the new cluster with the GNU compiler and all "
                            "optimisations switched on.\n"
                            "\n"
                            "Nodes  Time\n"
                            "1      40\n"
                            "2      22\n"},
    {"1:80.5|2:44|1:160.5|2:88", "size 1000 steps 10\n"
                                 "1 80.5\n"
                                 "2 44\n"
                                 "size 2000 steps 10\n"
                                 "1 160.5\n"
                                 "2 88\n"},
    {"1:80.5|2:44|1:160.5|2:88", "threads time\n"
                                 "n=1000 m=2\n"
                                 "1 80.5\n"
                                 "2 44\n"
                                 "n=2000 m=2\n"
                                 "1 160.5\n"
                                 "2 88\n"},
};

static void test_aligned(void)
{
    expect_curves(ALIGNED, G_N_ELEMENTS(ALIGNED));
}

static const Curves DELIMITED[] = {
    {"1:8|2:5|1:4|2:2.5", "cores,time (s)\n"
                          "1,8\n"
                          "2,5\n"
                          "cores,time (ms)\n"
                          "1,4000\n"
                          "2,2500\n"},
    {TWO_CURVES, ",cg,,mg,\n"
                 "cores,time,speedup,time,speedup\n"
                 "1,80.5,1,40,1\n"
                 "2,44,1.83,22,1.82\n"
                 "4,25.25,3.19,13.5,2.96\n"},
    {TWO_CURVES, ",,,,,,\n"
                 ",cg,,,,,\n"
                 ",Cores,Time (s),,,,\n"
                 ",1,80.5,,,mg,\n"
                 ",2,44,,,Cores,Time (s)\n"
                 ",4,25.25,,,1,40\n"
                 ",,,,,2,22\n"
                 ",,,,,4,13.5\n"},
    {TWO_CURVES, "cg,,mg,\n"
                 "Cores,Time (s),Cores,Time (s)\n"
                 "1,80.5,1,40\n"
                 "2,44,2,22\n"
                 "4,25.25,4,13.5\n"},
    {TWO_CURVES, "cg,,\n"
                 "Cores,Time (s),\n"
                 "1,80.5,\n"
                 "2,44,\n"
                 "4,25.25,\n"
                 ",,\n"
                 ",,\n"
                 ",mg,\n"
                 ",Threads,Elapsed\n"
                 ",1,40\n"
                 ",2,22\n"
                 ",4,13.5\n"},
    {TWO_CURVES, "Run time (s),,,\n"
                 ",Threads,,\n"
                 "Solver,1,2,4\n"
                 "cg,80.5,44,25.25\n"
                 "mg,40,22,13.5\n"},
    {TWO_CURVES, "Time,,\n"
                 "Cores,cg,mg\n"
                 "1,80.5,40\n"
                 "2,44,22\n"
                 "4,25.25,13.5\n"
                 ",,\n"
                 "Speedup,,\n"
                 "Cores,cg,mg\n"
                 "1,1,1\n"
                 "2,1.83,1.82\n"
                 "4,3.19,2.96\n"},
    {ONE_CURVE, "Cores,,Time,,Speedup\n"
                "1,,80.5,,1\n"
                "2,,44,,1.83\n"
                "4,,25.25,,3.19\n"},
    {ONE_CURVE, "Threads,1,2,4\n"
                "Run 1,80,43,25\n"
                "Run 2,81,45,25.5\n"
                "Average,80.5,44,25.25\n"
                "Speedup,1,1.83,3.19\n"},
    {ONE_CURVE, "Machine,oak\n"
                "Size,1000\n"
                "Steps,50\n"
                "Date,2024-01-02\n"
                ",\n"
                "Cores,Time (s)\n"
                "1,80.5\n"
                "2,44\n"
                "4,25.25\n"},
    {ONE_CURVE, "cores,1,2,4\n"
                "time,80.5,44,25.25\n"},
    {ONE_CURVE, "sep=;\n"
                "cores;time\n"
                "1;80,5\n"
                "2;44\n"
                "4;25,25\n"},
    {TWO_CURVES, "Cores,Time (s),\n"
                 ",cg,mg\n"
                 "1,80.5,40\n"
                 "2,44,22\n"
                 "4,25.25,13.5\n"},
    {"1:80.5|2:44|4:25.25", "solver,cores,time\n"
                            "cg,1,80.5\n"
                            "CG.,2,44\n"
                            "cg,4,25.25\n"},
    {TWO_CURVES, "Cores,Time (s),\n"
                 "as of May,,\n"
                 ",cg,mg\n"
                 "1,80.5,40\n"
                 "2,44,22\n"
                 "4,25.25,13.5\n"},
    {ONE_CURVE, "cores,time\n"
                "1,80.5\n"
                "2,４４\n"
                "4,25.25\n"},
};

static void test_delimited(void)
{
    expect_curves(DELIMITED, G_N_ELEMENTS(DELIMITED));
}

static void test_timers_by_rank(void)
{
    write_file("run/timers_0.csv", "name,calls,time (ms)\nsolve,10,5000\nhalo,10,4000\ntotal,1,10000\n");
    write_file("run/timers_1.csv", "name,calls,time (ms)\nsolve,10,8000\nhalo,10,1000\ntotal,1,10000\n");
    write_file("one.csv", "rank,timer,seconds\n0,solve,5\n0,halo,4\n1,solve,8\n1,halo,1\n");
    expect_column("exclusive", "6.5|2.5", "perfmine profile run --events 'solve|halo'");
    expect_column("time", "10", "perfmine info run");
    expect_column("exclusive", "6.5|2.5", "perfmine profile one.csv");
    write_file("run/timers_1.csv", "name,calls,time (ms)\nsolve,10\n");
    assert_refused(1, "timers_1.csv:2: the row is not a timer", "perfmine profile run");
}

static void test_timers_of_whole_runs(void)
{
    write_file("study/np1.csv", "phase,time\nsolve,8\nhalo,1\n");
    write_file("study/np2.csv", "phase,time\nsolve,4\nhalo,2\n");
    expect_column("time", "9|6", "perfmine speedup study");
    write_file("study/all.csv", "cores,time\n1,20\n2,11\n");
    expect_column("time", "20|11", "perfmine speedup study");
}

TEST_SUITE(text_tables)
{
    g_test_add_func("/text-tables/aligned", test_aligned);
    g_test_add_func("/text-tables/delimited", test_delimited);
    g_test_add_func("/text-tables/timers-by-rank", test_timers_by_rank);
    g_test_add_func("/text-tables/timers-of-whole-runs", test_timers_of_whole_runs);
    return g_test_run();
}
