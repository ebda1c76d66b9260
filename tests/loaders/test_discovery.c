/* Finding trials, naming them and choosing among them. The profiles are synthetic, but for those under data.
 */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void write_samples(void)
{
    write_even_trial("study/gcc/p2", ATTRIBUTE("Mesh Size", "9") ATTRIBUTE("flags", "-O2 -g"), 2, 6);
    write_even_trial("study/gcc/p10", ATTRIBUTE("Mesh Size", "100"), 10, 2);
    write_even_trial("study/icc/p2", ATTRIBUTE("Mesh Size", "1e2"), 2, 5);
}

static void test_names_are_short_and_distinct(void)
{
    expect_column("trial", "p2|p10", "perfmine info study/gcc/");
    expect_column("trial", "gcc/p2|gcc/p10|icc/p2", "perfmine info study");
    expect_column("trial", "icc|gcc", "perfmine info study/icc/p2 study/gcc/p2");
    expect_column("trial", "p2", "cd study/gcc/p2 && perfmine info .");
    expect_column("trial", "p10", "cd study/gcc/p2 && perfmine info ../p10/.");
}

static void test_where(void)
{
    const char *const cases[][2] = {
        {"cores=2", "6|5"},       {"cores != 2", "2"},      {"ranks<10", "6|5"},
        {"cores<=10", "6|2|5"},   {"Mesh Size > 9", "2|5"}, {"mesh size>=100", "2|5"},
        {"Mesh Size=100", "2|5"}, {"folder=icc", "5"},      {"trial~^gcc", "6|2"},
        {"trial=gcc/p10", "2"},   {"flags=-O2 -g", "6"},    {"flags!=-O2 -g", "2|5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_column("time", cases[i][1], "perfmine info study --where '%s'", cases[i][0]);
    expect_column("time", "6", "perfmine info study --where cores=2 --where folder=gcc");
}

static void test_where_refusals(void)
{
    assert_refused(2, "KEY OP VALUE", "perfmine info study --where cores");
    assert_refused(2, "KEY OP VALUE", "perfmine info study --where 'cores=>2'");
    assert_refused(2, "trial~(", "perfmine info study --where 'trial~('");
    assert_refused(1, "did you mean cores?", "perfmine info study --where coers=2");
    assert_refused(1, "keeps no trial", "perfmine info study --where cores=3");
}

static void test_one_trial_of_several(void)
{
    assert_refused(2, "gcc/p2, gcc/p10, icc/p2", "perfmine matrix study");
    assert_refused(2, "gcc/p2, icc/p2", "perfmine matrix study --where cores=2");
    expect_column("work", "5|5", "perfmine matrix study --where trial=icc/p2");
}

static void test_trial_reached_twice_is_read_once(void)
{
    expect_column("time", "6|2|5", "perfmine info study study/gcc/p2 study");
    shell("cp -r study/gcc looped && ln -s .. looped/p2/up && ln -s p10 looped/same && ln -s gone "
          "looped/dangling");
    expect_column("trial", "p2|p10", "perfmine info looped");
}

static void test_link_loops_end(void)
{
    shell("cp -r study/gcc loops && cd loops && ln -s self self && ln -s a b && ln -s b a && ln -s . here && "
          "ln -s .. above && ln -s / root && mkdir x y && ln -s ../y x/y && ln -s ../x y/x");
    expect_column("trial", "p2|p10", "perfmine info loops");
    expect_remark("loops/above is a link to a folder above it", "perfmine info loops");
    expect_column("trial", "p2|p10", "tar c loops | perfmine info -");

    write_even_trial("elsewhere/p4", "", 4, 1);
    write_even_trial("elsewhere/other", "", 5, 1);
    shell("ln -s ../elsewhere/p4 loops/p4 && ln -s .. elsewhere/p4/up && ln -s ../.. elsewhere/p4/top");
    expect_column("cores", "2|4|10", "perfmine info loops");
}

static void test_links_among_metric_folders(void)
{
    write_even_trial("multi/MULTI__TIME", "", 2, 3);
    shell("cd multi && ln -s .. MULTI__TIME/MULTI__up && ln -s MULTI__TIME MULTI__TIME2");
    expect_column("metrics", "TIME", "perfmine info multi");
    expect_remark("MULTI__TIME2 is left out", "perfmine info multi");
    assert_refused(1, "MULTI__TIME2: is a link", "tar c multi | perfmine info -");
    assert_refused(1, "MULTI__X: holds no profile", "ln -s . multi/MULTI__X && perfmine info multi");
    assert_refused(1, "MULTI__X: cannot be listed", "ln -sfn MULTI__X multi/MULTI__X && perfmine info multi");
}

static void test_pipes_and_devices_do_not_block(void)
{
    const char *const makers[] = {"mkfifo", "ln -s /dev/zero"};
    const char *const names[] = {"profile.0.0.0", "snapshot.0.0.0", "meta.db"};
    for (size_t m = 0; m < G_N_ELEMENTS(makers); m++) {
        for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
            assert_refused(1, "is a pipe or a device",
                           "rm -rf odd && mkdir odd && %s odd/%s && perfmine info odd", makers[m], names[n]);
        shell("rm odd/* && cd odd && cp ../data/toy/gprof.txt rank.0 && cp rank.0 rank.1 && %s rank.2",
              makers[m]);
        expect_column("ranks", "2", "perfmine info odd");
        expect_remark("not read as profiles: odd/rank.2", "perfmine info odd");
    }
}

static void test_other_files_are_left_alone(void)
{
    shell("cp -r study/gcc mixed && cp data/packed/p08.ppk data/heat.c mixed && mkfifo mixed/pipe");
    shell("perfmine speedup mixed --pool all -o mixed/speedup.csv && perfmine matrix mixed/p2 -o "
          "mixed/matrix.csv");
    expect_column("trial", "p2|p08.ppk|p10", "perfmine info mixed");
    expect_remark("mixed/heat.c", "perfmine info mixed");
    expect_column("trial", "p08.ppk", "perfmine info mixed --from tau-ppk");
}

static void test_damaged_trial_can_be_left_out(void)
{
    shell("cp -r study/gcc broken && mkdir broken/p4 && touch broken/p4/profile.0.0.0");
    assert_refused(1, "broken/p4/profile.0.0.0", "perfmine info broken");
    expect_column("cores", "2|10", "perfmine info broken --where trial!=p4");
    expect_column("cores", "2|10", "perfmine info broken --skip-damaged");
    expect_remark("broken/p4", "perfmine info broken --skip-damaged -q");
}

/* The sizes are those of data/README.md. */
static void test_info_on_recordings(void)
{
    expect_output("trial,format,cores,ranks,threads,metrics\nhybrid,tau-text,6,2,6,TIME\n"
                  "counters,tau-text,4,4,4,\"CPU_TIME;LOGICAL_CLOCK;TIME\"\n",
                  "perfmine info data/hybrid data/counters | cut -d, -f1-5,7");
}

static void test_tables_in_doubt(void)
{
    write_file("repeats/gcc.csv", "cores,run1,run2\n1,10,10\n2,5,5\n");
    write_file("repeats/icc.csv", "cores,Run 1,Run 2\n1,40,40\n2,32,32\n");
    expect_column("speedup", "1|2|1|1.25", "perfmine speedup repeats --lower-is-better");
    write_file("bare/scaling.dat", "1 9\n2 6\n4 3\n");
    expect_column("speedup", "1|1.5|3", "perfmine speedup bare");
    write_file("named/results.csv", "gpus,mzones\n1,9\n2,6\n");
    write_file("named/job.sh", "srun ./app\n");
    expect_column("speedup", "1|1.5", "perfmine speedup named --lower-is-better");
}

TEST_SUITE(discovery)
{
    g_test_add_func("/discovery/tables-in-doubt", test_tables_in_doubt);
    write_samples();
    g_test_add_func("/study/names-are-short-and-distinct", test_names_are_short_and_distinct);
    g_test_add_func("/study/where", test_where);
    g_test_add_func("/study/where-refusals", test_where_refusals);
    g_test_add_func("/study/one-trial-of-several", test_one_trial_of_several);
    g_test_add_func("/study/trial-reached-twice-is-read-once", test_trial_reached_twice_is_read_once);
    g_test_add_func("/study/link-loops-end", test_link_loops_end);
    g_test_add_func("/study/links-among-metric-folders", test_links_among_metric_folders);
    g_test_add_func("/study/pipes-and-devices-do-not-block", test_pipes_and_devices_do_not_block);
    g_test_add_func("/study/other-files-are-left-alone", test_other_files_are_left_alone);
    g_test_add_func("/study/damaged-trial-can-be-left-out", test_damaged_trial_can_be_left_out);
    g_test_add_func("/study/info-on-recordings", test_info_on_recordings);
    return g_test_run();
}
