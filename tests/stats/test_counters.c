/* counters, on synthetic profiles whose numbers are worked out by hand, and on the recorded ones, whose
 * truths are in data/heat.c. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* A row is: "name" count max min mean sum-of-squares. */
static void write_counters(const char *folder, int rank, int thread, const char *attributes, const char *rows)
{
    size_t count = 0;
    for (const char *c = rows; *c; c++)
        count += *c == '\n';
    g_autofree char *path = g_strdup_printf("%s/profile.%d.0.%d", folder, rank, thread);
    g_autofree char *text = g_strdup_printf(
        "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
        "<metadata>%s</metadata>\n"
        "\"main\" 1 0 5 5 0\n0 aggregates\n%zu userevents\n# eventname numevents max min mean sumsqr\n%s",
        attributes, count, rows);
    write_file(path, text);
}

/* Rank 0 saw 1 and 3, and rank 1 saw 4, 6 and 6: the mean is 4 and the variance 18 / 5. */
static void test_pooling(void)
{
    write_counters(
        "pool", 0, 0, "",
        "\"size\" 2 3 1 2 10\n\"size : main => f\" 2 3 1 2 10\n\"[GROUP=MAX_MARKER] size\" 1 3 3 3 9\n"
        "\"a : b\" 1 7 7 7 49\n\"Heap Memory Used (KB)\" 1 2 2 2 4\n\"never\" 0 0 0 0 0\n");
    write_counters("pool", 1, 0, "", "\"size \" 1 4 4 4 16\n\"size\" 2 6 6 6 72\n");
    write_counters("pool", 2, 0, "", "\"size\" 0 99 -99 99 99\n");
    expect_column("counter", "Heap Memory Used (KB)|a : b|size", "perfmine counters pool");
    g_autoptr(Run) all = run_ok("perfmine counters pool");
    expect_numbers(all, "count", 1, 1, 5);
    expect_numbers(all, "total", NAN, 7, 20);
    expect_numbers(all, "mean", 2, 7, 4);
    expect_numbers(all, "min", 2, 7, 1);
    expect_numbers(all, "max", 2, 7, 6);
    expect_numbers(all, "stddev", 0, 0, sqrt(3.6));
    expect_numbers(all, "threads", 1, 1, 2);
    expect_numbers(all, "max_rank", 0, 0, 1);
    expect_column("path", "main => f", "perfmine counters pool --show contexts");
    expect_column("total", "16", "perfmine counters pool --ranks 1-2 --counter 's.*'");
    expect_column("counter", "size", "perfmine counters pool --top 1");
    assert_refused(1, "did you mean size", "perfmine counters pool --counter sise");
    assert_refused(1, "keep none", "perfmine counters pool --ranks 9");
}

static void test_numbers_that_are_not_finite(void)
{
    write_counters("odd", 0, 0, "", "\"a\" 2 inf 1 inf inf\n\"b\" 1 nan nan -nan nan\n\"c\" 1 2 2 2 4\n");
    write_counters("odd", 1, 0, "", "\"a\" 1 5 5 5 25\n\"b\" 1 5 5 5 25\n");
    g_autoptr(Run) all = run_ok("perfmine counters odd");
    expect_numbers(all, "count", 3, 2, 1);
    expect_numbers(all, "mean", NAN, NAN, 2);
    expect_numbers(all, "min", 1, NAN, 2);
    expect_numbers(all, "max", NAN, NAN, 2);
    assert_contains(all->err, "inf, nan");
    write_counters("plain", 0, 0, "", "\"a\" 3 3 1 2 nan\n");
    expect_remark("no sum of squares", "perfmine counters plain");
    expect_remark("", "perfmine counters plain -q");
}

static void test_messages(void)
{
    write_counters(
        "talk", 0, 0, "",
        "\"Message size sent to node 10\" 1 8 8 8 64\n\"Message size sent to node 1\" 2 30 10 20 1000\n"
        "\"Message size sent to node 1 : main => MPI_Send()\" 2 30 10 20 1000\n"
        "\"[GROUP=MAX_MARKER] Message size sent to node 1\" 1 30 30 30 900\n");
    write_counters("talk", 0, 1, "", "\"Message size sent to node 1\" 1 50 50 50 2500\n");
    write_counters(
        "talk", 1, 0, "",
        "\"Message size sent to node 0\" 9 1 1 1 9\n\"Message size received from node 0\" 3 50 10 30 3500\n");
    expect_output(
        "sender,receiver,messages,bytes,mean,min,max\n0,1,3,90,30,10,50\n0,10,1,8,8,8,8\n1,0,9,9,1,1,1\n",
        "perfmine counters talk --show messages");
    expect_column("sender", "0", "perfmine counters talk --show messages --top 1");
    expect_column("sender", "1", "perfmine counters talk --show messages --top 1 --weight messages");
    expect_output("sender,0,1,2,3,4,5,6,7,8,9,10\n0,0,90,0,0,0,0,0,0,0,0,8\n1,9,0,0,0,0,0,0,0,0,0,0\n",
                  "perfmine counters talk --show messages --wide");
    expect_column("1", "3|0", "perfmine counters talk --show messages --wide --weight messages");
    shell("perfmine counters talk --show messages --plot long.gp");
    expect_same_output(
        "cat long.gp",
        "perfmine counters talk --show messages --wide --plot long.gp >/dev/null; cat long.gp");
    write_counters("far", 0, 0, "", "\"Message size sent to node 4096\" 1 8 8 8 64\n");
    assert_refused(1, "up to 4096 ranks", "perfmine counters far --show messages --wide");
    assert_refused(2, "--show messages", "perfmine counters talk --weight bytes");
    assert_refused(2, "--counter", "perfmine counters talk --show io --counter x");
}

static void test_matrix_adds_up_to_all_that_was_sent(void)
{
    g_autoptr(Run) pairs = run_ok("perfmine counters data/callpath --show messages");
    g_autoptr(Run) sent = run_ok("perfmine counters data/callpath --counter '.*sent to all nodes'");
    double bytes = 0;
    for (size_t row = 0; row < row_count(pairs); row++)
        bytes += number(pairs, row, "bytes");
    g_assert_cmpuint(row_count(pairs), ==, 20); /* the 10 edges of a 4 x 2 grid, both ways */
    g_assert_cmpfloat(bytes, ==, number(sent, 0, "total"));
}

/* 131,072 ranks make 128 blocks of 1,024, and a cell is drawn at its block's middle. */
static void test_heat_map_sums_blocks(void)
{
    write_counters("far", 0, 0, "", "\"Message size sent to node 131071\" 1 8 8 8 64\n");
    write_counters("far", 1, 0, "", "\"Message size sent to node 131070\" 2 8 8 8 128\n");
    shell("perfmine counters far --show messages --plot far.gp");
    g_autofree char *script = read_file("far.gp");
    assert_contains(script, "END\n130559.5 511.5 24\nEND");
}

static void test_io(void)
{
    write_counters(
        "io", 0, 0, "",
        "\"Bytes Read\" 3 100 10 70 20100\n\"Bytes Read <file=a : b>\" 2 100 100 100 20000\n"
        "\"Bytes Read <file=a : b> : main => f<int>\" 2 100 100 100 20000\n"
        "\"Read Bandwidth (MB/s) <file=a : b>\" 2 3 1 2 10\n\"MPI-IO Bytes Written\" 1 50 50 50 2500\n"
        "\"MPI-IO Write Bandwidth (MB/s)\" 1 9 9 9 81\n");
    write_counters("io", 1, 0, "",
                   "\"Bytes Read\" 1 40 40 40 1600\n\"Bytes Read <file=a : b>\" 1 40 40 40 1600\n"
                   "\"Read Bandwidth (MB/s) <file=a : b>\" 1 8 8 8 64\n");
    expect_output("file,operation,interface,calls,bytes,mean_mb_s,min_mb_s,max_mb_s,ranks\n"
                  "a : b,read,POSIX,3,240,4,1,8,2\n,write,MPI-IO,1,50,9,9,9,1\n,read,POSIX,1,10,,,,\n",
                  "perfmine counters io --show io");
}

static void test_memory(void)
{
    write_counters("heap", 0, 0, "",
                   "\"Heap Memory Used (KB) at Entry\" 1 2 2 2 4\n\"Heap Allocate\" 2 8 8 8 128\n"
                   "\"Heap Allocate : main\" 2 8 8 8 128\n\"Heap Allocate <file=a.c, line=3>\" 1 4 4 4 16\n");
    write_counters("heap", 0, 1, "",
                   "\"Heap Memory Used (KB) at Exit\" 1 3 3 3 9\n\"Heap Free\" 1 8 8 8 64\n");
    write_counters("heap", 1, 0, "", "\"Memory Footprint (VmRSS) (KB)\" 1 10 10 10 100\n");
    expect_output(
        "rank,heap_peak,resident_peak,allocations,allocated,frees,freed\n0,3072,,3,20,1,8\n1,,10240,,,,\n",
        "perfmine counters heap --show memory");
}

static void test_leaks(void)
{
    /* TAU recorded 4 blocks of 4,096 bytes for each of 2 ranks, and wrote them on all 3 threads. */
    expect_column("bytes", "32768", "perfmine counters data/memory-io --show leaks");
    expect_column("blocks", "8", "perfmine counters data/memory-io --show leaks --threads 1");
    expect_column("total", "32768", "perfmine counters data/memory-io --counter 'MEMORY LEAK.*'");
    write_counters(
        "leak", 0, 0, "",
        "\"MEMORY LEAK! Heap Allocate\" 3 8 8 8 192\n\"MEMORY LEAK! Heap Allocate : f\" 1 8 8 8 64\n");
    write_counters("leak", 0, 1, "", "\"MEMORY LEAK! Heap Allocate : f\" 2 8 8 8 128\n");
    expect_output(
        "path,allocation,blocks,bytes,min,max,ranks\nf,Heap Allocate,2,16,8,8,1\n,Heap Allocate,1,8,,,\n",
        "perfmine counters leak --show leaks");
    expect_remark("differently", "perfmine counters leak --show leaks");
    write_counters("clean", 0, 0, ATTRIBUTE("TAU_TRACK_MEMORY_LEAKS", "on"),
                   "\"Heap Allocate\" 1 8 8 8 64\n");
    expect_remark("saw no leaks", "perfmine counters clean --show leaks");
}

static void test_missing_counters_name_the_setting(void)
{
    assert_refused(1, "TAU_COMM_MATRIX=1", "perfmine counters data/scaling/p04 --show messages");
    assert_refused(1, "tau_exec -io", "perfmine counters data/scaling/p04 --show io");
    assert_refused(1, "TAU_TRACK_HEAP=1", "perfmine counters data/scaling/p04 --show memory");
    assert_refused(1, "TAU_TRACK_MEMORY_LEAKS=1", "perfmine counters data/scaling/p04 --show leaks");
    write_file("times.csv", "cores,time\n1,12\n");
    assert_refused(1, "has no counters", "perfmine counters times.csv");
    write_file("matrix.csv", "rank,solve\n0,12\n");
    assert_refused(1, "has no counters", "perfmine counters matrix.csv");
}

static void test_store_and_workers(void)
{
    shell("perfmine import io.db data/memory-io && perfmine import talk.db data/callpath");
    expect_same_output("perfmine counters data/memory-io --show contexts -j 1",
                       "perfmine counters io.db --show contexts -j 3");
    expect_same_output("perfmine counters data/callpath --show messages --ranks 2-3",
                       "perfmine counters talk.db --show messages --ranks 2-3");
    expect_same_output("perfmine counters data/scaling/p08", "perfmine counters data/packed/p08.ppk");
}

static void test_plots(void)
{
    if (skip_without("gnuplot"))
        return;
    write_counters(
        "void", 0, 0, "",
        "\"Message size sent to node 0\" 1 0 0 0 0\n\"Bytes Read <file=`touch ran`%s>\" 1 nan nan nan nan\n"
        "\"Heap Free\" 1 1 1 1 1\n\"Heap Free : f\" 1 inf inf inf inf\n\"MEMORY LEAK! x\" 1 0 0 0 "
        "0\n\"cold\" 1 -4 -4 -4 16\n");
    shell("perfmine counters data/memory-io -o all/ && test -s all/leaks.svg && test ! -e all/messages.csv");
    shell("perfmine counters void -o none/ && test -s none/messages.svg && test ! -e ran");
    shell("for t in counters contexts messages io memory leaks; do perfmine counters void --show $t --plot "
          "term || exit; done");
}

TEST_SUITE(counters)
{
    g_test_add_func("/counters/pooling", test_pooling);
    g_test_add_func("/counters/not-finite", test_numbers_that_are_not_finite);
    g_test_add_func("/counters/messages", test_messages);
    g_test_add_func("/counters/matrix-adds-up", test_matrix_adds_up_to_all_that_was_sent);
    g_test_add_func("/counters/heat-map-blocks", test_heat_map_sums_blocks);
    g_test_add_func("/counters/io", test_io);
    g_test_add_func("/counters/memory", test_memory);
    g_test_add_func("/counters/leaks", test_leaks);
    g_test_add_func("/counters/missing", test_missing_counters_name_the_setting);
    g_test_add_func("/counters/store-and-workers", test_store_and_workers);
    g_test_add_func("/counters/plots", test_plots);
    return g_test_run();
}
