/* Descriptions that users write, and their mistakes. Expected numbers are worked out by hand. */
#include "tests/support/expect.h"
#include "tests/support/report_checks.h"

static const char description[] = "# A made-up program\n"
                                  "[format]\n"
                                  "name = wave\n"
                                  "recognise = ^wave on\n"
                                  "start = ^wave on {ranks} ranks\n"
                                  "[values]\n"
                                  "time = ^done after (?<time>.+)\n"
                                  "[counts]\n"
                                  "steps = ^step\n"
                                  "[run]\n"
                                  "steps/s = steps / time\n"
                                  "[table]\n"
                                  "after = ^timers\n"
                                  "until = ^done\n"
                                  "indented = true\n"
                                  "row = ^(?<name>\\w+) {_ms} ms\n"
                                  "mean = _ms / 1000\n"
                                  "[advice]\n"
                                  "timers = ^halo$\n"
                                  "scaling = Try --wide-halo.\n"
                                  "[sample]\n"
                                  "wave on 1 ranks\ntimers\nsolve 5 ms\ndone after 1 s\n";

static void write_runs(void)
{
    write_file("wave.ini", description);
    write_file("runs/a",
               "wave on 2 ranks\nstep\nstep\ntimers\nsolve 80000 ms\n  halo 8000 ms\ndone after 1m 20s\n");
    write_file("runs/b",
               "wave on 8 ranks\nstep\nstep\ntimers\nsolve 25000 ms\n  halo 7000 ms\ndone after 0:00:25\n");
}

static void test_own_format(void)
{
    write_runs();
    expect_column("speedup", "1|3.2", "perfmine speedup runs --format-file wave.ini");
    expect_column("rate", "0.025|0.08", "perfmine info runs --format-file wave.ini --from wave");
    expect_column("exclusive", "18|7", "perfmine profile runs/b --format-file wave.ini");
    g_autoptr(Run) findings = run_ok("perfmine diagnose runs --format-file wave.ini");
    size_t row = row_where(findings, "event", "halo");
    g_assert_cmpstr(cell(findings, row, "advice"), ==, "Try --wide-halo.");
    shell("%s", cell(findings, row, "command"));
    shell("perfmine report runs --format-file wave.ini -o wave.html && grep -q wide-halo wave.html");
}

static void test_configuration_directory(void)
{
    write_runs();
    write_file("config/perfmine/formats/wave.ini", description);
    write_file("config/perfmine/formats/wave.ini~", "not read");
    expect_column("format", "wave|wave", "XDG_CONFIG_HOME=$PWD/config perfmine info runs");

    write_file("mine.ini",
               "[format]\nname = lammps\nrecognise = ^LAMMPS\n[values]\nt = ^Total wall time: (?<time>.+)\n");
    expect_column("time", "219", "perfmine info data/logs/slurm-4100.out --format-file mine.ini");
}

static void test_as_windows_saves_it(void)
{
    write_runs();
    shell("(printf '\\xef\\xbb\\xbf'; sed 's/$/ \\r/' wave.ini) > windows.ini; sed -i 's/$/\\r/' runs/*");
    expect_column("speedup", "1|3.2", "perfmine speedup runs --format-file windows.ini");
}

static void test_mistakes(void)
{
    static const char *const mistakes[][3] = {
        {"# A made-up program", "name = x", "bad.ini:1: this stands before the first section"},
        {"name = wave", "name = two words", "bad.ini:3: a format's name is one word"},
        {"name = wave\n", "", "bad.ini:2: [format] lacks the key name"},
        {"recognise", "recognize", "bad.ini:4: there is no key 'recognize'; did you mean recognise?"},
        {"{ranks} ranks", "({ranks} ranks", "bad.ini:5: this is no regular expression"},
        {"[values]", "[value]", "bad.ini:6: there is no section 'value'"},
        {"(?<time>.+)", ".+", "bad.ini:7: this pattern takes no value"},
        {"steps = ^step", "steps ^step", "bad.ini:9: this is neither [SECTION] nor KEY = VALUE"},
        {"steps / time", "step / time", "bad.ini:11: this formula uses 'step'"},
        {"steps / time", "steps / / time", "bad.ini:11: this is no formula"},
        {"until = ^done", "after = ^done", "bad.ini:14: line 13 has 'after' already"},
        {"indented = true", "indented = yes", "bad.ini:15: this must be true or false"},
        {"{_ms} ms", "{average} ms", "bad.ini:16: there is no column 'average'"},
        {"(?<name>", "(",
         "bad.ini:12: this table has no row that names a timer; add one such as row = ^(?<name>\\w+)"},
        {"timers = ^halo$\n", "", "bad.ini:18: this advice is for no timer"},
        {"^timers", "^clocks", "bad.ini:21: the sample gives no timers"},
        {"^done after", "^ended after", "bad.ini:21: the sample gives no run time"},
    };
    write_runs();
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        write_edited("bad.ini", description, mistakes[i][0], mistakes[i][1]);
        assert_refused(1, mistakes[i][2], "perfmine info runs --format-file bad.ini");
    }
    assert_refused(1, "missing.ini: ", "perfmine info runs --format-file missing.ini");
}

TEST_SUITE(log_descriptions)
{
    g_test_add_func("/log-descriptions/own-format", test_own_format);
    g_test_add_func("/log-descriptions/configuration-directory", test_configuration_directory);
    g_test_add_func("/log-descriptions/as-windows-saves-it", test_as_windows_saves_it);
    g_test_add_func("/log-descriptions/mistakes", test_mistakes);
    return g_test_run();
}
