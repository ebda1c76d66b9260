/* Folders of synthetic logs, in every command that compares runs. Expected numbers follow by hand from the
 * laws in data/README.md. */
#include <math.h>

#include "loaders/formats/log/catalog.h"
#include "tests/support/findings.h"
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

#define TIMES "217.25|109.5|56|30|18.5"

static void copy_study(void)
{
    shell("rm -rf runs; cp -rL data/logs runs; chmod -R u+w runs");
}

static void write_gromacs(const char *path, int gpus, double seconds, const char *more)
{
    g_autofree char *text = g_strdup_printf(":-) GROMACS - gmx mdrun, 2020.1 (-:\nOverriding nsteps with "
                                            "value passed on the command line: 4000 steps\n"
                                            "Using 4 MPI threads\n%d GPUs selected for this run.\n%sCore t "
                                            "(s) Wall t (s) (%%)\nTime: 400.000 %.3f 400.0\n",
                                            gpus, more, seconds);
    write_file(path, text);
}

static void test_untidy_folder(void)
{
    copy_study();
    shell("cd runs; : > slurm-4100.err; cp slurm-4101.out log.lammps; gzip slurm-4102.out; "
          "printf 'LAMMPS (2 Aug 2023)\\nlog other.log\\n' > log.first; "
          "printf '\\nreal\\t3m41.100s\\nuser\\t0m1.000s\\nsys\\t0m0.100s\\n' | tee -a slurm-4100.out > "
          "slurm-4101.err; "
          "sed -i 's/^/ 0: /' slurm-4103.out; echo 'no such image' > slurm-4106.out");
    for (const char *const *input = (const char *const[]){"runs", "runs/*", "<(tar c runs)", NULL}; *input;
         input++) {
        g_autoptr(Run) speedup = run_ok("perfmine speedup %s", *input);
        expect_numbers(speedup, "time", 217.25, 109.5, 56, 30, 18.5);
        expect_numbers(speedup, "runs", 1, 1, 1, 1, 1);
        assert_contains(speedup->err, "left out as failed: slurm-4105.out (status unfinished)\n");
    }
    expect_column("time", TIMES, "cat data/logs/*.out | perfmine speedup -");
}

static void test_colours_and_pasted_blanks(void)
{
    expect_same_output("perfmine profile - < data/logs/slurm-4100.out",
                       "sed 's/ /\\xc2\\xa0/g; s/^Loop time/\\x1b[1;32m&\\x1b[0m/' data/logs/slurm-4100.out "
                       "| perfmine profile -");
}

static void test_what_comes_first(void)
{
    copy_study();
    write_file("runs/results.csv", "cores,time\n1,10\n2,5\n");
    expect_column("time", TIMES, "perfmine speedup runs");
    shell("cp -rL data/scaling/p0[12] runs");
    expect_same_output("perfmine speedup runs", "perfmine speedup data/scaling/p0[12]");
    shell("rm -rf runs/p0? runs/slurm-410[1-4].out");
    expect_column("time", "10|5", "perfmine speedup runs");
}

static void test_library_without_report(void)
{
    write_file("own/np2.out", "MPI initialized with 2 MPI processes\nTotal time = 80 s\n");
    write_file("own/np8.out", "MPI initialized with 8 MPI processes\nTotal time = 25 s\n");
    g_autoptr(Run) info = run("perfmine info own");
    g_assert_null(g_strrstr(info->out, "amrex"));
    write_file("own/np4.out", pm_log_description_named("amrex")->sample);
    expect_column("time", "|30|", "perfmine info own");
}

static void test_screen_output_counts_once(void)
{
    write_gromacs("reset/md.log", 1, 100.125,
                  "step 2000: resetting all time and cycle counters\nStatistics over 4001 steps\n");
    write_gromacs("reset/job.err", 1, 100.125, "");
    write_gromacs("reset/repeat.err", 1, 100.126, "");
    expect_column("trial", "md.log|repeat.err", "perfmine info reset");
}

static void test_killed_after_warm_up(void)
{
    copy_study();
    shell("sed -i '/^Total wall/d' runs/slurm-4104.out");
    expect_column("cores", "4|8|16|32", "perfmine speedup runs");
    expect_column("time", TIMES "|", "perfmine info runs");
    expect_remark("has the status unfinished", "perfmine profile runs/slurm-4104.out");
    assert_refused(1, "no run has reached its timing report", "perfmine speedup runs/slurm-4105.out");
    shell("sed -i '/^Total wall/d' runs/*.out");
    assert_refused(1, "--role status=repeat", "perfmine speedup runs");
    expect_column("time", TIMES, "perfmine speedup runs --role status=repeat");
}

static void test_counts(void)
{
    write_gromacs("gpus/a", 1, 100, "");
    write_gromacs("gpus/b", 4, 40, "");
    expect_column("efficiency", "1|0.625", "perfmine speedup gpus");

    const char *kokkos = pm_log_description_named("kokkos")->sample;
    write_file("named/2nodes/job-77.out", kokkos);
    write_edited("named/8nodes/job-78.out", kokkos, "10.00000", "8.00000");
    expect_column("cores", "2|8", "perfmine speedup named");
    shell("mkdir bare; cp named/*/* bare");
    assert_refused(2, "does not tell its number of cores", "perfmine speedup bare");
}

/* The timers of this program do not shrink, but its size says that the scaling is strong. */
static void test_level_timers_are_not_weak(void)
{
    shell("mkdir level; cp data/logs/slurm-4100.out level/a; sed 's/ 4 / 32 /' level/a > level/b");
    expect_column("scaling", "strong|strong", "perfmine speedup level");
    shell("sed -i s/256000/2048000/ level/b");
    expect_column("scaling", "weak|weak", "perfmine speedup level");
}

static void test_imbalance(void)
{
    g_autoptr(Run) events = run_ok("perfmine imbalance data/logs/slurm-4100.out --events 'Pair|Neigh|Other'");
    expect_numbers(events, "lost", 16, 0);
    expect_numbers(events, "imbalance", 1.1, 1);
    expect_column("kind", "wait", "perfmine imbalance data/logs/slurm-4100.out --events Comm");
    assert_refused(1, "has only statistics over ranks", "perfmine imbalance data/logs --show causes");
    write_file("means", pm_log_description_named("gromacs")->sample);
    assert_refused(1, "tells no event's mean together with its maximum", "perfmine imbalance means");
}

static void test_store_and_export(void)
{
    copy_study();
    write_file("nested/a", pm_log_description_named("gromacs")->sample);
    write_file("nested/b", pm_log_description_named("petsc")->sample);
    write_file("nested/c", pm_log_description_named("wrf")->sample);
    shell("perfmine import runs.db runs; perfmine export runs -o runs.csv; "
          "perfmine export runs --decimal-comma -o commas.csv; perfmine export nested -o nested.csv");
    for (const char *const *copy = (const char *const[]){"runs.db", "runs.csv", "commas.csv", NULL}; *copy;
         copy++) {
        for (const char *const *command = (const char *const[]){"speedup", "breakdown", "imbalance", NULL};
             *command; command++) {
            g_autofree char *line = g_strdup_printf("perfmine %s %s", *command, *copy),
                            *original = g_strdup_printf("perfmine %s runs", *command);
            expect_same_output(line, original);
        }
    }
    expect_same_output("perfmine info nested | cut -d, -f3-", "perfmine info nested.csv | cut -d, -f3-");
    expect_same_output("perfmine tree nested/a", "perfmine tree nested.csv --where trial=a");
    assert_refused(1, "has only statistics over ranks, and TAU's formats", "perfmine export runs -o out/");
    assert_refused(1, "do not fit in one CSV", "perfmine export runs data/scaling/p01 -o both.csv");
    expect_same_output("perfmine breakdown runs.csv",
                       "sed -E 's/^([^,]*),(.*)/\\2,\\1/' runs.csv | perfmine breakdown -");
    assert_refused(1, "occurs twice", "sed 2p runs.csv | perfmine info -");
    assert_refused(1, "lie apart", "(cat runs.csv; sed -n 2p runs.csv) | perfmine info -");
}

static void test_diff_model_regress(void)
{
    expect_column("change", "-80",
                  "perfmine diff data/logs/slurm-410[01].out --events Pair | grep -v ^total");
    g_autoptr(Run) laws = run_ok("perfmine model data/logs --events Pair");
    assert_contains(cell(laws, row_where(laws, "event", "Pair"), "formula"), "640/p");

    /* From the seventh run on, Pair takes 5 s more. */
    shell("mkdir history; for i in $(seq 10 21); do more=$((i > 15 ? 5 : 0)); sed \"s/of 18.5 /of $((18 + "
          "more)).5$i /;"
          "/^Pair/s/| 10  /| $((10 + more)).0$i/\" data/logs/slurm-4104.out > history/$i.out; done");
    g_autoptr(Run) steps = run("perfmine regress history");
    g_assert_cmpstr(cell(steps, row_where(steps, "event", "Pair"), "trial"), ==, "16.out");

    shell("rm history/1[6-9].out history/2?.out; cp data/logs/slurm-4105.out history/09.out");
    shell("perfmine regress history && perfmine regress history --events Pair");
    shell("mv history/09.out history/16.out; perfmine import history.db history");
    for (const char *const *input =
             (const char *const[]){"history", "history.db", "history --events Pair", NULL};
         *input; input++) {
        g_autoptr(Run) gate = run("perfmine regress %s", *input);
        g_assert_cmpint(gate->status, ==, 3);
        assert_contains(gate->err, "16.out, has failed");
    }
}

/* Kspace takes 24.25 s on 4 ranks and 5.5 s on 64, where a sixteenth would be ideal. */
static void test_diagnosis(void)
{
    g_autoptr(Run) findings = diagnose("data/logs");
    size_t row = expect_finding(findings, "poor_scaling", "critical", "Kspace");
    assert_near(number(findings, row, "seconds"), 5.5 - 24.25 / 16, 1e-9);
    assert_contains(cell(findings, row, "advice"), "verlet/split");
    assert_contains(cell(findings, expect_finding(findings, "imbalance", "warning", "Pair"), "advice"),
                    "fix balance");

    /* The solver takes 12 s on 1 rank and 6 s on 4, where 3 s would be ideal. The run loses 10 - 28 / 4 s. */
    write_file("overlap/a", "TimeMonitor results over 1 processor\nTimer Name Global time (num calls)\n"
                            "App: solve (level=1) 12 (20)\nApp: total 28 (1)\n========\n");
    write_file("overlap/b", pm_log_description_named("teuchos")->sample);
    g_autoptr(Run) overlap = diagnose("overlap");
    assert_contains(cell(overlap,
                         expect_finding(overlap, "overlapping_timers", "critical", "App: solve (level=1)"),
                         "evidence"),
                    "(3 s of its 6 s)");
    assert_near(seconds_won(overlap), 3, 1e-9);

    /* The timers leave 9 s on 8 cores and on 32. */
    const char *vasp = pm_log_description_named("vasp")->sample;
    write_file("rest/a", vasp);
    write_edited("rest/b", vasp, "running    4", "running 16");
    shell("sed -i 's/time   20.0000$/time 5/; s/40.000/25/' rest/b");
    g_autoptr(Run) rest = diagnose("rest");
    assert_contains(cell(rest, row_where(rest, "event", ".application"), "evidence"), "does not divide up");
}

/* Past the 8 MB at each end in which a file of a folder must be recognised. */
static void test_report_at_the_end(void)
{
    write_file("report", pm_log_description_named("petsc")->sample);
    shell("mkdir long; (head -c 20000000 < <(yes '  12 KSP Residual norm 1.0e-03'); echo; cat report) > "
          "long/out");
    expect_column("time", "20", "perfmine info long");
    expect_column("time", "20", "cat long/out | perfmine info -");
}

static void test_mangled(void)
{
    mangle_everywhere("app-log", pm_log_description_named("sparta")->sample, 0);
    mangle_everywhere("csv-statistics", read_sample("csv-statistics/sample"), 0);
}

static void test_rate_as_metric(void)
{
    const char *rate = "(ns/day) (hour/ns)\nPerformance: %s 1.0\n";
    for (int gpus = 1; gpus <= 2; gpus++) {
        g_autofree char *path = g_strdup_printf("md/%d.log", gpus),
                        *end = g_strdup_printf(rate, gpus == 1 ? "10" : "16");
        write_gromacs(path, gpus, 100.0 / gpus, "");
        shell("printf '%s' >> %s", end, path);
    }
    shell("perfmine import md.db md");
    expect_column("speedup", "1|2", "perfmine speedup md --by gpus");
    expect_column("speedup", "1|1.6", "perfmine speedup md --by gpus -m NS/DAY");
    expect_column("value", "10|16", "perfmine speedup md.db --by gpus -m ns/day");
    expect_column("after", "16", "perfmine diff md/1.log md/2.log -m ns/day");
    assert_refused(1, "tells no rate 'GFLOP/s'; choose from time, ns/day", "perfmine speedup md -m GFLOP/s");
    assert_refused(1, "has no events", "perfmine breakdown data/logs -m timesteps/s");
    /* 1,000 steps in 217.25 s */
    g_autoptr(Run) with_timers = run_ok("perfmine speedup data/logs -m timesteps/s");
    g_assert_cmpfloat_with_epsilon(number(with_timers, 0, "value"), 4.603, 1e-3);
}

TEST_SUITE(log_studies)
{
    g_test_add_func("/log-studies/rate-as-metric", test_rate_as_metric);
    g_test_add_func("/log-studies/untidy-folder", test_untidy_folder);
    g_test_add_func("/log-studies/colours-and-pasted-blanks", test_colours_and_pasted_blanks);
    g_test_add_func("/log-studies/what-comes-first", test_what_comes_first);
    g_test_add_func("/log-studies/library-without-report", test_library_without_report);
    g_test_add_func("/log-studies/screen-output-counts-once", test_screen_output_counts_once);
    g_test_add_func("/log-studies/killed-after-warm-up", test_killed_after_warm_up);
    g_test_add_func("/log-studies/counts", test_counts);
    g_test_add_func("/log-studies/level-timers-are-not-weak", test_level_timers_are_not_weak);
    g_test_add_func("/log-studies/imbalance", test_imbalance);
    g_test_add_func("/log-studies/store-and-export", test_store_and_export);
    g_test_add_func("/log-studies/diff-model-regress", test_diff_model_regress);
    g_test_add_func("/log-studies/diagnosis", test_diagnosis);
    g_test_add_func("/log-studies/report-at-the-end", test_report_at_the_end);
    g_test_add_func("/log-studies/mangled", test_mangled);
    return g_test_run();
}
