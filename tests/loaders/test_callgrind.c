/* All input but data/toy is synthetic, with numbers worked out by hand. */
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

#define HEAD "# callgrind format\nversion: 1\ncreator: callgrind-3\npid: 70\n"

/* From callgrind_annotate, with the exclusive costs of NAME and NAME'2 added. */
static void test_recording(void)
{
    g_autoptr(Run) top = run_ok("perfmine profile data/toy/callgrind.txt --top 6");
    expect_numbers(top, "exclusive", 3314, 819 + 1634, 1812, 818 + 818, 818 + 814, 812);
    expect_numbers(top, "inclusive", 3314, 5767, 1812, 3268, 2450, 2624);
    expect_numbers(top, "calls", 1, 3, 1, 2, 2, 1);
}

static void test_parts_and_threads(void)
{
    write_file("run/callgrind.out.70", "");
    write_file("run/callgrind.out.70-01", read_sample("callgrind/sample"));
    write_file("run/callgrind.out.70-02", HEAD "thread: 2\nevents: Ir Dr\nfn=main'start\n1 7\ntotals: 7\n");
    write_file("run/callgrind.out.70.1-02", HEAD "thread: 2\nevents: Ir Dr\nfn=main\n1 1\ntotals: 1\n");
    write_file("run/callgrind.out.71", "events: Ir Dr\nfn=main\n1 9\ncfn=main\ncalls=1 1\n1 4\n");
    expect_output("rank,thread,main,wait\n0,0,21,20\n0,1,8,0\n1,0,9,0\n", "perfmine matrix run -m Ir");
    expect_column("main", "41|8|9", "perfmine matrix run/* -m Ir --value inclusive");
    expect_column("main", "3|0|0", "perfmine matrix run -m Dr");
    expect_column("wait", "2|0|0", "perfmine matrix run -m Dr --value calls --group MPI");
}

static void test_refusals(void)
{
    const char *cases[][2] = {
        {HEAD "events: Ir\nfn=f\n1 5\n", "ends early"},
        {HEAD "events: Ir\nfn=f\n1 5\ntotals: 6\n", "bad:8: the costs add up to 5"},
        {HEAD "events: Ir\nfn=(3)\n", "no name was given to '(3)'"},
        {HEAD "events: Ir\nfn=f\n1 5 6\n", "at most 1 whole number"},
        {HEAD "events: Ir\nfn=f\ncfn=g\ncalls=1 1\nfn=g\n", "the costs of the call"},
        {"# callgrind format\nversion: 2\n", "version 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("bad", cases[i][0]);
        assert_refused(1, cases[i][1], "perfmine info bad");
    }
    shell("(echo '# callgrind format'; echo events: $(seq 65)) > wide");
    assert_refused(1, "wide:2: has more than 64 events", "perfmine info wide");
    const char *sample = read_sample("callgrind/sample");
    mangle_everywhere("callgrind", sample, length_through(sample, "totals: 25 5\n"));
}

/* The inner (below main), which costs 53, runs within the 56 of the outer one. A jump is first to name main.
 */
static void test_start_up(void)
{
    write_file("start-up", read_sample("callgrind/sample-start-up"));
    expect_column("event", "loader|main|(below main)|start", "perfmine profile start-up");
    expect_column("inclusive", "156|50|56|55", "perfmine profile start-up");
}

static void test_cachegrind(void)
{
    write_file("cache", read_sample("callgrind/sample-cachegrind"));
    expect_column("exclusive", "5|2", "perfmine profile cache -m Ir");
    expect_column("inclusive", "|", "perfmine profile cache -m Ir");
    expect_remark("", "perfmine profile cache -m Ir");
    expect_remark("is the file cut off?", "head -n 6 cache | perfmine profile - -m Ir");
}

/* main (100) calls a, b, a, b in turn, which cost 1 each, and the last b calls leaf (10). Without the marks
 * '2, the calls of a add up to 14 + 12, and those of b to 13 + 11. */
static void test_mutual_recursion(void)
{
    write_file("turns", HEAD "events: Ir\nfn=main\n1 100\ncfn=a\ncalls=1 1\n1 14\n"
                             "fn=a\n1 2\ncfn=b\ncalls=2 1\n1 24\n"
                             "fn=b\n1 2\ncfn=a\ncalls=1 1\n1 12\ncfn=leaf\ncalls=1 1\n1 10\n"
                             "fn=leaf\n1 10\ntotals: 114\n");
    expect_column("event", "main|leaf|a|b", "perfmine profile turns");
    expect_column("inclusive", "114|10|14|14", "perfmine profile turns");
    expect_remark("inside a cycle of calls", "perfmine profile turns");
}

/* A ring of 50,000 routines costs 1 each, and each call claims more than the whole. */
static void test_long_cycle(void)
{
    g_autoptr(GString) text = g_string_new("events: Ir\n");
    for (int i = 0; i < 50000; i++)
        g_string_append_printf(text, "fn=f%d\n1 1\ncfn=f%d\ncalls=2 1\n1 90000\n", i, (i + 1) % 50000);
    write_file("ring", text->str);
    expect_column("inclusive", "50000", "perfmine profile ring --top 1");
}

TEST_SUITE(callgrind)
{
    g_test_add_func("/callgrind/recording", test_recording);
    g_test_add_func("/callgrind/parts-and-threads", test_parts_and_threads);
    g_test_add_func("/callgrind/refusals", test_refusals);
    g_test_add_func("/callgrind/start-up", test_start_up);
    g_test_add_func("/callgrind/cachegrind", test_cachegrind);
    g_test_add_func("/callgrind/mutual-recursion", test_mutual_recursion);
    g_test_add_func("/callgrind/long-cycle", test_long_cycle);
    return g_test_run();
}
