/* Timing tables through `perfmine speedup`. All are synthetic, and the expected means are worked by hand. */
#include <string.h>

#include "tests/support/support.h"

typedef struct {
    const char *table, *options;
    const char *points; /* "cores:time ...", each after "series/" if it has one */
    const char *remark; /* part of standard error; NULL if there must be no warning */
} Reading;

static void assert_readings(const Reading *readings, size_t count)
{
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        write_file("t.csv", reading->table);
        g_autoptr(Run) result = run_ok("perfmine speedup t.csv %s", reading->options);
        g_autoptr(GString) points = g_string_new(NULL);
        for (size_t row = 0; row < row_count(result); row++) {
            const char *series = cell(result, row, "series");
            g_string_append_printf(points, "%s%s%s%s:%s", row ? " " : "", series, *series ? "/" : "",
                                   cell(result, row, "cores"), cell(result, row, "time"));
        }
        bool remarked =
            reading->remark ? strstr(result->err, reading->remark) != NULL : !strstr(result->err, "warning");
        if (!remarked || strcmp(points->str, reading->points) != 0)
            g_error("%s\ngave %s, not %s, and:\n%s", reading->table, points->str, reading->points,
                    result->err);
    }
}

typedef struct {
    const char *table;
    int status;
    const char *cause;
} Refusal;

static void assert_refusals(const Refusal *refusals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_file("t.csv", refusals[i].table);
        assert_refused(refusals[i].status, refusals[i].cause, "perfmine speedup t.csv");
    }
}

static void test_layouts_give_one_result(void)
{
    const char *tables[] = {
        "cores,time\n2,4.5\n1,8\n",
        "\xef\xbb\xbf\"cores\",\"time\"\r\n\"1\",\"8\"\r\n\"2\",\"4.5\"\r\n",
        "Runs of May;;\n;;\n;Cores;Time\n;1;8,0\n;;\n;2;4,5\n",
        "time (ms)\tthreads\n8000\t1\n4500\t2\n",
        "cores,time\n-,ms\n1,8000\n2,4500\n",
        "cores,time,unit\n1,8,s\n2,4500,ms\n",
        "# time against cores\n# cores  wall time (s)\n1 8\n2 4.5\n",
        "Num Threads   Time (ms)   Speedup\n-----------   ---------   -------\n1  8000  1\n2  4500  1.78\n",
        "| cores | time |\n|---|--:|\n| 1 | 8 |\n| 2 | 4.5 |\n",
        "# a list of my runs\n1 8\n2 4.5\n",
        "label,mean_s,stddev_s,min_s\nthreads=1,8,0.1,7\nthreads=2,4.5,0.1,4\n",
        "threads=1 time_ms=8000\nthreads=2 time_ms=4500\n",
        "cores,time\n1 core,0m8s\n2 cores,00:04.5\n",
        ",cores,time\n0,1,7\n1,1,9\n2,2,4.5\n",
        "cores,time\n1,8\ncores,time\n2,4.5\n",
        "cores,Walltime,Elapsed\n1,10:00,00:08\n2,10:00,00:04.5\n",
        "threads,time\nserial,8\n2,4.5\n",
        "Three short words\nmode cores time (ms)\na 1 8000\na 2 4500\n",
        "Kerne;Zeit in Millisekunden\r\r\n1;8000\r\r\n2;4500\r\r\n",
        "mode,threads,time\nserial,0,8\nomp,2,4.5\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        assert_readings(&(Reading){tables[i], "", "1:8 2:4.5", NULL}, 1);
}

static void test_gzip_and_standard_input(void)
{
    write_file("t.csv", "cores,time\n1,8\n2,5\n");
    g_autoptr(Run) result = run_ok("gzip -c t.csv | perfmine speedup -");
    assert_near(number(result, 1, "speedup"), 1.6, 1e-12);
    assert_refused(1, "cut off", "gzip -c t.csv | head -c 30 | perfmine speedup -");
}

static void test_choice_of_columns(void)
{
    const char *hybrid = "ranks,threads,nodes,time\n1,2,1,8\n4,2,2,3\n";
    const Reading readings[] = {
        {hybrid, "", "2:8 8:3", "'ranks' times 'threads'"},
        {hybrid, "--by nodes", "1:8 2:3", NULL},
        {"cores,nodes,time\n32,1,8\n64,2,5\n", "", "32:8 64:5", "the count is 'cores'"},
        {"ranks,total threads,time\n1,2,8\n4,8,3\n", "", "2:8 8:3", NULL},
        {"1 8 6\n2 5 4\n", "--metric 3", "1:6 2:4", "the count is column '1'"},
        {"cores,time_io,time_solve\n1,1,7\n2,1,4\n", "--metric TIME_SOLVE", "1:7 2:4", NULL},
        {"cores,time_min\n1,8\n2,5\n", "", "1:480 2:300", NULL},
        {"nodes,threads,time\n1,4,8\n2,4,5\n", "", "1:8 2:5", "the count is 'nodes'"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    const Refusal refusals[] = {
        {"n,time\n1,5\n2,8\n", 1, "--by from n"},
        {"nodes,threads,time\n1,4,8\n2,8,5\n", 1, "--by from nodes*threads, nodes, threads"},
        {"cores,time,time\n1,8,7\n2,5,4\n", 1, "two columns are named 'time'"},
    };
    assert_refusals(refusals, G_N_ELEMENTS(refusals));
}

static void test_skipped_rows_are_reported(void)
{
    const Reading readings[] = {
        {"cores,run,time\n1,1,7\n1,2,9\n1,Average,\n2,1,5\n2,Avg.,6\n", "", "1:8 2:5",
         "2 rows summing up others (lines [4,6])"},
        {"name,cores,time\na,1,8\na,2,5\nTotal,3,13\n", "", "1:8 2:5", "summing up others (line [4])"},
        {"kernel,cores,time\nsum,1,8\nsum,2,5\ndot,1,6\ndot,2,4\n", "--series kernel",
         "dot/1:6 dot/2:4 sum/1:8 sum/2:5", NULL},
        {"cores,time\n1,8\n2,5\n4,out of memory\n", "", "1:8 2:5",
         "warning: t.csv: skipped 1 row without a count and a time (line [4]), such as '4,out of memory'"},
        {"cores,time,status\n1,8,ok\n2,5,ok\n4,0.1,failed\n", "", "1:8 2:5", "marked as failed (line [4])"},
        {"cores,time\n1,8\n2,5\n#4,9\n", "", "1:8 2:5", "commented out"},
        {"cores,time\n1,8\n2,5\n4,inf\n", "--skip-damaged", "1:8 2:5", "skipped t.csv:4"},
        {"cores,time\n1,80\n2,5", "", "1:80 2:5", "t.csv:3: the last line has no line end"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
}

static void test_unlike_runs_become_series(void)
{
    const char *sections = "# N=100\ncores,time\n1,8\n2,4\n\n# N=200\n1,18\n2,10\n";
    const char *serial = "mode,threads,time\nserial,1,8\nomp,1,10\nomp,2,5\n";
    const Reading readings[] = {
        {"cores,n,time\n1,100,8\n1,200,18\n2,100,4\n2,200,10\n", "",
         "n=100/1:8 n=100/2:4 n=200/1:18 n=200/2:10", NULL},
        {"cores,n,time\n1,100,8\n1,200,18\n2,100,4\n2,200,10\n", "--pool n", "1:13 2:7", "its repeat"},
        {"cores,,time\n1,100,8\n1,200,18\n2,100,4\n2,200,10\n", "",
         "2=100/1:8 2=100/2:4 2=200/1:18 2=200/2:10", NULL},
        {"cores,dt,time\n1,0.1,8\n1,0.2,18\n2,0.1,4\n", "", "dt=0.1/1:8 dt=0.1/2:4 dt=0.2/1:18", NULL},
        {"cores,max_iter,time\n1,10,8\n1,20,18\n2,10,4\n", "",
         "max_iter=10/1:8 max_iter=10/2:4 max_iter=20/1:18", NULL},
        {"cores,host,time\n1,a,8\n1,b,18\n2,a,4\n2,b,10\n", "", "a/1:8 a/2:4 b/1:18 b/2:10", NULL},
        {sections, "", "N=100/1:8 N=100/2:4 N=200/1:18 N=200/2:10", NULL},
        {sections, "--pool all", "1:13 2:7", "its repeat"},
        {"small\ncores,time\n1,8\n2,4\nlarge\ncores,time\n1,18\n", "", "large/1:18 small/1:8 small/2:4",
         NULL},
        {serial, "", "omp/1:10 omp/2:5 serial/1:8", "--baseline 'serial'"},
        {"threads,time\nserial,8\n1,10\n2,5\n", "", "parallel/1:10 parallel/2:5 serial/1:8",
         "--baseline 'serial'"},
        {"cores,size,time\n1,100,8\n2,200,9\n", "", "1:8 2:9", "the scaling is weak"},
        {"cores,run,gflops,time\n1,1,2.51,7\n1,2,2.13,9\n2,1,4.2,4\n2,2,3.9,6\n", "", "1:8 2:5", NULL},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    write_file("large.csv", "cores,time\n1,18\n2,10\n");
    assert_readings(&(Reading){"cores,time\n1,8\n2,4\n", "large.csv",
                               "large.csv/1:18 large.csv/2:10 t.csv/1:8 t.csv/2:4", NULL},
                    1);

    write_file("t.csv", serial);
    g_autoptr(Run) result = run_ok("perfmine speedup t.csv --baseline serial");
    assert_near(number(result, row_where(result, "cores", "2"), "speedup"), 1.6, 1e-12);
}

#define HYPERFINE "command,mean,stddev,median,user,system,min,max"

static void test_hyperfine(void)
{
    const char *two =
        HYPERFINE ",parameter_threads\n\"a -x 1,2 -t1\",8,0,7,1,1,7,9,1\nb -t1,6,0,7,1,1,5,9,1\n"
                  "\"a -x 1,2 -t2\",5,0,4,1,1,4,6,2\nb -t2,4,0,3,1,1,3,6,2\n";
    const Reading readings[] = {
        {two, "", "a -x 1,2 -t1/1:8 a -x 1,2 -t1/2:5 b -t1/1:6 b -t1/2:4", NULL},
        {"command,mean,stddev,user,system,min,max,parameter\na 1,8,0,1,1,7,9,1\na 2,5,0,1,1,4,6,2\n",
         "--by parameter", "1:8 2:5", NULL},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    const Refusal refusals[] = {
        {HYPERFINE ",parameter_j\na,8,0,7,1,1,7,9,1\n", 1, "--by from parameter_j"},
        {HYPERFINE "\na,8,0,7,1,1,7,9\n", 1, "no column holds the count"},
    };
    assert_refusals(refusals, G_N_ELEMENTS(refusals));
}

static void test_sacct(void)
{
    const char *bare = "7|COMPLETED|1|10:00\n7.0|COMPLETED|1|09:00\n8|COMPLETED|2|06:00\n9|FAILED|4|00:01\n";
    const Reading readings[] = {
        {"JobID|JobName|State|NCPUS|AllocCPUS|NNodes|Timelimit|Elapsed|CPUTime|\n"
         "7|\"sim1|COMPLETED|1|1|1|2-00:00:00|1-00:00:00|1-00:00:00|\n"
         "7.batch|batch|COMPLETED|1|1|1||23:00:00|23:00:00|\n"
         "8_1|\"sim7|COMPLETED|2|2|1|2-00:00:00|13:00:00|1-02:00:00|\n"
         "9|sim|CANCELLED by 5|4|4|1|2-00:00:00|00:00:10|00:00:40|\n",
         "", "1:86400 2:46800", "marked as failed (line [5]), such as by State CANCELLED"},
        {"JobID|NTasks|NNodes|ElapsedRaw|State\n7||1|600|COMPLETED\n7.0|4|1|590|COMPLETED\n8||2|360|"
         "COMPLETED\n",
         "", "1:600 2:360", NULL},
        {"JobID|NCPUS|Elapsed\n7|1|10:00\n8|2|06:00\n", "", "1:600 2:360", "no column State"},
        {bare, "--by 3 --metric 4", "1:600 2:360", "State FAILED"},
        {bare, "", "1:600 2:360", "1 row for the steps of jobs"},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    const Refusal refusals[] = {
        {"JobID|NCPUS|CPUTime|State\n7|2|10:00|COMPLETED\n", 1, "no column Elapsed"},
        {"JobID|NCPUS|Elapsed|State\n7|1.02K|10:00|COMPLETED\n", 1, "--noconvert"},
        {"JobID|NCPUS|Elapsed|State\n7|2|10:00|TIMEOUT\n", 1, "every run has failed"},
    };
    assert_refusals(refusals, G_N_ELEMENTS(refusals));
}

static void test_ambiguous_numbers_need_a_word(void)
{
    const Refusal refusals[] = {
        {"cores\ttime\n1\t1,500\n2\t800\n", 2, "t.csv:2: '1,500' may hold decimals or thousands"},
        {"cores;time\n1;1.500\n2;800\n", 2, "--decimal-mark"},
        {"version;cores;time\n1.2;1;12,345\n1.2;2;6,789\n", 2, "--decimal-mark"},
        {"cores,gpus,time\n1,\"0,1\",12.345\n2,\"0,1\",6.789\n", 2, "t.csv:2: '12.345' may hold decimals"},
        {"cores,time\n1,1.5 s\n2,800\n4,400 ms\n", 1, "t.csv:3: the time has no unit"},
    };
    assert_refusals(refusals, G_N_ELEMENTS(refusals));
    const Reading readings[] = {
        {"cores;time\n1;1.500\n2;800\n", "--decimal-mark comma", "1:1500 2:800", NULL},
        {"cores;time\n1;1.500\n2;1.250\n", "", "1:1.5 2:1.25", "a point is read as the decimal mark"},
        {"cores;time\n512;8,5\n1.024;4,5\n", "", "512:8.5 1024:4.5", "a comma is read as the decimal mark"},
        {"v;cores;time\n1.2;1;12,5\n1.2;2;6,125\n", "", "1:12.5 2:6.125", NULL},
        {"v\tcores\ttime\n1.2\t1\t12,345\n1.2\t2\t800\n", "", "1:12345 2:800", "a point is read as"},
        {"# on the CPUs 0,1\n# and 2,3 too\nn cores time\n5 1 12.345\n5 2 6.789\n", "", "1:12.345 2:6.789",
         NULL},
        {"v;cores;time\n1.1;1;8,5\n1.1;2;5\n1.10;1;7\n1.10;2;4\n", "--series v",
         "1.1/1:8.5 1.1/2:5 1.10/1:7 1.10/2:4", NULL},
        {"n;cores;time\n2.048;1;8,5\n2048;2;5\n", "--series n", "2048/1:8.5 2048/2:5", NULL},
    };
    assert_readings(readings, G_N_ELEMENTS(readings));
    write_file("t.csv", refusals[0].table);
    assert_refused(2, "--decimal-mark", "perfmine speedup t.csv --skip-damaged");
}

static void test_damaged_tables(void)
{
    const Refusal refusals[] = {
        {"cores,time\n", 1, "no rows"},
        {"grid,512,512\ncores,n,time\n1,5,8\n2,5,4\n", 1, "t.csv:2: the header follows a row of numbers"},
        {"cores,time\n1,nan\n2,5\n4,3\n", 1, "t.csv:2: 'nan' in column 2 (time)"},
        {"cores,time\n1,8\n2,-5\n", 1, "t.csv:3: '-5'"},
        {"cores,time\n1,8\n2.5,5\n", 1, "whole count"},
        {"cores,time\n1,8,5\n2,4,5\n", 1, "t.csv:2: the row has 3 cells"},
        {"size cores time\n10 1 8\n10 2 5\n10 4 3 9\n", 1, "t.csv:4: the row has 4 cells"},
        {"cores,time\n1,8\n2,\"5\n", 1, "quote is never closed"},
    };
    assert_refusals(refusals, G_N_ELEMENTS(refusals));
    static const char zeroed[] = "cores,time\n1,8\n2,5\0\0\0";
    write_bytes("t.csv", zeroed, sizeof zeroed);
    assert_refused(1, "t.csv:3: holds NUL", "perfmine speedup t.csv");
    write_bytes("t.csv",
                "\xff\xfe"
                "p\0,\0t\0\n\0",
                10);
    assert_refused(1, "UTF-16", "perfmine speedup t.csv");
}

static void test_foreign_files(void)
{
    const char *texts[] = {
        "int sizes[] = {\n1, 2,\n3, 4,\n5, 6,\n};\n",
        "It has 1 wheel and 8 spokes\nor has 2 wheels and 4 spokes\n",
        "Notes\nrank zero waits, so event time is exclusive to it.\nNothing more.\n",
        "<a>\n<b> 1 8 </b>\n<b> 2 4 </b>\n</a>\n",
        "2024-01-01 12:00:01 INFO got 5\n2024-01-01 12:00:02 INFO got 7\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_refusals(&(Refusal){texts[i], 1, "neither a profile nor a table"}, 1);
    assert_refused(1, "neither a profile nor a table", "perfmine info data/heat.c");
}

TEST_SUITE(timing_tables)
{
    g_test_add_func("/timings/layouts", test_layouts_give_one_result);
    g_test_add_func("/timings/gzip", test_gzip_and_standard_input);
    g_test_add_func("/timings/columns", test_choice_of_columns);
    g_test_add_func("/timings/skipped", test_skipped_rows_are_reported);
    g_test_add_func("/timings/unlike-runs", test_unlike_runs_become_series);
    g_test_add_func("/timings/hyperfine", test_hyperfine);
    g_test_add_func("/timings/sacct", test_sacct);
    g_test_add_func("/timings/ambiguous", test_ambiguous_numbers_need_a_word);
    g_test_add_func("/timings/damaged", test_damaged_tables);
    g_test_add_func("/timings/foreign", test_foreign_files);
    return g_test_run();
}
