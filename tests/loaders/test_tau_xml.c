/* Synthetic files, with numbers worked out by hand, and the recorded ones against their own statistics. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define BLOCK(content) "<profile_xml>\n" content "</profile_xml>\n"
#define THREAD(rank, pairs) \
    "<thread id=\"t" #rank "\" node=\"" #rank "\" context=\"0\" thread=\"0\"><metadata>" pairs \
    "</metadata></thread>\n"
#define DEFINE(thread, content) "<definitions thread=\"" thread "\">" content "</definitions>\n"
#define METRIC(id, name) "<metric id=\"" #id "\"><name>" name "</name><units>unknown</units></metric>"
#define EVENT(id, name) "<event id=\"" #id "\"><name>" name "</name><group>TAU_USER</group></event>"
#define PROFILE(rank, name, metrics, timers, counters) \
    "<profile thread=\"t" #rank "\">" name "<interval_data metrics=\"" metrics "\">\n" timers \
    "\n</interval_data><atomic_data>\n" counters "</atomic_data></profile>\n"
#define FINAL "<name>final</name>"

#define MERGED "'" SOURCE_DIR "/tests/inputs/tau-xml/sample-merged'"

static void test_merged(void)
{
    shell("mkdir run && cp %s run/tauprofile.xml", MERGED);
    expect_output("rank,thread,f<int>,main\n0,0,0,2\n1,0,4,1\n", "perfmine matrix run");
    expect_column("main", "70|10", "gzip < run/tauprofile.xml | perfmine matrix - -m papi_fp_ins");
    expect_column("main => f<int>", "0|2", "perfmine matrix run --level callpath --value calls");
    expect_column("inclusive", "4|5", "perfmine profile run --ranks 1");
    expect_column("time", "5", "perfmine info run --where nodes=2 --where size=9 --where 'grid=2 4'");
    expect_column("mean", "30", "perfmine counters run");
    expect_same_output("perfmine profile run",
                       "perfmine import runs.db run > /dev/null && perfmine profile runs.db");
    expect_column("time", "5", "(echo '<?xml version=\"1.0\"?>'; cat run/tauprofile.xml) | perfmine info -");
    expect_column("time", "5",
                  "LC_ALL=C sed 's/main/m\xe4in/; s/$/\\r/' run/tauprofile.xml | perfmine info -");
}

static void write_snapshots(void)
{
    write_file("shots/snapshot.0.0.0", BLOCK(THREAD(0, "") DEFINE("t0", METRIC(0, "TIME") EVENT(0, "a"))
                                                 PROFILE(0, "<name>step 1</name>", "0", "0 1 0 1e6 1e6", ""))
                                           BLOCK(DEFINE("t0", EVENT(1, "b")) PROFILE(
                                               0, FINAL, "0", "0 2 0 3e6 3e6 1 1 0 5e6 5e6", "")));
    write_file("shots/snapshot.1.0.0", BLOCK(THREAD(1, "") DEFINE("t1", METRIC(0, "TIME") EVENT(0, "b"))
                                                 PROFILE(1, FINAL, "0", "0 1 0 7e6 7e6", "")));
}

static void test_last_snapshot_counts(void)
{
    write_snapshots();
    const char *expected = "rank,thread,b,a\n0,0,5,3\n1,0,7,0\n";
    expect_output(expected, "perfmine matrix shots");
    expect_output(expected, "perfmine matrix shots/snapshot.*");
    expect_output(expected, "cat shots/* | perfmine matrix -");
    assert_refused(1, "occurs twice", "cat shots/* shots/* | perfmine info -");
    write_even_trial("shots", "", 2, 9);
    expect_column("format", "tau-text", "perfmine info shots");
    expect_remark("not read as profiles: snapshot.0.0.0", "perfmine info shots");
}

static void test_killed_run(void)
{
    write_snapshots();
    shell("mkdir killed && cp shots/snapshot.1.0.0 killed && head -c -60 shots/snapshot.0.0.0 > "
          "killed/snapshot.0.0.0");
    assert_refused(1, "snapshot.0.0.0:", "perfmine matrix killed");
    expect_output("rank,thread,b,a\n0,0,0,1\n1,0,7,0\n", "perfmine matrix killed --skip-damaged");
    expect_remark("not its final one", "perfmine info killed --skip-damaged");
}

static void test_refusals(void)
{
    shell("cp %s good.xml", MERGED);
    const char *const cases[][2] = {
        {"s/3e6 3e6/NAN 3e6/", "rank 1, thread 0: a number is missing"},
        {"s/^3 1 0/9 1 0/", "a timer is not defined"},
        {"s/metrics=\"1 0 \"/metrics=\"1 7\"/", "a metric is not defined"},
        {"s/profile thread=\"t1\"/profile thread=\"x\"/", "is not declared"},
        {"s/node=\"1\"/node=\"-1\"/", "whole number for node"},
        {"s/<profile /<other /; s/<.profile>/<\\/other>/", "TAU_SUMMARY"},
        {"1s/$/<!DOCTYPE a [<!ENTITY b SYSTEM \"good.xml\">]>/", "damaged"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(1, cases[i][1], "sed '%s' good.xml | perfmine info -", cases[i][0]);
    expect_column("time", "2", "sed 's/3e6 3e6/NAN 3e6/' good.xml | perfmine info - --skip-damaged");
}

/* TAU's own sum over the threads stands in the file, as the first record of the derived profile "total". */
static void test_recorded(void)
{
    g_autoptr(Run) total = run_ok("echo exclusive; grep -a -A3 'derivedentity=\"total\"' "
                                  "data/merged/tauprofile.xml | awk '$1 == 0 {print $4 / 8e6}'");
    g_autoptr(Run) profile = run_ok("perfmine profile data/merged --events '.TAU application'");
    assert_near(number(profile, 0, "exclusive"), number(total, 0, "exclusive"), 1e-6);
    expect_column("calls", "5", "perfmine profile data/snapshot --events compute_stencil");
}

TEST_SUITE(tau_xml)
{
    g_test_add_func("/tau-xml/merged", test_merged);
    g_test_add_func("/tau-xml/last-snapshot-counts", test_last_snapshot_counts);
    g_test_add_func("/tau-xml/killed-run", test_killed_run);
    g_test_add_func("/tau-xml/refusals", test_refusals);
    g_test_add_func("/tau-xml/recorded", test_recorded);
    return g_test_run();
}
