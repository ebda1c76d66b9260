/* What the system can do to a command: deny memory, close its pipe, or interrupt it. */
#include <signal.h>
#include <string.h>

#include "tests/support/expect.h"

enum {
    CANNOT_LOAD = 127
};

static bool skip_under_sanitizer(void)
{
    g_autoptr(Run) found = run("grep -q __asan_init \"$(command -v perfmine)\"");
    if (!found->status)
        g_test_skip("AddressSanitizer needs terabytes of address space");
    return !found->status;
}

/* From too little for the shared libraries, past the 128 MiB that OpenBLAS asks for, to plenty. */
static void test_any_limit_gives_the_result_or_one_line(void)
{
    if (skip_under_sanitizer())
        return;
    static const char *const commands[] = {"pca data/scaling/p64", "cluster data/scaling/p64 -j 8",
                                           "speedup data/scaling -j 8"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Run) whole = run_ok("perfmine %s", commands[i]);
        size_t results = 0;
        for (int mebibytes = 60; mebibytes < 2000; mebibytes += mebibytes / 5) {
            g_autoptr(Run) tight =
                run("unset OPENBLAS_NUM_THREADS; ulimit -c 0; ulimit -v %d; "
                    "timeout 60 perfmine --version >/dev/null 2>&1; [ $? -lt 127 ] || exit 127; "
                    "timeout 60 perfmine %s",
                    mebibytes << 10, commands[i]);
            results += !tight->status;
            g_assert_cmpstr(tight->out, ==, tight->status ? "" : whole->out);
            if (!tight->status || tight->status == CANNOT_LOAD)
                continue;
            assert_contains(tight->err, "memory is short");
            g_assert_cmpstr(strchr(tight->err, '\n'), ==, "\n");
            g_assert_cmpint(tight->status, ==, 1);
        }
        g_assert_cmpuint(results, >, 4);
    }
    expect_same_output("perfmine speedup data/scaling",
                       "ulimit -v 4000000; OMP_STACKSIZE=1G perfmine speedup data/scaling -j 8");
}

/* Each line is a new event, so the input would fill any memory. The export has opened its folder by then. */
static void test_failure_leaves_no_output(void)
{
    if (skip_under_sanitizer())
        return;
    shell("mkdir short");
    assert_refused(1, "memory is short (ulimit allows 400 MiB)",
                   "(echo rank,event,exclusive; seq -f 0,%%0900g,1 999999 2>/dev/null) | "
                   "(ulimit -v 409600; perfmine export - -o short/new/)");
    expect_output("", "ls -A short");
}

static void test_closed_pipe_is_quiet(void)
{
    expect_remark("", "perfmine export data/scaling | head -n 1; test $? = 141");
    expect_remark("", "trap '' PIPE; perfmine export data/scaling | head -n 1; test $? = 141");
}

/* A stand-in for gnuplot sends the signal, at a moment when the table and the script are half-way. */
static void test_signal_leaves_files_as_they_were(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
    write_file("kept/old.csv", "old\n");
    write_file("bin/gnuplot", "#!/bin/sh\nls -A kept > during\nkill -$SIGNAL $PPID\n");
    shell("chmod +x bin/gnuplot");
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        signal(signals[i], SIG_DFL); /* a test in the background inherits that some are ignored */
        g_autoptr(Run) ended = run("ulimit -c 0; SIGNAL=%d PATH=bin:$PATH exec perfmine speedup data/scaling "
                                   "-o kept/old.csv --plot kept/new.svg",
                                   signals[i]);
        g_assert_cmpint(ended->status, ==, 128 + signals[i]);
        expect_output("3\nold.csv\nold\n", "wc -l < during && ls -A kept && cat kept/old.csv");
    }
}

TEST_SUITE(out_of_memory)
{
    g_test_add_func("/out-of-memory/any-limit-gives-the-result-or-one-line",
                    test_any_limit_gives_the_result_or_one_line);
    g_test_add_func("/out-of-memory/leaves-no-output", test_failure_leaves_no_output);
    g_test_add_func("/out-of-memory/closed-pipe-is-quiet", test_closed_pipe_is_quiet);
    g_test_add_func("/out-of-memory/signal-leaves-files-as-they-were", test_signal_leaves_files_as_they_were);
    return g_test_run();
}
