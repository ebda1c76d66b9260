/* The call tree. Profiles are synthetic, but for those under data; expected values are worked out by hand or
 * from the simulated calls. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define ROW_IN(group, name, calls, exclusive, inclusive) \
    "\"" name "\" " #calls " 0 " #exclusive "e6 " #inclusive "e6 0 GROUP=\"" group "\"\n"
#define ROW(...) ROW_IN("TAU_USER", __VA_ARGS__)

static void write_rows(const char *folder, const char *const *rows)
{
    g_autofree char *path = g_strconcat(folder, "/profile.0.0.0", NULL);
    g_autofree char *text = g_strjoinv("", (char **)rows);
    write_profile(path, "TIME", "", text);
}
#define WRITE(folder, ...) write_rows(folder, (const char *const[]){__VA_ARGS__, NULL})

/* From the rows of data/callpath/profile.0.0.0. */
static void test_recorded_tree(void)
{
    g_autoptr(Run) hot = run_ok("perfmine tree data/callpath --ranks 0 --show hot");
    expect_numbers(hot, "inclusive", 3.406767, 3.113436, 2.792388, 1.629242, 1.126625);
    g_assert_cmpstr(cell(hot, 4, "path"), ==,
                    ".TAU application => simulate => timestep => update_tile => compute_stencil");
    g_autoptr(Run) around = run_ok("perfmine tree data/callpath --ranks 0 --routine MPI_Bcast");
    expect_numbers(around, "calls", 1, 2, 3, 3);
    expect_numbers(around, "inclusive", 827e-6, 187e-6, 1014e-6, 138e-6);
    expect_same_output("perfmine tree data/callpath -j 1",
                       "perfmine import -q c.db data/callpath >/dev/null && perfmine tree c.db -j 3");
    g_autoptr(Run) text = run_ok("perfmine tree data/callpath --format table");
    assert_contains(text->out, "*         compute_stencil\n");
}

/* main calls a and b, which both call s, which calls x. */
static void test_cut_paths(void)
{
    WRITE("cut", ROW("main", 1, 1, 20), ROW("a", 1, 2, 12), ROW("b", 1, 3, 7), ROW("s", 2, 5, 14),
          ROW("x", 4, 9, 9), ROW("main => a", 1, 2, 12), ROW("main => b", 1, 3, 7), ROW("a => s", 1, 4, 10),
          ROW("b => s", 1, 1, 4), ROW("s => x", 4, 9, 9));
    g_autoptr(Run) tree = run_ok("perfmine tree cut");
    expect_numbers(tree, "inclusive", 20, 12, 10, 7, 4, NAN, 9);
    expect_numbers(tree, "parent", NAN, 1, 2, 1, 4, 1, 6);
    assert_contains(tree->err, "TAU_CALLPATH_DEPTH");
    expect_column("note", "||shared||shared|all callers|", "perfmine tree cut");
    expect_output("main 1000000\nmain;a 2000000\nmain;a;s 4000000\nmain;b 3000000\nmain;b;s 1000000\n"
                  "main;... => s;x 9000000\n",
                  "perfmine tree cut -o s.folded && cat s.folded");
    expect_column("exclusive", "1|10|9", "perfmine tree cut --depth 0");
    expect_column("inclusive", "10|4|14|9", "perfmine tree cut --routine s");
    expect_column("callee", "main|a|s|x", "perfmine tree cut --show graph --min-percent 40");
}

/* f runs three deep, and the innermost calls g. */
static void test_recursion(void)
{
    WRITE("loop", ROW("main", 1, 1, 10), ROW("f", 3, 6, 9), ROW("g", 1, 3, 3), ROW("main => f", 1, 2, 9),
          ROW("f => f", 2, 4, 7), ROW("f => g", 1, 3, 3));
    expect_column("path", "main|main => f|main => f => f|main => f => g", "perfmine tree loop");
    expect_column("inclusive", "10|9|4|3", "perfmine tree loop");
    expect_column("inclusive", "9||9||3", "perfmine tree loop --routine f");
}

/* b is a root too, there are no calls or inclusive values, and main => c has no row. */
static void test_sparse_whole_paths(void)
{
    write_file(
        "whole.csv",
        "rank,event,exclusive\n0,main,1\n0,b,7\n0,d,12\n0,main => b,2\n0,main => c => d,8\n0,b => d,4\n");
    expect_column("path", "main|main => c|main => c => d|main => b|b|b => d", "perfmine tree whole.csv");
    expect_column("inclusive", "11|8|8|2|9|4", "perfmine tree whole.csv");
    expect_column("calls", "|||||", "perfmine tree whole.csv");
}

static void test_phases(void)
{
    WRITE("phases", ROW_IN("TAU_PHASE", "main", 1, 1, 10), ROW_IN("TAU_PHASE", "step 1", 1, 2, 9),
          ROW("f", 1, 3, 7), ROW("g", 1, 4, 4), ROW("main => step 1", 1, 2, 9), ROW("step 1 => f", 1, 3, 7),
          ROW("step 1 => g", 1, 4, 4));
    expect_column("percent", "100|90|40|30", "perfmine tree phases");
    expect_column("inclusive", "10|9||", "perfmine tree phases");
    expect_output("main;step_1 2000000\n", "perfmine tree phases --format folded | sed -n 2p");
    assert_refused(1, "phase profile", "perfmine tree phases --routine f");
}

static void test_samples(void)
{
    WRITE("sampled", ROW("main", 1, 8, 10), ROW("f", 1, 2, 2), ROW("main => f", 1, 2, 2),
          ROW("[CONTEXT] main", 7, 0, 7), ROW("main => [CONTEXT] main", 7, 0, 7), ROW("[SAMPLE] g", 9, 9, 9),
          ROW("main => [CONTEXT] main => [SAMPLE] g", 7, 7, 7),
          ROW("main => f => [CONTEXT] f => [SAMPLE] g", 2, 2, 2));
    expect_column("exclusive", "8|2", "perfmine tree sampled");
    expect_remark("--level sample", "perfmine tree sampled");
    expect_column("inclusive", "9|7|2|2", "perfmine tree sampled --level sample");
}

enum {
    CALLS = 60,
    ROUTINES = 7
};

/* Adds one call to a row. As in TAU, only the outermost activation counts towards the inclusive value. */
static void record(GHashTable *rows, const char *name, bool outermost, double exclusive, double inclusive)
{
    if (!g_hash_table_contains(rows, name))
        g_hash_table_insert(rows, g_strdup(name), g_new0(double, 3));
    double *row = g_hash_table_lookup(rows, name);
    row[0]++;
    row[1] += exclusive;
    row[2] += outermost ? inclusive : 0;
}

/* A stack has a letter for each frame. Writes the rows for the last `depth` frames of one call. */
static void record_call(GHashTable *rows, const char *stack, size_t depth, double exclusive, double inclusive)
{
    const char *kept = stack + strlen(stack) - MIN(depth, strlen(stack));
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *frame = kept; *frame; frame++)
        g_string_append_printf(name, "%s%c", frame > kept ? " => " : "", *frame);
    record(rows, name->str, strstr(stack, kept) == kept, exclusive, inclusive);
}

/* Returns the run's time; `stacks` receives each call's stack on a line. */
static double simulate(GRand *random, size_t depth, bool recurs, GString *stacks)
{
    char stack[CALLS][CALLS + 1] = {"a"};
    int parent[CALLS] = {0};
    double inclusive[CALLS] = {0};
    for (int i = 1; i < CALLS; i++) {
        int last;
        do {
            parent[i] = g_rand_int_range(random, 0, i);
            last = strchr(stack[parent[i]], '\0')[-1] - 'a';
        } while (!recurs && last == ROUTINES - 1);
        memcpy(stack[i], stack[parent[i]], sizeof stack[i]);
        stack[i][strlen(stack[i])] = (char)('a' + g_rand_int_range(random, recurs ? 0 : last + 1, ROUTINES));
    }
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = CALLS; i-- > 0;) {
        double exclusive = g_rand_int_range(random, 1, 100);
        inclusive[i] += exclusive;
        record_call(rows, stack[i], 1, exclusive, inclusive[i]);
        if (i) {
            record_call(rows, stack[i], depth, exclusive, inclusive[i]);
            inclusive[parent[i]] += inclusive[i];
        }
        g_string_append_printf(stacks, "%s\n", stack[i]);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    GHashTableIter next;
    g_hash_table_iter_init(&next, rows);
    for (void *name, *values; g_hash_table_iter_next(&next, &name, &values);) {
        const double *row = values;
        g_string_append_printf(text, "\"%s\" %g 0 %ge6 %ge6 0\n", (char *)name, row[0], row[1], row[2]);
    }
    write_profile("random/profile.0.0.0", "TIME", "", text->str);
    return inclusive[0];
}

/* Some stack that really occurred must fit the path, where ... stands for any frames. */
static void assert_occurred(const char *path, const char *stacks)
{
    g_autoptr(GString) pattern = g_string_new("^");
    for (const char *c = path; *c; c++)
        if (g_ascii_isalpha(*c) || *c == '.')
            g_string_append_printf(pattern, *c == '.' ? "%c*" : "%c", *c);
    g_assert_true(g_regex_match_simple(g_string_append_c(pattern, '$')->str, stacks, G_REGEX_MULTILINE, 0));
}

static void test_nothing_twice_and_nothing_invented(void)
{
    static const size_t depths[] = {2, 3, 4, 100};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t trial = 0; trial < 48; trial++) {
        size_t depth = depths[trial % 4];
        bool recurs = trial / 4 % 2;
        g_autoptr(GString) stacks = g_string_new(NULL);
        double time = simulate(random, depth, recurs, stacks), sum = 0, below[3 * CALLS] = {0};
        g_autoptr(Run) tree = run_ok("perfmine tree random");
        for (size_t row = row_count(tree); row-- > 0;) {
            if (!*cell(tree, row, "exclusive"))
                continue;
            double inclusive = number(tree, row, "inclusive"), exclusive = number(tree, row, "exclusive");
            sum += exclusive;
            below[row ? (size_t)number(tree, row, "parent") : 0] += inclusive;
            g_assert_cmpfloat(below[row + 1] + exclusive, <=, inclusive + 1e-6);
            if (depth == 100)
                assert_near(below[row + 1] + exclusive, inclusive, 1e-9);
            if (depth == 100 || !recurs)
                assert_occurred(cell(tree, row, "path"), stacks->str);
        }
        assert_near(sum, time, 1e-9);
        assert_near(below[0], time, 1e-9);
    }
}

#define AWKWARD "`touch ran`\\N;&lt;\"];\033"

static void test_names_stay_text(void)
{
    WRITE("odd", ROW("main", 1, 1, 9), ROW(AWKWARD, 1, 8, 8), ROW("main => " AWKWARD, 1, 8, 8));
    expect_output("2\n", "perfmine tree odd --format folded | awk -F';' 'NR == 2 {print NF}'");
    g_autoptr(Run) text = run_ok("for f in table dot folded; do perfmine tree odd --format $f; done");
    g_assert_null(strchr(text->out, '\033'));
    if (skip_without("gnuplot") || skip_without("dot"))
        return;
    const char *const lines[] = {"--format dot | dot -Tsvg", "--show graph -o g.dot && dot -Tsvg g.dot"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(Run) picture = run_ok("perfmine tree odd %s", lines[i]);
        assert_contains(picture->out, "`touch ran`\\N;&amp;lt;&quot;];");
    }
    expect_output("all/hot.svg\nall/routine.svg\nall/tree.svg\n",
                  "perfmine tree odd --routine main -o all/ && grep -l 'touch ran' all/*.svg");
    expect_remark("", "perfmine tree odd --plot term -o /dev/null");
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void test_refusals(void)
{
    assert_refused(1, "TAU_CALLPATH=1", "perfmine tree data/scaling/p02");
    assert_refused(1, "TAU_SAMPLING=1", "perfmine tree data/callpath --level sample");
    assert_refused(1, "timestep", "perfmine tree data/callpath --routine timestp");
    assert_refused(2, "does not add up", "perfmine tree data/callpath -m time/calls");
    assert_refused(2, "--routine", "perfmine tree data/callpath --show routine");
    assert_refused(2, "cannot be written as folded",
                   "perfmine tree data/callpath --routine simulate -o x.folded");
    assert_refused(2, "cannot write .dot", "perfmine profile data/callpath -o x.dot");
}

TEST_SUITE(tree)
{
    g_test_add_func("/tree/recorded", test_recorded_tree);
    g_test_add_func("/tree/cut-paths", test_cut_paths);
    g_test_add_func("/tree/recursion", test_recursion);
    g_test_add_func("/tree/phases", test_phases);
    g_test_add_func("/tree/samples", test_samples);
    g_test_add_func("/tree/names-stay-text", test_names_stay_text);
    g_test_add_func("/tree/refusals", test_refusals);
    g_test_add_func("/tree/sparse-whole-paths", test_sparse_whole_paths);
    g_test_add_func("/tree/nothing-twice-and-nothing-invented", test_nothing_twice_and_nothing_invented);
    return g_test_run();
}
