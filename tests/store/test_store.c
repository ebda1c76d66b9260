/* import, tag and remove, and stores as inputs. The files themselves are the reference for a store's numbers.
 */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void expect_same_as_files(const char *command, const char *files, const char *stored)
{
    g_autofree char *from_files = g_strdup_printf("perfmine %s %s", command, files);
    g_autofree char *from_store = g_strdup_printf("perfmine %s %s", command, stored);
    expect_same_output(from_files, from_store);
}

static void test_same_numbers_as_the_files(void)
{
    shell("perfmine import same.db data/scaling && perfmine import same.db data/callpath data/counters "
          "data/hybrid");
    const char *const cases[][3] = {
        {"speedup", "data/scaling", "same.db:/scaling"},
        {"speedup --stat mean --baseline same.db://p04", "data/scaling", "same.db:*/scaling/*"},
        {"efficiency --exclude 'MPI_.*'", "data/scaling", "same.db:default/scaling"},
        {"speedup --show events --where 'cores<=16'", "data/scaling", "same.db:/scaling"},
        {"speedup --region timestep", "data/scaling", "same.db:/scaling"},
        {"profile --level group", "data/scaling", "same.db:/scaling"},
        {"profile --ranks 3-40 --value inclusive", "data/scaling/p64", "same.db://p64"},
        {"cluster --show threads", "data/scaling/p64", "same.db --where trial=p64"},
        {"pca --show scores", "data/scaling/p64", "same.db://p64"},
        {"correlate", "data/scaling/p64", "same.db://p64"},
        {"profile --level callpath", "data/callpath", "same.db://callpath"},
        {"matrix -m logical_clock --value calls", "data/counters", "same.db://counters"},
        {"profile -m cpu_time", "data/counters", "same.db://counters"},
        {"matrix --threads 1-2", "data/hybrid", "same.db://hybrid"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_same_as_files(cases[i][0], cases[i][1], cases[i][2]);
    expect_same_output("perfmine info data/scaling", "perfmine info same.db:/scaling | cut -d, -f1-8,11-");
    expect_same_output("perfmine info data/scaling --show metadata",
                       "perfmine info same.db:/scaling --show metadata | grep -vE ',(app|experiment),'");
}

static void test_timing_table(void)
{
    write_file("times.csv", "procs,nodes,app,seconds,io\n2,1,lbm,80,3\n4,2,lbm,50,4\n8,4,lbm,40,5\n");
    expect_column("app", "lbm|lbm|lbm", "perfmine import table.db times.csv --by procs -m seconds");
    expect_column("speedup", "1|1.6|2", "perfmine speedup table.db");
    expect_column("cores", "1|2|4", "perfmine speedup table.db --by nodes");
    assert_refused(1, "import the table with that --metric", "perfmine speedup table.db -m io");
    assert_refused(1, "only run times", "perfmine profile table.db");
    expect_remark("input app", "perfmine import table.db times.csv --by procs -m seconds --app other");
    expect_column("app", "other|other|other", "perfmine info table.db --where 'input app=lbm'");
}

static void test_histories(void)
{
    write_file("commits.csv",
               "Nightly runs,\n,\ncommit,time\nfa1,10\nb22,10.1\nc3d,9.9\n4de,10\ne5f,13\n6fa,13.1\n");
    shell("perfmine import ci.db:a/commits commits.csv && perfmine import ci.db data/history");
    expect_same_as_files("regress --threshold 50", "data/history", "ci.db:/history");
    expect_column("series", "commits, 1 core|history, 4 cores|history, 4 cores",
                  "perfmine regress ci.db --threshold 50 --top 3");
    expect_same_output("perfmine diff data/history/r1 data/history/r8",
                       "perfmine diff ci.db://r1 ci.db://r8");
}

static void test_gaps_and_damage_are_remembered(void)
{
    write_even_trial("torn", "", 4, 2);
    shell("rm torn/profile.1.0.0 && : > torn/profile.2.0.0");
    assert_refused(1, "profile.2.0.0", "perfmine import torn.db torn");
    g_assert_false(g_file_test("torn.db", G_FILE_TEST_EXISTS));
    shell("perfmine import torn.db torn --skip-damaged");
    expect_column("cores", "4", "perfmine info torn.db");
    expect_remark("ranks [1] are missing", "perfmine info torn.db");
    expect_remark("damaged thread: ranks [2]", "perfmine info torn.db");
    expect_same_as_files("profile --skip-damaged", "torn", "torn.db");
}

static void test_thread_damaged_in_one_metric(void)
{
    write_profile("two/MULTI__A/profile.0.0.0", "A", "", "\"f\" 1 0 1 10 0\n");
    write_profile("two/MULTI__A/profile.1.0.0", "A", "", "\"f\" 1 0 5 50 0\n");
    write_profile("two/MULTI__B/profile.0.0.0", "B", "", "\"f\" 1 0 2 20 0\n");
    assert_refused(1, "MULTI__B/profile.1.0.0", "perfmine import two.db two");
    shell("perfmine import two.db two --skip-damaged");
    expect_column("inclusive", "10", "perfmine profile two.db -m A");
}

static void test_imported_again(void)
{
    write_even_trial("runs/a", "", 2, 1);
    write_even_trial("other/a", "", 2, 3);
    expect_column("status", "imported", "perfmine import again.db runs/a");
    shell("cp again.db before.db");
    expect_column("status", "skipped", "cd runs && perfmine import ../again.db . -j 1");
    expect_remark("size=4 is not set", "perfmine import again.db runs --set size=4");
    assert_refused(1, "--replace", "perfmine import again.db other/a --experiment runs");
    shell("cmp again.db before.db");

    shell("perfmine tag again.db --name renamed --app moved && cp -r runs archive");
    expect_output("moved,runs,renamed,skipped\n", "perfmine import again.db runs | tail -1");
    expect_remark("same data as renamed", "perfmine import again.db:moved/runs/copy runs");
    expect_column("status", "replaced", "perfmine import again.db:moved/runs/copy other --replace");
    expect_column("time", "3|1", "perfmine info again.db");
}

static void test_unchanged_data_keeps_its_tags(void)
{
    write_even_trial("first/gcc/p1", "", 1, 4);
    shell("perfmine import keep.db first && perfmine tag keep.db --set note=precious && perfmine import "
          "copy.db keep.db");
    write_even_trial("first/icc/p2", "", 2, 5);
    expect_column("status", "skipped|imported",
                  "mv first second && perfmine import keep.db second --replace --set size=2");
    expect_column("trial", "p1", "perfmine info keep.db --where note=precious --where size=2");
    expect_remark("size=2 is not set", "perfmine import copy.db keep.db");
    expect_column("status", "skipped|skipped", "perfmine import copy.db second");
}

static void test_rows_that_left_a_table(void)
{
    write_file("edited.csv", "cores,time\n1,99\n1,10\n2,6\n");
    shell("perfmine import edited.db edited.csv && sed -i 2d edited.csv");
    expect_remark("no longer in the table, and they count: edited.csv:4",
                  "perfmine import edited.db edited.csv --replace");
}

static void test_failure_says_what_went_in(void)
{
    write_even_trial("part/p1", "", 1, 1);
    write_file("part/p2/profile.0.0.0", "");
    assert_refused(1, "the 1 trial before it went in whole", "perfmine import part.db part");
    expect_column("trial", "p1", "perfmine info part.db");
    assert_refused(2, "--name names one trial", "perfmine import named.db data/history --name x");
    g_assert_false(g_file_test("named.db", G_FILE_TEST_EXISTS));
}

static void import_two_experiments(const char *store)
{
    write_even_trial("gcc/p1", "", 1, 8);
    write_even_trial("gcc/p2", "", 2, 5);
    write_even_trial("icc/p1", "", 1, 6);
    write_even_trial("icc/p2", "", 2, 3);
    shell("perfmine import %s gcc --app lbm --set level=9 && perfmine import %s icc --app lbm --set level=10",
          store, store);
}

static void test_experiments_are_series(void)
{
    import_two_experiments("series.db");
    expect_column("series", "gcc|gcc|icc|icc", "perfmine speedup series.db");
    expect_column("speedup", "1|1.6|1|2", "perfmine speedup series.db");
    expect_column("series", "|", "perfmine speedup series.db --where experiment=icc");
    expect_column("series", "9|9|10|10", "perfmine speedup series.db --series level");
    expect_remark("experiment", "perfmine speedup series.db --series app");
    expect_column("trial", "gcc/p1|gcc/p2|icc/p1|icc/p2", "perfmine info series.db series.db:lbm/gcc");
    expect_column("experiment", "icc|icc", "perfmine info series.db --where 'level>9.5'");
    shell("perfmine tag series.db:lbm/icc --app fem --experiment gcc");
    expect_column("series", "fem/gcc|fem/gcc|lbm/gcc|lbm/gcc", "perfmine speedup series.db");
    assert_refused(1, "did you mean level?", "perfmine info series.db --where levl=9");
    assert_refused(1, "no experiment 'gc'", "perfmine info series.db:lbm/gc");
    assert_refused(2, "such as 'series.db:lbm/gcc/p2'", "perfmine matrix series.db");
}

static void test_tag(void)
{
    import_two_experiments("tag.db");
    write_file("flags.txt", "flags = -O3\nLevel = 1\n");
    expect_column("status", "tagged|tagged",
                  "perfmine tag tag.db --where cores=2 --metadata flags.txt --set LEVEL=2");
    expect_column("level", "9|2|10|2", "perfmine info tag.db --show metadata --wide");
    expect_column("status", "unchanged|tagged", "perfmine tag tag.db:lbm/gcc --unset FLAGS");
    expect_column("flags", "|||'-O3", "perfmine info tag.db --show metadata --wide");
    write_file("nodes.csv", "trial,queue\ngcc/p1,short\np1,long\n");
    expect_column(
        "trial", "icc/p1",
        "perfmine tag tag.db --metadata nodes.csv > /dev/null && perfmine info tag.db --where queue=long");
    shell("perfmine tag tag.db:lbm/gcc/p1 --name serial && cp tag.db before.db");
    expect_column("trial", "gcc/serial", "perfmine info tag.db --where trial=serial");

    assert_refused(1, "is taken", "perfmine tag tag.db:lbm/gcc --experiment icc --set a=b");
    assert_refused(2, "renames one trial", "perfmine tag tag.db --name x");
    assert_refused(1, "did you mean queue?", "perfmine tag tag.db --unset queu");
    assert_refused(2, "counted from the threads", "perfmine tag tag.db --set cores=3");
    assert_refused(2, "KEY=VALUE", "perfmine tag tag.db --set compiler");
    assert_refused(2, "without one", "perfmine tag tag.db --app a/b");
    assert_refused(2, "needs a change", "perfmine tag tag.db");
    assert_refused(1, "is no store", "perfmine tag gcc --set a=b");
    shell("cmp tag.db before.db");
}

static void test_remove(void)
{
    import_two_experiments("remove.db");
    g_autoptr(Run) unconfirmed = run("perfmine remove remove.db:lbm/gcc");
    g_assert_cmpint(unconfirmed->status, ==, 2);
    g_assert_cmpstr(cell(unconfirmed, 1, "status"), ==, "would be removed");
    assert_contains(unconfirmed->err, "--yes");
    shell("perfmine remove remove.db:lbm/gcc/p1 --dry-run");
    assert_refused(2, "is a variable not set?", "perfmine remove remove.db:lbm/gcc/$unset --yes");
    expect_column("trial", "p2", "perfmine remove remove.db:lbm/icc/p2");
    expect_column("trial", "gcc/p1|gcc/p2|icc/p1", "perfmine info remove.db");
    shell("perfmine remove remove.db --yes");
    g_autoptr(Run) empty = run_ok("perfmine info remove.db");
    g_assert_cmpuint(row_count(empty), ==, 0);
    assert_refused(1, "holds no trials", "perfmine speedup remove.db");
}

static void test_names_stay_text(void)
{
    write_even_trial("plain", "", 1, 1);
    write_file("name", "x'); DROP TABLE trial; -- \"$\xe9");
    shell("perfmine import 'file:a?b.db' plain --name \"$(cat name)\" --set \"$(cat name)=$(cat name)\"");
    expect_column("trial", "x'); DROP TABLE trial; -- \"$\xe9",
                  "perfmine info \"file:a?b.db://$(cat name)\" --where \"$(cat name)=$(cat name)\"");
    shell("perfmine import 'file:a?b.db' plain --experiment tests --name 'r[1]' && perfmine import "
          "'file:a?b.db' plain --experiment tests --name r1");
    expect_column("trial", "r[1]", "perfmine remove 'file:a?b.db:default/tests/r[1]'");
}

static void test_store_is_no_output_and_no_pipe(void)
{
    shell("perfmine import runs.sqlite data/hybrid && cp runs.sqlite before.db");
    assert_refused(2, "is an input", "perfmine info runs.sqlite://hybrid -o runs.sqlite");
    assert_refused(2, "is a database", "perfmine info data/hybrid -o runs.sqlite");
    assert_refused(1, "name the store first", "perfmine import data/history data/hybrid");
    assert_refused(1, "cannot be piped", "perfmine info - < runs.sqlite");
    assert_refused(1, "No such file", "perfmine info missing.db:a/b");
    assert_refused(2, "needs a store and then", "perfmine import data/hybrid");
    shell("cmp runs.sqlite before.db && test ! -e missing.db");
}

static void test_masking_keeps_the_values(void)
{
    write_even_trial("secret", ATTRIBUTE("Command Line", "app --password=hunter2"), 3, 5);
    shell("perfmine import secret.db secret");
    expect_column("total", "15", "perfmine profile secret.db");
    expect_output("0\n", "perfmine info secret.db --show metadata | { grep -c hunter2 || true; }");
}

/* Its fields other than the exclusive one pass through temporary files. */
static void test_large_trial(void)
{
    enum {
        RANKS = 1100,
        EVENTS = 300,
    };
    g_autoptr(GString) names = g_string_new("e0");
    for (int event = 1; event < EVENTS; event++)
        g_string_append_printf(names, "|e%d", event);
    g_autofree double *seconds = g_new(double, RANKS *EVENTS);
    for (size_t i = 0; i < RANKS * EVENTS; i++)
        seconds[i] = (double)(i % 1013 + 1);
    write_trial("large", "", names->str, RANKS, seconds);
    shell("perfmine import large.db large");
    expect_same_output("perfmine matrix large --value inclusive | cksum",
                       "perfmine matrix large.db --value inclusive | cksum");
}

TEST_SUITE(store)
{
    g_test_add_func("/store/same-numbers-as-the-files", test_same_numbers_as_the_files);
    g_test_add_func("/store/masking-keeps-the-values", test_masking_keeps_the_values);
    g_test_add_func("/store/large-trial", test_large_trial);
    g_test_add_func("/store/timing-table", test_timing_table);
    g_test_add_func("/store/histories", test_histories);
    g_test_add_func("/store/gaps-and-damage-are-remembered", test_gaps_and_damage_are_remembered);
    g_test_add_func("/store/thread-damaged-in-one-metric", test_thread_damaged_in_one_metric);
    g_test_add_func("/store/imported-again", test_imported_again);
    g_test_add_func("/store/unchanged-data-keeps-its-tags", test_unchanged_data_keeps_its_tags);
    g_test_add_func("/store/rows-that-left-a-table", test_rows_that_left_a_table);
    g_test_add_func("/store/failure-says-what-went-in", test_failure_says_what_went_in);
    g_test_add_func("/store/experiments-are-series", test_experiments_are_series);
    g_test_add_func("/store/tag", test_tag);
    g_test_add_func("/store/remove", test_remove);
    g_test_add_func("/store/names-stay-text", test_names_stay_text);
    g_test_add_func("/store/no-output-and-no-pipe", test_store_is_no_output_and_no_pipe);
    return g_test_run();
}
