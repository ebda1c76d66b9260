/* perf script and folded stacks. All input but data/toy is synthetic, with numbers worked out by hand. */
#include "core/base/limits.h"
#include "tests/support/report_checks.h"

#define FRAME(name) "\t            1000 " name "+0x1 (/lib/libc.so.6)\n"

/* From `perf report --children` on the same recording: periods in ns, and shares to two places. */
static void test_recording(void)
{
    g_autoptr(Run) self = run_ok("perfmine profile data/toy/perf.txt --top 3");
    expect_numbers(self, "exclusive", 0.131313130 / 2, 0.101010100 / 2, 0.070707070 / 2);
    g_autoptr(Run) all = run_ok("perfmine profile data/toy/perf.txt --value inclusive");
    assert_near(number(all, row_where(all, "event", "descend"), "percent"), 32.56, 2e-4);
    assert_near(number(all, row_where(all, "event", "even"), "percent"), 23.26, 3e-4);
    g_assert_cmpstr(cell(all, 0, "calls"), ==, "");
    expect_column("time", "0.32323232", "perfmine info data/toy/perf.txt");
}

static void test_events_and_threads(void)
{
    write_file("flat.txt", read_sample("perf-script/sample-flat"));
    expect_output("rank,thread,f(int (*)(a)),[unknown] in z.so\n0,0,0,5\n0,1,30,0\n",
                  "perfmine matrix flat.txt -m cycles:u");
    expect_column("exclusive", "1", "perfmine profile flat.txt --where hostname=n1");
    expect_column("inclusive", "", "perfmine profile flat.txt");
}

static void test_few_fields(void)
{
    write_file("bare.txt", "\n" FRAME("f") FRAME("main") "\n\n" FRAME("main") "\n");
    expect_column("inclusive", "1|2", "perfmine profile bare.txt");
    expect_remark("without a period", "perfmine profile bare.txt");
    write_file("period.txt", "        25            401000 f\n         5            401000 f\n");
    expect_column("exclusive", "30", "perfmine profile period.txt");
}

static void test_refusals(void)
{
    assert_refused(1, "line 2 holds NUL bytes",
                   "printf 'a;b 1\\na 2\\0\\0c 3\\n' | perfmine profile - --from folded");
    write_file("cut.txt", "app 1 1.5: 1 cycles: \n" FRAME("f") "\napp 1 1.6: 1 cycles: \n");
    assert_refused(1, "cut.txt:4: the last sample has no stack", "perfmine info cut.txt");
    write_file("mixed.txt", "app 1 1.5: 1 cycles: \n" FRAME("f") "\nSegmentation fault\n\n");
    assert_refused(1, "is no sample", "perfmine info mixed.txt");
    write_file("perf.data", "PERFILE2");
    assert_refused(1, "perf script -i", "perfmine info perf.data");
    write_file("two.folded", "a;b 1 2\na;c 3 4\n");
    assert_refused(1, "two counts", "perfmine info two.folded");
    write_file("cut.folded", "a;b 1\na;c");
    assert_refused(1, "cut.folded:2:", "perfmine info cut.folded");
}

static void test_recursion_and_cut_stacks(void)
{
    write_file("stacks", "main;f;f 4\r\nmain;f 2\r\nf 1\r\nmain;f 8\r\n");
    expect_column("inclusive", "15|14", "perfmine profile stacks");
    expect_column("event", "main => f|main => f => f|<root> => f|main",
                  "perfmine profile stacks --level callpath");
    expect_column("exclusive", "10|4|1|0", "perfmine profile stacks --level callpath");
}

/* Outside MPI, rank 0 has 6 + 2 and rank 1 has 4, of 16 each. */
static void test_below_mpi(void)
{
    write_file("mpi/s.0.folded",
               "main 6\nmain;copy 2\nmain;MPI_Wait 1\nmain;MPI_Wait;PMPI_Wait;poll;copy 7\n");
    write_file("mpi/s.1.folded", "main 4\nmain;MPI_Wait;poll 9\nmain;MPI_Wait;poll;poll 3\n");
    shell("perfmine import mpi.db mpi && perfmine export mpi -o mpi.csv");
    const char *inputs[] = {"mpi", "mpi.db", "mpi.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const char *input = inputs[i];
        expect_column("exclusive", "4.5", "perfmine profile %s --events copy", input);
        expect_output("rank,thread,MPI,ungrouped\n0,0,8,8\n1,0,12,4\n", "perfmine matrix %s --level group",
                      input);
        expect_column("exclusive", "6|3.5|0.5|0", "perfmine profile %s --group MPI", input);
        expect_column("inclusive", "9.5|3.5|10|3.5", "perfmine profile %s --group MPI", input);
        expect_column("exclusive", "6.5|5", "perfmine profile %s --level group --exclude copy", input);
        expect_column("exclusive", "20|12", "perfmine profile %s --level group -m '2*samples'", input);
        expect_column("waiting", "10", "perfmine imbalance %s --show roles", input);
        g_autoptr(Run) pop = run_ok("perfmine efficiency %s --show pop", input);
        expect_numbers(pop, "load_balance", 6.0 / 8);
        expect_numbers(pop, "communication_efficiency", 8.0 / 16);
    }
}

static void write_deep_stacks(int depth)
{
    g_autoptr(GString) perf = g_string_new("app 1 1.5: 7 cycles: \n");
    g_autoptr(GString) folded = g_string_new(NULL);
    for (int i = 0; i < depth; i++) {
        g_string_append(perf, FRAME("f"));
        g_string_append(folded, i ? ";f" : "f");
    }
    write_file("deep.txt", g_string_append(perf, "\n")->str);
    write_file("deep.folded", g_string_append(folded, " 7\n")->str);
}

static void test_deepest_stack(void)
{
    write_deep_stacks(PM_DEEPEST_NESTING);
    expect_column("inclusive", "7", "perfmine profile deep.txt");
    expect_column("inclusive", "7", "perfmine profile deep.folded");
    write_deep_stacks(PM_DEEPEST_NESTING + 1);
    assert_refused(1, "deep.txt:10002: this stack has more than 10000 frames", "perfmine info deep.txt");
    assert_refused(1, "deep.folded:1: this stack has more than 10000 frames", "perfmine info deep.folded");
}

/* Editors, mail and web pages change the blanks of a recording, and none of its values. */
static void test_pasted(void)
{
    const char *const edits[] = {
        "expand",      "expand -t 4", "tr '\\t' ' '", "sed 's/^[ \\t]*//; s/  */ /g'", "sed 's/^[^#]/    &/'",
        "sed '/^$/d'", "head -c -1",  "head -c -2"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *line =
            g_strdup_printf("%s < data/toy/perf.txt | perfmine profile - --level callpath", edits[i]);
        expect_same_output("perfmine profile - --level callpath < data/toy/perf.txt", line);
    }
    write_file("squeezed",
               "dd 7 1.5: 30 cycles: 55d0 f+0x1 (/bin/dd)\ndd 7 1.6: 12 cycles: 55e0 g+0x1 (/bin/dd)\n");
    expect_output("rank,thread,f,g\n0,0,30,12\n", "perfmine matrix squeezed");
}

static void test_hybrid_cores(void)
{
    write_file(
        "hybrid",
        "a 1 1.1: 1 cpu_atom/cycles/Pu: \n" FRAME("f") "\na 1 1.2: 2 cpu_core/cycles:Pu/: \n" FRAME(
            "f") "\na 1 1.3: 4 armv8_pmuv3_1/cycles/u: \n" FRAME("f") "\na 1 1.4: 8 cpu_atom/event=0xc0/: "
                                                                      "\n" FRAME("f"));
    expect_column("metrics", "cycles:u;cpu_atom/event=0xc0/", "perfmine info hybrid -m cycles:u");
    expect_column("f", "7", "perfmine matrix hybrid -m cycles:u");
}

TEST_SUITE(perf_script)
{
    g_test_add_func("/perf/recording", test_recording);
    g_test_add_func("/perf/events-and-threads", test_events_and_threads);
    g_test_add_func("/perf/few-fields", test_few_fields);
    g_test_add_func("/perf/refusals", test_refusals);
    g_test_add_func("/folded/recursion-and-cut-stacks", test_recursion_and_cut_stacks);
    g_test_add_func("/folded/below-mpi", test_below_mpi);
    g_test_add_func("/perf/deepest-stack", test_deepest_stack);
    g_test_add_func("/perf/pasted", test_pasted);
    g_test_add_func("/perf/hybrid-cores", test_hybrid_cores);
    return g_test_run();
}
