/* Plots are drawn, with their labels. What is not under data/ is synthetic. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* Each runs in data/. */
static const struct {
    const char *command, *label;
} plots[] = {
    {"speedup scaling", "ideal"},
    {"speedup scaling --weak --series Executable", "scaled speedup"},
    {"speedup scaling --show events", "refine_mesh"},
    {"speedup scaling --show events --series Executable --baseline 8", "efficiency lost"},
    {"speedup scaling --show rate --steps 10 --series Executable", "steps per second"},
    {"breakdown scaling --series trial", "refine_mesh"},
    {"efficiency scaling --show pop --series Executable", "load_balance"},
    {"efficiency scaling --floor 0.7 --show floor", "floor 0.7"},
    {"efficiency scaling", "efficiency"},
    {"efficiency scaling --show events", "refine_mesh"},
    {"profile scaling/p08", "time (s)"},
    {"profile scaling", "refine_mesh"},
    {"matrix scaling/p08", "refine_mesh"},
    {"matrix scaling/p08 --style bars", "refine_mesh"},
    {"cluster scaling/p08 -k 2", "%"},
    {"cluster scaling/p08 -k 1 --show threads", "%"},
    {"cluster scaling/p08 -k 2 --show outliers", "%"},
    {"cluster scaling/p08 -k 2 --show centroids", "refine_mesh"},
    {"cluster scaling/p08 -k 2 --show scores", "silhouette"},
    {"pca scaling/p08", "variance"},
    {"pca scaling/p08 --show scores", "%"},
    {"pca scaling/p08 --show loadings", "refine_mesh"},
    {"correlate scaling/p08", "Pearson"},
    {"correlate scaling/p08 --show matrix --method spearman", "Spearman"},
    {"correlate scaling/p08 --pair refine_mesh --pair MPI_Barrier", "MPI_Barrier"},
};

/* Returns the SVG that plain gnuplot makes of the script, without a complaint. */
static char *draw_from_script(const char *command)
{
    shell("cd data && perfmine %s --plot \"$OLDPWD/plot.gp\"", command);
    expect_remark("", "gnuplot plot.gp");
    return read_file("plot.svg");
}

static void test_every_script_runs(void)
{
    if (skip_without("gnuplot"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autofree char *picture = draw_from_script(plots[i].command);
        assert_contains_at(plots[i].command, picture, plots[i].label);
    }
}

static void test_every_plot_fits_a_terminal(void)
{
    if (skip_without("gnuplot"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autoptr(Run) result = run_ok("cd data && perfmine %s --plot term -o /dev/null", plots[i].command);
        g_auto(GStrv) lines = g_strsplit(result->out, "\n", -1);
        g_assert_cmpuint(g_strv_length(lines), >, 10);
        for (char **line = lines; *line; line++)
            if (g_utf8_strlen(*line, -1) > 80)
                g_error("%s is wider than 80 columns:\n%s", plots[i].command, result->out);
    }
}

static void test_picture_script_and_table(void)
{
    if (skip_without("gnuplot"))
        return;
    const char *const kinds[][2] = {{"svg", "<?xml"}, {"png", "\x89PNG"}, {"pdf", "%PDF"}, {"eps", "%!PS"}};
    g_autoptr(Run) table = run_ok("perfmine speedup data/scaling");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *name = g_strconcat("chart.", kinds[i][0], NULL);
        expect_output(table->out, "perfmine speedup data/scaling --plot %s && rm chart.gp", name);
        g_autofree char *picture = read_file(name);
        g_assert_true(g_str_has_prefix(picture, kinds[i][1]));
    }
    expect_output(table->out, "perfmine speedup data/scaling --plot term");
}

/* By hand: 8 slices lie 3 across, so the last row has two, each with the places 0 and 2. */
static void test_no_tics_under_a_missing_slice(void)
{
    shell("perfmine cluster data/scaling/p64 --grid 4x2x8 --plot grid.gp");
    expect_output("0 2 0 2\n", "grep '^set xtics (' grid.gp | grep -o '\"[0-9]*\"' | xargs");
}

/* By hand: 100,001 calls in 0.2 s and in 0.05 s take 2 and 0.5 microseconds each. */
static void test_throttled_routines_are_drawn_by_time(void)
{
    write_profile("small/profile.0.0.0", "TIME", "",
                  "\"slow [THROTTLED]\" 100001 0 200002 200002 0 GROUP=\"TAU_DISABLE\"\n"
                  "\"swift [THROTTLED]\" 100001 0 50000.5 50000.5 0 GROUP=\"TAU_DISABLE\"\n");
    shell("perfmine overhead small --plot small.gp");
    g_autofree char *script = read_file("small.gp");
    assert_contains(script, "(\"swift\" 0, \"slow\" 1)");
    assert_contains(script, "\n0.5 0 0 0.5 -0.38 0.38\n2 1 0 2 0.62 1.38\n");
}

/* Context i has the one sample i, so that the largest come last by name. */
static void test_largest_contexts_are_drawn(void)
{
    g_autoptr(GString) text =
        g_string_new("1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
                     "\"main\" 1 0 1 1 0 GROUP=\"TAU_USER\"\n0 aggregates\n26 userevents\n# eventname "
                     "numevents max min mean sumsqr\n"
                     "\"Heap Allocate\" 1 1 1 1 1\n");
    for (int i = 1; i <= 25; i++)
        g_string_append_printf(text, "\"Heap Allocate : main => f%02d\" 1 %d %d %d %d\n", i, i, i, i, i * i);
    write_file("heap/profile.0.0.0", text->str);
    shell("perfmine counters heap --show contexts --plot heap.gp");
    g_autofree char *script = read_file("heap.gp");
    assert_contains(script, "(\"main => f25\" 0, ");
    assert_contains(script, "\"main => f06\" 19)");
}

static void test_without_gnuplot_the_script_is_written(void)
{
    g_autoptr(Run) result = run("PATH='" BINARY_DIR "' perfmine speedup data/scaling --plot later.svg");
    g_assert_cmpint(result->status, ==, 1);
    assert_contains(result->err, "gnuplot is not installed");
    assert_contains(result->err, "gnuplot later.gp");
    g_assert_cmpuint(row_count(result), ==, 7);
    expect_output("later.gp\n", "ls later.*");
    expect_remark("", "PATH='" BINARY_DIR "' perfmine speedup data/scaling --plot alone.gp -q");
}

static void test_refusals(void)
{
    assert_refused(2, ".svg, .png", "perfmine speedup data/scaling --plot chart.jpg");
    assert_refused(2, "has no plot", "perfmine info data/scaling --plot chart.svg");
}

TEST_SUITE(plots)
{
    g_test_add_func("/plots/every-script-runs", test_every_script_runs);
    g_test_add_func("/plots/every-plot-fits-a-terminal", test_every_plot_fits_a_terminal);
    g_test_add_func("/plots/picture-script-and-table", test_picture_script_and_table);
    g_test_add_func("/plots/no-tics-under-a-missing-slice", test_no_tics_under_a_missing_slice);
    g_test_add_func("/plots/throttled-routines-are-drawn-by-time", test_throttled_routines_are_drawn_by_time);
    g_test_add_func("/plots/largest-contexts-are-drawn", test_largest_contexts_are_drawn);
    g_test_add_func("/plots/without-gnuplot-the-script-is-written",
                    test_without_gnuplot_the_script_is_written);
    g_test_add_func("/plots/refusals", test_refusals);
    return g_test_run();
}
