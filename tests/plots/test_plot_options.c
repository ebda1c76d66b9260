/* The options that change a plot. What is not under data/ is synthetic. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/matches.h"

static char *draw(const char *arguments)
{
    expect_remark("", "perfmine %s -q --plot plot.svg", arguments);
    return read_file("plot.svg");
}

static size_t count_of(const char *pattern, const char *text)
{
    g_autoptr(GPtrArray) found = find_all(pattern, text);
    return found->len;
}

/* One of each way to lay a chart out. */
static void test_texts_and_axes(void)
{
    static const char *const commands[] = {"speedup data/scaling --show time",
                                           "speedup data/scaling --show events",
                                           "cost data/scaling",
                                           "model data/scaling",
                                           "profile data/scaling/p04",
                                           "diagnose data/scaling/p04",
                                           "scatter data/scaling/p08",
                                           "regress data/history --threshold 50",
                                           "matrix data/scaling/p04"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *arguments = g_strconcat(commands[i],
                                                 " --title 'T`id`' --xlabel Across --ylabel Up --xscale log "
                                                 "--yscale log --grey --plot-size 8.5cm",
                                                 NULL);
        g_autofree char *picture = draw(arguments);
        g_assert_cmpuint(count_of("(>T`id`<)", picture), ==, 1);
        assert_contains_at(commands[i], picture, ">Across<");
        assert_contains_at(commands[i], picture, ">Up<");
        g_assert_null(strstr(picture, "rgb(  0, 114, 178)"));
    }
    expect_remark("the y axis stays linear", "perfmine profile data/scaling/p04 --yscale log --plot plot.gp");
    expect_output("0\n", "perfmine speedup data/scaling --xscale linear --plot plot.gp -o t.csv; grep -c "
                         "logscale plot.gp || true");
    assert_refused(2, "add --plot", "perfmine speedup data/scaling --title T");
}

/* A PNG has 300 dots an inch, and its size in bytes 16 to 23. */
static void test_size(void)
{
    expect_output("900 600\n", "perfmine speedup data/scaling --plot-size 3x2in --plot p.png -o t.csv && od "
                               "-An -j16 -N8 -tu4 --endian=big p.png | xargs");
    expect_output("1200\n", "perfmine speedup data/scaling --plot-size '10,16 CM' --plot p.png -o t.csv && "
                            "od -An -j16 -N4 -tu4 --endian=big p.png | xargs");
    assert_refused(2, "with their unit", "perfmine speedup data/scaling --plot p.png --plot-size 800x600");
}

/* The interval at 4 cores reaches from 0.02 to 30, and the axis ends at 1.08 x 1.3 times the ideal of 1. */
static void test_vast_interval(void)
{
    write_file("two.csv", "cores,time\n1,10\n1,10.5\n4,2.6\n4,4.5\n");
    shell("perfmine efficiency two.csv --plot plot.gp && grep -F 'set yrange [0:1.404]' plot.gp");
    shell("perfmine efficiency two.csv --no-intervals --plot plot.gp && ! grep errorbars plot.gp");
}

/* Two counts have an interval, and each is drawn in three strokes. */
static void test_missing_interval(void)
{
    write_file("some.csv", "cores,time\n1,10\n1,10.5\n2,5\n2,5.4\n4,3\n");
    expect_output("6\n",
                  "perfmine speedup some.csv --plot p.svg -o t.csv && "
                  "sed -n '/\"gnuplot_plot_1\"/,/\"gnuplot_plot_2\"/p' p.svg | grep -o 'M[0-9]' | wc -l");
}

static void test_many_series_get_panels(void)
{
    shell("{ echo code,size,cores,time; for c in a b c; do for s in 1 2 3; do for p in 1 2; do echo "
          "$c,$s,$p,$((60 * s / p)); done; done; done; } >many.csv");
    g_autofree char *picture = draw("speedup many.csv --series code --series size");
    g_assert_cmpuint(count_of("(>speedup<)", picture), ==, 3);
    g_assert_cmpuint(count_of("(>b<)", picture), ==, 1);
}

static Run *run_on_terminal(const char *settings, const char *arguments)
{
    return run_ok("env -u LC_ALL -u LC_CTYPE -u NO_COLOR SHELL=/bin/sh %s script -qec 'perfmine %s -q -o "
                  "t.csv --plot term' typescript",
                  settings, arguments);
}

static void test_terminal(void)
{
    g_autoptr(Run) rich = run_on_terminal("LANG=en_US.UTF-8 TERM=xterm", "speedup data/scaling --title a-b");
    g_assert_true(g_str_has_prefix(rich->out, "a-b"));
    assert_contains(rich->out, "\033[34m");
    g_assert_cmpuint(count_of("(●)", rich->out), ==, 8); /* seven counts, and the legend */
    g_assert_cmpuint(count_of("(\xe2[\xa0-\xa3])", rich->out), >, 40);
    g_autoptr(Run) bars =
        run_on_terminal("LANG=C.utf8 TERM=xterm NO_COLOR=1", "profile data/scaling/p08 --top 3");
    assert_contains(bars->out, "compute_stencil │▇▇▇");
    g_assert_null(strchr(bars->out, '\033'));
    g_autoptr(Run) plain = run_on_terminal("LANG=C TERM=dumb", "speedup data/scaling");
    g_assert_true(g_str_is_ascii(plain->out) && !strchr(plain->out, '\033'));
}

TEST_SUITE(plot_options)
{
    add_drawing_test("/plot-options/texts-and-axes", test_texts_and_axes);
    add_drawing_test("/plot-options/size", test_size);
    add_drawing_test("/plot-options/many-series-get-panels", test_many_series_get_panels);
    add_drawing_test("/plot-options/terminal", test_terminal);
    g_test_add_func("/plot-options/vast-interval", test_vast_interval);
    add_drawing_test("/plot-options/missing-interval", test_missing_interval);
    return g_test_run();
}
