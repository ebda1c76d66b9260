/* Paraver traces. All are synthetic, and the expected numbers are worked out by hand from their records. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"
#include "tests/support/samples.h"

/* The first application only reads a counter. Rank 0's first thread spends 11 s in its function, 2 of them in
 * MPI_Send. Its second is created at 2 s, works for 3, waits for 1 and then idles. Rank 1 receives for 7 s.
 */
static void test_sample(void)
{
    unpack_sample("paraver/sample", "run");
    expect_remark("", "perfmine info run");
    expect_column("cores", "3", "perfmine info run/*");
    expect_column("time", "20", "perfmine info run");
    expect_column("rank", "0|0|1", "perfmine matrix run");
    const char *const columns[][2] = {
        {".application", "9|0|13"}, {"solve_everything", "9|0|0"},    {"MPI_Send", "2|0|0"},
        {"MPI_Recv", "0|0|7"},      {"parallel function 1", "0|3|0"}, {"Synchronization", "0|1|0"},
        {"Idle", "0|14|0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        expect_column(columns[i][0], columns[i][1], "perfmine matrix run");
    expect_column("category", "synchronisation", "perfmine profile run --events Idle");
    expect_column("MPI_Recv", "0|0|3", "perfmine matrix run --between 7,12");
    /* The reading at time 0 is of the time before the trace. */
    expect_column("total", "900|20", "perfmine profile run --metric PAPI_TOT_INS --top 2");
    g_autoptr(Run) messages = run_ok("perfmine counters run --show messages");
    assert_contains(messages->out, "0,1,1,512");
    expect_store_keeps("run", "");
    shell("gzip run/* && tar cf run.tar run");
    expect_column("MPI_Send", "2|0|0", "perfmine matrix run.tar");
    expect_remark("no .pcf", "zcat run/t.prv.gz | perfmine info -");
    assert_refused(1, "give the .prv", "perfmine info run/t.pcf.gz");
}

#define HEADER "#Paraver (01/02/2020 at 03:04):10000000000_ns:0:1:1(2:0)\n"
#define AT(thread, seconds) "2:0:1:1:" #thread ":" #seconds "000000000:"
#define STATE(begin, end, state) "1:0:1:1:1:" #begin "000000000:" #end "000000000:" #state "\n"

static void test_regions(void)
{
    /* Without states. The collective holds a send that has no end of its own. */
    write_file("old.prv", HEADER AT(1, 0) "1:1\n" AT(1, 1) "50000002:7\n" AT(1, 2) "50000001:1\n" AT(
                              1, 5) "50000002:0\n" AT(1, 10) "1:0\n");
    expect_column("exclusive", "6|3|1", "perfmine profile old.prv");
    /* The outer function ends first, and the inner one goes on. */
    write_file("cross.prv", HEADER AT(1, 0) "60000019:1\n" AT(1, 1) "60000018:1\n" AT(1, 3) "60000019:0\n" AT(
                                1, 10) "60000018:0\n");
    expect_column("exclusive", "9|1|0", "perfmine profile cross.prv");
    expect_column("calls", "1|1|1", "perfmine profile cross.prv");
    write_file("cut.prv", HEADER "#1:CUTTER:x\n" STATE(1, 4, 1) AT(1, 4) "50000001:4\n" STATE(4, 5, 11)
                              AT(1, 10) "50000001:0\n");
    expect_column("exclusive", "3|1", "perfmine profile cut.prv");
    write_file("states.prv", HEADER STATE(0, 6, 1) STATE(6, 9, 13) STATE(9, 10, 15));
    expect_column("category", "compute|MPI|runtime", "perfmine profile states.prv");
}

static void test_streams(void)
{
    write_file(
        "gpu.prv",
        HEADER AT(1, 0) "63000001:1:63000019:1\n" AT(1, 1) "63000001:0:63000019:0\n" AT(
            2,
            1) "63000001:1:63000019:1\n" AT(2,
                                            7) "63000001:0:63000019:0\n" AT(2,
                                                                            8) "63000001:2\n" AT(2,
                                                                                                 10) "6300000"
                                                                                                     "1:0\n");
    write_file("gpu.pcf", "EVENT_TYPE\n0 63000001 CUDA library call\nVALUES\n1 cudaLaunch\n2 cudaMemcpy\n\n"
                          "EVENT_TYPE\n0 63000019 CUDA kernel\nVALUES\n1 blur\n");
    write_file("gpu.row", "LEVEL THREAD SIZE 2\nTHREAD 1.1.1\nCUDA-D1.S1-node1\n");
    expect_column("event", "cudaLaunch|.application", "perfmine profile gpu.prv");
    expect_column("event", "blur|[cudaMemcpy]", "perfmine profile gpu.prv --side device");
    expect_column("total", "6|2", "perfmine profile gpu.prv --side device");
}

static void test_damage(void)
{
    const char *text =
        HEADER STATE(0, 4, 1) AT(1, 4) "50000001:4:42000050:2305843009213693952\n" STATE(4, 5, 11)
            AT(1, 5) "50000001:0:42000050:7\n" STATE(5, 10, 1);
    write_file("t.prv", text);
    write_file("t.pcf", "");
    write_file("mangled.pcf", "");
    expect_remark("left out 1 reading", "perfmine profile t.prv --metric counter_42000050");
    expect_column("time", "5", "head -c -5 t.prv | perfmine info -");
    expect_remark("is cut off", "head -n -1 t.prv | perfmine info -");
    assert_refused(1, "input:5: time runs backwards",
                   "sed '5s/5000000000:/3000000000:/' t.prv | perfmine info -");
    assert_refused(1, "input:2: is about a thread", "sed '2s/1:1:1:0/1:2:1:0/' t.prv | perfmine info -");
    assert_refused(1, "input:3: is no state", "sed '3s/$/:1/' t.prv | perfmine info -");
    const char *plain =
        HEADER STATE(0, 4, 1) AT(1, 4) "50000001:4:42000050:2\n" AT(1, 5) "50000001:0\n" STATE(5, 10, 1);
    mangle_everywhere("paraver", plain, strlen(plain));
}

TEST_SUITE(paraver)
{
    g_test_add_func("/paraver/sample", test_sample);
    g_test_add_func("/paraver/regions", test_regions);
    g_test_add_func("/paraver/streams", test_streams);
    g_test_add_func("/paraver/damage", test_damage);
    return g_test_run();
}
