/* Which files make one trial. Each holds one synthetic stack, whose count is its place in the list. */
#include "tests/support/expect.h"

static void write_files(const char *folder, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (size_t i = 0; list[i]; i++) {
        g_autofree char *path = g_build_filename(folder, list[i], NULL);
        g_autofree char *text = g_strdup_printf("main;f %zu\n", i + 1);
        write_file(path, text);
    }
}

static void test_ranks(void)
{
    write_files("study/p1", "s.0.txt");
    write_files("study/p3", "s.0.txt s.1.txt s.10.txt");
    expect_output("rank,thread,f\n0,0,1\n1,0,2\n10,0,3\n", "perfmine matrix study/p3 --events f");
    expect_remark("read as the ranks of one run", "perfmine info study/p3");
    expect_remark("ranks [2-9] are missing", "perfmine info study/p3");
    expect_column("trial", "p1|p3", "perfmine info study");
    expect_same_output("perfmine info study", "perfmine info study/*/s.*.txt");
    expect_column("after", "2", "perfmine diff study/p3/s.0.txt study/p3/s.1.txt --events f");
    write_files("hosts", "s.node1.0.txt s.node1.1.txt s.node2.2.txt");
    write_files("hosted", "s.out.node1.900.txt s.out.node2.17.txt");
    expect_column("ranks", "3|2", "perfmine info hosts hosted");
    write_files("both", "p2.0.txt p2.1.txt p3.0.txt p3.1.txt p3.2.txt");
    expect_column("trial", "p2.*.txt|p3.*.txt", "perfmine info both");
    write_files("some", "rank2.txt rank3.txt");
    expect_column("rank", "2|3", "perfmine matrix some");
}

static void test_process_ids(void)
{
    write_files("pids", "a.out.998 a.out.1002");
    expect_output("rank,thread,f\n0,0,1\n1,0,2\n", "perfmine matrix pids --events f");
    expect_remark("order of their process ids", "perfmine info pids");
}

static void test_separate_runs(void)
{
    write_files("runs", "g-0core.txt g-1core.txt before after run-0.txt run-1.txt n.1.txt n.2.txt");
    expect_column("ranks", "1|1|1|1|1|1|1|1", "perfmine info runs");
    expect_remark("n.*.txt: each file is read as a run", "perfmine info runs");
}

static void test_damage(void)
{
    write_files("hurt", "s.0.txt s.1.txt");
    write_file("hurt/s.2.txt", "");
    assert_refused(1, "s.2.txt: is empty", "perfmine info hurt");
    write_file("hurt/s.1.txt", "main;f 5\nmain;");
    assert_refused(1, "s.1.txt:2:", "perfmine info hurt/*");
    expect_column("exclusive", "1|0", "perfmine profile hurt --skip-damaged");
    expect_remark("damaged threads: ranks [1-2]", "perfmine profile hurt --skip-damaged");
}

static void test_number_in_a_word(void)
{
    write_files("words", "perf0.txt perf1.txt");
    expect_column("trial", "perf0.txt|perf1.txt", "perfmine info words");
    expect_remark("perf*.txt: each file is read as a run; to make them the ranks of one, put '.' or 'rank'",
                  "perfmine info words");
    write_files("plain", "p1.txt p2.txt run0.txt run1.txt");
    expect_remark("", "perfmine info plain -m samples");
}

static void test_parts_are_for_valgrind(void)
{
    write_files("parts", "a.out.2.0 a.out.2.1");
    expect_output("rank,thread,f\n0,0,1\n1,0,2\n", "perfmine matrix parts --events f");
}

TEST_SUITE(rank_files)
{
    g_test_add_func("/rank-files/ranks", test_ranks);
    g_test_add_func("/rank-files/process-ids", test_process_ids);
    g_test_add_func("/rank-files/separate-runs", test_separate_runs);
    g_test_add_func("/rank-files/damage", test_damage);
    g_test_add_func("/rank-files/number-in-a-word", test_number_in_a_word);
    g_test_add_func("/rank-files/parts-are-for-valgrind", test_parts_are_for_valgrind);
    return g_test_run();
}
