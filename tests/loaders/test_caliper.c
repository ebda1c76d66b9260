/* Synthetic Caliper files. Every expected number is worked out by hand. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"

#define SAMPLE(name) SOURCE_DIR "/tests/inputs/caliper/sample-" name

#define NODE(id, attr, data) "__rec=node,id=" #id ",attr=" #attr ",data=" data "\n"
#define CHILD(id, attr, data, parent) \
    "__rec=node,id=" #id ",attr=" #attr ",data=" data ",parent=" #parent "\n"
#define NUMBER(id, name) CHILD(id, 8, name, 5)
#define RECORD(ref, attrs, data) "__rec=ctx,ref=" ref ",attr=" attrs ",data=" data "\n"
#define GLOBALS(ranks) CHILD(90, 8, "mpi.world.size", 1) "__rec=globals,attr=90,data=" ranks "\n"

/* clang-format off */
/* 30: main. 31: main, solve. 32: main, solve, MPI_Wait. 33: main, solve, solve. 34: MPI_Bcast. */
#define TREE \
    CHILD(20, 10, "268", 3) CHILD(21, 8, "region", 20) CHILD(22, 8, "mpi.function", 20) NODE(30, 21, "main") \
    CHILD(31, 21, "solve", 30) CHILD(32, 22, "MPI_Wait", 31) CHILD(33, 21, "solve", 31) NODE(34, 22, "MPI_Bcast")

#define SPOT_ATTRIBUTES \
    TREE CHILD(40, 8, "attribute.unit", 3) CHILD(41, 40, "sec", 5) \
    CHILD(50, 8, "min#inclusive#sum#time.duration", 41) CHILD(51, 8, "max#inclusive#sum#time.duration", 41) \
    CHILD(52, 8, "avg#inclusive#sum#time.duration", 41) CHILD(53, 8, "sum#inclusive#sum#time.duration", 41)
#define SPOT(ref, data) RECORD(ref, "50=51=52=53", data)

/* Four ranks, two of which wait. The means are 10, 8 and 1.5 inclusive, so 2, 6.5 and 1.5 exclusive. */
#define SPOT_4 SPOT_ATTRIBUTES SPOT("30", "9=12=10=40") SPOT("31", "7=9=8=32") SPOT("32", "2=4=3=6")
#define SPOT_8 SPOT_ATTRIBUTES SPOT("30", "5=8=6=48") SPOT("31", "4=6=5=40") SPOT("32", "1=3=2=16")

#define JSON(rows, time) \
    "{\"data\": [" rows "], \"columns\": [\"mpi.rank\", \"path\", \"sum#time.duration\"],\n" \
    "\"column_metadata\": [{\"is_value\": true}, {\"is_value\": false}, {\"is_value\": true" time "}],\n" \
    "\"nodes\": [{\"label\": \"solve\", \"parent\": 1}, {\"label\": \"main\"}], \"size\": 30, \"host\": \"a\"}"
#define ROWS "[0, null, 7], [0, 1, 1000000], [0, 0, 2000000], [1, 0, 5000000]"
/* clang-format on */

/* On TREE, rank 0 takes 1 + (2 + 1) + 3 + 1 = 8 s, and rank 1, whose number is a node, 2 + 4 = 6 s. */
static void test_ranks(void)
{
    shell("cp '%s' ranks", SAMPLE("ranks"));
    expect_output("trial,format,cores,ranks,threads,events,metrics,time,rate,rate_unit\nranks,caliper,2,2,2,"
                  "3,\"time;a,b=c\",8,,\n",
                  "perfmine info ranks");
    g_autoptr(Run) profile = run_ok("perfmine profile ranks");
    g_assert_cmpstr(profile->err, ==, "");
    expect_column("event", "MPI_Wait|solve|main", "perfmine profile ranks");
    expect_numbers(profile, "exclusive", 3.5, 2, 1.5);
    expect_numbers(profile, "inclusive", 3.5, 5.5, 7);
    expect_numbers(profile, "calls", 4, 4, 1);
    expect_column("exclusive", "32|0|0", "perfmine profile ranks -m a,b=c");
    expect_column("time", "6", "perfmine info ranks --ranks 1");
    expect_column("exclusive", "3.5|1.5|1.5|0.5", "perfmine profile ranks --level callpath");
    expect_same_output("perfmine matrix ranks", "sed 's/$/\\r/' ranks | gzip | perfmine matrix -");
}

static void test_threads_and_inclusive_times(void)
{
    write_file("threads",
               TREE NUMBER(40, "pthread.id") NUMBER(50, "inclusive#sum#time.duration")
                   RECORD("30", "40=50", "140000000000900=5.5") RECORD("32", "40=50", "140000000000900=2")
                       RECORD("31", "40=50", "140000000000100=3") GLOBALS("1"));
    expect_output("rank,thread,main,solve,MPI_Wait\n0,0,3.5,0,2\n0,1,0,3,0\n", "perfmine matrix threads");
    expect_remark("taken as seconds", "perfmine info threads");
    shell("sed s/pthread.id/omp.thread.id/\\;s/140000000000//g threads > omp");
    expect_column("thread", "100|900", "perfmine matrix omp");
}

/* Two threads have 7 samples in main and 3 below PMPI_Recv. The globals are two chains that share a start. */
static void test_samples(void)
{
    shell("cp '%s' samples", SAMPLE("stacks"));
    expect_column("exclusive", "3.5|1.5", "perfmine profile samples --level group");
    expect_column("calls", "||", "perfmine profile samples");
    expect_column("threads", "2",
                  "perfmine info samples --where cmdline=app,-n --where user=me --where size=30");
}

static void test_json_and_units(void)
{
    write_file("old.json", JSON(ROWS, ""));
    expect_output("rank,thread,solve,main\n0,0,2,1\n1,0,5,0\n", "perfmine matrix old.json");
    expect_remark("taken as microseconds; --time-unit", "perfmine info old.json");
    expect_column("time", "0.005", "perfmine info old.json --time-unit ns");
    expect_remark("", "perfmine info old.json --time-unit ns --where size=30 --where host=a");
    write_file("new.json", JSON(ROWS, ", \"attribute.unit\": \"msec\""));
    expect_column("time", "5000", "perfmine info new.json --time-unit ns");
    assert_refused(2, "--time-unit cannot be 'h'", "perfmine info old.json --time-unit h");
}

static void test_spot_profile(void)
{
    write_file("spot", SPOT_4 CHILD(60, 8, "spot.channel", 3) NODE(61, 60, "timeseries")
                           SPOT("30=61", "1=1=1=4") GLOBALS("4"));
    expect_output("trial,format,cores,ranks,threads,events,metrics,time,rate,rate_unit\nspot,caliper,4,4,4,3,"
                  "time,12,,\n",
                  "perfmine info spot");
    expect_output("trial,event,group,calls,exclusive,inclusive,percent,min,max,stddev,present,category,"
                  "total,total_calls,mean_present\n"
                  "spot,solve,,,6.5,8,65,,,,,compute,,,\nspot,main,,,2,10,20,,,,,compute,,,\n"
                  "spot,MPI_Wait,MPI,,1.5,1.5,15,0,4,,,MPI,,,\n",
                  "perfmine profile spot");
    expect_column("max", "|", "perfmine profile spot --level group");
    expect_column("exclusive", "13|4|3", "perfmine profile spot -m 2*time");
    expect_column("max", "||", "perfmine profile spot -m 2*time");
}

static void test_spot_variants(void)
{
    write_file("uncounted", SPOT_4 "__rec=globals\n");
    expect_column("ranks", "4", "perfmine info uncounted");
    write_file("no-sums", SPOT_ATTRIBUTES RECORD("30", "50=51=52", "9=12=10")
                              RECORD("31", "50=51=52", "7=9=8") GLOBALS("4"));
    expect_column("exclusive", "8|2", "perfmine profile no-sums");
    /* SPOT_4, but solve has exclusive statistics, from 5 to 7 s, and 20 calls. */
    shell("cp '%s' exclusive", SAMPLE("spot"));
    expect_column("max", "7||4", "perfmine profile exclusive");
    expect_column("calls", "5|0|0", "perfmine profile exclusive");
    write_file("serial", SPOT_ATTRIBUTES SPOT("30", "3=3=3=3") SPOT("31", "2=2=2=2") "__rec=globals\n");
    expect_output("rank,thread,solve,main\n0,0,2,1\n", "perfmine matrix serial");
    /* The slowest rank took 12.01 to 12.03 s; and then 13 to 15 s, which is too vague. */
    write_file("roots", SPOT_4 SPOT("34", "0.01=0.03=0.02=0.08") GLOBALS("4"));
    expect_column("time", "12.01", "perfmine info roots");
    write_file("roots", SPOT_4 SPOT("34", "1=3=2=8") GLOBALS("4"));
    expect_column("time", "12", "perfmine info roots");
    expect_remark("roots does not tell the slowest rank", "perfmine info roots");
}

static void check_spot_study(const char *input)
{
    expect_column("speedup", "1|1.5", "perfmine speedup %s", input);
    expect_remark("", "perfmine speedup %s 2>&1 | sed -n /mean/p >&2", input);
    expect_column("time", "10|6", "perfmine speedup %s --stat mean", input);
    expect_column("time", "9|6", "perfmine speedup %s --region solve", input);
    expect_column("time", "8.5|4", "perfmine speedup %s --exclude MPI_Wait", input);
    expect_remark("a run's time is the mean", "perfmine speedup %s --exclude MPI_Wait", input);
    expect_column("time", "6.5|3", "perfmine breakdown %s --events solve | grep -v other", input);
    assert_refused(1, "POP efficiencies need each rank; record with", "perfmine efficiency %s --show pop",
                   input);
    assert_refused(1, "--ranks needs each rank", "perfmine speedup %s --ranks 3", input);
    assert_refused(1, "--threads needs each rank", "perfmine profile %s --threads 0", input);
    static const char *const commands[] = {"matrix", "cluster", "pca", "correlate"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        assert_refused(1, "needs each rank; record with CALI_CONFIG", "perfmine %s %s --where cores=4",
                       commands[i], input);
}

static void test_spot_study_and_store(void)
{
    write_file("study/a", SPOT_4 GLOBALS("4"));
    write_file("study/b", SPOT_8 GLOBALS("8"));
    check_spot_study("study");
    shell("perfmine import first.db study && perfmine import spot.db first.db");
    check_spot_study("spot.db");
    expect_same_output("perfmine profile study", "perfmine profile spot.db");
    expect_same_output("perfmine profile study --level callpath",
                       "perfmine profile spot.db --level callpath");
    expect_column("threads", "4|8", "perfmine info spot.db");
    expect_column("status", "skipped|skipped", "perfmine import first.db study");
}

static void test_bad_input(void)
{
    static const char *const cases[][2] = {
        {TREE RECORD("77", "21", "a"), "bad:9: uses the node '77'"},
        {TREE RECORD("30", "30", "1"), "uses the attribute '30'"},
        {TREE RECORD("30", "21=21", "a"), "2 attributes and 1 values"},
        {TREE NUMBER(50, "time") RECORD("30", "50", "nan"), "time is 'nan'"},
        {TREE NUMBER(50, "mpi.rank") RECORD("30", "50", "-1"), "mpi.rank cannot be -1"},
        {TREE "__rec=ctx,ref=3", "ends within a line"},
        {TREE "Segmentation fault\n", "bad:9: is no Caliper record"},
        {TREE GLOBALS("1"), "no record of a region"},
        {TREE "__rec=ctx,ref=30\n", "no times"},
        {JSON("[0, 2, 1]", ""), "record 1: an index is none of the 2 nodes"},
        {JSON("[0, 1]", ""), "2 cells for 3 columns"},
        {JSON("[0, 1, 1e200]", ""), "cannot be 1e+200"},
        {"{\"data\": [[0, 1, 2], [0,", "bad:1: is not valid JSON"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("bad", cases[i][0]);
        assert_refused(1, cases[i][1], "perfmine info bad");
    }
    write_file("bad", JSON(ROWS, ""));
    assert_refused(1, "its own parent", "sed 's/\"main\"/&, \"parent\": 0/' bad | perfmine info -");
    write_file("part", TREE NUMBER(50, "time") RECORD("30", "50", "1.5") GLOBALS("8"));
    expect_remark("1 of the run's 8 ranks", "perfmine info part");
}

/* Each reference adds its two regions below the last. */
static void test_deep_record(void)
{
    write_file("deep", TREE "__rec=ctx,ref=");
    assert_refused(1, "deep:9: calls are nested more than 10000 deep",
                   "head -5001 <(yes 31) | paste -s -d = >>deep && perfmine info deep");
}

static void test_damage(void)
{
    g_autofree char *by_rank = read_file(SAMPLE("ranks"));
    mangle_everywhere("caliper", by_rank, strlen(by_rank));
    mangle_everywhere("caliper", SPOT_4 GLOBALS("4"), strlen(SPOT_4 GLOBALS("4")));
    mangle_everywhere("caliper", JSON(ROWS, ""), strlen(JSON(ROWS, "")));
}

/* Recorded on two ranks of three threads, each of which spends 0.4 s in par. The times are sums of the
 * records under main, with MPI_Finalize and MPI_Comm_dup on rank 0, and in Spot the maximum of main. */
static void test_openmp_workers(void)
{
    g_autoptr(Run) ranks = run_ok("perfmine info '%s'", SAMPLE("openmp"));
    assert_near(number(ranks, 0, "time"), 1.035403, 1e-6);
    assert_contains(ranks->err, "only each rank's main thread is read");
    expect_column("par", "0.400156|0.400089", "perfmine matrix '%s'", SAMPLE("openmp"));
    expect_column("time", "1.01333", "perfmine info '%s'", SAMPLE("openmp-spot"));
    expect_column("max", "0.40014", "perfmine profile '%s' --events '^par$'", SAMPLE("openmp-spot"));
}

static void test_spot_exclusive_statistics(void)
{
    expect_column("min", "0.0641484", "perfmine profile '%s' --events '^main$'", SAMPLE("openmp-spot"));
    expect_column("max", "0.0712309", "perfmine profile '%s' --events '^main$'", SAMPLE("openmp-spot"));
}

/* main takes 1.5 + 2 s. A second root of 4 s is the main thread's unless something tells of other threads. */
static void test_further_roots(void)
{
    const struct {
        const char *root, *order, *globals, *time;
    } cases[] = {
        {"solve", "=3", "", "7.5"},
        {"solve", "=1", "", "3.5"},
        {"listen", "=1", "", "3.5"},
        {"MPI_Init", "=1", "", "7.5"},
        {"solve", "", "", "7.5"},
        {"solve", "", ",attr=60,data=4", "3.5"},
        {"listen", "", ",attr=60,data=4", "7.5"},
        {"clone3", "", "", "3.5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        bool ordered = *cases[i].order;
        const char *attributes = ordered ? "50=51" : "50";
        g_autofree char *text =
            g_strdup_printf(TREE NUMBER(50, "sum#time.duration") NUMBER(51, "min#aggregate.slot")
                                NUMBER(60, "threads") NODE(35, 21, "%s") RECORD("30", "%s", "1.5%s")
                                    RECORD("31", "%s", "2%s") RECORD("35", "%s", "4%s") "__rec=globals%s\n",
                            cases[i].root, attributes, ordered ? "=1" : "", attributes, ordered ? "=2" : "",
                            attributes, cases[i].order, cases[i].globals);
        write_file("roots", text);
        expect_column("time", cases[i].time, "perfmine info roots");
    }
}

TEST_SUITE(caliper)
{
    g_test_add_func("/caliper/ranks", test_ranks);
    g_test_add_func("/caliper/threads-and-inclusive-times", test_threads_and_inclusive_times);
    g_test_add_func("/caliper/samples", test_samples);
    g_test_add_func("/caliper/json-and-units", test_json_and_units);
    g_test_add_func("/caliper/spot-profile", test_spot_profile);
    g_test_add_func("/caliper/spot-variants", test_spot_variants);
    g_test_add_func("/caliper/spot-study-and-store", test_spot_study_and_store);
    g_test_add_func("/caliper/bad-input", test_bad_input);
    g_test_add_func("/caliper/damage", test_damage);
    g_test_add_func("/caliper/deep-record", test_deep_record);
    g_test_add_func("/caliper/openmp-workers", test_openmp_workers);
    g_test_add_func("/caliper/spot-exclusive-statistics", test_spot_exclusive_statistics);
    g_test_add_func("/caliper/further-roots", test_further_roots);
    return g_test_run();
}
