/* The rules for studies, on synthetic runs with seconds worked out by hand, and on the recorded heat study.
 */
#include "tests/support/findings.h"
#include "tests/support/synthetic.h"

/* At 1, 2, 4 and 8 ranks, all of which solve for 80 s / ranks (10 s if weak) and spend some in the event. */
static void write_study(const char *event, const double *seconds, bool weak)
{
    g_autofree char *events = g_strconcat("solve|", event, NULL);
    for (size_t i = 0, ranks = 1; i < 4; i++, ranks *= 2) {
        double cells[16];
        for (size_t rank = 0; rank < ranks; rank++) {
            cells[2 * rank] = weak ? 10 : 80 / (double)ranks;
            cells[2 * rank + 1] = seconds[i];
        }
        g_autofree char *folder = g_strdup_printf("study/p%zu", ranks);
        g_autofree char *size = g_strdup_printf(ATTRIBUTE("Problem Size", "%zu"), weak ? 100 * ranks : 100);
        write_trial(folder, size, events, ranks, cells);
    }
}

static void expect_study(const char *event, const double *seconds, const char *rule, double won)
{
    write_study(event, seconds, false);
    expect_rules(rule, "study");
    g_autoptr(Run) found = run_ok("perfmine diagnose study");
    assert_near(seconds_won(found), won, 1e-9);
    if (*rule)
        g_assert_cmpstr(cell(found, 0, "event"), ==, event);
}

/* The loss is the last time less an eighth of the first. */
static void test_events_that_do_not_scale(void)
{
    expect_study("search", (const double[]){0.2, 0.4, 0.8, 1.6}, "growth", 1.575);
    expect_study("search", (const double[]){0.02, 0.04, 0.08, 0.16}, "", 0);
    expect_study("tables", (const double[]){2, 2, 2, 2}, "serial", 1.75);
    expect_study("halo", (const double[]){8, 5, 3, 2}, "poor_scaling", 1);
    expect_study("halo", (const double[]){16, 8, 4.2, 2.4}, "", 0);
    /* These start at 2 ranks, so a quarter of that would be ideal. */
    expect_study("halo", (const double[]){0, 8, 4, 2}, "", 0);
    expect_study("halo", (const double[]){0, 8, 5, 3}, "poor_scaling", 1);
}

/* 1.5 s of 11.5 is 13%, which would pass in a single run. */
static void test_rising_communication(void)
{
    expect_study("MPI_Allreduce()", (const double[]){0, 0.5, 1, 1.5}, "communication", 1.5);
    expect_rules("", "study/p8");
    expect_study("MPI_Allreduce()", (const double[]){0, 0.3, 0.6, 0.9}, "", 0);
}

static void test_weak_scaling(void)
{
    write_study("search", (const double[]){1, 1.5, 2, 3}, true);
    expect_rules("growth", "study --weak");
    g_autoptr(Run) found = diagnose("study");
    assert_near(seconds_won(found), 2, 1e-9);
    assert_contains(cell(found, expect_finding(found, "weak_scaling", "note", ""), "evidence"),
                    "Problem Size");
    write_study("search", (const double[]){1, 1, 1, 1.1}, true);
    expect_rules("", "study --weak");
    write_file("local.csv", "ranks,nx,time\n1,64,10\n2,32,5\n4,16,2.5\n");
    expect_rules("", "local.csv");
    write_file("flat.csv", "ranks,time\n1,10\n2,10\n4,10.5\n");
    expect_rules("lost_efficiency|scaling_limit|weak_scaling", "flat.csv");
    expect_rules("", "flat.csv --weak");
}

/* Going back to 4 cores wins 5 s; the other 17.5 s over the ideal 12.5 s have no known cause. */
static void test_limit(void)
{
    write_file("slower.csv", "cores,time\n1,100\n2,52\n4,30\n8,35\n");
    g_autoptr(Run) found = diagnose("slower.csv");
    expect_numbers(found, "seconds", 17.5, 5);
    assert_contains(cell(found, expect_finding(found, "scaling_limit", "warning", ""), "evidence"),
                    "8 cores is slower than at 4 cores");
    write_file("flat.csv", "cores,time\n1,100\n2,52\n4,27\n8,24\n");
    g_autoptr(Run) flat = diagnose("flat.csv");
    assert_contains(cell(flat, row_where(flat, "rule", "scaling_limit"), "advice"), "no more than 4 cores");
    write_file("good.csv", "cores,time\n1,100\n2,52\n4,27\n8,15\n");
    expect_rules("", "good.csv");
}

/* Amdahl's law with a serial tenth. */
static void test_lost_efficiency(void)
{
    write_file("amdahl.csv", "cores,time\n1,100\n2,55\n4,32.5\n8,21.25\n");
    g_autoptr(Run) found = diagnose("amdahl.csv");
    expect_finding(found, "lost_efficiency", "critical", "");
    expect_numbers(found, "seconds", 8.75);
    assert_contains(cell(found, 0, "evidence"), "stays near 10%");
}

static void test_superlinear(void)
{
    write_file("super.csv", "cores,time\n1,100\n2,50\n4,20\n");
    expect_rules("superlinear", "super.csv");
    write_file("super.csv", "cores,time\n1,100\n2,50\n4,23\n");
    expect_rules("", "super.csv");
}

static void test_role_change(void)
{
    write_trial("split/p2", "", "ocean|ice", 2, (const double[]){10, 10, 10, 10});
    write_trial("split/p4", "", "ocean|ice", 4, (const double[]){10, 0, 10, 0, 0, 10, 0, 10});
    expect_rules("roles|role_change", "split");
    write_trial("split/p4", "", "ocean|ice", 4, (const double[]){5, 5, 5, 5, 5, 5, 5, 5});
    expect_rules("", "split");
}

/* 8, 10 and 12 have a standard deviation of 2. */
static void test_noise(void)
{
    write_file("noisy.csv", "cores,time\n4,10\n4,8\n4,12\n");
    g_autoptr(Run) found = diagnose("noisy.csv");
    assert_contains(cell(found, expect_finding(found, "noise", "warning", ""), "evidence"), "of 20%");
    write_file("noisy.csv", "cores,time\n4,10\n4,9.6\n4,10.4\n");
    expect_rules("", "noisy.csv");
}

static void test_regression(void)
{
    write_file("history.csv", "commit,time\na1,10\nb2,10.02\nc3,9.98\nd4,12.02\ne5,11.98\nf6,12\n");
    g_autoptr(Run) found = diagnose("history.csv");
    expect_finding(found, "regression", "warning", "");
    expect_numbers(found, "seconds", 2);
    assert_contains(cell(found, 0, "evidence"), "c3 -> d4");
    write_file("history.csv", "commit,time\na1,12\nb2,12.02\nc3,11.98\nd4,10.02\ne5,9.98\nf6,10\n");
    expect_rules("", "history.csv");

    /* data/README.md: compute_flux goes from 0.501 s to 0.651 s, and the run from 2.65 s to 2.79 s. */
    g_autoptr(Run) heat = diagnose("data/history");
    assert_near(number(heat, expect_finding(heat, "regression", "warning", "compute_flux"), "seconds"), 0.145,
                0.01);
}

static void test_settings(void)
{
    write_file("two.csv", "solver,cores,time\ncg,1,100\ncg,2,50\ncg,4,25\nmg,1,40\nmg,2,25\nmg,4,17.5\n");
    expect_rules("lost_efficiency|mixed_settings", "two.csv");
    expect_column("series", "mg", "perfmine diagnose two.csv --series solver");
    write_even_trial("built/p1", ATTRIBUTE("Compiler", "gcc"), 1, 10);
    write_even_trial("built/p2", ATTRIBUTE("Compiler", "icx"), 2, 5);
    g_autoptr(Run) found = diagnose("built");
    assert_contains(cell(found, expect_finding(found, "mixed_settings", "warning", ""), "evidence"),
                    "gcc -> icx");
    write_even_trial("built/p2", ATTRIBUTE("Compiler", "gcc"), 2, 5);
    expect_rules("", "built");
}

/* data/README.md, at 64 ranks: 0.3 s on one rank; 1.62 s / 9 on the patch against a mean of 1.62 s / 64; and
 * 0.002 s * 64. The sleeps overrun a little. */
static void test_heat_study(void)
{
    g_autoptr(Run) found = diagnose("data/scaling");
    assert_near(number(found, expect_finding(found, "serial", "critical", "read_input"), "seconds"), 0.3,
                0.01);
    assert_near(number(found, expect_finding(found, "imbalance", "warning", "refine_mesh"), "seconds"), 0.155,
                0.01);
    assert_near(number(found, expect_finding(found, "growth", "warning", "gather_statistics"), "seconds"),
                0.128, 0.01);
    g_assert_cmpfloat(seconds_won(found), <, 1.341);
    run_free(diagnose(
        "data/scaling --by ranks --threads 0 --ranks 0-40 -m time --exclude MPI_Finalize --skip-damaged"));
    run_free(diagnose("data/memory-io --exclude MPI_Finalize -m time"));
    run_free(diagnose("data/hybrid"));
}

static void test_same_everywhere(void)
{
    expect_same_output("perfmine diagnose data/scaling -j 1", "perfmine diagnose data/scaling -j 3");
    shell("perfmine import heat.db data/scaling");
    expect_same_output("perfmine diagnose data/scaling | sed s,data/scaling,heat.db,",
                       "perfmine diagnose heat.db");
    shell("perfmine import heat.db data/history");
    g_autoptr(Run) found = diagnose("heat.db");
    g_assert_cmpstr(cell(found, row_where(found, "rule", "regression"), "series"), ==, "history");
    g_assert_cmpstr(cell(found, row_where(found, "rule", "growth"), "series"), ==, "scaling");
}

static void test_output(void)
{
    g_autoptr(Run) text = run_ok("perfmine diagnose data/scaling --format table");
    assert_contains(text->out, " s.\n\n 1. CRITICAL serial in read_input: 0.29");
    assert_contains(text->out,
                    "\n    $ perfmine imbalance data/scaling --where trial=p64 --events read_input\n");
    write_even_trial("healthy", "", 4, 10);
    expect_output("It takes runs at several counts to tell how the program scales. No finding shows time "
                  "that could be\n"
                  "won.\n\nNo findings.\n",
                  "perfmine diagnose healthy --format table");
    if (skip_without("gnuplot"))
        return;
    shell("perfmine diagnose healthy -o healthy-out/ && perfmine diagnose data/scaling --plot findings.svg");
    g_autofree char *picture = read_file("findings.svg");
    assert_contains(picture, "serial: read_input");
}

/* With MPI_Init, 4 and 8 ranks take 21 s and 25 s; without it, 20 s and 10 s. */
static void test_advice_on_the_limit(void)
{
    write_file("knee.csv", "cores,time\n1,100\n2,50\n4,45\n8,45.5\n");
    g_autoptr(Run) knee = diagnose("knee.csv");
    assert_contains(cell(knee, row_where(knee, "rule", "scaling_limit"), "advice"),
                    "no more than 2 cores. The fastest count is 4 cores, with 45 s.");
    write_file("grows.csv", "cores,time\n1,10\n2,15\n4,30\n");
    g_autoptr(Run) weak = diagnose("grows.csv --weak");
    assert_contains(cell(weak, row_where(weak, "rule", "scaling_limit"), "advice"), "Mend what grows");
    for (int startup = 0; startup < 2; startup++) {
        write_study(startup ? "MPI_Init()" : "search", (const double[]){1, 1, 1, 15}, false);
        g_autoptr(Run) found = diagnose("study");
        const char *evidence =
            cell(found, expect_finding(found, "scaling_limit", "critical", ""), "evidence");
        assert_contains(evidence, startup ? "without them it is 10 s against 20 s" : "21 s. Efficiency");
    }
}

/* solve falls as 1/ranks, and setup loses 400 s less an eighth. */
static void test_strong_despite_flat_times(void)
{
    write_study("setup", (const double[]){400, 400, 400, 400}, false);
    g_autoptr(Run) found = diagnose("study");
    assert_near(number(found, expect_finding(found, "serial", "critical", "setup"), "seconds"), 350, 1e-9);
    write_file("flat.csv", "ranks,time\n1,10\n2,10\n4,10\n");
    expect_rules("lost_efficiency|scaling_limit", "flat.csv --strong");
    assert_refused(2, "give one", "perfmine diagnose flat.csv --strong --weak");
    assert_refused(2, "give one", "perfmine report flat.csv --strong --weak");
}

/* One rank calls no MPI, so nothing rises from there. */
static void test_level_communication(void)
{
    write_study("MPI_Waitall()", (const double[]){0, 2, 2, 2}, true);
    g_autoptr(Run) found = diagnose("study --weak");
    assert_contains(
        cell(found, expect_finding(found, "communication", "warning", "MPI_Waitall()"), "evidence"),
        "takes 17% of the run, and 17% already at 2 cores");
    write_study("MPI_Waitall()", (const double[]){0, 1.5, 1.5, 1.5}, true);
    expect_rules("", "study --weak");
}

static void test_growth_that_levels_off(void)
{
    write_study("stream", (const double[]){10, 20, 20, 20}, true);
    g_autoptr(Run) found = diagnose("study --weak");
    size_t row = expect_finding(found, "growth", "warning", "stream");
    expect_numbers(found, "seconds", 10);
    assert_contains(cell(found, row, "evidence"), "It loses that by 2 cores");
    assert_contains(cell(found, row, "advice"), "memory bandwidth");
    write_study("stream", (const double[]){10, 13, 16, 20}, true);
    expect_column("severity", "critical", "perfmine diagnose study --weak");
}

static void expect_opening(const char *arguments, const char *sentences)
{
    g_autoptr(Run) text = run_ok("perfmine diagnose %s --format table | tr '\\n' ' '", arguments);
    assert_contains(text->out, sentences);
}

/* Amdahl's law with a serial tenth: 12.5 s would be ideal. */
static void test_opening_sentences(void)
{
    const char *amdahl =
        "The program scales moderately: from 1 core to 8 cores its strong-scaling efficiency is "
        "59%. With all findings mended, the run at 8 cores could be up to 1.7 times as fast";
    write_file("amdahl.csv", "cores,time\n1,100\n2,55\n4,32.5\n8,21.25\n");
    expect_opening("amdahl.csv", amdahl);
    write_file("spike.csv", "cores,time\n1,64\n2,32\n4,160\n8,20\n16,10\n32,5\n");
    expect_opening("spike.csv",
                   "scales poorly: from 1 core to 32 cores its strong-scaling efficiency is 40%");
    /* The mean is 40 s, and the median 30 s. */
    write_file("noisy.csv", "cores,time\n1,80\n4,25\n4,30\n4,65\n");
    expect_opening("noisy.csv", "20 s in place of 40 s");
    shell("perfmine report amdahl.csv -o amdahl.html");
    g_autofree char *page = read_file("amdahl.html");
    assert_contains(page, amdahl);
    g_autoptr(Run) csv = run_ok("perfmine diagnose amdahl.csv");
    g_assert_true(g_str_has_prefix(
        csv->out, "trial,rule,severity,event,seconds,evidence,advice,command,percent,series,"));
    write_trial("one", "", "solve|MPI_Barrier()", 2, (const double[]){10, 0, 5, 5});
    expect_opening("one", "its 2 cores work for 75% of the run. With all findings mended, the run could be "
                          "up to 1.33 times as fast: 7.5 s in place of 10 s.");
    write_file("level.csv", "cores,time\n1,10\n8,19\n64,19.5\n512,20\n");
    expect_opening("level.csv --weak",
                   "scales well from 8 cores to 512 cores, with a weak-scaling efficiency of "
                   "95%, but against 1 core that is 50%.");
    write_file("two.csv", "solver,cores,time\ncg,1,100\ncg,4,25\nmg,1,40\nmg,4,20\n");
    expect_opening("two.csv",
                   "efficiencies of 50% to 100%. With all findings mended, the series with most to "
                   "win could be up to 2 times as fast");
}

TEST_SUITE(diagnose_study)
{
    g_test_add_func("/diagnose/events-that-do-not-scale", test_events_that_do_not_scale);
    g_test_add_func("/diagnose/rising-communication", test_rising_communication);
    g_test_add_func("/diagnose/level-communication", test_level_communication);
    g_test_add_func("/diagnose/growth-that-levels-off", test_growth_that_levels_off);
    g_test_add_func("/diagnose/opening-sentences", test_opening_sentences);
    g_test_add_func("/diagnose/weak-scaling", test_weak_scaling);
    g_test_add_func("/diagnose/limit", test_limit);
    g_test_add_func("/diagnose/lost-efficiency", test_lost_efficiency);
    g_test_add_func("/diagnose/superlinear", test_superlinear);
    g_test_add_func("/diagnose/role-change", test_role_change);
    g_test_add_func("/diagnose/noise", test_noise);
    g_test_add_func("/diagnose/regression", test_regression);
    g_test_add_func("/diagnose/settings", test_settings);
    g_test_add_func("/diagnose/heat-study", test_heat_study);
    g_test_add_func("/diagnose/same-everywhere", test_same_everywhere);
    g_test_add_func("/diagnose/output", test_output);
    g_test_add_func("/diagnose/advice-on-the-limit", test_advice_on_the_limit);
    g_test_add_func("/diagnose/strong-despite-flat-times", test_strong_despite_flat_times);
    return g_test_run();
}
