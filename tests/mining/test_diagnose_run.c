/* The rules for one run, on synthetic profiles. Each has a case that fires and one just short of it, and the
 * seconds are worked out by hand in the comments. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_rng.h>
#include <string.h>

#include "tests/support/findings.h"
#include "tests/support/synthetic.h"

/* Four ranks solve for 9 s; rank 0 then spends `extra` s in `event`, and the others `base`, and then wait. */
static void write_lagging(const char *folder, const char *event, double base, double extra)
{
    g_autofree char *events = g_strdup_printf("solve|%s|MPI_Barrier()", event);
    double wait = extra - base;
    write_trial(folder, "", events, 4,
                (const double[]){9, extra, 0, 9, base, wait, 9, base, wait, 9, base, wait});
}

/* Shared among four, 1 s becomes 0.25 s. The barrier is no finding of its own. */
static void test_serial(void)
{
    write_lagging("serial", "setup", 0, 1);
    g_autoptr(Run) found = diagnose("serial");
    expect_finding(found, "serial", "warning", "setup");
    expect_numbers(found, "seconds", 0.75);
    expect_numbers(found, "percent", 7.5);
    assert_contains(cell(found, 0, "evidence"),
                    "on rank 0, which does it alone. The others wait in MPI_Barrier");
    write_lagging("brief", "setup", 0, 0.2);
    expect_rules("", "brief");
}

/* Workers idle for 4 s of 10 on three threads of four: 3 s. */
static void test_idle_openmp_workers(void)
{
    const char *const format =
        "rank,thread,event,exclusive,group\n0,0,.TAU application,%g,\n0,1,.TAU application,%g,\n"
        "0,2,.TAU application,%g,\n0,3,.TAU application,%g,\n"
        "0,0,loop,6,OpenMP\n0,1,loop,6,OpenMP\n0,2,loop,6,OpenMP\n0,3,loop,6,OpenMP\n";
    g_autofree char *idle = g_strdup_printf(format, 4., 4., 4., 4.),
                    *busy = g_strdup_printf(format, .1, .1, .1, .1);
    write_file("idle.csv", idle);
    write_file("busy.csv", busy);
    g_autoptr(Run) found = diagnose("idle.csv");
    expect_finding(found, "serial", "critical", ".TAU application");
    expect_numbers(found, "seconds", 3);
    expect_rules("", "busy.csv");
}

/* Maximum 7, mean 2.5. Without a barrier the run ends that much later instead. */
static void test_imbalance(void)
{
    write_lagging("uneven", "refine", 1, 7);
    write_trial("unsynchronised", "", "refine", 4, (const double[]){7, 1, 1, 1});
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(Run) found = diagnose(i ? "unsynchronised" : "uneven");
        expect_finding(found, "imbalance", "critical", "refine");
        expect_numbers(found, "seconds", 4.5);
        assert_contains(cell(found, 0, "evidence"), i ? "4.5 s longer" : "wait in MPI_Barrier (4.5 s)");
    }
    write_lagging("nearly", "refine", 10, 11);
    expect_rules("", "nearly");
    write_trial("offset", "", "a|b", 2, (const double[]){7, 3, 3, 7});
    expect_rules("", "offset");
}

/* 16 ranks on four hosts. Ranks from `first` to `last` take longer by the factors, and all others wait. */
static void write_hosts(const char *folder, size_t first, size_t last, double of_a, double of_b, double init)
{
    for (size_t rank = 0; rank < 16; rank++) {
        bool slow = rank >= first && rank <= last;
        double times[] = {slow ? 6 * of_a : 6, slow ? 4 * of_b : 4, slow ? 0 : 6 * of_a + 4 * of_b - 10,
                          slow ? init : 0.1};
        const char *names[] = {"a", "b", "MPI_Barrier()", "MPI_Init()"};
        g_autoptr(GString) rows = g_string_new(NULL);
        for (size_t e = 0; e < 4; e++)
            g_string_append_printf(rows, "\"%s\" 1 0 %.0f %.0f 0 GROUP=\"TAU_USER\" \n", names[e],
                                   1e6 * times[e], 1e6 * times[e]);
        g_autofree char *path = g_strdup_printf("%s/profile.%zu.0.0", folder, rank);
        g_autofree char *host = g_strdup_printf(ATTRIBUTE("Hostname", "n%zu"), rank / 4);
        write_profile(path, "TIME", host, rows->str);
    }
}

/* Twelve ranks of 16 wait 3 s. */
static void test_slow_host(void)
{
    write_hosts("host", 8, 11, 1.3, 1.3, 0.1);
    g_autoptr(Run) found = diagnose("host");
    expect_finding(found, "slow_host", "warning", "a");
    expect_numbers(found, "seconds", 2.25);
    assert_contains(cell(found, 0, "evidence"), "30% longer on host n2 (ranks [8-11])");
    write_hosts("one-routine", 8, 11, 1, 2, 0.1);
    expect_rules("imbalance", "one-routine");
    write_hosts("two-hosts", 6, 9, 1.3, 1.3, 0.1);
    expect_rules("imbalance", "two-hosts");
}

static void test_slow_start_on_a_host(void)
{
    write_hosts("launch", 0, 3, 1, 1, 5.1);
    g_autoptr(Run) found = diagnose("launch");
    expect_finding(found, "slow_host", "critical", "MPI_Init()");
    expect_numbers(found, "seconds", 5);
    write_hosts("prompt", 0, 3, 1, 1, 0.15);
    expect_rules("", "prompt");
}

/* 15 ranks of 16 wait 4 s. */
static void test_outlier_ranks(void)
{
    write_hosts("outlier", 5, 5, 1.4, 1.4, 0.1);
    g_autoptr(Run) found = diagnose("outlier");
    expect_finding(found, "outlier_ranks", "critical", "a");
    expect_numbers(found, "seconds", 3.75);
    assert_contains(cell(found, 0, "evidence"), "on rank 5 ");
    write_hosts("mild", 5, 5, 1.08, 1.08, 0.1);
    expect_rules("", "mild");
}

/* Two ranks of four wait 4 s. */
static void test_roles(void)
{
    write_trial("roles", "", "ocean|ice|MPI_Recv()", 4,
                (const double[]){10, 0, .1, 10, 0, .1, 0, 6, 4.1, 0, 6, 4.1});
    g_autoptr(Run) found = diagnose("roles");
    expect_numbers(found, "seconds", 2);
    expect_finding(found, "roles", "warning", "ocean");
    assert_contains(cell(found, 0, "evidence"),
                    "2 run ocean (10 s of work each) and 2 run ice (6 s of work each)");
    write_trial("alike", "", "ocean|ice", 2, (const double[]){6, 4, 6, 4});
    expect_rules("", "alike");
}

/* Three ranks have 36 s of work and three have 12 s. As 4 and 2 they have 9 s and 6 s each, which is 3 s less
 * than 12 s. One rank of each role waits in the other call, so no delay shows that. */
static void test_roles_that_ranks_should_move_between(void)
{
    write_trial("skewed-roles", "", "ocean|ice|MPI_Recv()|MPI_Wait()", 6,
                (const double[]){12, 0, 1, 0, 12, 0, 1, 0, 12, 0, 0, 1, 0, 4, 9, 0, 0, 4, 9, 0, 0, 4, 0, 9});
    g_autoptr(Run) found = diagnose("skewed-roles");
    size_t row = expect_finding(found, "roles", "critical", "ocean");
    assert_near(number(found, row, "seconds"), 3, 1e-9);
    assert_contains(cell(found, row, "evidence"), "With 4 and 2 ranks, the busiest role would have 9 s");
    write_trial("master", "", "deal|solve|MPI_Recv()", 3, (const double[]){1, 0, 9, 0, 10, 0, 0, 10, 0});
    g_autoptr(Run) master = diagnose("master");
    g_assert_null(strstr(master->out, "With "));
}

/* Two ranks that both solve for 8 s and spend `seconds` in the event. */
static void expect_even(const char *event, double seconds, const char *rule)
{
    g_autofree char *events = g_strconcat("solve|", event, NULL);
    write_trial("even", "", events, 2, (const double[]){8, seconds, 8, seconds});
    expect_rules(rule, "even");
    g_autoptr(Run) found = run_ok("perfmine diagnose even");
    assert_near(seconds_won(found), *rule ? seconds : 0, 1e-9);
}

static void test_even_costs(void)
{
    expect_even("H5Dwrite", 0.5, "io");
    expect_even("H5Dwrite", 0.4, "");
    expect_even("spread_charges", 2, "");
    expect_even("MPI_Init()", 0.2, "startup");
    expect_even("MPI_Finalize()", 2, "startup");
    expect_even("MPI_Init()", 0.1, "");
    expect_even("MPI_Alltoall()", 1.5, "communication");
    expect_even("MPI_Alltoall()", 1.3, "");
    expect_even("pthread_mutex_lock", 1.5, "thread_waits");
    expect_even("pthread_mutex_lock", 1.3, "");
    expect_even("cudaDeviceSynchronize", 5, "");
}

/* One rank that solves for 9 s, with one more timer and one counter. */
static void write_counted(const char *folder, const char *timer, const char *counter)
{
    g_autofree char *path = g_strdup_printf("%s/profile.0.0.0", folder);
    g_autofree char *text = g_strdup_printf(
        "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
        "\"solve\" 1 0 9E6 9E6 0 GROUP=\"TAU_USER\" \n%s 0 GROUP=\"TAU_USER\" \n0 aggregates\n"
        "1 userevents\n# eventname numevents max min mean sumsqr\n%s\n",
        timer, counter);
    write_file(path, text);
}

/* 50,000 calls at 10 microseconds are 0.5 s of the 1 s. */
static void test_small_messages(void)
{
    write_counted("tiny", "\"MPI_Send()\" 50000 0 1E6 1E6",
                  "\"Message size sent to all nodes\" 50000 8 8 8 3200000");
    g_autoptr(Run) found = diagnose("tiny");
    expect_finding(found, "small_messages", "warning", "MPI_Send()");
    expect_numbers(found, "seconds", 0.5);
    assert_contains(cell(found, 0, "evidence"), "of 8 bytes on average");
    write_counted("large", "\"MPI_Send()\" 50000 0 1E6 1E6",
                  "\"Message size sent to all nodes\" 50000 2000 2000 2000 2E11");
    expect_rules("", "large");
}

static void test_leak(void)
{
    write_counted("leaky", "\"grow\" 1 0 1E6 1E6",
                  "\"MEMORY LEAK! Heap Allocate : main => grow\" 4 1E6 1E6 1E6 4E12");
    g_autoptr(Run) found = diagnose("leaky");
    assert_contains(cell(found, expect_finding(found, "leak", "warning", "grow"), "evidence"),
                    "4 MB in 4 blocks");
    write_counted("tidy", "\"grow\" 1 0 1E6 1E6", "\"Heap Allocate\" 4 1E6 1E6 1E6 4E12");
    expect_rules("", "tidy");
}

/* Four million calls at 0.2 microseconds. */
static void test_overhead(void)
{
    write_counted("timed", "\"get\" 4000000 0 1E6 1E6", "\"x\" 1 1 1 1 1");
    g_autoptr(Run) found = diagnose("timed");
    expect_finding(found, "overhead", "warning", "get");
    expect_numbers(found, "seconds", 0.8);
    write_counted("seldom", "\"get\" 90000 0 1E5 1E5", "\"x\" 1 1 1 1 1");
    expect_rules("", "seldom");
}

static void write_metrics(const char *rows)
{
    g_autofree char *text =
        g_strconcat("rank,event,metric,exclusive\n0,solve,time,9\n0,MPI_Recv,time,1\n", rows, NULL);
    write_file("metrics.csv", text);
}

static void test_late_sender(void)
{
    write_metrics("0,MPI_Recv,mpi_latesender,0.8\n");
    g_autoptr(Run) found = diagnose("metrics.csv");
    expect_finding(found, "late_sender", "warning", "MPI_Recv");
    expect_numbers(found, "seconds", 0.8);
    write_metrics("0,MPI_Recv,late_sender,0.3\n");
    expect_rules("late_sender", "metrics.csv");
    write_metrics("0,MPI_Recv,late_sender,0.1\n");
    expect_rules("", "metrics.csv");
}

static void test_counters(void)
{
    write_metrics("0,solve,PAPI_TOT_INS,3e9\n0,solve,PAPI_TOT_CYC,1e10\n0,solve,PAPI_L1_DCM,3e8\n");
    g_autoptr(Run) found = diagnose("metrics.csv");
    const char *evidence = cell(found, expect_finding(found, "cache_or_ipc", "warning", "solve"), "evidence");
    assert_contains(evidence, "0.3 instructions a cycle");
    assert_contains(evidence, "100 L1 misses in 1000 instructions");
    write_metrics("0,solve,PAPI_TOT_INS,6e9\n0,solve,PAPI_TOT_CYC,1e10\n0,solve,PAPI_L1_DCM,2e8\n");
    expect_rules("", "metrics.csv");
}

/* Cycles are not seconds. */
static void test_without_time(void)
{
    write_file("cycles.csv", "rank,event,metric,exclusive\n0,a,PAPI_TOT_INS,9\n0,a,PAPI_TOT_CYC,3\n1,a,PAPI_"
                             "TOT_INS,9\n1,a,PAPI_TOT_CYC,1\n");
    expect_rules("imbalance", "cycles.csv");
    expect_column("seconds", "", "perfmine diagnose cycles.csv");
    assert_refused(2, "add up", "perfmine diagnose cycles.csv -m ipc");
}

static void test_trust(void)
{
    write_even_trial("whole", "", 4, 10);
    expect_rules("", "whole");
    expect_rules("", "whole --ranks 0,3");
    shell("rm whole/profile.[12].0.0");
    g_autoptr(Run) found = diagnose("whole");
    assert_contains(cell(found, expect_finding(found, "missing_ranks", "warning", ""), "evidence"), "[1-2]");

    write_file("sums.csv", "rank,event,exclusive,inclusive\n0,main,1,10\n0,a,6,6\n");
    expect_rules("inconsistent_times", "sums.csv");
    write_file("sums.csv", "rank,event,exclusive,inclusive\n0,main,1,10\n0,a,8.8,8.8\n");
    expect_rules("", "sums.csv");

    write_trial("short", "", "a", 2, (const double[]){0.09, 0.03});
    expect_rules("imbalance|short_run", "short");
    expect_column("severity", "note|note", "perfmine diagnose short");
}

static void test_names_stay_text(void)
{
    write_lagging("it's $(touch made) `here`/a b", "op<'$x>\033[2J+", 0, 1);
    write_even_trial("it's $(touch made) `here`/c;d", "", 2, 20);
    g_autoptr(Run) found = diagnose("it*here* --where 'cores>1' --plot names.gp");
    g_autoptr(Run) shown = run_ok("%s", cell(found, row_where(found, "rule", "serial"), "command"));
    g_assert_cmpstr(cell(shown, 0, "event"), ==, "op<'$x>\033[2J+");
    g_assert_false(g_file_test("made", G_FILE_TEST_EXISTS));
    g_autoptr(Run) text = run_ok("perfmine diagnose it*here* --format table");
    g_assert_null(strchr(text->out, '\033'));
}

/* Whatever the profile, the findings cannot win more than the slowest rank takes. With 2% noise on an even
 * run, nothing is above a note. */
static void test_random_runs(void)
{
    enum {
        RANKS = 12,
        EVENTS = 8
    };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    const char *events = "a|b|write_all|MPI_Wait()|MPI_Barrier()|MPI_Init()|MPI_Finalize()|pthread_join";
    const double usual[EVENTS] = {60, 30, 1, 3, 2, 0.5, 0.1, 0.1};
    for (int round = 0; round < 40; round++) {
        bool healthy = round % 4 == 0;
        double seconds[RANKS * EVENTS], times[RANKS] = {0}, slowest = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
            double u = gsl_rng_uniform(random);
            seconds[i] = healthy                 ? usual[i % EVENTS] * (0.98 + 0.04 * u)
                         : u < 0.3 && i % EVENTS ? 0
                                                 : 0.01 + 10 * u * u * u;
            times[i / EVENTS] += seconds[i];
            slowest = MAX(slowest, times[i / EVENTS]);
        }
        write_trial("random", "", events, RANKS, seconds);
        g_autoptr(Run) found = run_ok("perfmine diagnose random");
        g_assert_cmpfloat(seconds_won(found), <=, slowest);
        g_assert_true(healthy || row_count(found) > 0);
        for (size_t row = 0; healthy && row < row_count(found); row++)
            g_assert_cmpstr(cell(found, row, "severity"), ==, "note");
    }
    gsl_rng_free(random);
}

/* Of a run of 100 s, the other rank waits half of each excess: 4 s, 3 s, 1.5 s and 1 s. */
static void test_same_ranks_share_a_finding(void)
{
    write_trial("same", "", "solve|a|b|c|d|MPI_Barrier()", 2,
                (const double[]){46, 18, 16, 13, 7, 0, 46, 10, 10, 10, 5, 19});
    g_autoptr(Run) found = diagnose("same");
    expect_numbers(found, "seconds", 9.5);
    assert_near(number(found, 0, "event_share"), 4 / 9.5, 1e-9);
    assert_contains(
        cell(found, 0, "evidence"),
        "a costs 4 s, and the rest comes from the same threads, in b (3 s), c (1.5 s) and d (1 s).");
    expect_column("event", "a|b|c|d", "%s", cell(found, 0, "command"));
    g_autoptr(Run) text = run_ok("perfmine diagnose same --format table");
    assert_contains(text->out, "imbalance in a and others: 9.5 s");
}

/* Each of three ranks takes longer in a routine of its own, and the other two wait that long in a call of its
 * own. Two thirds of 9 s, 2.4 s and 1.8 s are 6 s, 1.6 s and 1.2 s, of a run of 100 s. */
static void test_small_delays_share_a_finding(void)
{
    write_trial("pooled", "", "solve|a|b|c|MPI_Barrier()|MPI_Wait()|MPI_Recv()", 3,
                (const double[]){71.8, 14, 5,   5,    0, 2.4, 1.8, 71.8, 5,   7.4, 5,
                                 9,    0,  1.8, 71.8, 5, 5,   6.8, 9,    2.4, 0});
    g_autoptr(Run) found = diagnose("pooled");
    expect_numbers(found, "seconds", 6, 2.8);
    assert_near(number(found, 0, "event_share"), 1, 1e-9);
    assert_contains(cell(found, 1, "evidence"), "b costs 1.6 s, and the rest comes likewise from c (1.2 s).");
}

/* Rank 0 reads for 2 s and reorders for 1 s, and three ranks of four wait for that. */
static void test_steps_of_one_serial_task(void)
{
    write_trial("steps", "", "solve|load|reorder|MPI_Bcast()", 4,
                (const double[]){7, 2, 1, 0, 7, 0, 0, 3, 7, 0, 0, 3, 7, 0, 0, 3});
    g_autoptr(Run) found = diagnose("steps");
    expect_finding(found, "serial", "critical", "load");
    expect_numbers(found, "seconds", 2.25);
    write_trial("apart", "", "solve|load|reorder|MPI_Bcast()|MPI_Recv()", 4,
                (const double[]){7, 2, 0, 0, 1, 7, 0, 1, 2, 0, 7, 0, 0, 2, 1, 7, 0, 0, 2, 1});
    g_autoptr(Run) apart = diagnose("apart");
    expect_numbers(apart, "seconds", 1.5, 0.75);
}

/* Each role waits while the other works, so half of the 10 s is waiting. */
static void test_roles_that_take_turns(void)
{
    write_trial("turns", "", "ocean|ice|MPI_Recv()", 4, (const double[]){5, 0, 5, 5, 0, 5, 0, 5, 5, 0, 5, 5});
    g_autoptr(Run) found = diagnose("turns");
    expect_numbers(found, "seconds", 5);
    assert_contains(cell(found, expect_finding(found, "roles", "critical", "ocean"), "evidence"),
                    "take turns");
    write_trial("abreast", "", "ocean|ice|MPI_Recv()", 4,
                (const double[]){8, 0, 2, 8, 0, 2, 0, 8, 2, 0, 8, 2});
    expect_rules("communication|roles", "abreast");
}

static void test_collective_has_its_own_finding(void)
{
    write_trial("mixed", "", "solve|MPI_Alltoall()|MPI_Isend()|MPI_Waitall()", 2,
                (const double[]){6, 3, 0.25, 0.75, 6, 3, 0.25, 0.75});
    g_autoptr(Run) found = diagnose("mixed");
    expect_column("event", "MPI_Alltoall()|MPI_Waitall()", "perfmine diagnose mixed");
    expect_numbers(found, "seconds", 3, 1);
    expect_numbers(found, "event_share", 1, 0.75);
}

static void test_communication_guessed_from_a_name(void)
{
    write_trial("marked", "", "solve|halo::MPI-1|common", 2, (const double[]){5, 3, 2, 5, 3, 2});
    g_autoptr(Run) found = diagnose("marked");
    assert_contains(cell(found, expect_finding(found, "communication", "warning", "halo::MPI-1"), "evidence"),
                    "a guess");
    expect_numbers(found, "seconds", 3);
    expect_rules("", "marked --category 'compute=halo.*'");
    write_trial("timed", "", "solve|communicate|MPI_Send()", 2, (const double[]){6, 3, 1, 6, 3, 1});
    expect_rules("", "timed");
    write_trial("program", "", "solve_mpi|setup", 2, (const double[]){9, 1, 9, 1});
    expect_rules("", "program");
    write_trial("alone", "", "solve|communicate", 1, (const double[]){7, 3});
    expect_rules("", "alone");
}

/* Each takes 6 s of 10. Uneven, it costs 6 s less the mean of 4 s, whatever its name. */
static void test_io_guessed_from_a_name(void)
{
    write_trial("named", "", "solve|align_read", 1, (const double[]){4, 6});
    g_autoptr(Run) named = diagnose("named");
    assert_contains(cell(named, expect_finding(named, "io", "note", "align_read"), "evidence"), "a guess");
    write_trial("backed", "", "solve|write_mesh|fwrite", 1, (const double[]){3.9, 6, 0.1});
    g_autoptr(Run) backed = diagnose("backed");
    assert_contains(cell(backed, expect_finding(backed, "io", "warning", "write_mesh"), "evidence"),
                    "a guess");
    write_trial("known", "", "solve|fwrite", 1, (const double[]){4, 6});
    expect_column("severity", "critical", "perfmine diagnose known");
    write_trial("skewed", "", "solve|align_read|MPI_Barrier()", 2, (const double[]){4, 6, 0, 4, 2, 4});
    g_autoptr(Run) skewed = diagnose("skewed");
    assert_near(number(skewed, expect_finding(skewed, "imbalance", "critical", "align_read"), "seconds"), 2,
                1e-9);
}

/* Shared by two, the first thread's 4 s become 2 s, whether or not the worker was there all along. The I/O
 * has a mean of 2 s, and the mean rank waits 1 s for it. */
static void test_evidence_adds_up(void)
{
    write_file("late.csv",
               "rank,thread,event,exclusive,group\n0,0,.TAU application,4,\n0,1,.TAU application,2,\n"
               "0,0,loop,6,OpenMP\n0,1,loop,6,OpenMP\n");
    g_autoptr(Run) idle = diagnose("late.csv");
    expect_numbers(idle, "seconds", 2);
    assert_contains(cell(idle, 0, "evidence"), "which is 2 s of the mean thread");
    write_trial("waited", "", "solve|H5Dwrite|MPI_Barrier()", 2, (const double[]){7, 3, 0, 7, 1, 2});
    g_autoptr(Run) io = diagnose("waited");
    assert_contains(cell(io, 0, "evidence"), "In all that is 3 s, or 30% of the run.");
}

/* 64 ranks take the quantiles of a normal distribution around 60 s, with a deviation of 3 s. The largest
 * is 2.42 deviations out, so the mean rank waits 7.25 s. */
static void expect_scatter(size_t stride, double rest, const char *severity, const char *evidence)
{
    double seconds[64][3];
    for (size_t rank = 0; rank < 64; rank++) {
        double noise = gsl_cdf_gaussian_Pinv(((double)(rank * stride % 64) + 0.5) / 64, 3);
        seconds[rank][0] = 60 + noise;
        seconds[rank][1] = rest;
        seconds[rank][2] = 7.3 - noise;
    }
    write_trial("scatter", "", "a|b|MPI_Barrier()", 64, (const double *)seconds);
    g_autoptr(Run) found = diagnose("scatter");
    assert_contains(cell(found, expect_finding(found, "imbalance", severity, "a"), "evidence"), evidence);
}

static void test_jitter(void)
{
    expect_scatter(19, 30, "note", "may be jitter");
    expect_scatter(19, 1, "warning", "may be jitter");
    expect_scatter(1, 30, "warning", "on rank 63");
}

static void test_trial_named_like_an_operator(void)
{
    write_lagging("odd/<b>", "setup", 0, 1);
    write_even_trial("odd/a", "", 2, 20);
    g_autoptr(Run) found = diagnose("odd");
    expect_column("trial", "<b>", "%s", cell(found, row_where(found, "event", "setup"), "command"));
}

TEST_SUITE(diagnose_run)
{
    g_test_add_func("/diagnose/serial", test_serial);
    g_test_add_func("/diagnose/idle-openmp-workers", test_idle_openmp_workers);
    g_test_add_func("/diagnose/imbalance", test_imbalance);
    g_test_add_func("/diagnose/slow-host", test_slow_host);
    g_test_add_func("/diagnose/slow-start-on-a-host", test_slow_start_on_a_host);
    g_test_add_func("/diagnose/outlier-ranks", test_outlier_ranks);
    g_test_add_func("/diagnose/roles", test_roles);
    g_test_add_func("/diagnose/roles-that-ranks-should-move-between",
                    test_roles_that_ranks_should_move_between);
    g_test_add_func("/diagnose/even-costs", test_even_costs);
    g_test_add_func("/diagnose/small-messages", test_small_messages);
    g_test_add_func("/diagnose/leak", test_leak);
    g_test_add_func("/diagnose/overhead", test_overhead);
    g_test_add_func("/diagnose/late-sender", test_late_sender);
    g_test_add_func("/diagnose/counters", test_counters);
    g_test_add_func("/diagnose/without-time", test_without_time);
    g_test_add_func("/diagnose/trust", test_trust);
    g_test_add_func("/diagnose/names-stay-text", test_names_stay_text);
    g_test_add_func("/diagnose/random-runs", test_random_runs);
    g_test_add_func("/diagnose/same-ranks-share-a-finding", test_same_ranks_share_a_finding);
    g_test_add_func("/diagnose/steps-of-one-serial-task", test_steps_of_one_serial_task);
    g_test_add_func("/diagnose/roles-that-take-turns", test_roles_that_take_turns);
    g_test_add_func("/diagnose/collective-has-its-own-finding", test_collective_has_its_own_finding);
    g_test_add_func("/diagnose/communication-guessed-from-a-name", test_communication_guessed_from_a_name);
    g_test_add_func("/diagnose/small-delays-share-a-finding", test_small_delays_share_a_finding);
    g_test_add_func("/diagnose/io-guessed-from-a-name", test_io_guessed_from_a_name);
    g_test_add_func("/diagnose/evidence-adds-up", test_evidence_adds_up);
    g_test_add_func("/diagnose/jitter", test_jitter);
    g_test_add_func("/diagnose/trial-named-like-an-operator", test_trial_named_like_an_operator);
    return g_test_run();
}
