/* Timing tables of every shape. All are synthetic, and the speedups are worked by hand. */
#include <string.h>

#include "tests/support/expect.h"

static void write_table(const char *path, const char *table)
{
    g_autofree char *text = g_strconcat(table, "|", NULL);
    write_file(path, g_strdelimit(text, "|", '\n'));
}

/* `table` has | for its line ends, and `points` is "cores:speedup ...", each after "series/" if it has one.
 */
static void expect_points(const char *points, const char *table)
{
    write_table("t.csv", table);
    g_autoptr(Run) result = run_ok("perfmine speedup t.csv");
    g_autoptr(GString) got = g_string_new(NULL);
    for (size_t row = 0; row < row_count(result); row++) {
        const char *series = cell(result, row, "series");
        g_string_append_printf(got, "%s%s%s%s:%.3g", row ? " " : "", series, *series ? "/" : "",
                               cell(result, row, "cores"), number(result, row, "speedup"));
    }
    if (strcmp(got->str, points) != 0)
        g_error("%s\ngave %s, not %s, and:\n%s", table, got->str, points, result->err);
}

#define ONE_CURVE "1:1 2:1.6 4:3.2"

static void test_shapes_of_one_curve(void)
{
    const char *const tables[] = {
        "threads,1,2,4|time,80,50,25",
        "1,2,4|80.5,50.3125,25.15625",
        "core1,core2,core4|1,1.6,3.2",
        "name,time 1 thread,time 2 threads,time 4 threads,speedup 2 threads|a,80,50,25,1.6",
        "metric,np=1,np=2,np=4|Latency (ms),80,50,25|Memory (MB),9,9,12",
        "cores,run1,run2,average|1,79,81,80|2,49,51,50|4,24,26,25",
        "cores,Trial 1 (s),Trial 2 (s)|1,79,81|2,49,51|4,25,",
        "nodes,metric,value,unit|1,rate,10,ns/day|1,n,5,|2,rate,16,ns/day|2,n,5,|4,rate,32,ns/day|4,n,5,",
        "cores,time_io,time_solve|1,10,70|2,10,40|4,5,20",
        "cores,min_s,max_s|1,70,80|2,30,50|4,10,25",
        "cores,time|1,**80**|2,50 \xc2\xb1 0.2|4,25*",
        "cores,time|1,0.8D+02|2,0:50.00elapsed|4,25 +/- 1",
        "config,time|1 core,80|2 cores,50|4 cores,25",
        "command,time|sim -t 1 in,80|sim -t 2 in,50|sim -t 4 in,25",
        "name,time|blur/threads:1,80|blur/threads:2,50|blur/threads:4,25",
        "cores,run,time|1,1,79|,2,81|2,1,49|,2,51|4,1,24|,2,26",
        "Noyaux,Dur\303\251e,Gain,Id\303\251al|1,80.5,1,80.5|2,50.3125,1.6,40.25|4,25.15625,3.2,20.125",
        "300,1,80.5|300,2,50.3125|300,4,25.15625",
        "gpus,zones,zones_per_gpu|1,10.5,10.5|2,16.8,8.4|4,33.6,8.4",
        "gpus,zcs,speedup|1,10.5,1|2,16.8,1.6|4,33.6,3.2",
        "ranks,t_comp,t_comm,t_tot|1,79,0,80|2,44,2,50|4,18,3,25",
        "ranks,io_s,solve_s,app_s|1,1,79,80|2,6,44,50|4,7,18,25",
        "threads,cpu_time,wtime|1,80,80|2,95,50|4,99,25",
        "threads,ops,duration_s|1,1000,10.01|2,1600,10.02|4,3200,10.01",
        "threads,Mpoints_s|1,10|2,16|4,32",
        "npe,TPS (s)|1,80|2,50|4,25",
        "nodes,core-hours/SY,SYPD|1,240,1|2,300,1.6|4,300,3.2",
        "px,py,time|1,1,80|2,1,50|2,2,25",
        "run2,run1,cores|79,81,1|49,51,2|24,26,4",
        "cores,start,end|1,45000.1,45000.18|2,45000.2,45000.25|4,45000.3,45000.325",
        "layout,time|1x1,80|1x2,50|2 x 2,25",
        "procs,time|1x1x1,80|2x1x1,50|2x2x1,25",
        "ranks,start,end|1,1700000000,1700000080|2,1700000100,1700000150|4,1700000200,1700000225",
        "1,80,79.5,80.5|2,50,50.5,49.5|4,25,24.5,25.5",
        "Nodes (32 cores each),n,time|1,4,80|2,2,50|4,1,25",
        "config,time per epoch|1x V100,80 min|2x V100,50 min|4x V100,25 min",
        "cores,time|1,80|2,50|4,25|8,-1",
        "cores,n,time,file|1,9,80,a|2,9,50,a|4,9,25,a",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        expect_points(ONE_CURVE, tables[i]);
}

static void test_starts_and_ends(void)
{
    expect_points(ONE_CURVE,
                  "cores,Start,End|1,2025-01-31 23:59:00,2025-02-01 00:00:20|"
                  "2,2025-02-01T10:00:00,2025-02-01T10:00:50|4,2025-02-01 11:00,2025-02-01 11:00:25");
    expect_points("1:1 2:1.6", "cores\tstart\tend|1\t2025-01-31 10:00:00\t2025-01-31 10:01:20|"
                               "2\t2025-01-31 11:00:00\t2025-01-31 11:00:50");
    expect_points("1:1 2:1.6", "end,start,cores|02/03/2025 00:00:20,01/03/2025 23:59:00,1|"
                               "02/03/2025 01:00:50,02/03/2025 01:00:00,2");
    expect_column("time", "80|50", "perfmine speedup t.csv");
}

static void test_shapes_of_several_curves(void)
{
    expect_points("size=10/1:1 size=10/2:2 size=20/1:1 size=20/2:1.6", "size\\threads,1,2|10,8,4|20,80,50");
    expect_points("gcc (s)/1:1 gcc (s)/2:2 icc (s)/1:1 icc (s)/2:1.6",
                  "cores,gcc (s),icc (s),speedup|1,8,80,1|2,4,50,2");
    expect_points("variant=100/1:1 variant=100/2:2 variant=200/1:1 variant=200/2:1.6",
                  "threads,100,200|1,8,80|2,4,50");
    expect_points("cg/1:1 cg/2:2 mg/1:1 mg/2:1.6", "solver,cores,time|cg,1,8|,2,4|mg,1,80|,2,50");
    expect_points("column 2/1:1 column 2/2:1.25 column 3/1:1 column 3/2:1.6", "1 5.5 80.8|2 4.4 50.5");
}

static void test_phases_are_events(void)
{
    const char *const tables[] = {
        "ranks,solve,halo,total|1,8,1,10|2,4,2,8",
        "ranks,phase,time|1,solve,8|1,halo,1|1,total,10|2,solve,4|2,halo,2|2,total,8",
        ("ranks,rank,timer,time|1,0,solve,8|1,0,halo,1|1,0,all,10|2,0,solve,4|2,0,halo,2|2,0,all,8|"
         "2,1,solve,3|2,1,halo,1|2,1,all,5"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        write_table("t.csv", tables[i]);
        expect_output("series,cores,solve,(rest),halo,other\n,1,0.8,0.1,0.1,0\n,2,0.5,0.25,0.25,0\n",
                      "perfmine breakdown t.csv --wide");
        expect_column("time", "10|8", "perfmine speedup t.csv");
        expect_column("time", "9|6", "perfmine speedup t.csv --exclude halo");
        /* Ideally halo would take 0.5 s of the 8. */
        expect_column("loss", "0|0.1875",
                      "perfmine speedup t.csv --show events | grep -v 'solve\\|rest\\|other'");
        expect_column("time", "10|8", "perfmine import %zu.db t.csv >/dev/null && perfmine speedup %zu.db", i,
                      i);
    }
    write_table("t.csv", "ranks,solve,step,total|1,8,9,10|2,4,5,8");
    assert_refused(1, "has no events", "perfmine breakdown t.csv");
}

static void test_counts_in_names(void)
{
    write_table("runs/ranks_1/t.csv", "solver,time|cg,80");
    write_table("runs/ranks_4/t.csv", "solver,time|cg,25");
    expect_column("speedup", "1|3.2", "perfmine speedup runs/*/t.csv");
    expect_column("speedup", "1|3.2", "perfmine speedup runs");
    write_table("job7_2nodes_64cores.csv", "solver,time|cg,80");
    expect_column("cores", "64", "perfmine info job7_2nodes_64cores.csv");
    write_table("a3.csv", "solver,time|cg,80");
    write_table("a12.csv", "solver,time|cg,25");
    assert_refused(1, "--by name", "perfmine speedup a3.csv a12.csv");
    expect_column("efficiency", "1|0.8", "perfmine speedup a3.csv a12.csv --by name");
}

/* Each offered command must work. */
static void test_offers_work(void)
{
    const char *const tables[] = {
        "n,time|100,2|200,9",
        "nodes,threads,time|1,4,8|2,8,5",
        "cores,a (ms),b (s)|1,8,7|2,5,3",
        "x,foo,bar|1,2.5,7.1|2,4.5,9.9|4,8.5,11.3",
        "cores,speedup|1,1|2,1.9",
        "size,cells,time|1,900,8|2,900,5",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        write_table("t.csv", tables[i]);
        assert_refused(1, "the columns were read as", "perfmine speedup t.csv");
        shell("{ perfmine speedup t.csv 2>&1 || true; } | grep '^    perfmine' >offers && bash -e offers");
    }
}

static void test_listing_and_limit(void)
{
    expect_output("file,table,title,line,rows,count,measure,columns\nstandard "
                  "input,1,Runs,2,2,cores,time,\"cores, time\"\n",
                  "printf 'Runs\\ncores,time\\n1,8\\n2,5\\n' | perfmine info - --show tables");
    assert_refused(1, "has no table '2'", "perfmine speedup data/tables/threads.csv --table 2");
    assert_refused(1, "limit of 1000000 rows",
                   "{ echo cores,time; yes 1,2 | head -1000001 || true; } | perfmine speedup -");
}

TEST_SUITE(table_shapes)
{
    g_test_add_func("/shapes/one-curve", test_shapes_of_one_curve);
    g_test_add_func("/shapes/starts-and-ends", test_starts_and_ends);
    g_test_add_func("/shapes/several-curves", test_shapes_of_several_curves);
    g_test_add_func("/shapes/phases-are-events", test_phases_are_events);
    g_test_add_func("/shapes/counts-in-names", test_counts_in_names);
    g_test_add_func("/shapes/offers-work", test_offers_work);
    g_test_add_func("/shapes/listing-and-limit", test_listing_and_limit);
    return g_test_run();
}
