/* --rename, --category and --region on random call trees with recursion. The expected values are added up
 * straight from the tree, and the profiles are written as TAU would, with paths of several depths. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

enum {
    SEEDS = 12,
    SEED_OF_HIDDEN_RECURSION = 135, /* one cut path enters the region both from outside and from inside */
    NODES = 14,
    RANKS = 2,
    WHOLE = 100,
};

static const char *const ROUTINES[] = {"a1", "a2", "a3", "b1", "b2", "c1", "MPI_Wait"};

/* Node 0 is main, and a caller comes before its callees. */
typedef struct {
    int caller[NODES];
    const char *name[NODES];
    double own[RANKS][NODES];
} Tree;

static Tree grow_tree(unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Tree tree = {{-1, 0}, {"main", "a1"}, {{0}}};
    for (int n = 2; n < NODES; n++) {
        tree.caller[n] = g_rand_int_range(random, MAX(n - 5, 0), n);
        tree.name[n] = ROUTINES[g_rand_int_range(random, 0, G_N_ELEMENTS(ROUTINES))];
    }
    for (int i = 0; i < RANKS * NODES; i++)
        tree.own[i / NODES][i % NODES] = g_rand_int_range(random, 10, 100);
    return tree;
}

/* The nearest of a node and its callers that has this label, or -1. */
static int find_above(const Tree *tree, const char *const *labels, int node, const char *label)
{
    while (node >= 0 && g_strcmp0(labels[node], label) != 0)
        node = tree->caller[node];
    return node;
}

typedef struct {
    double calls, exclusive, inclusive;
} Sums;

/* Of the nodes with a label. Each second counts once in the inclusive value. */
static Sums add_up(const Tree *tree, const char *const *labels, const char *label, int rank)
{
    Sums sums = {0};
    for (int n = 0; n < NODES; n++) {
        int above = find_above(tree, labels, n, label);
        sums.calls += above == n;
        sums.exclusive += above == n ? tree->own[rank][n] : 0;
        sums.inclusive += above >= 0 ? tree->own[rank][n] : 0;
    }
    return sums;
}

static bool is_first(const char *const *labels, int node)
{
    for (int n = 0; labels[node] && n < node; n++)
        if (g_strcmp0(labels[n], labels[node]) == 0)
            return false;
    return labels[node] != NULL;
}

static void append_rows(GString *rows, const Tree *tree, const char *const *labels, int rank)
{
    for (int n = 0; n < NODES; n++) {
        if (!is_first(labels, n))
            continue;
        Sums sums = add_up(tree, labels, labels[n], rank);
        g_string_append_printf(rows, "\"%s\" %g 0 %gE6 %gE6 0 GROUP=\"TAU_USER\"\n", labels[n], sums.calls,
                               sums.exclusive, sums.inclusive);
    }
}

static void write_tree(const Tree *tree, int depth)
{
    const char *paths[NODES] = {0};
    for (int n = 1; depth > 1 && n < NODES; n++) {
        g_autoptr(GString) path = g_string_new(tree->name[n]);
        for (int above = tree->caller[n], d = 1; above >= 0 && d < depth; above = tree->caller[above], d++)
            g_string_prepend(g_string_prepend(path, " => "), tree->name[above]);
        paths[n] = g_intern_string(path->str);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        g_autoptr(GString) rows = g_string_new(NULL);
        append_rows(rows, tree, tree->name, rank);
        append_rows(rows, tree, paths, rank);
        g_autofree char *file = g_strdup_printf("run/profile.%d.0.0", rank);
        write_profile(file, "TIME", "", rows->str);
    }
}

/* Returns the sum of the rows. Only cut paths may leave an inclusive value open. */
static double check_profile(const Run *profile, const Tree *tree, const char *const *labels, bool may_lack)
{
    size_t rows = 0;
    double total = 0;
    for (int n = 0; n < NODES; n++) {
        if (!is_first(labels, n))
            continue;
        Sums one = add_up(tree, labels, labels[n], 0), other = add_up(tree, labels, labels[n], 1);
        size_t row = row_where(profile, "event", labels[n]);
        assert_near(number(profile, row, "calls"), one.calls, 1e-9);
        assert_near(number(profile, row, "exclusive"), (one.exclusive + other.exclusive) / 2, 1e-9);
        assert_near(number(profile, row, "max"), fmax(one.exclusive, other.exclusive), 1e-9);
        if (!may_lack || *cell(profile, row, "inclusive"))
            assert_near(number(profile, row, "inclusive"), (one.inclusive + other.inclusive) / 2, 1e-9);
        total += (one.exclusive + other.exclusive) / 2;
        rows++;
    }
    g_assert_cmpuint(row_count(profile), ==, rows);
    return total;
}

static void check_tree(const char *options, double total, bool is_whole)
{
    g_autoptr(Run) listed = run_ok("perfmine tree run %s", options);
    double sum = 0;
    for (size_t row = 0; row < row_count(listed); row++)
        sum += *cell(listed, row, "exclusive") ? number(listed, row, "exclusive") : 0;
    assert_near(sum, total, 1e-9);
    g_assert_cmpstr(strstr(listed->err, "less than the"), ==, NULL);
    g_assert_cmpstr(strstr(listed->err, "add up to"), ==, NULL);
    if (is_whole) {
        assert_near(number(listed, 0, "inclusive"), total, 1e-9);
        g_assert_cmpstr(listed->err, ==, "");
    }
}

static void check_options(const Tree *tree, int depth, bool renames, const char *region)
{
    const char *names[NODES], *labels[NODES];
    for (int n = 0; n < NODES; n++)
        names[n] = renames && *tree->name[n] == 'a' ? "a" : tree->name[n];
    for (int n = 0; n < NODES; n++)
        labels[n] = !region || find_above(tree, names, n, region) >= 0 ? names[n] : NULL;
    g_autofree char *options =
        g_strconcat(renames ? "--rename 'a.=a'" : "", region ? " --region " : "", region, NULL);
    g_test_message("depth %d: %s", depth, options);
    g_autoptr(Run) profile = run("perfmine profile run %s", options);
    if (profile->status && region && depth < WHOLE) {
        assert_contains(profile->err, "TAU_CALLPATH_DEPTH");
        return;
    }
    g_assert_cmpint(profile->status, ==, 0);
    double total = check_profile(profile, tree, labels, depth < WHOLE);
    if (depth > 1)
        check_tree(options, total, depth == WHOLE);
}

static void test_values_follow_the_tree(void)
{
    static const int depths[] = {WHOLE, 3, 2, 1};
    for (unsigned i = 0; i <= SEEDS; i++) {
        unsigned seed = i < SEEDS ? i : SEED_OF_HIDDEN_RECURSION;
        Tree tree = grow_tree(seed);
        for (size_t d = 0; d < G_N_ELEMENTS(depths); d++) {
            g_test_message("seed %u", seed);
            write_tree(&tree, depths[d]);
            check_options(&tree, depths[d], true, NULL);
            check_options(&tree, depths[d], false, tree.name[2 + seed % 5]);
            check_options(&tree, depths[d], true, "a");
        }
    }
}

static void test_categories_hold_each_second_once(void)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        Tree tree = grow_tree(seed);
        write_tree(&tree, WHOLE);
        const char *labels[NODES];
        for (int n = 0; n < NODES; n++)
            labels[n] = *tree.name[n] == 'a' ? "mine" : *tree.name[n] == 'M' ? "MPI" : "compute";
        g_autoptr(Run) profile = run_ok("perfmine profile run --level category --category 'mine=a.'");
        check_profile(profile, &tree, labels, true);
    }
}

TEST_SUITE(event_properties)
{
    g_test_add_func("/event-properties/tree", test_values_follow_the_tree);
    g_test_add_func("/event-properties/categories", test_categories_hold_each_second_once);
    return g_test_run();
}
