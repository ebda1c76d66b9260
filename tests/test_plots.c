/* Every plot is drawn, and names stay text. The trials are synthetic, but for those under data. */
#include <string.h>

#include "tests/expect.h"
#include "tests/synthetic.h"

/* Each runs in a folder that has a study `scaling`, with the trial `p08` and the events refine_mesh and
 * MPI_Barrier. */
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
static char *draw_from_script(const char *folder, const char *command)
{
    expect_remark(
        "",
        "cd %s && perfmine %s --plot \"$OLDPWD/plot.gp\" 2>/dev/null && cd \"$OLDPWD\" && gnuplot plot.gp",
        folder, command);
    return read_file("plot.svg");
}

static void test_every_script_runs(void)
{
    if (skip_without("gnuplot"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autofree char *picture = draw_from_script("data", plots[i].command);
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

/* If gnuplot ran one of these names, it would fail or make the file `ran`. */
static void write_study_with_awkward_names(void)
{
    const char *const events =
        "refine_mesh|MPI_Barrier|`touch ran`|\"1 'x' \\|$a @b %s%n|\033[31mred\rEND|x_1^{2}&<y>#;";
    const char *const attributes = ATTRIBUTE("Executable", "a&#xa;`touch ran` \"@b\" %n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double seconds[8 * 7];
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        seconds[i] = g_rand_double_range(random, 1, 9);
    write_trial("scaling/p08", attributes, events, 8, seconds);
    write_trial("scaling/`touch ran`\n\"%n", attributes, events, 4, seconds);
}

static void test_awkward_names_stay_text(void)
{
    if (skip_without("gnuplot"))
        return;
    write_study_with_awkward_names();
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autofree char *picture = draw_from_script(".", plots[i].command);
        g_autofree char *script = read_file("plot.gp");
        g_assert_null(strpbrk(script, "`\033\r"));
        g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
        if (strcmp(plots[i].label, "refine_mesh") == 0) {
            assert_contains_at(plots[i].command, picture, "`touch ran`");
            assert_contains_at(plots[i].command, picture, "$a @b %s%n");
        }
    }
    g_autoptr(Run) table =
        run_ok("perfmine profile scaling --format table; perfmine profile scaling --format json");
    g_assert_null(strpbrk(table->out, "\033\r"));
}

static void test_awkward_file_name(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("perfmine speedup data/scaling --plot '|`touch ran`\"1 \xc3\xa9.gp' && gnuplot ./?*ran*.gp");
    g_assert_true(g_file_test("|`touch ran`\"1 \xc3\xa9.svg", G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void test_without_gnuplot_the_script_is_written(void)
{
    g_autoptr(Run) result = run("PATH='" BINARY_DIR "' perfmine speedup data/scaling --plot later.svg");
    g_assert_cmpint(result->status, ==, 1);
    assert_contains(result->err, "gnuplot is not installed");
    assert_contains(result->err, "gnuplot later.gp");
    g_assert_cmpuint(row_count(result), ==, 7);
    expect_output("later.gp\n", "ls later.*");
    expect_remark("", "PATH='" BINARY_DIR "' perfmine speedup data/scaling --plot alone.gp");
}

static void test_refusals(void)
{
    assert_refused(2, ".svg, .png", "perfmine speedup data/scaling --plot chart.jpg");
    assert_refused(2, "has no plot", "perfmine info data/scaling --plot chart.svg");
}

int main(int argc, char **argv)
{
    test_start(&argc, &argv);
    g_test_add_func("/plots/every-script-runs", test_every_script_runs);
    g_test_add_func("/plots/every-plot-fits-a-terminal", test_every_plot_fits_a_terminal);
    g_test_add_func("/plots/picture-script-and-table", test_picture_script_and_table);
    g_test_add_func("/plots/awkward-names-stay-text", test_awkward_names_stay_text);
    g_test_add_func("/plots/awkward-file-name", test_awkward_file_name);
    g_test_add_func("/plots/without-gnuplot-the-script-is-written",
                    test_without_gnuplot_the_script_is_written);
    g_test_add_func("/plots/refusals", test_refusals);
    return test_finish();
}
