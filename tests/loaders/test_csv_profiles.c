/* Matrix and long CSV through the commands. The tables are synthetic, and expected values are read off them.
 */
#include "tests/support/expect.h"

/* Every table given to this holds solve = 1.5, 3 and wait = 2, 0 for ranks 0 and 1. */
static void assert_two_ranks(const char *table, const char *options, const char *remark)
{
    write_file("t.csv", table);
    g_autoptr(Run) result = run_ok("perfmine matrix t.csv %s", options);
    g_assert_cmpstr(result->out, ==, "rank,thread,solve,wait\n0,0,1.5,2\n1,0,3,0\n");
    if (remark)
        assert_contains(result->err, remark);
    else
        g_assert_cmpstr(result->err, ==, "");
}

static void assert_table_refused(const char *table, const char *cause)
{
    write_file("t.csv", table);
    assert_refused(1, cause, "perfmine matrix t.csv");
}

static void test_matrix_layouts(void)
{
    assert_two_ranks("rank,solve,wait\n1,3,\n0,1.5,2\n", "", NULL);
    assert_two_ranks("My run;;\r\n\r\nRank;solve;wait;\r\n0;1,5;2;\r\n1;3;0;\r\n", "", NULL);
    assert_two_ranks("wait,solve,thread,rank\n2,1.5,0,0\n0,3,0,1\n", "", NULL);
    assert_two_ranks("wait,solve,rank\n2,1.5,0\n0,3,1\n", "", NULL);
    assert_two_ranks(",rank,solve,wait\n7,0,1.5,2\n8,1,3,0\n", "", NULL);
    assert_two_ranks("# rank solve wait\n0 1.5 2\n1 3 0\n", "", NULL);
    assert_two_ranks("rank,solve,wait\n0,1.5,2\nrank,solve,wait\n1,3,0\n", "", NULL);
    assert_two_ranks("rank,solve (ms),wait [s]\n0,1500,2\n1,3000,0\n", "", "converted to seconds");
    assert_two_ranks("rank,solve,wait\n-,ms,s\n0,1500,2\n1,3000,0\n", "", "converted to seconds");
    assert_two_ranks("rank,solve,wait\n0,1.5,2\n1,3,0\nTotal,4.5,2\n", "",
                     "t.csv:4: skipped a row that sums");
    assert_two_ranks("rank,host,solve,wait\n0,n01,1.5,2\n1,n02,3,0\n", "", "'host' holds no time");
}

static void test_title_is_no_header(void)
{
    assert_two_ranks("Rank and thread times\nrank solve wait\n0 1.5 2\n1 3 0\n", "", NULL);
    assert_two_ranks("Rank; time\nrank,solve,wait\n0,1.5,2\n1,3,0\n", "", NULL);
    assert_two_ranks("rank\t\tsolve\twait\n0\t1.5\t2\n1\t3\t0\n", "", NULL);
    assert_two_ranks("Times in ms\nrank,solve,wait\n0,1500,2000\n1,3000,0\n", "", "taken from the title");
    assert_two_ranks("Timers [us]\nrank,event,exclusive\n0,wait,2e6\n1,solve,3e6\n0,solve,15e5\n", "",
                     "title");
    assert_two_ranks("dt = 5 ms\nrank,solve,wait\n0,1.5,2\n1,3,0\n", "", "is not applied");
    assert_two_ranks("rank,solve,wait\n0,1500,2000\n1,3000,0\n", "--time-unit ms", NULL);
    assert_table_refused("rank,event,exclusive\n0,a\nrank,event,exclusive\n1,a,2\n",
                         "t.csv:2: the row has 2");
}

static void test_units_in_headers(void)
{
    assert_two_ranks("rank,solve(ms),wait[s]\n0,1500,2\n1,3000,0\n", "", "'solve(ms)' is converted");
    assert_two_ranks("rank [-],solve_ms,wait in us\n0,1500,2e6\n1,3000,0\n", "", "'wait in us' is converted");
    assert_two_ranks("rank,solve / ms,wait (mm:ss)\n0,1500,0:02\n1,3000,0:00\n", "", "is converted");
    assert_two_ranks("rank,event,Exclusive Time in ms\n0,wait,2000\n1,solve,3000\n0,solve,1500\n", "", NULL);
    assert_two_ranks("rank,event,exclusive (h:mm:ss)\n0,wait,0:00:02\n1,solve,0:00:03\n0,solve,0:00:01.5\n",
                     "", NULL);
    assert_table_refused("rank,event,exclusive,unit\n0,a,1,ticks\n",
                         "'ticks' in column 4 (unit) is not a unit");
    assert_table_refused("rank,event,exclusive_min\n0,a,1\n", "no column 'exclusive'");

    write_file("t.csv", "rank,sleep_ms,update_h,f(s)\n0,3,2,1\n");
    expect_output("rank,thread,sleep_ms,update_h,f(s)\n0,0,3,2,1\n", "perfmine matrix t.csv");
    expect_remark("'sleep_ms' is read as seconds", "perfmine matrix t.csv");
}

static void test_units_that_mislead(void)
{
    write_file("m.csv", "rank,solve (min),solve (max)\n0,2,3\n#1,5,5\n");
    expect_output("rank,thread,solve (max),solve (min)\n0,0,3,2\n", "perfmine matrix m.csv");
    write_file("t.csv", "threads,time (min),time (max)\n1,80,90\n2,42,50\n");
    expect_column("time", "80|42", "perfmine speedup t.csv -m 'time (min)'");
    write_file("t.csv", "threads,time (1e-6 s)\n1,80\n2,42\n");
    expect_column("time", "8e-05|4.2e-05", "perfmine speedup t.csv");
    write_file("l.csv", "rank,event,exclusive (ms),inclusive\n0,main,5,12\n");
    expect_column("inclusive", "0.012", "perfmine profile l.csv");
    write_file("l.csv", "rank,event,metric,exclusive\n0,main,time_ms,5000\n");
    expect_column("exclusive", "5", "perfmine profile l.csv -m time_ms");
    expect_column("exclusive", "5", "perfmine export l.csv | perfmine profile -");
    write_file("l.csv", "rank,event,metric,exclusive,unit\n0,a,elapsed,5000,ms\n0,b,elapsed,2,s\n");
    expect_column("exclusive", "5|2", "perfmine profile l.csv");
}

static void test_thousands_above_hundreds(void)
{
    write_file("t.tsv", "threads\ttime\n1\t2.400\n2\t1.250\n4\t640\n");
    assert_refused(2, "'2.400' may hold decimals or thousands", "perfmine speedup t.tsv");
    expect_column("time", "2400|1250|640", "perfmine speedup t.tsv --decimal-mark comma");
    expect_remark("a comma is read as the decimal mark", "tr '\\t.' ';,' < t.tsv | perfmine speedup -");
}

static void test_results_in_a_study_are_no_runs(void)
{
    write_file("timed/a.csv", "cores,time\n1,80\n1,84\n2,42\n2,46\n");
    shell("perfmine speedup timed -o timed/out.csv && perfmine speedup timed -o timed/out.csv");
    expect_column("runs", "2|2", "perfmine speedup timed");
    expect_column("time", "82|44", "perfmine speedup timed/out.csv");
    write_file("grouped/a.csv", "rank,a\n0,1\n1,1\n2,9\n");
    shell("perfmine cluster grouped -k 2 --show threads -o grouped/threads.csv");
    expect_column("trial", "a.csv", "perfmine info grouped");
}

static void test_joined_and_unreadable_rows(void)
{
    write_file("t.csv", "\xef\xbb\xbf\"cores\",\"time\"\n1,8\n\n\xef\xbb\xbf\"cores\",\"time\"\n2,4\n");
    expect_column("trial", "t.csv:2|t.csv:5", "perfmine info t.csv");
    write_file("t.csv", "threads,time\n1,1h30\n2,45m\n");
    assert_refused(1, "such as '1,1h30'", "perfmine efficiency t.csv");
}

static void test_limits(void)
{
    assert_refused(
        1, "over 64 MB, which is the limit",
        "(printf 'rank,a\\n0,1\\n1,\"'; head -c 70000000 /dev/zero | tr '\\0' x) | perfmine info -");
    assert_refused(
        1, ":1: the row is over the limit of 64 MB or 4194306 cells",
        "(printf rank,thread; head -c 9000000 /dev/zero | tr '\\0' ,) | perfmine info - --from csv-matrix");
    assert_refused(1, "more than 4096 metrics",
                   "(echo rank,event,exclusive,metric; seq -f 0,a,1,m%%g 4097) | perfmine info -");
    assert_refused(1, "has 10001 columns, and the limit for such a table is 10000",
                   "(printf cores,time,; seq -s, -f k%%g 9999; seq -s, 10001) | perfmine info -");
}

static void test_damaged_matrix(void)
{
    assert_table_refused("rank,a\n", "no rows");
    assert_table_refused("rank,thread\n0,0\n", "no event");
    assert_table_refused("rank,a,a\n0,1,2\n", "two columns are named 'a'");
    assert_table_refused("rank,a\n0,1\n0,2\n", "t.csv:3: rank 0, thread 0 is on line 2 too");
    assert_table_refused("rank,a\n0,1\n1,inf\n", "t.csv:3: 'inf' in column 2 (a)");
    assert_table_refused("rank,a\n0,1\n-1,2\n", "t.csv:3: '-1'");
    assert_table_refused("rank,a\n0,1\n#REF!,2\n", "t.csv:3: '#REF!'");
    assert_table_refused("rank,a,b\n0,1,2\n1,3", "cut off");
    assert_table_refused("rank,a,\n0,1,2\n", "no name");
    assert_table_refused("rank,a,b,c\n0,1,2,3\nrank,a,c,b\n1,3,4,5\n", "a second header");
    assert_two_ranks("rank,solve,wait\n0,1.5,2\n1,3,0\n2,9,nan\n", "--skip-damaged", "ranks [2]");
    /* The 1 is the start of 12, and says nothing about rank 1. */
    assert_two_ranks("rank,solve,wait\n0,1.5,2\n1,3,0\n1", "--skip-damaged", "skipped t.csv:4");
}

#define ODD_NAMES "\"f(a, b; c)\",\"say \"\"x\"\"\",'=sum,#pragma omp,5,a|b,caf\xe9,threads,time"

static void test_matrix_round_trip(void)
{
    const char *table =
        "rank,thread," ODD_NAMES "\n0,0,1009.5,8.125,7,6,5,4,3,2.5,1.125\n0,1,9,8,7,6,5,4,3,2,1e-07\n";
    write_file("t.csv", table);
    const char *styles[] = {"", "--decimal-comma", "--format tsv", "--format tsv --decimal-comma", "| gzip"};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        g_autoptr(Run) result = run_ok("perfmine matrix t.csv %s | perfmine matrix -", styles[i]);
        g_assert_cmpstr(result->out, ==, table);
    }
}

static void test_piped_matrix_clusters(void)
{
    write_file("t.csv", "rank,a,b\n0,9.5,1\n1,9.25,1\n2,9,1\n3,1,9.5\n4,1,9.75\n");
    g_autoptr(Run) result = run_ok("perfmine matrix t.csv --decimal-comma | perfmine cluster -k 2 -");
    g_assert_cmpstr(cell(result, 0, "members"), ==, "[0-2]");
    g_assert_cmpstr(cell(result, 1, "members"), ==, "[3-4]");
}

static void test_long_layouts(void)
{
    assert_two_ranks("rank,event,exclusive\n0,wait,2\n1,solve,3\n0,solve,1.5\n", "", NULL);
    assert_two_ranks("rANK,eVENT,eXCLUSIVE\n0,wait,2\n1,solve,3\n0,solve,1.5\n", "", NULL);
    assert_two_ranks("Event;Exclusive (ms);Rank\nwait;2000;0\nsolve;3000;1\nsolve;1500,0;0\n", "", NULL);
    assert_two_ranks(
        "rank,event,exclusive_ms\n0,wait,2000\nrank,event,exclusive_ms\n1,solve,3000\n0,solve,1500\n", "",
        NULL);
    assert_two_ranks("rank,event,exclusive,unit\n0,wait,2,s\n1,solve,3000,ms\n0,solve,1.5,s\n", "", NULL);
    assert_two_ranks("rank,event,metric,exclusive\n0,wait,TIME,2\n1,solve,time,3\n0,solve,Time,1.5\n", "",
                     NULL);
    assert_two_ranks("rank,event,exclusive,x\n0,wait,2,a\n1,solve,3,b\n0,solve,1.5,c\n", "",
                     "'x' is not used");
    assert_two_ranks("rank,event,exclusive\n0,wait,2\n1,solve,3\n0,solve,1.5\nTotal,,6.5\n", "", "sums up");

    write_file("t.csv", "event,rank,exclusive\n# a comment\n#pragma omp,0,4\n");
    g_autoptr(Run) result = run_ok("perfmine matrix t.csv");
    g_assert_cmpstr(result->out, ==, "rank,thread,#pragma omp\n0,0,4\n");
}

/* The slowest thread takes 2 + 6 = 8 s in p1, and 1 + 4 = 5 s in p2, where main's means are 1.5 and 4.5. */
static void test_long_trials_and_metrics(void)
{
    write_file("t.csv", "trial,rank,event,metric,exclusive,inclusive,calls\n"
                        "p2,1,solve,TIME,2,2,30\np1,0,main,TIME,2,8,1\np2,0,main,TIME,1,5,1\n"
                        "p2,0,solve,PAPI_FP_INS,700,700,10\np1,0,solve,TIME,6,6,40\np2,1,main,TIME,2,4,1\n"
                        "p2,0,solve,TIME,4,4,10\n");
    g_autoptr(Run) scaling = run_ok("perfmine speedup t.csv");
    assert_near(number(scaling, 1, "speedup"), 1.6, 1e-12);
    g_autoptr(Run) profile = run_ok("perfmine profile t.csv --where trial=p2");
    size_t main_row = row_where(profile, "event", "main");
    g_assert_cmpfloat(number(profile, main_row, "exclusive"), ==, 1.5);
    g_assert_cmpfloat(number(profile, main_row, "inclusive"), ==, 4.5);
    g_assert_cmpfloat(number(profile, row_where(profile, "event", "solve"), "calls"), ==, 20);
    g_autoptr(Run) counts = run_ok("perfmine matrix t.csv --where trial=p2 -m papi_fp_ins");
    g_assert_cmpfloat(number(counts, 0, "solve"), ==, 700);
    assert_contains(counts->err, "rank 1, thread 0 has rows for other metrics only");
}

static void test_damaged_long(void)
{
    assert_table_refused("rank,event,exclusive\n", "no rows");
    assert_table_refused("rank,event,value\n0,a,1\n", "no column 'exclusive'");
    assert_table_refused("event,exclusive\na,1\n", "no column 'rank'");
    assert_table_refused("rank,event,exclusive\n0,a,1\n0,a,2\n", "t.csv:3: a occurs again");
    assert_table_refused("rank,event,exclusive\n0,a,\n", "t.csv:2: column 3 (exclusive) is empty");
    assert_table_refused("rank,event,exclusive\n0,a,NaN\n", "t.csv:2: 'NaN'");
    assert_table_refused("rank,event,exclusive\n0,a,\"1\n2\"\n", "t.csv:2:");
    assert_table_refused("rank,event,exclusive\n0,f(a, b),1\n", "put quotes");
    assert_table_refused("trial,rank,event,exclusive\nx,0,a,1\n,1,a,2\n",
                         "t.csv:3: column 1 (trial) is empty");
    assert_two_ranks("rank,event,exclusive\n0,wait,2\n2,wait,5\n1,solve,3\n2,solve,inf\n0,solve,1.5\n",
                     "--skip-damaged", "ranks [2]");
}

TEST_SUITE(csv_profiles)
{
    g_test_add_func("/matrix/layouts", test_matrix_layouts);
    g_test_add_func("/csv/titles", test_title_is_no_header);
    g_test_add_func("/csv/units", test_units_in_headers);
    g_test_add_func("/csv/units-that-mislead", test_units_that_mislead);
    g_test_add_func("/csv/thousands-above-hundreds", test_thousands_above_hundreds);
    g_test_add_func("/csv/results-in-a-study-are-no-runs", test_results_in_a_study_are_no_runs);
    g_test_add_func("/csv/joined-and-unreadable-rows", test_joined_and_unreadable_rows);
    g_test_add_func("/csv/limits", test_limits);
    g_test_add_func("/matrix/damaged", test_damaged_matrix);
    g_test_add_func("/matrix/round-trip", test_matrix_round_trip);
    g_test_add_func("/matrix/piped", test_piped_matrix_clusters);
    g_test_add_func("/long/layouts", test_long_layouts);
    g_test_add_func("/long/trials", test_long_trials_and_metrics);
    g_test_add_func("/long/damaged", test_damaged_long);
    return g_test_run();
}
