/* Columns and rows of matrix and long CSV that are no events: totals, and what is no time. The tables are
 * synthetic, and the expected values are sums and differences of their cells. */
#include "tests/support/expect.h"

/* Each table holds solve = 8, 7 and io = 2, 3 for two ranks. */
static void expect_solve_and_io(const char *const *tables)
{
    for (; *tables; tables++) {
        write_file("t.csv", *tables);
        g_test_message("%s", *tables);
        expect_output("rank,thread,solve,io\n0,0,8,2\n1,0,7,3\n", "perfmine matrix t.csv");
        expect_output("rank,thread,solve,io\n1,0,7,3\n", "perfmine matrix - --ranks 1 < t.csv");
    }
}

static void test_totals_are_left_out(void)
{
    expect_solve_and_io((const char *const[]){
        "rank,solve,io,Total\n0,8,2,10\n1,7,3,10\n", "rank,total,solve,io\n0,10,8,2\n1,10,7,3\n",
        "rank,solve,Elapsed Time (s),io\n0,8,10,2\n1,7,10,3\n",
        "rank,solve,io,run_time\n0,8,2,10\n1,7,3,10\n", "rank,main,solve,io\n0,10,8,2\n1,10,7,3\n",
        "Rank;solve;io;Gesamt\n0;8,0;2,0;10,0\n1;7,0;3,0;10,0\nSumme;15;5;20\n",
        "rank,solve,io,sum,wall\n0,8,2,10,10\n1,7,3,10,10\n",
        "rank,solve,io,total,mean,max,stddev\n0,8,2,10,5,8,4.2\n1,7,3,10,5,7,2.8\n",
        "rank,solve,io,total\n0,8,2,9.9\n1,7,3,\n",
        "rank,solve,io,total_ms\n0,8000,2000,10000\n1,7000,3000,10000\n",
        "rank,solve,io,total (ms)\n0,8,2,10000\n1,7,3,10000\n",
        "rank,solve_ms,io_ms,total\n0,8000,2000,10000\n1,7000,3000,10000\n",
        "rank,thread,solve,io\n0,0,8,2\n0,total,8,2\n1,0,7,3\n",
        "rank,event,exclusive\n0,solve,8\n0,io,2\n0,total,10\n1,solve,7\n1,io,3\n1,total,10\n",
        "event,rank,exclusive,calls\nWall Time,1,10,\nio,1,3,1\nio,0,2,1\nsolve,1,7,1\nsolve,0,8,1\n", NULL});
    expect_column("events", "2", "perfmine info t.csv");
    expect_remark("'Wall Time' sums up others", "perfmine info t.csv");
}

static void test_rest_of_a_total(void)
{
    const char *const tables[] = {
        "rank,solve,io,elapsed\n0,8,2,11\n1,7,3,10.5\n",
        "rank,event,exclusive\n0,solve,8\n0,io,2\n0,total,11\n1,total,10.5\n1,solve,7\n1,io,3\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        write_file("t.csv", tables[i]);
        expect_output("rank,thread,solve,io,.application\n0,0,8,2,1\n1,0,7,3,0.5\n", "perfmine matrix t.csv");
        expect_column("time", "11", "perfmine matrix t.csv | perfmine info -");
    }
}

static void test_subtotals(void)
{
    write_file("t.csv", "rank,mpi_send,solve,mpi_total,mpi_recv,total\n0,2,8,6,3,14\n");
    expect_output("rank,thread,solve,mpi_recv,mpi_send,mpi_total\n0,0,8,3,2,1\n", "perfmine matrix t.csv");
    write_file("t.csv", "rank,solve,read,write,Total IO\n0,8,3,2,5\n");
    expect_output("rank,thread,solve,read,write\n0,0,8,3,2\n", "perfmine matrix t.csv");
}

static void test_sum_under_any_name(void)
{
    write_file("t.csv", "rank,a,b,cycle\n0,8,2,10\n1,7,5,12\n2,9.5,4,13.5\n");
    expect_column("time", "13.5", "perfmine info t.csv");
    /* That work and wait fill the 10 s that io takes too is a single coincidence. */
    write_file("t.csv", "rank,work,wait,io\n0,8,2,10\n1,7,3,10\n2,6,4,10\n");
    expect_column("time", "20", "perfmine info t.csv");
}

static void test_names_alone_make_no_total(void)
{
    const char *const tables[] = {
        "rank,solve,io,total\n0,8,2,1\n",
        "rank,sum,main,io\n0,8,2,1\n",
        "rank,wall,inlet,outlet\n0,5,3,3\n",
        "rank,solve,max,io\n0,8,2,1\n",
        "rank,total,solve,.application\n0,8,2,1\n",
        "rank,event,exclusive,inclusive\n0,total,8,11\n0,solve,3,3\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        write_file("t.csv", tables[i]);
        expect_column("time", "11", "perfmine info t.csv");
    }
    write_file("t.csv", "rank,elapsed\n0,11\n");
    expect_column("event", "elapsed", "perfmine profile t.csv");
}

static void test_parts_beyond_their_total(void)
{
    write_file("t.csv", "rank,solve,kernel,io,total\n0,8,6,2,10\n");
    assert_refused(1, "add up to more than 'total'", "perfmine info t.csv");
}

/* Far more rows than are looked at in advance. */
static void test_many_rows(void)
{
    expect_column("exclusive", "8|2|1",
                  "(echo rank,solve,io,total; seq -f %%g,8,2,11 0 2999) | perfmine profile -");
}

static void test_columns_that_are_no_times(void)
{
    expect_solve_and_io((const char *const[]){
        "rank,cells,solve,io,memory_mb\n0,100000,8,2,512\n1,120000,7,3,600\n",
        "rank,solve,io,nParticles,Peak RSS,iterations\n0,8,2,5,1.5,3\n1,7,3,6,2.5,4\n",
        "rank,solve,io,heap (MiB),io %,MB/s,rate [GB/s]\n0,8,2,1.5,20%,1.5,2\n1,7,3,2.5,30%,1.5,2\n",
        "rank,solve_ms,halo_cells,io_ms\n0,8000,900000,2000\n1,7000,800000,3000\n",
        "rank,solve (s),io (s),drift (furlongs)\n0,8,2,1.5\n1,7,3,2.5\n",
        "rank,node,pid,solve,io,memory,total\n0,1,4711,8,2,512 MB,10\n1,2,4712,7,3,1 GB,10\n",
        "rank,solve,io,heap\n-,s,s,MB\n0,8,2,512\n1,7,3,600\n", NULL});
    write_file("t.csv", "rank,solve,io,widgets\n0,7.5,2.5,120000\n1,7.25,2,130000\n");
    expect_column("percent", "75|25", "perfmine profile t.csv --ranks 0");
    write_file("t.csv", "rank,cells,solve\n0,100,1.5\n1,200,3\n2,400,6\n");
    expect_remark("'cells' holds no time", "perfmine info t.csv");
    expect_column("slope", "0.015", "perfmine correlate t.csv --show metadata");
}

static void test_routines_named_like_counts(void)
{
    write_file("t.csv", "rank,update_cells,particles,read_bytes,operator%,f(int),I/O,push (ions)\n"
                        "0,1.5,2.5,0.25,1,1,1,0.75\n");
    expect_column("time", "8", "perfmine info t.csv");
    write_file("t.csv", "rank,update_cells,io\n0,8,2\n");
    expect_column("time", "10", "perfmine info t.csv");
    write_file("t.csv", "rank,f (void),g (void)\n0,8,2\n");
    expect_column("time", "10", "perfmine info t.csv");
}

static void test_matrix_in_another_unit(void)
{
    write_file("t.csv", "rank,solve (blips),io (blips),total (blips)\n0,6,2,8\n");
    expect_column("percent", "75|25", "perfmine profile t.csv -m blips");
    assert_refused(1, "choose from blips", "perfmine profile t.csv -m time");
    write_file("t.csv", "rank,solve (blips),io (blips)\n0,6,2\n");
    expect_column("exclusive", "0.006|0.002", "perfmine profile t.csv --time-unit ms");
    write_file("t.csv", "rank,cells\n0,100\n1,300\n");
    expect_column("exclusive", "200", "perfmine profile t.csv -m cells");
    write_file("t.csv", "rank,cells,memory_mb\n0,100,5\n");
    assert_refused(1, "no column holds a time", "perfmine profile t.csv");
}

TEST_SUITE(csv_totals)
{
    g_test_add_func("/totals/left-out", test_totals_are_left_out);
    g_test_add_func("/totals/rest", test_rest_of_a_total);
    g_test_add_func("/totals/subtotals", test_subtotals);
    g_test_add_func("/totals/any-name", test_sum_under_any_name);
    g_test_add_func("/totals/names-alone", test_names_alone_make_no_total);
    g_test_add_func("/totals/overlap", test_parts_beyond_their_total);
    g_test_add_func("/totals/many-rows", test_many_rows);
    g_test_add_func("/no-times/left-out", test_columns_that_are_no_times);
    g_test_add_func("/no-times/routines", test_routines_named_like_counts);
    g_test_add_func("/no-times/another-unit", test_matrix_in_another_unit);
    return g_test_run();
}
